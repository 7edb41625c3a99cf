#include "reduce/reduce_programs.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "reduce/candidates.h"
#include "reduce/feature_roles.h"
#include "reduce/reduce_kernel.h"
#include "reduce/reduce_kernel_scenario.h"
#include "reduce/scenario_edits.h"

namespace clobber {
namespace {

void EnumerateProgramEdits(const Scenario& scenario, size_t program_index,
                           absl::FunctionRef<EditDecision(const ProgramEdit&)> evaluate_edit) {
  const DeclareProgram program = *scenario.statements[program_index].GetCommand<DeclareProgram>();
  std::vector<Name> used_kernel_names;
  for (const Statement& statement : scenario.statements) {
    const auto* kernel = statement.GetCommand<DeclareKernel>();
    if (kernel && kernel->program == program.name) used_kernel_names.push_back(kernel->function);
  }
  ReduceProgram(program.source, used_kernel_names, evaluate_edit);
}

bool HaveSameBytes(const Expectation& a, const Expectation& b) {
  return a.bytes.size() == b.bytes.size() &&
         std::memcmp(a.bytes.data(), b.bytes.data(), a.bytes.size()) == 0;
}

const Expectation* FindFailedExpectation(const Failure& failure, const ExecutionPlan& plan) {
  if (!failure.element) return nullptr;
  const auto expectation = std::ranges::find(plan.expectations, Name(failure.element->object),
                                             &Expectation::object_name);
  return expectation == plan.expectations.end() ? nullptr : &*expectation;
}

// Returns true if plans `a` and `b` expect the same contents in the object of `failure.element`.
bool HaveSameExpectedObject(const Failure& failure, const ExecutionPlan& a,
                            const ExecutionPlan& b) {
  const Expectation *expectation_a = FindFailedExpectation(failure, a),
                    *expectation_b = FindFailedExpectation(failure, b);
  return expectation_a && expectation_b && HaveSameBytes(*expectation_a, *expectation_b);
}

// Like HaveSameExpectedObject(), but compares only the aligned 4 bytes that contain the first
// mismatch.
bool HaveSameExpectedValue(const Failure& failure, const ExecutionPlan& a, const ExecutionPlan& b) {
  const Expectation *expectation_a = FindFailedExpectation(failure, a),
                    *expectation_b = FindFailedExpectation(failure, b);
  if (!expectation_a || !expectation_b) return false;
  const size_t begin = failure.element->offset / 4 * 4,
               end = std::min(begin + 4, expectation_a->bytes.size());
  return begin < end && end <= expectation_b->bytes.size() &&
         std::memcmp(expectation_a->bytes.data() + begin, expectation_b->bytes.data() + begin,
                     end - begin) == 0;
}

FeatureSet CollectPlanFeatures(const ExecutionPlan& plan) {
  FeatureSet features;
  for (const FeatureSet& statement_features : plan.features)
    features.AddFeatures(statement_features);
  return features;
}

// Builds dominate reduction time, so few edits get their own build:
// - A low-risk edit is accepted speculatively and tested together with later edits. If the failure
//   then no longer reproduces, bisection finds the responsible edit.
// - An edit that removes all the features that an earlier rejected edit removed is rejected.
class ProgramReducer {
 public:
  ProgramReducer(ReductionOracle& oracle, size_t program_index,
                 ProgramReductionState& reduction_state)
      : oracle_(oracle), program_index_(program_index), reduction_state_(reduction_state) {
    const FailingCase& best_case = oracle.GetBestCase();
    plan_without_launches_ =
        oracle.MakeCandidatePlan(RemoveStatementsIf(best_case.scenario, [&best_case](size_t i) {
          return best_case.scenario.statements[i].IsCommand<Launch>();
        }));
    if (plan_without_launches_ &&
        HaveSameExpectedObject(best_case.failure, *plan_without_launches_, best_case.plan))
      plan_without_launches_.reset();
  }

  // The same decisions produce the same edits, so backtracking replays them from the start.
  void RunReduction() {
    const Scenario initial_scenario = oracle_.GetBestScenario();
    for (bool is_verified = false; !is_verified;) {
      size_t decision_index = 0;
      needs_restart_ = false;
      EnumerateProgramEdits(initial_scenario, program_index_, [&](const ProgramEdit& edit) {
        if (decision_index++ < decisions_.size()) return decisions_[decision_index - 1];
        const EditDecision decision = EvaluateEdit(edit);
        if (decision != EditDecision::kStop) decisions_.push_back(decision);
        return decision;
      });
      is_verified = !needs_restart_ && VerifySpeculativeEdits();
    }
  }

