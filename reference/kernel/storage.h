// The bytes of a buffer, image or address space, with the metadata that a launch tracks for them.
#ifndef CLOBBER_REFERENCE_KERNEL_STORAGE_H_
#define CLOBBER_REFERENCE_KERNEL_STORAGE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/types/span.h"
#include "clc/type.h"
#include "reference/bytes.h"
#include "reference/kernel/races.h"

namespace clobber::interpreter {

// The atomic operations performed on one location.
struct AtomicHistory {
  int commutativity_class = 0;  // operations of the same positive class commute
  uint32_t epoch = 0;
  bool has_returned_exact_value = false;
};

struct Storage {
  Bytes* bytes = nullptr;
  clc::AddressSpace space = clc::AddressSpace::kGlobal;
  bool is_shared = false;  // visible to several work-items and writable
  AccessHistory access_history;
  // One element per byte. Empty if all bytes are initialized, or if no aliasing violation is
  // possible, respectively.
  std::vector<uint8_t> initialized_mask;
  std::vector<uint8_t> alias_classes;
  absl::flat_hash_map<uint64_t, AtomicHistory> atomic_histories;
  // Locations that an earlier attempt at the launch found contended after returning their exact
  // value.
  absl::flat_hash_set<uint64_t> contended_offsets;
  std::optional<bool> uses_normalized_coordinates;  // from earlier reads of the image

  void ResetStorage(Bytes& new_bytes, clc::AddressSpace new_space);

  void MarkBytesInitialized(size_t offset, size_t size, bool is_initialized = true);
  bool IsInitialized(size_t offset, size_t size) const;

  // Sets the effective type of the bytes, as a declaration or a store to a union member does.
  void SetEffectiveTypes(size_t offset, const clc::Type& type);
  void SetEffectiveType(size_t offset, size_t size, Scalar type);
  // Returns false if the bytes have an incompatible effective type. Untyped bytes acquire `type`.
  // [Aliasing Rules]
  bool TryAccessAsType(size_t offset, size_t size, Scalar type);
  bool TryAccessAsType(size_t offset, const clc::Type& type);

  void MarkRangesUnspecified(size_t offset, absl::Span<const clc::ByteRange> byte_ranges) const;
  // The source and destination ranges must not overlap.
  void CopyBytes(size_t offset, const Storage& source, size_t source_offset, size_t size);
};

// Selects the bytes of a type that a copy need not preserve, or that an initializer need not zero.
enum class PaddingKind : uint8_t { kCopy, kInitializer };
std::vector<clc::ByteRange> GetPaddingRanges(const clc::Type& type, PaddingKind padding_kind);

}  // namespace clobber::interpreter

#endif  // CLOBBER_REFERENCE_KERNEL_STORAGE_H_
