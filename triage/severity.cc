#include "triage/severity.h"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/status.h"
#include "reduce/feature_roles.h"
#include "reference/plan.h"
#include "scenario/feature_registry.h"

namespace clobber {
namespace {

bool IsQueryFailure(const Failure& failure) { return !failure.query_parameter.empty(); }

// Returns true if a feature that `failure` needs makes it less severe than wrong data.
bool NeedsRareUse(const Failure& failure, const ExecutionPlan& plan) {
  const bool has_wrong_timestamps = failure.kind == FailureKind::kWrongOrder && !failure.element;
  for (size_t i = 0; i < plan.script.explicit_statement_count; ++i) {
    for (const Feature feature :
         SelectSignificantFeatures(plan.script.statements[i], plan.features[i])) {
      if (GetFeatureRole(feature) != FeatureRole::kIncidental && IsCornerCase(feature)) return true;
      if (has_wrong_timestamps && feature.key == "profiling"_name) return true;
    }
  }
  return false;
}

}  // namespace

Severity EstimateSeverity(const Failure& failure) {
  if (failure.is_warning || failure.invalid_call != InvalidCall::kNone) return Severity::kLow;
  if (failure.kind == FailureKind::kLeak || IsQueryFailure(failure)) return Severity::kMedium;
  return Severity::kHigh;
}

Severity ClassifySeverity(const Failure& failure, const Scenario& reduced_scenario) {
  if (std::ranges::any_of(reduced_scenario.statements, IsInvalidCall)) return Severity::kLow;
  const Severity estimate = EstimateSeverity(failure);
  if (estimate != Severity::kHigh) return estimate;
  const absl::StatusOr<ExecutionPlan> plan =
      MakePlan(reduced_scenario, DeviceModel::GetUnboundedModel());
  return plan.ok() && NeedsRareUse(failure, *plan) ? Severity::kMedium : Severity::kHigh;
}

absl::StatusOr<Severity> MeasureSeverity(
    const Failure& failure, Scenario scenario,
    absl::FunctionRef<absl::StatusOr<Verdict>(const Scenario&)> check_scenario) {
  const Severity estimate = EstimateSeverity(failure);
  if (estimate == Severity::kHigh) return estimate;
  const bool should_remove_queries = estimate == Severity::kMedium && IsQueryFailure(failure);
  const size_t removed_count = std::erase_if(scenario.statements, [&](const Statement& statement) {
    return IsInvalidCall(statement) || (should_remove_queries && statement.IsCommand<Query>());
  });
  if (removed_count == 0) return estimate;
  ASSIGN_OR_RETURN(const Verdict verdict, check_scenario(scenario));
  if (verdict.outcome == Outcome::kPass) return estimate;
  if (verdict.outcome != Outcome::kFail) return Severity::kHigh;  // the rest is unchecked
  ASSIGN_OR_RETURN(const Severity remaining_severity,
                   MeasureSeverity(verdict.failure, scenario, check_scenario));
  return std::max(estimate, remaining_severity);
}

}  // namespace clobber
