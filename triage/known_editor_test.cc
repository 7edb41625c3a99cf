#include "triage/known_editor.h"

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <string>
#include <vector>

namespace clobber {
namespace {

std::vector<ScenarioOutcome> MakeOutcomes(const std::string& list_text) {
  std::vector<ScenarioOutcome> outcomes = {
      {"suite/crash.clob", Outcome::kFail, {FailureKind::kCrash, "SIGSEGV in f"}},
      {"suite/wrong.clob", Outcome::kFail, {FailureKind::kWrongResult, ""}},
      {"suite/good.clob", Outcome::kPass},
      {"suite/image.clob", Outcome::kSkip}};
  const KnownList list = ParseKnownList(list_text).value();
  for (ScenarioOutcome& outcome : outcomes)
    outcome.expectations = list.FindExpectations(outcome.path, {});
  return outcomes;
}

std::string UpdateList(const std::string& text) {
  return RecordScenarioOutcomes(text, "# Header\n", MakeOutcomes(text)).value();
}

TEST(KnownListEditor, ChangesOnlyTheEntriesOfExecutedScenarios) {
  EXPECT_EQ(UpdateList(R"(# first
fail crash.clob
  # why
  expect hang: *
  when copy
fail good.clob
# second
expected-skip good.clob
skip slow-*
fail other.clob)"),
            R"(# first
fail crash.clob
  expect crash: SIGSEGV in f
  # why
  when copy
# second
skip slow-*
fail other.clob
# Header
no-other-skips
fail suite/wrong.clob
  expect wrong-result
expected-skip suite/image.clob
)");
}

TEST(KnownListEditor, MergeAddsOnlyWhatIsMissing) {
  EXPECT_EQ(MergeKnownLists("# a\r\nskip x", "# a\n# b\nSKIP x\nfail y\n  when copy\n").value(),
            "# a\r\nskip x\n# b\nfail y\n  when copy\n");
}

// Fuzzes the parser and the editor with random sequences of list fragments.
TEST(KnownListEditor, UpdatesOfRandomListsAreCompleteAndIdempotent) {
  constexpr std::array kFragments = {
      "fail crash.clob", "flake wrong.clob",    "fail good.clob", "expected-skip good.clob",
      "skip other",      "fail crash: a ((",    "expect hang: *", "expect crash",
      "when copy",       "no-other-skips",      "# comment",      "\xEF\xBB\xBF",
      "flake *",         "| clobber 1\n|marker"};
  constexpr std::array kSeparators = {"\n", "\n", "\r\n", "\r", " \n\n\t", ""};
  std::mt19937 generator(1);
  int valid_list_count = 0;
  for (int iteration = 0; iteration < 2000; ++iteration) {
    std::string text;
    for (size_t count = generator() % 8; count > 0; --count) {
      text += kFragments[generator() % kFragments.size()];
      text += kSeparators[generator() % kSeparators.size()];
    }
    const absl::StatusOr<KnownList> list = ParseKnownList(text);
    if (!list.ok()) continue;
    ++valid_list_count;
    SCOPED_TRACE(text);
    ASSERT_EQ(MergeKnownLists("", text).value(), text);
    const std::string new_text = UpdateList(text);
    ASSERT_EQ(UpdateList(new_text), new_text);
    ASSERT_EQ(ParseKnownList(new_text).value().GetPredicates(), list->GetPredicates());
    for (const ScenarioOutcome& outcome : MakeOutcomes(new_text)) {
      if (outcome.outcome != Outcome::kFail) continue;
      ASSERT_NE(outcome.expectations.FindExpectation(outcome.failure), nullptr) << outcome.path;
    }
  }
  EXPECT_GT(valid_list_count, 500);
}

}  // namespace
}  // namespace clobber
