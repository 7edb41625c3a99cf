#include "campaign/run/schedule.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace clobber {
namespace {

using SliceOutcome = TriageSchedule::SliceOutcome;

absl::Time MakeTime(double seconds) { return absl::UnixEpoch() + absl::Seconds(seconds); }

StoredPendingFailure MakePendingFailure(const std::string& title, size_t scenario_size = 10) {
  return {.record = {.title = title}, .scenario_text = std::string(scenario_size, ' ')};
}

TEST(TriageSchedule, StartsImmediatelyAndUsesAtMostHalfOfRunTime) {
  for (const int seconds : {3, 60, 8 * 3600}) {
    TriageSchedule schedule(MakeTime(0), MakeTime(seconds), 1);
    std::vector<StoredPendingFailure> pending_failures = {MakePendingFailure("endless")};
    EXPECT_NE(schedule.SelectNextFailure(pending_failures, MakeTime(0)), nullptr);
    for (absl::Time now = MakeTime(0); now < MakeTime(seconds);
         now += absl::Seconds(seconds) / 1000) {
      if (schedule.SelectNextFailure(pending_failures, now) == nullptr) continue;
      now = schedule.BeginSlice(pending_failures[0].record, now);
      schedule.EndSlice("endless", SliceOutcome::kProgress, now);
      ++pending_failures[0].record.triage_slice_count;
    }
    EXPECT_LE(schedule.GetTimeSpent(MakeTime(seconds)), absl::Seconds(seconds) / 2);
    EXPECT_GT(schedule.GetTimeSpent(MakeTime(seconds)), absl::Seconds(seconds) * 0.4);
  }
}

TEST(TriageSchedule, PrefersSmallScenariosAndDistinctTitles) {
  TriageSchedule schedule(MakeTime(0), MakeTime(600), 2);
  std::vector<StoredPendingFailure> pending_failures = {
      MakePendingFailure("a", 9), MakePendingFailure("a", 5), MakePendingFailure("b", 50),
      MakePendingFailure("c", 1)};
  pending_failures[3].record.state = PendingState::kHeld;
  ASSERT_EQ(schedule.SelectNextFailure(pending_failures, MakeTime(0)), &pending_failures[1]);
  schedule.BeginSlice(pending_failures[1].record, MakeTime(0));
  EXPECT_EQ(schedule.SelectNextFailure(pending_failures, MakeTime(1)), &pending_failures[2]);
  schedule.EndSlice("a", SliceOutcome::kNoProgress, MakeTime(2));
  EXPECT_EQ(schedule.SelectNextFailure(pending_failures, MakeTime(2)), &pending_failures[2]);
  schedule.BeginSlice(pending_failures[0].record, MakeTime(2));
  schedule.EndSlice("a", SliceOutcome::kNewTitle, MakeTime(3));
  EXPECT_EQ(schedule.SelectNextFailure(pending_failures, MakeTime(3)), &pending_failures[1]);
}

TEST(TriageSchedule, BacksOffFromUnproductiveGroup) {
  TriageSchedule schedule(MakeTime(0), MakeTime(600), 1);
  const std::vector<StoredPendingFailure> pending_failures = {MakePendingFailure("stale")};
  for (int second = 0; second < 500; ++second) {
    if (schedule.SelectNextFailure(pending_failures, MakeTime(second)) == nullptr) continue;
    schedule.BeginSlice(pending_failures[0].record, MakeTime(second));
    schedule.EndSlice("stale", SliceOutcome::kNoProgress, MakeTime(second + 1));
  }
  EXPECT_LT(schedule.GetTimeSpent(MakeTime(500)), absl::Seconds(50));
}

}  // namespace
}  // namespace clobber
