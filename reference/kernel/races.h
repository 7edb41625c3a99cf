// Data race detection. Two accesses are ordered if one work-item performs both, or if a barrier of
// their work-group with a fence for that memory separates them. [Memory Consistency Model for
// OpenCL 1.x]
//
// Each granule of memory has one stamp each for its last write, its reads and its atomic
// operations. Epochs increase monotonically, so a new launch invalidates old stamps without
// clearing them.
#ifndef CLOBBER_REFERENCE_KERNEL_RACES_H_
#define CLOBBER_REFERENCE_KERNEL_RACES_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "reference/kernel/batch.h"

namespace clobber::interpreter {

enum class AccessKind : uint8_t { kRead, kWrite, kAtomic };

class AccessHistory {
 public:
  // Discards all accesses before `epoch`, which must precede the epoch of every later work-group.
  void ResetHistory(size_t size, MemoryFence fence, uint32_t epoch);

  // Records an access of `size` bytes at `offsets[i]` for each active work-item. Fails `batch` on a
  // race.
  void RecordAccesses(Batch& batch, AccessKind access_kind, const uint64_t* offsets, size_t size);
  // Records an access by an asynchronous copy of `group`. Its work-items may access the same bytes
  // afterwards without a barrier.
  void RecordCopy(Batch& batch, const WorkGroup& group, AccessKind access_kind, uint64_t offset,
                  size_t size);
  // Returns true if there were unordered atomic operations on the location at `offset`.
  bool IsContended(uint64_t offset) const;

  // Frees the shadow arrays whose capacity exceeds kMaxRetainedStamps.
  void TrimShadowMemory();

 private:
  struct AccessStamp {
    // Twice the work-item index, plus 1 if other work-items of its group share the stamp.
    uint32_t accessor_id;
    uint32_t epoch;
  };
  struct ShadowArray {
    // Allocated with calloc(), so untouched pages use no physical memory.
    std::unique_ptr<AccessStamp[], decltype([](AccessStamp* stamps) { std::free(stamps); })> stamps;
    size_t capacity = 0;
    bool is_used = false;
  };
  struct Accessor;

  // Allocates the stamps for `access_kind`, and reduces the granule size until it divides
  // `boundary_bits`.
  void PrepareShadowMemory(AccessKind access_kind, uint64_t boundary_bits);
  void ReserveStamps(ShadowArray& shadow_array) const;
  Accessor MakeAccessor(const Batch& batch, const WorkGroup& group) const;
  // Returns false on a race.
  bool TryRecordAccess(const Accessor& accessor, AccessKind access_kind, uint64_t offset,
                       size_t size);

  std::array<ShadowArray, 3> shadow_arrays_;  // indexed by AccessKind
  size_t size_ = 0;
  int granule_shift_ = 0;  // log2 of the granule size in bytes
  MemoryFence fence_ = MemoryFence::kGlobal;
  uint32_t first_epoch_ = 0;
};

}  // namespace clobber::interpreter

#endif  // CLOBBER_REFERENCE_KERNEL_RACES_H_
