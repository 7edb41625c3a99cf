// Generates the scenarios of a fuzzing run for the scheduled target, from scratch, by mutation or
// by crossover.
#ifndef CLOBBER_FUZZERS_INPUT_GENERATOR_H_
#define CLOBBER_FUZZERS_INPUT_GENERATOR_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "check/campaign.h"
#include "fuzzers/corpus.h"
#include "fuzzers/scheduler.h"
#include "generate/scenario_builder.h"

namespace clobber {

// Precedes the target name on the last line of a scenario's text.
inline constexpr absl::string_view kTargetCommentPrefix = "# target: ";

struct GeneratedInput {
  Target target;
  absl::StatusOr<ExecutionPlan> plan;  // has at least one statement
  CompileBudget::CompileCounts compile_counts;
  std::vector<uint64_t> new_kernels;
  std::vector<size_t> avoided_predicate_indices;  // as in ScenarioBuilder
};

// The result of executing a GeneratedInput.
struct ExecutionStats {
  Target target;
  CompileBudget::CompileCounts compile_counts;
  absl::Duration duration;
  size_t new_feature_count = 0;
};

// May run on a different thread than the one that executes the inputs.
class InputGenerator {
 public:
  // `corpus` may be null. `is_built` returns true if a program needs no further build.
  InputGenerator(absl::Span<const Target> targets, Corpus* corpus, const CampaignOptions& options,
                 DeviceModel device, const FeatureSelection& selection,
                 const std::function<bool(const DeclareProgram&)>& is_built);

  // `parent` and `second_parent` may be arbitrary bytes.
  GeneratedInput GenerateInput(absl::string_view parent, absl::string_view second_parent,
                               absl::Span<const Predicate> known_predicates);
  void RecordExecutionTime(const ExecutionStats& stats);

 private:
  struct TargetState {
    std::unique_ptr<Generator> generator;
    std::optional<CompileBudget> compile_budget;
    std::optional<Corpus> seed_corpus;
  };

  TargetState& GetTargetState(Target target) { return target_states_[std::to_underlying(target)]; }
  std::optional<Scenario> ParseParent(absl::string_view text, Target& target) const;

  Corpus* corpus_;
  const DeviceModel device_;
  ScenarioBuilderOptions limits_;
  Random random_;
  TargetScheduler scheduler_;
  std::array<TargetState, kEnumCount<Target>> target_states_;
};

}  // namespace clobber

#endif  // CLOBBER_FUZZERS_INPUT_GENERATOR_H_
