#include "reduce/scenario_edits.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "scenario/fields.h"

namespace clobber {
namespace {

// Visits statements in order and repairs their references to removed statements.
class RemovalTracker {
 public:
  // Returns false if `statement` must be removed too.
  bool RepairReferences(Statement& statement) const {
    if (statement.IsCommand<End>()) return is_in_repeat_;
    if (statement.IsCommand<Join>()) return is_in_thread_;
    bool is_valid = true;
    for (const Field& field : GetCommandSpec(statement).fields) {
      if (field.role != Field::Role::kReference) continue;
      const bool is_optional = field.syntax == Field::FieldSyntax::kKeyValue;
      const FieldRef value = field.GetReference(statement);
      if (Name* const* name = std::get_if<Name*>(&value); name && removed_names_.contains(**name)) {
        **name = Name();
        is_valid &= is_optional;
      } else if (NameList* const* names = std::get_if<NameList*>(&value)) {
        **names = ResolveRemovedEvents(**names);
        is_valid &= is_optional || !(*names)->empty();
      }
    }
    if (Arguments* arguments = GetArguments(statement)) {
      const size_t removed_count = std::erase_if(*arguments, [this](const Argument& argument) {
        const Name* name = std::get_if<Name>(&argument.value);
        return name && removed_names_.contains(*name);
      });
      is_valid &= statement.IsCommand<Launch>() ? removed_count == 0 : !arguments->empty();
    }
    return is_valid;
  }

  void RecordKeptStatement(const Statement& statement) {
    VisitNames(statement, Field::Role::kDeclaration,
               [this](Name name) { removed_names_.erase(name); });
    is_in_repeat_ = statement.IsCommand<Repeat>() || (is_in_repeat_ && !statement.IsCommand<End>());
    is_in_thread_ =
        statement.IsCommand<Thread>() || (is_in_thread_ && !statement.IsCommand<Join>());
  }

  void RecordRemovedStatement(const Statement& statement) {
    VisitNames(statement, Field::Role::kDeclaration,
               [this](Name name) { removed_names_[name] = {}; });
    const auto* command = statement.GetCommand<EnqueuedCommand>();
    if (command && !command->event.empty()) removed_names_[command->event] = command->wait_list;
  }

 private:
  NameList ResolveRemovedEvents(const NameList& names) const {
    // Without a limit, a long chain of removed commands would produce ever longer wait lists.
    constexpr size_t kMaxWaitListSize = 16;
    NameList result;
    for (const Name name : names) {
      const auto removed_entry = removed_names_.find(name);
      if (removed_entry == removed_names_.end()) {
        result.push_back(name);
        continue;
      }
      for (const Name replacement : removed_entry->second) {
        if (result.size() < kMaxWaitListSize && !std::ranges::contains(result, replacement)) {
          result.push_back(replacement);
        }
      }
    }
    return result;
  }

