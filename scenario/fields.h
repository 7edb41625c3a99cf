// The single description of every statement's fields. Parsing, printing, comparison, mutation,
// reduction and feature extraction are all derived from it.
#ifndef CLOBBER_SCENARIO_FIELDS_H_
#define CLOBBER_SCENARIO_FIELDS_H_

#include <cstdint>
#include <cstring>
#include <memory>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "scenario/scenario.h"

namespace clobber {

// A type-erased reference to an enum value.
struct EnumRef {
  uint8_t* value;
  absl::Span<const Name> enum_names;
};

using ProgramSource = std::shared_ptr<const clc::Program>;
using FieldRef = std::variant<Name*, NameList*, uint64_t*, bool*, Size3*, EnumRef, Data*,
                              Arguments*, ProgramSource*>;

struct Field {
  enum class FieldSyntax : uint8_t {
    kPositional,  // only the value, in declaration order; required
    kDotted,      // like kPositional, but preceded by a dot
    kKeyValue,    // key=value, or only the key for a flag; omitted at its default
  };
  enum class Role : uint8_t { kValue, kDeclaration, kReference };

  Name key;
  FieldSyntax syntax = FieldSyntax::kKeyValue;
  Role role = Role::kValue;
  FieldRef (*get_reference)(Statement&) = nullptr;
  // The field's byte range in a Statement. `size` is 0 if the field cannot be compared bytewise.
  uint16_t offset = 0;
  uint8_t size = 0;

  FieldRef GetReference(Statement& statement) const { return get_reference(statement); }
  // The result must not be written through.
  FieldRef GetReference(const Statement& statement) const {
    return get_reference(const_cast<Statement&>(statement));
  }
};

struct CommandSpec {
  Name keyword;
  Statement default_statement;  // every field has its default value
  std::vector<Field> fields;
};

// Returns the specs in the order of Command's alternatives.
absl::Span<const CommandSpec> GetCommandSpecs();
inline const CommandSpec& GetCommandSpec(const Statement& statement) {
  return GetCommandSpecs()[statement.command.index()];
}

// Both arguments must refer to the same field of two statements.
bool HasSameValue(const FieldRef& a, const FieldRef& b);
void CopyValue(const FieldRef& source, const FieldRef& destination);

// The model and the printer call this for every field, so it has a bytewise fast path.
inline bool HasDefaultValue(const Field& field, const Statement& statement,
                            const Statement& default_statement) {
  const char* const a = reinterpret_cast<const char*>(&statement) + field.offset;
  const char* const b = reinterpret_cast<const char*>(&default_statement) + field.offset;
  return field.size == 8   ? std::memcmp(a, b, 8) == 0
         : field.size == 1 ? *a == *b
         : field.size == sizeof(Size3)
             ? std::memcmp(a, b, sizeof(Size3)) == 0
             : HasSameValue(field.GetReference(statement), field.GetReference(default_statement));
}
inline bool HasDefaultValue(const Field& field, const Statement& statement) {
  return HasDefaultValue(field, statement, GetCommandSpec(statement).default_statement);
}

// Calls `visit_name` for each name with `role` in the fields and arguments of `statement`.
void VisitNames(Statement& statement, Field::Role role, absl::FunctionRef<void(Name&)> visit_name);
void VisitNames(const Statement& statement, Field::Role role,
                absl::FunctionRef<void(Name)> visit_name);

// Returns the arguments of a `set` or `launch` statement, or null for any other statement.
Arguments* GetArguments(Statement& statement);
const Arguments* GetArguments(const Statement& statement);

}  // namespace clobber

#endif  // CLOBBER_SCENARIO_FIELDS_H_
