#include "check/resource_errors.h"

#include <CL/cl.h>
#include <gtest/gtest.h>

#include <string>

#include "driver/run/monitor.h"
#include "scenario/text.h"

namespace clobber {
namespace {

// Scripts the results of the probes and replays that follow a resource error.
class ResourceErrorTest : public testing::Test {
 protected:
  static constexpr char kSmallStatements[] = "buffer a size=64\nfill a";
  static constexpr char kLargeStatements[] = "buffer a size=5000000";
  static constexpr char kProgramStatements[] = "program p { kernel void f() {} }";

  static Verdict MakeError(const char* function_name = "clFinish",
                           cl_int status = CL_OUT_OF_RESOURCES) {
    return calls::MakeErrorVerdict(function_name, status);
  }

  Verdict ClassifyError(const std::string& statements, const Verdict& error_verdict = MakeError()) {
    const ExecutionPlan plan = MakePlan(ParseScenario("clobber 1\n" + statements).value(),
                                        DeviceModel::GetUnboundedModel())
                                   .value();
    return ClassifyResourceError(
        plan, error_verdict,
        [this](const Scenario& probe) {
          return &probe == &GetLaunchProbe() ? launch_verdict_ : transfer_verdict_;
        },
        [this] { return replay_verdict_; });
  }

  Verdict transfer_verdict_, launch_verdict_, replay_verdict_;
};

TEST_F(ResourceErrorTest, OneErrorOnWorkingDeviceIsInconclusive) {
  EXPECT_EQ(ClassifyError(kSmallStatements).outcome, Outcome::kInconclusive);
  replay_verdict_ = MakeError("clCreateBuffer");
  EXPECT_EQ(ClassifyError(kSmallStatements).outcome, Outcome::kInconclusive);
}

TEST_F(ResourceErrorTest, PersistentErrorFailsOnlySmallValidScenario) {
  for (const cl_int status :
       {CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY, CL_MEM_OBJECT_ALLOCATION_FAILURE}) {
    replay_verdict_ = MakeError("clFinish", status);
    const Verdict verdict = ClassifyError(kSmallStatements, replay_verdict_);
    EXPECT_EQ(verdict.outcome, Outcome::kFail);
    EXPECT_TRUE(IsResourceFailure(verdict.failure));
    EXPECT_EQ(ClassifyError(kLargeStatements, replay_verdict_).outcome, Outcome::kInconclusive);
  }
  replay_verdict_.failure.invalid_call = InvalidCall::kInvalidFields;
  EXPECT_EQ(ClassifyError(kSmallStatements, replay_verdict_).outcome, Outcome::kInconclusive);
}

TEST_F(ResourceErrorTest, BrokenContextFailsScenarioOfAnySize) {
  transfer_verdict_ = MakeError("clCreateBuffer");
  for (const char* statements : {kSmallStatements, kLargeStatements}) {
    const Verdict verdict = ClassifyError(statements);
    EXPECT_EQ(verdict.outcome, Outcome::kFail);
    EXPECT_EQ(verdict.failure.symptom, "a broken context returns CL_OUT_OF_RESOURCES");
    EXPECT_TRUE(IsResourceFailure(verdict.failure));
  }
}

TEST_F(ResourceErrorTest, OnlyResourceErrorFailsLaunchProbe) {
  launch_verdict_ = MakeError("clEnqueueNDRangeKernel");
  EXPECT_EQ(ClassifyError(kProgramStatements).outcome, Outcome::kFail);
  EXPECT_EQ(ClassifyError(kSmallStatements).outcome, Outcome::kInconclusive);
  launch_verdict_ = MakeError("clBuildProgram", CL_COMPILER_NOT_AVAILABLE);
  EXPECT_EQ(ClassifyError(kProgramStatements).outcome, Outcome::kInconclusive);
  launch_verdict_ = {.outcome = Outcome::kSkip};
  EXPECT_EQ(ClassifyError(kProgramStatements).outcome, Outcome::kInconclusive);
}

TEST_F(ResourceErrorTest, ReportsOtherFailureOfReplay) {
  replay_verdict_ = MakeError("clFinish", CL_INVALID_VALUE);
  EXPECT_EQ(ClassifyError(kSmallStatements).failure.error_code, CL_INVALID_VALUE);
}

}  // namespace
}  // namespace clobber
