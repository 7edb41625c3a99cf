// Generalizes the features of a reduced scenario into a predicate, using other scenarios with the
// same failure.
#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "reduce/candidates.h"
#include "reduce/feature_roles.h"
#include "reduce/scenario_edits.h"
#include "scenario/text.h"
#include "triage/trigger.h"

namespace clobber {
namespace {

// Returns true if the size or offset in `feature` is below 256 (below 8 for rows, slices and local
// size). Such values are omitted from the predicate.
bool IsSmallMagnitude(Feature feature) {
  if (!IsMagnitudeName(feature.value) || GetFeatureRole(feature) > FeatureRole::kLayout)
    return false;
  return !MatchesFeatureValue(feature.value,
                              GetMagnitudeName(GetFeatureSpec(feature).is_count ? 8 : 256));
}

bool IsEssentialClause(const Clause& clause) {
  return GetFeatureRole({clause.key, clause.values[0]}) == FeatureRole::kEssential;
}
bool IsLayoutClause(const Clause& clause) {
  return GetFeatureRole({clause.key}) == FeatureRole::kLayout;
}

// Drivers validate a wait list in one function, often shared by all commands.
Pattern MakeWaitListPattern(const Statement& statement, const Failure& failure) {
  Clause clause{"invalid"_name};
  for (const InvalidArgumentKind invalid_argument : GetEnumValues<InvalidArgumentKind>()) {
    if (IsInvalidWaitListKind(invalid_argument))
      clause.values.push_back(GetInternedName(invalid_argument));
  }
  const bool matches_any_command =
      statement.IsCommand<Marker>() || failure.kind == FailureKind::kCrash;
  return {matches_any_command ? GetWildcardCommand() : GetCommandSpec(statement).keyword, {clause}};
}

// Holds one pattern per trigger statement, keyed by line number.
class PredicateGeneralizer {
 public:
  PredicateGeneralizer(const FailingCase& reduced_case,
                       const std::vector<size_t>& trigger_indices) {
    const std::vector<Statement>& statements = reduced_case.plan.script.statements;
    // A user event only makes a race deterministic; the bug is the same without it.
    const bool is_blocking_violation =
        reduced_case.failure.kind == FailureKind::kWrongOrder &&
        statements[reduced_case.failure.statement_index].IsCommand<AssertBlocked>();
    const auto is_setup_statement = [&](size_t i) {
      return statements[i].IsCommand<SetArguments>() ||
             (IsPlaceholderCommand(statements[i]) &&
              statements[i].GetCommand<EnqueuedCommand>()->wait_list.empty());
    };
    const bool has_significant_command = absl::c_any_of(trigger_indices, [&](size_t i) {
      return statements[i].GetCommand<EnqueuedCommand>() && !is_setup_statement(i);
    });
    for (const size_t i : trigger_indices) {
      if (has_significant_command && is_setup_statement(i)) continue;
      if (is_blocking_violation &&
          (IsSynchronizationCommand(statements[i]) || statements[i].IsCommand<DeclareUserEvent>()))
        continue;
      Pattern& pattern = patterns_
                             .emplace_back(statements[i].line_number,
                                           Pattern{GetCommandSpec(statements[i]).keyword})
                             .second;
      if (IsInvalidWaitListKind(statements[i].invalid_argument)) {
        pattern = MakeWaitListPattern(statements[i], reduced_case.failure);
        continue;
      }
      for (const Feature feature :
           SelectSignificantFeatures(statements[i], reduced_case.plan.features[i])) {
        if (is_blocking_violation && feature.key == "user_event"_name) continue;
        pattern.clauses.push_back(
            {feature.key,
             {IsSmallMagnitude(feature) || IsTypeFeature(feature) ? Name() : feature.value}});
      }
      if (trigger_indices.size() == 1 && IsWholeObjectRead(statements[i]) &&
          absl::c_any_of(pattern.clauses, IsLayoutClause)) {
        // The driver's layout of this object is wrong, which affects every command.
        pattern.command = GetWildcardCommand();
        std::erase_if(pattern.clauses, [](const Clause& clause) {
          return GetFeatureRole({clause.key}) == FeatureRole::kIncidental;
        });
      } else if (reduced_case.failure.kind == FailureKind::kWrongStatus &&
                 absl::c_any_of(pattern.clauses, IsEssentialClause)) {
        std::erase_if(pattern.clauses, [](const Clause& clause) {
          return GetFeatureRole({clause.key}) <= FeatureRole::kLayout && clause.key != "event"_name;
        });
      } else if (pattern.clauses.size() > 2) {
        std::erase(pattern.clauses, Clause{"size"_name, {Name()}});
      }
    }
  }

