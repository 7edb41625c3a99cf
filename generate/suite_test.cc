// Tests suites, and through them the generators' handling of a focus and of exclusions.
#include "generate/suite.h"

#include <set>
#include <string>
#include <vector>

#include "generate/focus.h"
#include "generate/kernel/batch.h"
#include "generate/kernel/focus.h"
#include "generate/mutate.h"
#include "generate/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "scenario/feature_groups.h"
#include "scenario/text.h"

namespace clobber {
namespace {

const DeviceModel& GetSuiteTestDevice() {
  static const DeviceModel& device = *new DeviceModel([] {
    DeviceModel model = MakeTestDevice();
    model.capabilities.device_count = 2;
    model.capabilities.extensions.push_back("cl_khr_int64_base_atomics"_name);
    model.capabilities.extensions.push_back("cl_khr_int64_extended_atomics"_name);
    return model;
  }());
  return device;
}

std::vector<std::string> GenerateSuiteTexts(uint64_t seed, size_t scenario_count,
                                            const FeatureSelection& selection) {
  const SuiteOptions options{
      SelectTargets(GetEnumValues<Target>(), selection, GetSuiteTestDevice()).value(), seed,
      scenario_count, selection};
  const auto scenarios = GenerateSuite(options, GetSuiteTestDevice(), [] { return false; });
  EXPECT_TRUE(scenarios.ok()) << scenarios.status();
  std::vector<std::string> texts;
  for (const SuiteScenario& scenario : scenarios.value_or(std::vector<SuiteScenario>()))
    texts.push_back(scenario.text);
  return texts;
}

TEST(Suite, IsReproducibleDistinctAndValid) {
  const std::vector<std::string> texts = GenerateSuiteTexts(1, 60, {});
  EXPECT_EQ(std::set<std::string>(texts.begin(), texts.end()).size(), 60);
  EXPECT_TRUE(texts != GenerateSuiteTexts(2, 60, {}));
  EXPECT_TRUE(texts == GenerateSuiteTexts(1, 60, {}));
  for (const std::string& text : texts)
    EXPECT_TRUE(MakePlan(ParseScenario(text).value(), GetSuiteTestDevice()).ok()) << text;
}

TEST(Focus, GeneratesEveryHostFeatureInMostScenarios) {
  constexpr int kScenarioCount = 10;
  for (const FeatureGroup& group : GetFeatureGroups()) {
    const Target target =
        group.keywords.empty() && group.fields.empty() ? Target::kImage : Target::kApi;
    if (!group.is_generated || !CanGenerateGroup(target, group) ||
        (target == Target::kImage && CanGenerateGroup(Target::kKernel, group)))
      continue;
    const FeatureSelection selection = FeatureSelection::CreateFromNames({group.name}, {}).value();
    const auto generator = MakeGenerator(target);
    int focused_count = 0;
    for (int seed = 0; seed < kScenarioCount; ++seed) {
      Random random(seed);
      ScenarioBuilder builder(GetSuiteTestDevice(),
                              {.selection = &selection, .max_host_statement_count = 40});
      generator->ExtendScenario(builder, random);
      focused_count += selection.SatisfiesFocus(builder.GetStatements());
    }
    EXPECT_GT(focused_count, kScenarioCount / 2) << group.name;
  }
}

TEST(Focus, GeneratesAValidKernelForEveryKernelFeature) {
  constexpr int kMaxAttempts = 12;
  int variant_count = 0;
  for (const FeatureGroup& group : GetFeatureGroups()) {
    if (!group.is_generated || group.words.empty() || !CanGenerateGroup(Target::kKernel, group) ||
        (group.kind == FeatureKind::kFunctionVariant && ++variant_count % 8 != 0))
      continue;
    const FeatureSelection selection = FeatureSelection::CreateFromNames({group.name}, {}).value();
    const ScenarioBuilder builder(GetSuiteTestDevice(), {.selection = &selection});
    Random random(1);
    bool has_valid_kernel = false;
    for (int attempt_count = 0; attempt_count < kMaxAttempts && !has_valid_kernel;
         ++attempt_count) {
      const auto source =
          kernels::SelectKernel(builder.GetOptions(), {&GetSuiteTestDevice().capabilities, 300},
                                random, [&](const kernels::Dialect& dialect) {
                                  return kernels::GenerateKernel(
                                      0, dialect, {kernels::WeightProfile::kMixed, {}}, random);
                                });
      has_valid_kernel =
          source && selection.SatisfiesFocus(*clc::ParseProgram(source->text).value()) &&
          kernels::ValidateKernel(builder, {.standard = LanguageStandard::kCl30}, *source, random)
              .ok();
    }
    EXPECT_TRUE(has_valid_kernel) << group.name;
  }
}

TEST(Focus, SetsBuildOptions) {
  const auto selection = FeatureSelection::CreateFromNames({"spirv"}, {"cxx"}).value();
  for (const std::string& text : GenerateSuiteTexts(1, 3, selection))
    EXPECT_THAT(text, testing::HasSubstr("via=spirv"));
}

TEST(Exclusion, HoldsInMutantsCrossoversAndTheEpilogue) {
  const auto selection =
      FeatureSelection::CreateFromNames({}, {"copy", "svm", "user-events", "samplers"}).value();
  const auto generator = MakeGenerator(Target::kApi);
  int parent_count = 0, child_count = 0;
  for (uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    ScenarioBuilder parent_builder(GetSuiteTestDevice(), {});
    generator->ExtendScenario(parent_builder, random);
    const absl::Span<const Statement> statements = parent_builder.GetStatements();
    const Scenario parent{{statements.begin(), statements.end()}};
    parent_count += selection.FindExcludedGroup(statements) != nullptr;
    ScenarioBuilder builder(GetSuiteTestDevice(), {.selection = &selection});
    seed % 2 == 0 ? MutateScenario(parent, *generator, builder, random)
                  : CrossOverScenarios(parent, parent, builder, random);
    const absl::StatusOr<ExecutionPlan> plan = builder.FinishScenario();
    if (!plan.ok()) continue;
    ++child_count;
    EXPECT_EQ(selection.FindExcludedGroup(plan->script.statements), nullptr) << seed;
  }
  EXPECT_GT(parent_count, 20);
  EXPECT_GT(child_count, 10);
}

}  // namespace
}  // namespace clobber
