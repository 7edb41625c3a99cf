#include "reference/kernel/pointers.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "reference/kernel/storage.h"
#include "reference/simd_clones.h"
#include "reference/values/lanes.h"

namespace clobber::interpreter {
namespace {

constexpr int kGenerationBits = 12;

constexpr uint64_t PackHalves(uint64_t high, uint64_t low) { return high << 32 | low; }

// Any arithmetic on a NULL pointer is flagged in `out_of_bounds_mask`.
CLOBBER_SIMD_CLONES void AdvanceAddresses(PointerLanes source, const uint64_t* element_counts,
                                          uint64_t bias, int64_t size, size_t item_count,
                                          uint64_t* destination,
                                          uint8_t* __restrict out_of_bounds_mask) {
  for (size_t i = 0; i < item_count; ++i) {
    const uint64_t byte_distance = element_counts[i] * size;
    const int is_count_too_large = (element_counts[i] + bias) >> 33 != 0;
    const int is_out_of_bounds = source.GetOffset(i) - source.GetBoundsBegin(i) + byte_distance >
                                 source.GetBoundsEnd(i) - source.GetBoundsBegin(i);
    out_of_bounds_mask[i] =
        is_count_too_large | is_out_of_bounds | static_cast<int>(source.GetTag(i) == 0);
    destination[i] = source.addresses[i] + byte_distance;
  }
}

bool CompareOffsets(clc::BinaryOperator op, int64_t difference) {
  using enum clc::BinaryOperator;
  if (difference == 0) return op == kEqual || op == kLessEqual || op == kGreaterEqual;
  return op == kNotEqual || (op != kEqual && (difference < 0) == (op == kLess || op == kLessEqual));
}

}  // namespace

void ObjectTable::ReserveSlots(const clc::TranslationUnit& unit) {
  objects_.resize(std::max(objects_.size(), 2 * unit.variables.size() + 1));
}

void ObjectTable::BeginLifetime(AllocatedObject& slot, const AllocatedObject& object) {
  // Only private objects are created more than once per launch. Constants keep their tags, so
  // pointers stored in constant memory stay valid across launches.
  const uint32_t generation =
      object.storage->space == clc::AddressSpace::kPrivate ? slot.tag + 1 : 0;
  slot = object;
  slot.tag = (&slot - objects_.data()) << kGenerationBits | generation % (1 << kGenerationBits);
}

void ObjectTable::EndLifetime(AllocatedObject& object) { object.storage = nullptr; }

const AllocatedObject* ObjectTable::ResolveTag(uint32_t tag, size_t item_index) {
  if (batch_.HasFailed()) return nullptr;
  const AllocatedObject& object = objects_[tag >> kGenerationBits];
  if (object.tag == tag && object.storage) return &object;
  if (tag == 0)
    batch_.ReportFailure(item_index, "use of a NULL pointer; expected a pointer to an object",
                         "C99 6.5.3.2");
  batch_.ReportFailure(
      item_index, "use of a dangling pointer; expected a pointer to a variable within its lifetime",
      "C99 6.2.4");
  return nullptr;
}

void ObjectTable::MakePointer(const AllocatedObject& object, const Value& output) const {
  std::fill_n(output.definedness, output.GetElementCount(), Definedness::kKnown);
  const PointerLanes destination(output);
  const uint64_t address = PackHalves(object.tag, object.base_offset);
  const uint64_t bounds = PackHalves(object.base_offset, object.base_offset + object.size);
  if (object.storage->space == clc::AddressSpace::kPrivate) {
    for (uint64_t i = 0, instance_offset = 0; i < output.item_count;
         ++i, instance_offset += object.stride) {
      destination.addresses[i] = address + instance_offset;
      destination.bounds[i] = bounds + PackHalves(instance_offset, instance_offset);
    }
    return;
  }
  uint64_t instance_offset = 0;
  for (const WorkGroup& group : batch_.groups) {
    std::fill(destination.addresses + group.begin_index, destination.addresses + group.end_index,
              address + instance_offset);
    std::fill(destination.bounds + group.begin_index, destination.bounds + group.end_index,
              bounds + PackHalves(instance_offset, instance_offset));
    instance_offset += object.stride;
  }
}

void ObjectTable::AdvancePointer(const Value& pointer, const Value& element_count, int64_t size,
                                 const Value& output) {
  if (!batch_.RequireKnownValue(element_count)) return;
  const PointerLanes source(pointer);
  const PointerLanes destination(output);
  // A size_t above 2^63 acts as a negative offset on most devices, but is out of bounds in C.
  const uint64_t bias = IsSignedInteger(element_count.type.scalar) ? uint64_t{1} << 32 : 0;
  std::fill_n(output.definedness, output.GetElementCount(), Definedness::kKnown);
  std::copy_n(source.bounds, output.item_count, destination.bounds);
  uint8_t* const out_of_bounds_mask = batch_.arena.AllocateArray<uint8_t>(output.item_count);
  AdvanceAddresses(source, element_count.bits, bias, size, output.item_count, destination.addresses,
                   out_of_bounds_mask);
  if (!std::memchr(out_of_bounds_mask, 1, output.item_count)) return;
  batch_.VisitActiveItems([&](size_t i) {
    if (out_of_bounds_mask[i] && source.bounds[i] == 0) ResolveTag(0, i);
    if (out_of_bounds_mask[i])
      batch_.ReportFormattedFailure(i, "C99 6.5.6",
                                    "pointer arithmetic is out of bounds: index={} with "
                                    "element_size={} in an array of {} bytes",
                                    WidenInteger(element_count.bits[i], element_count.type.scalar),
                                    size, source.GetBoundsEnd(i) - source.GetBoundsBegin(i));
  });
}

bool ObjectTable::RequireAccessInBounds(const Value& pointer, uint64_t size) {
  const PointerLanes pointer_lanes(pointer);
  for (size_t i = 0; i < pointer.item_count; ++i) {
    if (!batch_.active_mask[i] || pointer_lanes.IsAccessInBounds(i, size)) continue;
    ResolveTag(pointer_lanes.GetTag(i), i);
    batch_.ReportFormattedFailure(
        i, "C99 6.5.6",
        "access of size={} at offset={} with array_size={} passes the end of its array", size,
        pointer_lanes.GetOffset(i) - pointer_lanes.GetBoundsBegin(i),
        pointer_lanes.GetBoundsEnd(i) - pointer_lanes.GetBoundsBegin(i));
    break;
  }
  return !batch_.HasFailed();
}

void ObjectTable::NarrowPointer(const Value& pointer, size_t size, clc::ByteRange subrange,
                                const Value& output) {
  RequireAccessInBounds(pointer, size);
  const PointerLanes source(pointer);
  const PointerLanes destination(output);
  std::fill_n(output.definedness, output.GetElementCount(), Definedness::kKnown);
  for (size_t i = 0, item_count = output.item_count; i < item_count; ++i) {
    destination.addresses[i] = source.addresses[i] + subrange.offset;
    destination.bounds[i] =
        PackHalves(destination.GetOffset(i), destination.GetOffset(i) + subrange.size);
  }
}

void ObjectTable::RequireSpaceAndAlignment(const Value& pointer, clc::AddressSpace space,
                                           size_t alignment) {
  const PointerLanes pointer_lanes(pointer);
  batch_.VisitActiveItems([&](size_t i) {
    const AllocatedObject* object =
        pointer_lanes.GetTag(i) == 0 ? nullptr : ResolveTag(pointer_lanes.GetTag(i), i);
    if (!object) return;
    if (space != clc::AddressSpace::kUnnamed && space != object->storage->space) {
      batch_.ReportFormattedFailure(i, "Address Space Conversions",
                                    "pointer is cast to address space {}; expected {}", space,
                                    object->storage->space);
    }
    const size_t offset = pointer_lanes.GetOffset(i) - object->base_offset;
    if (alignment > object->alignment ||
        (object->stride ? offset % object->stride : offset) % alignment != 0) {
      batch_.ReportFormattedFailure(i, "Alignment of Types",
                                    "pointer requires alignment={} but has offset={} in an object "
                                    "with alignment={}, so it may be misaligned",
                                    alignment, object->stride ? offset % object->stride : offset,
                                    object->alignment);
    }
  });
}

// [C99 6.5.8; C99 6.5.9]
void ObjectTable::CompareOrSubtractPointers(clc::BinaryOperator op, const Value& left_pointer,
                                            const Value& right_pointer, size_t size,
                                            const Value& output) {
  using enum clc::BinaryOperator;
  const PointerLanes left_lanes(left_pointer);
  const PointerLanes right_lanes(right_pointer);
  Value result = output;
  batch_.VisitActiveItems([&](size_t i) {
    const bool is_equality = op == kEqual || op == kNotEqual;
    if (is_equality && (left_lanes.GetTag(i) == 0 || right_lanes.GetTag(i) == 0)) {
      return SetInteger(result, i,
                        (left_lanes.GetTag(i) == right_lanes.GetTag(i)) == (op == kEqual));
    }
    const AllocatedObject* left_object = ResolveTag(left_lanes.GetTag(i), i);
    const AllocatedObject* right_object = ResolveTag(right_lanes.GetTag(i), i);
    if (!right_object) return;
    const int64_t difference = int64_t{left_lanes.GetOffset(i)} - right_lanes.GetOffset(i);
    if (left_object == right_object) {
      return SetInteger(result, i,
                        op == kSubtract ? difference / static_cast<int64_t>(size)
                                        : CompareOffsets(op, difference));
    }
    if (!is_equality)
      return batch_.ReportFormattedFailure(
          i, "C99 6.5.8", "operands of `{}` point to different objects; expected the same object",
          op);
    // Two objects may be adjacent, and a device may map a buffer separately for each argument.
    const bool is_unspecified = !left_lanes.IsAccessInBounds(i, 1) ||
                                !right_lanes.IsAccessInBounds(i, 1) ||
                                (left_object->storage == right_object->storage && !difference);
    SetInteger(result, i,
               is_unspecified ? std::nullopt : std::optional<WideInteger>(op == kNotEqual));
  });
}

void ObjectTable::RequireDisjointPointers(const Value& left_pointer, const Value& right_pointer) {
  const PointerLanes left_lanes(left_pointer);
  const PointerLanes right_lanes(right_pointer);
  batch_.VisitActiveItems([&](size_t i) {
    if (left_lanes.GetTag(i) == 0 || right_lanes.GetTag(i) == 0 ||
        left_lanes.GetBoundsBegin(i) >= right_lanes.GetBoundsEnd(i) ||
        right_lanes.GetBoundsBegin(i) >= left_lanes.GetBoundsEnd(i))
      return;
    const AllocatedObject* left_object = ResolveTag(left_lanes.GetTag(i), i);
    const AllocatedObject* right_object = ResolveTag(right_lanes.GetTag(i), i);
    if (right_object && left_object->storage == right_object->storage) {
      batch_.ReportFailure(
          i, "restrict parameter may alias another pointer parameter; expected disjoint ranges",
          "C99 6.7.3.1");
    }
  });
}

}  // namespace clobber::interpreter
