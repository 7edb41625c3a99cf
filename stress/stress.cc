#include "stress/stress.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "stress/focus.h"
#include "stress/leaks.h"
#include "stress/session.h"
#include "stress/slowdown_detector.h"
#include "stress/workload_templates.h"
#include "stress/workloads.h"

namespace clobber {
namespace {

struct ProfileConfig {
  void (*add_workload)(const Workload&);
  // Upper target for one scenario. Short scenarios cover more combinations and reduce faster.
  absl::Duration target_duration;
};
constexpr ProfileConfig kProfileConfigs[kEnumCount<Profile>] = {
    {AddArgumentChanges, absl::Milliseconds(100)},
    {AddThreadWorkload, absl::Milliseconds(30)},
    {AddEventGraph, absl::Seconds(3)},
    {AddObjectChurn, absl::Milliseconds(100)},
    {AddConcurrentBuilds, absl::Seconds(1)},
    {AddLargeTransfers, absl::Seconds(1)},
};

constexpr absl::Duration kScenarioTimeout = absl::Seconds(10);

// Scheduling state of one profile. kChurn has a second entry for leak checks.
struct ProfileState {
  Profile profile;
  bool is_leak_check = false;
  absl::Duration elapsed_time;
  uint64_t command_budget = 1024;
};

void RunWorkload(StressSession& session, ProfileState& profile_state, int thread_count,
                 FocusedWorkloadGenerator& focused_generator, Random& random) {
  constexpr uint64_t kMinCommandBudget = 256;
  constexpr uint64_t kMaxCommandBudget = 1 << 20;
  const ProfileConfig& config = kProfileConfigs[std::to_underlying(profile_state.profile)];
  const absl::Time start_time = absl::Now();
  const auto prepare_job = [&](auto add_workload) {
    return session.PrepareJob(profile_state.profile, [&](ScenarioBuilder& builder) {
      add_workload(Workload{builder, random, thread_count, profile_state.command_budget});
      return true;
    });
  };
  std::optional<StressSession::Job> job = prepare_job(config.add_workload);
  if (!job && session.HasFocus())
    job = prepare_job([&](const Workload& workload) { focused_generator.AddWorkload(workload); });
  if (job) session.RunJob(*job);
  const bool is_too_slow =
      absl::Now() - start_time > std::min(config.target_duration, session.GetRemainingTime() / 8);
  profile_state.command_budget = std::clamp(
      is_too_slow ? profile_state.command_budget / 2 : profile_state.command_budget * 5 / 4,
      kMinCommandBudget, kMaxCommandBudget);
}

// Times a fixed reference scenario and reports the slowdown to `host`.
void MeasureSlowdown(StressSession& session, Profile profile, SlowdownDetector& slowdown_detector,
                     CampaignHost& host) {
  const auto job = session.PrepareJob(profile, [](ScenarioBuilder& builder) {
    return TryAppendStatements(
        builder, InstantiateTemplate("buffer a size=256; repeat 64; buffer b size=256; "
                                     "copy b a event=e; release b; end"));
  });
  if (!job || session.RunJob(*job).outcome != Outcome::kPass) return;
  if (const std::optional<double> slowdown = slowdown_detector.AddSample(session.GetDriverTime())) {
    host.ReportMeasurement("slowdown", *slowdown);
  }
}

}  // namespace

void RunStressCampaign(absl::Span<const Profile> profiles, int thread_count,
                       const CampaignOptions& options, Checker& checker, CampaignHost& host) {
  checker.SetTimeout(kScenarioTimeout);
  StressSession session(options, checker, host);
  Random random(options.seed);
  std::vector<ProfileState> profile_states;
  for (const Profile profile : profiles) {
    profile_states.push_back({profile});
    if (profile == Profile::kChurn) profile_states.push_back({profile, true});
  }
  // A worker may exit early, so each starts with a random profile and leak check.
  random.ShuffleElements(profile_states);
  size_t leak_check_index = random.DrawBelow(1000);
  FocusedWorkloadGenerator focused_generator;
  SlowdownDetector slowdown_detector;
  absl::Duration sample_interval = absl::Milliseconds(100);
  for (absl::Time next_sample_time = absl::Now();
       session.GetRemainingTime() > absl::ZeroDuration();) {
    ProfileState& profile_state =
        *std::ranges::min_element(profile_states, {}, &ProfileState::elapsed_time);
    const absl::Time start_time = absl::Now();
    if (profile_state.is_leak_check &&
        session.GetSelection().SatisfiesFocus(GetLeakCheckStatements(++leak_check_index))) {
      CheckForLeak(session, leak_check_index);
    } else {
      RunWorkload(session, profile_state, thread_count, focused_generator, random);
    }
    profile_state.elapsed_time += absl::Now() - start_time;
    // The reference scenario of the slowdown measure does not use the focus.
    if (session.HasFocus() || absl::Now() < next_sample_time) continue;
    MeasureSlowdown(session, profile_state.profile, slowdown_detector, host);
    // The interval grows so that temporary system load is not reported as a slowdown.
    sample_interval = std::min(sample_interval * 1.05, absl::Seconds(30));
    next_sample_time = absl::Now() + sample_interval;
  }
}

}  // namespace clobber
