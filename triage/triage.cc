#include "triage/triage.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/clock.h"
#include "reduce/crash_site.h"
#include "reduce/reduce.h"
#include "reduce/reduction_oracle.h"
#include "reduce/scenario_edits.h"
#include "scenario/text.h"
#include "triage/history.h"
#include "triage/same_bug.h"
#include "triage/trigger.h"

namespace clobber {
namespace {

using ProcessPolicy = Replayer::ProcessPolicy;

constexpr int kMaxRounds = 1 << 14;
// After these timeouts a partly reduced finding is reported, so that it does not delay the others.
constexpr absl::Duration kReductionTimeout = absl::Seconds(45);
constexpr absl::Duration kProbingTimeout = absl::Seconds(10);

struct ConfirmedFailure {
  FailingCase failing_case;
  ReplayPolicy replay_policy;
};
// Triage continues only for a ConfirmedFailure.
using ConfirmationResult = std::variant<ConfirmedFailure, KnownBugMatch, NotReproduced>;

using PredicateFilter = absl::FunctionRef<bool(const KnownBug&, const Predicate&)>;

struct SelectedPredicates {
  std::vector<Predicate> predicates;
  std::vector<size_t> bug_indices;  // parallel to `predicates`
};

SelectedPredicates SelectPredicates(absl::Span<const KnownBug> known_bugs,
                                    PredicateFilter is_selected) {
  SelectedPredicates selection;
  for (size_t bug_index = 0; bug_index < known_bugs.size(); ++bug_index) {
    for (const Predicate& predicate : known_bugs[bug_index].entry.predicates) {
      if (!is_selected(known_bugs[bug_index], predicate)) continue;
      selection.predicates.push_back(predicate);
      selection.bug_indices.push_back(bug_index);
    }
  }
  return selection;
}

class FailureInvestigator {
 public:
  FailureInvestigator(const UntriagedFailure& untriaged_failure, const DeviceModel& device,
                      KnownBugSource get_known_bugs, Replayer& replayer)
      : untriaged_failure_(untriaged_failure),
        device_(device),
        get_known_bugs_(get_known_bugs),
        known_bugs_(get_known_bugs()),
        replayer_(replayer),
        comparator_(device, known_bugs_, replayer) {}

  TriageResult RunTriage() {
    ConfirmationResult confirmation = ConfirmFailure();
    if (replayer_.IsStopRequested()) return TriageTimedOut{untriaged_failure_};
    if (const auto* known_bug = std::get_if<KnownBugMatch>(&confirmation)) return *known_bug;
    const auto* confirmed_failure = std::get_if<ConfirmedFailure>(&confirmation);
    return confirmed_failure
               ? ReduceToFinding(confirmed_failure->failing_case, confirmed_failure->replay_policy)
               : NotReproduced{};
  }

 private:
  // Accepts any kind of failure, because the symptom of an out-of-bounds write is arbitrary.
  std::optional<FailingCase> ReproduceFailure(const Scenario& scenario,
                                              ProcessPolicy process_policy, int round_count) {
    absl::StatusOr<ExecutionPlan> plan = MakePlan(scenario, device_);
    if (!plan.ok() || replayer_.IsStopRequested()) return std::nullopt;
    Verdict verdict = replayer_.ReplayScenario(scenario, process_policy, round_count);
    if (verdict.outcome != Outcome::kFail) return std::nullopt;
    return FailingCase{scenario, *std::move(plan), std::move(verdict.failure)};
  }

  // Removes every statement that matches a predicate for which `should_remove` is true. Returns the
  // index of the first such bug.
  std::optional<size_t> RemoveKnownBugStatements(Scenario& scenario,
                                                 PredicateFilter should_remove) const {
    constexpr int kMaxRepairs = 64;
    const SelectedPredicates selection = SelectPredicates(known_bugs_, should_remove);
    std::optional<size_t> first_bug_index;
    for (bool is_epilogue_expanded = false; !replayer_.IsStopRequested();) {
      const absl::StatusOr<ExecutionPlan> plan = MakePlan(scenario, device_);
      const std::optional<PredicateMatch> match =
          plan.ok() ? FindPredicateMatch(*plan, selection.predicates) : std::nullopt;
      if (!match) break;
      first_bug_index = first_bug_index.value_or(selection.bug_indices[match->predicate_index]);
      if (match->statement_index < scenario.statements.size()) {
        scenario = RemoveRejectedStatements(RemoveStatement(scenario, match->statement_index),
                                            device_, kMaxRepairs)
                       .value_or(Scenario());
      } else {
        // A statement that the epilogue adds again, such as an unmap, cannot be removed.
        scenario = std::exchange(is_epilogue_expanded, true) ? Scenario() : ExpandEpilogue(*plan);
      }
    }
    return first_bug_index;
  }

