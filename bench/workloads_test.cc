#include "bench/workloads.h"

#include <gtest/gtest.h>

#include <cstring>

#include "absl/strings/str_replace.h"
#include "reference/plan.h"
#include "scenario/text.h"

namespace clobber {
namespace {

// Returns the final contents of each memory object after `iteration_count` iterations of
// `workload`.
std::vector<std::string> ComputeFinalMemory(Workload workload, int iteration_count) {
  const std::string iteration_body = workload.iteration_body;
  for (int i = 1; i < iteration_count; ++i) workload.iteration_body += "\n" + iteration_body;
  const std::string text =
      absl::StrReplaceAll(GenerateScenarioText(workload, 1), {{"repeat 1\n", "\n"}, {"end\n", ""}});
  const absl::StatusOr<Scenario> scenario = ParseScenario(text);
  const absl::StatusOr<ExecutionPlan> plan =
      scenario.ok() ? MakePlan(*scenario, DeviceModel::GetUnboundedModel()) : scenario.status();
  EXPECT_TRUE(plan.ok()) << plan.status() << "\n" << text;
  std::vector<std::string> memory;
  if (!plan.ok()) return memory;
  for (const Expectation& expectation : plan->expectations) {
    if (expectation.statement_index < plan->script.explicit_statement_count) continue;
    memory.emplace_back(reinterpret_cast<const char*>(expectation.bytes.data()),
                        expectation.bytes.size());
  }
  return memory;
}

// The model evaluates only one iteration of a timed run, so the run is well defined only if
// iterations are idempotent.
TEST(Workloads, IterationsAreIdempotent) {
  for (const Workload& workload : MakeWorkloads()) {
    EXPECT_TRUE(ComputeFinalMemory(workload, 1) ==
                ComputeFinalMemory(workload, workload.is_build_benchmark ? 1 : 3))
        << workload.name;
  }
}

}  // namespace
}  // namespace clobber
