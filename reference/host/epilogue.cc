// The epilogue that follows every scenario: see Script::statements. It uses as few waits as
// possible.
#include <utility>
#include <vector>

#include "reference/host/model.h"

namespace clobber {
namespace {

// Returns true if reading a live ancestor covers all bytes of `memory`.
bool HasLiveAncestor(const MemoryObject& memory) {
  return memory.parent && (memory.parent->reference_count > 0 ||
                           HasLiveAncestor(*memory.parent->GetIfType<MemoryObject>()));
}

template <class CommandType>
CommandType MakeObjectCommand(Name CommandType::* member, Name object_name) {
  CommandType command;
  command.*member = object_name;
  return command;
}

}  // namespace

absl::Status Model::AppendEpilogueCommand(Name object_name, Command command) {
  epilogue_failure_object_ = object_name;
  return AppendStatement({std::move(command)});
}

absl::Status Model::DrainOtherQueues() {
  const SynchronizationState& sync_state = model_state_.sync_state;
  if (sync_state.queues[0].needs_flush) RETURN_IF_ERROR(AppendEpilogueCommand({}, Flush{}));
  for (const ObjectPtr& object : model_state_.live_objects) {
    const auto* queue = object->GetIfType<QueueObject>();
    if (queue && sync_state.queues[queue->queue_index].needs_flush) {
      RETURN_IF_ERROR(AppendEpilogueCommand(object->name, Flush{object->name}));
    }
  }
  for (const ObjectPtr& object : model_state_.live_objects) {
    const auto* queue = object->GetIfType<QueueObject>();
    if (queue && !sync_state.completed_clock.ContainsHistory(
                     sync_state.queues[queue->queue_index].enqueued_clock)) {
      RETURN_IF_ERROR(AppendEpilogueCommand(object->name, clobber::Finish{object->name}));
    }
    const auto* event = object->GetIfType<EventObject>();
    if (event && event->is_pinned &&
        !sync_state.completed_clock.ContainsHistory(event->timestamp)) {
      RETURN_IF_ERROR(AppendEpilogueCommand(object->name, Wait{{object->name}}));
    }
  }
  return absl::OkStatus();
}

absl::Status Model::UnmapAllMappings() {
  for (size_t i = model_state_.live_objects.size(); i-- > 0;) {
    const Name name = model_state_.live_objects[i]->name;
    const auto* mapping = model_state_.live_objects[i]->GetIfType<MappingObject>();
    if (!mapping) continue;
    if (!model_state_.sync_state.completed_clock.ContainsHistory(mapping->map_clock)) {
      RETURN_IF_ERROR(AppendEpilogueCommand(name, clobber::Finish{}));
    }
    RETURN_IF_ERROR(AppendEpilogueCommand(name, MakeObjectCommand(&Unmap::mapping, name)));
  }
  return absl::OkStatus();
}

absl::Status Model::ReadBackObject(const Object& object) {
  const MemoryObject& memory = *object.GetIfType<MemoryObject>();
  Name readable_name = object.name;
  if (memory.flags.host_access >= HostAccess::kWriteOnly) {
    DeclareBuffer staging_buffer;
    for (uint32_t name_suffix = model_state_.live_objects.size();
         staging_buffer.name.empty() || model_state_.IsNameInUse(staging_buffer.name);
         ++name_suffix) {
      staging_buffer.name = Name::MakeNumberedName('z', name_suffix);
    }
    staging_buffer.size = memory.image ? memory.texel_box.GetByteCount() : memory.size;
    readable_name = staging_buffer.name;
    RETURN_IF_ERROR(AppendStatement({std::move(staging_buffer)}));
    if (memory.image) {
      CopyImageToBuffer command;
      command.image = object.name;
      command.buffer = readable_name;
      RETURN_IF_ERROR(AppendStatement({std::move(command)}));
    } else {
      RETURN_IF_ERROR(AppendStatement({Copy{{}, object.name, readable_name}}));
    }
  } else if (memory.image) {
    return AppendStatement({MakeObjectCommand<ReadImage>(&ReadImage::image, readable_name)});
  }
  return AppendStatement({MakeObjectCommand<Read>(&Read::buffer, readable_name)});
}

absl::StatusOr<ExecutionPlan> Model::FinishPlan() {
  Script& script = model_state_.plan.script;
  script.explicit_statement_count = script.statements.size();
  const bool needs_read_back = !std::exchange(is_stopped_, false);
  model_state_.is_in_epilogue = true;
  RETURN_IF_ERROR(fatal_status_);
  RETURN_IF_ERROR(model_state_.IsInThread() ? AppendEpilogueCommand({}, Join{}) : CheckThreadEnd());
  while (!model_state_.unset_user_events.empty()) {
    const Name event = model_state_.unset_user_events.front()->name;
    RETURN_IF_ERROR(AppendEpilogueCommand(event, Signal{event}));
  }
  RETURN_IF_ERROR(DrainOtherQueues());
  RETURN_IF_ERROR(UnmapAllMappings());
  for (size_t i = 0, object_count = needs_read_back ? model_state_.live_objects.size() : 0;
       i < object_count; ++i) {
    const ObjectPtr object = model_state_.live_objects[i];
    const auto* memory = object->GetIfType<MemoryObject>();
    if (!memory || HasLiveAncestor(*memory)) continue;
    absl::Status status = ReadBackObject(*object);
    if (!status.ok() &&
        !(model_state_.matched_predicate_index && model_state_.options.use_rollback))
      return status;
  }
  if (!model_state_.sync_state.completed_clock.ContainsHistory(
          model_state_.sync_state.queues[0].enqueued_clock)) {
    RETURN_IF_ERROR(AppendEpilogueCommand({}, clobber::Finish{}));
  }
  script.requirements = model_state_.requirements.GetRequirements();
  model_state_.plan.work_step_count = model_state_.total_work;
  return std::move(model_state_.plan);
}

}  // namespace clobber
