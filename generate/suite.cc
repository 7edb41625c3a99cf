// A suite must be reproducible, so the compile budget is charged with estimated times instead of
// measured ones, and candidates are ranked by the model's features alone.
#include "generate/suite.h"

#include <algorithm>
#include <format>
#include <memory>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "base/format.h"
#include "generate/device_support.h"
#include "generate/feature_counts.h"
#include "generate/focus.h"
#include "generate/scenario_builder.h"
#include "scenario/fields.h"
#include "scenario/text.h"

namespace clobber {
namespace {

// A run of consecutive scenarios from one generator.
struct SuiteSection {
  Target target;
  bool has_kernels;
  int weight;  // its share of the scenarios
  int compile_percent = 45;
};
// A driver's bugs end many of the workers of `run`, and each new worker must rebuild its programs.
// So most host commands are tested in scenarios without a program, and invalid calls, which cause
// most failures, get a small share. A compiler target
// yields 5 scenarios per build of 16 kernels.
constexpr SuiteSection kSuiteSections[] = {
    {Target::kCommands, false, 720}, {Target::kImage, false, 400},
    {Target::kApi, false, 80},       {Target::kCommands, true, 200},
    {Target::kImage, true, 250, 85}, {Target::kArgs, true, 220, 82},
    {Target::kApi, true, 20},        {Target::kKernel, true, 90, 100},
    {Target::kUnary, true, 10, 100}, {Target::kConstant, true, 10, 100},
};

constexpr absl::Duration kEstimatedScenarioTime = absl::Milliseconds(2);
constexpr absl::Duration kEstimatedBuildTime = absl::Milliseconds(300);
constexpr absl::Duration kEstimatedGeometryTime = absl::Milliseconds(4);

constexpr int kCandidatesPerScenario = 3;
constexpr int kMaxAttemptsPerScenario = 500;
// The fixed cost of a scenario, in statements.
constexpr uint64_t kScenarioOverheadStatements = 20;

// Returns the fingerprints of each command with each of its features, and with each pair of them.
std::vector<uint64_t> ListPlanFingerprints(const ExecutionPlan& plan) {
  constexpr size_t kMaxPairedFeatures = 12;
  std::vector<uint64_t> fingerprints;
  for (size_t i = 0; i < plan.script.explicit_statement_count; ++i) {
    const uint64_t command = GetCommandSpec(plan.script.statements[i]).keyword.GetFingerprint();
    const absl::Span<const Feature> features(plan.features[i].begin(), plan.features[i].size());
    for (size_t j = 0; j < features.size(); ++j) {
      const uint64_t fingerprint = MixSeed(command, FeatureCounts::ComputeFingerprint(features[j]));
      fingerprints.push_back(fingerprint);
      for (const Feature other : features.first(j < kMaxPairedFeatures ? j : 0))
        fingerprints.push_back(MixSeed(fingerprint, FeatureCounts::ComputeFingerprint(other)));
    }
  }
  std::ranges::sort(fingerprints);
  fingerprints.erase(std::ranges::unique(fingerprints).begin(), fingerprints.end());
  return fingerprints;
}

// The state that all sections of a suite share.
struct SuiteCoverage {
  FeatureCounts statement_counts;
  FeatureCounts kernel_counts;
  absl::flat_hash_set<std::string> scenario_texts;
};

class SectionGenerator {
 public:
  SectionGenerator(const SuiteSection& section, const DeviceModel& device,
                   FeatureSelection selection, uint64_t seed, SuiteCoverage& coverage)
      : target_(section.target),
        device_(device),
        selection_(std::move(selection)),
        random_(seed),
        coverage_(coverage),
        generator_(MakeGenerator(section.target)),
        compile_budget_(section.compile_percent, [this](const DeclareProgram& program) {
          return built_sources_.contains(program.source->text);
        }) {}
  SectionGenerator(const SectionGenerator&) = delete;
  SectionGenerator& operator=(const SectionGenerator&) = delete;

  // Returns the text of the next scenario, or nullopt if no attempt yields a new one.
  std::optional<std::string> GenerateScenario() {
    std::optional<Candidate> best_candidate;
    int remaining_count = IsCompilerTarget(target_) ? 1 : kCandidatesPerScenario;
    for (int attempt_count = 0; attempt_count < kMaxAttemptsPerScenario && remaining_count > 0;
         ++attempt_count) {
      std::optional<Candidate> candidate = GenerateCandidate();
      if (!candidate) continue;
      // The budget has recorded the candidate's launch geometries, so it must be kept.
      const bool has_compilation =
          candidate->compile_counts.build_count > 0 || candidate->compile_counts.geometry_count > 0;
      remaining_count = has_compilation ? 0 : remaining_count - 1;
      if (has_compilation || !best_candidate || candidate->score > best_candidate->score)
        best_candidate = std::move(candidate);
    }
    if (!best_candidate) return std::nullopt;
    RecordScenario(*best_candidate);
    return std::move(best_candidate->text);
  }

 private:
  struct Candidate {
    ExecutionPlan plan;
    std::string text;
    CompileBudget::CompileCounts compile_counts;
    std::vector<uint64_t> fingerprints;
    uint64_t score = 0;
  };

