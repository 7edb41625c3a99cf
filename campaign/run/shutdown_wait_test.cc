#include "campaign/run/shutdown_wait.h"

#include <gtest/gtest.h>

#include <optional>

namespace clobber {
namespace {

absl::Time GetTimeAfterStop(int milliseconds) {
  return absl::UnixEpoch() + absl::Milliseconds(milliseconds);
}

TEST(ShutdownWait, WaitsOnlyForCallInProgress) {
  ShutdownWait wait(GetTimeAfterStop(0));
  EXPECT_TRUE(wait.ShouldWait(GetTimeAfterStop(0), 7));
  EXPECT_TRUE(wait.ShouldWait(GetTimeAfterStop(200), 8));
  EXPECT_TRUE(wait.ShouldWait(GetTimeAfterStop(60'000), 8));
  EXPECT_FALSE(wait.ShouldWait(GetTimeAfterStop(60'050), 9));
}

TEST(ShutdownWait, DoesNotWaitForModel) {
  ShutdownWait wait(GetTimeAfterStop(0));
  EXPECT_TRUE(wait.ShouldWait(GetTimeAfterStop(0), std::nullopt));
  EXPECT_FALSE(wait.ShouldWait(GetTimeAfterStop(300), std::nullopt));
}

}  // namespace
}  // namespace clobber
