#include "stress/stress.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "check/leak_check.h"
#include "generate/testing.h"
#include "generate/testing_properties.h"
#include "scenario/text.h"
#include "stress/profile_support.h"
#include "stress/slowdown_detector.h"
#include "stress/workload_templates.h"
#include "stress/workloads.h"

namespace clobber {
namespace {

TEST(WorkloadTemplates, AreValidForRepeatedIterations) {
  for (const WorkloadTemplate& workload_template : GetWorkloadTemplates()) {
    ScenarioBuilder builder(DeviceModel::GetUnboundedModel(), {});
    const std::string text =
        absl::StrCat(workload_template.shared_setup, "\n", workload_template.worker_setup, "\n",
                     workload_template.iteration_body, "\n", workload_template.iteration_body);
    EXPECT_TRUE(TryAppendStatements(builder, InstantiateTemplate(text)))
        << text << builder.GetStatus();
  }
}

// Calls `visit` with the plan that `add_workload` generates for each seed in [0, seed_count).
template <class Visitor>
void ForEachPlan(void (*add_workload)(const Workload&), int seed_count,
                 const ScenarioBuilderOptions& options, Visitor visit) {
  for (int seed = 0; seed < seed_count; ++seed) {
    ScenarioBuilder builder(DeviceModel::GetUnboundedModel(), options);
    Random random(seed);
    add_workload({builder, random, 3, 512});
    const std::string text = PrintScenario(builder.GetStatements());
    SCOPED_TRACE(absl::StrCat("seed ", seed, ": ", builder.GetStatus().message(), "\n",
                              text.substr(0, 2000)));
    // A `repeat` may first match a known bug in its second iteration.
    if (absl::IsAborted(builder.FinishScenario().status())) continue;
    const absl::StatusOr<ExecutionPlan> plan =
        MakePlan(ParseScenario(text).value_or(Scenario()), DeviceModel::GetUnboundedModel());
    ASSERT_TRUE(plan.ok()) << plan.status();
    visit(*plan);
  }
}

template <class CommandType>
int CountCommands(const ExecutionPlan& plan) {
  return std::ranges::count_if(plan.script.statements, [](const Statement& statement) {
    return statement.GetCommand<CommandType>();
  });
}

TEST(Workloads, AreValidAndHaveExpectations) {
  for (const auto add_workload :
       {AddArgumentChanges, AddEventGraph, AddLargeTransfers, AddConcurrentBuilds}) {
    ForEachPlan(add_workload, 20, {}, [](const ExecutionPlan& plan) {
      EXPECT_GT(CountCommands<EnqueuedCommand>(plan), plan.expectations.size());
      EXPECT_FALSE(plan.expectations.empty());
    });
  }
  ForEachPlan(AddObjectChurn, 200, {}, [](const ExecutionPlan& plan) {
    EXPECT_GT(plan.script.explicit_statement_count, 2);
  });
  int short_scenario_count = 0;  // user events are not allowed in a thread
  ForEachPlan(AddThreadWorkload, 300, {}, [&short_scenario_count](const ExecutionPlan& plan) {
    EXPECT_EQ(CountCommands<Thread>(plan), 3);
    short_scenario_count += plan.script.explicit_statement_count < 10;
  });
  EXPECT_LT(short_scenario_count, 10);
}

TEST(Workloads, AreValidAndSurvivePrintingOnEveryDevice) {
  constexpr void (*kWorkloadsByProfile[kEnumCount<Profile>])(const Workload&) = {
      AddArgumentChanges, AddThreadWorkload,   AddEventGraph,
      AddObjectChurn,     AddConcurrentBuilds, AddLargeTransfers};
  constexpr int kScenarioCount = 16;
  for (const auto& [device_name, device] : MakeTestDeviceVariants()) {
    for (const Profile profile : GetEnumValues<Profile>()) {
      SCOPED_TRACE(absl::StrCat(GetEnumName(profile), " on ", device_name));
      int launch_count = 0, nonempty_count = 0;
      for (int seed = 0; seed < kScenarioCount; ++seed) {
        SCOPED_TRACE(absl::StrCat("seed ", seed));
        ScenarioBuilder builder(device, {});
        Random random(seed);
        kWorkloadsByProfile[std::to_underlying(profile)]({builder, random, 3, 256});
        const Scenario scenario = FinishAndVerifyScenario(builder);
        launch_count += std::ranges::count_if(scenario.statements, &Statement::IsCommand<Launch>);
        nonempty_count += std::ranges::any_of(scenario.statements, [](const Statement& statement) {
          return statement.GetCommand<EnqueuedCommand>() != nullptr;
        });
      }
      EXPECT_EQ(nonempty_count >= kScenarioCount / 4,
                CheckDeviceSupport(profile, device.capabilities).ok())
          << nonempty_count;
      if (profile == Profile::kBuilds && nonempty_count > 0) {
        EXPECT_EQ(launch_count, 3 * kScenarioCount) << "expected every thread to build and launch";
      }
    }
  }
}

TEST(Workloads, AreValidWhenAvoidingKnownBugs) {
  const Predicate known_predicates[] = {
      *ParsePredicate("sub_buffer"), *ParsePredicate("copy [thread]"),
      *ParsePredicate("launch [wait]; launch [queue]"), *ParsePredicate("clone")};
  for (const auto add_workload :
       {AddArgumentChanges, AddEventGraph, AddObjectChurn, AddThreadWorkload}) {
    ForEachPlan(add_workload, 50, {.known_bugs = known_predicates}, [](const ExecutionPlan& plan) {
      EXPECT_EQ(CountCommands<DeclareSubBuffer>(plan) + CountCommands<CloneKernel>(plan), 0);
    });
  }
}

TEST(LeakCheck, DistinguishesLeakFromCacheAndNoise) {
  constexpr int64_t kPageSize = 4096;
  const struct {
    ResourceUsage (*get_usage)(int64_t iteration_count);
    const char* expected_symptom;
  } cases[] = {
      {[](int64_t iteration_count) { return ResourceUsage{iteration_count * kPageSize}; },
       "memory grows"},
      {[](int64_t iteration_count) { return ResourceUsage{0, iteration_count * kPageSize}; },
       "memory grows"},
      {[](int64_t iteration_count) {
         return ResourceUsage{iteration_count * kPageSize, 0, iteration_count};
       },
       "descriptors pile up"},
      {[](int64_t iteration_count) { return ResourceUsage{0, 0, 0, iteration_count / 50}; },
       "threads pile up"},
      {[](int64_t iteration_count) {
         return ResourceUsage{std::min<int64_t>(iteration_count, 690) * kPageSize};
       },
       ""},
      {[](int64_t iteration_count) {
         return ResourceUsage{iteration_count % 300 * kPageSize, iteration_count % 500 * kPageSize};
       },
       ""},
      {[](int64_t iteration_count) { return ResourceUsage{iteration_count}; }, ""},
  };
  for (const auto& test_case : cases) {
    int64_t iteration_count = 0;
    const Verdict verdict = CheckForLeaks(
        800,
        [&] {
          ++iteration_count;
          return Verdict{.command_count = 2};
        },
        [&] { return test_case.get_usage(iteration_count); });
    EXPECT_EQ(verdict.failure.symptom, test_case.expected_symptom) << &test_case - cases;
    EXPECT_EQ(verdict.command_count, 2 * iteration_count);
  }
}

TEST(LeakCheck, DetectsHeapGrowthInCurrentProcess) {
  std::vector<std::string> allocations;
  EXPECT_EQ(CheckForLeaks(64,
                          [&] {
                            allocations.emplace_back(4096, 'x');
                            return Verdict{};
                          })
                .failure.kind,
            FailureKind::kLeak);
  EXPECT_EQ(CheckForLeaks(64,
                          [&] {
                            allocations.assign(1, std::string(4096, 'x'));
                            return Verdict{};
                          })
                .outcome,
            Outcome::kPass);
}

TEST(SlowdownDetectorTest, DetectsSlowdownAndIgnoresTransientLoad) {
  const auto get_max_slowdown = [](int (*get_milliseconds)(int)) {
    SlowdownDetector detector;
    double max_slowdown = 0;
    for (int i = 0; i < 200; ++i) {
      max_slowdown = std::max(
          max_slowdown, detector.AddSample(absl::Milliseconds(get_milliseconds(i))).value_or(0));
    }
    return max_slowdown;
  };
  EXPECT_GE(get_max_slowdown([](int i) { return 10 + i / 4; }), kSlowdownThreshold);
  EXPECT_LT(get_max_slowdown([](int i) { return i == 3        ? 1
                                                : i % 50 > 30 ? 90
                                                              : 10; }),
            kSlowdownThreshold);
}

}  // namespace
}  // namespace clobber
