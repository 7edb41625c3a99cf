// Runs InputGenerator against a simulated driver, on a simulated clock.
#include "fuzzers/input_generator.h"

#include <algorithm>
#include <functional>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "generate/testing.h"
#include "gtest/gtest.h"

namespace clobber {
namespace {

struct SimulationResult {
  int build_count = 0;
  int checked_launch_count = 0;
  std::set<BuildMethod> build_methods;
};

// Generates inputs until `is_complete`, or for at most 2000 attempts. Each build takes 200 ms, and
// the first `failing_build_count` builds produce no program.
SimulationResult SimulateFuzzing(Target target, const DeviceModel& device, uint64_t seed,
                                 int failing_build_count, const std::string& parent,
                                 const std::function<bool(const SimulationResult&)>& is_complete) {
  std::set<std::string> built_sources;
  InputGenerator input_generator({target}, nullptr, {.seed = seed}, device,
                                 FeatureSelection::GetDefault(),
                                 [&built_sources](const DeclareProgram& program) {
                                   return built_sources.contains(program.source->text);
                                 });
  SimulationResult result;
  for (int attempt_count = 0; attempt_count < 2000 && !is_complete(result); ++attempt_count) {
    const GeneratedInput input = input_generator.GenerateInput(parent, parent, {});
    if (!input.plan.ok()) continue;
    const bool has_build = input.compile_counts.build_count > 0;
    const bool has_failed = has_build && ++result.build_count <= failing_build_count;
    for (const Statement& statement : input.plan->script.statements) {
      result.checked_launch_count += !has_failed && statement.IsCommand<Launch>();
      const auto* program = statement.GetCommand<DeclareProgram>();
      if (!program) continue;
      result.build_methods.insert(program->build_method);
      if (!has_failed) built_sources.insert(program->source->text);
    }
    input_generator.RecordExecutionTime(
        {target, input.compile_counts, absl::Milliseconds(has_build ? 200 : 50)});
  }
  return result;
}

TEST(InputGenerator, EveryTargetLaunchesKernelsAfterItsFirstBuildsFail) {
  const auto has_launched = [](const SimulationResult& result) {
    return result.checked_launch_count > 0;
  };
  for (const Target target : GetEnumValues<Target>()) {
    for (const int failing_build_count : {1, 3}) {
      const SimulationResult result = SimulateFuzzing(target, MakeTestDevice(), failing_build_count,
                                                      failing_build_count, "", has_launched);
      EXPECT_GT(result.checked_launch_count, 0)
          << GetEnumName(target) << " " << failing_build_count;
      EXPECT_GT(result.build_count, failing_build_count) << GetEnumName(target);
    }
  }
}

TEST(InputGenerator, UsesNoUnsupportedBuildMethod) {
  std::string parent = "clobber 1\nbuffer b size=4\n";
  for (const char* build_method : {"spirv", "cxx", "link", "library"}) {
    absl::StrAppend(&parent, "program ", build_method, " via=", build_method,
                    " {\nkernel void k(global int* ", build_method, ") {}\n}\n");
    absl::StrAppend(&parent, "kernel k_", build_method, " ", build_method, ".k\nlaunch k_",
                    build_method, "(b)\n");
  }
  const auto has_enough_builds = [](const SimulationResult& result) {
    return result.build_count >= 40;
  };
  const auto count_optional_methods = [&](const DeviceModel& device) {
    return std::ranges::count_if(
        SimulateFuzzing(Target::kConstant, device, 1, 0, parent, has_enough_builds).build_methods,
        [](BuildMethod build_method) {
          return IsOfflineBuild(build_method) || NeedsLinker(build_method);
        });
  };
  EXPECT_GE(count_optional_methods(MakeTestDevice()), 2);
  EXPECT_EQ(count_optional_methods(MakeMinimalDevice()), 0);
}

}  // namespace
}  // namespace clobber
