#include "reference/host/submission.h"

#include <CL/cl.h>

#include <algorithm>

#include "absl/algorithm/container.h"
#include "base/format.h"

namespace clobber {
namespace {

// Bounds the size of a vector clock, which has one entry per chain.
constexpr size_t kMaxUnorderedCommands = 4096;

bool IsEventUnflushed(const SynchronizationState& sync_state, const EventObject& event) {
  return event.queue_index && !sync_state.completed_clock.ContainsHistory(event.timestamp) &&
         !sync_state.queues[*event.queue_index].flushed_clock.ContainsHistory(event.timestamp);
}

}  // namespace

bool IsBlockedByUserEvent(const ModelState& model_state, const VectorClock& clock) {
  return absl::c_any_of(model_state.unset_user_events, [&clock](const ObjectPtr& event) {
    return clock.ContainsHistory(event->GetIfType<EventObject>()->timestamp);
  });
}

absl::Status CheckHostWait(const ModelState& model_state, const VectorClock& clock,
                           absl::Span<const size_t> flushed_queue_indices) {
  if (IsBlockedByUserEvent(model_state, clock)) {
    return MakeUndefinedError(
        "deadlock: the host waits for a command that depends on an unset user event",
        "Event Objects");
  }
  for (size_t queue_index = 0; queue_index < model_state.sync_state.queues.size(); ++queue_index) {
    // An out-of-order queue may reorder commands, but the specification does not require it to.
    if (model_state.sync_state.queues[queue_index].is_out_of_order &&
        IsBlockedByUserEvent(model_state,
                             model_state.sync_state.queues[queue_index].enqueued_clock)) {
      return MakeUndefinedError(
          std::format("the host waits while an unset user event may block out-of-order queue {}",
                      queue_index),
          "Execution Model");
    }
    if (model_state.sync_state.queues[queue_index].needs_flush &&
        !std::ranges::contains(flushed_queue_indices, queue_index)) {
      return MakeUndefinedError(std::format("the host waits while a command depends on an event of "
                                            "queue {}, which is not flushed",
                                            queue_index),
                                "Flush and Finish");
    }
  }
  return absl::OkStatus();
}

Submission& Submission::AddAccess(const MemoryObject& memory, bool is_write) {
  accesses_.push_back({memory.storage.get(), memory.MakeAccessRange(is_write), false});
  return *this;
}

Submission& Submission::AddMappingAccess(const MemoryObject& memory, bool is_write) {
  accesses_.push_back({memory.storage.get(), {0, memory.storage->bytes.size(), is_write}, true});
  return *this;
}

Submission& Submission::SetBlocking(bool is_blocking) {
  is_blocking_ = is_blocking;
  return *this;
}

Submission& Submission::SetSyncPoint(bool is_barrier) {
  is_sync_point_ = true;
  is_barrier_ = is_barrier;
  return *this;
}

absl::Status Submission::ValidateCommand(const char* section) {
  CallValidator& validator = model_state_.validator;
  validator.AcceptInvalidArgument(InvalidArgumentKind::kNullOwner, {CL_INVALID_COMMAND_QUEUE});
  for (const InvalidArgumentKind invalid_argument :
       {InvalidArgumentKind::kCountWithoutList, InvalidArgumentKind::kListWithoutCount,
        InvalidArgumentKind::kNullInList}) {
    validator.AcceptInvalidArgument(invalid_argument, {CL_INVALID_EVENT_WAIT_LIST});
  }
  RETURN_IF_ERROR(CheckOrdering());
  RETURN_IF_ERROR(CheckEventName());
  // A call that must fail has to be otherwise valid, so that only its specified errors apply.
  // In a replay, CommitCommand() handles the races.
  if (!validator.HasErrors() && model_state_.options.leniencies.empty())
    RETURN_IF_ERROR(CheckMemoryAccesses());
  return model_state_.ValidateCall(section);
}

absl::Status Submission::CheckOrdering() {
  ASSIGN_OR_RETURN(queue_index_, model_state_.FindQueueIndex(command_.queue));
  const QueueState& queue = model_state_.sync_state.queues[queue_index_];
  // [Markers, Barriers and Waiting for Events]
  predecessors_ =
      is_sync_point_ && command_.wait_list.empty() ? queue.enqueued_clock : queue.barrier_clock;
  predecessors_.MergeHistory(model_state_.sync_state.completed_clock);
  for (const Name name : command_.wait_list) {
    ASSIGN_OR_RETURN(const TypedObject<EventObject> event,
                     model_state_.FindObject<EventObject>(name));
    if (event->is_unset && model_state_.has_releasing_callback) {
      return MakeUndefinedError(
          std::format("wait={} names an unset user event while a callback may release an object",
                      name),
          "Event Objects");
    }
    // Another thread could block on this queue before the other queue is flushed.
    if ((is_blocking_ || model_state_.IsInThread()) && event->queue_index != queue_index_ &&
        IsEventUnflushed(model_state_.sync_state, *event)) {
      return MakeUndefinedError(
          std::format("wait={} names an event of another queue that is not flushed", name),
          "Flush and Finish");
    }
    awaited_events_.push_back(&*event);
    predecessors_.MergeHistory(event->clock);
  }
  if (model_state_.chains.size() >= kMaxUnorderedCommands) {
    return MakeLimitError(std::format(
        "the command exceeds the limit of {} mutually unordered commands", kMaxUnorderedCommands));
  }
  return is_blocking_ ? CheckHostWait(model_state_, predecessors_, {queue_index_})
                      : absl::OkStatus();
}

absl::Status Submission::CheckEventName() const {
  if (command_.event.empty()) return absl::OkStatus();
  const ObjectPtr* existing_object = model_state_.LookUpObject(command_.event);
  const EventObject* event =
      existing_object ? (*existing_object)->GetIfType<EventObject>() : nullptr;
  const bool is_replaceable = event && !event->is_unset && !event->is_pinned &&
                              (*existing_object)->reference_count == 1 &&
                              (!model_state_.IsInThread() ||
                               (*existing_object)->creator_thread == model_state_.current_thread) &&
                              !model_state_.validator.HasInvalidArgument();
  return is_replaceable ? absl::OkStatus() : model_state_.CheckNameUnused(command_.event);
}

absl::Status Submission::CheckMemoryAccesses() const {
  for (const MemoryAccess& access : accesses_) {
    model_state_.racing_command = access.storage->hazards.FindRace(access.range, predecessors_);
    if (model_state_.racing_command) {
      // Preallocated, because generators trigger this error to discover each wait-list edge.
      static const absl::Status& race_error =
          *new auto(MakeUndefinedError("data race: the command is not ordered after an earlier "
                                       "conflicting access to the same memory object",
                                       "Memory Objects"));
      return race_error;
    }
    for (const Object* mapping : access.storage->mappings) {
      if (!access.is_mapping &&
          (access.range.is_write || mapping->GetIfType<MappingObject>()->IsWritable())) {
        return MakeUndefinedError(std::format("the command accesses a memory object that is mapped "
                                              "as `{}`; expected `unmap` first",
                                              mapping->name),
                                  "Accessing Mapped Regions of a Memory Object");
      }
    }
  }
  return absl::OkStatus();
}

// The order of the racing commands is unknown, so no later command can rely on the contents.
void Submission::InvalidateRacingStorage() const {
  for (const MemoryAccess& access : accesses_) {
    Storage& storage = *access.storage;
    storage.has_race |= storage.hazards.FindRace(access.range, predecessors_).has_value();
    if (storage.has_race) storage.bytes.SetUnspecifiedBytes(0, storage.bytes.size());
  }
}

const VectorClock& Submission::CommitCommand() {
  SynchronizationState& sync_state = model_state_.sync_state;
  for (EventObject* event : awaited_events_) {
    event->is_awaited = true;
    if (event->queue_index != queue_index_ && IsEventUnflushed(sync_state, *event)) {
      sync_state.queues[*event->queue_index].needs_flush = true;
    }
  }
  const Timestamp timestamp = model_state_.chains.AppendTimestamp(predecessors_);
  const bool allows_pending_write =
      model_state_.options.leniencies.HasLeniency(Leniency::kBlockingWrite);
  if (allows_pending_write) InvalidateRacingStorage();
  for (const MemoryAccess& access : accesses_)
    access.storage->hazards.RecordAccess(access.range, timestamp, predecessors_);
  predecessors_.MergeHistory(timestamp);

  QueueState& queue = sync_state.queues[queue_index_];
  queue.enqueued_clock.MergeHistory(predecessors_);
  if (!queue.is_out_of_order || is_barrier_) queue.barrier_clock = predecessors_;
  if (is_blocking_) {
    queue.MarkCommandsFlushed();
    const bool is_host_write =
        accesses_.size() == 1 && accesses_[0].range.is_write && !accesses_[0].is_mapping;
    if (is_host_write)
      model_state_.plan.applicable_leniencies.AddLeniency(Leniency::kBlockingWrite);
    if (!is_host_write || !allows_pending_write) sync_state.completed_clock = predecessors_;
  }
  if (!command_.event.empty()) {
    if (const ObjectPtr* existing_object = model_state_.LookUpObject(command_.event))
      model_state_.RemoveObject(*ObjectPtr(*existing_object));
    model_state_.DeclareObject(command_.event, EventObject{timestamp, predecessors_, queue_index_})
        ->features.ClearFeatures();
  }
  return predecessors_;
}

}  // namespace clobber
