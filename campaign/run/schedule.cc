#include "campaign/run/schedule.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "campaign/run/investigate.h"

namespace clobber {
namespace {

// Each slice repeats part of the previous slice's work, so very short slices make no progress.
constexpr absl::Duration kMinSliceDuration = absl::Seconds(4);
constexpr double kInitialBudgetFraction = 0.35;
constexpr absl::Duration kMaxInitialBudget = absl::Minutes(5);
// After this fraction of the run, a failure that is not triaged immediately remains pending.
constexpr double kFinalPhaseStartFraction = 0.85;

// Budget that slow failures cannot use, so that a shallow bug found late is still triaged
// immediately.
constexpr double kReservedBudgetFraction = 0.06;
constexpr absl::Duration kMaxReservedBudget = absl::Seconds(10);

// Failures that resemble a known bug and prove to be one take at most 1/8 of the run time.
constexpr int kResemblanceBackoffFactor = 7;

constexpr double kWarningBudgetFraction = 0.1;

bool IsBuildHeavySource(const std::string& source) {
  const std::optional<Target> target = ParseEnum<Target>(source);
  return target == Target::kKernel || target == Target::kUnary || target == Target::kConstant;
}

// Estimates the reduction time on a CPU driver. A slice lasts three times the estimate, which
// doubles with each increment of `slice_count`.
absl::Duration EstimateTriageTime(const PendingRecord& pending_record, int slice_count) {
  const bool is_slow = IsSlowToReduce(pending_record.failure) ||
                       (pending_record.failure.kind == FailureKind::kCrash &&
                        IsBuildHeavySource(pending_record.origin.source));
  return absl::Seconds(is_slow ? 5 : 1) * (1 << std::clamp(slice_count, 0, 6));
}
absl::Duration EstimateTriageTime(const PendingRecord& pending_record) {
  return EstimateTriageTime(pending_record, pending_record.triage_slice_count);
}

}  // namespace

const TriageSchedule::TitleGroup& TriageSchedule::GetGroup(const std::string& title) const {
  static const TitleGroup kEmptyGroup;
  const auto group = groups_.find(title);
  return group == groups_.end() ? kEmptyGroup : group->second;
}

bool TriageSchedule::IsInTriage(const std::string& title) const {
  return GetGroup(title).active_slice.has_value();
}

absl::Duration TriageSchedule::GetTimeSpent(absl::Time now) const {
  absl::Duration time_spent = completed_slice_time_;
  for (const auto& [title, group] : groups_) {
    if (group.active_slice) time_spent += now - group.active_slice->start_time;
  }
  return time_spent;
}

absl::Duration TriageSchedule::GetAvailableTime(absl::Time now) const {
  const absl::Duration run_duration = deadline_ - start_time_;
  const absl::Duration initial_budget =
      std::min(run_duration * kInitialBudgetFraction, kMaxInitialBudget);
  const double elapsed_fraction =
      std::min(1.0, absl::FDivDuration(now - start_time_, run_duration * kFinalPhaseStartFraction));
  absl::Duration available_time =
      (initial_budget + (run_duration / 2 - initial_budget) * elapsed_fraction) * job_count_ -
      completed_slice_time_;
  for (const auto& [title, group] : groups_) {
    if (group.active_slice)
      available_time -= group.active_slice->end_time - group.active_slice->start_time;
  }
  return available_time;
}

bool TriageSchedule::IsInFinalPhase(absl::Time now) const {
  return now > start_time_ + (deadline_ - start_time_) * kFinalPhaseStartFraction;
}

absl::Duration TriageSchedule::GetAvailableTimeForFailure(const PendingRecord& pending_record,
                                                          absl::Time now) const {
  const bool can_use_reserve =
      EstimateTriageTime(pending_record) < kMinSliceDuration || IsInFinalPhase(now);
  const absl::Duration run_duration = deadline_ - start_time_;
  const absl::Duration available_time =
      GetAvailableTime(now) -
      (can_use_reserve ? absl::Duration()
                       : std::min(run_duration * kReservedBudgetFraction, kMaxReservedBudget));
  if (!pending_record.failure.is_warning) return available_time;
  return std::min(available_time,
                  run_duration * kWarningBudgetFraction * job_count_ - warning_slice_time_);
}

const StoredPendingFailure* TriageSchedule::SelectNextFailure(
    absl::Span<const StoredPendingFailure> pending_failures, absl::Time now) const {
  if (now >= deadline_) return nullptr;
  const absl::Duration run_duration = deadline_ - start_time_;
  const bool is_final_phase = IsInFinalPhase(now);
  const absl::Duration min_slice_duration =
      std::min(kMinSliceDuration, run_duration / (is_final_phase ? 100 : 10));
  const auto compute_rank = [this](const StoredPendingFailure& pending_failure) {
    const PendingRecord& record = pending_failure.record;
    // Each recurrence of a crash costs a worker restart; a hang also costs a timeout.
    const int recurrence_cost = IsTimeoutFailure(record.failure)             ? 3
                                : record.failure.kind == FailureKind::kCrash ? 2
                                                                             : 1;
    // Each recurrence also masks any other bug in the same scenario.
    const double weight = recurrence_cost * std::log10(10 + static_cast<double>(record.hit_count));
    // Uses the previous slice's estimate, because a failure is usually almost reduced after one
    // slice.
    return std::tuple(record.failure.is_warning,
                      (GetGroup(record.title).time_since_new_title +
                       EstimateTriageTime(record, record.triage_slice_count - 1)) /
                          weight,
                      pending_failure.scenario_text.size());
  };
  const bool is_resemblance_deferred =
      now < resemblance_backoff_end_time_ ||
      std::ranges::any_of(
          groups_,
          [](const auto& entry) {
            return entry.second.active_slice && entry.second.resembles_known_bug;
          });
  const StoredPendingFailure* selected_failure = nullptr;
  for (const StoredPendingFailure& pending_failure : pending_failures) {
    const TitleGroup& group = GetGroup(pending_failure.record.title);
    if (pending_failure.record.state != PendingState::kWaiting || group.active_slice) continue;
    if (is_resemblance_deferred && !pending_failure.record.suspected_bug.empty() &&
        pending_failure.record.triage_slice_count == 0)
      continue;
    if (now < group.backoff_end_time && !is_final_phase) continue;
    if (GetAvailableTimeForFailure(pending_failure.record, now) <
        std::min(min_slice_duration, EstimateTriageTime(pending_failure.record)))
      continue;
    if (selected_failure == nullptr ||
        compute_rank(pending_failure) < compute_rank(*selected_failure))
      selected_failure = &pending_failure;
  }
  return selected_failure;
}

absl::Time TriageSchedule::BeginSlice(const PendingRecord& pending_record, absl::Time now) {
  const absl::Time end_time =
      std::min(deadline_, now + std::min(3 * EstimateTriageTime(pending_record),
                                         GetAvailableTimeForFailure(pending_record, now)));
  TitleGroup& group = groups_[pending_record.title];
  group.active_slice = {now, end_time};
  group.is_warning = pending_record.failure.is_warning;
  if (group.is_warning) warning_slice_time_ += end_time - now;
  group.resembles_known_bug = !pending_record.suspected_bug.empty();
  return end_time;
}

void TriageSchedule::EndSlice(const std::string& title, SliceOutcome outcome, absl::Time now) {
  TitleGroup& group = groups_[title];
  const absl::Duration slice_duration = now - group.active_slice->start_time;
  if (group.is_warning) warning_slice_time_ += now - group.active_slice->end_time;
  group.active_slice.reset();
  completed_slice_time_ += slice_duration;
  if (group.resembles_known_bug && outcome != SliceOutcome::kNewTitle) {
    resemblance_backoff_end_time_ = std::max(resemblance_backoff_end_time_, now) +
                                    slice_duration * kResemblanceBackoffFactor / job_count_;
  }
  group.time_since_new_title = outcome == SliceOutcome::kNewTitle
                                   ? absl::ZeroDuration()
                                   : group.time_since_new_title + slice_duration;
  group.unproductive_slice_count =
      outcome == SliceOutcome::kNoProgress ? group.unproductive_slice_count + 1 : 0;
  // The first 3 unproductive slices cause no backoff: they are duplicates that were queued while
  // the bug was in triage.
  group.backoff_end_time =
      now + slice_duration * std::clamp(group.unproductive_slice_count - 3, 0, 20);
}

}  // namespace clobber
