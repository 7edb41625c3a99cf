// Decides which pending failure is triaged next, when, and for how long.
//
// A shallow bug triggers hundreds of times per second until its predicate is known, so triage has
// priority whenever it has budget left. The budget is half of the run time. Much of it is available
// at the start, and the remainder accrues during the run, for bugs that are found late. Failures
// with the same provisional title form a group. The group with the least triage time since its last
// new title is selected first. Failures that resemble a known bug share a smaller budget.
// Warnings come last, and have a small budget of their own.
#ifndef CLOBBER_CAMPAIGN_RUN_SCHEDULE_H_
#define CLOBBER_CAMPAIGN_RUN_SCHEDULE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "absl/time/time.h"
#include "absl/types/span.h"
#include "campaign/store/results.h"

namespace clobber {

class TriageSchedule {
 public:
  enum class SliceOutcome : uint8_t {
    kNewTitle,
    kProgress,  // a smaller scenario, or a new predicate for an existing title
    kNoProgress,
  };

  TriageSchedule(absl::Time start_time, absl::Time deadline, int job_count)
      : start_time_(start_time), deadline_(deadline), job_count_(job_count) {}

  // Returns null if no element of `pending_failures` is eligible or the budget is exhausted.
  const StoredPendingFailure* SelectNextFailure(
      absl::Span<const StoredPendingFailure> pending_failures, absl::Time now) const;
  // Returns the deadline of the new slice.
  absl::Time BeginSlice(const PendingRecord& pending_record, absl::Time now);
  void EndSlice(const std::string& title, SliceOutcome outcome, absl::Time now);

  // Charges `duration` of other work that is not fuzzing.
  void AddTimeSpent(absl::Duration duration) { completed_slice_time_ += duration; }

  bool IsInTriage(const std::string& title) const;
  // Returns the triage time of all workers, including active slices.
  absl::Duration GetTimeSpent(absl::Time now) const;

 private:
  struct TimeSlice {
    absl::Time start_time;
    absl::Time end_time;
  };
  struct TitleGroup {
    std::optional<TimeSlice> active_slice;
    bool resembles_known_bug = false;
    bool is_warning = false;
    absl::Duration time_since_new_title;
    int unproductive_slice_count = 0;  // consecutive slices that ended with `kNoProgress`
    absl::Time backoff_end_time = absl::InfinitePast();
  };

  absl::Duration GetAvailableTime(absl::Time now) const;
  absl::Duration GetAvailableTimeForFailure(const PendingRecord& pending_record,
                                            absl::Time now) const;
  bool IsInFinalPhase(absl::Time now) const;
  const TitleGroup& GetGroup(const std::string& title) const;

  const absl::Time start_time_;
  const absl::Time deadline_;
  const int job_count_;
  absl::Duration completed_slice_time_;
  absl::Time resemblance_backoff_end_time_ = absl::InfinitePast();
  absl::Duration warning_slice_time_;  // of the completed slices and the full active ones
  std::map<std::string, TitleGroup> groups_;
};

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_RUN_SCHEDULE_H_