  std::optional<Candidate> GenerateCandidate() {
    // A failure hides the rest of its scenario, and a later command may overwrite a wrong result,
    // so most scenarios are short. Ordering bugs need the longer ones.
    const size_t max_statement_count = random_.PickElement({12, 16, 24, 32, 64});
    ScenarioBuilder builder(device_, {.compile_budget = &compile_budget_,
                                      .selection = &selection_,
                                      .kernel_feature_counts = &coverage_.kernel_counts,
                                      .max_host_statement_count = max_statement_count});
    generator_->ExtendScenario(builder, random_);
    absl::StatusOr<ExecutionPlan> plan = builder.FinishScenario();
    const CompileBudget::CompileCounts compile_counts = compile_budget_.TakeCompileCounts();
    const absl::Span<const Statement> statements =
        plan.ok()
            ? absl::MakeSpan(plan->script.statements).first(plan->script.explicit_statement_count)
            : absl::Span<Statement>();
    std::string text = PrintScenario(statements);
    if (statements.empty() || plan->expectations.empty() || !ExercisesTarget(target_, statements) ||
        !selection_.SatisfiesFocus(statements) || coverage_.scenario_texts.contains(text)) {
      compile_budget_.RecordEmptyScenario();
      return std::nullopt;
    }
    std::vector<uint64_t> fingerprints = ListPlanFingerprints(*plan);
    const uint64_t score = coverage_.statement_counts.ScoreNovelty(fingerprints) /
                           (statements.size() + kScenarioOverheadStatements);
    return Candidate{*std::move(plan), std::move(text), compile_counts, std::move(fingerprints),
                     score};
  }

  void RecordScenario(const Candidate& candidate) {
    coverage_.statement_counts.RecordUses(candidate.fingerprints);
    coverage_.scenario_texts.insert(candidate.text);
    for (const Statement& statement : candidate.plan.script.statements) {
      if (const auto* program = statement.GetCommand<DeclareProgram>())
        built_sources_.insert(program->source->text);
    }
    const CompileBudget::CompileCounts& counts = candidate.compile_counts;
    compile_budget_.RecordExecutionTime(counts, kEstimatedScenarioTime +
                                                    counts.build_count * kEstimatedBuildTime +
                                                    counts.geometry_count * kEstimatedGeometryTime);
  }

  const Target target_;
  const DeviceModel& device_;
  const FeatureSelection selection_;
  Random random_;
  SuiteCoverage& coverage_;
  std::unique_ptr<Generator> generator_;
  absl::flat_hash_set<std::string> built_sources_;
  CompileBudget compile_budget_;
};

// Divides `options.scenario_count` among kSuiteSections, in proportion to their weights. Each
// selected section gets one scenario before any gets a second.
std::vector<size_t> AllocateScenarioCounts(const SuiteOptions& options) {
  std::vector<size_t> selected_indices;
  for (size_t i = 0; i < std::size(kSuiteSections); ++i) {
    if (std::ranges::contains(options.targets, kSuiteSections[i].target))
      selected_indices.push_back(i);
  }
  std::vector<size_t> counts(std::size(kSuiteSections));
  for (size_t i = 0; i < options.scenario_count; ++i) {
    ++counts[std::ranges::min(selected_indices, [&counts](size_t a, size_t b) {
      return counts[a] * kSuiteSections[b].weight < counts[b] * kSuiteSections[a].weight;
    })];
  }
  return counts;
}

}  // namespace

absl::StatusOr<std::vector<SuiteScenario>> GenerateSuite(const SuiteOptions& options,
                                                         const DeviceModel& device,
                                                         absl::FunctionRef<bool()> should_stop) {
  const DeviceModel restricted_device = options.selection.RemoveExcludedCapabilities(device);
  std::vector<std::string> excluded_names = options.selection.GetExcludedNames();
  excluded_names.emplace_back("kernels");
  // If the focus needs kernels, every section has them.
  const FeatureSelection selection_without_kernels =
      FeatureSelection::CreateFromNames(options.selection.GetFocusedNames(), excluded_names)
          .value_or(options.selection);
  const std::vector<size_t> counts = AllocateScenarioCounts(options);
  SuiteCoverage coverage;
  std::vector<SuiteScenario> scenarios;
  for (size_t section_index = 0; section_index < counts.size(); ++section_index) {
    const SuiteSection& section = kSuiteSections[section_index];
    SectionGenerator generator(section, restricted_device,
                               section.has_kernels ? options.selection : selection_without_kernels,
                               MixSeed(options.seed, section_index), coverage);
    for (size_t i = 0; i < counts[section_index]; ++i) {
      if (should_stop()) return absl::CancelledError("generation was interrupted");
      std::optional<std::string> text = generator.GenerateScenario();
      if (!text) {
        return absl::FailedPreconditionError(std::format(
            "TARGET {} generated no new scenario in {} attempts, with --focus '{}' and --exclude "
            "'{}'; expected a selection that the target and the device can satisfy",
            GetEnumName(section.target), kMaxAttemptsPerScenario,
            absl::StrJoin(options.selection.GetFocusedNames(), ","),
            absl::StrJoin(options.selection.GetExcludedNames(), ",")));
      }
      scenarios.push_back({section.target, *std::move(text)});
    }
  }
  return scenarios;
}

}  // namespace clobber
