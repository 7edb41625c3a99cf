#include "campaign/supervisor/watchdog.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"

namespace clobber {
namespace {

// Maximum slowdown, relative to the model, of a driver that interprets kernels, such as Oclgrind.
constexpr int kMaxSlowdownVersusModel = 200;
constexpr int kBuildTimeoutFactor = 3;
constexpr int kModelTimeoutFactor = 10;
// One flush to an overloaded disk can take minutes, during which no counter of the process changes.
constexpr int kBusyDiskTimeoutFactor = 10;

}  // namespace

void Watchdog::AccumulateBlockedTime(const ProcessActivity& activity, absl::Duration elapsed_time) {
  if (std::exchange(io_count_, activity.io_count) != activity.io_count) blocked_time_ = {};
  blocked_time_ += elapsed_time / (activity.is_disk_busy ? kBusyDiskTimeoutFactor : 1);
}

std::optional<std::string> Watchdog::DetectHang(const WorkerSample& sample) {
  const WorkerSample previous_sample = std::exchange(previous_sample_, sample).value_or(sample);
  if (sample.finished_scenario_count != previous_sample.finished_scenario_count)
    model_cpu_time_ = {};
  if (sample.finished_scenario_count != previous_sample.finished_scenario_count ||
      sample.started_call_count != previous_sample.started_call_count) {
    idle_time_ = blocked_time_ = cpu_time_ = {};
    return std::nullopt;
  }
  // A long gap between samples means that the supervisor was stopped or starved, so the interval is
  // capped.
  const absl::Duration elapsed_time =
      std::min(sample.timestamp - previous_sample.timestamp, 4 * kPollInterval);
  const absl::Duration cpu_time_delta =
      std::clamp(sample.activity.cpu_time - previous_sample.activity.cpu_time, absl::ZeroDuration(),
                 elapsed_time);
  cpu_time_ += cpu_time_delta;
  if (sample.last_call_name.empty()) model_cpu_time_ += cpu_time_delta;
  if (sample.activity.is_idle && previous_sample.activity.is_idle &&
      cpu_time_delta < elapsed_time / 2)
    idle_time_ += elapsed_time;
  if (sample.activity.IsBlocked() && previous_sample.activity.IsBlocked() &&
      cpu_time_delta < elapsed_time / 2)
    AccumulateBlockedTime(sample.activity, elapsed_time);

  const absl::Duration cpu_time_limit =
      sample.last_call_name.empty() ? timeouts_.cpu_timeout * kModelTimeoutFactor
      : sample.is_short_scenario
          ? std::min(timeouts_.cpu_timeout, timeouts_.idle_timeout)
          : timeouts_.cpu_timeout *
                    (absl::EndsWith(sample.last_call_name, "Program") ? kBuildTimeoutFactor : 1) +
                model_cpu_time_ * kMaxSlowdownVersusModel;
  if (idle_time_ >= timeouts_.idle_timeout) {
    return absl::StrFormat("every thread slept for %.1f s (idle timeout: %.1f s)",
                           absl::ToDoubleSeconds(idle_time_),
                           absl::ToDoubleSeconds(timeouts_.idle_timeout));
  }
  // Outside a call, the worker loads the driver or writes the corpus, possibly over a network.
  const absl::Duration blocked_time_limit =
      timeouts_.cpu_timeout * (sample.last_call_name.empty() ? kModelTimeoutFactor : 1);
  if (blocked_time_ >= blocked_time_limit) {
    return absl::StrFormat(
        "a thread was in an uninterruptible wait (state D) for %.1f s without disk activity "
        "(timeout: %.1f s)",
        absl::ToDoubleSeconds(blocked_time_), absl::ToDoubleSeconds(blocked_time_limit));
  }
  if (cpu_time_ >= cpu_time_limit) {
    return absl::StrFormat(
        "the worker used %.1f s of CPU time without progress (CPU timeout: %.1f s)",
        absl::ToDoubleSeconds(cpu_time_), absl::ToDoubleSeconds(cpu_time_limit));
  }
  return std::nullopt;
}

}  // namespace clobber