  // Removes the triggers that must not run or that are too expensive to reduce. Returns the index
  // of the first of their bugs.
  std::optional<size_t> RemoveExpensiveTriggers(Scenario& scenario) const {
    const Failure& failure = untriaged_failure_.failure;
    return RemoveKnownBugStatements(
        scenario, [&failure](const KnownBug& bug, const Predicate& predicate) {
          const TriggerCost cost = GetTriggerCost(bug, predicate);
          // Removing a launch removes every bug of its kernel, so it is no evidence for one of
          // them.
          const bool is_kernel_result =
              failure.kind == FailureKind::kWrongResult && bug.kind && IsKernelPredicate(predicate);
          return cost == TriggerCost::kForbidden ||
                 (cost == TriggerCost::kProcess && !is_kernel_result &&
                  CanCauseFailure(bug, predicate, failure));
        });
  }

  ConfirmedFailure MakeConfirmedFailure(FailingCase failing_case, int round_count,
                                        bool needs_history) const {
    const Failure& failure = failing_case.failure;
    const bool is_unstable = failure.kind != untriaged_failure_.failure.kind ||
                             (failure.kind == FailureKind::kCrash &&
                              (!GetCrashSite(failure) ||
                               GetCrashSite(failure) != GetCrashSite(untriaged_failure_.failure)));
    // If reproduction took several rounds, candidates get 4 times as many, so that valid ones are
    // not rejected by chance.
    return {std::move(failing_case),
            {round_count == 1 ? 1 : 4 * round_count, is_unstable || needs_history}};
  }

  ConfirmationResult ConfirmFailure() {
    Scenario scenario = untriaged_failure_.scenario;
    for (Statement& statement : scenario.statements) statement.line_number = 0;
    AssignLineNumbers(scenario);
    if (const absl::StatusOr<ExecutionPlan> plan = MakePlan(scenario, device_); plan.ok()) {
      const auto suspected_match = FindSuspectedBug(*plan, untriaged_failure_.failure, known_bugs_);
      if (suspected_match && suspected_match->evidence == SuspectedBug::Evidence::kConclusive)
        return KnownBugMatch{suspected_match->bug_index};
    }
    const std::optional<size_t> bug_index = RemoveExpensiveTriggers(scenario);
    // A failure that remains without the triggers of the other host bugs is none of them.
    Scenario neutralized_scenario = scenario;
    const std::optional<size_t> neutralized_bug_index = RemoveKnownBugStatements(
        neutralized_scenario,
        [](const KnownBug&, const Predicate& predicate) { return !IsKernelPredicate(predicate); });
    std::optional<FailingCase> first_case =
        ReproduceFailure(neutralized_scenario, ProcessPolicy::kAny, 1);
    if (!first_case && neutralized_bug_index)
      first_case = ReproduceFailure(scenario, ProcessPolicy::kAny, 1);
    if (first_case) return MakeConfirmedFailure(*std::move(first_case), 1, false);
    if (bug_index) return KnownBugMatch{*bug_index};

    const bool is_hang = untriaged_failure_.failure.kind == FailureKind::kHang;
    const absl::Time deadline = absl::Now() + absl::Milliseconds(is_hang ? 4000 : 300);
    for (int round_count = 4;
         round_count <= kMaxRounds / 4 && (round_count <= 16 || absl::Now() < deadline);
         round_count *= 4) {
      if (auto failing_case = ReproduceFailure(scenario, ProcessPolicy::kAny, round_count)) {
        return MakeConfirmedFailure(*std::move(failing_case), round_count, false);
      }
    }
    return ConfirmFailureWithHistory();
  }

  ConfirmationResult ConfirmFailureWithHistory() {
    constexpr int kRoundCount = 2;
    const std::vector<Scenario>& history = untriaged_failure_.history;
    for (size_t history_length = 0, requested_length = 1; history_length < history.size();
         requested_length *= 4) {
      history_length = std::min(requested_length, history.size());
      std::vector<Scenario> recent_scenarios(history.end() - static_cast<ptrdiff_t>(history_length),
                                             history.end());
      recent_scenarios.push_back(untriaged_failure_.scenario);
      std::optional<Scenario> combined_scenario = ConcatenateScenarios(recent_scenarios, device_);
      std::optional<FailingCase> failing_case =
          combined_scenario
              ? ReproduceFailure(*combined_scenario, ProcessPolicy::kFresh, kRoundCount)
              : std::nullopt;
      if (!failing_case) continue;
      if (const std::optional<size_t> bug_index = RemoveExpensiveTriggers(*combined_scenario)) {
        failing_case = ReproduceFailure(*combined_scenario, ProcessPolicy::kFresh, kRoundCount);
        if (!failing_case) return KnownBugMatch{*bug_index};
      }
      return MakeConfirmedFailure(*std::move(failing_case), kRoundCount, true);
    }
    return NotReproduced{};
  }

