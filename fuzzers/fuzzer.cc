#include "fuzzers/fuzzer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "fuzzers/testability.h"
#include "scenario/text.h"

namespace clobber {
namespace {

Fuzzer* active_fuzzer = nullptr;

// Returns `text` without a random contiguous range of statements, from one up to about half of
// them.
std::string RemoveRandomStatements(absl::string_view text, Random& random) {
  std::vector<Statement> statements = ParseScenario(text).value_or(Scenario()).statements;
  if (statements.empty()) return "\n";
  const size_t removed_count = 1 + random.DrawBelow(statements.size() >> random.DrawBetween(1, 6));
  const auto first_removed =
      statements.begin() +
      static_cast<ptrdiff_t>(random.DrawBelow(statements.size() - removed_count + 1));
  statements.erase(first_removed, first_removed + static_cast<ptrdiff_t>(removed_count));
  return PrintScenario(absl::MakeSpan(statements));
}

size_t WriteNextInput(absl::string_view parent, absl::string_view second_parent, uint8_t* output,
                      size_t max_bytes) {
  const absl::string_view text = active_fuzzer->GenerateNextInput(parent, second_parent, max_bytes);
  std::memcpy(output, text.data(), text.size());
  return text.size();
}

}  // namespace

Fuzzer::Fuzzer(absl::Span<const Target> targets, const std::string& corpus_directory,
               const CampaignOptions& options, Checker& checker, CampaignHost& host)
    : options_(options),
      checker_(checker),
      host_(host),
      random_(options.seed),
      first_target_(targets.front()),
      corpus_(corpus_directory.empty() ? nullptr
                                       : std::make_unique<Corpus>(corpus_directory, random_)),
      input_generator_(targets, corpus_.get(), options,
                       RemoveUntestableCapabilities(checker.GetDevice().model),
                       *checker.GetDevice().selection,
                       [&checker](const DeclareProgram& program) {
                         return checker.GetExecutor().HasCachedProgram(program);
                       }),
      prefetcher_(input_generator_, options.has_spare_core) {
  active_fuzzer = this;
}

Fuzzer::~Fuzzer() { active_fuzzer = nullptr; }

void Fuzzer::GeneratePendingInput(absl::string_view parent, absl::string_view second_parent) {
  const absl::Span<const Predicate> known_predicates = host_.GetKnownBugPredicates();
  const absl::Time start_time = absl::Now();
  GeneratedInput generated_input = prefetcher_.TakeInput(parent, second_parent, known_predicates);
  for (const size_t predicate_index : generated_input.avoided_predicate_indices)
    host_.ReportAvoidedStatement(predicate_index);
  if (!generated_input.plan.ok()) {
    if (!absl::IsAborted(generated_input.plan.status())) host_.ReportRejectedScenario();
    host_.ReportEmptyAttempt(GetEnumName(generated_input.target),
                             generated_input.plan.status().message());
    return;
  }
  const Script& script = generated_input.plan->script;
  std::string text =
      PrintScenario(absl::MakeSpan(script.statements).first(script.explicit_statement_count));
  absl::StrAppend(&text, kTargetCommentPrefix, GetEnumName(generated_input.target), "\n");
  pending_input_ = {std::move(generated_input), start_time, std::move(text)};
}

absl::string_view Fuzzer::GenerateNextInput(absl::string_view parent,
                                            absl::string_view second_parent, size_t max_bytes) {
  pending_input_.reset();
  // libFuzzer minimizes an input by passing `max_bytes` smaller than `parent`.
  const bool is_minimizing = max_bytes < parent.size();
  if (is_minimizing) {
    shrunk_text_ = RemoveRandomStatements(parent, random_);
  } else {
    GeneratePendingInput(parent, second_parent);
  }
  const absl::string_view text = is_minimizing    ? shrunk_text_
                                 : pending_input_ ? pending_input_->text
                                                  : absl::string_view();
  // libFuzzer does not accept an empty input.
  return text.empty() || text.size() > max_bytes ? "\n" : text;
}

std::optional<ExecutionPlan> Fuzzer::ParsePlan(absl::string_view input) {
  absl::StatusOr<Scenario> scenario = ParseScenario(input);
  if (!scenario.ok() || !checker_.GetDevice().selection->SatisfiesFocus(scenario->statements))
    return std::nullopt;
  ScenarioBuilder builder(checker_.GetDevice().model,
                          {host_.GetKnownBugPredicates(), nullptr, options_.memory_budget,
                           uint64_t{1} << 30, checker_.GetDevice().selection});
  for (Statement& statement : scenario->statements) {
    if (!builder.TryAppendStatement(statement)) return std::nullopt;
  }
  absl::StatusOr<ExecutionPlan> plan = builder.FinishScenario();
  return plan.ok() ? std::optional(*std::move(plan)) : std::nullopt;
}

bool Fuzzer::TestInput(absl::string_view input) {
  std::optional<PendingInput> pending_input = std::exchange(pending_input_, std::nullopt);
  const GeneratedInput* generated_input =
      pending_input && pending_input->text == input ? &pending_input->generated_input : nullptr;
  const std::optional<ExecutionPlan> parsed_plan =
      generated_input ? std::nullopt : ParsePlan(input);
  if (!generated_input && !parsed_plan) return false;
  const ExecutionPlan& plan = generated_input ? *generated_input->plan : *parsed_plan;

  // A driver may recompile a program that it has already built, which is fast only for the simplest
  // kernels.
  const bool is_precompiled =
      generated_input &&
      generated_input->compile_counts.build_count +
              generated_input->compile_counts.geometry_count ==
          0 &&
      (generated_input->target == Target::kCommands || generated_input->target == Target::kApi);
  host_.ReportScenarioStart(GetEnumName(generated_input ? generated_input->target : first_target_),
                            input);
  const Verdict verdict = checker_.CheckScenario(plan, is_precompiled);
  const absl::Time end_time = absl::Now();
  host_.ReportScenarioVerdict(input, verdict);
  const bool has_passed = verdict.outcome == Outcome::kPass;
  const CoverageDelta coverage_delta =
      has_passed ? feedback_.RecordCoverage(plan) : CoverageDelta();
  for (const CommandFeature& new_feature : coverage_delta.new_features)
    host_.ReportNewFeature(new_feature.command, new_feature.feature);
  if (!generated_input) return has_passed;

  if (has_passed || verdict.failure.element) {
    for (const uint64_t kernel_fingerprint : generated_input->new_kernels)
      host_.ReportNewKernel(kernel_fingerprint);
  }
  const std::vector<size_t> new_edges =
      has_passed ? edge_coverage_.CollectNewEdges() : std::vector<size_t>();
  if (corpus_) corpus_->SaveScenario(input, coverage_delta.new_features, new_edges);
  prefetcher_.RecordExecutionTime({generated_input->target, generated_input->compile_counts,
                                   end_time - pending_input->start_time,
                                   coverage_delta.new_counter_count + new_edges.size()});
  return has_passed;
}

}  // namespace clobber

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned int) {
  const std::string parent(data, data + size);
  return clobber::WriteNextInput(parent, {}, data, max_size);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* first_parent, size_t first_parent_size,
                                            const uint8_t* second_parent, size_t second_parent_size,
                                            uint8_t* output, size_t max_size, unsigned int) {
  return clobber::WriteNextInput({reinterpret_cast<const char*>(first_parent), first_parent_size},
                                 {reinterpret_cast<const char*>(second_parent), second_parent_size},
                                 output, max_size);
}
