#include <CL/cl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "base/files.h"
#include "base/json.h"
#include "driver/run/monitor.h"
#include "scenario/blame.h"
#include "scenario/text.h"
#include "types/verdict.h"

namespace clobber {
namespace {

Failure StoreAndLoadFailure(const Failure& failure) {
  const std::string json = SerializeToJson(failure);
  Failure loaded_failure = ParseJson<Failure>(json).value();
  EXPECT_EQ(SerializeToJson(loaded_failure), json);
  return loaded_failure;
}

TEST(FailureJson, DecodesSymptomsOfFormat1) {
  using enum FailureKind;
  using enum SymptomCategory;
  const struct {
    FailureKind kind;
    const char* symptom;
    SymptomCategory category;
    const char* api_function = "";
    const char* query_parameter = "";
    std::optional<int32_t> error_code = std::nullopt;
  } test_cases[] = {
      {kWrongStatus, "clFinish returns CL_INVALID_VALUE", kUnexpectedStatus, "clFinish", "", -30},
      {kWrongStatus, "clFlush returns CL_SUCCESS", kUnexpectedStatus, "clFlush", "", 0},
      {kWrongStatus, "clFlush returns -9999", kUnexpectedStatus, "clFlush", "", -9999},
      {kWrongStatus, "clGetImageInfo of CL_IMAGE_WIDTH returns CL_INVALID_VALUE", kUnexpectedStatus,
       "clGetImageInfo", "CL_IMAGE_WIDTH", -30},
      {kBuildFailure, "clBuildProgram returns CL_BUILD_PROGRAM_FAILURE", kUnexpectedStatus,
       "clBuildProgram", "", -11},
      {kWrongStatus, "a broken context returns CL_OUT_OF_RESOURCES", kUnexpectedStatus, "", "", -5},
      {kWrongStatus, "clCreateBuffer returns NULL", kInvalidCallResult, "clCreateBuffer"},
      {kWrongStatus, "clCreateImage does not set errcode_ret", kInvalidCallResult, "clCreateImage"},
      {kWrongStatus, "a callback is not called", kMissingCallback},
      {kWrongStatus, "a destructor callback is not called", kMissingCallback},
      {kWrongStatus, "a callback is called twice", kOther},
      {kWrongResult, "CL_MEM_SIZE is wrong", kWrongQueryResult, "", "CL_MEM_SIZE"},
      {kWrongResult, "", kOther},
      {kLeak, "memory grows", kMemoryGrowth},
      {kLeak, "threads pile up", kHandleGrowth},
      {kCrash, "SIGSEGV", kOther},
  };
  for (const auto& test_case : test_cases) {
    SCOPED_TRACE(test_case.symptom);
    const Failure failure =
        StoreAndLoadFailure({.kind = test_case.kind, .symptom = test_case.symptom});
    EXPECT_EQ(failure.category, test_case.category);
    EXPECT_EQ(failure.api_function.GetText(), test_case.api_function);
    EXPECT_EQ(failure.query_parameter.GetText(), test_case.query_parameter);
    EXPECT_EQ(failure.error_code, test_case.error_code);
  }
  EXPECT_EQ(StoreAndLoadFailure(
                {.symptom = "host memory outside the region changes", .element = WrongElement{}})
                .category,
            kOutOfRegionWrite);
}

TEST(FailureJson, PreservesEveryErrorCode) {
  for (cl_int status = 1; status >= -200; --status) {
    const Verdict verdict = calls::MakeErrorVerdict("clFinish", status);
    if (verdict.outcome != Outcome::kFail) continue;
    EXPECT_EQ(verdict.failure.error_code, status);
    EXPECT_EQ(StoreAndLoadFailure(verdict.failure).error_code, status);
  }
}

TEST(FailureJson, PreservesBlamedCommands) {
  for (const char* name : {"buffers", "events", "images", "invalid", "kernels", "threads"}) {
    const Scenario scenario =
        ParseScenario(
            ReadFile(std::string("export/testdata/") + name + ".clob", kMaxScenarioBytes).value())
            .value();
    for (const Statement& statement : scenario.statements) {
      Failure failure;
      SetFailingStatement(statement, failure);
      SCOPED_TRACE(failure.command);
      EXPECT_EQ(StoreAndLoadFailure(failure).blamed_command, failure.blamed_command);
      EXPECT_EQ(StoreAndLoadFailure(failure).invalid_call, failure.invalid_call);
      failure.element.emplace();
      SetLastWriter(scenario.statements[0], failure);
      EXPECT_EQ(StoreAndLoadFailure(failure).blamed_command, failure.blamed_command);
    }
  }
}

TEST(FailureJson, StoresWarningKeyOnlyIfTrue) {
  EXPECT_THAT(SerializeToJson(Failure{}), testing::Not(testing::HasSubstr("warning")));
  EXPECT_TRUE(StoreAndLoadFailure({.is_warning = true}).is_warning);
}

}  // namespace
}  // namespace clobber
