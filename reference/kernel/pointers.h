// Pointers and the objects that they point into. A pointer is a Value with two lanes: the object
// tag and offset, and the bounds of the array, member or buffer that it was derived from. Every
// operation that creates a pointer validates it, so each pointer of an active work-item is known,
// aligned and in bounds.
#ifndef CLOBBER_REFERENCE_KERNEL_POINTERS_H_
#define CLOBBER_REFERENCE_KERNEL_POINTERS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "clc/syntax.h"
#include "reference/kernel/batch.h"
#include "reference/values/value.h"

namespace clobber::interpreter {

inline constexpr ValueType kPointerValueType{Scalar::kUlong, 2};

// An aggregate is represented by a pointer to it.
inline ValueType GetValueType(const clc::Type& type) {
  return type.IsPointer() || type.IsAggregate() ? kPointerValueType : type.value;
}

struct PointerLanes {
  explicit PointerLanes(const Value& value)
      : addresses(value.bits), bounds(value.bits + value.item_count) {}

  uint32_t GetTag(size_t i) const { return addresses[i] >> 32; }  // 0 for NULL
  uint32_t GetOffset(size_t i) const { return addresses[i]; }
  uint32_t GetBoundsBegin(size_t i) const { return bounds[i] >> 32; }
  uint32_t GetBoundsEnd(size_t i) const { return bounds[i]; }
  bool IsAccessInBounds(size_t i, uint64_t size) const {
    return GetOffset(i) + size <= GetBoundsEnd(i);
  }

  uint64_t* addresses;
  uint64_t* bounds;
};

struct Storage;

// A variable in memory, or the pointee of a kernel argument.
struct AllocatedObject {
  Storage* storage = nullptr;
  const clc::Variable* variable = nullptr;
  size_t base_offset = 0;
  size_t size = 0;
  size_t stride = 0;     // between the instances of work-items (private) or work-groups (local)
  size_t alignment = 1;  // guaranteed on every device
  Access access = Access::kReadWrite;
  uint32_t tag = 0;  // the slot index and a generation counter
};

class ObjectTable {
 public:
  explicit ObjectTable(Batch& batch) : batch_(batch) {}

  void ReserveSlots(const clc::TranslationUnit& unit);
  AllocatedObject& GetVariableObject(const clc::Variable& variable) {
    return objects_[2 * variable.index + 1];
  }
  AllocatedObject& GetPointeeObject(const clc::Variable& parameter) {
    return objects_[2 * parameter.index + 2];
  }
  // Stores `object` in `slot` and invalidates pointers to the previous object in that slot.
  void BeginLifetime(AllocatedObject& slot, const AllocatedObject& object);
  static void EndLifetime(AllocatedObject& object);
  // Returns null and fails the work-item if `tag` belongs to a NULL or dangling pointer.
  const AllocatedObject* ResolveTag(uint32_t tag, size_t item_index);

  void MakePointer(const AllocatedObject& object, const Value& output) const;
  // Adds `element_count` elements of `size` bytes, or subtracts them if `size` is negative.
  void AdvancePointer(const Value& pointer, const Value& element_count, int64_t size,
                      const Value& output);
  // Sets `output` to a pointer that is bounded to `subrange` of the `size` bytes at `pointer`.
  void NarrowPointer(const Value& pointer, size_t size, clc::ByteRange subrange,
                     const Value& output);
  bool RequireAccessInBounds(const Value& pointer, uint64_t size);
  // Fails the batch unless `pointer` is in `space` (any, if kUnnamed) and has `alignment`.
  void RequireSpaceAndAlignment(const Value& pointer, clc::AddressSpace space, size_t alignment);
  // Computes a pointer comparison, or the pointer difference in elements of `size` bytes.
  void CompareOrSubtractPointers(clc::BinaryOperator op, const Value& left_pointer,
                                 const Value& right_pointer, size_t size, const Value& output);
  // Fails the batch if the bounds of `left_pointer` and `right_pointer` overlap in one Storage.
  void RequireDisjointPointers(const Value& left_pointer, const Value& right_pointer);

 private:
  Batch& batch_;
  std::vector<AllocatedObject> objects_;
};

}  // namespace clobber::interpreter

#endif  // CLOBBER_REFERENCE_KERNEL_POINTERS_H_
