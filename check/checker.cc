#include "check/checker.h"

#include <malloc.h>

#include <algorithm>
#include <string>
#include <utility>

#include "base/status.h"
#include "check/compare.h"
#include "check/leak_check.h"
#include "check/resource_errors.h"
#include "check/warnings.h"
#include "driver/calls/call.h"
#include "scenario/blame.h"
#include "scenario/text.h"

namespace clobber {

namespace {

bool IsShortScenario(const ExecutionPlan& plan, bool is_compiled) {
  constexpr size_t kMaxStatements = 1000;
  constexpr uint64_t kMaxWork = 1 << 20;
  const std::vector<Statement>& statements = plan.script.statements;
  return statements.size() <= kMaxStatements && plan.work_step_count <= kMaxWork &&
         std::ranges::none_of(statements, [is_compiled](const Statement& statement) {
           return statement.IsCommand<Repeat>() || statement.IsCommand<Thread>() ||
                  (!is_compiled && statement.IsCommand<DeclareProgram>());
         });
}

}  // namespace

absl::StatusOr<Checker> Checker::CreateChecker(const Device& device, ExecutionProgress& progress) {
  ASSIGN_OR_RETURN(std::unique_ptr<Executor> executor, Executor::CreateExecutor(device, progress));
  return Checker(device, progress, std::move(executor));
}

Verdict Checker::CheckScenario(const Scenario& scenario) {
  const absl::StatusOr<ExecutionPlan> plan = MakePlan(scenario, device_.model);
  if (!plan.ok()) return MakeVerdictFromPlanError(plan.status());
  return CheckScenario(*plan);
}

Verdict Checker::CheckScenario(const ExecutionPlan& plan, bool is_compiled) {
  progress_->is_short_scenario = IsShortScenario(plan, is_compiled);
  const size_t own_statement_count = plan.script.explicit_statement_count;
  const Stop* stop = own_statement_count > 0
                         ? plan.script.statements[own_statement_count - 1].GetCommand<Stop>()
                         : nullptr;
  if (!stop || stop->leak_check_iterations == 0) return CheckPlanOnce(plan);
  Verdict verdict = CheckForLeaks(stop->leak_check_iterations, [&] { return CheckPlanOnce(plan); });
  if (verdict.failure.kind == FailureKind::kLeak) {
    verdict.failure.statement_index = own_statement_count - 1;
    SetFailingStatement(plan.script.statements[own_statement_count - 1], verdict.failure);
  }
  return verdict;
}

Verdict Checker::CheckPlanOnce(const ExecutionPlan& plan) {
  Verdict verdict = ExecuteAndCompare(plan);
  if (!verdict.is_resource_error) return verdict;
  progress_->is_short_scenario = false;  // a probe may need a build
  const auto run_probe = [this](const Scenario& probe) {
    const absl::StatusOr<ExecutionPlan> probe_plan = MakePlan(probe, device_.model);
    return probe_plan.ok() ? ExecuteAndCompare(*probe_plan)
                           : MakeVerdictFromPlanError(probe_plan.status());
  };
  verdict = ClassifyResourceError(plan, std::move(verdict), run_probe,
                                  [&] { return ExecuteAndCompare(plan); });
  if (verdict.outcome != Outcome::kFail) verdict.failure = {};
  return verdict;
}

Verdict Checker::RunScript(const Script& script) {
  // Heap poisoning exposes a driver's use-after-free and uninitialized reads.
  mallopt(M_PERTURB, use_heap_poisoning_ ? calls::kMallocPerturbByte : 0);
  observation_ = executor_->RunScript(script, timeout_);
  mallopt(M_PERTURB, 0);
  Verdict verdict = observation_.verdict;
  if (verdict.outcome == Outcome::kFail || verdict.is_resource_error) {
    SetFailingStatement(script.statements[verdict.failure.statement_index], verdict.failure);
  }
  return verdict;
}

Verdict Checker::ExecuteAndCompare(const ExecutionPlan& plan) {
  Verdict verdict = RunScript(plan.script);
  if (const std::optional<Leniency> leniency =
          verdict.outcome == Outcome::kFail
              ? FindStatusLeniency(plan, device_.model, verdict.failure)
              : std::nullopt) {
    Failure warning = std::move(verdict.failure);
    ConvertToWarning(*leniency, warning);
    verdict = RunScript(ReplaceLenientCalls(plan, device_.model));
    if (verdict.outcome == Outcome::kPass) verdict.failure = std::move(warning);
  }
  if (verdict.outcome != Outcome::kPass) return verdict;
  if (const std::optional<Mismatch> mismatch = FindMismatch(plan, observation_.read_results)) {
    verdict.failure = ClassifyMismatch(plan, device_.model, *mismatch, observation_.read_results);
    if (!verdict.failure.is_warning) verdict.outcome = Outcome::kFail;
  }
  if (verdict.failure.is_warning) verdict.warnings = {DescribeFailure(verdict.failure)};
  return verdict;
}

Verdict MakeVerdictFromPlanError(const absl::Status& status) {
  return {IsUnsupportedError(status) ? Outcome::kSkip : Outcome::kRejected,
          std::string(status.message())};
}

}  // namespace clobber
