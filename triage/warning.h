// The triage of a warning. It is short, and derives no predicate: avoiding the statements that
// cause a warning would also avoid the failures that they can expose.
#ifndef CLOBBER_TRIAGE_WARNING_H_
#define CLOBBER_TRIAGE_WARNING_H_

#include <string>

#include "absl/types/span.h"
#include "triage/triage.h"

namespace clobber {

// All warnings of one rule have the same title, before and after reduction.
std::string MakeWarningTitle(const Failure& warning);

// Returns the reduced warning as a Finding. If a smaller scenario shows that the wrong data is a
// failure after all, returns that failure as TriageTimedOut, for TriageFailure() to continue.
TriageResult TriageWarning(const UntriagedFailure& warning, const DeviceModel& device,
                           absl::Span<const Predicate> known_predicates, Replayer& replayer);

// Makes the reduced `finding` a warning if it needs a struct argument of a SPIR-V kernel. For a
// crash or a wrong status, only reduction can establish that.
void DowngradeSpirvStructFinding(Finding& finding);

}  // namespace clobber

#endif  // CLOBBER_TRIAGE_WARNING_H_