  // Runs `finding` in fresh processes and updates its counts. Returns the crash site if it was the
  // same in every run, else an empty string.
  std::string MeasureReproducibility(const ReductionOracle& oracle, bool allow_early_exit,
                                     Finding& finding) {
    std::optional<std::string> crash_site = GetCrashSite(oracle.GetBestCase().failure);
    // Each reproduction of a hang takes seconds.
    const int min_attempt_count = oracle.GetBestCase().failure.kind == FailureKind::kHang ? 1 : 2;
    const auto get_attempt_limit = [&] {
      return finding.reproduction_count == finding.attempt_count   ? min_attempt_count
             : allow_early_exit && finding.reproduction_count == 0 ? 2
                                                                   : 5;
    };
    while (finding.attempt_count < get_attempt_limit() && !replayer_.IsStopRequested()) {
      ++finding.attempt_count;
      const std::optional<FailingCase> reproduction =
          ReproduceFailure(finding.scenario, ProcessPolicy::kFresh, finding.round_count);
      if (reproduction && !oracle.IsSameFailure(reproduction->failure))
        alternate_failure_ = reproduction;
      if (!reproduction || !oracle.IsSameFailure(reproduction->failure)) continue;
      ++finding.reproduction_count;
      finding.failure = reproduction->failure;
      if (crash_site != GetCrashSite(finding.failure)) crash_site.reset();
    }
    return finding.failure.kind == FailureKind::kCrash ? crash_site.value_or("") : "";
  }

  // Further invalid calls to one function are only variants, so they get no fresh processes.
  bool IsKnownInvalidCall(const FailingCase& failing_case) const {
    const Failure& failure = failing_case.failure;
    if (failure.invalid_call == InvalidCall::kNone || failure.kind != FailureKind::kWrongStatus)
      return false;
    const Signature signature = MakeFailureSignature(failure, failing_case.plan);
    return std::ranges::any_of(known_bugs_, [&](const KnownBug& bug) {
      return bug.FindSharedKey(signature, failure).has_value();
    });
  }

  // Sets the title, signature and predicate of `finding`, and compares it with the known bugs.
  // `crash_site` is nullopt if the stack is unreliable. Returns false if the time expires.
  bool DescribeFinding(ReductionOracle& oracle, const FailingCase& original_case,
                       const std::optional<std::string>& crash_site, Finding& finding) {
    const FailingCase& best_case = oracle.GetBestCase();
    oracle.SetTimeout(kProbingTimeout);
    const std::vector<size_t> trigger_indices = FindTriggerStatements(oracle);
    const bool is_incomplete_write = IsBlockingWriteIncomplete(oracle);
    const auto make_title = [&](const std::string& site) -> std::string {
      return is_incomplete_write ? "wrong-result: a blocking write returns before it is complete"
                                 : MakeFindingTitle(best_case, trigger_indices, site);
    };
    finding.title = make_title(crash_site.value_or(""));
    Failure failure = best_case.failure;
    // A stack identifies the bug only if a fresh process has the same one.
    if (!crash_site || GetFaultingFrames(failure) != GetFaultingFrames(finding.failure))
      failure.stack.clear();
    finding.signature = MakeFailureSignature(failure, best_case.plan);
    finding.signature.AddKey(MakeFeaturesKey(make_title("")));
    if (replayer_.IsStopRequested()) return false;
    known_bugs_ = get_known_bugs_();
    // The experiments precede those for the predicate, which a timeout only makes less precise.
    finding.variant_of = comparator_.FindSameBug(finding, oracle, trigger_indices);
    if (replayer_.IsStopRequested()) return false;
    oracle.SetTimeout(kProbingTimeout);
    finding.predicate = NarrowPredicate(DerivePredicate(oracle, trigger_indices, original_case),
                                        oracle, original_case);
    const size_t compared_bug_count = std::exchange(known_bugs_, get_known_bugs_()).size();
    if (!finding.variant_of && known_bugs_.size() > compared_bug_count &&
        !replayer_.IsStopRequested())
      finding.variant_of = comparator_.FindSameBug(finding, oracle, trigger_indices);
    if (!finding.variant_of) finding.variant_of = comparator_.FindSpecialCase(finding);
    if (!finding.variant_of) MakeFindingDistinct(known_bugs_, finding);
    return true;
  }

