// Tests reduction and triage on the output of the generators. FakeDriver checks that every
// candidate that the reducer replays is valid and survives printing and parsing.
#include <gtest/gtest.h>

#include <cstdint>
#include <format>
#include <string>
#include <variant>

#include "generate/scenario_builder.h"
#include "generate/target.h"
#include "generate/testing.h"
#include "scenario/text.h"
#include "triage/testing.h"
#include "triage/triage.h"

namespace clobber {
namespace {

struct TitleStabilityCase {
  const char* test_name;
  Target target;
  InjectedBug bug;
  const char* expected_title;
  int finding_count = 8;  // the number of failing scenarios to triage
};

Scenario GenerateSeededScenario(Target target, const DeviceModel& device, uint64_t seed) {
  Random random(seed);
  ScenarioBuilder builder(device, {});
  MakeGenerator(target)->ExtendScenario(builder, random);
  return {{builder.GetStatements().begin(), builder.GetStatements().end()}};
}

class GeneratedScenarioTest : public testing::TestWithParam<TitleStabilityCase> {};

TEST_P(GeneratedScenarioTest, ReducesToValidScenarioWithStableTitle) {
  constexpr uint64_t kMaxSeedCount = 1000;
  const DeviceModel device = MakeTestDevice();
  int finding_count = 0;
  for (uint64_t seed = 0; seed < kMaxSeedCount && finding_count < GetParam().finding_count;
       ++seed) {
    SCOPED_TRACE(std::format("seed={}", seed));
    const Scenario scenario = GenerateSeededScenario(GetParam().target, device, seed);
    FakeDriver driver({GetParam().bug}, device);
    const Verdict verdict = driver.ReplayScenario(scenario, Replayer::ProcessPolicy::kFresh, 1);
    if (verdict.outcome != Outcome::kFail) continue;

    const TriageResult result = TriageFailure({scenario, verdict.failure}, device, {}, driver);
    const auto* finding = std::get_if<Finding>(&result);
    ASSERT_NE(finding, nullptr) << PrintScenario(scenario);
    SCOPED_TRACE(PrintScenario(finding->scenario));
    EXPECT_EQ(finding->title, GetParam().expected_title);
    EXPECT_LE(finding->scenario.statements.size(), 8U);
    EXPECT_EQ(driver.ReplayScenario(finding->scenario, Replayer::ProcessPolicy::kFresh, 1).outcome,
              Outcome::kFail);
    ++finding_count;
  }
  EXPECT_EQ(finding_count, GetParam().finding_count);
}

const TitleStabilityCase kTitleStabilityCases[] = {
    {"FillPattern",
     Target::kCommands,
     {"fill [pattern_size=8+]"},
     "wrong-result: fill (pattern_size)"},
    {"SubBufferCopy",
     Target::kCommands,
     {"copy_rect [sub_buffer]", FailureKind::kCrash},
     "crash: copy_rect (sub_buffer)"},
    {"QueueBarrier",
     Target::kApi,
     {"barrier [out_of_order]", FailureKind::kHang},
     "hang: barrier (out_of_order)"},
    {"ImageFill", Target::kImage, {"fill_image [type=3d]"}, "wrong-result: fill_image (type=3d)"},
    {"ImagePitch",
     Target::kImage,
     {"read_image [row_pitch]", FailureKind::kCrash},
     "crash: read_image (row_pitch)"},
    {"BuiltinFunction", Target::kKernel, {"launch [rotate]"}, "wrong-result: launch (rotate)", 4},
};
INSTANTIATE_TEST_SUITE_P(Triage, GeneratedScenarioTest, testing::ValuesIn(kTitleStabilityCases),
                         [](const auto& parameter_info) {
                           return std::string(parameter_info.param.test_name);
                         });

}  // namespace
}  // namespace clobber
