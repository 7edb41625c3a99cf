#include "campaign/supervisor/watchdog.h"

#include <gtest/gtest.h>

#include <string>

namespace clobber {
namespace {

// Simulates a worker with a fake clock.
class WatchdogTest : public testing::Test {
 protected:
  // Returns the simulated seconds until the watchdog detects a hang, at most `max_seconds`.
  int MeasureSecondsUntilHang(const std::string& call_name, double cpu_utilization, bool is_idle,
                              int max_seconds = 1000) {
    const absl::Time start_time = sample_.timestamp;
    sample_.last_call_name = call_name;
    sample_.activity.is_idle = is_idle;
    sample_.activity.has_runnable_thread = !is_idle && !is_blocked_;
    while (sample_.timestamp - start_time < absl::Seconds(max_seconds) &&
           !watchdog_.DetectHang(sample_)) {
      sample_.timestamp += Watchdog::kPollInterval;
      sample_.activity.io_count += io_count_per_sample_;
      sample_.activity.cpu_time += Watchdog::kPollInterval * cpu_utilization;
    }
    ++sample_.started_call_count;
    return absl::ToInt64Seconds(sample_.timestamp - start_time);
  }

  Watchdog watchdog_{{.idle_timeout = absl::Seconds(2), .cpu_timeout = absl::Seconds(20)}};
  WorkerSample sample_;
  bool is_blocked_ = false;
  int io_count_per_sample_ = 0;
};

TEST_F(WatchdogTest, IdleWorkerHangsAfterIdleTimeout) {
  EXPECT_EQ(MeasureSecondsUntilHang("clFinish", 0, true), 2);
}

TEST_F(WatchdogTest, BusyWorkerIsLimitedByCpuTimeOnly) {
  EXPECT_EQ(MeasureSecondsUntilHang("clFinish", 1, false), 20);
  EXPECT_EQ(MeasureSecondsUntilHang("clFinish", 64, false), 20);
  EXPECT_EQ(MeasureSecondsUntilHang("clFinish", 0.1, false), 200);
  EXPECT_EQ(MeasureSecondsUntilHang("clFinish", 0, false), 1000);
}

TEST_F(WatchdogTest, BlockedWorkerHangsUnlessDiskIsSlow) {
  is_blocked_ = true;
  EXPECT_EQ(MeasureSecondsUntilHang("clFinish", 0, false), 20);
  sample_.activity.is_disk_busy = true;
  EXPECT_EQ(MeasureSecondsUntilHang("clFinish", 0, false), 200);
  io_count_per_sample_ = 1;
  EXPECT_EQ(MeasureSecondsUntilHang("clFinish", 0, false), 1000);
}

TEST_F(WatchdogTest, InterruptHalvesTimeouts) {
  watchdog_.HalveTimeouts();
  EXPECT_EQ(MeasureSecondsUntilHang("clFinish", 1, false), 10);
}

TEST_F(WatchdogTest, BuildHasLongerTimeout) {
  EXPECT_EQ(MeasureSecondsUntilHang("clBuildProgram", 1, false), 60);
}

TEST_F(WatchdogTest, TimeoutScalesWithModelTime) {
  MeasureSecondsUntilHang("", 1, false, 1);
  EXPECT_GT(MeasureSecondsUntilHang("clFinish", 1, false), 200);
  ++sample_.finished_scenario_count;
  EXPECT_EQ(MeasureSecondsUntilHang("clFinish", 1, false), 20);
}

TEST_F(WatchdogTest, IgnoresGapsBetweenSamples) {
  watchdog_.DetectHang(sample_);
  sample_.timestamp += absl::Hours(1);
  EXPECT_FALSE(watchdog_.DetectHang(sample_));
}

}  // namespace
}  // namespace clobber
