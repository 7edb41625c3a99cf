// Each submitted edit costs a driver build, so the search minimizes their number. The parser and a
// cost function reject most candidates without a build. Code that an edit leaves unused is removed
// in the same edit. Edits that usually succeed are batched. A rejected edit is not resubmitted
// until the text that it replaces has changed.
#include "reduce/reduce_kernel.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "reduce/reduce_kernel_rules.h"

namespace clobber {
namespace source_rules {
namespace {

using SharedProgram = std::shared_ptr<const clc::Program>;

struct ReductionPass {
  std::function<Edits(const clc::TranslationUnit&)> generate_edits;
  bool is_batched;  // most edits succeed, and they are not mutually exclusive
  bool is_retried;  // rejected edits are retried each round, as other edits may enable them
};
const ReductionPass kPasses[] = {
    {RemoveDeadCode, true, true},
    {RemoveStatements, true, true},
    {UnwrapStatements, false, true},
    {InlineFunctions, false, false},
    {RemoveQualifiers, true, false},
    {SimplifyExpressions, false, false},
    {InlineVariables, false, false},
    {ScalarizeAggregates, false, false},
    {SimplifyTypes, false, true},
    {RecordExpressions, false, false},
    {SimplifyOperators, false, false},
    {SimplifyLeaves, false, false},
    {RemoveInitializerElements, false, false},
    {RemoveUnusedMembers, true, false},
    {RemoveUnusedParameters, true, false},
};

size_t GetTokenWeight(const clc::Token& token) {
  constexpr size_t kBaseWeight = 100;
  const absl::string_view text = token.text;
  if (text == "(" || text == ")") return 0;
  if (token.kind == clc::Token::Kind::kSymbol)
    return kBaseWeight + (text[0] == '+' ? 0 : text.size());
  const std::optional<clc::Type> type = clc::FindBuiltinType(text);
  if (!type) return kBaseWeight + text.size() + (text == "1" ? 1 : 0);
  // Scalar enumerators are ordered simplest first.
  return kBaseWeight + static_cast<size_t>(type->value.scalar) + 2 * type->value.width;
}

// Returns (feature count, token weight). Features determine titles, so they are compared first.
// Every submitted edit has a lower cost than the last accepted program.
std::pair<size_t, size_t> GetProgramCost(const clc::Program& program) {
  std::pair<size_t, size_t> cost;
  cost.first = clc::CollectProgramFeatures(program).size();
  for (const clc::Kernel& kernel : program.kernels) cost.first += kernel.features.size();
  for (const clc::Token& token : clc::TokenizeSource(program.text))
    cost.second += GetTokenWeight(token);
  return cost;
}

SharedProgram ParseSplicedProgram(const clc::Program& program, const std::vector<Splice>& splices) {
  const clc::Extent full_extent{0, static_cast<uint32_t>(program.text.size())};
  return clc::ParseProgram(ApplySplices(program.text, full_extent, splices)).value_or(nullptr);
}

bool OverlapsSplices(const std::vector<Splice>& selected_splices, const Edit& edit) {
  return absl::c_any_of(edit.splices, [&](const Splice& a) {
    return absl::c_any_of(selected_splices, [&](const Splice& b) {
      return a.extent.begin < b.extent.end && b.extent.begin < a.extent.end;
    });
  });
}

SharedProgram EliminateDeadCode(SharedProgram program) {
  while (program) {
    std::vector<Splice> splices;
    for (const Edit& edit : RemoveDeadCode(*program->unit)) splices.append_range(edit.splices);
    SharedProgram reduced_program =
        splices.empty() ? nullptr : ParseSplicedProgram(*program, splices);
    if (!reduced_program || reduced_program->text == program->text) break;
    program = std::move(reduced_program);
  }
  return program;
}

const clc::Kernel* FindKernelByName(const clc::Program& program, Name name) {
  const auto kernel = std::ranges::find(program.kernels, name, &clc::Kernel::name);
  return kernel == program.kernels.end() ? nullptr : &*kernel;
}

class SourceReducer {
 public:
  SourceReducer(SharedProgram program, absl::Span<const Name> used_kernel_names,
                absl::FunctionRef<EditDecision(const ProgramEdit&)> evaluate_edit)
      : program_(std::move(program)),
        used_kernel_names_(used_kernel_names),
        evaluate_edit_(evaluate_edit) {}

  void RunPasses() {
    RunPass({[&](const clc::TranslationUnit& unit) {
               return RemoveUnusedKernels(unit, used_kernel_names_);
             },
             true});
    // The failure may depend on dead code, as a compiler crash can.
    const SharedProgram live_program = EliminateDeadCode(program_);
    use_dead_code_elimination_ = live_program == program_ || SubmitEdit({live_program});
    for (bool is_changed = true; is_changed && !is_stopped_;) {
      is_changed = false;
      for (const ReductionPass& pass : kPasses) is_changed |= RunPass(pass);
    }
    const SharedProgram renamed_program =
        ParseSplicedProgram(*program_, RenameIdentifiers(*program_->unit).splices);
    if (renamed_program && renamed_program->text != program_->text) SubmitEdit({renamed_program});
  }