  TriageResult ReduceToFinding(const FailingCase& original_case, ReplayPolicy replay_policy) {
    constexpr int kMaxPasses = 3;
    // An edit may create an infinite loop.
    DeviceModel device = device_;
    device.max_work = std::min(device.max_work, 2 * original_case.plan.work_step_count + (1 << 20));
    FailingCase initial_case = original_case;
    for (int pass_number = 1;; ++pass_number) {
      // Reduction may keep a known trigger that is present, but must not introduce one.
      const SelectedPredicates absent_triggers =
          SelectPredicates(known_bugs_, [&](const KnownBug&, const Predicate& predicate) {
            return !FindPredicateMatch(initial_case.plan, {&predicate, 1});
          });
      ReductionOracle oracle(initial_case, replay_policy, device, absent_triggers.predicates,
                             replayer_);
      oracle.SetTimeout(kReductionTimeout / pass_number);
      if (const std::optional<size_t> bug_index = comparator_.FindBugByNeutralizing(oracle))
        return KnownBugMatch{*bug_index};
      ReduceScenario(oracle);
      const FailingCase& best_case = oracle.GetBestCase();
      Finding finding{.scenario = CanonicalizeNames(best_case.scenario),
                      .round_count = replay_policy.round_count};
      std::string crash_site;
      if (IsKnownInvalidCall(best_case) && replay_policy.round_count == 1) {
        finding.failure = best_case.failure;
        finding.attempt_count = finding.reproduction_count = 1;
      } else {
        crash_site = MeasureReproducibility(oracle, pass_number < kMaxPasses, finding);
      }
      if (finding.reproduction_count == finding.attempt_count || pass_number == kMaxPasses) {
        if (finding.reproduction_count == 0 && !replayer_.IsStopRequested()) return NotReproduced{};
        if (DescribeFinding(
                oracle, original_case,
                replay_policy.require_fresh_process ? std::nullopt : std::optional(crash_site),
                finding))
          return finding;
      }
      if (replayer_.IsStopRequested()) {
        const bool is_reduction_reliable = replay_policy.require_fresh_process ||
                                           finding.reproduction_count > 0 ||
                                           finding.attempt_count == 0;
        return TriageTimedOut{is_reduction_reliable
                                  ? UntriagedFailure{best_case.scenario, best_case.failure}
                                  : untriaged_failure_};
      }
      if (finding.reproduction_count == 0 && alternate_failure_) {
        // An out-of-bounds write may have different symptoms in a reused and in a fresh process.
        initial_case = *std::exchange(alternate_failure_, std::nullopt);
        continue;
      }
      // Either the failure is intermittent, or it was caused by earlier candidates in the same
      // process.
      const bool is_rare = finding.reproduction_count == 0 &&
                           ReproduceFailure(best_case.scenario, ProcessPolicy::kFresh,
                                            std::min(256 * replay_policy.round_count, kMaxRounds));
      replay_policy.round_count =
          std::min((is_rare ? 64 : 8) * replay_policy.round_count, kMaxRounds);
      replay_policy.require_fresh_process |= finding.reproduction_count == 0 && !is_rare;
      initial_case = finding.reproduction_count == 0 && !is_rare ? original_case : best_case;
    }
  }

  const UntriagedFailure& untriaged_failure_;
  const DeviceModel& device_;
  const KnownBugSource get_known_bugs_;
  std::vector<KnownBug> known_bugs_;
  Replayer& replayer_;
  BugComparator comparator_;
  std::optional<FailingCase> alternate_failure_;  // a different failure of the reduced scenario
};

}  // namespace

TriageResult TriageFailure(const UntriagedFailure& untriaged_failure, const DeviceModel& device,
                           KnownBugSource get_known_bugs, Replayer& replayer) {
  return FailureInvestigator(untriaged_failure, device, get_known_bugs, replayer).RunTriage();
}

TriageResult TriageFailure(const UntriagedFailure& untriaged_failure, const DeviceModel& device,
                           const std::vector<KnownBug>& known_bugs, Replayer& replayer) {
  return TriageFailure(untriaged_failure, device, [&known_bugs] { return known_bugs; }, replayer);
}

}  // namespace clobber
