#include "campaign/run/stall_detector.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace clobber {
namespace {

using Stalls = std::vector<StallDetector::Stall>;

// Adds `sample_count` samples of 100 ms each, and returns the reported stalls.
Stalls AddSamples(StallDetector& detector, int sample_count,
                  const decltype(ProgressDelta::sources)& sources) {
  Stalls stalls;
  for (int i = 0; i < sample_count; ++i) {
    for (const StallDetector::Stall& stall : detector.AddSample({absl::Milliseconds(100), sources}))
      stalls.push_back(stall);
  }
  return stalls;
}

TEST(StallDetector, ReportsStoppedSourceOnceUntilItResumes) {
  StallDetector detector;
  EXPECT_TRUE(AddSamples(detector, 100, {{"kernel", {1, 0}}, {"api", {9, 0}}}).empty());
  const Stalls stalls = AddSamples(detector, 600, {{"kernel", {0, 10}}, {"api", {9, 0}}});
  ASSERT_EQ(stalls.size(), 1u);
  EXPECT_EQ(stalls[0].source, "kernel");
  EXPECT_EQ(stalls[0].duration, StallDetector::kMinStallDuration);
  EXPECT_EQ(detector.GetStoppedSources().size(), 1u);
  AddSamples(detector, 1, {{"kernel", {1, 0}}});
  EXPECT_TRUE(detector.GetStoppedSources().empty());
}

TEST(StallDetector, ReportsSourceThatNeverChecked) {
  StallDetector detector;
  EXPECT_EQ(AddSamples(detector, 100, {{"image", {0, 10}}}).size(), 1u);
  EXPECT_TRUE(detector.GetStoppedSources().empty());
}

TEST(StallDetector, ReportsLongAttemptWithoutFailingRun) {
  StallDetector detector;
  AddSamples(detector, 1, {{"kernel", {1, 0}}});
  const Stalls stalls = AddSamples(detector, 390, {});
  ASSERT_EQ(stalls.size(), 2u);
  EXPECT_EQ(stalls[0].duration, absl::Seconds(10));
  EXPECT_EQ(stalls[1].duration, absl::Seconds(20));
  EXPECT_TRUE(detector.GetStoppedSources().empty());
}

TEST(StallDetector, IgnoresRarelyScheduledSourceWithManyRejections) {
  std::mt19937 random(1);
  StallDetector detector;
  for (int attempt_index = 0; attempt_index < 2000; ++attempt_index) {
    const bool is_checked = random() % 2 == 0;
    EXPECT_TRUE(AddSamples(detector, 1, {{"kernel", {is_checked, !is_checked}}}).empty());
    EXPECT_TRUE(detector.AddSample({absl::Minutes(1), {{"api", {1, 0}}}}).empty());
  }
}

}  // namespace
}  // namespace clobber
