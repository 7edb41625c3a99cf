// Replays a compiler bug with one setting changed, to show which part of the compiler is at fault.
#ifndef CLOBBER_TRIAGE_EXPERIMENTS_H_
#define CLOBBER_TRIAGE_EXPERIMENTS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "base/enum_names.h"
#include "reduce/replayer.h"
#include "scenario/scenario.h"
#include "types/capabilities.h"
#include "types/verdict.h"

namespace clobber {

enum class ExperimentOutcome : uint8_t {
  kPasses,
  kFails,
  kFailsDifferently,  // with another kind of failure
  kNotRun,            // the triage time expired, or the driver gave no verdict
  kNotApplicable,     // the model accepts no such scenario
};
constexpr auto GetEnumNames(ExperimentOutcome) {
  return MakeEnumNames("passes", "fails", "fails-differently", "not-run", "not-applicable");
}

struct Experiment {
  std::string change;  // such as "with -cl-opt-disable" or "with local size 4,1"
  ExperimentOutcome outcome = ExperimentOutcome::kNotRun;
};

// Replays `scenario` with -cl-opt-disable toggled, and with up to two other local sizes, each in a
// fresh process for up to `round_count` rounds. Returns no experiment unless `failure` is wrong
// data in a scenario that launches a kernel, or a build failure, which has no local size.
std::vector<Experiment> RunCompilerExperiments(const Scenario& scenario, const Failure& failure,
                                               int round_count, const DeviceModel& device,
                                               Replayer& replayer);

}  // namespace clobber

#endif  // CLOBBER_TRIAGE_EXPERIMENTS_H_
