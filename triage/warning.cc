#include "triage/warning.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "reduce/reduce.h"
#include "reduce/reduction_oracle.h"
#include "reduce/scenario_edits.h"
#include "reference/leniency.h"
#include "reference/lenient_plan.h"

namespace clobber {
namespace {

constexpr absl::Duration kWarningReductionTimeout = absl::Seconds(5);
constexpr int kIntermittentWarningRounds = 64;

// Reports a warning as a failure, so that reduction preserves it.
class WarningReplayer : public Replayer {
 public:
  WarningReplayer(Replayer& replayer, const Failure& warning)
      : replayer_(replayer), warning_(warning) {}

  Verdict ReplayScenario(const Scenario& scenario, ProcessPolicy process_policy,
                         int round_count) override {
    Verdict verdict = replayer_.ReplayScenario(scenario, process_policy, round_count);
    const Failure& failure = verdict.failure;
    if (verdict.outcome == Outcome::kFail && failure.element && warning_.element &&
        failure.blamed_command == warning_.blamed_command)
      exposed_failure_ = {scenario, failure};
    if (!failure.is_warning || failure.symptom != warning_.symptom) return {};
    verdict.outcome = Outcome::kFail;
    return verdict;
  }
  bool IsStopRequested() override { return exposed_failure_ || replayer_.IsStopRequested(); }

  const std::optional<UntriagedFailure>& GetExposedFailure() const { return exposed_failure_; }

 private:
  Replayer& replayer_;
  const Failure& warning_;
  std::optional<UntriagedFailure> exposed_failure_;
};

TriageResult ReduceWarning(const UntriagedFailure& warning, const DeviceModel& device,
                           absl::Span<const Predicate> known_predicates,
                           WarningReplayer& replayer) {
  Scenario scenario = warning.scenario;
  for (Statement& statement : scenario.statements) statement.line_number = 0;
  AssignLineNumbers(scenario);
  absl::StatusOr<ExecutionPlan> plan = MakePlan(scenario, device);
  if (!plan.ok()) return NotReproduced{};
  for (const int round_count : {1, kIntermittentWarningRounds}) {
    Verdict verdict = replayer.ReplayScenario(scenario, Replayer::ProcessPolicy::kAny, round_count);
    if (replayer.IsStopRequested()) return TriageTimedOut{warning};
    if (verdict.outcome != Outcome::kFail) continue;
    // An edit may create an infinite loop.
    DeviceModel limited_device = device;
    limited_device.max_work = std::min(device.max_work, 2 * plan->work_step_count + (1 << 20));
    ReductionOracle oracle({scenario, *std::move(plan), std::move(verdict.failure)}, {round_count},
                           limited_device, known_predicates, replayer);
    oracle.SetTimeout(kWarningReductionTimeout);
    ReduceScenario(oracle);
    const FailingCase& best_case = oracle.GetBestCase();
    Finding finding{.scenario = CanonicalizeNames(best_case.scenario)};
    verdict = replayer.ReplayScenario(finding.scenario, Replayer::ProcessPolicy::kAny, round_count);
    if (replayer.IsStopRequested()) return TriageTimedOut{{best_case.scenario, best_case.failure}};
    finding.reproduction_count = verdict.outcome == Outcome::kFail ? 1 : 0;
    finding.attempt_count = 1;
    finding.round_count = round_count;
    finding.failure = finding.reproduction_count > 0 ? verdict.failure : best_case.failure;
    finding.title = MakeWarningTitle(finding.failure);
    return finding;
  }
  return NotReproduced{};
}

}  // namespace

std::string MakeWarningTitle(const Failure& warning) {
  return absl::StrCat("warning: ", warning.symptom);
}

TriageResult TriageWarning(const UntriagedFailure& warning, const DeviceModel& device,
                           absl::Span<const Predicate> known_predicates, Replayer& replayer) {
  WarningReplayer warning_replayer(replayer, warning.failure);
  TriageResult result = ReduceWarning(warning, device, known_predicates, warning_replayer);
  if (const auto& exposed_failure = warning_replayer.GetExposedFailure())
    return TriageTimedOut{*exposed_failure};
  return result;
}

void DowngradeSpirvStructFinding(Finding& finding) {
  const bool has_struct_argument =
      std::ranges::any_of(finding.scenario.statements, [](const Statement& statement) {
        const auto* program = statement.GetCommand<DeclareProgram>();
        return program && IsOfflineBuild(program->build_method) &&
               std::ranges::any_of(program->source->kernels, HasStructParameter);
      });
  if (!has_struct_argument || finding.failure.is_warning || finding.variant_of) return;
  finding.failure.is_warning = true;
  finding.failure.rule = GetLeniencySpec(Leniency::kSpirvStructArgument).rule;
  finding.title = absl::StrCat("warning: ", finding.title);
}

}  // namespace clobber
