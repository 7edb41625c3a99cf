#include "triage/experiments.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "triage/testing.h"

namespace clobber {
namespace {

// Miscompiles optimized kernels with more than one work-item in a group.
class FaultyOptimizer : public Replayer {
 public:
  Verdict ReplayScenario(const Scenario& scenario, ProcessPolicy, int) override {
    --remaining_replay_count;
    EXPECT_TRUE(MakePlan(scenario, DeviceModel::GetUnboundedModel()).ok());
    for (const Statement& statement : scenario.statements) {
      const auto* program = statement.GetCommand<DeclareProgram>();
      const auto* launch = statement.GetCommand<Launch>();
      if ((program && program->is_unoptimized) || (launch && launch->local_size[0] == 1)) return {};
    }
    return {.outcome = Outcome::kFail};
  }
  bool IsStopRequested() override { return remaining_replay_count == 0; }

  int remaining_replay_count = 10;
};

std::vector<std::string> DescribeExperiments(absl::string_view attribute, absl::string_view sizes,
                                             FaultyOptimizer driver = {},
                                             const Failure& failure = {.element = WrongElement()}) {
  const Scenario scenario =
      ParseTestScenario(absl::StrCat("program p {\n", attribute,
                                     " kernel void k(global int* a) { a[get_global_id(0)] = 1; "
                                     "}\n}\nkernel k p.k\nbuffer b size=64\nlaunch k(b) ",
                                     sizes));
  std::vector<std::string> lines;
  for (const Experiment& experiment :
       RunCompilerExperiments(scenario, failure, 1, DeviceModel::GetUnboundedModel(), driver))
    lines.push_back(absl::StrCat(experiment.change, ": ", GetEnumName(experiment.outcome)));
  return lines;
}

TEST(CompilerExperiments, ReportWhatTheDriverDoes) {
  EXPECT_THAT(DescribeExperiments("", "global=8 local=4"),
              testing::ElementsAre("with -cl-opt-disable: passes", "with local size 1: passes",
                                   "with local size 8: fails"));
  EXPECT_THAT(DescribeExperiments("", "global=8 local=8"),
              testing::ElementsAre("with -cl-opt-disable: passes", "with local size 1: passes",
                                   "with local size 2: fails"));
}

TEST(CompilerExperiments, ReplayOnlyWhatTheModelAccepts) {
  const auto has_no_other_local_size = testing::ElementsAre(
      "with -cl-opt-disable: passes", "with another local size: not-applicable");
  EXPECT_THAT(
      DescribeExperiments("__attribute__((reqd_work_group_size(4, 1, 1)))", "global=8 local=4"),
      has_no_other_local_size);
  EXPECT_THAT(DescribeExperiments("", ""), has_no_other_local_size);
}

TEST(CompilerExperiments, StopWhenTheTimeExpires) {
  FaultyOptimizer driver;
  driver.remaining_replay_count = 1;
  EXPECT_THAT(DescribeExperiments("", "global=2 local=2", driver),
              testing::ElementsAre("with -cl-opt-disable: passes", "with local size 1: not-run"));
}

TEST(CompilerExperiments, DoNotRepeatCrashes) {
  EXPECT_THAT(DescribeExperiments("", "global=8", {}, {.kind = FailureKind::kCrash}),
              testing::IsEmpty());
}

}  // namespace
}  // namespace clobber
