#include "stress/session.h"

#include <utility>

#include "absl/time/clock.h"
#include "scenario/text.h"

namespace clobber {

std::optional<StressSession::Job> StressSession::PrepareJob(
    Profile profile, absl::FunctionRef<bool(ScenarioBuilder&)> build_scenario) {
  ScenarioBuilder builder(checker_.GetDevice().model, {.known_bugs = host_.GetKnownBugPredicates(),
                                                       .max_bytes = options_.memory_budget,
                                                       .max_work = 16 * options_.memory_budget,
                                                       .selection = &GetSelection()});
  const bool is_built = build_scenario(builder);
  if (!GetSelection().SatisfiesFocus(builder.GetStatements())) {
    host_.ReportEmptyAttempt(GetEnumName(profile), "the scenario uses no feature of --focus");
    return std::nullopt;
  }

  absl::StatusOr<ExecutionPlan> plan = builder.FinishScenario();
  for (const size_t predicate_index : builder.GetAvoidedBugIndices())
    host_.ReportAvoidedStatement(predicate_index);
  if (is_built && !plan.ok() && !absl::IsAborted(plan.status())) host_.ReportRejectedScenario();
  if (!is_built || !plan.ok() || plan->script.explicit_statement_count == 0) {
    host_.ReportEmptyAttempt(GetEnumName(profile), plan.status().message());
    return std::nullopt;
  }
  std::string text = PrintScenario(
      absl::MakeSpan(plan->script.statements).first(plan->script.explicit_statement_count));
  return Job{profile, *std::move(plan), std::move(text)};
}

Verdict StressSession::RunJob(const Job& job, FailureFilter is_reportable) {
  host_.ReportScenarioStart(GetEnumName(job.profile), job.text);
  const absl::Time start_time = absl::Now();
  Verdict verdict = checker_.CheckScenario(job.plan);
  driver_time_ = absl::Now() - start_time;
  const Observation& observation = checker_.GetObservation();
  host_.ReportMeasurement("threads in calls", observation.max_threads_in_calls);
  host_.ReportMeasurement("threads in one call", observation.max_threads_in_same_function);
  host_.ReportMeasurement("commands in flight",
                          static_cast<double>(observation.max_commands_in_flight));
  const bool is_suppressed = verdict.outcome == Outcome::kFail && !is_reportable(verdict.failure);
  host_.ReportScenarioVerdict(job.text, is_suppressed
                                            ? Verdict{.command_count = verdict.command_count,
                                                      .launch_count = verdict.launch_count}
                                            : verdict);
  if (verdict.outcome != Outcome::kPass || verdict.launch_count == 0) return verdict;
  // Each workload program has exactly one kernel.
  for (const Statement& statement : job.plan.script.statements) {
    const auto* program = statement.GetCommand<DeclareProgram>();
    const uint64_t kernel_hash = program ? std::hash<std::string>()(program->source->text) : 0;
    if (program && kernel_hashes_.insert(kernel_hash).second) host_.ReportNewKernel(kernel_hash);
  }
  return verdict;
}

absl::Duration StressSession::GetRemainingTime() const { return options_.deadline - absl::Now(); }

}  // namespace clobber
