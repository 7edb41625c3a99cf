#include "stress/slowdown_detector.h"

#include <algorithm>

namespace clobber {

std::optional<double> SlowdownDetector::AddSample(absl::Duration duration) {
  if (recent_durations_.size() == kWindowSize) recent_durations_.pop_front();
  recent_durations_.push_back(duration);
  if (recent_durations_.size() < kWindowSize) return std::nullopt;
  if (baseline_duration_)
    return absl::FDivDuration(std::ranges::min(recent_durations_), *baseline_duration_);
  // The baseline is the median, so that one unusually fast run causes no false positive.
  std::ranges::sort(recent_durations_);
  baseline_duration_ = recent_durations_[kWindowSize / 2];
  recent_durations_.clear();
  return std::nullopt;
}

}  // namespace clobber
