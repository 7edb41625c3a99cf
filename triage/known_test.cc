#include "triage/known.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "scenario/text.h"

namespace clobber {
namespace {

constexpr char kSampleList[] = R"(# A comment.
fail wrong-result: fill_image (channel=UNORM_INT8)
  expect wrong-result
  key rule: a pitch is wrong
  when fill_image [channel=UNORM_INT8]
  | clobber 1
  | buffer a size=4

flake crash: *
skip seeds/slow-*.clob
fail seeds/slow-but-wrong.clob
  expect crash: SIGSEGV in f
expected-skip seeds/half-*.clob
)";

bool HasTitle(const KnownList& list, const std::string& title) {
  return list.HasBug(
      {title, {title.starts_with("crash") ? FailureKind::kCrash : FailureKind::kWrongResult, ""}});
}

TEST(KnownList, RoundTripsThroughPrintAndParse) {
  const KnownList list = ParseKnownList(kSampleList).value();
  ASSERT_EQ(list.entries.size(), 5);
  EXPECT_EQ(list.GetPredicates().size(), 1);
  std::string printed_text;
  for (const KnownEntry& entry : list.entries) printed_text += PrintKnownEntry(entry);
  EXPECT_EQ(ParseKnownList(printed_text).value(), list);
}

TEST(KnownList, IgnoresBomLineEndingsWhitespaceAndCase) {
  for (const std::string& text :
       {"\xEF\xBB\xBF" + std::string(kSampleList),
        absl::StrReplaceAll(kSampleList, {{"\n", "\r\n"}}),
        absl::StrReplaceAll(kSampleList, {{"\n", "\r"}}),
        absl::StrReplaceAll(kSampleList, {{"\n", " \t\n\n "}}),
        absl::StrReplaceAll(kSampleList, {{"fail ", "FAIL\t"},
                                          {"when", "When"},
                                          {"key ", "KEY  "},
                                          {"expect crash:", "Expect  CRASH : "}})}) {
    EXPECT_EQ(ParseKnownList(text).value(), ParseKnownList(kSampleList).value()) << text;
  }
}

TEST(KnownList, MatchesTitlesPathsAndScenarios) {
  const KnownList list = ParseKnownList(kSampleList).value();
  EXPECT_TRUE(HasTitle(list, "crash: copy_rect"));
  EXPECT_TRUE(HasTitle(list, "wrong-result: fill_image (channel=UNORM_INT8)"));
  EXPECT_FALSE(HasTitle(list, "wrong-result: fill_image"));
  EXPECT_TRUE(
      list.HasBug({"other", {FailureKind::kWrongResult, ""}, {{"a", "RULE: a pitch is wrong"}}}));
  EXPECT_FALSE(list.HasBug({"other", {FailureKind::kWrongResult, ""}, {{"rule: a pitch"}}}));
  EXPECT_FALSE(list.HasBug({"other", {FailureKind::kHang, ""}, {{"rule: a pitch is wrong"}}}));
  const Scenario unlisted_scenario = ParseScenario("clobber 1\nbuffer b size=8").value();
  const auto is_skipped = [&](const std::string& path) {
    return list.FindExpectations(path, unlisted_scenario).HasOutcome(ExpectedOutcome::kSkip);
  };
  EXPECT_TRUE(is_skipped("corpus/seeds/slow-1.clob"));
  EXPECT_TRUE(is_skipped("seeds/slow-but-wrong.clob"));
  EXPECT_FALSE(is_skipped("myseeds/slow-1.clob"));
  EXPECT_TRUE(list.FindExpectations("any.clob", ParseScenario("clobber 1\nbuffer a size=4").value())
                  .HasOutcome(ExpectedOutcome::kFail));
}

TEST(KnownList, ExcusesOnlyTheSameKindAndSymptom) {
  struct TestCase {
    std::string entry;
    FailureIdentity failure;
    bool is_excused;
  };
  using enum FailureKind;
  const std::string status_title = "fail wrong-status: launch (a (b): c, \\?:): f returns X";
  const std::string crash_title = "fail crash: program (NAN in a constant) in f";
  const std::vector<TestCase> test_cases = {
      {"fail wrong-result: fill (offset)", {kWrongResult, ""}, true},
      {"fail wrong-result: fill (offset)", {kWrongResult, "host memory changes"}, false},
      {"fail wrong-result: fill (offset)", {kCrash, std::nullopt}, false},
      {"flake wrong-result: fill*", {kWrongResult, "host memory changes"}, true},
      {"flake wrong-result: fill*", {kHang, "no progress"}, false},
      {status_title, {kWrongStatus, "f returns X"}, true},
      {status_title, {kWrongStatus, "f returns Y"}, false},
      {crash_title, {kCrash, "SIGBUS in f"}, true},
      {crash_title, {kCrash, "SIGBUS in g"}, false},
      {crash_title, {kCrash, std::nullopt}, true},
      {"fail crash: copy in f", {kCrash, "SIGSEGV"}, false},
      {"fail crash: copy", {kCrash, "SIGSEGV in g"}, true},
      {"fail a.clob", {kCrash, "SIGSEGV"}, true},
      {"fail a\nexpect crash: SIGSEGV in f", {kCrash, "SIGABRT in f"}, false},
      {"fail a\nexpect hang: *\nexpect wrong-result", {kWrongResult, ""}, true},
      {"fail a\nexpect hang: *\nexpect wrong-result", {kWrongOrder, ""}, false},
      {"expected-skip a", {kWrongResult, ""}, false}};
  const Scenario scenario = ParseScenario("clobber 1\nmarker").value();
  for (const auto& [entry, failure, is_excused] : test_cases) {
    SCOPED_TRACE(entry + " / " + PrintFailurePattern(MakeFailurePattern(failure)));
    const KnownList list = ParseKnownList(entry + "\nwhen marker\n|clobber 1\n|marker").value();
    EXPECT_EQ(list.FindExpectations("other", scenario).FindExpectation(failure) != nullptr,
              is_excused);
    EXPECT_EQ(list.entries[0].ExpectsFailure(failure), is_excused);
  }
}

TEST(KnownList, DistinguishesCrashSitesUnlessTheyAreUnstable) {
  const auto make_crash = [](const std::string& frame) {
    return Failure{.kind = FailureKind::kCrash, .symptom = "SIGSEGV", .stack = {frame}};
  };
  const Failure crash = make_crash("f (libdriver.so+0x10)");
  const FailureIdentity other_site = GetFailureIdentity(make_crash("g (libdriver.so+0x10)"));
  const FailurePattern pattern = MakeFailurePattern(GetFindingIdentity("crash: copy in f", crash));
  EXPECT_TRUE(IsSameFailure(pattern, GetFailureIdentity(make_crash("f (libdriver.so+0x20)"))));
  EXPECT_TRUE(IsSameFailure(pattern, GetFailureIdentity(make_crash("free (libc.so.6+0x20)"))));
  EXPECT_FALSE(IsSameFailure(pattern, other_site));
  EXPECT_TRUE(
      IsSameFailure(MakeFailurePattern(GetFindingIdentity("crash: copy", crash)), other_site));
}

TEST(KnownList, NoCharacterAddsAnEntry) {
  for (int byte = 1; byte < 256; ++byte) {
    const std::string separator(1, static_cast<char>(byte));
    const std::string text = absl::StrCat(separator, "a", separator, "flake *", separator);
    const FailureIdentity failure = {FailureKind::kWrongStatus, text};
    const KnownList list =
        ParseKnownList(PrintKnownEntry({.pattern = EscapePattern(text),
                                        .expected_failures = {MakeFailurePattern(failure)}}))
            .value();
    EXPECT_EQ(list.entries.size(), 1) << byte;
    EXPECT_TRUE(list.HasBug({text, failure})) << byte;
  }
}

TEST(KnownList, EscapedPatternMatchesOnlyTheLiteral) {
  const KnownList list = ParseKnownList("fail " + EscapePattern("launch (*, ?:, a[i])")).value();
  EXPECT_TRUE(HasTitle(list, "launch (*, ?:, a[i])"));
  EXPECT_FALSE(HasTitle(list, "launch (+, ?:, ai)"));
}

TEST(KnownList, ReportsErrorLineNumber) {
  for (const auto& [text, expected_prefix] : std::vector<std::pair<std::string, std::string>>{
           {"# x\nfial a", "2: unknown keyword 'fial'; expected fail, flake, skip"},
           {"fail", "1: 'fail' has no argument"},
           {"fail a\nexpect crsh", "2: unknown failure kind 'crsh'"},
           {"no-other-skips a", "1: 'no-other-skips' has an argument"},
           {"when copy", "1: 'when' precedes the first entry"},
           {"fail a\n key ", "2: 'key' has no argument"},
           {"fail a\n when", "2: 'when' has no argument"},
           {"fail a\n when cpoy", "2: unknown statement keyword `cpoy`"},
           {"fail a\n | clobber 1\n\n | bufer a\nskip b",
            "4: unknown statement keyword `bufer`"}}) {
    EXPECT_THAT(std::string(ParseKnownList(text).status().message()),
                testing::StartsWith(expected_prefix));
  }
}

}  // namespace
}  // namespace clobber
