// Ranks failures by their effect on applications. docs/findings.md defines the levels.
#ifndef CLOBBER_TRIAGE_SEVERITY_H_
#define CLOBBER_TRIAGE_SEVERITY_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/enum_names.h"
#include "scenario/scenario.h"
#include "types/verdict.h"

namespace clobber {

enum class Severity : uint8_t { kLow, kMedium, kHigh };
constexpr auto GetEnumNames(Severity) { return MakeEnumNames("low", "medium", "high"); }

// Returns the severity of a failure whose scenario is not reduced. It ignores the scenario, most of
// which is irrelevant to the failure, so reduction may lower the severity.
Severity EstimateSeverity(const Failure& failure);

// Returns the severity of `failure`, which needs every statement of `reduced_scenario`.
Severity ClassifySeverity(const Failure& failure, const Scenario& reduced_scenario);

// Returns the severity of `scenario`, which is not reduced and has failed with `failure`. A
// scenario stops at its first failure, so `check_scenario` runs it again without its invalid calls,
// and without its queries if one of those fails. The result is that of the most severe failure.
absl::StatusOr<Severity> MeasureSeverity(
    const Failure& failure, Scenario scenario,
    absl::FunctionRef<absl::StatusOr<Verdict>(const Scenario&)> check_scenario);

inline bool IsInvalidCall(const Statement& statement) {
  return statement.invalid_argument != InvalidArgumentKind::kNone;
}

}  // namespace clobber

#endif  // CLOBBER_TRIAGE_SEVERITY_H_
