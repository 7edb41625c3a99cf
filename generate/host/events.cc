// Queues, events and host-side waits.
#include "generate/host/actions.h"
#include "generate/host/command_emitter.h"
#include "reference/host/submission.h"

namespace clobber {
namespace {

template <class CommandType>
void AddSynchronizationCommand(CommandEmitter& emitter) {
  CommandType command;
  const auto& unset_user_events = emitter.GetModelState().unset_user_events;
  const bool is_blocked = !unset_user_events.empty() && emitter.random.DrawOneIn(3);
  if (is_blocked) command.wait_list.push_back(emitter.random.PickElement(unset_user_events)->name);
  if (emitter.random.DrawOneIn(3) == is_blocked) emitter.AddRandomEvents(command.wait_list);
  emitter.EnqueueCommand(std::move(command));
}

// Flushes all queues and asserts that the commands blocked by a user event have not started.
void AddBlockedAssertion(CommandEmitter& emitter) {
  constexpr size_t kMaxEvents = 24;
  AssertBlocked assertion;
  for (const ObjectPtr& object : emitter.GetModelState().live_objects) {
    const auto* event = object->GetIfType<EventObject>();
    if (event && event->queue_index && assertion.events.size() < kMaxEvents &&
        IsBlockedByUserEvent(emitter.GetModelState(), event->clock)) {
      assertion.events.push_back(object->name);
    }
  }
  if (assertion.events.empty()) return;
  emitter.builder.AddStatement(Flush{});
  for (const Object* queue : emitter.GetModelState().GetLiveObjects<QueueObject>())
    emitter.builder.AddStatement(Flush{queue->name});
  emitter.builder.AddStatement(std::move(assertion));
}

}  // namespace

void AddQueue(CommandEmitter& emitter) {
  constexpr size_t kMaxQueues = 5;
  if (emitter.GetModelState().sync_state.queues.size() > kMaxQueues) return;
  emitter.AddCommand(
      DeclareQueue{emitter.builder.AllocateName('q'),
                   emitter.GetCapabilities().has_out_of_order && !emitter.random.DrawOneIn(3),
                   emitter.random.DrawOneIn(3),
                   emitter.random.DrawBelow(emitter.GetCapabilities().device_count)});
}

void AddMarker(CommandEmitter& emitter) { AddSynchronizationCommand<Marker>(emitter); }
void AddBarrier(CommandEmitter& emitter) { AddSynchronizationCommand<Barrier>(emitter); }
void AddFlush(CommandEmitter& emitter) { emitter.AddCommand(Flush{emitter.PickQueue()}); }

void AddFinish(CommandEmitter& emitter) {
  emitter.FlushPendingQueues();
  emitter.AddCommand(Finish{emitter.PickQueue()});
}

void AddWait(CommandEmitter& emitter) {
  Wait wait_command;
  // The newest event is the one that may still be incomplete, and so exposes a wait that returns
  // early.
  const auto events = emitter.GetModelState().GetLiveObjects<EventObject>();
  if (!events.empty() && emitter.GetModelState().IsObjectVisible(*events.back()))
    wait_command.events.push_back(events.back()->name);
  if (!emitter.random.DrawOneIn(4)) emitter.AddRandomEvents(wait_command.events);
  emitter.random.ShuffleElements(wait_command.events);
  emitter.FlushPendingQueues();
  emitter.AddCommand(std::move(wait_command));
}

void AddUserEvent(CommandEmitter& emitter) {
  emitter.AddCommand(DeclareUserEvent{emitter.builder.AllocateName('u')});
}

void AddSignal(CommandEmitter& emitter) {
  if (emitter.GetModelState().unset_user_events.empty()) return;
  if (emitter.random.DrawOneIn(2)) AddBlockedAssertion(emitter);
  emitter.AddCommand(
      Signal{emitter.random.PickElement(emitter.GetModelState().unset_user_events)->name});
}

}  // namespace clobber
