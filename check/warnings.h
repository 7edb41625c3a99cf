// Separates warnings from failures. Nothing here runs for a scenario that passes.
#ifndef CLOBBER_CHECK_WARNINGS_H_
#define CLOBBER_CHECK_WARNINGS_H_

#include <optional>

#include "absl/types/span.h"
#include "check/compare.h"
#include "reference/leniency.h"
#include "reference/plan.h"
#include "types/verdict.h"

namespace clobber {

// Makes `failure` a warning with the symptom and the rule of `leniency`.
void ConvertToWarning(Leniency leniency, Failure& failure);

// Returns the first wrong element in `read_results` that no leniency of `device` explains. If there
// is none, returns `first_mismatch` as a warning.
Failure ClassifyMismatch(const ExecutionPlan& plan, const DeviceModel& device,
                         const Mismatch& first_mismatch, absl::Span<const ReadResult> read_results);

// Returns the leniency of `device` that explains `failure`, which the executor has reported.
std::optional<Leniency> FindStatusLeniency(const ExecutionPlan& plan, const DeviceModel& device,
                                           const Failure& failure);

// Returns a script with the expectations of `plan` for which FindStatusLeniency() finds nothing.
// The executor stops at a wrong status, so this script checks the remainder of the scenario.
Script ReplaceLenientCalls(const ExecutionPlan& plan, const DeviceModel& device);

}  // namespace clobber

#endif  // CLOBBER_CHECK_WARNINGS_H_
