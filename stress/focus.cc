#include "stress/focus.h"

#include <algorithm>
#include <cstdint>

#include "generate/focus.h"
#include "scenario/feature_groups.h"

namespace clobber {
namespace {

// A build takes as long as dozens of scenarios that only launch.
constexpr int kScenariosPerBatch = 64;
// The cost of a launch with new buffers, in small commands.
constexpr uint64_t kLaunchCommandCost = 64;
constexpr uint64_t kMaxLaunchesPerThread = 32;

}  // namespace

void FocusedWorkloadGenerator::AddWorkload(const Workload& workload) {
  const FeatureSelection& selection = *workload.builder.GetOptions().selection;
  const FeatureGroup& group = *workload.random.PickElement(selection.GetFocusedGroups());
  if (CanGenerateGroup(Target::kKernel, group)) return AddConcurrentLaunches(workload);
  if (!group.words.empty()) {
    // Only the image target generates this function.
    if (!host_generator_) host_generator_ = MakeGenerator(Target::kImage);
    return host_generator_->ExtendScenario(workload.builder, workload.random);
  }
  AddFuzzingThreads(workload);
}

void FocusedWorkloadGenerator::AddConcurrentLaunches(const Workload& workload) {
  auto& [builder, random, thread_count, command_budget] = workload;
  if (!batch_ || ++batch_use_count_ % kScenariosPerBatch == 0)
    batch_ = kernels::DrawBatch(builder, std::nullopt, random);
  if (!batch_) return;
  DeclareProgram& program = batch_->program;
  program.name = builder.AllocateName('p');
  // A bug that became known after the build may exclude the whole program.
  if (!builder.AddStatement(program)) return batch_.reset();
  const uint64_t launch_count = std::clamp<uint64_t>(
      command_budget / kLaunchCommandCost / thread_count, 1, kMaxLaunchesPerThread);
  for (int thread_index = 0; thread_index < thread_count; ++thread_index) {
    builder.AddStatement(Thread{});  // if threads are excluded, the main thread launches
    const size_t kernel_index = random.DrawBelow(batch_->entries.size());
    const kernels::BatchEntry& entry = batch_->entries[kernel_index];
    const Name kernel = builder.AllocateName('k');
    if (!builder.AddStatement(
            DeclareKernel{kernel, program.name, program.source->kernels[kernel_index].name}))
      continue;
    for (uint64_t i = 0; i < (entry.source.geometry.is_expensive ? 1 : launch_count); ++i) {
      kernels::AddLaunch(builder, kernel, entry.source,
                         {random.DrawBits(), entry.launch_parameters.use_small_values});
    }
  }
  builder.AddStatement(Join{});
}

}  // namespace clobber
