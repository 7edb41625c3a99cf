// Reference counting, callbacks and queries.
#include "generate/host/actions.h"
#include "generate/host/objects.h"

namespace clobber {
namespace {

// Each object type is equally likely, regardless of its object count.
ObjectPtr PickLiveObject(CommandEmitter& emitter) {
  const std::vector<ObjectPtr>& live_objects = emitter.GetModelState().live_objects;
  if (live_objects.empty()) return nullptr;
  const size_t kind_index = emitter.random.DrawBelow(std::variant_size_v<decltype(Object::kind)>);
  // Prefer recent objects, which are the most likely to be still in use.
  for (size_t i =
           live_objects.size() - emitter.random.DrawBoundaryBiased(0, live_objects.size() - 1);
       i-- > 0;) {
    if (live_objects[i]->kind.index() == kind_index) return live_objects[i];
  }
  return live_objects[live_objects.size() - 1 -
                      emitter.random.DrawBoundaryBiased(0, live_objects.size() - 1)];
}

// Reads a memory object before its last release, because the epilogue reads only live objects.
void AddReadBeforeRelease(CommandEmitter& emitter, const Object& object) {
  const auto* memory = object.GetIfType<MemoryObject>();
  if (!memory || object.reference_count > 1 || emitter.random.DrawOneIn(5)) return;
  if (memory->image) {
    emitter.EnqueueCommand(ReadImage{{{{}, object.name}}});
  } else {
    emitter.EnqueueCommand(Read{{{}, object.name}});
  }
}

}  // namespace

void AddRetain(CommandEmitter& emitter) {
  if (const ObjectPtr object = PickLiveObject(emitter)) emitter.AddCommand(Retain{object->name});
}

void AddRelease(CommandEmitter& emitter) {
  const ObjectPtr object = PickLiveObject(emitter);
  if (!object) return;
  AddReadBeforeRelease(emitter, *object);
  emitter.AddCommand(Release{object->name});
}

void AddEventCallback(CommandEmitter& emitter) {
  const auto& unset_user_events = emitter.GetModelState().unset_user_events;
  const auto event = emitter.builder.PickObject<EventObject>(emitter.random);
  if (!event) return;
  Callback callback{(!unset_user_events.empty() && emitter.random.DrawOneIn(3)
                         ? emitter.random.PickElement(unset_user_events)
                         : event->object)
                        ->name};
  if (emitter.random.DrawOneIn(2)) callback.state = emitter.random.DrawEnumerator<EventState>();
  if (emitter.random.DrawOneIn(4)) {
    callback.object_to_release = callback.event;
  } else if (emitter.random.DrawOneIn(6)) {
    const ObjectPtr object = PickLiveObject(emitter);
    AddReadBeforeRelease(emitter, *object);
    callback.object_to_release = object->name;
  }
  emitter.AddCommand(callback);
}

void AddDestructorCallback(CommandEmitter& emitter) {
  if (const OptionalMemory memory = emitter.builder.PickObject<MemoryObject>(emitter.random))
    emitter.AddCommand(DestructorCallback{memory->object->name});
}

void AddQuery(CommandEmitter& emitter) {
  if (const ObjectPtr object = PickLiveObject(emitter)) emitter.AddCommand(Query{object->name});
}

}  // namespace clobber
