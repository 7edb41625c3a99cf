// Support for failures that depend on earlier scenarios in the same process.
#ifndef CLOBBER_TRIAGE_HISTORY_H_
#define CLOBBER_TRIAGE_HISTORY_H_

#include <optional>

#include "absl/types/span.h"
#include "scenario/scenario.h"
#include "types/capabilities.h"

namespace clobber {

// Returns one valid scenario that executes `scenarios` in order, or nullopt if repair fails.
std::optional<Scenario> ConcatenateScenarios(absl::Span<const Scenario> scenarios,
                                             const DeviceModel& device);

}  // namespace clobber

#endif  // CLOBBER_TRIAGE_HISTORY_H_
