// The statements of the scenario language. scenario/fields.cc defines their syntax, and
// docs/scenarios.md their semantics. A member's default is its simplest value and is not printed.
#ifndef CLOBBER_SCENARIO_COMMANDS_H_
#define CLOBBER_SCENARIO_COMMANDS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "base/enum_names.h"
#include "base/name.h"
#include "clc/program.h"
#include "scenario/data.h"
#include "types/image.h"

namespace clobber {

using NameList = absl::InlinedVector<Name, 2>;

// ---- Objects. A name can be reused after its last reference is released. An event name can be
// redeclared at any time, which releases the previous event after the call.

// How the source becomes an executable.
enum class BuildMethod : uint8_t {
  kSource,       // clBuildProgram
  kLink,         // clCompileProgram, then clLinkProgram
  kBinary,       // built, saved, and built again from the binary
  kSplitSource,  // as two strings; the first has an explicit length and no NUL
  kLibrary,      // included as a header, linked as a library, then linked as an executable
  kCallback,     // clBuildProgram with a callback, so possibly asynchronous
  kRebuild,      // built twice; a macro in the build options selects the source
  kSpirv,        // compiled offline
  kCxx,          // printed as C++ for OpenCL, and compiled offline
};
constexpr auto GetEnumNames(BuildMethod) {
  return MakeEnumNames("source", "link", "binary", "pieces", "library", "callback", "rebuilt",
                       "spirv", "cxx");
}
constexpr bool IsOfflineBuild(BuildMethod build_method) {
  return build_method >= BuildMethod::kSpirv;
}
constexpr bool NeedsLinker(BuildMethod build_method) {
  return build_method == BuildMethod::kLink || build_method == BuildMethod::kLibrary;
}

enum class LanguageStandard : uint8_t { kDefault, kCl11, kCl12, kCl20, kCl30 };
constexpr auto GetEnumNames(LanguageStandard) {
  return MakeEnumNames("default", "CL1.1", "CL1.2", "CL2.0", "CL3.0");
}

struct DeclareProgram {
  Name name;
  std::shared_ptr<const clc::Program> source;
  LanguageStandard standard = LanguageStandard::kDefault;  // -cl-std
  bool is_unoptimized = false;                             // -cl-opt-disable
  bool has_argument_info = false;                          // -cl-kernel-arg-info
  BuildMethod build_method = BuildMethod::kSource;
};

struct DeclareKernel {
  Name name;
  Name program;
  Name function;
};

struct CloneKernel {
  Name name;
  Name kernel;
};

// Commands that specify no queue use the scenario's default in-order queue.
struct DeclareQueue {
  Name name;
  bool is_out_of_order = false;
  bool has_profiling = false;
  uint64_t device_index =
      0;  // 0 is the device under test; 1, 2... are its platform's other devices
};

enum class HostAccess : uint8_t { kReadWrite, kReadOnly, kWriteOnly, kNone };
constexpr auto GetEnumNames(HostAccess) {
  return MakeEnumNames("read_write", "read_only", "write_only", "none");
}

// The source of a memory object's storage and initial contents.
enum class MemoryBacking : uint8_t {
  kCopyHostPointer,  // CL_MEM_COPY_HOST_PTR
  kUseHostPointer,   // CL_MEM_USE_HOST_PTR
  kAllocCopy,        // CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR
  kNone,             // no host pointer and no initial data; the same applies below
  kAlloc,            // CL_MEM_ALLOC_HOST_PTR
  // Buffers only: coarse-grained clSVMAlloc. Read, write, copy, fill, map, unmap, migrate, release
  // and argument setting use the SVM calls. Copies are allowed only between SVM buffers.
  kSvm,
};
constexpr auto GetEnumNames(MemoryBacking) {
  return MakeEnumNames("copy", "use", "alloc_copy", "none", "alloc", "svm");
}
constexpr bool HasInitialData(MemoryBacking backing) {
  return backing <= MemoryBacking::kAllocCopy;
}

// For a sub-buffer or an image over a buffer, the default access passes no flag, so the parent's
// access is inherited.
struct MemoryFlags {
  Access access = Access::kReadWrite;
  HostAccess host_access = HostAccess::kReadWrite;
};

struct DeclareBuffer : MemoryFlags {
  Name name;
  uint64_t size = 0;
  MemoryBacking backing = MemoryBacking::kCopyHostPointer;
  Data data;
};

struct DeclareSubBuffer : MemoryFlags {
  Name name;
  Name parent;
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct DeclareImage : MemoryFlags {
  Name name;
  ImageType type = ImageType::k2d;
  ChannelOrder order = ChannelOrder::kRgba;
  ChannelType channel_type = ChannelType::kUnsignedInt8;
  Size3 size{};  // same layout as a region; 0 means 1
  uint64_t row_pitch = 0;
  uint64_t slice_pitch = 0;
  Name buffer;  // if set, provides the storage; `backing` and `data` are ignored
  MemoryBacking backing = MemoryBacking::kCopyHostPointer;
  Data data;  // includes the padding

  ImageFormat GetFormat() const { return {order, channel_type}; }
};

struct DeclareSampler {
  Name name;
  bool is_normalized = false;
  AddressingMode addressing = AddressingMode::kNone;
  FilterMode filter = FilterMode::kNearest;
};

struct DeclareUserEvent {
  Name name;
};

// ---- Kernel arguments.

struct NullArgument {
  friend bool operator==(NullArgument, NullArgument) = default;
};
struct LocalArgument {
  uint64_t size = 0;
  friend bool operator==(LocalArgument, LocalArgument) = default;
};
struct Argument {
  uint32_t index = 0;
  // A Data value supplies as many bytes as the parameter's size. The host overwrites them
  // immediately after the call.
  std::variant<Name, Data, NullArgument, LocalArgument> value;
  friend bool operator==(const Argument&, const Argument&) = default;
};
using Arguments = std::vector<Argument>;

struct SetArguments {
  Name kernel;
  Arguments arguments;
};

// ---- Enqueued commands. A size of 0, or a 0 in an image region, extends to the end of the object
// (the source object for a copy). A 0 in a rectangle region means 1.

struct EnqueuedCommand {
  Name queue;
  NameList wait_list;
  Name event;  // declared by this command
};

// Sets `arguments`, then enqueues `kernel`. The dimension count is the number of sizes in
// `global_size`. An omitted `local_size` or `global_offset` is passed as NULL.
struct Launch : EnqueuedCommand {
  Name kernel;
  Arguments arguments;
  Size3 global_size{1, 0, 0};
  Size3 local_size{};
  Size3 global_offset{};
};

struct BufferRange : EnqueuedCommand {
  Name buffer;
  uint64_t offset = 0;
  uint64_t size = 0;
};
struct Read : BufferRange {
  bool is_blocking = false;
};
struct Write : BufferRange {
  bool is_blocking = false;
  Data data;
};
struct Fill : BufferRange {
  uint64_t pattern_size = 1;
  Data data;
};
struct Copy : EnqueuedCommand {
  Name source;
  Name target;
  uint64_t source_offset = 0;
  uint64_t target_offset = 0;
  uint64_t size = 0;
};

struct RectTransfer : EnqueuedCommand {
  Name buffer;
  Size3 origin{};
  Size3 region{};
  uint64_t row_pitch = 0;
  uint64_t slice_pitch = 0;
  Size3 host_origin{};
  uint64_t host_row_pitch = 0;
  uint64_t host_slice_pitch = 0;
  bool is_blocking = false;
};
struct ReadRect : RectTransfer {};
struct WriteRect : RectTransfer {
  Data data;  // fills the host memory from offset 0, including gaps
};
struct CopyRect : EnqueuedCommand {
  Name source;
  Name target;
  Size3 source_origin{};
  Size3 target_origin{};
  Size3 region{};
  uint64_t source_row_pitch = 0;
  uint64_t source_slice_pitch = 0;
  uint64_t target_row_pitch = 0;
  uint64_t target_slice_pitch = 0;
};

struct ImageRange : EnqueuedCommand {
  Name image;
  Size3 origin{};
  Size3 region{};
};
struct ImageTransfer : ImageRange {
  uint64_t row_pitch = 0;
  uint64_t slice_pitch = 0;
  bool is_blocking = false;
};
struct ReadImage : ImageTransfer {};
struct WriteImage : ImageTransfer {
  Data data;
};
struct FillImage : ImageRange {
  Data color;  // 16 bytes
};
struct CopyImage : EnqueuedCommand {
  Name source;
  Name target;
  Size3 source_origin{};
  Size3 target_origin{};
  Size3 region{};
};
struct ImageBufferCopy : ImageRange {
  Name buffer;
  uint64_t offset = 0;
};
struct CopyImageToBuffer : ImageBufferCopy {};
struct CopyBufferToImage : ImageBufferCopy {};

enum class MapMode : uint8_t { kRead, kWrite, kReadWrite, kInvalidate };
constexpr auto GetEnumNames(MapMode) {
  return MakeEnumNames("read", "write", "read_write", "invalidate");
}

struct Map : BufferRange {
  Name name;
  MapMode mode = MapMode::kRead;
  bool is_async = false;
};
struct MapImage : ImageRange {
  Name name;
  MapMode mode = MapMode::kRead;
  bool is_async = false;
};
// Requires that the map has completed. The host checks the mapped contents (unless invalidated),
// overwrites the first `write_size` bytes, excluding padding, and enqueues the unmap.
struct Unmap : EnqueuedCommand {
  Name mapping;
  uint64_t write_size = 0;
  Data data;
};

struct Migrate : EnqueuedCommand {
  NameList objects;
  bool is_to_host = false;
  bool is_content_undefined = false;  // CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED
};
struct Marker : EnqueuedCommand {};
struct Barrier : EnqueuedCommand {};

// ---- Host operations.

struct Flush {
  Name queue;
};
struct Finish {
  Name queue;
};
// clWaitForEvents. Afterwards each event must be CL_COMPLETE, with ordered timestamps on a
// profiling queue.
struct Wait {
  NameList events;
};
// Sets a user event to CL_COMPLETE.
struct Signal {
  Name event;
};
// Checks, after a short delay, that `events` are neither running nor complete. Each must depend on
// an unsignaled user event.
struct AssertBlocked {
  NameList events;
};
struct Retain {
  Name object;
};
struct Release {
  Name object;
};

enum class EventState : uint8_t { kComplete, kRunning, kSubmitted };
constexpr auto GetEnumNames(EventState) {
  return MakeEnumNames("complete", "running", "submitted");
}

// A callback that must be called exactly once, with `state`. If `object_to_release` is set, the
// callback takes ownership of one reference to that object and releases it.
struct Callback {
  Name event;
  EventState state = EventState::kComplete;
  Name object_to_release;
};
// Destructor callbacks must be called exactly once, in reverse registration order, and not before
// `object` is released.
struct DestructorCallback {
  Name object;
};
// Checks every info query on `object` whose result the scenario determines.
struct Query {
  Name object;
};

// ---- Control flow.

// The statements up to the next `thread` or `join` run on a separate thread. All threads before a
// `join` start simultaneously. With `has_own_context`, the thread has a private context and default
// queue, cannot access outer objects, and releases its objects when it ends.
struct Thread {
  bool has_own_context = false;
};
struct Join {};
// The statements up to `end` run `iteration_count` times. They check no data and contain no
// `thread` or `repeat`.
struct Repeat {
  uint64_t iteration_count = 1;
};
struct End {};
// Must be the last statement. Ends the scenario without reading the memory objects back. If
// `leak_check_iterations` is nonzero, the whole scenario runs that many times, and the process's
// resource usage must not keep growing.
struct Stop {
  uint64_t leak_check_iterations = 0;
};

using Command =
    std::variant<DeclareProgram, DeclareKernel, CloneKernel, DeclareQueue, DeclareBuffer,
                 DeclareSubBuffer, DeclareImage, DeclareSampler, DeclareUserEvent, SetArguments,
                 Launch, Read, Write, Fill, Copy, ReadRect, WriteRect, CopyRect, ReadImage,
                 WriteImage, FillImage, CopyImage, CopyImageToBuffer, CopyBufferToImage, Map,
                 MapImage, Unmap, Migrate, Marker, Barrier, Flush, Finish, Wait, Signal,
                 AssertBlocked, Retain, Release, Callback, DestructorCallback, Query, Thread, Join,
                 Repeat, End, Stop>;

}  // namespace clobber

#endif  // CLOBBER_SCENARIO_COMMANDS_H_