 private:
  struct SpeculativeEdit {
    size_t decision_index;
    Scenario scenario;
    ExecutionPlan plan;
  };

  // Tests the speculative edits. If the failure no longer reproduces, reverts the first bad
  // decision and all later ones, and returns false.
  bool VerifySpeculativeEdits() {
    const std::vector<SpeculativeEdit> unverified_edits = std::exchange(speculative_edits_, {});
    if (unverified_edits.empty() || oracle_.TryAcceptCandidate(unverified_edits.back().scenario))
      return true;
    const auto first_bad_edit = std::partition_point(
        unverified_edits.begin(), unverified_edits.end() - 1,
        [this](const SpeculativeEdit& edit) { return oracle_.TryAcceptCandidate(edit.scenario); });
    decisions_.resize(first_bad_edit->decision_index);
    decisions_.push_back(EditDecision::kRejected);
    reduction_state_.edits_per_build = std::max<size_t>(1, reduction_state_.edits_per_build / 4);
    needs_restart_ = true;
    return false;
  }

  bool MatchesRejectedEdit(const FeatureSet& current_features,
                           const ProgramReductionState::RejectedEdit& edit) const {
    return absl::c_any_of(
        reduction_state_.rejected_edits,
        [&](const ProgramReductionState::RejectedEdit& rejected_edit) {
          // Features that have since been removed were not required.
          const auto remaining_count = absl::c_count_if(
              rejected_edit.removed_features,
              [&](Feature feature) { return current_features.HasFeature(feature); });
          return remaining_count > 0 &&
                 rejected_edit.preserves_expected_value >= edit.preserves_expected_value &&
                 remaining_count ==
                     absl::c_count_if(rejected_edit.removed_features, [&](Feature feature) {
                       return edit.removed_features.HasFeature(feature);
                     });
        });
  }

  EditDecision EvaluateEdit(const ProgramEdit& edit) {
    if (oracle_.IsTimeExpired()) return EditDecision::kStop;
    const FailingCase& best_case = oracle_.GetBestCase();
    const ExecutionPlan& previous_plan =
        speculative_edits_.empty() ? best_case.plan : speculative_edits_.back().plan;
    std::optional<Scenario> edited_scenario = ApplyProgramEdit(
        speculative_edits_.empty() ? best_case.scenario : speculative_edits_.back().scenario,
        program_index_, edit, oracle_.GetDevice());
    std::optional<ExecutionPlan> plan =
        edited_scenario ? oracle_.MakeCandidatePlan(*edited_scenario) : std::nullopt;
    // A kernel that no longer writes the wrong object cannot reproduce the failure, so skip the
    // build.
    if (!plan || (plan_without_launches_ &&
                  HaveSameExpectedObject(best_case.failure, *plan_without_launches_, *plan)))
      return EditDecision::kRejected;

    const FeatureSet current_features = CollectPlanFeatures(previous_plan),
                     edited_features = CollectPlanFeatures(*plan);
    ProgramReductionState::RejectedEdit edit_summary{
        .preserves_expected_value = edit.recording_program ||
                                    HaveSameExpectedValue(best_case.failure, previous_plan, *plan)};
    for (const Feature feature : current_features) {
      if (!edited_features.HasFeature(feature))
        edit_summary.removed_features.AddFeature(feature.key, feature.value);
    }
    if (MatchesRejectedEdit(current_features, edit_summary)) return EditDecision::kRejected;
    // An edit that changes no expected result is not low-risk, as it may affect a compiler bug.
    const bool affects_only_other_objects =
        HaveSameExpectedObject(best_case.failure, previous_plan, *plan) &&
        !std::ranges::equal(previous_plan.expectations, plan->expectations, HaveSameBytes);
    const bool is_low_risk =
        affects_only_other_objects ||
        (!edit.recording_program &&
         (best_case.failure.element
              ? edit_summary.preserves_expected_value &&
                    absl::c_all_of(edit_summary.removed_features, IsCommonConstruct)
              : edit_summary.removed_features.size() == 0));
    if (is_low_risk && speculative_edits_.size() + 1 < reduction_state_.edits_per_build) {
      speculative_edits_.push_back(
          {decisions_.size(), *std::move(edited_scenario), *std::move(plan)});
      return EditDecision::kAccepted;
    }
    if (oracle_.TryAcceptCandidate(*edited_scenario)) {
      reduction_state_.edits_per_build += speculative_edits_.size() + is_low_risk;
      speculative_edits_.clear();
      return EditDecision::kAccepted;
    }
    if (!VerifySpeculativeEdits()) return EditDecision::kStop;
    reduction_state_.rejected_edits.push_back(std::move(edit_summary));
    return EditDecision::kRejected;
  }

