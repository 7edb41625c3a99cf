// The rules for references, callbacks and queries.
#include <CL/cl.h>

#include "absl/algorithm/container.h"
#include "base/format.h"
#include "reference/host/rules.h"

namespace clobber {
namespace {

constexpr char kReferenceCountSection[] = "Glossary: Reference Count";
constexpr char kEventsSection[] = "Event Objects";

bool IsSvm(const Object& object) {
  const MemoryObject* memory = object.GetIfType<MemoryObject>();
  return memory && memory->IsSvmAllocation();
}

// Returns the object `name`, which must have an OpenCL handle.
absl::StatusOr<ObjectPtr> FindHandle(ModelState& model_state, Name name) {
  ASSIGN_OR_RETURN(ObjectPtr object, model_state.FindAnyObject(name));
  if (object->GetIfType<MappingObject>() || IsSvm(*object)) {
    return absl::InvalidArgumentError(
        std::format("{} has no OpenCL handle", object->DescribeObject()));
  }
  return object;
}

void AcceptNullHandle(CallValidator& validator, const Object& object) {
  if (IsSvm(object)) return;
  validator.AcceptInvalidArgument(InvalidArgumentKind::kNullObject,
                                  {object.GetIfType<MemoryObject>()    ? CL_INVALID_MEM_OBJECT
                                   : object.GetIfType<ProgramObject>() ? CL_INVALID_PROGRAM
                                   : object.GetIfType<KernelObject>()  ? CL_INVALID_KERNEL
                                   : object.GetIfType<SamplerObject>() ? CL_INVALID_SAMPLER
                                   : object.GetIfType<QueueObject>()   ? CL_INVALID_COMMAND_QUEUE
                                                                       : CL_INVALID_EVENT});
}

void AddObjectTypeFeature(ModelState& model_state, const Object& object) {
  const auto get_type_name = []<class T>(const T&) {
    static const Name name(T::kTypeName);
    return name;
  };
  if (!object.GetIfType<MemoryObject>())
    model_state.features.AddFeature("of"_name, std::visit(get_type_name, object.kind));
}

bool IsFromOtherThread(const ModelState& model_state, const Object& object) {
  return model_state.IsInThread() && object.creator_thread != model_state.current_thread;
}

// Returns a live event with which the host can wait for all commands of `queue` after the queue is
// released, or null.
EventObject* FindEventCoveringQueue(ModelState& model_state, const QueueState& queue) {
  for (const ObjectPtr& object : model_state.live_objects) {
    EventObject* event = object->GetIfType<EventObject>();
    if (event && event->queue_index && !IsFromOtherThread(model_state, *object) &&
        event->clock.ContainsHistory(queue.enqueued_clock)) {
      return event;
    }
  }
  return nullptr;
}

absl::Status CheckLastReference(ModelState& model_state, const Object& object) {
  const VectorClock& completed_clock = model_state.sync_state.completed_clock;
  if (const auto* event = object.GetIfType<EventObject>()) {
    if (event->is_unset && event->deferred_release_count == 0) {
      return MakeUndefinedError(
          std::format("cannot release the last reference to unset user event `{}`", object.name),
          kEventsSection);
    }
    if (event->is_pinned && !completed_clock.ContainsHistory(event->timestamp)) {
      return absl::InvalidArgumentError(
          std::format("cannot release event `{}`: it is the only way to wait for the pending "
                      "commands of a released queue",
                      object.name));
    }
  } else if (const auto* memory = object.GetIfType<MemoryObject>()) {
    for (const Object* mapping : memory->storage->mappings) {
      if (mapping->GetIfType<MappingObject>()->memory.get() == &object) {
        return absl::InvalidArgumentError(std::format(
            "cannot release `{}`: it is still mapped as `{}`", object.name, mapping->name));
      }
    }
    if (memory->IsSvmAllocation() &&
        memory->storage->hazards.FindRace(memory->MakeAccessRange(true), completed_clock)) {
      return MakeUndefinedError(
          std::format("cannot free SVM allocation `{}`: a pending command may access it",
                      object.name),
          "Shared Virtual Memory");
    }
  } else if (const auto* queue = object.GetIfType<QueueObject>()) {
    const QueueState& queue_state = model_state.sync_state.queues[queue->queue_index];
    if (!completed_clock.ContainsHistory(queue_state.enqueued_clock) &&
        !FindEventCoveringQueue(model_state, queue_state)) {
      return absl::InvalidArgumentError(
          std::format("cannot release queue `{}`: it has pending commands, and no live event "
                      "follows all of them",
                      object.name));
    }
    // Releasing a queue may block until its commands complete.
    for (const QueueState& other_queue : model_state.sync_state.queues) {
      if (other_queue.needs_flush && &other_queue != &queue_state) {
        return MakeUndefinedError(std::format("cannot release queue `{}` while a command waits for "
                                              "an event of a queue that is not flushed",
                                              object.name),
                                  "Flush and Finish");
      }
    }
  }
  return absl::OkStatus();
}

absl::Status CheckRelease(ModelState& model_state, const Object& object) {
  if (object.GetIfType<MappingObject>()) {
    return absl::InvalidArgumentError(
        std::format("cannot release mapping `{}`; use `unmap`", object.name));
  }
  if (object.reference_count == 0 ||
      (IsFromOtherThread(model_state, object) &&
       (object.retaining_thread != model_state.current_thread || object.retained_count == 0))) {
    return MakeUndefinedError(
        std::format("cannot release `{}`: the current thread owns no reference to it", object.name),
        kReferenceCountSection);
  }
  const auto is_awaited = [](const ObjectPtr& event) {
    return event->GetIfType<EventObject>()->is_awaited;
  };
  if (!object.GetIfType<EventObject>() &&
      absl::c_any_of(model_state.unset_user_events, is_awaited)) {
    return MakeUndefinedError(
        std::format("cannot release `{}` while a command waits for an unset user event",
                    object.name),
        kEventsSection);
  }
  return object.reference_count == 1 ? CheckLastReference(model_state, object) : absl::OkStatus();
}

void DropReference(ModelState& model_state, Object& object) {
  if (IsFromOtherThread(model_state, object)) --object.retained_count;
  if (--object.reference_count > 0) return;
  if (const auto* queue = object.GetIfType<QueueObject>()) {
    QueueState& queue_state = model_state.sync_state.queues[queue->queue_index];
    queue_state.MarkCommandsFlushed();
    if (!model_state.sync_state.completed_clock.ContainsHistory(queue_state.enqueued_clock))
      FindEventCoveringQueue(model_state, queue_state)->is_pinned = true;
  }
  const EventObject* event = object.GetIfType<EventObject>();
  if (!event || event->deferred_release_count == 0) model_state.RemoveObject(object);
}

}  // namespace

absl::Status ApplyCommand(ModelState& model_state, const Retain& command) {
  ASSIGN_OR_RETURN(const ObjectPtr object, FindHandle(model_state, command.object));
  AcceptNullHandle(model_state.validator, *object);
  RETURN_IF_ERROR(model_state.ValidateCall(kReferenceCountSection));
  ++object->reference_count;
  if (object->retaining_thread != model_state.current_thread) object->retained_count = 0;
  object->retaining_thread = model_state.current_thread;
  ++object->retained_count;
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const Release& command) {
  ASSIGN_OR_RETURN(const ObjectPtr object, model_state.FindAnyObject(command.object));
  RETURN_IF_ERROR(CheckRelease(model_state, *object));
  AddObjectTypeFeature(model_state, *object);
  AcceptNullHandle(model_state.validator, *object);
  RETURN_IF_ERROR(model_state.ValidateCall(kReferenceCountSection));
  DropReference(model_state, *object);
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const Callback& command) {
  ASSIGN_OR_RETURN(const TypedObject<EventObject> event,
                   model_state.FindObject<EventObject>(command.event));
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullObject, {CL_INVALID_EVENT});
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kInvalidFlags,
                                              {CL_INVALID_VALUE});
  if (command.object_to_release.empty()) return model_state.ValidateCall(kEventsSection);

  ASSIGN_OR_RETURN(const ObjectPtr object, FindHandle(model_state, command.object_to_release));
  // Releasing a queue flushes it, which may block.
  if (object->GetIfType<QueueObject>() || model_state.validator.HasInvalidArgument()) {
    return MakeUndefinedError(
        std::format("callback: release={} must not name a queue or be combined with invalid=",
                    command.object_to_release),
        kEventsSection);
  }
  // This callback runs only after the host sets the event, so the host may use the event until
  // then.
  const bool is_release_deferred = object == event.object && event->is_unset &&
                                   command.state == EventState::kComplete &&
                                   object->reference_count > 0;
  if (!is_release_deferred) RETURN_IF_ERROR(CheckRelease(model_state, *object));
  RETURN_IF_ERROR(model_state.ValidateCall(kEventsSection));
  event->deferred_release_count += is_release_deferred;
  model_state.has_releasing_callback |= !object->GetIfType<EventObject>();
  DropReference(model_state, *object);
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const DestructorCallback& command) {
  ASSIGN_OR_RETURN(const ObjectPtr object, FindHandle(model_state, command.object));
  if (!object->GetIfType<MemoryObject>() || IsFromOtherThread(model_state, *object)) {
    return absl::InvalidArgumentError(std::format(
        "destructor callback: got {}; expected a buffer or image created by the current thread",
        object->DescribeObject()));
  }
  AcceptNullHandle(model_state.validator, *object);
  return model_state.ValidateCall("Retaining and Releasing Memory Objects");
}

absl::Status ApplyCommand(ModelState& model_state, const Query& command) {
  ASSIGN_OR_RETURN(const ObjectPtr object, FindHandle(model_state, command.object));
  AddObjectTypeFeature(model_state, *object);
  AcceptNullHandle(model_state.validator, *object);
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kZeroSize, {CL_INVALID_VALUE});
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kInvalidFlags,
                                              {CL_INVALID_VALUE});
  return model_state.ValidateCall("Querying Objects");
}

}  // namespace clobber
