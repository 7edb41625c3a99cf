// Separates the statements that trigger a bug from those that only set it up or observe it.
#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "reduce/feature_roles.h"
#include "reduce/scenario_edits.h"
#include "scenario/fields.h"
#include "triage/trigger.h"

namespace clobber {
namespace {

// Returns true if the failure persists when the read at `read_index` is replaced by a mapping. The
// read is then not a trigger.
bool ReproducesWithMapping(ReductionOracle& oracle, size_t read_index) {
  Scenario candidate = oracle.GetBestScenario();
  if (read_index >= candidate.statements.size()) return false;
  Command& command = candidate.statements[read_index].command;
  if (const auto* read = std::get_if<Read>(&command)) {
    command = Map{*read, "shown"_name};
  } else {
    command = MapImage{std::get<ReadImage>(command), "shown"_name};
  }
  return oracle.TestCandidate(candidate).has_value();
}

bool ContainsAllFeatures(const FeatureSet& user_features, Name keyword,
                         const FeatureSet& declaration_features) {
  return std::ranges::all_of(declaration_features, [&](Feature feature) {
    // A command inherits the feature `row_pitch` of its image as `image row_pitch`.
    const Name inherited_key(absl::StrCat(keyword.GetText(), " ", feature.key.GetText()));
    return user_features.HasFeature(feature) ||
           user_features.HasFeature({inherited_key, feature.value}) || IsDefaultFeature(feature);
  });
}

}  // namespace

bool IsBlockingWriteIncomplete(ReductionOracle& oracle) {
  if (!oracle.GetBestCase().failure.element) return false;
  for (size_t i = 0; i < oracle.GetBestScenario().statements.size(); ++i) {
    const Statement& statement = oracle.GetBestScenario().statements[i];
    const bool is_write = statement.IsCommand<Write>() || statement.IsCommand<WriteRect>() ||
                          statement.IsCommand<WriteImage>();
    const FeatureSet& features = oracle.GetBestCase().plan.features[i];
    if (!is_write || !features.HasFeature(Feature{"blocking"_name}) ||
        features.HasFeature(Feature{"out_of_order"_name}))
      continue;
    Scenario candidate = oracle.GetBestScenario();
    candidate.statements.insert(candidate.statements.begin() + static_cast<ptrdiff_t>(i) + 1,
                                Statement{Finish{statement.GetCommand<EnqueuedCommand>()->queue}});
    if (oracle.MakeCandidatePlan(candidate) && !oracle.IsTimeExpired() &&
        !oracle.TestCandidate(candidate))
      return true;
  }
  return false;
}

std::vector<size_t> FindTriggerStatements(ReductionOracle& oracle) {
  const ExecutionPlan& plan = oracle.GetBestCase().plan;
  const Failure& failure = oracle.GetBestCase().failure;
  const std::vector<Statement>& statements = plan.script.statements;
  const auto is_operation = [&](size_t i) {
    const Statement& statement = statements[i];
    // These determine whether a program is rebuilt or a context is created.
    const bool is_block_statement = statement.IsCommand<Stop>() || statement.IsCommand<Repeat>() ||
                                    statement.IsCommand<Thread>();
    if (is_block_statement) return failure.kind == FailureKind::kLeak;
    return !IsPureDeclaration(statement) && !statement.IsCommand<End>() &&
           !statement.IsCommand<Join>();
  };
  // If there is an invalid call, all other statements are only its setup.
  const auto invalid_call = std::ranges::find_if(statements, [](const Statement& statement) {
    return statement.invalid_argument != InvalidArgumentKind::kNone;
  });
  if (invalid_call != statements.end())
    return {static_cast<size_t>(invalid_call - statements.begin())};
  std::vector<size_t> trigger_indices;
  // Any command can race with a release, and which one survives reduction is arbitrary.
  for (size_t i = 0; oracle.IsFailureIntermittent() && i < plan.script.explicit_statement_count;
       ++i) {
    if (statements[i].IsCommand<Release>() &&
        std::ranges::any_of(plan.features[i], [](Feature feature) {
          return GetFeatureRole(feature) == FeatureRole::kEssential &&
                 feature.value != "event"_name;
        }))
      trigger_indices.push_back(i);
  }
  if (!trigger_indices.empty()) return trigger_indices;
  for (size_t i = 0; i < plan.script.explicit_statement_count; ++i) {
    if (is_operation(i) && !(failure.element && IsWholeObjectRead(statements[i])))
      trigger_indices.push_back(i);
  }
  if (trigger_indices.empty() && failure.element &&
      IsWholeObjectRead(statements[failure.statement_index]) &&
      !ReproducesWithMapping(oracle, failure.statement_index)) {
    trigger_indices.push_back(failure.statement_index);
  }

  // A declaration is a trigger if its object is unused, or if it has features that no user
  // inherits.
  absl::flat_hash_set<Name> used_names;
  FeatureSet covered_features;
  const auto record_uses = [&](size_t i) {
    if (statements[i].IsCommand<Release>()) return;
    VisitNames(statements[i], Field::Role::kReference,
               [&used_names](Name name) { used_names.insert(name); });
  };
  for (const size_t i : trigger_indices) {
    record_uses(i);
    covered_features.AddFeatures(plan.features[i]);
  }
  for (size_t i = plan.script.explicit_statement_count; i-- > 0;) {
    if (!IsPureDeclaration(statements[i])) continue;
    const bool is_unused = !used_names.contains(GetDeclaredName(statements[i]));
    if (is_unused || !ContainsAllFeatures(covered_features, GetCommandSpec(statements[i]).keyword,
                                          plan.features[i])) {
      trigger_indices.push_back(i);
      covered_features.AddFeatures(plan.features[i]);
    }
    record_uses(i);
  }
  std::ranges::sort(trigger_indices);
  return trigger_indices;
}

}  // namespace clobber
