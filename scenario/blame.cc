#include "scenario/blame.h"

#include <variant>

#include "scenario/fields.h"
#include "scenario/text.h"

namespace clobber {
namespace {

BlamedCommand MakeBlamedCommand(const Statement& statement) {
  const CommandSpec& spec = GetCommandSpec(statement);
  if (spec.fields.empty() || spec.fields[0].syntax != Field::FieldSyntax::kPositional)
    return {.keyword = spec.keyword};
  const FieldRef first_operand = spec.fields[0].GetReference(statement);
  Name* const* object_name = std::get_if<Name*>(&first_operand);
  return {.keyword = spec.keyword, .first_object = object_name ? **object_name : Name()};
}

}  // namespace

void SetFailingStatement(const Statement& statement, Failure& failure) {
  failure.command = PrintStatement(statement);
  failure.blamed_command = MakeBlamedCommand(statement);
  failure.invalid_call = statement.invalid_argument == InvalidArgumentKind::kNone
                             ? InvalidCall::kNone
                         : statement.invalid_argument == InvalidArgumentKind::kInvalidFields
                             ? InvalidCall::kInvalidFields
                             : InvalidCall::kInjectedArgument;
}

void SetLastWriter(const Statement& writer, Failure& failure) {
  failure.element->last_writer = PrintStatement(writer);
  failure.blamed_command = MakeBlamedCommand(writer);
}

}  // namespace clobber
