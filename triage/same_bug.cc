#include "triage/same_bug.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "reduce/candidates.h"
#include "reduce/feature_roles.h"
#include "reduce/neutralize.h"
#include "reduce/reduce.h"
#include "reduce/symptoms.h"
#include "scenario/fields.h"

namespace clobber {
namespace {

// A swapped scenario that fails may cost a process or a timeout.
constexpr int kMaxSwapReplayCount = 6;

std::string NumberTitle(const std::string& title, size_t number) {
  return absl::StrCat(title, " (", number, ")");
}

bool DescribesTitle(const KnownBug& bug, const std::string& title, const Failure& failure) {
  return bug.is_listed ? bug.entry.DescribesBug(GetTitledFailure(title, failure))
                       : bug.entry.MatchesTitle(title);
}

bool IsMiscompile(const Failure& failure) {
  return failure.element && failure.blamed_command.keyword == "launch"_name;
}

bool MatchesPredicate(const ExecutionPlan& plan, const Predicate& predicate) {
  return FindPredicateMatch(plan, {&predicate, 1}).has_value();
}

bool IsLayoutKey(Name key) { return GetFeatureRole({key}) == FeatureRole::kLayout; }

// A wrong offset or pitch shows with several rows, or with an origin, or with another pitch.
// Returns `predicate` without such sizes if it tests a layout feature of a host command, and else
// nullopt.
std::optional<Predicate> RelaxLayoutPredicate(Predicate predicate) {
  bool has_layout_clause = false;
  for (Pattern& pattern : predicate.patterns) {
    has_layout_clause |= std::ranges::any_of(pattern.clauses, IsLayoutKey, &Clause::key);
    std::erase_if(pattern.clauses, [](const Clause& clause) {
      return GetFeatureRole({clause.key}) == FeatureRole::kIncidental;
    });
  }
  if (!has_layout_clause || IsKernelPredicate(predicate)) return std::nullopt;
  return predicate;
}

// Returns true if `key` selects a format, a type or a mode.
bool IsEnumFieldKey(Name key) {
  return key != "invalid"_name &&
         std::ranges::any_of(GetCommandSpecs(), [key](const CommandSpec& spec) {
           return std::ranges::any_of(spec.fields, [&](const Field& field) {
             return field.key == key &&
                    std::holds_alternative<EnumRef>(field.GetReference(spec.default_statement));
           });
         });
}

// Returns the keys of the features that `reduced_case` needs, other than formats, types and the
// order of commands.
std::vector<Name> CollectRequiredKeys(const FailingCase& reduced_case,
                                      const std::vector<size_t>& trigger_indices) {
  std::vector<Name> keys;
  for (const size_t i : trigger_indices) {
    for (const Feature feature : SelectSignificantFeatures(reduced_case.plan.script.statements[i],
                                                           reduced_case.plan.features[i])) {
      const FeatureRole role = GetFeatureRole(feature);
      // Reduction replaces each operator whose kind is irrelevant by +.
      if ((role == FeatureRole::kLayout || role == FeatureRole::kEssential) &&
          !IsEnumFieldKey(feature.key) && feature.key != "operator +"_name)
        keys.push_back(feature.key);
    }
  }
  return keys;
}

// Enumerates the scenarios that differ from `scenario` in one command, format or type.
void EnumerateSwapCandidates(const Scenario& scenario, const DeviceModel& device,
                             CandidateCallback try_candidate) {
  for (size_t index = 0; index < scenario.statements.size(); ++index) {
    if (EnumerateReplacementCandidates(scenario, index, device, try_candidate)) return;
    for (const Field& field : GetCommandSpec(scenario.statements[index]).fields) {
      const FieldRef value = field.GetReference(scenario.statements[index]);
      const EnumRef* choice = std::get_if<EnumRef>(&value);
      if (!choice || field.key == "invalid"_name) continue;
      for (size_t value_index = 0; value_index < choice->enum_names.size(); ++value_index) {
        if (value_index != *choice->value &&
            EnumerateEnumValueCandidates(scenario, index, field, value_index, try_candidate))
          return;
      }
    }
  }
}

// Returns true if `plan` has the trigger of a crash or hang that is not of `expected_kind`.
bool MatchesOtherFatalBug(const ExecutionPlan& plan, FailureKind expected_kind,
                          absl::Span<const KnownBug> known_bugs) {
  return std::ranges::any_of(known_bugs, [&](const KnownBug& bug) {
    return (bug.kind == FailureKind::kCrash || bug.kind == FailureKind::kHang) &&
           bug.kind != expected_kind && FindPredicateMatch(plan, bug.entry.predicates);
  });
}

std::optional<Scenario> DisableOptimization(Scenario scenario) {
  for (Statement& statement : scenario.statements) {
    if (auto* program = statement.GetCommand<DeclareProgram>()) program->is_unoptimized = true;
  }
  return scenario;
}

std::optional<Scenario> UseSingleItemGroups(Scenario scenario) {
  for (Statement& statement : scenario.statements) {
    auto* launch = statement.GetCommand<Launch>();
    for (int i = 0; launch && i < GetDimensionCount(*launch); ++i) launch->local_size[i] = 1;
  }
  return scenario;
}

}  // namespace

void MakeFindingDistinct(absl::Span<const KnownBug> known_bugs, Finding& finding) {
  const auto has_known_title = [&](const std::string& title) {
    return std::ranges::any_of(known_bugs, [&](const KnownBug& bug) {
      return DescribesTitle(bug, title, finding.failure);
    });
  };
  const size_t shared_key_count =
      std::erase_if(finding.signature.keys, [&](const std::string& key) {
        return std::ranges::any_of(known_bugs, [&](const KnownBug& bug) {
          return bug.FindSharedKey({{key}}, finding.failure).has_value();
        });
      });
  if (shared_key_count == 0 && !has_known_title(finding.title)) return;
  size_t number = 2;
  while (number <= known_bugs.size() && has_known_title(NumberTitle(finding.title, number)))
    ++number;
  std::erase(finding.signature.keys, MakeFeaturesKey(finding.title));
  finding.title = NumberTitle(finding.title, number);
  finding.signature.AddKey(MakeFeaturesKey(finding.title));
}

bool IsForbiddenPlan(const ExecutionPlan& plan, absl::Span<const KnownBug> known_bugs) {
  return std::ranges::any_of(known_bugs, [&plan](const KnownBug& bug) {
    return bug.IsSkipped() && FindPredicateMatch(plan, bug.entry.predicates);
  });
}

std::optional<Failure> BugComparator::ReplayIfPermitted(const Scenario& scenario, int round_count) {
  const absl::StatusOr<ExecutionPlan> plan = MakePlan(scenario, device_);
  if (!plan.ok() || IsForbiddenPlan(*plan, known_bugs_) || replayer_.IsStopRequested())
    return std::nullopt;
  Verdict verdict = replayer_.ReplayScenario(scenario, Replayer::ProcessPolicy::kAny, round_count);
  if (verdict.outcome != Outcome::kFail) return std::nullopt;
  return std::move(verdict.failure);
}

const std::optional<Failure>& BugComparator::ReplayKnownBug(size_t bug_index) {
  const auto [entry, is_new] = failures_by_bug_index_.try_emplace(bug_index);
  if (is_new) entry->second = ReplayIfPermitted(*known_bugs_[bug_index].entry.scenario, 4);
  return entry->second;
}

std::optional<ExecutionPlan> BugComparator::MakeBugPlan(const KnownBug& bug) const {
  if (!bug.entry.scenario) return std::nullopt;
  absl::StatusOr<ExecutionPlan> plan = MakePlan(*bug.entry.scenario, device_);
  return plan.ok() ? std::optional(*std::move(plan)) : std::nullopt;
}

bool BugComparator::HasAllFeatureKeys(const KnownBug& bug, const std::vector<Name>& keys) const {
  std::vector<Name> bug_keys;
  for (const Predicate& predicate : bug.entry.predicates) {
    for (const Pattern& pattern : predicate.patterns) {
      for (const Clause& clause : pattern.clauses) bug_keys.push_back(clause.key);
    }
  }
  if (const std::optional<ExecutionPlan> plan = MakeBugPlan(bug)) {
    for (const FeatureSet& features : plan->features) {
      for (const Feature feature : features) bug_keys.push_back(feature.key);
    }
  }
  return std::ranges::all_of(keys, [&](Name key) { return std::ranges::contains(bug_keys, key); });
}

bool BugComparator::IsDifferentMiscompile(size_t bug_index, const FailingCase& failing_case,
                                          int round_count) {
  const KnownBug& bug = known_bugs_[bug_index];
  if (!IsMiscompile(failing_case.failure) || bug.kind != FailureKind::kWrongResult ||
      bug.IsFlaky() || bug.IsSkipped() || round_count > 1 ||
      !std::ranges::all_of(bug.entry.predicates, IsKernelPredicate))
    return false;
  const std::optional<ExecutionPlan> bug_plan = MakeBugPlan(bug);
  if (!bug_plan || IsForbiddenPlan(*bug_plan, known_bugs_)) return false;
  const std::optional<Failure>& bug_failure = ReplayKnownBug(bug_index);
  // A finding of this campaign exists on this driver, even if it does not fail in this process.
  if (!bug_failure) return bug.is_listed;
  if (IsZeroSignMismatch(*bug_failure) && !IsZeroSignMismatch(failing_case.failure) &&
      std::ranges::any_of(bug.entry.predicates, [](const Predicate& predicate) {
        return !GetRareFeatureKeys(predicate).empty();
      }))
    return true;
  // A rare feature identifies a bug. Common ones do not, so the responses to changes must agree.
  if (std::ranges::any_of(bug_plan->features, [](const FeatureSet& features) {
        return std::ranges::any_of(features, IsRareFeature);
      }))
    return false;
  return CompareResponses(bug, failing_case.scenario) == ResponseComparison::kDifferent;
}

BugComparator::ResponseComparison BugComparator::CompareResponses(const KnownBug& bug,
                                                                  const Scenario& scenario) {
  using ScenarioChange = std::optional<Scenario> (*)(Scenario);
  ResponseComparison comparison = ResponseComparison::kInconclusive;
  for (const ScenarioChange change_scenario :
       {UseSingleItemGroups, DisableOptimization, MakePointersVolatile}) {
    const std::optional<Scenario> changed_bug_scenario = change_scenario(*bug.entry.scenario);
    const std::optional<Scenario> changed_scenario = change_scenario(scenario);
    if (!changed_bug_scenario || !changed_scenario) continue;
    const bool does_bug_persist = ReplayIfPermitted(*changed_bug_scenario, 1).has_value();
    if (does_bug_persist != ReplayIfPermitted(*changed_scenario, 1).has_value())
      return ResponseComparison::kDifferent;
    // Nearly every bug in synchronization needs two work-items, so that workaround is no evidence.
    if (!does_bug_persist && change_scenario != UseSingleItemGroups)
      comparison = ResponseComparison::kSameWorkaround;
  }
  return comparison;
}

bool BugComparator::HasSameWorkaround(size_t bug_index, const Finding& finding,
                                      const std::vector<Name>& required_keys) {
  const KnownBug& bug = known_bugs_[bug_index];
  std::vector<Name> uncommon_keys = required_keys;
  std::erase_if(uncommon_keys, [](Name key) { return IsCommonConstruct({key}); });
  const std::optional<ExecutionPlan> bug_plan = MakeBugPlan(bug);
  return IsMiscompile(finding.failure) && finding.round_count == 1 &&
         bug.kind == FailureKind::kWrongResult && bug_plan &&
         HasAllFeatureKeys(bug, uncommon_keys) && ReplayKnownBug(bug_index) &&
         CompareResponses(bug, finding.scenario) == ResponseComparison::kSameWorkaround;
}

std::optional<size_t> BugComparator::FindBugByNeutralizing(ReductionOracle& oracle) {
  if (!IsMiscompile(oracle.GetBestCase().failure) || oracle.GetRoundCount() > 1)
    return std::nullopt;
  bool is_isolated = false;
  for (size_t bug_index = 0; bug_index < known_bugs_.size(); ++bug_index) {
    const KnownBug& bug = known_bugs_[bug_index];
    for (const Predicate& predicate : bug.entry.predicates) {
      const std::vector<Name> function_names = GetRareFeatureKeys(predicate);
      if (GetTriggerCost(bug, predicate) != TriggerCost::kKernel || function_names.empty() ||
          !MatchesPredicate(oracle.GetBestCase().plan, predicate))
        continue;
      if (!std::exchange(is_isolated, true)) IsolateFailingKernel(oracle);
      const Scenario candidate = NeutralizeBuiltinCalls(oracle.GetBestScenario(), function_names);
      if (candidate == oracle.GetBestScenario() || !oracle.MakeCandidatePlan(candidate) ||
          oracle.TryAcceptCandidate(candidate))
        continue;
      if (!IsDifferentMiscompile(bug_index, oracle.GetBestCase(), 1) && !oracle.IsTimeExpired())
        return bug_index;
    }
  }
  return std::nullopt;
}

std::optional<VariantOf> BugComparator::FindBugWithSameTrigger(
    const Finding& finding, const ReductionOracle& oracle, const std::vector<Name>& required_keys) {
  const FailingCase& reduced_case = oracle.GetBestCase();
  std::vector<Name> non_layout_keys = required_keys;
  std::erase_if(non_layout_keys, IsLayoutKey);
  for (size_t bug_index = 0; bug_index < known_bugs_.size(); ++bug_index) {
    const KnownBug& bug = known_bugs_[bug_index];
    const auto is_same_trigger = [&](const Predicate& predicate) {
      if (!CanCauseFailure(bug, predicate, finding.failure)) return false;
      if (const std::optional<Predicate> layout_predicate = RelaxLayoutPredicate(predicate);
          layout_predicate && !bug.IsSkipped() &&
          MatchesPredicate(reduced_case.plan, *layout_predicate) &&
          HasAllFeatureKeys(bug, non_layout_keys))
        return true;
      if (!MatchesPredicate(reduced_case.plan, predicate)) return false;
      // A second symptom may need further features to be observable. Without a scenario, the
      // predicate of a host command is the only description of its bug.
      const bool is_other_symptom = bug.kind != finding.failure.kind;
      return (!IsKernelPredicate(predicate) && (is_other_symptom || !bug.entry.scenario)) ||
             HasAllFeatureKeys(bug, required_keys);
    };
    if (std::ranges::any_of(bug.entry.predicates, is_same_trigger) &&
        !IsDifferentMiscompile(bug_index, reduced_case, finding.round_count))
      return VariantOf{bug_index, "passes without the same trigger"};
    // One compiler bug may be reached through different operators and control flow.
    if (!bug.IsSkipped() && FindPredicateMatch(reduced_case.plan, bug.entry.predicates) &&
        !HasAllFeatureKeys(bug, required_keys) &&
        HasSameWorkaround(bug_index, finding, required_keys))
      return VariantOf{bug_index, "passes after the same changes to the kernel"};
  }
  return std::nullopt;
}

std::optional<VariantOf> BugComparator::FindBugBySwapping(const Finding& finding,
                                                          const ReductionOracle& oracle,
                                                          const std::vector<Name>& required_keys) {
  std::vector<size_t> bug_indices;
  for (size_t bug_index = 0; bug_index < known_bugs_.size(); ++bug_index) {
    const KnownBug& bug = known_bugs_[bug_index];
    if (!bug.IsSkipped() && bug.kind &&
        bug.entry.ExpectsFailure(GetFailureIdentity(finding.failure)) &&
        !FindPredicateMatch(oracle.GetBestCase().plan, bug.entry.predicates) &&
        HasAllFeatureKeys(bug, required_keys))
      bug_indices.push_back(bug_index);
  }
  if (bug_indices.empty()) return std::nullopt;
  std::optional<VariantOf> result;
  int replay_count = 0;
  EnumerateSwapCandidates(oracle.GetBestScenario(), device_, [&](const Scenario& candidate) {
    const absl::StatusOr<ExecutionPlan> plan = MakePlan(candidate, device_);
    const auto bug_index = std::ranges::find_if(bug_indices, [&](size_t index) {
      return plan.ok() && FindPredicateMatch(*plan, known_bugs_[index].entry.predicates);
    });
    if (bug_index == bug_indices.end() ||
        MatchesOtherFatalBug(*plan, finding.failure.kind, known_bugs_))
      return replayer_.IsStopRequested();
    const std::optional<Failure> failure = ReplayIfPermitted(candidate, finding.round_count);
    if (failure && oracle.IsSameFailure(*failure))
      result = VariantOf{*bug_index, "also fails with the same format, type or command"};
    return result || ++replay_count == kMaxSwapReplayCount;
  });
  return result;
}

std::optional<VariantOf> BugComparator::FindSpecialCase(const Finding& finding) const {
  const Predicate predicate = RelaxLayoutPredicate(finding.predicate).value_or(finding.predicate);
  if (IsKernelPredicate(predicate) && GetRareFeatureKeys(predicate).empty()) return std::nullopt;
  for (size_t bug_index = 0; bug_index < known_bugs_.size(); ++bug_index) {
    const KnownBug& bug = known_bugs_[bug_index];
    // A listed bug may predate a regression with a wider trigger.
    if (bug.is_listed || !CanCauseFailure(bug, predicate, finding.failure) ||
        (IsMiscompile(finding.failure) && bug.entry.MatchesTitle(finding.title)))
      continue;
    if (const std::optional<ExecutionPlan> plan = MakeBugPlan(bug);
        plan && MatchesPredicate(*plan, predicate))
      return VariantOf{bug_index, "the finding's scenario contains this trigger"};
  }
  return std::nullopt;
}

std::optional<VariantOf> BugComparator::FindSameBug(const Finding& finding,
                                                    const ReductionOracle& oracle,
                                                    const std::vector<size_t>& trigger_indices) {
  const FailingCase& reduced_case = oracle.GetBestCase();
  for (size_t bug_index = 0; bug_index < known_bugs_.size(); ++bug_index) {
    const KnownBug& bug = known_bugs_[bug_index];
    const std::optional<std::string> key = bug.FindSharedKey(finding.signature, finding.failure);
    if (!key && !DescribesTitle(bug, finding.title, finding.failure)) continue;
    // A wildcard pattern covers more than the bug of the entry's scenario.
    if (bug.entry.MatchesTitle(NumberTitle(finding.title, 0)) ||
        !IsDifferentMiscompile(bug_index, reduced_case, finding.round_count))
      return VariantOf{bug_index, key ? "same " + *key : "same title"};
  }
  const std::vector<Name> required_keys = CollectRequiredKeys(reduced_case, trigger_indices);
  return FindBugWithSameTrigger(finding, oracle, required_keys).or_else([&] {
    return FindBugBySwapping(finding, oracle, required_keys);
  });
}

}  // namespace clobber
