#include "triage/history.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reduce/scenario_edits.h"
#include "reference/plan.h"
#include "scenario/fields.h"

namespace clobber {
namespace {

// Returns all statements of `plan`, including the final releases, with `suffix` appended to every
// name.
std::vector<Statement> ExpandPlanStatements(const ExecutionPlan& plan, const std::string& suffix) {
  std::vector<Statement> statements;
  std::vector<Name> live_objects;
  bool is_in_own_context = false;
  for (Statement statement : plan.script.statements) {
    if (statement.IsCommand<Stop>()) continue;
    for (const Field::Role role : {Field::Role::kDeclaration, Field::Role::kReference}) {
      VisitNames(statement, role,
                 [&](Name& name) { name = Name(absl::StrCat(name.GetText(), suffix)); });
    }
    if (const auto* thread = statement.GetCommand<Thread>())
      is_in_own_context = thread->has_own_context;
    is_in_own_context &= !statement.IsCommand<Join>();
    if (IsPureDeclaration(statement) && !is_in_own_context)
      live_objects.push_back(GetDeclaredName(statement));
    if (const auto* release = statement.GetCommand<Release>())
      std::erase(live_objects, release->object);
    // After a release in a callback, the model would reject user events in all later scenarios, so
    // the host releases the object instead.
    if (auto* callback = statement.GetCommand<Callback>()) callback->object_to_release = Name();
    statement.line_number = 0;
    statements.push_back(std::move(statement));
  }
  for (auto name = live_objects.rbegin(); name != live_objects.rend(); ++name)
    statements.push_back({Release{*name}});
  return statements;
}

}  // namespace

std::optional<Scenario> ConcatenateScenarios(absl::Span<const Scenario> scenarios,
                                             const DeviceModel& device) {
  constexpr int kMaxRepairs = 16;
  Scenario combined_scenario;
  for (size_t i = 0; i < scenarios.size(); ++i) {
    const absl::StatusOr<ExecutionPlan> plan = MakePlan(scenarios[i], device);
    if (!plan.ok()) continue;
    combined_scenario.statements.append_range(ExpandPlanStatements(*plan, absl::StrCat("_", i)));
  }
  AssignLineNumbers(combined_scenario);
  return RemoveRejectedStatements(std::move(combined_scenario), device, kMaxRepairs);
}

}  // namespace clobber
