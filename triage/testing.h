// A simulated driver for tests of reduction and triage.
#ifndef CLOBBER_TRIAGE_TESTING_H_
#define CLOBBER_TRIAGE_TESTING_H_

#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reduce/reduction_oracle.h"
#include "reference/plan.h"
#include "scenario/blame.h"
#include "scenario/fields.h"
#include "scenario/text.h"
#include "triage/triage.h"

namespace clobber {

inline Scenario ParseTestScenario(absl::string_view statements) {
  absl::StatusOr<Scenario> scenario = ParseScenario(absl::StrCat("clobber 1\n", statements));
  EXPECT_TRUE(scenario.ok()) << scenario.status();
  return scenario.value_or(Scenario());
}

struct InjectedBug {
  const char* predicate_text;
  FailureKind kind = FailureKind::kWrongResult;
  std::vector<std::string> stack;
  int failure_period = 1;
  bool corrupts_memory = false;  // the next marker fails, in this or a later scenario
};

// A fake driver whose bugs are predicates. A wrong result appears in the next read of an object
// that the matching statement references. Each replay also checks that the scenario is valid, and
// that it survives printing and parsing.
class FakeDriver : public Replayer {
 public:
  explicit FakeDriver(std::vector<InjectedBug> bugs,
                      const DeviceModel& device = DeviceModel::GetUnboundedModel())
      : bugs_(std::move(bugs)), device_(device) {}

  Verdict ReplayScenario(const Scenario& scenario, ProcessPolicy process_policy,
                         int round_count) override {
    ++run_count;
    for (const Statement& statement : scenario.statements) {
      if (const auto* program = statement.GetCommand<DeclareProgram>())
        built_sources.insert(program->source->text);
    }
    if (process_policy == ProcessPolicy::kFresh) is_corrupted_ = false;
    const absl::StatusOr<ExecutionPlan> plan = MakePlan(scenario, device_);
    EXPECT_TRUE(plan.ok()) << plan.status() << PrintScenario(scenario);
    EXPECT_EQ(ParseScenario(PrintScenario(scenario)).value_or(Scenario()), scenario)
        << PrintScenario(scenario);
    for (const InjectedBug& bug : bugs_) {
      std::optional<Failure> failure = plan.ok() ? SimulateBug(bug, *plan) : std::nullopt;
      for (int round_index = 0; failure && round_index < round_count; ++round_index) {
        if (MixSeed(0, draw_count_++) % bug.failure_period != 0) continue;
        ++failure_count;
        is_corrupted_ = false;
        return {.outcome = Outcome::kFail, .failure = *std::move(failure)};
      }
    }
    return {};
  }
  bool IsStopRequested() override { return run_count >= max_run_count; }

  TriageResult RunAndTriageScenario(absl::string_view text,
                                    absl::string_view known_list_text = "") {
    const Scenario scenario = ParseTestScenario(text);
    const Verdict verdict = ReplayScenario(scenario, ProcessPolicy::kFresh, 1000);
    EXPECT_EQ(verdict.outcome, Outcome::kFail);
    return TriageFailure({scenario, verdict.failure}, device_,
                         MakeKnownBugs(ParseKnownList(known_list_text).value()), *this);
  }

  int run_count = 0;
  std::set<std::string> built_sources;
  int failure_count = 0;
  int max_run_count = 100'000;

 private:
  std::optional<Failure> SimulateBug(const InjectedBug& bug, const ExecutionPlan& plan) {
    const std::vector<Statement>& statements = plan.script.statements;
    const std::optional<PredicateMatch> match =
        FindPredicateMatch(plan, {*ParsePredicate(bug.predicate_text)});
    Failure failure{.kind = bug.kind,
                    .statement_index = match ? match->statement_index : 0,
                    .stack = bug.stack};
    for (size_t i = 0; bug.corrupts_memory && i < statements.size(); ++i) {
      is_corrupted_ |= match && match->statement_index == i;
      if (is_corrupted_ && statements[i].IsCommand<Marker>()) return failure;
    }
    if (!match || bug.corrupts_memory) return std::nullopt;
    if (bug.kind != FailureKind::kWrongResult) return failure;
    std::set<Name> names;
    for (const Field::Role role : {Field::Role::kReference, Field::Role::kDeclaration}) {
      VisitNames(statements[match->statement_index], role, [&](Name name) { names.insert(name); });
    }
    for (const Expectation& expectation : plan.expectations) {
      if (expectation.statement_index < match->statement_index ||
          !names.contains(expectation.object_name))
        continue;
      failure.statement_index = expectation.statement_index;
      failure.element.emplace();
      SetLastWriter(statements[match->statement_index], failure);
      return failure;
    }
    return std::nullopt;
  }

  const std::vector<InjectedBug> bugs_;
  const DeviceModel& device_;
  uint64_t draw_count_ = 0;
  bool is_corrupted_ = false;
};

}  // namespace clobber

#endif  // CLOBBER_TRIAGE_TESTING_H_
