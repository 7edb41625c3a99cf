#include "campaign/run/avoidance_policy.h"

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>

namespace clobber {
namespace {

// Simulates 10 minutes of fuzzing at 4 programs of 16 kernels per second. Returns the fraction of
// the programs that were generated without avoidance.
double MeasureExercisedFraction(TriggerCost cost, size_t programs_per_failure,
                                int failures_per_program) {
  constexpr size_t kProgramCount = 2400;
  AvoidancePolicy policy;
  policy.AddPredicate(cost, false, {});
  size_t exercised_count = 0;
  for (size_t program_index = 1; program_index <= kProgramCount; ++program_index) {
    const FuzzProgress progress = {absl::Milliseconds(250 * program_index), 16 * program_index};
    policy.UpdateStates(progress, true);
    if (policy.IsAvoided(0) || ++exercised_count % programs_per_failure != 0) continue;
    for (int i = 0; i < failures_per_program; ++i) policy.RecordFailure(0, program_index, progress);
  }
  return static_cast<double>(exercised_count) / kProgramCount;
}

TEST(AvoidancePolicy, RunsKernelsUnlessTheirBugIsFrequent) {
  EXPECT_EQ(MeasureExercisedFraction(TriggerCost::kKernel, 10, 3), 1);
  EXPECT_GT(MeasureExercisedFraction(TriggerCost::kKernel, 20, 100), 0.5);
  const double frequent_bug_fraction = MeasureExercisedFraction(TriggerCost::kKernel, 1, 1);
  EXPECT_GT(frequent_bug_fraction, 0);
  EXPECT_LT(frequent_bug_fraction, 0.05);
}

TEST(AvoidancePolicy, ProbesHostCommandsRarely) {
  const double failing_fraction = MeasureExercisedFraction(TriggerCost::kCommand, 1, 1);
  EXPECT_GT(failing_fraction, 0);
  EXPECT_LT(failing_fraction, 0.01);
  EXPECT_GT(MeasureExercisedFraction(TriggerCost::kCommand, SIZE_MAX, 0), 0.99);
}

TEST(AvoidancePolicy, StartsOneProbeAtATime) {
  AvoidancePolicy policy;
  policy.AddPredicate(TriggerCost::kCommand, false, {});
  policy.AddPredicate(TriggerCost::kCommand, false, {});
  policy.UpdateStates({absl::Minutes(1)}, false);
  EXPECT_TRUE(policy.IsAvoided(0) && policy.IsAvoided(1));
  const uint64_t version = policy.GetVersion();
  policy.UpdateStates({absl::Minutes(1)}, true);
  policy.UpdateStates({absl::Minutes(1)}, true);
  EXPECT_NE(policy.IsAvoided(0), policy.IsAvoided(1));
  EXPECT_GT(policy.GetVersion(), version);
}

TEST(AvoidancePolicy, AvoidsCrashesUnlessFixedAndSkipsAlways) {
  EXPECT_EQ(MeasureExercisedFraction(TriggerCost::kProcess, SIZE_MAX, 0), 0);
  EXPECT_EQ(MeasureExercisedFraction(TriggerCost::kForbidden, SIZE_MAX, 0), 0);
  AvoidancePolicy policy;
  policy.AddPredicate(TriggerCost::kProcess, false, {});
  policy.AddPredicate(TriggerCost::kForbidden, false, {});
  policy.RecordFixedBug(0, {});
  policy.RecordFixedBug(1, {});
  EXPECT_FALSE(policy.IsAvoided(0));
  EXPECT_TRUE(policy.IsAvoided(1));
  policy.RecordFailure(0, 0, {});
  policy.UpdateStates({absl::Hours(10)}, true);
  EXPECT_TRUE(policy.IsAvoided(0));
}

}  // namespace
}  // namespace clobber