 private:
  struct Candidate {
    Edit edit;
    std::string key;  // identifies the edit, also after other edits are applied
  };

  std::vector<Candidate> GenerateCandidates(
      const ReductionPass& pass, const absl::flat_hash_set<std::string>& rejected_keys) const {
    std::vector<Candidate> candidates;
    absl::flat_hash_map<std::string, int> key_counts;
    for (Edit& edit : pass.generate_edits(*program_->unit)) {
      std::string key;
      for (const Splice& splice : edit.splices) {
        absl::StrAppend(&key, program_->unit->GetSourceText(splice.extent), "\n", splice.text,
                        "\n");
      }
      const int occurrence_index = key_counts[key]++;
      absl::StrAppend(&key, occurrence_index);
      if (!rejected_keys.contains(key)) candidates.push_back({std::move(edit), std::move(key)});
    }
    return candidates;
  }

  // Returns true if an edit was accepted.
  bool RunPass(const ReductionPass& pass) {
    absl::flat_hash_set<std::string> pass_rejected_keys;
    absl::flat_hash_set<std::string>& rejected_keys =
        pass.is_retried ? pass_rejected_keys : rejected_keys_;
    bool is_changed = false;
    std::vector<Candidate> candidates = GenerateCandidates(pass, rejected_keys);
    size_t batch_size = pass.is_batched ? candidates.size() : 1;
    for (size_t candidate_index = 0; candidate_index < candidates.size() && !is_stopped_;) {
      Edit edit = candidates[candidate_index].edit;
      size_t merged_count = 1;
      for (size_t i = candidate_index + 1; i < candidates.size() && merged_count < batch_size;
           ++i) {
        const std::vector<Splice>& extra_splices = candidates[i].edit.splices;
        if (OverlapsSplices(edit.splices, candidates[i].edit)) continue;
        edit.splices.append_range(extra_splices);
        ++merged_count;
      }
      const std::optional<ProgramEdit> program_edit = MakeProgramEdit(edit);
      if (program_edit && SubmitEdit(*program_edit)) {
        is_changed = true;
        candidates = GenerateCandidates(pass, rejected_keys);
        candidate_index = 0;
      } else if (merged_count > 1) {
        batch_size = merged_count / 2;
      } else {
        if (program_edit) rejected_keys.insert(candidates[candidate_index].key);
        ++candidate_index;
        if (pass.is_batched) batch_size = candidates.size() - candidate_index;
      }
    }
    return is_changed;
  }

  // Returns nullopt unless `edit` produces a valid program with a lower cost.
  std::optional<ProgramEdit> MakeProgramEdit(const Edit& edit) const {
    ProgramEdit program_edit{ParseSplicedProgram(*program_, edit.splices)};
    if (use_dead_code_elimination_) program_edit.program = EliminateDeadCode(program_edit.program);
    if (!program_edit.program ||
        GetProgramCost(*program_edit.program) >= GetProgramCost(*program_)) {
      return std::nullopt;
    }
    for (const clc::Kernel& old_kernel : program_->kernels) {
      const clc::Kernel* new_kernel = FindKernelByName(*program_edit.program, old_kernel.name);
      if (!new_kernel || new_kernel->parameters.size() == old_kernel.parameters.size()) continue;
      if (!program_edit.kernel.empty()) return std::nullopt;
      program_edit.kernel = old_kernel.name;
      for (size_t i = 0; i < old_kernel.parameters.size(); ++i) {
        if (!std::ranges::contains(new_kernel->parameters, old_kernel.parameters[i].name,
                                   &clc::Parameter::name)) {
          program_edit.removed_parameters.push_back(static_cast<int>(i));
        }
      }
    }
    if (edit.recording_splices.empty()) return program_edit;
    program_edit.recording_program = ParseSplicedProgram(*program_, edit.recording_splices);
    if (!program_edit.recording_program || used_kernel_names_.empty()) return std::nullopt;
    return program_edit;
  }

  bool SubmitEdit(const ProgramEdit& program_edit) {
    if (is_stopped_ || !submitted_sources_.insert(program_edit.program->text).second) return false;
    const EditDecision decision = evaluate_edit_(program_edit);
    is_stopped_ = decision == EditDecision::kStop;
    if (decision == EditDecision::kAccepted) program_ = program_edit.program;
    return decision == EditDecision::kAccepted;
  }

  SharedProgram program_;
  absl::Span<const Name> used_kernel_names_;
  absl::FunctionRef<EditDecision(const ProgramEdit&)> evaluate_edit_;
  bool use_dead_code_elimination_ = false;
  bool is_stopped_ = false;
  absl::flat_hash_set<std::string> rejected_keys_;
  absl::flat_hash_set<std::string> submitted_sources_;
};

}  // namespace
}  // namespace source_rules

void ReduceProgram(std::shared_ptr<const clc::Program> program,
                   absl::Span<const Name> used_kernel_names,
                   absl::FunctionRef<EditDecision(const ProgramEdit&)> evaluate_edit) {
  source_rules::SourceReducer(std::move(program), used_kernel_names, evaluate_edit).RunPasses();
}

}  // namespace clobber
