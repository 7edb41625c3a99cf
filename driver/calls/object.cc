#include "driver/calls/object.h"

#include <atomic>

namespace clobber::calls {

Object* ObjectScope::FindObject(Name name) {
  const auto iterator = objects_by_name_.find(name);
  if (iterator != objects_by_name_.end()) return &iterator->second;
  return outer_scope_ ? outer_scope_->FindObject(name) : nullptr;
}

const Object* ObjectScope::ResolveLink(ObjectLink link) {
  const Object* object = FindObject(link.name);
  return object && object->serial_number == link.serial_number ? object : nullptr;
}

Object& ObjectScope::GetOrCreateEntry(Name name) {
  const auto [entry, is_new] = objects_by_name_.try_emplace(name);
  if (is_new) ordered_objects_.push_back(&entry->second);
  return entry->second;
}

Object& ObjectScope::DeclareObject(const Object& object) {
  static std::atomic<uint64_t> last_serial_number;
  Object& entry = GetOrCreateEntry(object.name) = object;
  entry.serial_number = last_serial_number.fetch_add(1, std::memory_order_relaxed) + 1;
  entry.reference_count = 1;
  return entry;
}

void ObjectScope::AdoptObjects(const ObjectScope& thread_scope) {
  for (const Object* object : thread_scope.ordered_objects_) {
    if (object->reference_count > 0) GetOrCreateEntry(object->name) = *object;
  }
}

}  // namespace clobber::calls