  // Widens the patterns to also match `failing_case`, for the statements that it still contains.
  void IncludeFailingCase(const FailingCase& failing_case) {
    std::vector<std::pair<int, Pattern>> kept_patterns;
    for (auto [line, pattern] : patterns_) {
      if (const std::optional<size_t> index = FindStatementByLine(failing_case.scenario, line)) {
        const Pattern original_pattern = pattern;
        WidenPattern(pattern, failing_case.plan.features[*index]);
        // The object must have been accessed by a different statement.
        if (original_pattern.command == GetWildcardCommand() &&
            pattern.clauses.size() < original_pattern.clauses.size())
          pattern = original_pattern;
        if (pattern.command != GetWildcardCommand() &&
            GetCommandSpec(failing_case.scenario.statements[*index]).keyword != pattern.command) {
          pattern.command = GetWildcardCommand();
          std::erase_if(pattern.clauses, [](const Clause& clause) {
            return GetFeatureRole({clause.key, clause.values[0]}) <= FeatureRole::kLayout &&
                   clause.key != "queue"_name;
          });
          if (pattern.clauses.empty()) continue;
        }
      }
      kept_patterns.emplace_back(line, std::move(pattern));
    }
    if (!kept_patterns.empty()) patterns_ = std::move(kept_patterns);
  }

  // Removes the clauses that test `key` for its default value, as the bug does not depend on it.
  void RemoveDefaultClauses(Name key) {
    for (auto& [line, pattern] : patterns_) {
      std::erase_if(pattern.clauses, [key](const Clause& clause) {
        return clause.key == key && IsDefaultFeature({key, clause.values[0]});
      });
    }
  }

  bool HasMatchingClause(Feature feature) const {
    FeatureSet features;
    features.AddFeature(feature.key, feature.value);
    return absl::c_any_of(patterns_, [&](const auto& line_and_pattern) {
      return absl::c_any_of(line_and_pattern.second.clauses,
                            [&](const Clause& clause) { return clause.MatchesFeatures(features); });
    });
  }

  Predicate GetPredicate() const {
    Predicate predicate;
    for (const auto& [line, pattern] : patterns_) predicate.patterns.push_back(pattern);
    return predicate;
  }

 private:
  static void WidenPattern(Pattern& pattern, const FeatureSet& features) {
    for (Clause& clause : pattern.clauses) {
      if (clause.MatchesFeatures(features)) continue;
      for (const Feature feature : features) {
        if (feature.key != clause.key) continue;
        std::erase_if(clause.values,
                      [feature](Name value) { return MatchesFeatureValue(value, feature.value); });
        clause.values.push_back(feature.value);
      }
    }
    std::erase_if(pattern.clauses,
                  [&](const Clause& clause) { return !clause.MatchesFeatures(features); });
  }

