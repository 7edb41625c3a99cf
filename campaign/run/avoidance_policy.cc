#include "campaign/run/avoidance_policy.h"

#include <algorithm>

namespace clobber {
namespace {

// A failure hides the rest of its scenario. A kernel's predicate is therefore avoided if this many
// programs fail within so few new kernels, which is about every second program...
constexpr size_t kWindowProgramCount = 3;
constexpr uint64_t kMinKernelsPerWindow = 96;
// ...or if relaunches of a few programs fail this often.
constexpr int kWindowFailureCount = 32;
constexpr absl::Duration kMinWindowDuration = absl::Seconds(2);

constexpr absl::Duration kMinKernelAvoidance = absl::Seconds(2);
constexpr absl::Duration kMaxKernelAvoidance = absl::Minutes(2);
constexpr absl::Duration kMinCommandAvoidance = absl::Minutes(1);
constexpr absl::Duration kMaxCommandAvoidance = absl::Hours(1);
constexpr absl::Duration kProbeInterval = absl::Seconds(5);

}  // namespace

void AvoidancePolicy::StartWindow(PredicateState& state, FuzzProgress progress) {
  state.window_start = progress;
  state.failure_count = 0;
  state.program_hashes.clear();
}

void AvoidancePolicy::BeginAvoidance(PredicateState& state, FuzzProgress progress) {
  state.is_avoided = true;
  state.avoidance_end_time = progress.time + state.next_avoidance_duration;
  state.next_avoidance_duration =
      state.cost == TriggerCost::kKernel
          ? std::min(2 * state.next_avoidance_duration, kMaxKernelAvoidance)
          : std::min(4 * state.next_avoidance_duration, kMaxCommandAvoidance);
  ++version_;
}

void AvoidancePolicy::EndAvoidance(PredicateState& state, FuzzProgress progress) {
  state.is_avoided = false;
  StartWindow(state, progress);
  ++version_;
}

void AvoidancePolicy::AddPredicate(TriggerCost cost, bool has_failed, FuzzProgress progress) {
  PredicateState& state = states_.emplace_back(PredicateState{
      .cost = cost,
      .next_avoidance_duration =
          cost == TriggerCost::kKernel ? kMinKernelAvoidance : kMinCommandAvoidance});
  ++version_;
  if (has_failed) {
    BeginAvoidance(state, progress);
  } else if (cost == TriggerCost::kKernel) {
    EndAvoidance(state, progress);
  }
}

void AvoidancePolicy::RecordFailure(size_t index, size_t program_hash, FuzzProgress progress) {
  PredicateState& state = states_[index];
  if (state.is_avoided) return;
  if (state.cost != TriggerCost::kKernel) return BeginAvoidance(state, progress);
  state.program_hashes.insert(program_hash);
  const bool has_enough_programs = state.program_hashes.size() == kWindowProgramCount;
  if (++state.failure_count < kWindowFailureCount && !has_enough_programs) return;
  if (has_enough_programs
          ? progress.kernel_count - state.window_start.kernel_count < kMinKernelsPerWindow
          : progress.time - state.window_start.time < kMinWindowDuration)
    return BeginAvoidance(state, progress);
  state.next_avoidance_duration = kMinKernelAvoidance;
  StartWindow(state, progress);
}

void AvoidancePolicy::RecordFixedBug(size_t index, FuzzProgress progress) {
  PredicateState& state = states_[index];
  if (state.cost == TriggerCost::kForbidden) return;
  if (state.is_avoided) EndAvoidance(state, progress);
}

void AvoidancePolicy::UpdateStates(FuzzProgress progress, bool can_start_probe) {
  PredicateState* probed_state = nullptr;
  for (PredicateState& state : states_) {
    if (!state.is_avoided || state.avoidance_end_time > progress.time) continue;
    if (state.cost == TriggerCost::kKernel) EndAvoidance(state, progress);
    if (state.cost == TriggerCost::kCommand &&
        (!probed_state || state.avoidance_end_time < probed_state->avoidance_end_time))
      probed_state = &state;
  }
  if (!probed_state || !can_start_probe || progress.time < last_probe_time_ + kProbeInterval)
    return;
  last_probe_time_ = progress.time;
  EndAvoidance(*probed_state, progress);
}

}  // namespace clobber
