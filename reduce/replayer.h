// The interface through which reduction and triage reach the driver.
#ifndef CLOBBER_REDUCE_REPLAYER_H_
#define CLOBBER_REDUCE_REPLAYER_H_

#include <cstdint>

#include "scenario/scenario.h"
#include "types/verdict.h"

namespace clobber {

// Runs scenarios in another process, so that crashes and hangs are returned as verdicts.
class Replayer {
 public:
  enum class ProcessPolicy : uint8_t {
    kAny,    // a process that may have run other scenarios
    kFresh,  // a process that has run no scenario
  };
  virtual ~Replayer() = default;

  // Runs `scenario` up to `round_count` times in one process, until a run does not pass.
  virtual Verdict ReplayScenario(const Scenario& scenario, ProcessPolicy process_policy,
                                 int round_count) = 0;
  // Returns true if the triage time has expired or the user has interrupted.
  virtual bool IsStopRequested() = 0;
};

}  // namespace clobber

#endif  // CLOBBER_REDUCE_REPLAYER_H_
