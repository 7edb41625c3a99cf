#include "fuzzers/input_generator.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/time/clock.h"
#include "generate/device_support.h"
#include "generate/mutate.h"
#include "scenario/text.h"

namespace clobber {
namespace {

// Probabilities in percent. Generating from scratch is cheapest, because it needs no parsing.
constexpr int kSeedCorpusPercent = 25;  // of the inputs that may build a program
constexpr int kStoredCorpusPercent = 3;
constexpr int kMutationPercent = 12;
constexpr int kCrossoverPercent = 30;  // of the mutations that have a second parent

std::optional<Target> ParseTargetComment(absl::string_view text) {
  const size_t comment_offset = text.rfind(kTargetCommentPrefix);
  if (comment_offset == absl::string_view::npos) return std::nullopt;
  return ParseEnum<Target>(
      absl::StripAsciiWhitespace(text.substr(comment_offset + kTargetCommentPrefix.size())));
}

}  // namespace

InputGenerator::InputGenerator(absl::Span<const Target> targets, Corpus* corpus,
                               const CampaignOptions& options, DeviceModel device,
                               const FeatureSelection& selection,
                               const std::function<bool(const DeclareProgram&)>& is_built)
    : corpus_(corpus),
      device_(selection.RemoveExcludedCapabilities(std::move(device))),
      random_(options.seed),
      scheduler_(targets, options.elapsed_seconds_by_target, random_) {
  limits_.selection = &selection;
  limits_.max_bytes = std::min(limits_.max_bytes, options.memory_budget);
  if (options.use_short_launches) limits_.max_work /= 8;
  for (const Target target : targets) {
    GetTargetState(target).generator = MakeGenerator(target);
    if (!options.seed_corpus_directory.empty())
      GetTargetState(target).seed_corpus.emplace(
          Path(options.seed_corpus_directory) / std::string(GetEnumName(target)), random_);
    GetTargetState(target).compile_budget = MakeCompileBudget(target, is_built);
  }
}

// Parses `text` and sets `target` to the target that it specifies. Returns nullopt if `text` is
// invalid or the scheduler does not allow that target now. Replaces unsupported build methods.
std::optional<Scenario> InputGenerator::ParseParent(absl::string_view text, Target& target) const {
  const Target parent_target = ParseTargetComment(text).value_or(target);
  if (!scheduler_.CanRunTarget(parent_target)) return std::nullopt;
  absl::StatusOr<Scenario> scenario = ParseScenario(text);
  if (!scenario.ok()) return std::nullopt;
  target = parent_target;
  for (Statement& statement : scenario->statements) {
    if (auto* program = statement.GetCommand<DeclareProgram>())
      program->build_method =
          SelectSupportedBuildMethod(program->build_method, device_.capabilities);
  }
  return *std::move(scenario);
}

GeneratedInput InputGenerator::GenerateInput(absl::string_view parent,
                                             absl::string_view second_parent,
                                             absl::Span<const Predicate> known_predicates) {
  const absl::Time start_time = absl::Now();
  Target target = scheduler_.SelectNextTarget();
  std::optional<Scenario> first_scenario, second_scenario;
  if (TargetState& scheduled_state = GetTargetState(target);
      scheduled_state.seed_corpus && scheduled_state.compile_budget->CanBuildProgram() &&
      random_.DrawWithPercent(kSeedCorpusPercent)) {
    first_scenario =
        ParseParent(scheduled_state.seed_corpus->ReadNextScenario().value_or(""), target);
  } else if (corpus_ && random_.DrawWithPercent(kStoredCorpusPercent)) {
    first_scenario = ParseParent(corpus_->ReadNextScenario().value_or(""), target);
  } else if (random_.DrawWithPercent(kMutationPercent)) {
    if (random_.DrawWithPercent(kCrossoverPercent))
      second_scenario = ParseParent(second_parent, target);
    first_scenario = ParseParent(parent, target);
  }

  TargetState& target_state = GetTargetState(target);
  ScenarioBuilder builder(device_, {known_predicates, &*target_state.compile_budget,
                                    limits_.max_bytes, limits_.max_work, limits_.selection});
  if (first_scenario && second_scenario) {
    CrossOverScenarios(*first_scenario, *second_scenario, builder, random_);
  } else if (first_scenario) {
    MutateScenario(*first_scenario, *target_state.generator, builder, random_);
  } else {
    target_state.generator->ExtendScenario(builder, random_);
  }
  absl::StatusOr<ExecutionPlan> plan = builder.FinishScenario();
  if (plan.ok() && plan->script.explicit_statement_count == 0)
    plan = absl::AbortedError("generated scenario has 0 statements; expected at least 1");
  // Such a scenario would pass, and so conceal that its target checks nothing.
  if (plan.ok() && !ExercisesTarget(target, plan->script.statements)) {
    plan = absl::AbortedError(target == Target::kImage
                                  ? "generated scenario has 0 images; expected at least 1"
                                  : "generated scenario has 0 launches; expected at least 1");
  }
  if (plan.ok() &&
      !limits_.selection->SatisfiesFocus(
          absl::MakeSpan(plan->script.statements).first(plan->script.explicit_statement_count)))
    plan = absl::AbortedError("generated scenario uses no feature of --focus");
  if (!plan.ok()) {
    scheduler_.RecordExecution(target, absl::Now() - start_time, 0);
    target_state.compile_budget->RecordEmptyScenario();
  }
  return {target, std::move(plan), target_state.compile_budget->TakeCompileCounts(),
          builder.GetNewKernelFingerprints(), builder.GetAvoidedBugIndices()};
}

void InputGenerator::RecordExecutionTime(const ExecutionStats& stats) {
  GetTargetState(stats.target)
      .compile_budget->RecordExecutionTime(stats.compile_counts, stats.duration);
  scheduler_.RecordExecution(stats.target, stats.duration, stats.new_feature_count);
}

}  // namespace clobber
