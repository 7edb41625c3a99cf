#include "reference/kernel/memory.h"

#include <algorithm>
#include <utility>

#include "reference/kernel/sequencing.h"
#include "reference/values/evaluate.h"

namespace clobber::interpreter {
namespace {

constexpr char kAggregateTypeMismatchMessage[] =
    "struct or array copy: a member type is incompatible with the effective type of the memory";

}  // namespace

bool Memory::RequireAccessPermission(const AllocatedObject& object, AccessKind access_kind,
                                     size_t item_index) {
  if (access_kind != AccessKind::kRead && object.access == Access::kReadOnly) {
    batch_.ReportFormattedFailure(
        item_index, object.variable ? "C99 6.7.3" : "Creating Buffer Objects",
        "write to const or read-only object `{}`; expected a writable object",
        object.variable ? object.variable->name : absl::string_view("<buffer argument>"));
  }
  if (access_kind != AccessKind::kWrite && object.access == Access::kWriteOnly) {
    batch_.ReportFailure(
        item_index, "read from a write-only buffer; expected a buffer without CL_MEM_WRITE_ONLY",
        "Creating Buffer Objects");
  }
  return !batch_.HasFailed();
}

void Memory::RequireNoPendingCopy(const Storage& storage, size_t item_index, clc::ByteRange range,
                                  AccessKind access_kind) {
  for (const PendingCopy& copy : pending_copies) {
    if (copy.storage == &storage && item_index >= copy.group->begin_index &&
        item_index < copy.group->end_index &&
        (access_kind != AccessKind::kRead || copy.access_kind != AccessKind::kRead) &&
        range.offset < copy.range.offset + copy.range.size &&
        copy.range.offset < range.offset + range.size) {
      batch_.ReportFormattedFailure(item_index, "Async Copies",
                                    "access of size={} overlaps a pending async copy of size={}; "
                                    "expected a call to wait_group_events first",
                                    range.size, copy.range.size);
    }
  }
}

void Memory::RequireCompatibleType(Storage& storage, size_t item_index, clc::ByteRange range,
                                   Scalar type) {
  if (storage.alias_classes.empty() || storage.TryAccessAsType(range.offset, range.size, type))
    return;
  batch_.ReportFormattedFailure(
      item_index, "Aliasing Rules",
      "access of size={} with type {} is incompatible with the effective type of the memory",
      range.size, type);
}

void Memory::RecordAccess(Storage& storage, const clc::Variable* variable, const uint64_t* offsets,
                          size_t size, AccessKind access_kind) {
  const bool is_private = storage.space == clc::AddressSpace::kPrivate;
  if (batch_.footprint && (is_private || storage.is_shared)) {
    AccessFootprint::Entry footprint_entry{&storage, nullptr, access_kind != AccessKind::kRead};
    if (is_private) footprint_entry = {variable, variable->owner, footprint_entry.is_write};
    footprint_entry.spans.resize(batch_.item_count);
    batch_.VisitActiveItems([&](size_t i) {
      footprint_entry.spans[i] = {static_cast<uint32_t>(offsets[i]),
                                  static_cast<uint32_t>(offsets[i] + size)};
    });
    batch_.footprint->AddEntry(std::move(footprint_entry));
  }
  if (!storage.is_shared) return;
  if (storage.space == clc::AddressSpace::kLocal && !batch_.launch->local_size) {
    return batch_.ReportFailure(
        batch_.FindFirstActiveItem(),
        "local memory is accessed in a launch without a local size; expected local=",
        "Executing Kernels");
  }
  if (!pending_copies.empty()) {
    batch_.VisitActiveItems(
        [&](size_t i) { RequireNoPendingCopy(storage, i, {offsets[i], size}, access_kind); });
  }
  storage.access_history.RecordAccesses(batch_, access_kind, offsets, size);
}

void Memory::AccessMemory(const Value& pointer, size_t size, AccessKind access_kind,
                          Visitor visitor) {
  const size_t first_active_index = batch_.FindFirstActiveItem();
  if (first_active_index == batch_.item_count || batch_.HasFailed()) return;
  const Arena::Frame frame(batch_.arena);
  const PointerLanes pointer_lanes(pointer);
  const uint32_t tag = pointer_lanes.GetTag(first_active_index);
  const uint8_t* const active_mask = batch_.active_mask;
  uint64_t* __restrict const offsets = batch_.arena.AllocateArray<uint64_t>(batch_.item_count);
  uint64_t needs_slow_path = 0;
  for (size_t i = 0, item_count = batch_.item_count; i < item_count; ++i) {
    offsets[i] = pointer_lanes.GetOffset(i);
    const uint64_t remaining_size = uint64_t{pointer_lanes.GetBoundsEnd(i)} - offsets[i] - size;
    needs_slow_path |= ((pointer_lanes.addresses[i] >> 32 ^ tag) | remaining_size >> 63) &
                       -uint64_t{active_mask[i]};
  }
  if (needs_slow_path) {
    if (!objects.RequireAccessInBounds(pointer, size)) return;
    for (const bool has_same_tag : {true, false}) {
      const Batch::MaskScope object_mask(batch_, batch_.MakeMask([&](size_t i) {
        return (pointer_lanes.GetTag(i) == tag) == has_same_tag;
      }));
      AccessMemory(pointer, size, access_kind, visitor);
    }
    return;
  }
  const AllocatedObject* object = objects.ResolveTag(tag, first_active_index);
  if (!object || !RequireAccessPermission(*object, access_kind, first_active_index)) return;
  RecordAccess(*object->storage, object->variable, offsets, size, access_kind);
  if (!batch_.HasFailed()) visitor(*object->storage, offsets);
}

void Memory::CheckTypeAndInitialization(Storage& storage, const uint64_t* offsets,
                                        const AccessDescriptor& access, AccessKind access_kind) {
  if (!storage.alias_classes.empty()) {
    batch_.VisitActiveItems([&](size_t i) {
      if (!access.is_in_union)
        RequireCompatibleType(storage, i, {offsets[i], access.size}, access.type.scalar);
      if (access.is_in_union && access_kind != AccessKind::kRead) {
        storage.SetEffectiveType(offsets[i], access.size, access.type.scalar);
      }
    });
  }
  if (storage.initialized_mask.empty()) return;
  const size_t lane_size = GetSize(access.type.scalar);
  for (int range_index = 0; range_index < (access.lanes ? access.lanes->lane_count : 1);
       ++range_index) {
    const size_t lane_offset = access.lanes ? access.lanes->indices[range_index] * lane_size : 0;
    const size_t size = access.lanes ? lane_size : lane_size * access.type.width;
    batch_.VisitActiveItems([&](size_t i) {
      if (access_kind == AccessKind::kWrite)
        return storage.MarkBytesInitialized(offsets[i] + lane_offset, size);
      if (storage.IsInitialized(offsets[i] + lane_offset, size)) return;
      batch_.ReportFormattedFailure(i, "C99 6.7.8", "read of size={} includes uninitialized memory",
                                    size);
    });
  }
}

void Memory::VisitLaneRanges(const AccessDescriptor& access, const Value& value,
                             const uint64_t* offsets,
                             absl::FunctionRef<void(Value&, const uint64_t*)> transfer_lanes) {
  Value lane_range = value;
  if (!access.lanes) return transfer_lanes(lane_range, offsets);
  uint64_t* const lane_offsets = batch_.arena.AllocateArray<uint64_t>(batch_.item_count);
  for (int lane_index = 0; lane_index < access.lanes->lane_count; ++lane_index) {
    const size_t lane_offset = access.lanes->indices[lane_index] * GetSize(access.type.scalar);
    for (size_t i = 0; i < batch_.item_count; ++i) lane_offsets[i] = offsets[i] + lane_offset;
    lane_range = SliceLanes(value, lane_index);
    transfer_lanes(lane_range, lane_offsets);
  }
}

void Memory::LoadPointers(const Storage& storage, const uint64_t* offsets, const Value& output) {
  const PointerLanes destination(output);
  std::fill_n(output.definedness, output.GetElementCount(), Definedness::kKnown);
  batch_.VisitActiveItems([&](size_t i) {
    const Element element =
        storage.bytes->GetElement(offsets[i], GetSize(BoundsEncoding::kPointer));
    const bool is_null = element.kind == Element::Kind::kExact && element.low == 0;
    if (!is_null &&
        (element.kind != Element::Kind::kBounded || element.encoding != BoundsEncoding::kPointer)) {
      batch_.ReportFailure(i,
                           "pointer load from bytes that contain non-pointer data; expected a "
                           "stored pointer or NULL",
                           "C99 6.2.6.1");
    }
    destination.addresses[i] = element.low;
    destination.bounds[i] = element.high;
  });
}

void Memory::LoadValue(const Value& pointer, const AccessDescriptor& access, const Value& output) {
  bool is_first_object = true;
  AccessMemory(
      pointer, access.size, AccessKind::kRead, [&](Storage& storage, const uint64_t* offsets) {
        CheckTypeAndInitialization(storage, offsets, access, AccessKind::kRead);
        if (access.is_pointer) return LoadPointers(storage, offsets, output);
        // LoadValues() overwrites the lanes of inactive work-items, which may already hold values
        // from another object.
        const Value loaded_value =
            std::exchange(is_first_object, false) ? output : batch_.AllocateValue(output.type);
        VisitLaneRanges(access, loaded_value, offsets,
                        [&](Value& lane_range, const uint64_t* lane_offsets) {
                          LoadValues(*storage.bytes, lane_offsets, batch_.active_mask, lane_range);
                        });
        if (loaded_value.definedness != output.definedness)
          batch_.CopyActiveLanes(loaded_value, output);
      });
}

void Memory::StoreValue(const Value& pointer, const AccessDescriptor& access, const Value& value) {
  AccessMemory(pointer, access.size, AccessKind::kWrite,
               [&](Storage& storage, const uint64_t* offsets) {
                 CheckTypeAndInitialization(storage, offsets, access, AccessKind::kWrite);
                 Bytes& bytes = *storage.bytes;
                 if (access.is_pointer) {
                   const PointerLanes source(value);
                   return batch_.VisitActiveItems([&](size_t i) {
                     bytes.SetBoundedElements(offsets[i], BoundsEncoding::kPointer,
                                              source.addresses[i], source.bounds[i]);
                   });
                 }
                 VisitLaneRanges(access, value, offsets,
                                 [&](Value& lane_range, const uint64_t* lane_offsets) {
                                   StoreValues(lane_range, lane_offsets, batch_.active_mask, bytes);
                                 });
                 const size_t data_size = GetSize(access.type.scalar) * access.type.width;
                 if (data_size == access.size) return;
                 batch_.VisitActiveItems([&](size_t i) {
                   bytes.SetUnspecifiedBytes(offsets[i] + data_size, access.size - data_size);
                 });
               });
}

void Memory::CopyAggregate(const Value& destination, const Value& source, const clc::Type& type) {
  const size_t size = clc::GetSize(type);
  const std::vector<clc::ByteRange> padding_ranges = GetPaddingRanges(type, PaddingKind::kCopy);
  batch_.CountWork(batch_.item_count * (size / 8));
  AccessMemory(
      source, size, AccessKind::kRead,
      [&](Storage& source_storage, const uint64_t* source_offsets) {
        AccessMemory(
            destination, size, AccessKind::kWrite,
            [&](Storage& destination_storage, const uint64_t* destination_offsets) {
              batch_.VisitActiveItems([&](size_t i) {
                if ((!source_storage.alias_classes.empty() &&
                     !source_storage.TryAccessAsType(source_offsets[i], type)) ||
                    (!destination_storage.alias_classes.empty() &&
                     !destination_storage.TryAccessAsType(destination_offsets[i], type))) {
                  return batch_.ReportFailure(i, kAggregateTypeMismatchMessage, "Aliasing Rules");
                }
                const auto [min_offset, max_offset] =
                    std::minmax(source_offsets[i], destination_offsets[i]);
                if (&source_storage != &destination_storage || max_offset - min_offset >= size) {
                  destination_storage.CopyBytes(destination_offsets[i], source_storage,
                                                source_offsets[i], size);
                } else if (min_offset != max_offset) {
                  batch_.ReportFormattedFailure(
                      i, "C99 6.5.16.1",
                      "struct assignment of size={}: source and destination are {} bytes apart; "
                      "expected identical or disjoint objects",
                      size, max_offset - min_offset);
                }
                destination_storage.MarkRangesUnspecified(destination_offsets[i], padding_ranges);
              });
            });
      });
}

void Memory::FillAggregate(const Value& pointer, const clc::Type& type,
                           const uint8_t* source_bytes) {
  const size_t size = clc::GetSize(type);
  const std::vector<clc::ByteRange> padding_ranges =
      GetPaddingRanges(type, source_bytes ? PaddingKind::kCopy : PaddingKind::kInitializer);
  batch_.CountWork(batch_.item_count * (size / 8));
  const Arena::Frame frame(batch_.arena);
  if (!source_bytes) {
    uint8_t* const zero_bytes = batch_.arena.AllocateArray<uint8_t>(size);
    std::fill_n(zero_bytes, size, 0);
    source_bytes = zero_bytes;
  }
  AccessMemory(pointer, size, AccessKind::kWrite, [&](Storage& storage, const uint64_t* offsets) {
    batch_.VisitActiveItems([&](size_t i) {
      storage.bytes->SetExactBytes(offsets[i], source_bytes, size);
      storage.MarkBytesInitialized(offsets[i], size);
      storage.MarkRangesUnspecified(offsets[i], padding_ranges);
    });
  });
}

}  // namespace clobber::interpreter
