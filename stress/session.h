// Runs the scenarios of a stress campaign and reports the results to the CampaignHost.
#ifndef CLOBBER_STRESS_SESSION_H_
#define CLOBBER_STRESS_SESSION_H_

#include <optional>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "generate/scenario_builder.h"
#include "stress/stress.h"

namespace clobber {

class StressSession {
 public:
  // A scenario that the model has accepted.
  struct Job {
    Profile profile;
    ExecutionPlan plan;
    std::string text;
  };
  // Returns true if a failure is to be reported. Otherwise the host receives a passing verdict.
  using FailureFilter = absl::FunctionRef<bool(const Failure&)>;

  StressSession(const CampaignOptions& options, Checker& checker, CampaignHost& host)
      : options_(options), checker_(checker), host_(host) {}

  // Returns nullopt if `build_scenario` returns false, or if the scenario is empty, is invalid or
  // lacks the focus.
  std::optional<Job> PrepareJob(Profile profile,
                                absl::FunctionRef<bool(ScenarioBuilder&)> build_scenario);
  Verdict RunJob(const Job& job, FailureFilter is_reportable = [](const Failure&) { return true; });

  const FeatureSelection& GetSelection() const { return *checker_.GetDevice().selection; }
  bool HasFocus() const { return !GetSelection().GetFocusedGroups().empty(); }
  absl::Duration GetRemainingTime() const;
  // Returns the duration of the last RunJob().
  absl::Duration GetDriverTime() const { return driver_time_; }

 private:
  const CampaignOptions& options_;
  Checker& checker_;
  CampaignHost& host_;
  absl::Duration driver_time_;
  absl::flat_hash_set<uint64_t> kernel_hashes_;
};

}  // namespace clobber

#endif  // CLOBBER_STRESS_SESSION_H_
