// The model's representation of a scenario's OpenCL objects.
#ifndef CLOBBER_REFERENCE_HOST_OBJECTS_H_
#define CLOBBER_REFERENCE_HOST_OBJECTS_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "base/format.h"
#include "reference/bytes.h"
#include "reference/host/ordering.h"
#include "reference/image/view.h"
#include "scenario/commands.h"
#include "scenario/layout.h"
#include "types/feature_set.h"

namespace clobber {

struct Object;
using ObjectPtr = std::shared_ptr<Object>;

// Recorded only while tracing a wrong value to the command that wrote it.
struct WriteRecord {
  size_t statement_index = 0;
  StridedRegion box;
  std::vector<bool> changed_mask;  // for a launch: which bytes of `box` it changed
};

// One allocation, shared by a buffer, its sub-buffers and the images created from them.
struct Storage {
  Bytes bytes;
  MemoryBacking backing = MemoryBacking::kCopyHostPointer;
  HazardTracker hazards;
  std::vector<const Object*> mappings;  // not yet unmapped
  Scalar last_written_type = Scalar::kUchar;
  std::vector<WriteRecord> write_records;
  // With Leniency::kBlockingWrite: a write may have been pending during another access.
  bool has_race = false;
};

struct MemoryObject {
  static constexpr char kTypeName[] = "buffer or image";
  std::shared_ptr<Storage> storage;
  uint64_t offset = 0;
  uint64_t size = 0;
  MemoryFlags flags;  // including those inherited from `parent`
  ObjectPtr parent;   // of a sub-buffer, or of an image created from a buffer
  std::unique_ptr<DeclareImage> image;
  StridedRegion texel_box;  // for an image: the location of all its texels in `storage`

  bool IsSvmAllocation() const { return storage->backing == MemoryBacking::kSvm; }
  HazardTracker::AccessRange MakeAccessRange(bool is_write) const {
    return {offset, offset + size, is_write};
  }
  ImageView MakeImageView() const {
    return {&storage->bytes,
            offset,
            image->type,
            image->GetFormat(),
            ReplaceZerosWithOnes(image->size),
            {GetTexelSize(image->GetFormat()), texel_box.row_stride, texel_box.slice_stride}};
  }
};

struct MappingObject {
  static constexpr char kTypeName[] = "mapping";
  ObjectPtr memory;
  StridedRegion box;  // in the storage
  Size3 origin{};
  MapMode mode = MapMode::kRead;
  VectorClock map_clock;  // the map command and everything that happens before it

  bool IsWritable() const { return mode != MapMode::kRead; }
};

struct ProgramObject {
  static constexpr char kTypeName[] = "program";
  std::shared_ptr<const clc::Program> source;
  bool needs_uniform_groups = true;
  BuildMethod build_method = BuildMethod::kSource;
  uint64_t fingerprint = 0;  // hash of the source and options; stable across processes
};

using ValueBytes = absl::InlinedVector<uint8_t, 32>;
using BoundArgument =
    std::variant<std::monostate, ValueBytes, ObjectPtr, NullArgument, LocalArgument>;

struct KernelObject {
  static constexpr char kTypeName[] = "kernel";
  ProgramObject program;
  size_t function_index = 0;
  std::vector<BoundArgument> arguments;
  uint64_t fingerprint = 0;  // hash of the program's fingerprint and `function_index`
  // The last thread that used the kernel, and whether it set an argument or cloned the kernel.
  int last_user_thread = 0;
  bool is_mutated_by_last_user = false;
  int previous_user_thread = 0;

  const clc::Kernel& GetFunction() const { return program.source->kernels[function_index]; }
};

struct SamplerObject {
  static constexpr char kTypeName[] = "sampler";
  SamplerSettings sampling;
};

struct QueueObject {
  static constexpr char kTypeName[] = "queue";
  size_t queue_index = 0;  // into SynchronizationState::queues
};

struct EventObject {
  static constexpr char kTypeName[] = "event";
  Timestamp timestamp;
  VectorClock clock;                  // the event and everything that happens before it
  std::optional<size_t> queue_index;  // none for a user event
  bool is_unset = false;              // a user event that has not been signaled
  bool is_awaited = false;            // in a command's wait list
  int deferred_release_count = 0;     // references that its callbacks release when it is signaled
  bool is_pinned = false;             // the only remaining way to wait for a released queue
};

struct Object {
  Name name;
  std::variant<MemoryObject, MappingObject, ProgramObject, KernelObject, SamplerObject, QueueObject,
               EventObject>
      kind;
  FeatureSet features;  // inherited by statements that use the object
  int reference_count = 1;
  int creator_thread = 0;  // threads are numbered from 1 in source order
  // `retaining_thread` has taken `retained_count` references to this object of another thread, and
  // may release that many.
  int retaining_thread = 0;
  int retained_count = 0;

  // Returns a pointer to the alternative of type T, or null if the object has another type.
  template <class T>
  auto* GetIfType(this auto& self) {
    return std::get_if<T>(&self.kind);
  }
  // Returns the object's type for error messages, distinguishing the kinds of memory object.
  absl::string_view GetTypeName() const {
    if (const auto* memory = std::get_if<MemoryObject>(&kind)) {
      return memory->image ? "image" : memory->IsSvmAllocation() ? "SVM allocation" : "buffer";
    }
    return std::visit([]<class T>(const T&) { return absl::string_view(T::kTypeName); }, kind);
  }
  std::string DescribeObject() const { return std::format("{} `{}`", GetTypeName(), name); }
};

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_HOST_OBJECTS_H_