  std::vector<std::pair<int, Pattern>> patterns_;
};

// If a known predicate has the same invalid image call for another command, all commands share the
// check, so the pattern matches any command.
Pattern MakeInvalidCallPattern(Pattern pattern, const FeatureSet& features,
                               absl::Span<const Predicate> known_predicates) {
  if (pattern.command == GetWildcardCommand() ||
      !std::ranges::contains(features, "type"_name, &Feature::key))
    return pattern;
  pattern.clauses.push_back({"type"_name, {Name()}});
  const bool is_second_command =
      absl::c_any_of(known_predicates, [&pattern](const Predicate& predicate) {
        return predicate.patterns.size() == 1 && predicate.patterns[0].clauses == pattern.clauses;
      });
  return {is_second_command ? GetWildcardCommand() : pattern.command, pattern.clauses};
}

// Returns true if `predicate` is empty or matches a scenario of common operations. Avoiding those
// would exclude most inputs.
bool MatchesBaselineScenario(const Predicate& predicate) {
  static const ExecutionPlan& baseline_plan =
      *new ExecutionPlan(*MakePlan(*ParseScenario(R"(clobber 1
    program p {
      kernel void f(global uint* out, global const uint* in) {
        size_t i = get_global_id(0);
        if (in) out[i] = in[i] * 3u + 1u;
      }
    }
    kernel k p.f
    queue q
    buffer a size=16
    buffer b size=16
    repeat 2
      write a queue=q event=e
      set k(b, a)
      launch k global=4 local=2 queue=q
      finish queue=q
    end
    write b event=e
    launch k(b, a) global=4
    read b
    release a)"),
                                   DeviceModel::GetUnboundedModel()));
  return predicate.patterns.empty() || FindPredicateMatch(baseline_plan, {predicate});
}

}  // namespace

Predicate DerivePredicate(ReductionOracle& oracle, const std::vector<size_t>& trigger_indices,
                          const FailingCase& original_case) {
  const Scenario& scenario = oracle.GetBestScenario();
  PredicateGeneralizer generalizer(oracle.GetBestCase(), trigger_indices);
  const ExecutionPlan& plan = oracle.GetBestCase().plan;
  if (trigger_indices.size() == 1 &&
      plan.script.statements[trigger_indices[0]].invalid_argument != InvalidArgumentKind::kNone) {
    return {
        {MakeInvalidCallPattern(generalizer.GetPredicate().patterns.at(0),
                                plan.features[trigger_indices[0]], oracle.GetKnownPredicates())}};
  }
  bool is_tested = false;
  const auto include_if_failing = [&](const Scenario& candidate) {
    const std::optional<FailingCase> failing_case = oracle.TestCandidate(candidate);
    is_tested = is_tested ||
                (!oracle.IsTimeExpired() && (failing_case || oracle.MakeCandidatePlan(candidate)));
    if (failing_case) generalizer.IncludeFailingCase(*failing_case);
    return failing_case.has_value();
  };
  for (size_t index = 0; index < scenario.statements.size(); ++index) {
    for (const Field& field : GetCommandSpec(scenario.statements[index]).fields) {
      const FieldRef value = field.GetReference(scenario.statements[index]);
      const EnumRef* choice = std::get_if<EnumRef>(&value);
      // Each invalid argument kind is a separate bug. Reduction has already tested the lower
      // values.
      if (!choice || field.key == "invalid"_name ||
          !generalizer.HasMatchingClause({field.key, choice->enum_names[*choice->value]}))
        continue;
      // If the default and one other value fail, values that pass most likely do so by chance.
      const bool is_default_value = *choice->value == 0;
      bool has_other_failing_value = false;
      is_tested = false;
      for (size_t value_index = *choice->value + 1; value_index < choice->enum_names.size() &&
                                                    !(is_default_value && has_other_failing_value);
           ++value_index) {
        has_other_failing_value |=
            EnumerateEnumValueCandidates(scenario, index, field, value_index, include_if_failing);
      }
      if (is_default_value && (has_other_failing_value || !is_tested))
        generalizer.RemoveDefaultClauses(field.key);
    }
  }
  const Predicate narrow_predicate = generalizer.GetPredicate();
  generalizer.IncludeFailingCase(original_case);
  for (Predicate predicate : {generalizer.GetPredicate(), narrow_predicate}) {
    // The omitted clauses may have been the only indication that the bug requires a second queue.
    const auto references_queue = [](const Pattern& pattern) {
      return pattern.command == "queue"_name ||
             std::ranges::contains(pattern.clauses, "queue"_name, &Clause::key);
    };
    if (std::ranges::any_of(scenario.statements, &Statement::IsCommand<DeclareQueue>) &&
        !predicate.patterns.empty() && absl::c_none_of(predicate.patterns, references_queue)) {
      predicate.patterns.insert(predicate.patterns.begin(), {"queue"_name});
    }
    if (!MatchesBaselineScenario(predicate)) return predicate;
  }
  return {};
}

}  // namespace clobber
