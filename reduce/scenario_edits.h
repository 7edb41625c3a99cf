// Scenario edits that keep references consistent where possible. Only the model can validate the
// result. A statement is identified by its `line`, which every edit preserves.
#ifndef CLOBBER_REDUCE_SCENARIO_EDITS_H_
#define CLOBBER_REDUCE_SCENARIO_EDITS_H_

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "reference/plan.h"
#include "scenario/scenario.h"

namespace clobber {

// Assigns a unique line number to each statement whose `line` is 0.
void AssignLineNumbers(Scenario& scenario);
std::optional<size_t> FindStatementByLine(const Scenario& scenario, int line);

// Returns the name of the object that `statement` declares, or an empty name. A command's event is
// not included.
Name GetDeclaredName(const Statement& statement);
// Returns true if `statement` creates an object and has no other observable effect.
bool IsPureDeclaration(const Statement& statement);
// Returns the kernel of a `set` or `launch` statement.
Name GetKernelName(const Statement& statement);
// Returns the Data values in the fields and kernel arguments of `statement`.
std::vector<Data*> CollectDataFields(Statement& statement);
// Returns the index of the last statement before `index` that declares `name`.
std::optional<size_t> FindDeclaration(const Scenario& scenario, size_t index, Name name);
// Returns the index of the `kernel` statement that declares `name` before `index`, following clones
// to their source.
std::optional<size_t> FindKernelDeclaration(const Scenario& scenario, size_t index, Name name);

// Removes the statements that `should_remove` selects, and those that depend on them. A wait on a
// removed command is replaced by that command's wait list, and a removed queue by the default
// queue. `stop` is always kept; `end` and `join` are removed only if they close no block.
Scenario RemoveStatementsIf(const Scenario& scenario,
                            absl::FunctionRef<bool(size_t index)> should_remove);
Scenario RemoveStatement(const Scenario& scenario, size_t index);
Scenario RemoveUnusedObjects(const Scenario& scenario);
// Returns the statements at `indices` and the declarations of the objects that they use.
Scenario SliceScenario(const Scenario& scenario, const std::vector<size_t>& indices);
// Removes each statement that the model rejects. Returns nullopt if there are more than
// `max_deletion_count`.
std::optional<Scenario> RemoveRejectedStatements(Scenario scenario, const DeviceModel& device,
                                                 int max_deletion_count);

// Returns every statement of `plan.script`, including the epilogue, followed by `stop`.
Scenario ExpandEpilogue(const ExecutionPlan& plan);
// Makes each launch list all of its arguments, so that it does not depend on earlier statements.
Scenario ExpandLaunchArguments(Scenario scenario);
// Renames objects after their type, such as `image`, or `buffer1` and `buffer2`.
Scenario CanonicalizeNames(Scenario scenario);

}  // namespace clobber

#endif  // CLOBBER_REDUCE_SCENARIO_EDITS_H_
