// The interestingness test of reduction. Stores the smallest failing scenario found so far.
#ifndef CLOBBER_REDUCE_REDUCTION_ORACLE_H_
#define CLOBBER_REDUCE_REDUCTION_ORACLE_H_

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "reduce/replayer.h"
#include "reference/plan.h"
#include "scenario/predicate.h"

namespace clobber {

// A scenario with its observed failure.
struct FailingCase {
  Scenario scenario;
  ExecutionPlan plan;
  Failure failure;
};

// The script index of the statement that completes a predicate, and the index of that predicate.
struct PredicateMatch {
  size_t statement_index = 0;
  size_t predicate_index = 0;
};
std::optional<PredicateMatch> FindPredicateMatch(
    const ExecutionPlan& plan, absl::Span<const Predicate> predicates,
    absl::FunctionRef<bool(size_t statement_index)> is_eligible = [](size_t) { return true; });

// The keyword and the features of each statement of a scenario that has run.
struct Trial {
  std::vector<std::pair<Name, FeatureSet>> statements;
  bool has_failed = false;

  static Trial CreateFromPlan(const ExecutionPlan& plan, bool has_failed);
  bool MatchesPredicate(const Predicate& predicate) const;
};

// How to replay a candidate so that the failure reproduces and is attributable to the candidate.
struct ReplayPolicy {
  int round_count = 1;
  // Set if an earlier scenario may cause the failure, as after an out-of-bounds write.
  bool require_fresh_process = false;
};

class ReductionOracle {
 public:
  ReductionOracle(FailingCase initial_case, ReplayPolicy replay_policy, const DeviceModel& device,
                  absl::Span<const Predicate> known_predicates, Replayer& replayer);

  // Returns nullopt if the model rejects `candidate`, or if it matches a known bug, to which
  // reduction could otherwise converge.
  std::optional<ExecutionPlan> MakeCandidatePlan(const Scenario& candidate) const;
  // Returns the failing case if `candidate` has a plan and reproduces the same failure. Results are
  // cached, so no scenario runs twice.
  std::optional<FailingCase> TestCandidate(const Scenario& candidate);
  // Makes `candidate` the best case and returns true if it differs from the current one and passes
  // TestCandidate().
  bool TryAcceptCandidate(const Scenario& candidate);

  // Like TryAcceptCandidate(), but `candidate` must have at least `min_feature_decrease` fewer
  // features than the best case. Different data can add features.
  bool TryAcceptWithoutExtraFeatures(const Scenario& candidate, size_t min_feature_decrease = 0);

  // An out-of-bounds access causes wrong data or a crash, depending only on sizes. If the best case
  // has wrong data and a candidate without additional features has crashed, makes that candidate
  // the best case and returns true.
  bool TrySwitchToCrash();

  // Returns the next batch size after `batch_size` edits did not reproduce the failure. If a
  // failure costs a process restart and a pass is cheap, shrinks slowly to minimize the failure
  // count.
  size_t ShrinkBatchSize(size_t batch_size) const;
  bool IsFailureExpensive() const;
  int GetRoundCount() const { return replay_policy_.round_count; }
  bool IsFailureIntermittent() const { return replay_policy_.round_count > 4; }

  // Accepts wrong data from a different writer from now on, such as the command that produced its
  // input.
  void AllowOtherWriters() { require_same_writer_ = false; }
  // Candidates run until `timeout` elapses or the replayer requests a stop.
  void SetTimeout(absl::Duration timeout);
  bool IsTimeExpired() const;

  const FailingCase& GetBestCase() const { return best_case_; }
  const Scenario& GetBestScenario() const { return best_case_.scenario; }
  absl::Span<const Predicate> GetKnownPredicates() const { return known_predicates_; }
  const DeviceModel& GetDevice() const { return device_; }
  bool IsSameFailure(const Failure& failure) const;
  // Returns the most recent short candidates that passed or had the same failure.
  const std::deque<Trial>& GetTrials() const { return trials_; }

 private:
  std::optional<Failure> ReplayCandidate(const Scenario& candidate, const ExecutionPlan& plan);

  FailingCase best_case_;
  std::optional<FailingCase>
      last_crash_;  // the last candidate that crashed instead of giving wrong data
  const ReplayPolicy replay_policy_;
  const DeviceModel& device_;
  const absl::Span<const Predicate> known_predicates_;
  Replayer& replayer_;
  std::deque<Trial> trials_;
  bool require_same_writer_ = true;
  absl::Time deadline_ = absl::InfiniteFuture();
  absl::Time short_scenario_deadline_ = absl::InfiniteFuture();
  absl::flat_hash_map<size_t, std::optional<Failure>>
      result_cache_;  // keyed by a hash of the scenario text
};

}  // namespace clobber

#endif  // CLOBBER_REDUCE_REDUCTION_ORACLE_H_
