// The host-side state of the named objects in a script.
#ifndef CLOBBER_DRIVER_CALLS_OBJECT_H_
#define CLOBBER_DRIVER_CALLS_OBJECT_H_

#include <CL/cl.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "scenario/layout.h"
#include "scenario/scenario.h"

namespace clobber::calls {

enum class ObjectKind : uint8_t {
  kDevice,
  kContext,
  kQueue,
  kProgram,
  kKernel,
  kBuffer,
  kImage,
  kSampler,
  kEvent,
  kSvm,
  kMapping,
};
constexpr auto GetEnumNames(ObjectKind) {
  return MakeEnumNames("device", "context", "queue", "program", "kernel", "buffer", "image",
                       "sampler", "event", "svm", "mapping");
}

// An OpenCL API constant and its name in C.
struct ApiConstant {
  uint64_t value = 0;
  const char* name = nullptr;
};
#define CL_CONSTANT(constant) \
  (::clobber::calls::ApiConstant{static_cast<uint64_t>(constant), #constant})

// Refers to an object whose name may later be redeclared.
struct ObjectLink {
  Name name;
  uint64_t serial_number = 0;
};

struct Object {
  ObjectKind kind = ObjectKind::kBuffer;
  // Empty for the context, the devices and the default queue, which the scenario does not declare.
  Name name;
  uint64_t serial_number = 0;
  mutable int reference_count = 0;  // references held by the host
  const Statement* declaration = nullptr;
  // The buffer of a sub-buffer or image, the program of a kernel, the queue of an event, or the
  // memory object of a mapping.
  ObjectLink parent;

  uint64_t size = 0;  // in bytes; for a device or a queue, the device index
  // For a memory object, its flags including inherited ones. For a mapping, the flags of its memory
  // object. For a queue or an event, the queue properties.
  cl_bitfield flags = 0;
  const DeclareProgram* program = nullptr;  // for a program or a kernel
  const clc::Kernel* function = nullptr;
  const DeclareImage* image = nullptr;  // for an image or an image mapping
  Size3 region{};                       // for an image mapping
  MapMode mode = MapMode::kRead;
  ApiConstant command_type;  // for an event, if the specification defines it
  bool is_pending = false;   // true for a user event whose status has not been set

  // Set only by the CallBackend that issues the calls.
  void* handle = nullptr;
  void* host_pointer = nullptr;
  size_t row_pitch = 0;
  size_t slice_pitch = 0;
  int last_destructor_index = -1;  // the backend's index of the last registered destructor callback

  ObjectLink GetLink() const { return {name, serial_number}; }
};

// Atomic because several threads may update the reference count of an object in an outer scope.
inline std::atomic_ref<int> GetReferenceCounter(const Object& object) {
  return std::atomic_ref(object.reference_count);
}

// The objects of one thread. Lookups fall back to `outer_scope`. An entry has a stable address, and
// remains after its last release until the name is redeclared.
class ObjectScope {
 public:
  explicit ObjectScope(ObjectScope* outer_scope = nullptr) : outer_scope_(outer_scope) {}

  Object* FindObject(Name name);
  // Returns null if `link.name` has been redeclared.
  const Object* ResolveLink(ObjectLink link);
  Object& DeclareObject(const Object& object);
  // Copies the objects that are still referenced from the scope of a finished thread.
  void AdoptObjects(const ObjectScope& thread_scope);

  // Returns the objects of this scope only, in order of the first declaration of their names.
  const std::vector<Object*>& GetObjects() const { return ordered_objects_; }

 private:
  Object& GetOrCreateEntry(Name name);

  ObjectScope* outer_scope_;
  absl::node_hash_map<Name, Object> objects_by_name_;
  std::vector<Object*> ordered_objects_;
};

// The devices, context and default queue that a thread's commands use.
struct ContextObjects {
  std::vector<Object> devices;
  Object context{ObjectKind::kContext};
  Object queue{ObjectKind::kQueue};
};

}  // namespace clobber::calls

#endif  // CLOBBER_DRIVER_CALLS_OBJECT_H_
