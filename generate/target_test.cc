// Seeded property tests of the generators, the mutator and ScenarioBuilder.
#include "generate/target.h"

#include <algorithm>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "generate/device_support.h"
#include "generate/mutate.h"
#include "generate/scenario_builder.h"
#include "generate/testing.h"
#include "generate/testing_properties.h"
#include "gtest/gtest.h"
#include "scenario/fields.h"
#include "scenario/text.h"

namespace clobber {
namespace {

const DeviceModel& GetTestDevice() {
  static const DeviceModel& device = *new DeviceModel(MakeTestDevice());
  return device;
}

void VerifyGeneratedScenarios(Target target, const DeviceModel& device, size_t scenario_count) {
  const auto generator = MakeGenerator(target);
  size_t launch_count = 0, changed_mutant_count = 0;
  Scenario previous_scenario;
  for (uint64_t seed = 0; seed < scenario_count; ++seed) {
    SCOPED_TRACE(absl::StrCat("seed ", seed));
    Random random(seed);
    ScenarioBuilder original_builder(device, {}), mutant_builder(device, {}),
        crossover_builder(device, {});
    generator->ExtendScenario(original_builder, random);
    const Scenario scenario = FinishAndVerifyScenario(original_builder);
    MutateScenario(scenario, *generator, mutant_builder, random);
    changed_mutant_count += FinishAndVerifyScenario(mutant_builder) != scenario;
    CrossOverScenarios(scenario, previous_scenario, crossover_builder, random);
    previous_scenario = FinishAndVerifyScenario(crossover_builder);
    launch_count += std::ranges::count_if(scenario.statements, &Statement::IsCommand<Launch>);
  }
  if (CheckCompilerSupport(device.capabilities).ok()) {
    EXPECT_GE(launch_count, scenario_count);
  }
  EXPECT_GE(changed_mutant_count, scenario_count / 2);
}

TEST(Generators, MakeValidScenariosMutantsAndCrossoversOnEveryDevice) {
  for (const auto& [device_name, device] : MakeTestDeviceVariants()) {
    for (const Target target : GetEnumValues<Target>()) {
      SCOPED_TRACE(absl::StrCat(GetEnumName(target), " on ", device_name));
      if (CheckDeviceSupport(target, device.capabilities).ok())
        VerifyGeneratedScenarios(target, device, 12);
    }
  }
}

TEST(Generators, ListTheTargetsThatEachDeviceCannotRun) {
  std::string unsupported_targets;
  for (const auto& [device_name, device] : MakeTestDeviceVariants()) {
    for (const Target target : GetEnumValues<Target>()) {
      if (!CheckDeviceSupport(target, device.capabilities).ok())
        absl::StrAppend(&unsupported_targets, device_name, ":", GetEnumName(target), " ");
    }
  }
  EXPECT_EQ(
      unsupported_targets,
      "minimal:image no-compiler:args no-compiler:unary no-compiler:constant no-compiler:kernel ");
}

TEST(Generators, GenerateEveryStatementVariantAndInvalidArgument) {
  absl::flat_hash_set<Name> generated_keywords = {"thread"_name, "join"_name, "repeat"_name,
                                                  "end"_name, "stop"_name};
  for (const Target target : {Target::kCommands, Target::kApi}) {
    const auto generator = MakeGenerator(target);
    for (uint64_t seed = 0; seed < 150; ++seed) {
      Random random(seed);
      ScenarioBuilder builder(GetTestDevice(), {});
      generator->ExtendScenario(builder, random);
      for (const Statement& statement : builder.GetStatements()) {
        generated_keywords.insert({GetCommandSpec(statement).keyword,
                                   GetInternedName(statement.call_variant),
                                   GetInternedName(statement.invalid_argument)});
        EXPECT_TRUE(target == Target::kApi ||
                    statement.invalid_argument == InvalidArgumentKind::kNone);
      }
    }
  }
  for (const CommandSpec& spec : GetCommandSpecs())
    EXPECT_TRUE(generated_keywords.contains(spec.keyword)) << spec.keyword.GetText();
  for (const Name keyword : GetInternedNames<CallVariant>())
    EXPECT_TRUE(generated_keywords.contains(keyword)) << keyword.GetText();
  for (const Name keyword : GetInternedNames<InvalidArgumentKind>())
    EXPECT_TRUE(generated_keywords.contains(keyword)) << keyword.GetText();
}

TEST(Generators, AvoidKnownBugs) {
  // The epilogue alone would match the second predicate.
  const Predicate known_bugs[] = {*ParsePredicate("fill [sub_buffer]"),
                                  *ParsePredicate("barrier [user_event]; signal")};
  const auto generator = MakeGenerator(Target::kCommands);
  absl::flat_hash_set<size_t> avoided_bug_indices;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    ScenarioBuilder builder(GetTestDevice(), {known_bugs});
    generator->ExtendScenario(builder, random);
    EXPECT_EQ(
        FindFirstMatchingPredicate(FinishAndVerifyScenario(builder), GetTestDevice(), known_bugs),
        std::nullopt)
        << seed;
    avoided_bug_indices.insert(builder.GetAvoidedBugIndices().begin(),
                               builder.GetAvoidedBugIndices().end());
  }
  EXPECT_EQ(avoided_bug_indices.size(), 2);
}

TEST(CompileBudget, LimitsCompileTimeToItsPercentage) {
  CompileBudget compile_budget(25, [](const DeclareProgram&) { return false; });
  absl::Duration compile_time, total_time;
  while (total_time < absl::Seconds(100)) {
    const bool has_build = compile_budget.CanBuildProgram();
    const absl::Duration execution_time = absl::Milliseconds(has_build ? 200 : 1);
    if (has_build) compile_budget.RecordBuild();
    compile_budget.RecordExecutionTime(compile_budget.TakeCompileCounts(), execution_time);
    compile_time += has_build * execution_time;
    total_time += execution_time;
  }
  EXPECT_NEAR(absl::FDivDuration(compile_time, total_time), 0.25, 0.01);
}

TEST(CompileBudget, CancelsDebtOnlyAfterConsecutiveEmptyScenarios) {
  CompileBudget compile_budget(25, [](const DeclareProgram&) { return false; });
  compile_budget.RecordExecutionTime({.build_count = 1}, absl::Seconds(10));
  for (int i = 0; i < 100; ++i) {
    compile_budget.RecordEmptyScenario();
    compile_budget.RecordExecutionTime({}, absl::Milliseconds(1));
    ASSERT_FALSE(compile_budget.CanBuildProgram()) << i;
  }
  for (int i = 0; i < 8; ++i) compile_budget.RecordEmptyScenario();
  EXPECT_TRUE(compile_budget.CanBuildProgram());
}

}  // namespace
}  // namespace clobber
