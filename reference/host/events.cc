// The rules for user events, markers, barriers, flushes and waits.
#include <CL/cl.h>

#include "base/format.h"
#include "reference/host/rules.h"
#include "reference/host/submission.h"
#include "types/error_condition.h"

namespace clobber {
namespace {

constexpr char kEventObjectsSection[] = "Event Objects";
constexpr char kMarkersSection[] = "Markers, Barriers and Waiting for Events";
constexpr char kFlushAndFinishSection[] = "Flush and Finish";

}  // namespace

absl::Status ApplyCommand(ModelState& model_state, const DeclareUserEvent& command) {
  constexpr size_t kMaxUnsetUserEvents = 1024;
  // No thread may release an object while a command waits for a user event.
  if (model_state.IsInThread()) {
    return absl::InvalidArgumentError(
        std::format("user_event `{}` is not allowed inside `thread`", command.name));
  }
  if (model_state.unset_user_events.size() == kMaxUnsetUserEvents) {
    return MakeLimitError(std::format("user_event `{}` exceeds the limit of {} unset user events",
                                      command.name, kMaxUnsetUserEvents));
  }
  RETURN_IF_ERROR(model_state.CheckNameUnused(command.name));
  model_state.validator.AcceptVariant(CallVariant::kNullErrorCode);
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullOwner,
                                              {CL_INVALID_CONTEXT});
  RETURN_IF_ERROR(model_state.ValidateCall(kEventObjectsSection));
  EventObject event{model_state.chains.AppendTimestamp(model_state.sync_state.completed_clock),
                    model_state.sync_state.completed_clock};
  event.clock.MergeHistory(event.timestamp);
  event.is_unset = true;
  model_state.unset_user_events.push_back(
      model_state.DeclareObject(command.name, std::move(event)));
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const Signal& command) {
  ASSIGN_OR_RETURN(const TypedObject<EventObject> event,
                   model_state.FindObject<EventObject>(command.event));
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullObject, {CL_INVALID_EVENT});
  model_state.validator.AddErrorIf(event->queue_index.has_value(), CL_INVALID_EVENT,
                                   ErrorCondition::kNotUserEvent);
  model_state.validator.AddErrorIf(!event->queue_index && !event->is_unset, CL_INVALID_OPERATION,
                                   ErrorCondition::kUserEventAlreadySet);
  RETURN_IF_ERROR(model_state.ValidateCall(kEventObjectsSection));
  event->is_unset = false;
  event->deferred_release_count = 0;
  std::erase(model_state.unset_user_events, event.object);
  model_state.sync_state.completed_clock.MergeHistory(event->timestamp);
  if (event.object->reference_count == 0) model_state.RemoveObject(*event.object);
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const Marker& command) {
  if (command.wait_list.empty() && !command.event.empty())
    model_state.validator.AcceptVariant(CallVariant::kLegacy);
  return Submission(model_state, command).SetSyncPoint(false).EnqueueCommand(kMarkersSection);
}

absl::Status ApplyCommand(ModelState& model_state, const Barrier& command) {
  if (command.event.empty()) model_state.validator.AcceptVariant(CallVariant::kLegacy);
  return Submission(model_state, command).SetSyncPoint(true).EnqueueCommand(kMarkersSection);
}

absl::Status ApplyCommand(ModelState& model_state, const Flush& command) {
  ASSIGN_OR_RETURN(const size_t queue_index, model_state.FindQueueIndex(command.queue));
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullOwner,
                                              {CL_INVALID_COMMAND_QUEUE});
  RETURN_IF_ERROR(model_state.ValidateCall(kFlushAndFinishSection));
  model_state.sync_state.queues[queue_index].MarkCommandsFlushed();
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const Finish& command) {
  ASSIGN_OR_RETURN(const size_t queue_index, model_state.FindQueueIndex(command.queue));
  QueueState& queue = model_state.sync_state.queues[queue_index];
  RETURN_IF_ERROR(CheckHostWait(model_state, queue.enqueued_clock, {queue_index}));
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullOwner,
                                              {CL_INVALID_COMMAND_QUEUE});
  RETURN_IF_ERROR(model_state.ValidateCall(kFlushAndFinishSection));
  queue.MarkCommandsFlushed();
  model_state.sync_state.completed_clock.MergeHistory(queue.enqueued_clock);
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const Wait& command) {
  if (command.events.empty())
    return absl::InvalidArgumentError("wait: the event list is empty; expected at least 1 event");
  VectorClock clock;
  for (const Name name : command.events) {
    ASSIGN_OR_RETURN(const TypedObject<EventObject> event,
                     model_state.FindObject<EventObject>(name));
    clock.MergeHistory(event->clock);
  }
  // clWaitForEvents need only flush the commands in `command.events`, so `needs_flush` stays set on
  // every queue.
  RETURN_IF_ERROR(CheckHostWait(model_state, clock, {}));
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kZeroSize, {CL_INVALID_VALUE});
  RETURN_IF_ERROR(model_state.ValidateCall(kEventObjectsSection));
  model_state.sync_state.completed_clock.MergeHistory(clock);
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const AssertBlocked& command) {
  if (command.events.empty())
    return absl::InvalidArgumentError("held: the event list is empty; expected at least 1 event");
  for (const Name name : command.events) {
    ASSIGN_OR_RETURN(const TypedObject<EventObject> event,
                     model_state.FindObject<EventObject>(name));
    if (!IsBlockedByUserEvent(model_state, event->clock)) {
      return MakeUndefinedError(
          std::format("held: event `{}` does not depend on an unset user event", name),
          kEventObjectsSection);
    }
  }
  return model_state.ValidateCall(kEventObjectsSection);
}

}  // namespace clobber
