#include "generate/host/command_emitter.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "generate/mutate.h"

namespace clobber {

void CommandEmitter::AddInvalidVariant(const Statement& statement) {
  // The model rejects most combinations of statement and InvalidArgumentKind, because the
  // specification lists no error code for them.
  for (int attempt_count = 0; attempt_count < 8; ++attempt_count) {
    Statement invalid_statement = statement;
    invalid_statement.invalid_argument = random.DrawOneIn(2)
                                             ? InvalidArgumentKind::kInvalidFields
                                             : random.DrawEnumerator<InvalidArgumentKind>();
    if (invalid_statement.invalid_argument == InvalidArgumentKind::kNone) continue;
    if (auto* launch = invalid_statement.GetCommand<Launch>()) launch->arguments.clear();
    if (auto* set_arguments = invalid_statement.GetCommand<SetArguments>())
      set_arguments->arguments = {random.PickElement(set_arguments->arguments)};
    if (invalid_statement.invalid_argument == InvalidArgumentKind::kInvalidFields)
      MutateField(invalid_statement, GetModelState(), random);
    if (builder.TryAppendStatement(invalid_statement)) return;
  }
}

bool CommandEmitter::TryAppendStatement(Statement& statement) {
  if (random.DrawWithPercent(swarm_config.call_variant_percent)) {
    for (int attempt_count = 0; attempt_count < 5; ++attempt_count) {
      statement.call_variant = random.DrawEnumerator<CallVariant>();
      if (builder.TryAppendStatement(statement)) return true;
    }
    statement.call_variant = CallVariant::kDefault;
  }
  return builder.TryAppendStatement(statement);
}

bool CommandEmitter::AddCommand(Command command) {
  Statement statement{std::move(command)};
  if (random.DrawWithPercent(swarm_config.invalid_call_percent)) AddInvalidVariant(statement);
  return TryAppendStatement(statement);
}

bool CommandEmitter::EnqueueCommand(Command command) {
  Statement statement{std::move(command)};
  EnqueuedCommand& enqueued_command = *statement.GetCommand<EnqueuedCommand>();
  enqueued_command.queue = PickQueue();
  if (random.DrawWithPercent(swarm_config.event_percent))
    enqueued_command.event = builder.AllocateName('e');
  if (!GetModelState().unset_user_events.empty() &&
      random.DrawWithPercent(swarm_config.user_event_wait_percent)) {
    enqueued_command.wait_list.push_back(
        random.PickElement(GetModelState().unset_user_events)->name);
  }
  if (random.DrawWithPercent(swarm_config.redundant_wait_percent))
    AddRandomEvents(enqueued_command.wait_list);
  random.ShuffleElements(enqueued_command.wait_list);
  if (random.DrawWithPercent(swarm_config.invalid_call_percent)) AddInvalidVariant(statement);
  for (int dependency_count = 0; dependency_count < 12; ++dependency_count) {
    if (TryAppendStatement(statement)) return true;
    if (GetModelState().racing_command) {
      if (!AddDependency(*GetModelState().racing_command, enqueued_command)) return false;
    } else if (absl::c_any_of(GetModelState().sync_state.queues, [](const QueueState& queue_state) {
                 return queue_state.needs_flush;
               })) {
      FlushPendingQueues();
    } else {
      break;
    }
  }
  // The objects may be invalid for this command in a way that has a specified error code.
  statement.invalid_argument = InvalidArgumentKind::kInvalidFields;
  if (swarm_config.invalid_call_percent > 0) builder.TryAppendStatement(statement);
  return false;
}

Name CommandEmitter::PickQueue() {
  if (GetModelState().sync_state.queues.size() == 1 || random.DrawOneIn(5)) return {};
  const auto queue = builder.PickObject<QueueObject>(random);
  return queue ? queue->object->name : Name();
}

void CommandEmitter::AddRandomEvents(NameList& events) {
  for (uint64_t remaining_count = random.DrawOneIn(8) ? random.DrawBoundaryBiased(3, 80)
                                                      : random.DrawBetween(1, 2);
       remaining_count > 0; --remaining_count) {
    const auto event = builder.PickObject<EventObject>(random);
    if (!event) return;
    if (!absl::c_linear_search(events, event->object->name) || random.DrawOneIn(16))
      events.push_back(event->object->name);
  }
}

std::optional<Name> CommandEmitter::FindQueueCoveringClock(const VectorClock& clock) {
  const SynchronizationState& synchronization = GetModelState().sync_state;
  const auto queue = builder.PickObject<QueueObject>(random, [&](const QueueObject& candidate) {
    return synchronization.queues[candidate.queue_index].enqueued_clock.ContainsHistory(clock);
  });
  if (queue) return queue->object->name;
  return synchronization.queues[synchronization.default_queue_index].enqueued_clock.ContainsHistory(
             clock)
             ? std::optional(Name())
             : std::nullopt;
}

bool CommandEmitter::AddDependency(Timestamp predecessor, EnqueuedCommand& command) {
  // The event of `predecessor` itself is the weakest sufficient dependency.
  const bool needs_exact_match = !random.DrawOneIn(4);
  const auto event = builder.PickObject<EventObject>(random, [&](const EventObject& candidate) {
    return needs_exact_match ? candidate.timestamp == predecessor
                             : candidate.clock.ContainsHistory(predecessor);
  });
  Name dependency_event = event ? event->object->name : Name();
  if (!event) {
    VectorClock clock;
    clock.MergeHistory(predecessor);
    const std::optional<Name> queue = FindQueueCoveringClock(clock);
    if (!queue) return false;
    if (*queue == command.queue && random.DrawOneIn(2))
      return builder.AddStatement(Barrier{{*queue}});
    dependency_event = builder.AllocateName('e');
    if (!builder.AddStatement(Marker{{*queue, {}, dependency_event}})) return false;
  }
  switch (random.DrawBelow(8)) {
    case 0:
      return builder.AddStatement(Barrier{{command.queue, {dependency_event}}});
    case 1: {
      const Name relay_event = builder.AllocateName('e');
      command.wait_list.push_back(relay_event);
      return builder.AddStatement(Marker{{PickQueue(), {dependency_event}, relay_event}});
    }
    default:
      command.wait_list.push_back(dependency_event);
      std::swap(command.wait_list.back(),
                command.wait_list[random.DrawBelow(command.wait_list.size())]);
      return true;
  }
}

void CommandEmitter::FlushPendingQueues() {
  const SynchronizationState& synchronization = GetModelState().sync_state;
  if (synchronization.queues[synchronization.default_queue_index].needs_flush)
    builder.AddStatement(Flush{});
  for (const Object* queue : GetModelState().GetLiveObjects<QueueObject>()) {
    if (synchronization.queues[queue->GetIfType<QueueObject>()->queue_index].needs_flush)
      builder.AddStatement(Flush{queue->name});
  }
}

void CommandEmitter::WaitForClock(const VectorClock& clock) {
  if (GetModelState().sync_state.completed_clock.ContainsHistory(clock)) return;
  FlushPendingQueues();
  const auto event = builder.PickObject<EventObject>(
      random,
      [&clock](const EventObject& candidate) { return candidate.clock.ContainsHistory(clock); });
  if (event && builder.AddStatement(Wait{{event->object->name}})) return;
  if (const std::optional<Name> queue = FindQueueCoveringClock(clock))
    builder.AddStatement(Finish{*queue});
}

}  // namespace clobber
