// Distinguishes a slow worker from a hung one. It measures idle time and CPU time instead of wall
// time, so system load does not affect the result. A worker is hung if it begins no OpenCL call
// - while all of its threads sleep for `HangTimeouts::idle_timeout`,
// - while it is in an uninterruptible wait (state D) for `HangTimeouts::cpu_timeout`, without
//   reading or writing storage, or
// - while it uses `HangTimeouts::cpu_timeout` of CPU time. This limit is higher during a build and
//   for a scenario that was slow on the model.
#ifndef CLOBBER_CAMPAIGN_SUPERVISOR_WATCHDOG_H_
#define CLOBBER_CAMPAIGN_SUPERVISOR_WATCHDOG_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/time/time.h"
#include "campaign/supervisor/process.h"

namespace clobber {

struct HangTimeouts {
  absl::Duration idle_timeout;
  absl::Duration cpu_timeout;
};

// One poll of a worker.
struct WorkerSample {
  absl::Time timestamp;
  uint64_t finished_scenario_count = 0;
  uint64_t started_call_count = 0;
  std::string last_call_name;  // empty until the current scenario reaches the driver
  ProcessActivity activity;
  bool is_short_scenario = false;  // copied from `ExecutionProgress`
};

class Watchdog {
 public:
  static constexpr absl::Duration kPollInterval = absl::Milliseconds(50);

  explicit Watchdog(HangTimeouts timeouts) : timeouts_(timeouts) {}

  // Returns a description of the hang if `sample` shows that the worker is hung.
  std::optional<std::string> DetectHang(const WorkerSample& sample);

  // For an interrupted run, which cannot wait until a timeout expires.
  void HalveTimeouts() { timeouts_ = {timeouts_.idle_timeout / 2, timeouts_.cpu_timeout / 2}; }

 private:
  void AccumulateBlockedTime(const ProcessActivity& activity, absl::Duration elapsed_time);

  HangTimeouts timeouts_;
  std::optional<WorkerSample> previous_sample_;
  absl::Duration idle_time_;
  absl::Duration blocked_time_;
  uint64_t io_count_ = 0;  // in the last sample of a blocked worker
  absl::Duration cpu_time_;
  absl::Duration model_cpu_time_;  // for the current scenario
};

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_SUPERVISOR_WATCHDOG_H_
