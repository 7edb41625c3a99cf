#include "triage/same_bug.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "triage/testing.h"

namespace clobber {
namespace {

using ::testing::HasSubstr;

// A FakeDriver whose failures `edit_failure` completes. The scenario passes if it returns false.
class EditingDriver : public FakeDriver {
 public:
  using FailureEditor = std::function<bool(const Scenario&, Failure&)>;
  EditingDriver(std::vector<InjectedBug> bugs, FailureEditor edit_failure)
      : FakeDriver(std::move(bugs)), edit_failure_(std::move(edit_failure)) {}

  Verdict ReplayScenario(const Scenario& scenario, ProcessPolicy process_policy,
                         int round_count) override {
    fresh_process_count += process_policy == ProcessPolicy::kFresh;
    Verdict verdict = FakeDriver::ReplayScenario(scenario, process_policy, round_count);
    return verdict.outcome != Outcome::kFail || edit_failure_(scenario, verdict.failure)
               ? verdict
               : Verdict();
  }
  int fresh_process_count = 0;

 private:
  FailureEditor edit_failure_;
};

std::string FormatEntry(const Finding& finding) {
  return PrintKnownEntry({.pattern = EscapePattern(finding.title),
                          .predicates = {finding.predicate},
                          .scenario = finding.scenario,
                          .signature = finding.signature});
}

Finding TriageToFinding(FakeDriver& driver, absl::string_view scenario_text,
                        absl::string_view known_list_text = "") {
  return std::get<Finding>(driver.RunAndTriageScenario(scenario_text, known_list_text));
}

bool IsNewBug(const TriageResult& result) {
  return std::holds_alternative<Finding>(result) && !std::get<Finding>(result).variant_of;
}

std::string MakeKernelScenario(absl::string_view body) {
  return absl::StrCat(
      "program p { kernel void f(global uint* out, global float* real) {\n"
      "uint i = get_global_id(0);\n",
      body,
      "\n} }\nkernel k p.f\nbuffer a size=16\nbuffer b size=16 data=float(1.5)\n"
      "launch k(a, b) global=4 local=2\nread a\nread b");
}

constexpr char kBarrierBody[] = "uint x = out[i]; barrier(CLK_LOCAL_MEM_FENCE); out[i] = x ^ i;";

std::string MakeBarrierEntry() {
  return PrintKnownEntry({.pattern = "wrong-result: launch (barrier)",
                          .predicates = {*ParsePredicate("launch [barrier]")},
                          .scenario = ParseTestScenario(MakeKernelScenario(
                              "out[i] = 1u; barrier(CLK_LOCAL_MEM_FENCE); real[i] = 1.0f;"))});
}

TEST(SameBug, GroupsCrashesByFramesOnly) {
  const std::vector<std::string> stack = {"lock (libx.so+0x1)", "add_buffer (libx.so+0x2)"};
  FakeDriver driver(
      {{"copy [sub_buffer]", FailureKind::kCrash, stack},
       {"fill [pattern_size]", FailureKind::kCrash, stack},
       {"migrate", FailureKind::kCrash, {"lock (libx.so+0x1)", "move (libx.so+0x9)"}}});
  const std::string known_list =
      FormatEntry(TriageToFinding(driver, "buffer a size=8\nfill a pattern_size=2"));
  const Finding variant = TriageToFinding(
      driver, "buffer a size=8\nbuffer b size=8\nsub_buffer s a\ncopy s b", known_list);
  ASSERT_TRUE(variant.variant_of);
  EXPECT_EQ(variant.variant_of->reason, "same frames: in lock < add_buffer");
  EXPECT_TRUE(IsNewBug(driver.RunAndTriageScenario("buffer a size=8\nmigrate a", known_list)));
}

TEST(SameBug, SwapsFormatButKeepsOtherRequirements) {
  FakeDriver first_driver({{"fill_image [order=R]"}});
  const std::string known_list = FormatEntry(
      TriageToFinding(first_driver, "image i order=R size=4,4\nfill_image i color=uint(1)"));
  constexpr char kScenario[] = "image i order=RG size=4,4\nfill_image i origin=1 color=uint(1)";

  FakeDriver wider_driver({{"fill_image [order=R|RG]"}});
  const Finding variant = TriageToFinding(wider_driver, kScenario, known_list);
  ASSERT_TRUE(variant.variant_of);
  EXPECT_THAT(variant.variant_of->reason, HasSubstr("same format"));
  EXPECT_EQ(PrintPredicate(variant.predicate), "fill_image [order=RG]");

  FakeDriver two_bug_driver({{"fill_image [order=R]"}, {"fill_image [order=RG] [origin]"}});
  EXPECT_TRUE(IsNewBug(two_bug_driver.RunAndTriageScenario(kScenario, known_list)));
  FakeDriver other_format_driver({{"fill_image [order=RG]"}});
  EXPECT_TRUE(IsNewBug(other_format_driver.RunAndTriageScenario(kScenario, known_list)));
}

TEST(SameBug, HostPredicateHidesNoBugWithAnotherTrigger) {
  FakeDriver first_driver({{"fill [offset]"}});
  const std::string known_list =
      FormatEntry(TriageToFinding(first_driver, "buffer a size=64\nfill a offset=8"));
  constexpr char kScenario[] = "buffer a size=64\nfill a offset=8 pattern_size=4";
  EXPECT_FALSE(IsNewBug(first_driver.RunAndTriageScenario(kScenario, known_list)));
  FakeDriver second_driver({{"fill [offset] [pattern_size]"}});
  EXPECT_TRUE(IsNewBug(second_driver.RunAndTriageScenario(kScenario, known_list)));
  FakeDriver crashing_driver({{"fill [offset]", FailureKind::kCrash}});
  EXPECT_TRUE(IsNewBug(crashing_driver.RunAndTriageScenario(kScenario, known_list)));
}

TEST(SameBug, GroupsWaysToObserveOneWrongPitch) {
  FakeDriver driver({{"read_rect [host_slice_pitch] [slices]"},
                     {"read_rect [host_slice_pitch] [host_origin]"},
                     {"read_rect [origin]"}});
  const std::string known_list = FormatEntry(
      TriageToFinding(driver, "buffer a size=64\nread_rect a region=2,2,2 host_slice_pitch=8"));
  EXPECT_FALSE(IsNewBug(driver.RunAndTriageScenario(
      "buffer a size=64\nread_rect a region=2 host_origin=0,0,1 host_slice_pitch=8", known_list)));
  EXPECT_TRUE(IsNewBug(
      driver.RunAndTriageScenario("buffer a size=64\nread_rect a region=2 origin=1", known_list)));
}

TEST(SameBug, RecognizesListedBarrierBug) {
  FakeDriver driver({{"launch [barrier]"}});
  EXPECT_TRUE(
      TriageToFinding(driver, MakeKernelScenario(kBarrierBody), MakeBarrierEntry()).variant_of);
}

TEST(SameBug, MiscompileThatNeedsMoreThanBarrierIsNew) {
  FakeDriver driver({{"launch [barrier] [operator ^]"}});
  const Finding finding =
      TriageToFinding(driver, MakeKernelScenario(kBarrierBody), MakeBarrierEntry());
  EXPECT_FALSE(finding.variant_of);
  EXPECT_EQ(finding.title, "wrong-result: launch (barrier, operator ^)");
}

TEST(SameBug, MiscompileThatNeedsAnOperatorIsKnownIfItHasSameWorkaround) {
  const auto has_either_form = [](const Scenario& scenario, Failure&) {
    const std::string text = PrintScenario(scenario);
    return !text.contains("volatile") && (text.contains("real[i] = 1.0f") || text.contains(" ^ "));
  };
  EditingDriver driver({{"launch [barrier]"}}, has_either_form);
  EXPECT_FALSE(
      IsNewBug(driver.RunAndTriageScenario(MakeKernelScenario(kBarrierBody), MakeBarrierEntry())));

  EditingDriver two_bug_driver(
      {{"launch [barrier]"}}, [&](const Scenario& scenario, Failure& failure) {
        return has_either_form(scenario, failure) || PrintScenario(scenario).contains(" ^ ");
      });
  EXPECT_TRUE(IsNewBug(
      two_bug_driver.RunAndTriageScenario(MakeKernelScenario(kBarrierBody), MakeBarrierEntry())));
}

TEST(SameBug, MiscompileWithListedTitleIsNewIfItRespondsDifferently) {
  // The listed bug needs the store of a float. The other needs two work-items in a group.
  const auto has_either_bug = [](const Scenario& scenario, Failure&) {
    const std::string text = PrintScenario(scenario);
    return text.contains("real[i] = 1.0f") || text.contains("local=2");
  };
  EditingDriver driver({{"launch [barrier]"}}, has_either_bug);
  const Finding finding =
      TriageToFinding(driver, MakeKernelScenario(kBarrierBody), MakeBarrierEntry());
  EXPECT_FALSE(finding.variant_of);
  EXPECT_EQ(finding.title, "wrong-result: launch (barrier) (2)");

  const Finding repetition = TriageToFinding(driver, MakeKernelScenario(kBarrierBody),
                                             MakeBarrierEntry() + FormatEntry(finding));
  ASSERT_TRUE(repetition.variant_of);
  EXPECT_EQ(repetition.variant_of->bug_index, 1U);
}

TEST(SameBug, MiscompileWithListedTitleIsNewIfListedScenarioPasses) {
  EditingDriver driver({{"launch [barrier]"}}, [](const Scenario& scenario, Failure&) {
    return !PrintScenario(scenario).contains("real[i] = 1.0f");
  });
  EXPECT_TRUE(
      IsNewBug(driver.RunAndTriageScenario(MakeKernelScenario(kBarrierBody), MakeBarrierEntry())));
  EXPECT_FALSE(IsNewBug(driver.RunAndTriageScenario(
      MakeKernelScenario(kBarrierBody),
      absl::StrReplaceAll(MakeBarrierEntry(), {{"launch (barrier)", "*"}}))));
}

TEST(SameBug, NeutralizesKnownBuiltinWithFewBuilds) {
  const std::string scenario = MakeKernelScenario("out[i] = rotate(popcount(out[i]), i) * 3u;");
  FakeDriver first_driver({{"launch [rotate]"}});
  const std::string known_list = FormatEntry(TriageToFinding(first_driver, scenario));

  FakeDriver same_driver({{"launch [rotate]"}});
  EXPECT_TRUE(std::holds_alternative<KnownBugMatch>(
      same_driver.RunAndTriageScenario(scenario, known_list)));
  EXPECT_LE(same_driver.built_sources.size(), 3U);

  FakeDriver two_bug_driver({{"launch [rotate]"}, {"launch [popcount]"}});
  const Finding finding = TriageToFinding(two_bug_driver, scenario, known_list);
  EXPECT_FALSE(finding.variant_of);
  EXPECT_EQ(finding.title, "wrong-result: launch (popcount)");
}

TEST(SameBug, SignOfZeroHidesNoWrongValue) {
  const auto make_driver = [](const char* actual_value) {
    return EditingDriver(
        {{"launch [fma]"}}, [actual_value](const Scenario& scenario, Failure& failure) {
          const bool is_listed_scenario = PrintScenario(scenario).contains("local=4");
          failure.element->expected = "0 (0x0)";
          failure.element->actual = is_listed_scenario ? "-0 (0x80000000)" : actual_value;
          return true;
        });
  };
  const std::string scenario = MakeKernelScenario("real[i] = fma(real[i], real[i], real[i]);");
  EditingDriver zero_driver = make_driver("-0 (0x80000000)");
  Finding listed_finding = TriageToFinding(zero_driver, scenario);
  listed_finding.scenario =
      ParseTestScenario(absl::StrReplaceAll(scenario, {{"local=2", "local=4"}}));
  const std::string known_list = FormatEntry(listed_finding);

  zero_driver.run_count = 0;
  EXPECT_TRUE(std::holds_alternative<KnownBugMatch>(
      zero_driver.RunAndTriageScenario(scenario, known_list)));
  EXPECT_EQ(zero_driver.run_count, 1) << "classification must need no replay";
  EditingDriver value_driver = make_driver("2 (0x40000000)");
  EXPECT_TRUE(IsNewBug(value_driver.RunAndTriageScenario(scenario, known_list)));
}

TEST(SameBug, GroupsBuildFailuresByLog) {
  EditingDriver driver({{"program [rotate]", FailureKind::kBuildFailure},
                        {"program [popcount]", FailureKind::kBuildFailure},
                        {"program [clz]", FailureKind::kBuildFailure}},
                       [](const Scenario& scenario, Failure& failure) {
                         const std::string text = PrintScenario(scenario);
                         failure.build_log =
                             absl::StrCat("a.cl:", text.size(),
                                          ":1: error: ", text.contains("clz") ? "no" : "gave up");
                         return true;
                       });
  const std::string known_list =
      FormatEntry(TriageToFinding(driver, MakeKernelScenario("out[i] = rotate(out[i], i);")));
  EXPECT_FALSE(IsNewBug(
      driver.RunAndTriageScenario(MakeKernelScenario("out[i] = popcount(i);"), known_list)));
  EXPECT_TRUE(
      IsNewBug(driver.RunAndTriageScenario(MakeKernelScenario("out[i] = clz(i);"), known_list)));
}

TEST(SameBug, FurtherInvalidCallNeedsNoFreshProcess) {
  EditingDriver driver({{"read [invalid]", FailureKind::kWrongStatus}},
                       [](const Scenario& scenario, Failure& failure) {
                         SetFailingStatement(scenario.statements[failure.statement_index], failure);
                         return true;
                       });
  const std::string known_list = FormatEntry(
      TriageToFinding(driver, "buffer a size=9\nread a offset=4 size=8 invalid=fields"));
  driver.fresh_process_count = 0;
  EXPECT_TRUE(TriageToFinding(driver, "buffer a size=9\nread a invalid=null_object", known_list)
                  .variant_of);
  EXPECT_EQ(driver.fresh_process_count, 1) << "only the run that precedes triage";
}

TEST(SameBug, NeverReplaysWhatSkipEntryForbids) {
  FakeDriver first_driver({{"fill_image [order=R]"}});
  const std::string known_list =
      FormatEntry(
          TriageToFinding(first_driver, "image i order=R size=4,4\nfill_image i color=uint(1)")) +
      "skip red\nwhen image [order=R]";
  EditingDriver driver({{"fill_image [order=R|RG]"}}, [](const Scenario& scenario, Failure&) {
    EXPECT_THAT(PrintScenario(scenario), testing::Not(testing::ContainsRegex("order=R\\s")));
    return true;
  });
  EXPECT_TRUE(IsNewBug(driver.RunAndTriageScenario(
      "image i order=RG size=4,4\nfill_image i color=uint(1)", known_list)));
}

TEST(NarrowPredicate, KeepsTypeAndConstructThatPassingScenariosLack) {
  FakeDriver type_driver({{"launch [rhadd=long]"}});
  EXPECT_EQ(
      PrintPredicate(
          TriageToFinding(type_driver, MakeKernelScenario("long x = out[i]; out[i] = rhadd(x, x);"))
              .predicate),
      "launch [rhadd=long]");
  const std::string scenario = MakeKernelScenario("if (i < 2u) out[i] = rhadd(out[i], 7u);");
  FakeDriver branch_driver({{"launch [rhadd] [branch]"}});
  EXPECT_EQ(PrintPredicate(TriageToFinding(branch_driver, scenario).predicate),
            "launch [rhadd] [branch]");
  FakeDriver general_driver({{"launch [rhadd]"}});
  EXPECT_EQ(PrintPredicate(TriageToFinding(general_driver, scenario).predicate), "launch [rhadd]");
}

}  // namespace
}  // namespace clobber
