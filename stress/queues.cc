// Single-threaded workloads that keep many commands enqueued.
#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "stress/workload_templates.h"
#include "stress/workloads.h"

namespace clobber {
namespace {

// Longer scenario texts slow down every later processing step.
constexpr uint64_t kMaxUnrolledLaunches = 4000;

constexpr char kArgumentsProgram[] = R"(
  program p {
    typedef struct {
      uint a;
      uchar b[12];
      uint c;
    } Record;
    kernel void fold(global uint* sums, uint scalar, uint4 lanes, Record record, uchar small,
                     global const uint* table, constant uint* fixed, local uint* scratch) {
      size_t i = get_global_id(0);
      scratch[i] = (table ? table[i] : 7u) + fixed[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      uint value = scalar + lanes.x + 3u * lanes.w + record.a + record.b[i] + 5u * record.c + small;
      sums[i] = sums[i] * 31u + value + scratch[3 - i];
    }
  }
  kernel k0 p.fold
  buffer sums0 size=16; buffer sums1 size=16; buffer sums2 size=16
)";

Name AddTableBuffer(const Workload& workload) {
  const Name name = workload.builder.AllocateName('t');
  workload.builder.AddStatement(DeclareBuffer{{},
                                              name,
                                              16,
                                              MemoryBacking::kCopyHostPointer,
                                              Data::MakeRandom(workload.random.DrawBelow(1000))});
  return name;
}

Argument DrawKernelArgument(const Workload& workload, uint32_t parameter_index,
                            const std::vector<Name>& tables) {
  Random& random = workload.random;
  if (parameter_index == 0)
    return {parameter_index, Name(absl::StrCat("sums", random.DrawBelow(3)))};
  if (parameter_index < 5) return {parameter_index, Data::MakeRandom(random.DrawBelow(1000))};
  if (parameter_index == 5 && random.DrawOneIn(4)) return {parameter_index, NullArgument{}};
  if (parameter_index < 7) return {parameter_index, random.PickElement(tables)};
  return {parameter_index, LocalArgument{16 * random.DrawBetween(1, 64)}};
}

// Returns the default queue and up to 4 new queues with properties that the device supports.
std::vector<Name> AddRandomQueues(const Workload& workload) {
  std::vector<Name> queues = {Name()};
  for (uint64_t remaining_count = workload.random.DrawBetween(1, 4); remaining_count > 0;
       --remaining_count) {
    const DeclareQueue queue{workload.builder.AllocateName('q'), workload.random.DrawOneIn(2),
                             workload.random.DrawOneIn(4)};
    if (workload.builder.AddStatement(queue) ||
        workload.builder.AddStatement(DeclareQueue{queue.name}))
      queues.push_back(queue.name);
  }
  return queues;
}

// Commands on random queues. Each waits only for the last command that used each of its buffers.
class EventGraph {
 public:
  EventGraph(const Workload& workload, uint64_t buffer_count, uint64_t size)
      : builder_(workload.builder),
        random_(workload.random),
        queues_(AddRandomQueues(workload)),
        buffer_count_(buffer_count) {
    for (uint32_t i = 0; i < buffer_count; ++i) {
      const MemoryBacking backing =
          random_.PickElement({MemoryBacking::kCopyHostPointer, MemoryBacking::kUseHostPointer,
                               MemoryBacking::kAllocCopy});
      builder_.AddStatement(
          DeclareBuffer{{}, GetBufferName(i), size, backing, Data::MakeRandom(i)});
    }
  }

  // Creates the first event of each buffer. If `start_event` is not empty, no command starts until
  // that user event is signaled.
  void AddInitialEvents(Name start_event) {
    for (uint32_t i = 0; i < buffer_count_; ++i) {
      builder_.AddStatement(
          Marker{{random_.PickElement(queues_),
                  start_event.empty() ? NameList() : NameList{start_event}, GetEventName(i)}});
    }
  }

