#include "campaign/report/ranked_table.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_split.h"

namespace clobber {
namespace {

std::string SortAndFormatTable(std::vector<RankedResult> results,
                               Severity min_failing_severity = Severity::kLow) {
  SortRankedResults(results);
  return FormatRankedTable(results, {"my run", min_failing_severity, " --driver pocl"});
}

TEST(RankedTable, PutsNewAndSevereResultsFirst) {
  using enum Severity;
  using enum ResultLabel;
  const RankedResult pending_failure = {
      "pending", kHigh, kMaybeNew, PendingState::kWaiting, 2, "my run/pending/p"};
  EXPECT_EQ(SortAndFormatTable({{"warning", kLow, kWarning, {}, 5},
                                {"listed", kHigh, kKnown, {}, 1200},
                                {"invalid", kLow, kNew, {}, 7},
                                pending_failure,
                                pending_failure,
                                {"crash", kHigh, kNew, {}, 1, "my run/findings/it's"}},
                               kMedium),
            R"(3 findings (2 high, 1 low), 2 pending failures, 1 warning; 4 new
  severity    hits  label  title
  high           1  new    crash
  high?          4  new?   pending: waiting
  low            7  new    invalid
  high       1,200  known  listed
  -              5  warn   warning
--fail-on medium ignores 1 new result (1 low).
Next, read the most severe new finding:
  cat 'my run/findings/it'\''s/issue.md')");
}

TEST(RankedTable, HasBoundedSize) {
  const std::vector<std::string> lines = absl::StrSplit(
      SortAndFormatTable(std::vector<RankedResult>(
          300, {.title = "a\n" + std::string(500, 'x'), .hit_count = 1'000'000'000})),
      '\n');
  EXPECT_EQ(lines.size(), kMaxTableRowCount + 5);
  EXPECT_THAT(lines, testing::Each(testing::SizeIs(testing::Le(kMaxTableWidth))));
  EXPECT_THAT(lines, testing::Contains(testing::StartsWith("  and 288 more, 288 of them new")));
}

TEST(RankedTable, NeverSuggestsReplayOfHeldFailure) {
  EXPECT_THAT(SortAndFormatTable({{.pending_state = PendingState::kWaiting, .directory = "-p"}}),
              testing::EndsWith("\n  clobber reduce ./-p/scenario.clob --driver pocl"));
  EXPECT_THAT(SortAndFormatTable({{.pending_state = PendingState::kHeld}}),
              testing::EndsWith("\n  clobber report 'my run'"));
  EXPECT_THAT(SortAndFormatTable({}), testing::EndsWith("\n  clobber report 'my run'"));
}

}  // namespace
}  // namespace clobber
