// Multithreaded workloads.
#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "generate/device_support.h"
#include "generate/focus.h"
#include "generate/host/actions.h"
#include "generate/host/command_emitter.h"
#include "stress/workload_templates.h"
#include "stress/workloads.h"

namespace clobber {
namespace {

enum class SharingMode : uint8_t { kQueue, kContext, kNothing };

// Reads every visible memory object. A thread with its own context destroys its objects on exit, so
// it must read them first.
void AddMemoryObjectReads(ScenarioBuilder& builder) {
  std::vector<std::string> read_texts;
  for (const ObjectPtr& object : builder.GetModelState().live_objects) {
    const auto* memory = object->GetIfType<MemoryObject>();
    if (!memory || !builder.GetModelState().IsObjectVisible(*object)) continue;
    read_texts.push_back(
        absl::StrCat(memory->image ? "read_image " : "read ", object->name.GetText()));
  }
  for (const std::string& read_text : read_texts)
    TryAppendStatements(builder, InstantiateTemplate(read_text));
  builder.AddStatement(Finish{});
}

// Adds one thread per element of `workload_templates`. The threads share the objects that
// `sharing_mode` selects and those of each `shared_setup`.
void AddWorkerThreads(const Workload& workload,
                      const std::vector<const WorkloadTemplate*>& workload_templates,
                      SharingMode sharing_mode) {
  ScenarioBuilder& builder = workload.builder;
  TemplateBindings bindings{.size_bytes = 256 * workload.random.DrawBoundaryBiased(1, 16)};
  if (sharing_mode != SharingMode::kNothing) {
    // The builder rejects objects that an earlier template has already declared.
    for (const WorkloadTemplate* workload_template : workload_templates)
      TryAppendStatements(builder, InstantiateTemplate(workload_template->shared_setup, bindings));
  }
  for (const WorkloadTemplate* workload_template : workload_templates) {
    if (!builder.AddStatement(Thread{sharing_mode == SharingMode::kNothing})) break;
    if (!CanRunTemplate(builder, *workload_template)) continue;
    ++bindings.worker_index;
    if (sharing_mode == SharingMode::kContext) {
      bindings.queue = builder.AllocateName('q');
      builder.AddStatement(DeclareQueue{bindings.queue});
    }
    if (TryAppendStatements(builder,
                            InstantiateTemplate(workload_template->worker_setup, bindings))) {
      AppendIterations(builder, InstantiateTemplate(workload_template->iteration_body, bindings),
                       workload.command_budget / workload_templates.size() /
                           workload_template->command_cost / 4);
    }
    if (sharing_mode == SharingMode::kNothing) AddMemoryObjectReads(builder);
  }
  builder.AddStatement(Join{});
}

}  // namespace

void AddFuzzingThreads(const Workload& workload) {
  SwarmConfig swarm_config = DrawSwarmConfig(Target::kCommands, workload.random);
  ApplySelectionToSwarm(*workload.builder.GetOptions().selection, swarm_config);
  for (size_t i = 0; i < swarm_config.actions.size(); ++i) {
    // Disable the kernel actions, because each would trigger a build inside a thread.
    const auto action = swarm_config.actions[i];
    if (action == AddKernel || action == AddKernelClone || action == AddSetArguments ||
        action == AddLaunch)
      swarm_config.action_weights[i] = 0;
  }
  KernelLibrary unused_library(Target::kCommands);
  const auto emit_commands = [&](uint64_t seed, int step_count) {
    Random random(seed);
    CommandEmitter emitter(workload.builder, random, swarm_config, unused_library);
    while (step_count-- > 0)
      swarm_config.actions[random.DrawWeightedIndex(swarm_config.action_weights)](emitter);
  };
  // With the same seed, the threads make similar calls at about the same time.
  const uint64_t seed = workload.random.DrawBits();
  const bool use_same_seed = workload.random.DrawOneIn(2);
  for (int worker_index = 0;
       worker_index < workload.thread_count && workload.builder.AddStatement(Thread{});
       ++worker_index) {
    emit_commands(use_same_seed ? seed : seed + worker_index, swarm_config.step_count);
  }
  workload.builder.AddStatement(Join{});
}

void AddThreadWorkload(const Workload& workload) {
  Random& random = workload.random;
  if (random.DrawOneIn(4)) return AddFuzzingThreads(workload);
  const SharingMode sharing_mode = random.PickElement(
      {SharingMode::kQueue, SharingMode::kContext, SharingMode::kContext, SharingMode::kNothing});
  const auto draw_template = [&] {
    for (;;) {
      const WorkloadTemplate* workload_template =
          &DrawWorkloadTemplate(*workload.builder.GetOptions().selection, random);
      if (sharing_mode != SharingMode::kNothing || *workload_template->shared_setup == '\0')
        return workload_template;
    }
  };
  // Using one template for all threads makes them enter the same API call concurrently.
  std::vector<const WorkloadTemplate*> workload_templates(workload.thread_count, draw_template());
  if (random.DrawOneIn(3)) std::ranges::generate(workload_templates, draw_template);
  AddWorkerThreads(workload, workload_templates, sharing_mode);
}

void AddObjectChurn(const Workload& workload) {
  auto& [builder, random, thread_count, command_budget] = workload;
  std::vector<Statement> iteration_body;
  uint64_t command_cost = 1;
  TemplateBindings bindings{.size_bytes = 256 * random.DrawBoundaryBiased(1, 16)};
  for (uint64_t remaining_count = random.DrawBetween(1, 6); remaining_count > 0;
       --remaining_count) {
    const WorkloadTemplate& workload_template =
        DrawWorkloadTemplate(*builder.GetOptions().selection, random);
    ++bindings.worker_index;
    if (!CanRunTemplate(builder, workload_template)) continue;
    TryAppendStatements(builder, InstantiateTemplate(workload_template.shared_setup, bindings));
    TryAppendStatements(builder, InstantiateTemplate(workload_template.worker_setup, bindings));
    iteration_body.append_range(InstantiateTemplate(workload_template.iteration_body, bindings));
    command_cost += workload_template.command_cost;
  }
  AppendIterations(builder, iteration_body, command_budget / command_cost / 2);
}

void AddConcurrentBuilds(const Workload& workload) {
  auto& [builder, random, thread_count, command_budget] = workload;
  // A shared source causes contention in the driver's cache. A random `xor_mask` forces
  // compilation.
  const bool use_same_source = random.DrawOneIn(2);
  const uint64_t xor_mask = random.DrawBelow(1'000'000);
  for (int worker_index = 0; worker_index < thread_count; ++worker_index) {
    const bool use_own_context = random.DrawOneIn(3);
    if (!builder.AddStatement(Thread{use_own_context})) break;
    std::vector<Statement> statements = InstantiateTemplate(
        absl::StrCat("program p$ {\n kernel void k(global uint* v) { v[get_global_id(0)] ^= ",
                     xor_mask + (use_same_source ? 0 : worker_index), "u;}\n}\n",
                     "kernel k$ p$.k; buffer b$ size=64 data=random($); launch k$(b$) global=16; "
                     "query p$; release k$; release p$; read b$ blocking"),
        {.worker_index = worker_index});
    DeclareProgram& program = *statements[0].GetCommand<DeclareProgram>();
    program.build_method =
        SelectSupportedBuildMethod(random.PickElement({BuildMethod::kSource, BuildMethod::kSource,
                                                       BuildMethod::kLink, BuildMethod::kBinary}),
                                   builder.GetDevice().capabilities);
    program.is_unoptimized = random.DrawOneIn(4);
    program.has_argument_info = random.DrawOneIn(4);
    TryAppendStatements(builder, statements);
    if (use_own_context) builder.AddStatement(Finish{});
  }
  builder.AddStatement(Join{});
}

}  // namespace clobber
