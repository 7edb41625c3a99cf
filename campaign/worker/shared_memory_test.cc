#include "campaign/worker/shared_memory.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <random>
#include <string>
#include <vector>

namespace clobber {
namespace {

TEST(RecentScenarios, PreservesRecentScenariosAcrossWraparound) {
  const auto recent_scenarios = std::make_unique<RecentScenarios>();
  std::mt19937 random_engine(1);
  std::vector<std::string> added_texts;
  for (int i = 0; i < 1500; ++i) {
    const size_t max_size = i % 500 == 499 ? 3 << 20 : i < 700 ? 2000 : 60'000;
    added_texts.push_back(std::to_string(i) +
                          std::string(random_engine() % max_size, static_cast<char>('a' + i % 26)));
    recent_scenarios->AddScenario(added_texts.back());
    ASSERT_EQ(recent_scenarios->GetNewestScenario(), added_texts.back());
    const std::vector<std::string> history = recent_scenarios->GetHistory();
    ASSERT_TRUE(std::equal(history.rbegin(), history.rend(), added_texts.rbegin() + 1)) << i;
    if (i == 400) {
      ASSERT_EQ(history.size(), RecentScenarios::kMaxScenarioCount - 1);
    }
  }
}

}  // namespace
}  // namespace clobber
