// Checks a predicate against the similar scenarios that passed during reduction.
#include <algorithm>
#include <utility>
#include <vector>

#include "reduce/feature_roles.h"
#include "reduce/reduce_programs.h"
#include "triage/known_bug.h"
#include "triage/trigger.h"

namespace clobber {
namespace {

// Returns the features of the first statement of `trial` that matches `pattern`.
FeatureSet FindMatchingFeatures(const Trial& trial, const Pattern& pattern) {
  const auto statement = std::ranges::find_if(trial.statements, [&pattern](const auto& entry) {
    return pattern.MatchesStatement(entry.first, entry.second);
  });
  return statement == trial.statements.end() ? FeatureSet() : statement->second;
}

// Returns `pattern` with a clause for `feature`, or `pattern` itself if it tests that already. A
// clause for a type also lists the types that the `failing_trials` have.
Pattern AddFeatureClause(Pattern pattern, Feature feature,
                         const std::vector<const Trial*>& failing_trials) {
  const auto clause = std::ranges::find(pattern.clauses, feature.key, &Clause::key);
  if (clause == pattern.clauses.end()) {
    const bool is_exact_value = !IsTypeFeature(feature) && !IsMagnitudeName(feature.value);
    pattern.clauses.push_back({feature.key, {is_exact_value ? feature.value : Name()}});
  } else if (IsTypeFeature(feature) && clause->values == std::vector{Name()}) {
    std::vector<Name> types = {feature.value};
    for (const Trial* trial : failing_trials) {
      for (const Feature trial_feature : FindMatchingFeatures(*trial, pattern)) {
        if (trial_feature.key == feature.key && IsTypeFeature(trial_feature) &&
            !std::ranges::contains(types, trial_feature.value))
          types.push_back(trial_feature.value);
      }
    }
    clause->values = std::move(types);
  }
  return pattern;
}

}  // namespace

Predicate NarrowPredicate(Predicate predicate, ReductionOracle& oracle,
                          const FailingCase& original_case) {
  // A pass proves nothing about an intermittent failure.
  if (oracle.GetRoundCount() > 1 || oracle.GetBestCase().failure.invalid_call != InvalidCall::kNone)
    return predicate;
  if (IsKernelPredicate(predicate)) TestSimilarPrograms(oracle, predicate);
  const Trial reduced_trial = Trial::CreateFromPlan(oracle.GetBestCase().plan, true);
  const Trial original_trial = Trial::CreateFromPlan(original_case.plan, true);
  std::vector<const Trial*> failing_trials = {&reduced_trial, &original_trial}, passing_trials;
  for (const Trial& trial : oracle.GetTrials())
    (trial.has_failed ? failing_trials : passing_trials).push_back(&trial);
  const auto is_unmatched = [&predicate](const Trial* trial) {
    return !trial->MatchesPredicate(predicate);
  };
  std::erase_if(failing_trials, is_unmatched);
  std::erase_if(passing_trials, is_unmatched);

  for (size_t i = 0; i < predicate.patterns.size(); ++i) {
    for (const Feature feature : FindMatchingFeatures(reduced_trial, predicate.patterns[i])) {
      if (GetFeatureRole(feature) == FeatureRole::kIncidental) continue;
      Predicate candidate = predicate;
      candidate.patterns[i] = AddFeatureClause(predicate.patterns[i], feature, failing_trials);
      const auto is_matched = [&candidate](const Trial* trial) {
        return trial->MatchesPredicate(candidate);
      };
      if (!std::ranges::all_of(failing_trials, is_matched) ||
          std::ranges::all_of(passing_trials, is_matched))
        continue;
      predicate = std::move(candidate);
      std::erase_if(passing_trials, is_unmatched);
    }
  }
  return predicate;
}

}  // namespace clobber
