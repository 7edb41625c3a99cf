// Decides when the generators avoid each predicate of a known bug. An avoided feature is not tested
// at all, so a predicate is avoided only while meeting its bug would cost too much. See
// docs/triage.md.
#ifndef CLOBBER_CAMPAIGN_RUN_AVOIDANCE_POLICY_H_
#define CLOBBER_CAMPAIGN_RUN_AVOIDANCE_POLICY_H_

#include <cstddef>
#include <cstdint>
#include <set>
#include <vector>

#include "absl/time/time.h"
#include "triage/known_bug.h"

namespace clobber {

// The progress of a run, excluding triage.
struct FuzzProgress {
  absl::Duration time;
  uint64_t kernel_count = 0;  // distinct kernels checked
};

class AvoidancePolicy {
 public:
  // Predicates have consecutive indices from 0. `has_failed` is true if the bug occurred just now.
  void AddPredicate(TriggerCost cost, bool has_failed, FuzzProgress progress);
  // Records a failure that matches predicate `index`. `program_hash` identifies its source code.
  void RecordFailure(size_t index, size_t program_hash, FuzzProgress progress);
  // Records that the scenario of the predicate's bug passes.
  void RecordFixedBug(size_t index, FuzzProgress progress);
  // Ends the avoidance periods that have expired. The probe of a host command's predicate usually
  // causes a failure that needs triage, so one starts only if `can_start_probe`.
  void UpdateStates(FuzzProgress progress, bool can_start_probe);

  bool IsAvoided(size_t index) const { return states_[index].is_avoided; }
  // Increases whenever a predicate is added or IsAvoided() changes.
  uint64_t GetVersion() const { return version_; }

 private:
  struct PredicateState {
    TriggerCost cost = TriggerCost::kForbidden;
    bool is_avoided = true;
    absl::Duration avoidance_end_time;
    absl::Duration next_avoidance_duration;
    // The failures since `window_start`, for TriggerCost::kKernel.
    FuzzProgress window_start;
    int failure_count = 0;
    std::set<size_t> program_hashes;
  };

  static void StartWindow(PredicateState& state, FuzzProgress progress);
  void BeginAvoidance(PredicateState& state, FuzzProgress progress);
  void EndAvoidance(PredicateState& state, FuzzProgress progress);

  std::vector<PredicateState> states_;
  absl::Duration last_probe_time_;
  uint64_t version_ = 0;
};

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_RUN_AVOIDANCE_POLICY_H_
