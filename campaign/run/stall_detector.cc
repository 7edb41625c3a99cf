#include "campaign/run/stall_detector.h"

namespace clobber {

std::vector<StallDetector::Stall> StallDetector::AddSample(const ProgressDelta& delta) {
  std::vector<Stall> new_stalls;
  for (const auto& [name, source_delta] : delta.sources) sources_.try_emplace(name);
  for (auto& [name, source] : sources_) {
    const auto entry = delta.sources.find(name);
    const ProgressDelta::SourceDelta source_delta =
        entry == delta.sources.end() ? ProgressDelta::SourceDelta() : entry->second;
    if (source_delta.checked_count > 0) source = {.has_checked = true};
    const bool was_stalled = source.IsStalled();
    // The time counts from the first unchecked attempt.
    if (source.unchecked_count > 0) source.unchecked_time += delta.elapsed_time;
    source.unchecked_count += source_delta.unchecked_count;
    if (source.IsStalled() && !was_stalled)
      new_stalls.push_back({name, source.unchecked_time, source.unchecked_count});
  }

  attempt_time_ += delta.elapsed_time;
  if (!delta.sources.empty()) {
    attempt_time_ = {};
    next_report_time_ = kSlowAttemptDuration;
  } else if (attempt_time_ >= next_report_time_) {
    new_stalls.push_back({.duration = attempt_time_});
    next_report_time_ = 2 * attempt_time_;
  }
  return new_stalls;
}

std::vector<StallDetector::Stall> StallDetector::GetStoppedSources() const {
  std::vector<Stall> stalls;
  for (const auto& [name, source] : sources_) {
    if (source.has_checked && source.IsStalled())
      stalls.push_back({name, source.unchecked_time, source.unchecked_count});
  }
  return stalls;
}

}  // namespace clobber
