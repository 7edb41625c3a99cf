// Detects whether a driver slows down over the lifetime of its process.
#ifndef CLOBBER_STRESS_SLOWDOWN_DETECTOR_H_
#define CLOBBER_STRESS_SLOWDOWN_DETECTOR_H_

#include <deque>
#include <optional>

#include "absl/time/time.h"

namespace clobber {

// System load only increases durations, so the latest window is represented by its minimum.
class SlowdownDetector {
 public:
  static constexpr size_t kWindowSize = 24;

  // Records one `duration` of a fixed workload. Returns the latest window's minimum divided by the
  // first window's median, or nullopt until two windows are full.
  std::optional<double> AddSample(absl::Duration duration);

 private:
  std::optional<absl::Duration> baseline_duration_;
  std::deque<absl::Duration> recent_durations_;
};

}  // namespace clobber

#endif  // CLOBBER_STRESS_SLOWDOWN_DETECTOR_H_
