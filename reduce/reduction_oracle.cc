#include "reduce/reduction_oracle.h"

#include <algorithm>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/time/clock.h"
#include "reduce/crash_site.h"
#include "reduce/feature_roles.h"
#include "reduce/symptoms.h"
#include "scenario/fields.h"
#include "scenario/text.h"

namespace clobber {
namespace {

// Showing that an intermittent failure is absent takes long, and each removed statement tends to
// make it rarer. Short scenarios that need many rounds therefore get a shorter timeout.
constexpr int kHighRoundCount = 64;
constexpr size_t kMaxShortScenarioSize = 12;
constexpr int kShortScenarioTimeoutDivisor = 20;

bool HaveSameWriter(const Failure& a, const Failure& b) {
  return a.element && b.element ? a.blamed_command == b.blamed_command : !a.element && !b.element;
}

constexpr size_t kMaxTrialCount = 512;
constexpr size_t kMaxTrialStatementCount = 32;

std::vector<ProgramSource> CollectProgramSources(const Scenario& scenario) {
  std::vector<ProgramSource> sources;
  for (const Statement& statement : scenario.statements) {
    if (const auto* program = statement.GetCommand<DeclareProgram>())
      sources.push_back(program->source);
  }
  return sources;
}

// Simpler inputs are often zeros, for which the same kernel may have an unrelated bug.
bool IsSlipToZeroSign(const FailingCase& best_case, const Scenario& candidate,
                      const Failure& failure) {
  return IsZeroSignMismatch(failure) && !IsZeroSignMismatch(best_case.failure) &&
         failure.blamed_command.keyword == "launch"_name &&
         CollectProgramSources(candidate) == CollectProgramSources(best_case.scenario);
}

}  // namespace

Trial Trial::CreateFromPlan(const ExecutionPlan& plan, bool has_failed) {
  Trial trial{.has_failed = has_failed};
  for (size_t i = 0; i < plan.script.statements.size(); ++i)
    trial.statements.emplace_back(GetCommandSpec(plan.script.statements[i]).keyword,
                                  plan.features[i]);
  return trial;
}

bool Trial::MatchesPredicate(const Predicate& predicate) const {
  PredicateMatcher matcher({&predicate, 1});
  for (const auto& [keyword, features] : statements) {
    if (matcher.FindCompletedPredicate(keyword, features)) return true;
    matcher.ConsumeStatement(keyword, features);
  }
  return false;
}

std::optional<PredicateMatch> FindPredicateMatch(
    const ExecutionPlan& plan, absl::Span<const Predicate> predicates,
    absl::FunctionRef<bool(size_t statement)> is_eligible) {
  PredicateMatcher matcher(predicates);
  for (size_t i = 0; i < plan.script.statements.size(); ++i) {
    const Name keyword = GetCommandSpec(plan.script.statements[i]).keyword;
    const std::optional<size_t> predicate_index =
        matcher.FindCompletedPredicate(keyword, plan.features[i]);
    if (predicate_index && is_eligible(i)) return PredicateMatch{i, *predicate_index};
    matcher.ConsumeStatement(keyword, plan.features[i]);
  }
  return std::nullopt;
}

ReductionOracle::ReductionOracle(FailingCase initial_case, ReplayPolicy replay_policy,
                                 const DeviceModel& device,
                                 absl::Span<const Predicate> known_predicates, Replayer& replayer)
    : best_case_(std::move(initial_case)),
      replay_policy_(replay_policy),
      device_(device),
      known_predicates_(known_predicates),
      replayer_(replayer) {}

std::optional<ExecutionPlan> ReductionOracle::MakeCandidatePlan(const Scenario& candidate) const {
  absl::StatusOr<ExecutionPlan> plan = MakePlan(candidate, device_);
  if (!plan.ok() || FindPredicateMatch(*plan, known_predicates_)) return std::nullopt;
  return *std::move(plan);
}

bool ReductionOracle::IsSameFailure(const Failure& failure) const {
  const Failure& best_failure = best_case_.failure;
  if (failure.kind != best_failure.kind) return false;
  switch (best_failure.kind) {
    case FailureKind::kHang:
      return true;  // the blocked call changes with every deleted wait
    case FailureKind::kCrash:
      return replay_policy_.require_fresh_process ||
             (failure.symptom == best_failure.symptom &&
              GetCrashSite(failure) == GetCrashSite(best_failure));
    case FailureKind::kBuildFailure:
      return failure.symptom == best_failure.symptom &&
             ExtractFirstDiagnostic(failure.build_log) ==
                 ExtractFirstDiagnostic(best_failure.build_log);
    default:
      return failure.symptom == best_failure.symptom &&
             (!require_same_writer_ || HaveSameWriter(failure, best_failure));
  }
}

std::optional<Failure> ReductionOracle::ReplayCandidate(const Scenario& candidate,
                                                        const ExecutionPlan& plan) {
  Verdict verdict = replayer_.ReplayScenario(candidate, Replayer::ProcessPolicy::kAny,
                                             replay_policy_.round_count);
  if (replay_policy_.require_fresh_process && verdict.outcome == Outcome::kFail &&
      IsSameFailure(verdict.failure)) {
    verdict = replayer_.ReplayScenario(candidate, Replayer::ProcessPolicy::kFresh,
                                       replay_policy_.round_count);
  }
  const bool has_same_failure = verdict.outcome == Outcome::kFail && IsSameFailure(verdict.failure);
  if ((has_same_failure || verdict.outcome == Outcome::kPass) &&
      plan.script.statements.size() <= kMaxTrialStatementCount) {
    if (trials_.size() == kMaxTrialCount) trials_.pop_front();
    trials_.push_back(Trial::CreateFromPlan(plan, has_same_failure));
  }
  if (verdict.outcome != Outcome::kFail) return std::nullopt;
  return std::move(verdict.failure);
}

std::optional<FailingCase> ReductionOracle::TestCandidate(const Scenario& candidate) {
  if (IsTimeExpired()) return std::nullopt;
  const size_t hash = absl::Hash<std::string>()(PrintScenario(candidate));
  const auto [entry, is_new] = result_cache_.try_emplace(hash);
  std::optional<Failure>& failure = entry->second;
  if (!is_new && !failure) return std::nullopt;
  std::optional<ExecutionPlan> plan = MakeCandidatePlan(candidate);
  if (plan && is_new) failure = ReplayCandidate(candidate, *plan);
  if (failure && failure->kind == FailureKind::kCrash && best_case_.failure.element) {
    last_crash_ = {candidate, *plan, *failure};
  }
  if (!failure || !IsSameFailure(*failure) || IsSlipToZeroSign(best_case_, candidate, *failure))
    return std::nullopt;
  return FailingCase{candidate, *std::move(plan), *failure};
}

bool ReductionOracle::TryAcceptCandidate(const Scenario& candidate) {
  if (candidate == best_case_.scenario) return false;
  std::optional<FailingCase> failing_case = TestCandidate(candidate);
  if (!failing_case) return false;
  best_case_ = *std::move(failing_case);
  return true;
}

bool ReductionOracle::TryAcceptWithoutExtraFeatures(const Scenario& candidate,
                                                    size_t min_feature_decrease) {
  const auto count_features = [](const ExecutionPlan& plan) {
    size_t feature_count = 0;
    for (const FeatureSet& features : plan.features) feature_count += features.size();
    return feature_count;
  };
  const std::optional<ExecutionPlan> plan = MakeCandidatePlan(candidate);
  return plan && count_features(*plan) + min_feature_decrease <= count_features(best_case_.plan) &&
         TryAcceptCandidate(candidate);
}

bool ReductionOracle::TrySwitchToCrash() {
  const std::optional<FailingCase> crash_case = std::exchange(last_crash_, std::nullopt);
  if (!crash_case || !best_case_.failure.element || IsTimeExpired()) return false;
  const auto has_all_features = [this](const FeatureSet& features) {
    return std::ranges::all_of(features, [this](Feature feature) {
      return GetFeatureRole(feature) == FeatureRole::kIncidental ||
             std::ranges::any_of(best_case_.plan.features,
                                 [feature](const FeatureSet& best_features) {
                                   return best_features.HasFeature(feature);
                                 });
    });
  };
  if (!std::ranges::all_of(crash_case->plan.features, has_all_features)) return false;
  Verdict verdict = replayer_.ReplayScenario(crash_case->scenario, Replayer::ProcessPolicy::kFresh,
                                             replay_policy_.round_count);
  if (verdict.outcome != Outcome::kFail || verdict.failure.kind != FailureKind::kCrash)
    return false;
  best_case_ = {crash_case->scenario, crash_case->plan, std::move(verdict.failure)};
  return true;
}

bool ReductionOracle::IsFailureExpensive() const {
  const FailureKind kind = best_case_.failure.kind;
  return kind == FailureKind::kHang ||
         (kind == FailureKind::kCrash && replay_policy_.round_count <= 16);
}

size_t ReductionOracle::ShrinkBatchSize(size_t batch_size) const {
  return IsFailureExpensive() && batch_size < 256 ? batch_size - std::max<size_t>(1, batch_size / 8)
                                                  : batch_size / 2;
}

void ReductionOracle::SetTimeout(absl::Duration timeout) {
  deadline_ = absl::Now() + timeout;
  short_scenario_deadline_ = absl::Now() + timeout / kShortScenarioTimeoutDivisor;
}

bool ReductionOracle::IsTimeExpired() const {
  const bool use_short_deadline = replay_policy_.round_count > kHighRoundCount &&
                                  best_case_.scenario.statements.size() <= kMaxShortScenarioSize;
  return absl::Now() > (use_short_deadline ? short_scenario_deadline_ : deadline_) ||
         replayer_.IsStopRequested();
}

}  // namespace clobber
