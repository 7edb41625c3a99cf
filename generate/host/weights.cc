// The weights of the targets image, args, commands and api, in that column order.
#include <array>

#include "generate/host/actions.h"
#include "generate/host/swarm_config.h"

namespace clobber {
namespace {

using TargetValues = std::array<int, 4>;

struct ProbabilityRow {
  int SwarmConfig::* member;
  TargetValues percent;
};
constexpr ProbabilityRow kProbabilities[] = {
    {&SwarmConfig::access_flag_percent, {15, 10, 15, 35}},
    {&SwarmConfig::backing_percent, {30, 15, 45, 30}},
    {&SwarmConfig::view_percent, {10, 15, 30, 25}},
    // One large object costs as much as a hundred small commands.
    {&SwarmConfig::large_object_percent, {3, 1, 1, 1}},
    {&SwarmConfig::new_output_percent, {90, 85, 5, 20}},
    {&SwarmConfig::rebind_percent, {80, 35, 70, 60}},
    {&SwarmConfig::extra_queue_percent, {3, 8, 65, 35}},
    {&SwarmConfig::event_percent, {3, 3, 65, 30}},
    {&SwarmConfig::user_event_wait_percent, {0, 20, 25, 10}},
    {&SwarmConfig::redundant_wait_percent, {0, 0, 10, 10}},
    // A wait costs as much as ten commands.
    {&SwarmConfig::blocking_percent, {3, 0, 2, 5}},
    {&SwarmConfig::call_variant_percent, {3, 2, 2, 25}},
    {&SwarmConfig::invalid_call_percent, {0, 0, 0, 30}},
};

constexpr TargetValues kStepCounts = {40, 80, 160, 60};

struct ActionRow {
  void (*action)(CommandEmitter&);
  TargetValues weight;
  bool is_always_enabled = false;
};
constexpr ActionRow kActions[] = {
    {AddLaunch, {300, 1000, 420, 150}, true},
    {AddKernel, {60, 30, 6, 20}, true},
    {AddKernelClone, {0, 40, 3, 10}},
    {AddSetArguments, {0, 200, 5, 80}},
    {AddBuffer, {0, 0, 25, 50}},
    {AddImage, {60, 0, 12, 50}},
    {AddSampler, {0, 0, 2, 15}},
    {AddQueue, {0, 0, 4, 15}},
    {AddRead, {0, 10, 70, 30}},
    {AddWrite, {0, 20, 50, 30}},
    {AddFill, {0, 10, 50, 30}},
    {AddCopy, {0, 0, 60, 40}},
    {AddReadRect, {0, 0, 30, 30}},
    {AddWriteRect, {0, 0, 30, 30}},
    {AddCopyRect, {0, 0, 40, 50}},
    {AddMap, {0, 0, 20, 30}},
    {AddReadImage, {80, 0, 15, 25}},
    {AddWriteImage, {70, 0, 12, 25}},
    {AddFillImage, {70, 0, 12, 25}},
    {AddCopyImage, {60, 0, 12, 25}},
    {AddCopyImageToBuffer, {35, 0, 10, 20}},
    {AddCopyBufferToImage, {35, 0, 10, 20}},
    {AddMapImage, {45, 0, 6, 20}},
    {AddUnmap, {20, 0, 12, 20}, true},
    {AddMigration, {3, 0, 12, 15}},
    {AddMarker, {0, 0, 25, 15}},
    {AddBarrier, {0, 0, 35, 15}},
    {AddFlush, {0, 5, 12, 10}},
    {AddFinish, {0, 0, 2, 8}},
    {AddWait, {0, 0, 4, 10}},
    {AddUserEvent, {0, 3, 12, 12}},
    {AddSignal, {0, 8, 30, 30}, true},
    {AddRetain, {2, 5, 15, 12}},
    {AddRelease, {8, 60, 30, 20}},
    {AddEventCallback, {0, 0, 20, 12}},
    {AddDestructorCallback, {2, 2, 8, 8}},
    {AddQuery, {10, 4, 12, 15}},
};

// Swarm testing: one feature can mask a bug in another, so each is disabled in some scenarios.
int ApplySwarmFactor(int base_value, Random& random) {
  return base_value * random.PickElement({0, 0, 1, 1, 1, 3});
}

}  // namespace

SwarmConfig DrawSwarmConfig(Target target, Random& random) {
  const size_t column_index = target == Target::kImage      ? 0
                              : target == Target::kArgs     ? 1
                              : target == Target::kCommands ? 2
                                                            : 3;
  SwarmConfig swarm_config;
  for (const ProbabilityRow& row : kProbabilities) {
    const int base_value = row.percent[column_index];
    swarm_config.*row.member = base_value > 50 ? base_value : ApplySwarmFactor(base_value, random);
  }
  swarm_config.step_count = static_cast<int>(
      random.DrawBetween(kStepCounts[column_index] / 2, kStepCounts[column_index] * 3 / 2));
  for (const ActionRow& row : kActions) {
    const int weight = row.is_always_enabled ? row.weight[column_index]
                                             : ApplySwarmFactor(row.weight[column_index], random);
    if (weight == 0) continue;
    swarm_config.actions.push_back(row.action);
    swarm_config.action_weights.push_back(weight);
  }
  return swarm_config;
}

}  // namespace clobber