  // In `text`, b$0 and b$1 are the buffers and $2 is a random seed.
  void AddCommand(absl::string_view text) {
    const uint32_t first_buffer_index = random_.DrawBelow(buffer_count_),
                   second_buffer_index = random_.DrawBelow(buffer_count_);
    const bool uses_two_buffers = absl::StrContains(text, "$1");
    if (uses_two_buffers && first_buffer_index == second_buffer_index) return;
    Statement statement = InstantiateTemplate(absl::Substitute(
        text, first_buffer_index, second_buffer_index, random_.DrawBelow(1000)))[0];
    const Name queue = random_.PickElement(queues_);
    *statement.GetCommand<EnqueuedCommand>() = {
        queue,
        uses_two_buffers
            ? NameList{GetEventName(first_buffer_index), GetEventName(second_buffer_index)}
            : NameList{GetEventName(first_buffer_index)},
        GetEventName(first_buffer_index)};
    if (builder_.AddStatement(statement) && uses_two_buffers)
      builder_.AddStatement(
          Marker{{queue, {GetEventName(first_buffer_index)}, GetEventName(second_buffer_index)}});
    if (random_.DrawOneIn(8)) builder_.AddStatement(Flush{queue});
  }

 private:
  static Name GetBufferName(uint32_t buffer_index) {
    return Name::MakeNumberedName('b', buffer_index);
  }
  static Name GetEventName(uint32_t buffer_index) {
    return Name::MakeNumberedName('e', buffer_index);
  }

