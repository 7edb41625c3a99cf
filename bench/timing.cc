#include "bench/timing.h"

#include <utility>

#include "base/system.h"

namespace clobber {
namespace {

// The executor starts its timer after the first iteration of a block, which would exclude all of a
// `repeat 1` block. Returns `scenario` without the delimiters of such blocks.
Scenario InlineSingleIterationBlocks(const Scenario& scenario) {
  Scenario inlined_scenario;
  bool is_in_inlined_block = false;
  for (const Statement& statement : scenario.statements) {
    if (const Repeat* repeat = statement.GetCommand<Repeat>();
        repeat && repeat->iteration_count == 1) {
      is_in_inlined_block = true;
    } else if (!statement.IsCommand<End>() || !std::exchange(is_in_inlined_block, false)) {
      inlined_scenario.statements.push_back(statement);
    }
  }
  return inlined_scenario;
}

// Returns the number of iterations between the last start of the executor's timer and the end of
// `scenario`.
uint64_t CountTimedIterations(const Scenario& scenario) {
  uint64_t iteration_count = 1;
  bool is_in_thread = false;
  for (const Statement& statement : scenario.statements) {
    if (statement.IsCommand<Thread>() || statement.IsCommand<Join>()) {
      is_in_thread = statement.IsCommand<Thread>();
      iteration_count = 1;
    } else if (const Repeat* repeat = statement.GetCommand<Repeat>(); repeat && !is_in_thread) {
      iteration_count = repeat->iteration_count - 1;
    }
  }
  return iteration_count;
}

}  // namespace

TimedVerdict TimeWorkloadScenario(Checker& checker, const Scenario& scenario,
                                  uint64_t iteration_count) {
  checker.DisableHeapPoisoning();
  const auto is_repeat_delimiter = [](const Statement& statement) {
    return statement.IsCommand<Repeat>() || statement.IsCommand<End>();
  };
  Scenario single_iteration = scenario;
  for (Statement& statement : single_iteration.statements) {
    if (is_repeat_delimiter(statement)) statement.command = Flush{};
  }
  absl::StatusOr<ExecutionPlan> plan = MakePlan(single_iteration, checker.GetDevice().model);
  if (!plan.ok()) return {MakeVerdictFromPlanError(plan.status())};
  for (size_t i = 0; i < scenario.statements.size(); ++i) {
    if (!is_repeat_delimiter(scenario.statements[i])) continue;
    Statement& statement = plan->script.statements[i] = scenario.statements[i];
    if (Repeat* repeat = statement.GetCommand<Repeat>())
      repeat->iteration_count = iteration_count + 1;
  }
  Verdict verdict = checker.CheckScenario(*plan);
  return {std::move(verdict), checker.GetObservation().measured_seconds};
}

TimedVerdict TimeUserScenario(Checker& checker, const Scenario& scenario) {
  checker.DisableHeapPoisoning();
  const Scenario timed_scenario = InlineSingleIterationBlocks(scenario);
  const absl::StatusOr<ExecutionPlan> plan = MakePlan(timed_scenario, checker.GetDevice().model);
  if (!plan.ok()) return {MakeVerdictFromPlanError(plan.status())};
  const bool ends_with_finish =
      !timed_scenario.statements.empty() && timed_scenario.statements.back().IsCommand<Finish>();
  TimedVerdict result = {checker.CheckScenario(*plan)};
  const absl::Time deadline = GetMonotonicTime() + absl::Seconds(kMinSampleSeconds);
  uint64_t run_count = 0;
  while (result.verdict.outcome == Outcome::kPass) {
    if (run_count > 0 && GetMonotonicTime() >= deadline) {
      result.seconds /= static_cast<double>(run_count * CountTimedIterations(timed_scenario));
      break;
    }
    result.verdict = checker.CheckScenario(*plan);
    const Observation& observation = checker.GetObservation();
    result.seconds +=
        ends_with_finish ? observation.measured_seconds : observation.completion_seconds;
    ++run_count;
  }
  return result;
}

}  // namespace clobber