  ReductionOracle& oracle_;
  const size_t program_index_;
  ProgramReductionState& reduction_state_;
  std::optional<ExecutionPlan>
      plan_without_launches_;  // set only if the launches change the wrong object
  std::vector<EditDecision> decisions_;
  std::vector<SpeculativeEdit>
      speculative_edits_;  // accepted since the oracle's best case, the last one tested
  bool needs_restart_ = false;
};

}  // namespace

void StripPrograms(ReductionOracle& oracle) {
  Scenario stripped_scenario = oracle.GetBestScenario();
  for (size_t i = 0; i < stripped_scenario.statements.size(); ++i) {
    auto* program = stripped_scenario.statements[i].GetCommand<DeclareProgram>();
    // A compiler failure may be caused by any kernel.
    if (!program ||
        std::ranges::none_of(stripped_scenario.statements, &Statement::IsCommand<Launch>))
      continue;
    // The first edit removes the unused kernels, and the second the code that only they used.
    int edit_count = 0;
    EnumerateProgramEdits(stripped_scenario, i, [&](const ProgramEdit& edit) {
      const bool has_same_feature_counts =
          absl::c_all_of(edit.program->kernels, [&](const clc::Kernel& kernel) {
            return absl::c_any_of(program->source->kernels, [&](const clc::Kernel& old_kernel) {
              return old_kernel.name == kernel.name &&
                     old_kernel.features.size() == kernel.features.size();
            });
          });
      if (++edit_count > 2 || !has_same_feature_counts || !edit.kernel.empty())
        return EditDecision::kStop;
      program->source = edit.program;
      return EditDecision::kAccepted;
    });
  }
  Scenario default_options_scenario = stripped_scenario;
  for (size_t i = default_options_scenario.statements.size(); i-- > 0;) {
    auto* program = default_options_scenario.statements[i].GetCommand<DeclareProgram>();
    if (!program) continue;
    *program = {program->name, program->source, program->standard};
    const LanguageStandard standard = std::exchange(program->standard, LanguageStandard::kDefault);
    if (!oracle.MakeCandidatePlan(default_options_scenario)) program->standard = standard;
    EnumerateSamplerArgumentCandidates(Scenario(default_options_scenario), i,
                                       [&](const Scenario& candidate) {
                                         if (oracle.MakeCandidatePlan(candidate))
                                           default_options_scenario = candidate;
                                         return true;
                                       });
  }
  if (!oracle.TryAcceptCandidate(default_options_scenario))
    oracle.TryAcceptCandidate(stripped_scenario);
}

void TestSimilarPrograms(ReductionOracle& oracle, const Predicate& predicate) {
  constexpr int kMaxBuildCount = 3;
  const Scenario& scenario = oracle.GetBestScenario();
  const FeatureSet features = CollectPlanFeatures(oracle.GetBestCase().plan);
  FeatureSet tested_features;
  int build_count = 0;
  for (size_t i = 0; i < scenario.statements.size(); ++i) {
    if (!scenario.statements[i].IsCommand<DeclareProgram>()) continue;
    EnumerateProgramEdits(scenario, i, [&](const ProgramEdit& edit) {
      if (build_count == kMaxBuildCount || oracle.IsTimeExpired()) return EditDecision::kStop;
      const std::optional<Scenario> candidate =
          ApplyProgramEdit(scenario, i, edit, oracle.GetDevice());
      const std::optional<ExecutionPlan> plan =
          candidate ? oracle.MakeCandidatePlan(*candidate) : std::nullopt;
      if (!plan || !FindPredicateMatch(*plan, {&predicate, 1})) return EditDecision::kRejected;
      const FeatureSet remaining_features = CollectPlanFeatures(*plan);
      const size_t tested_count = tested_features.size();
      for (const Feature feature : features) {
        if (!remaining_features.HasFeature(feature) &&
            GetFeatureRole(feature) != FeatureRole::kIncidental)
          tested_features.AddFeature(feature.key, feature.value);
      }
      if (tested_features.size() > tested_count) {
        ++build_count;
        oracle.TestCandidate(*candidate);
      }
      return EditDecision::kRejected;
    });
  }
}

bool ReducePrograms(ReductionOracle& oracle, ProgramReductionState& reduction_state) {
  const Scenario original_scenario = oracle.GetBestScenario();
  for (size_t i = 0; i < oracle.GetBestScenario().statements.size(); ++i) {
    if (oracle.GetBestScenario().statements[i].IsCommand<DeclareProgram>())
      ProgramReducer(oracle, i, reduction_state).RunReduction();
  }
  return oracle.GetBestScenario() != original_scenario;
}

}  // namespace clobber
