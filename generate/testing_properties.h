// The properties that every generated scenario has, for the tests of generators and workloads.
#ifndef CLOBBER_GENERATE_TESTING_PROPERTIES_H_
#define CLOBBER_GENERATE_TESTING_PROPERTIES_H_

#include <algorithm>
#include <string>

#include "generate/scenario_builder.h"
#include "gtest/gtest.h"
#include "scenario/text.h"

namespace clobber {

// Checks that the plan of `builder` equals the plan derived from the scenario text alone,
// regardless of rejected statements. Returns the scenario.
inline Scenario FinishAndVerifyScenario(ScenarioBuilder& builder) {
  const absl::StatusOr<ExecutionPlan> builder_plan = builder.FinishScenario();
  EXPECT_TRUE(builder_plan.ok()) << builder_plan.status();
  if (!builder_plan.ok()) return {};
  Scenario scenario{builder_plan->script.statements};
  scenario.statements.resize(builder_plan->script.explicit_statement_count);
  if (scenario.statements.empty()) return scenario;
  const std::string text = PrintScenario(scenario);
  EXPECT_TRUE(ParseScenario(text) == absl::StatusOr<Scenario>(scenario)) << text;
  const absl::StatusOr<ExecutionPlan> plan = MakePlan(scenario, builder.GetDevice());
  EXPECT_TRUE(plan.ok()) << plan.status() << "\n" << text;
  if (!plan.ok() || !builder.GetOptions().known_bugs.empty()) return scenario;
  EXPECT_TRUE(std::ranges::equal(
      plan->expectations, builder_plan->expectations,
      [](const Expectation& a, const Expectation& b) {
        return a.statement_index == b.statement_index && a.bytes.size() == b.bytes.size() &&
               !a.bytes.FindFirstMismatch(0, b.bytes.data(), b.bytes.size());
      }))
      << text;
  return scenario;
}

}  // namespace clobber

#endif  // CLOBBER_GENERATE_TESTING_PROPERTIES_H_
