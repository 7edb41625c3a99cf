#include "generate/kernel/targets.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "generate/kernel/batch.h"
#include "generate/testing.h"
#include "scenario/text.h"

namespace clobber::kernels {
namespace {

using ::testing::Contains;
using ::testing::IsSupersetOf;
using ::testing::Not;

DeviceModel MakeFullFeaturedDevice() {
  DeviceModel device = DeviceModel::GetUnboundedModel();
  device.capabilities.extensions = {"cl_khr_fp64"_name, "cles_khr_int64"_name,
                                    "cl_khr_int64_base_atomics"_name,
                                    "cl_khr_int64_extended_atomics"_name};
  for (const ImageType type : GetEnumValues<ImageType>()) {
    for (const Access access : GetEnumValues<Access>()) {
      for (const ChannelType channel : {ChannelType::kFloat, ChannelType::kUnsignedInt8}) {
        device.capabilities.formats.push_back({type, access, {ChannelOrder::kRgba, channel}});
      }
    }
  }
  return device;
}

// Returns the features of the launches in `scenario_count` scenarios, each as "key" and
// "key=value".
std::set<std::string> CollectLaunchFeatures(Generator& generator, int scenario_count,
                                            const ScenarioBuilderOptions& options = {}) {
  const DeviceModel device = MakeFullFeaturedDevice();
  std::set<std::string> feature_names;
  for (int seed = 0; seed < scenario_count; ++seed) {
    Random random(seed);
    ScenarioBuilder builder(device, options);
    generator.ExtendScenario(builder, random);
    for (size_t statement_index = 0; statement_index < builder.GetStatements().size();
         ++statement_index) {
      if (!builder.GetStatements()[statement_index].IsCommand<Launch>()) continue;
      for (const Feature feature : builder.GetModelState().plan.features[statement_index]) {
        feature_names.emplace(feature.key.GetText());
        feature_names.insert(absl::StrCat(feature.key.GetText(), "=", feature.value.GetText()));
      }
    }
  }
  return feature_names;
}

TEST(KernelTargets, EveryKernelParsesAndNearlyAllAreDefined) {
  for (const DeviceModel& device : {MakeFullFeaturedDevice(), MakeMinimalDevice()}) {
    constexpr int kKernelCount = 1000;
    const ScenarioBuilder builder(device, {});
    int accepted_count = 0;
    for (int seed = 0; seed < kKernelCount; ++seed) {
      Random random(seed);
      DeclareProgram program;
      const Dialect dialect = DrawBuildOptions(device.capabilities, random, program);
      const GrammarWeights weights(GetEnumValues<WeightProfile>()[seed % kEnumCount<WeightProfile>],
                                   {random.DrawBits(), random.DrawBits()});
      const KernelSource source = GenerateKernel(0, dialect, weights, random);
      const auto parse_result = clc::ParseProgram(source.text);
      ASSERT_TRUE(parse_result.ok()) << "seed " << seed << ": " << parse_result.status() << "\n"
                                     << source.text;
      RequirementCollector requirements(device);
      ASSERT_EQ(clc::AddBuildRequirements(**parse_result, dialect.c_version, requirements),
                absl::OkStatus())
          << source.text;
      accepted_count += ValidateKernel(builder, program, source, random).ok();
    }
    EXPECT_GE(accepted_count, kKernelCount * 95 / 100);
  }
}

TEST(KernelTargets, ScenariosRoundTripAndPassValidation) {
  const DeviceModel device = MakeFullFeaturedDevice();
  for (const auto make_generator :
       {MakeUnaryGenerator, MakeConstantGenerator, MakeKernelGenerator}) {
    const std::unique_ptr<Generator> generator = make_generator();
    for (int seed = 0; seed < 10; ++seed) {
      Random random(seed);
      ScenarioBuilder builder(device, {});
      generator->ExtendScenario(builder, random);
      const Scenario scenario{{builder.GetStatements().begin(), builder.GetStatements().end()}};
      EXPECT_GE(std::ranges::count_if(scenario.statements, &Statement::IsCommand<Launch>), 4)
          << seed;
      const absl::StatusOr<Scenario> parse_result = ParseScenario(PrintScenario(scenario));
      ASSERT_TRUE(parse_result.ok() && *parse_result == scenario)
          << parse_result.status() << PrintScenario(scenario);
      EXPECT_EQ(MakePlan(scenario, device).status(), absl::OkStatus());
    }
  }
}

TEST(KernelTargets, EachTargetGeneratesItsFeatures) {
  EXPECT_THAT(
      CollectLaunchFeatures(*MakeUnaryGenerator(), 200),
      IsSupersetOf({"prefix ++=global", "postfix --=local", "postfix ++=char vector", "unary -",
                    "unary +", "unary ~", "unary !", "lane store", "switch", "private struct"}));
  EXPECT_THAT(CollectLaunchFeatures(*MakeConstantGenerator(), 60),
              IsSupersetOf({"constant=scalar", "constant=vector", "constant=struct",
                            "constant=pointer", "constant=array of scalars",
                            "constant=array of pointers", "constant argument"}));
  EXPECT_THAT(CollectLaunchFeatures(*MakeKernelGenerator(), 700),
              IsSupersetOf({"barrier",
                            "loop",
                            "switch",
                            "continue",
                            "early return",
                            "helper function",
                            "union",
                            "packed",
                            "private array",
                            "struct argument=written",
                            "shuffle",
                            "vload",
                            "vstore",
                            "vload_half",
                            "atomic_add",
                            "async_work_group_copy",
                            "work_group_broadcast",
                            "image read",
                            "get_local_id",
                            "sqrt",
                            "dot"}));
}

TEST(KernelTargets, CallsNearlyEveryFunctionInAThousandKernels) {
  const std::set<std::string> called_functions = CollectLaunchFeatures(*MakeKernelGenerator(), 350);
  const auto uncalled_count =
      std::ranges::count_if(clc::GetPureFunctions(), [&](const clc::PureFunction& function) {
        return !called_functions.contains(std::string(function.name)) &&
               !absl::StartsWith(function.name, "native_");
      });
  EXPECT_LE(uncalled_count, 6);
}

TEST(KernelTargets, ExcludesKernelsThatMatchAKnownBug) {
  const Predicate known_bugs[] = {*ParsePredicate("launch [barrier]")};
  const std::set<std::string> features =
      CollectLaunchFeatures(*MakeKernelGenerator(), 30, {.known_bugs = known_bugs});
  EXPECT_THAT(features, Not(Contains("barrier")));
  EXPECT_THAT(features, Contains("loop"));
}

TEST(KernelTargets, ChecksRemainingKernelsOfARejectedBuild) {
  const auto is_buildable = [](const DeclareProgram& program) {
    return !absl::StrContains(program.source->text, " k5(");
  };
  CompileBudget compile_budget(100, is_buildable);
  const DeviceModel device = MakeFullFeaturedDevice();
  const std::unique_ptr<Generator> generator = MakeKernelGenerator();
  std::set<Name> checked_kernels;
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    ScenarioBuilder builder(device, {.compile_budget = &compile_budget});
    generator->ExtendScenario(builder, random);
    compile_budget.RecordExecutionTime(compile_budget.TakeCompileCounts(), absl::Milliseconds(1));
    if (!is_buildable(*builder.GetStatements()[0].GetCommand<DeclareProgram>())) continue;
    for (const Statement& statement : builder.GetStatements()) {
      if (const auto* kernel = statement.GetCommand<DeclareKernel>())
        checked_kernels.insert(kernel->function);
    }
  }
  EXPECT_EQ(checked_kernels.size(), 15);
}

}  // namespace
}  // namespace clobber::kernels
