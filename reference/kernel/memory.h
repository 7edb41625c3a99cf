// Loads and stores through pointers, with checks for undefined behavior.
#ifndef CLOBBER_REFERENCE_KERNEL_MEMORY_H_
#define CLOBBER_REFERENCE_KERNEL_MEMORY_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "reference/kernel/batch.h"
#include "reference/kernel/pointers.h"
#include "reference/kernel/storage.h"

namespace clobber::interpreter {

// Describes the data that a load or store transfers.
struct AccessDescriptor {
  ValueType type;
  size_t size = 0;  // including padding
  bool is_pointer = false;
  bool is_in_union = false;  // accessed as a union member, which permits type punning
  // If not null, only these lanes are transferred. Compilers may access the whole vector, so race
  // detection covers all lanes.
  const clc::SwizzleLanes* lanes = nullptr;
};

// The source or destination of an asynchronous copy that has not been waited for.
struct PendingCopy {
  const WorkGroup* group = nullptr;
  uint64_t event = 0;
  const Storage* storage = nullptr;
  AccessKind access_kind = AccessKind::kRead;
  clc::ByteRange range;
};

class Memory {
 public:
  explicit Memory(Batch& batch) : objects(batch), batch_(batch) {}

  // Checks that the active work-items may access `size` bytes at `pointer` with `access_kind`. Then
  // calls `visitor` once per target object, with only the work-items that point to it active.
  using Visitor = absl::FunctionRef<void(Storage& storage, const uint64_t* offsets)>;
  void AccessMemory(const Value& pointer, size_t size, AccessKind access_kind, Visitor visitor);
  // Records the access for sequencing and race detection. Used by AccessMemory() and for images.
  void RecordAccess(Storage& storage, const clc::Variable* variable, const uint64_t* offsets,
                    size_t size, AccessKind access_kind);
  bool RequireAccessPermission(const AllocatedObject& object, AccessKind access_kind,
                               size_t item_index);
  void RequireNoPendingCopy(const Storage& storage, size_t item_index, clc::ByteRange range,
                            AccessKind access_kind);
  void RequireCompatibleType(Storage& storage, size_t item_index, clc::ByteRange range,
                             Scalar type);
  // Performs the aliasing and initialization checks of LoadValue() and StoreValue() for one object.
  void CheckTypeAndInitialization(Storage& storage, const uint64_t* offsets,
                                  const AccessDescriptor& access, AccessKind access_kind);

  // `output` and `value` contain only the lanes that `access` selects.
  void LoadValue(const Value& pointer, const AccessDescriptor& access, const Value& output);
  void StoreValue(const Value& pointer, const AccessDescriptor& access, const Value& value);
  // Copies a struct, union or array of `type`.
  void CopyAggregate(const Value& destination, const Value& source, const clc::Type& type);
  // Fills the object of each work-item with `source_bytes`, or with zeros if that is null.
  void FillAggregate(const Value& pointer, const clc::Type& type, const uint8_t* source_bytes);

  ObjectTable objects;
  std::vector<PendingCopy> pending_copies;

 private:
  // Calls `transfer_lanes` with each contiguous range of lanes in `value` and its byte offsets.
  void VisitLaneRanges(
      const AccessDescriptor& access, const Value& value, const uint64_t* offsets,
      absl::FunctionRef<void(Value& lane_range, const uint64_t* offsets)> transfer_lanes);
  void LoadPointers(const Storage& storage, const uint64_t* offsets, const Value& output);

  Batch& batch_;
};

}  // namespace clobber::interpreter

#endif  // CLOBBER_REFERENCE_KERNEL_MEMORY_H_
