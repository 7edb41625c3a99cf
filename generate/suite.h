// Generates a fixed suite of scenarios, as a gate for changes to a driver.
#ifndef CLOBBER_GENERATE_SUITE_H_
#define CLOBBER_GENERATE_SUITE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "generate/target.h"
#include "scenario/feature_selection.h"

namespace clobber {

struct SuiteOptions {
  std::vector<Target> targets;  // as returned by SelectTargets()
  uint64_t seed = 0;
  size_t scenario_count = 0;
  FeatureSelection selection;
};

struct SuiteScenario {
  Target target;
  std::string text;
};

// Returns exactly `options.scenario_count` distinct scenarios, which depend only on `options` and
// `device`. Scenarios that share a program are adjacent. Returns Cancelled once `should_stop`
// returns true.
absl::StatusOr<std::vector<SuiteScenario>> GenerateSuite(const SuiteOptions& options,
                                                         const DeviceModel& device,
                                                         absl::FunctionRef<bool()> should_stop);

}  // namespace clobber

#endif  // CLOBBER_GENERATE_SUITE_H_
