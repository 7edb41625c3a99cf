#include "export/export.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "absl/strings/str_replace.h"
#include "base/files.h"
#include "export/testing.h"
#include "gmock/gmock.h"

namespace clobber {
namespace {

using testing::HasSubstr;
using testing::Not;

// Installed by ci/test, because Debian's PoCL accepts no SPIR-V.
constexpr char kDefaultSpirvDriver[] = "build-spirv-driver/etc/OpenCL/vendors/pocl.icd";

class SampleScenarioTest : public testing::TestWithParam<const char*> {};

// The sample scenarios cover every statement, call variant, invalid argument kind and data kind.
TEST_P(SampleScenarioTest, PassesInExecutorAndAsReproducer) {
  const Scenario scenario =
      ParseScenario(
          ReadFile(absl::StrCat("export/testdata/", GetParam(), ".clob"), kMaxScenarioBytes)
              .value())
          .value();
  const bool needs_spirv = GetParam() == std::string("offline");
  const char* spirv_driver = std::getenv("CLOBBER_SPIRV_DRIVER");
  const std::string driver = !needs_spirv   ? GetTestDriver()
                             : spirv_driver ? spirv_driver
                                            : kDefaultSpirvDriver;
  ASSERT_TRUE(ResolveDriver(driver).ok())
      << driver
      << " not found; run ci/test, or set CLOBBER_SPIRV_DRIVER to a driver that accepts SPIR-V";
  const std::string source = ExportReproducer(scenario).value();
  const Reproducer reproducer(source);
  const auto run_on_driver = [&](absl::FunctionRef<int()> child_function) {
    return RunInChildProcess([&] {
      setenv("CLOBBER_DRIVER", driver.c_str(), 1);
      return child_function();
    });
  };
  const ProcessResult executor_result = run_on_driver([&] {
    const Verdict verdict = GetTestChecker().CheckScenario(scenario);
    std::printf("%s%s", verdict.reason.c_str(), DescribeFailure(verdict.failure).c_str());
    return verdict.outcome == Outcome::kPass ? 0 : 1;
  });
  EXPECT_EQ(executor_result.exit_status, 0) << executor_result.output;
  const ProcessResult reproducer_result = run_on_driver([&] {
    const ProcessResult result = reproducer.RunExecutable();
    std::fputs(result.output.c_str(), stdout);
    return result.exit_status;
  });
  EXPECT_EQ(reproducer_result.exit_status, 0) << reproducer_result.output << source;
}

INSTANTIATE_TEST_SUITE_P(All, SampleScenarioTest,
                         testing::Values("buffers", "images", "kernels", "build_methods", "offline",
                                         "events", "threads", "invalid", "version_3"),
                         [](const auto& parameter_info) { return parameter_info.param; });

// Each replacement makes the program deviate from its scenario, which the generated checks must
// detect.
TEST(ReproducerExport, DetectsMismatchForEveryExpectationKind) {
  const struct {
    const char* statements;
    const char* original_text;
    const char* replacement_text;
    const char* expected_message;
  } kCases[] = {
      {"buffer a size=8 data=int(1, -2)", "data[] = {1, -2}", "data[] = {1, 2}",
       "element 1: expected -2, got 2"},
      {"buffer a size=4 data=float(-0)", "{-0.0f}", "{0.0f}", "expected -0, got 0"},
      {"buffer a size=9000 data=random(1)", "i < 1125;", "i < 1124;", "expected checksum"},
      {"buffer a size=2000000 data=random(1)", "i < 250000;", "i < 249999;", "expected checksum"},
      {"buffer a size=3000000\nwrite a size=2097160 data=random(1)", "i < 262145;", "i < 200000;",
       "expected checksum"},
      {"buffer a size=8 data=int(1)\nread a size=4\nstop", "CL_FALSE, 0, 4", "CL_FALSE, 0, 5",
       "expected 165, got 1"},
      {"image i size=1,1 channel=UNORM_INT8\nfill_image i color=float(0.5)", "{0.5f,", "{0.6f,",
       "expected 127 to 128, got 153"},
  };
  for (const auto& test_case : kCases) {
    const std::string source = ExportReproducer(ParseTestScenario(test_case.statements)).value();
    ASSERT_THAT(source, HasSubstr(test_case.original_text));
    const ProcessResult result =
        Reproducer(
            absl::StrReplaceAll(source, {{test_case.original_text, test_case.replacement_text}}))
            .RunExecutable();
    EXPECT_EQ(result.exit_status, 1);
    EXPECT_THAT(result.output, HasSubstr(test_case.expected_message)) << source;
  }
}

TEST(ReproducerExport, LimitsLineCountAndEscapesCommentText) {
  const Scenario scenario = ParseTestScenario(
      "program p { kernel void f(global uint* out) { out[get_global_id(0)] = 7; } }\n"
      "kernel k p.f\nbuffer out size=64\nlaunch k(out) global=16");
  const std::string unsafe_text = "*/ #error /* ?\?/\n#error \\\n\x01\xff";
  const Failure failure{.statement_index = 4,
                        .rule = unsafe_text,
                        .element = WrongElement{"out", unsafe_text, 0, "7", unsafe_text}};
  const std::string source = ExportReproducer(scenario, {unsafe_text, failure}).value();
  EXPECT_LE(std::ranges::count(source, '\n'), 100) << source;
  EXPECT_THAT(source, Not(HasSubstr("pthread.h")));
  const Reproducer reproducer(source);
  const ProcessResult default_device_result = reproducer.RunExecutable();
  EXPECT_EQ(default_device_result.exit_status, 0);
  EXPECT_THAT(default_device_result.output, HasSubstr("Device 0: "));
  EXPECT_THAT(reproducer.RunExecutable([] {}, "63").output,
              HasSubstr("device_index=63 is out of range"));
}

TEST(ReproducerExport, PrintsRepeatAsLoop) {
  const std::string source =
      ExportReproducer(
          ParseTestScenario("marker event=e\nrepeat 100000\nmarker wait=e event=e\nend"))
          .value();
  EXPECT_THAT(source, HasSubstr("iteration < 100000"));
  EXPECT_LE(std::ranges::count(source, '\n'), 100) << source;
}

TEST(ReproducerExport, RejectsInvalidScenario) {
  EXPECT_THAT(std::string(ExportReproducer(ParseTestScenario("read nothing")).status().message()),
              testing::StartsWith("2: "));
}

}  // namespace
}  // namespace clobber
