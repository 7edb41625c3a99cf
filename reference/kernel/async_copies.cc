#include "reference/kernel/async_copies.h"

#include <algorithm>
#include <optional>

#include "reference/kernel/work_items.h"
#include "reference/values/lanes.h"

namespace clobber::interpreter {
namespace {

constexpr char kCopySection[] = "Async Copies";

struct GroupCopy {
  const WorkGroup& group;
  ValueType element_type;
  uint64_t element_count;
  uint64_t stride;  // in elements; applies to the global memory endpoint
  uint64_t event;
};

struct CopyEndpoint {
  Storage* storage;
  size_t offset;
  size_t byte_stride;
};

std::optional<CopyEndpoint> AcquireEndpoint(Batch& batch, Memory& memory, const GroupCopy& copy,
                                            const Value& pointer, AccessKind access_kind) {
  const size_t item_index = copy.group.begin_index;
  const PointerLanes pointer_lanes(pointer);
  const AllocatedObject* object =
      memory.objects.ResolveTag(pointer_lanes.GetTag(item_index), item_index);
  if (!object || !memory.RequireAccessPermission(*object, access_kind, item_index))
    return std::nullopt;
  Storage& storage = *object->storage;
  const size_t element_size = GetSize(copy.element_type);
  const uint64_t stride = storage.space == clc::AddressSpace::kLocal ? 1 : copy.stride;
  constexpr uint64_t kMaxElementCount = 1 << 28;
  const size_t span_size =
      copy.element_count ? ((copy.element_count - 1) * stride + 1) * element_size : 0;
  if (stride == 0 || stride > kMaxElementCount || copy.element_count > kMaxElementCount ||
      !pointer_lanes.IsAccessInBounds(item_index, span_size)) {
    batch.ReportFormattedFailure(
        item_index, kCopySection,
        "async copy: count={} and stride={} span {} bytes; expected count <= {}, stride in [1, {}] "
        "and at most {} bytes",
        copy.element_count, stride, span_size, kMaxElementCount, kMaxElementCount,
        pointer_lanes.GetBoundsEnd(item_index) - pointer_lanes.GetOffset(item_index));
    return std::nullopt;
  }
  const CopyEndpoint endpoint{&storage, pointer_lanes.GetOffset(item_index), stride * element_size};
  memory.RequireNoPendingCopy(storage, item_index, {endpoint.offset, span_size}, access_kind);
  for (size_t i = 0; i < copy.element_count; ++i) {
    const size_t offset = endpoint.offset + i * endpoint.byte_stride;
    memory.RequireCompatibleType(storage, item_index, {offset, element_size},
                                 copy.element_type.scalar);
    if (storage.is_shared)
      storage.access_history.RecordCopy(batch, copy.group, access_kind, offset, element_size);
  }
  memory.pending_copies.push_back(
      {&copy.group, copy.event, &storage, access_kind, {endpoint.offset, span_size}});
  return endpoint;
}

bool MatchesEvent(const PendingCopy& copy, const WorkGroup& group, uint64_t event) {
  return copy.group == &group && copy.event == event;
}

}  // namespace

void StartAsyncCopy(Batch& batch, Memory& memory, ValueType element_type,
                    absl::Span<const Value> arguments, Value& output) {
  if (!RequireLocalSize(batch)) return;
  const uint64_t new_event = ++batch.latest_epoch;
  VisitWholeGroups(batch, arguments, [&](const WorkGroup& group) {
    const size_t item_index = group.begin_index;
    const uint64_t event_argument = arguments.back().bits[item_index];
    const auto matches_event = [&](const PendingCopy& pending_copy) {
      return MatchesEvent(pending_copy, group, event_argument);
    };
    if (event_argument && std::ranges::none_of(memory.pending_copies, matches_event)) {
      return batch.ReportFailure(item_index,
                                 "async copy: argument `event` was already waited for; expected 0 "
                                 "or the event of a pending copy",
                                 kCopySection);
    }
    const GroupCopy copy{group, element_type, arguments[2].bits[item_index],
                         arguments.size() == 5 ? arguments[3].bits[item_index] : 1,
                         event_argument ? event_argument : new_event};
    const std::optional<CopyEndpoint> source =
        AcquireEndpoint(batch, memory, copy, arguments[1], AccessKind::kRead);
    const std::optional<CopyEndpoint> destination =
        AcquireEndpoint(batch, memory, copy, arguments[0], AccessKind::kWrite);
    if (!source || !destination) return;
    batch.CountWork(copy.element_count * element_type.width + memory.pending_copies.size());
    const size_t element_size = GetSize(element_type);
    const size_t data_size = GetSize(element_type.scalar) * element_type.width;
    for (size_t i = 0; i < copy.element_count; ++i) {
      const size_t offset = destination->offset + i * destination->byte_stride;
      destination->storage->CopyBytes(offset, *source->storage,
                                      source->offset + i * source->byte_stride, data_size);
      destination->storage->bytes->SetUnspecifiedBytes(offset + data_size,
                                                       element_size - data_size);
    }
    for (size_t i = group.begin_index; i < group.end_index; ++i) SetInteger(output, i, copy.event);
  });
}

void WaitForCopies(Batch& batch, Memory& memory, const Value& event_count,
                   const Value& event_list) {
  VisitWholeGroups(batch, {&event_count, 1}, [](const WorkGroup&) {});
  const auto get_event_count = [&](size_t i) { return static_cast<int64_t>(event_count.bits[i]); };
  batch.RequireCondition([&](size_t i) { return get_event_count(i) > 0; },
                         "wait_group_events: num_events is zero or negative; expected at least 1",
                         kCopySection);
  for (int64_t event_index = 0; !batch.HasFailed(); ++event_index) {
    const Arena::Frame frame(batch.arena);
    const Batch::MaskScope waiting_mask(
        batch, batch.MakeMask([&](size_t i) { return event_index < get_event_count(i); }));
    if (!batch.HasRunnableItem()) return;
    const Value index = batch.AllocateValue({Scalar::kUlong});
    const Value pointer = batch.AllocateValue(kPointerValueType);
    const Value event = batch.AllocateValue({Scalar::kUlong});
    FillInteger(index, event_index);
    memory.objects.AdvancePointer(event_list, index, GetSize(event.type), pointer);
    memory.LoadValue(pointer, {event.type, GetSize(event.type)}, event);
    VisitWholeGroups(batch, {&event, 1}, [&](const WorkGroup& group) {
      const auto is_completed = [&](const PendingCopy& copy) {
        return MatchesEvent(copy, group, event.bits[group.begin_index]);
      };
      if (std::erase_if(memory.pending_copies, is_completed) > 0) return;
      batch.ReportFormattedFailure(group.begin_index, kCopySection,
                                   "wait_group_events: event_list[{}] has no pending copy; "
                                   "expected an event that has not been waited for",
                                   event_index);
    });
  }
}

void RequireCopiesComplete(Batch& batch, Memory& memory) {
  if (memory.pending_copies.empty()) return;
  batch.ReportFormattedFailure(
      memory.pending_copies[0].group->begin_index, kCopySection,
      "kernel returns with a pending async copy of {} bytes; expected a call to wait_group_events",
      memory.pending_copies[0].range.size);
  memory.pending_copies.clear();
}

}  // namespace clobber::interpreter
