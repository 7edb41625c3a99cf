#include "generate/mutate.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/overloaded.h"
#include "generate/data.h"
#include "scenario/fields.h"

namespace clobber {
namespace {

// A scenario with at least this many statements is only shortened, which bounds growth.
constexpr size_t kLongScenarioSize = 400;

void MutateNumber(uint64_t& number, Random& random) {
  switch (random.DrawBelow(8)) {
    case 0:
      number = 0;
      break;
    case 1:
      number *= 2;
      break;
    case 2:
      number /= 2;
      break;
    case 3:
      number = random.DrawBoundaryBiased(1, random.DrawOneIn(8) ? ~uint64_t{0} - 1 : 4096);
      break;
    case 4:
      number -= std::min<uint64_t>(number, random.PickElement({1, 1, 4}));
      break;
    default:
      number += random.PickElement({1, 1, 2, 4, 64, 1024});
  }
}

void MutateData(Data& data, Random& random) {
  if (data.kind == Data::Kind::kLiteral) {
    data.values[random.DrawBelow(data.values.size())] =
        random.PickElement(GetEdgeValues(data.type));
  } else if (data.kind == Data::Kind::kCounter || random.DrawOneIn(4)) {
    data = Data::MakeEdgeValues(data.type, DrawSeed(random));
  } else {
    data.seed = DrawSeed(random);
  }
}

void MutateName(Name& name, const ModelState& model_state, Random& random) {
  const ObjectPtr* old_object = model_state.LookUpObject(name);
  for (int attempt_count = 0; old_object && attempt_count < 16; ++attempt_count) {
    const ObjectPtr& candidate = random.PickElement(model_state.live_objects);
    if (candidate == *old_object || candidate->kind.index() != (*old_object)->kind.index())
      continue;
    name = candidate->name;
    return;
  }
}

void MutateArgument(Argument& argument, const ModelState& model_state, Random& random) {
  if (random.DrawOneIn(8)) {
    argument.value = NullArgument{};
    if (random.DrawOneIn(2)) argument.index += random.DrawBoundaryBiased(1, 100);
    return;
  }
  std::visit(
      Overloaded{[&](Name& name) { MutateName(name, model_state, random); },
                 [&](Data& data) { MutateData(data, random); },
                 [&](LocalArgument& local_argument) { MutateNumber(local_argument.size, random); },
                 [](NullArgument) {}},
      argument.value);
}

// Mutation preserves the validity of a call, because only the api target generates invalid calls.
bool IsMutableField(const Field& field) {
  return field.role != Field::Role::kDeclaration && field.key != "invalid"_name &&
         field.key != "source"_name && field.key != "times"_name;
}

}  // namespace

void MutateField(Statement& statement, const ModelState& model_state, Random& random) {
  const std::vector<Field>& fields = GetCommandSpec(statement).fields;
  const Field* field = &random.PickElement(fields);
  while (!IsMutableField(*field)) field = &random.PickElement(fields);
  std::visit(
      Overloaded{
          [&](Name* name) { MutateName(*name, model_state, random); },
          [&](NameList* names) {
            if (!names->empty())
              MutateName((*names)[random.DrawBelow(names->size())], model_state, random);
          },
          [&](uint64_t* number) { MutateNumber(*number, random); },
          [](bool* flag) { *flag = !*flag; },
          [&](Size3* size) { MutateNumber((*size)[random.PickElement({0, 0, 1, 2})], random); },
          [&](EnumRef choice) { *choice.value = random.DrawBelow(choice.enum_names.size()); },
          [&](Data* data) { MutateData(*data, random); },
          [&](Arguments* arguments) {
            if (!arguments->empty())
              MutateArgument((*arguments)[random.DrawBelow(arguments->size())], model_state,
                             random);
          },
          [](ProgramSource*) {}},
      field->GetReference(statement));
}

void MutateScenario(const Scenario& scenario, Generator& generator, ScenarioBuilder& builder,
                    Random& random) {
  const std::vector<Statement>& statements = scenario.statements;
  const size_t statement_count = statements.size();
  const uint64_t mutation_period =
      std::max<uint64_t>(statement_count / random.DrawBoundaryBiased(2, 40), 2);
  const bool needs_extension = statement_count < kLongScenarioSize && random.DrawOneIn(3);
  const size_t end_index = needs_extension || statement_count >= kLongScenarioSize
                               ? random.DrawBetween(statement_count / 4, statement_count)
                               : statement_count;
  for (size_t i = 0; i < end_index; ++i) {
    const Statement& statement = statements[i];
    if (statement.IsCommand<Stop>()) break;
    if (statement.IsCommand<DeclareProgram>() || !random.DrawOneIn(mutation_period)) {
      builder.AddStatement(statement);
      continue;
    }
    const uint64_t mutation_kind = random.DrawBelow(8);
    if (mutation_kind == 0 && statement.GetCommand<EnqueuedCommand>()) continue;
    // Insert a copy of a random statement first, which duplicates it or moves it earlier.
    if (mutation_kind == 1) builder.AddStatement(random.PickElement(statements));
    Statement mutated_statement = statement;
    if (mutation_kind > 1) MutateField(mutated_statement, builder.GetModelState(), random);
    if (!builder.TryAppendStatement(mutated_statement) || mutation_kind == 2)
      builder.AddStatement(statement);
  }
  if (needs_extension || builder.GetStatements().size() <= end_index / 2)
    generator.ExtendScenario(builder, random);
}

void CrossOverScenarios(const Scenario& first_parent, const Scenario& second_parent,
                        ScenarioBuilder& builder, Random& random) {
  absl::flat_hash_map<Name, Name> name_map;
  const auto rename_object = [&](Name& name) {
    const auto [entry, is_inserted] = name_map.try_emplace(name);
    if (is_inserted) entry->second = builder.AllocateName('x');
    name = entry->second;
  };
  const size_t first_size = std::min(first_parent.statements.size(), kLongScenarioSize / 2);
  const size_t second_size = std::min(second_parent.statements.size(), kLongScenarioSize / 2);
  for (size_t i = 0, j = 0; i < first_size || j < second_size;) {
    if (j == second_size || (i < first_size && random.DrawOneIn(2))) {
      if (!first_parent.statements[i].IsCommand<Stop>())
        builder.AddStatement(first_parent.statements[i]);
      ++i;
      continue;
    }
    Statement statement = second_parent.statements[j++];
    if (statement.IsCommand<Stop>()) continue;
    VisitNames(statement, Field::Role::kReference, rename_object);
    VisitNames(statement, Field::Role::kDeclaration, rename_object);
    if (random.DrawOneIn(4)) {
      Statement redirected_statement = statement;
      VisitNames(redirected_statement, Field::Role::kReference, [&](Name& name) {
        if (random.DrawOneIn(2)) MutateName(name, builder.GetModelState(), random);
      });
      if (builder.TryAppendStatement(redirected_statement)) continue;
    }
    builder.TryAppendStatement(statement);
  }
}

}  // namespace clobber
