#include "triage/severity.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "triage/testing.h"

namespace clobber {
namespace {

Failure MakeQueryFailure() {
  return {.category = SymptomCategory::kWrongQueryResult, .query_parameter = "CL_MEM_SIZE"_name};
}
Failure MakeInvalidCallFailure() {
  return {.kind = FailureKind::kWrongStatus, .invalid_call = InvalidCall::kInjectedArgument};
}

std::string MakeSineScenario(absl::string_view operand) {
  return absl::StrCat(
      "program p {\nkernel void k(global float* a) { a[0] = sin(a[0]); }\n}\nkernel k p.k\nbuffer "
      "b size=4 data=float(",
      operand, ")\nlaunch k(b)\n");
}

TEST(Severity, DependsOnFailureAndFeaturesOfReducedScenario) {
  using enum FailureKind;
  using enum Severity;
  const std::string buffer = "buffer b size=16\n";
  for (const auto& [failure, statements, expected_severity] :
       std::vector<std::tuple<Failure, std::string, Severity>>{
           {{.kind = kWrongResult}, buffer + "fill b offset=4", kHigh},
           {{.kind = kCrash}, buffer + "fill b", kHigh},
           {{.kind = kHang}, buffer + "migrate b", kHigh},
           {{.kind = kWrongStatus}, buffer + "fill b", kHigh},
           {{.kind = kWrongResult}, MakeSineScenario("0.5"), kHigh},
           {{.kind = kWrongResult}, MakeSineScenario("inf"), kMedium},
           {{.kind = kCrash}, buffer + "read b form=unaligned", kMedium},
           {{.kind = kHang}, "marker event=e\ncallback e state=running", kMedium},
           {{.kind = kWrongOrder}, "queue q profiling\nmarker queue=q event=e\nwait e", kMedium},
           {{.kind = kLeak}, buffer, kMedium},
           {MakeQueryFailure(), buffer + "query b", kMedium},
           {MakeInvalidCallFailure(), buffer + "read b invalid=null_pointer", kLow},
           // The crash occurs after the invalid call has returned.
           {{.kind = kCrash}, buffer + "read b invalid=null_pointer\nfinish", kLow},
           {{.is_warning = true}, buffer, kLow},
           // Texts have no effect.
           {{.kind = kCrash, .command = "x invalid=fields", .symptom = "CL_MEM_SIZE is wrong"},
            buffer,
            kHigh}}) {
    const Scenario scenario = ParseTestScenario(statements);
    EXPECT_TRUE(MakePlan(scenario, DeviceModel::GetUnboundedModel()).ok()) << statements;
    EXPECT_EQ(ClassifySeverity(failure, scenario), expected_severity) << statements;
    EXPECT_GE(EstimateSeverity(failure), expected_severity) << statements;
  }
}

TEST(Severity, LowFailureHidesNoLaterFailure) {
  const Scenario scenario =
      ParseTestScenario("buffer b size=16\nread b invalid=null_pointer\nquery b\nfill b");
  const auto measure_severity = [&](bool is_query_wrong, Outcome final_outcome) {
    return MeasureSeverity(
               MakeInvalidCallFailure(), scenario,
               [&](const Scenario& candidate) {
                 EXPECT_TRUE(std::ranges::none_of(candidate.statements, IsInvalidCall));
                 if (is_query_wrong &&
                     std::ranges::any_of(candidate.statements, &Statement::IsCommand<Query>))
                   return Verdict{.outcome = Outcome::kFail, .failure = MakeQueryFailure()};
                 return Verdict{.outcome = final_outcome};
               })
        .value();
  };
  EXPECT_EQ(measure_severity(false, Outcome::kPass), Severity::kLow);
  EXPECT_EQ(measure_severity(true, Outcome::kPass), Severity::kMedium);
  EXPECT_EQ(measure_severity(false, Outcome::kFail), Severity::kHigh);
  EXPECT_EQ(measure_severity(true, Outcome::kFail), Severity::kHigh);
  EXPECT_EQ(measure_severity(false, Outcome::kInconclusive), Severity::kHigh);
}

}  // namespace
}  // namespace clobber