  ScenarioBuilder& builder_;
  Random& random_;
  const std::vector<Name> queues_;
  const uint64_t buffer_count_;
};

}  // namespace

void AddArgumentChanges(const Workload& workload) {
  constexpr uint32_t kParameterCount = 8;
  auto& [builder, random, thread_count, command_budget] = workload;
  if (!TryAppendStatements(builder, InstantiateTemplate(kArgumentsProgram))) return;
  std::vector<Name> tables = {AddTableBuffer(workload), AddTableBuffer(workload),
                              AddTableBuffer(workload)};
  std::vector<Name> kernels = {"k0"_name};
  const auto draw_arguments = [&](int percent) {
    Arguments arguments;
    for (uint32_t parameter_index = 0; parameter_index < kParameterCount; ++parameter_index) {
      if (random.DrawWithPercent(percent))
        arguments.push_back(DrawKernelArgument(workload, parameter_index, tables));
    }
    return arguments;
  };
  builder.AddStatement(SetArguments{kernels[0], draw_arguments(100)});
  // The user event keeps every launch queued until the last argument has changed.
  const bool is_blocked_by_user_event =
      random.DrawOneIn(2) &&
      TryAppendStatements(builder, InstantiateTemplate("user_event gate; barrier wait=gate"));
  const int change_percent = random.PickElement({10, 30, 100});
  for (uint64_t remaining_count =
           random.DrawBetween(1, std::min(command_budget, kMaxUnrolledLaunches));
       remaining_count > 0; --remaining_count) {
    const Name kernel = random.PickElement(kernels);
    if (kernels.size() < 4 && random.DrawOneIn(64)) {
      const Name clone = builder.AllocateName('k');
      if (builder.AddStatement(CloneKernel{clone, kernel})) kernels.push_back(clone);
    }
    if (!is_blocked_by_user_event && random.DrawOneIn(16)) {
      const Name replaced_table =
          std::exchange(tables[random.DrawBelow(tables.size())], AddTableBuffer(workload));
      for (const Name kernel_name : kernels)
        builder.AddStatement(SetArguments{kernel_name, {{5, tables[0]}, {6, tables[1]}}});
      builder.AddStatement(Release{replaced_table});
    }
    if (random.DrawOneIn(8))
      builder.AddStatement(SetArguments{kernel, draw_arguments(change_percent)});
    builder.AddStatement(Launch{{}, kernel, draw_arguments(change_percent), {4}, {4}});
    if (random.DrawOneIn(256)) builder.AddStatement(Flush{});
  }
}

void AddEventGraph(const Workload& workload) {
  constexpr uint64_t kMaxChainLength = 100'000;
  auto& [builder, random, thread_count, command_budget] = workload;
  TryAppendStatements(builder,
                      InstantiateTemplate(absl::StrCat(kHashProgram, "kernel k tools.stir")));
  const bool is_chain = random.DrawOneIn(2);
  EventGraph graph(workload, is_chain ? 1 : random.DrawBetween(2, 16), 64);
  const bool is_blocked_by_user_event =
      random.DrawOneIn(3) && builder.AddStatement(DeclareUserEvent{"gate"_name});
  graph.AddInitialEvents(is_blocked_by_user_event ? "gate"_name : Name());
  const uint64_t command_count =
      random.DrawBoundaryBiased(1, std::min(command_budget, kMaxChainLength));
  const uint64_t loop_length =
      std::min(command_count, is_chain ? random.DrawBetween(1, 4) : random.DrawBetween(8, 400));
  builder.AddStatement(Repeat{command_count / loop_length});
  for (uint64_t i = 0; i < loop_length; ++i) {
    graph.AddCommand(
        i == 0 || random.DrawOneIn(2)
            ? "launch k(b$0, uint($2)) global=16"
            : random.PickElement({"copy b$0 b$1 size=32 target_offset=16", "marker", "barrier",
                                  "fill b$0 offset=8 size=4 data=random($2)",
                                  "write b$0 offset=20 size=4 data=random($2)"}));
  }
  builder.AddStatement(End{});
}

void AddLargeTransfers(const Workload& workload) {
  constexpr uint64_t kBytesPerCommand = 1024;
  constexpr uint64_t kRowPitch = 4096;
  auto& [builder, random, thread_count, command_budget] = workload;
  // Three buffers, their final reads and two host transfers fit in `max_bytes`. The builder rejects
  // further host transfers.
  const uint64_t max_size =
      std::min({builder.GetOptions().max_bytes / 10, command_budget * kBytesPerCommand,
                builder.GetDevice().capabilities[Limit::kAllocationSize]});
  const uint64_t row_count = random.DrawBetween(max_size / kRowPitch / 4, max_size / kRowPitch) + 1;
  const uint64_t size = (row_count - 1) * kRowPitch +
                        random.PickElement({kRowPitch, kRowPitch - random.DrawBelow(64)});
  EventGraph graph(workload, 3, size);
  graph.AddInitialEvents({});
  for (int host_transfer_count = 0, i = 0; i < 12; ++i) {
    const uint64_t offset = random.DrawBoundaryBiased(0, size / 2);
    const std::string region_field =
        absl::StrCat(" region=", random.DrawBetween(kRowPitch / 2, kRowPitch - 64), ",", row_count);
    const std::string command_texts[] = {
        absl::StrCat("copy b$0 b$1 source_offset=", offset),
        absl::StrCat("fill b$0 data=random($2) pattern_size=", 1 << random.DrawBelow(8),
                     " offset=128 size=", size / 512 * 256),
        absl::StrCat("copy_rect b$0 b$1 source_row_pitch=", kRowPitch, region_field),
        absl::StrCat("write b$0 data=random($2) offset=", offset),
        absl::StrCat("read b$0 offset=", offset),
        absl::StrCat("write_rect b$0 data=random($2) row_pitch=", kRowPitch, region_field),
        absl::StrCat("read_rect b$0 row_pitch=", kRowPitch, region_field)};
    const size_t command_index =
        random.DrawBelow(host_transfer_count < 2 ? std::size(command_texts) : 3);
    host_transfer_count += command_index >= 3;
    graph.AddCommand(command_texts[command_index]);
  }
}

}  // namespace clobber