  absl::flat_hash_map<Name, NameList>
      removed_names_;  // for an event, maps to the wait list that replaces it
  bool is_in_repeat_ = false;
  bool is_in_thread_ = false;
};

absl::string_view GetCanonicalNameStem(const Statement& statement, Name name) {
  if (name != GetDeclaredName(statement)) return "event";
  if (statement.IsCommand<CloneKernel>()) return "clone";
  return statement.GetCommand<EnqueuedCommand>() ? "mapping"
                                                 : GetCommandSpec(statement).keyword.GetText();
}

}  // namespace

void AssignLineNumbers(Scenario& scenario) {
  int max_line = 0;
  for (const Statement& statement : scenario.statements)
    max_line = std::max(max_line, statement.line_number);
  for (Statement& statement : scenario.statements) {
    if (statement.line_number == 0) statement.line_number = ++max_line;
  }
}

std::optional<size_t> FindStatementByLine(const Scenario& scenario, int line) {
  const auto statement = std::ranges::find(scenario.statements, line, &Statement::line_number);
  if (statement == scenario.statements.end()) return std::nullopt;
  return statement - scenario.statements.begin();
}

Name GetDeclaredName(const Statement& statement) {
  const Field& first_field = GetCommandSpec(statement).fields.front();
  return first_field.role == Field::Role::kDeclaration
             ? *std::get<Name*>(first_field.GetReference(statement))
             : Name();
}

bool IsPureDeclaration(const Statement& statement) {
  return !GetDeclaredName(statement).empty() && !statement.GetCommand<EnqueuedCommand>() &&
         !statement.IsCommand<CloneKernel>() &&
         statement.invalid_argument == InvalidArgumentKind::kNone;
}

Name GetKernelName(const Statement& statement) {
  const auto* launch = statement.GetCommand<Launch>();
  return launch ? launch->kernel : statement.GetCommand<SetArguments>()->kernel;
}

std::vector<Data*> CollectDataFields(Statement& statement) {
  std::vector<Data*> data_fields;
  for (const Field& field : GetCommandSpec(statement).fields) {
    const FieldRef value = field.GetReference(statement);
    if (Data* const* data = std::get_if<Data*>(&value)) data_fields.push_back(*data);
  }
  if (Arguments* arguments = GetArguments(statement)) {
    for (Argument& argument : *arguments) {
      if (Data* data = std::get_if<Data>(&argument.value)) data_fields.push_back(data);
    }
  }
  return data_fields;
}

std::optional<size_t> FindDeclaration(const Scenario& scenario, size_t index, Name name) {
  while (index-- > 0 && !name.empty()) {
    if (GetDeclaredName(scenario.statements[index]) == name) return index;
  }
  return std::nullopt;
}

std::optional<size_t> FindKernelDeclaration(const Scenario& scenario, size_t index, Name name) {
  const std::optional<size_t> declaration_index = FindDeclaration(scenario, index, name);
  if (!declaration_index || scenario.statements[*declaration_index].IsCommand<DeclareKernel>())
    return declaration_index;
  const auto* clone = scenario.statements[*declaration_index].GetCommand<CloneKernel>();
  return clone ? FindKernelDeclaration(scenario, *declaration_index, clone->kernel) : std::nullopt;
}

Scenario RemoveStatementsIf(const Scenario& scenario,
                            absl::FunctionRef<bool(size_t index)> should_remove) {
  Scenario result;
  RemovalTracker tracker;
  for (size_t i = 0; i < scenario.statements.size(); ++i) {
    Statement statement = scenario.statements[i];
    const bool is_terminator =
        statement.IsCommand<End>() || statement.IsCommand<Join>() || statement.IsCommand<Stop>();
    if (tracker.RepairReferences(statement) && (is_terminator || !should_remove(i))) {
      tracker.RecordKeptStatement(statement);
      result.statements.push_back(std::move(statement));
    } else {
      tracker.RecordRemovedStatement(statement);
    }
  }
  return result;
}

Scenario RemoveStatement(const Scenario& scenario, size_t index) {
  return RemoveStatementsIf(scenario,
                            [index](size_t statement_index) { return statement_index == index; });
}

Scenario RemoveUnusedObjects(const Scenario& scenario) {
  std::vector<bool> is_unused(scenario.statements.size());
  absl::flat_hash_set<Name> used_names;
  for (size_t i = is_unused.size(); i-- > 0;) {
    const Statement& statement = scenario.statements[i];
    const bool is_declaration = IsPureDeclaration(statement) || statement.IsCommand<CloneKernel>();
    is_unused[i] = is_declaration && !used_names.erase(GetDeclaredName(statement));
    if (!is_unused[i])
      VisitNames(statement, Field::Role::kReference, [&](Name name) { used_names.insert(name); });
  }
  return RemoveStatementsIf(scenario, [&is_unused](size_t index) { return is_unused[index]; });
}

Scenario SliceScenario(const Scenario& scenario, const std::vector<size_t>& indices) {
  std::vector<bool> is_kept(scenario.statements.size());
  for (const size_t index : indices) is_kept[index] = true;
  absl::flat_hash_set<Name> required_names;
  for (size_t i = is_kept.size(); i-- > 0;) {
    Statement statement = scenario.statements[i];
    VisitNames(statement, Field::Role::kDeclaration, [&](Name& name) {
      if (statement.invalid_argument == InvalidArgumentKind::kNone && required_names.erase(name))
        is_kept[i] = true;
    });
    if (!is_kept[i]) continue;
    if (auto* command = statement.GetCommand<EnqueuedCommand>()) *command = {};
    VisitNames(statement, Field::Role::kReference,
               [&](Name& name) { required_names.insert(name); });
  }
  return RemoveStatementsIf(scenario, [&is_kept](size_t index) { return !is_kept[index]; });
}

std::optional<Scenario> RemoveRejectedStatements(Scenario scenario, const DeviceModel& device,
                                                 int max_deletion_count) {
  for (int deletion_count = 0; deletion_count <= max_deletion_count; ++deletion_count) {
    const absl::Status status = MakePlan(scenario, device).status();
    if (status.ok()) return scenario;
    int line = 0;
    if (!absl::SimpleAtoi(status.message().substr(0, status.message().find(':')), &line)) break;
    const std::optional<size_t> index = FindStatementByLine(scenario, line);
    if (!index) break;
    scenario = RemoveStatement(scenario, *index);
  }
  return std::nullopt;
}

Scenario ExpandEpilogue(const ExecutionPlan& plan) {
  Scenario scenario{plan.script.statements};
  for (size_t i = plan.script.explicit_statement_count; i < scenario.statements.size(); ++i) {
    scenario.statements[i].line_number = 0;
  }
  std::erase_if(scenario.statements,
                [](const Statement& statement) { return statement.IsCommand<Stop>(); });
  scenario.statements.push_back({Stop{}});
  AssignLineNumbers(scenario);
  return scenario;
}

Scenario ExpandLaunchArguments(Scenario scenario) {
  absl::flat_hash_map<Name, Arguments> bound_arguments;
  for (Statement& statement : scenario.statements) {
    if (statement.invalid_argument != InvalidArgumentKind::kNone) continue;
    if (const auto* kernel = statement.GetCommand<DeclareKernel>())
      bound_arguments.erase(kernel->name);
    if (const auto* clone = statement.GetCommand<CloneKernel>()) {
      Arguments inherited_arguments = bound_arguments[clone->kernel];
      bound_arguments[clone->name] = std::move(inherited_arguments);
    }
    const Arguments* listed_arguments = GetArguments(statement);
    if (!listed_arguments) continue;
    Arguments& all_arguments = bound_arguments[GetKernelName(statement)];
    for (const Argument& argument : *listed_arguments) {
      std::erase_if(all_arguments, [&](const Argument& old_argument) {
        return old_argument.index == argument.index;
      });
      all_arguments.push_back(argument);
    }
    std::ranges::sort(all_arguments, {}, &Argument::index);
    if (auto* launch = statement.GetCommand<Launch>()) launch->arguments = all_arguments;
  }
  return scenario;
}

Scenario CanonicalizeNames(Scenario scenario) {
  absl::flat_hash_map<Name, std::pair<absl::string_view, int>> numbered_stems;
  absl::flat_hash_map<absl::string_view, int> stem_counts;
  for (const Statement& statement : scenario.statements) {
    VisitNames(statement, Field::Role::kDeclaration, [&](Name name) {
      const absl::string_view stem = GetCanonicalNameStem(statement, name);
      if (!numbered_stems.contains(name)) numbered_stems[name] = {stem, ++stem_counts[stem]};
    });
  }
  const auto rename_object = [&](Name& name) {
    const auto [stem, number] = numbered_stems[name];
    name = stem_counts[stem] == 1 ? Name(stem) : Name(absl::StrCat(stem, number));
  };
  for (Statement& statement : scenario.statements) {
    VisitNames(statement, Field::Role::kDeclaration, rename_object);
    VisitNames(statement, Field::Role::kReference, rename_object);
  }
  return scenario;
}

}  // namespace clobber
