#include "triage/experiments.h"

#include <algorithm>
#include <cstddef>
#include <ranges>

#include "absl/strings/str_join.h"
#include "reference/plan.h"
#include "scenario/layout.h"
#include "triage/severity.h"

namespace clobber {
namespace {

constexpr size_t kMaxLocalSizeExperiments = 2;

struct ChangedScenario {
  std::string change;
  Scenario scenario;
};

bool IsValidLaunch(const Statement& statement) {
  return statement.IsCommand<Launch>() && !IsInvalidCall(statement);
}

ChangedScenario ToggleOptimization(Scenario scenario) {
  const bool should_disable =
      std::ranges::any_of(scenario.statements, [](const Statement& statement) {
        const auto* program = statement.GetCommand<DeclareProgram>();
        return program && !program->is_unoptimized;
      });
  for (Statement& statement : scenario.statements) {
    if (auto* program = statement.GetCommand<DeclareProgram>())
      program->is_unoptimized = should_disable;
  }
  return {should_disable ? "with -cl-opt-disable" : "without -cl-opt-disable", std::move(scenario)};
}

// Returns the largest local size that divides the global size of `launch`, and has at most
// `max_work_item_count` work-items.
Size3 FitLocalSize(const Launch& launch, uint64_t max_work_item_count) {
  Size3 local_size{};
  for (int axis = 0; axis < GetDimensionCount(launch); ++axis) {
    uint64_t size = max_work_item_count;
    while (size > 1 && launch.global_size[axis] % size != 0) --size;
    local_size[axis] = size;
    max_work_item_count /= size;
  }
  return local_size;
}

// Returns the scenarios that the model accepts, and in which some launch has another local size.
std::vector<ChangedScenario> ListOtherLocalSizes(const Scenario& scenario,
                                                 const DeviceModel& device) {
  std::vector<ChangedScenario> candidates;
  // The extremes come first: they are the most likely to take another path through a compiler.
  for (const uint64_t max_work_item_count : {1, 256, 2, 64, 4, 16, 8, 3}) {
    ChangedScenario candidate = {.scenario = scenario};
    std::vector<std::string> size_texts;
    for (Statement& statement : candidate.scenario.statements | std::views::filter(IsValidLaunch)) {
      Launch& launch = *statement.GetCommand<Launch>();
      const Size3 local_size = FitLocalSize(launch, max_work_item_count);
      const bool has_one_work_item = ReplaceZerosWithOnes(launch.global_size) == Size3{1, 1, 1};
      if (has_one_work_item || ReplaceZerosWithOnes(local_size) == launch.local_size ||
          local_size == launch.local_size)
        continue;
      launch.local_size = local_size;
      const std::string size_text =
          absl::StrJoin(local_size.begin(), local_size.begin() + GetDimensionCount(launch), ",");
      if (!std::ranges::contains(size_texts, size_text)) size_texts.push_back(size_text);
    }
    candidate.change = "with local size " + absl::StrJoin(size_texts, " and ");
    if (size_texts.empty() ||
        std::ranges::contains(candidates, candidate.change, &ChangedScenario::change) ||
        !MakePlan(candidate.scenario, device).ok())
      continue;
    candidates.push_back(std::move(candidate));
    if (candidates.size() == kMaxLocalSizeExperiments) break;
  }
  return candidates;
}

ExperimentOutcome GetExperimentOutcome(const Verdict& verdict, const Failure& original_failure) {
  if (verdict.outcome == Outcome::kPass) return ExperimentOutcome::kPasses;
  if (verdict.outcome != Outcome::kFail) return ExperimentOutcome::kNotRun;
  return verdict.failure.kind == original_failure.kind ? ExperimentOutcome::kFails
                                                       : ExperimentOutcome::kFailsDifferently;
}

}  // namespace

std::vector<Experiment> RunCompilerExperiments(const Scenario& scenario, const Failure& failure,
                                               int round_count, const DeviceModel& device,
                                               Replayer& replayer) {
  const bool is_miscompile =
      failure.element && std::ranges::any_of(scenario.statements, IsValidLaunch);
  if (!is_miscompile && failure.kind != FailureKind::kBuildFailure) return {};
  std::vector<Experiment> experiments;
  const auto run_experiment = [&](const ChangedScenario& candidate) {
    experiments.push_back(
        {candidate.change,
         replayer.IsStopRequested()
             ? ExperimentOutcome::kNotRun
             : GetExperimentOutcome(
                   replayer.ReplayScenario(candidate.scenario, Replayer::ProcessPolicy::kFresh,
                                           round_count),
                   failure)});
  };
  if (const ChangedScenario candidate = ToggleOptimization(scenario);
      MakePlan(candidate.scenario, device).ok()) {
    run_experiment(candidate);
  } else {
    experiments.push_back({candidate.change, ExperimentOutcome::kNotApplicable});
  }
  if (!is_miscompile) return experiments;
  const std::vector<ChangedScenario> candidates = ListOtherLocalSizes(scenario, device);
  std::ranges::for_each(candidates, run_experiment);
  if (candidates.empty())
    experiments.push_back({"with another local size", ExperimentOutcome::kNotApplicable});
  return experiments;
}

}  // namespace clobber
