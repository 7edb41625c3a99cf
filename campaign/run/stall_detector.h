// Detects, while a campaign runs, that a worker or one of its targets or profiles has stopped
// checking scenarios.
#ifndef CLOBBER_CAMPAIGN_RUN_STALL_DETECTOR_H_
#define CLOBBER_CAMPAIGN_RUN_STALL_DETECTOR_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/time/time.h"

namespace clobber {

// What the workers of one slot have done since the previous sample.
struct ProgressDelta {
  struct SourceDelta {
    uint64_t checked_count = 0;
    // Attempts after the last checked scenario that were empty, rejected, skipped or inconclusive.
    uint64_t unchecked_count = 0;
  };
  absl::Duration elapsed_time;                 // excludes triage
  std::map<std::string, SourceDelta> sources;  // keyed by target or profile name
};

class StallDetector {
 public:
  // A source is stalled after this many consecutive attempts without a checked scenario, if they
  // also take this long. The count keeps a slow driver or a starved source from being stalled.
  static constexpr uint64_t kMinUncheckedCount = 50;
  static constexpr absl::Duration kMinStallDuration = absl::Seconds(5);
  // A single attempt is reported after this long, and again whenever its duration has doubled.
  static constexpr absl::Duration kSlowAttemptDuration = absl::Seconds(10);

  struct Stall {
    std::string source;  // empty if the worker is still in one attempt
    absl::Duration duration;
    uint64_t unchecked_count = 0;
  };

  // Returns the stalls that `delta` newly shows.
  std::vector<Stall> AddSample(const ProgressDelta& delta);

  // Returns the sources that have checked scenarios, and are stalled now.
  std::vector<Stall> GetStoppedSources() const;
  bool HasCheckedSource(const std::string& source) const {
    return sources_.contains(source) && sources_.at(source).has_checked;
  }

 private:
  struct SourceState {
    bool has_checked = false;
    uint64_t unchecked_count = 0;
    absl::Duration unchecked_time;

    bool IsStalled() const {
      return unchecked_count >= kMinUncheckedCount && unchecked_time >= kMinStallDuration;
    }
  };

  std::map<std::string, SourceState> sources_;
  absl::Duration attempt_time_;
  absl::Duration next_report_time_ = kSlowAttemptDuration;
};

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_RUN_STALL_DETECTOR_H_
