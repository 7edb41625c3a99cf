#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/format.h"
#include "base/status.h"
#include "scenario/cursor.h"
#include "scenario/fields.h"
#include "scenario/text.h"

namespace clobber {
namespace {

// Arguments and program source are identified by an opening bracket instead of a key. Returns that
// bracket, or '\0' for other fields.
char GetOpeningBracket(const FieldRef& value) {
  return std::holds_alternative<Arguments*>(value)       ? '('
         : std::holds_alternative<ProgramSource*>(value) ? '{'
                                                         : '\0';
}

absl::Status MakeUnknownKeyError(const TextCursor& cursor, const CommandSpec& spec,
                                 absl::string_view key) {
  std::vector<absl::string_view> keys;
  for (const Field& field : spec.fields) {
    if (field.syntax == Field::FieldSyntax::kKeyValue &&
        !GetOpeningBracket(field.GetReference(spec.default_statement))) {
      keys.push_back(field.key.GetText());
    }
  }
  return cursor.MakeError(std::format("`{}` has no field `{}`; expected one of {}", spec.keyword,
                                      key.substr(0, 24), absl::StrJoin(keys, ", ")));
}

absl::Status ParseKeyValueFields(TextCursor& cursor, Statement& statement) {
  const CommandSpec& spec = GetCommandSpec(statement);
  uint64_t parsed_field_mask = 0;  // one bit per field
  while (!cursor.IsAtLineEnd()) {
    const absl::string_view key = cursor.ReadToken();
    const auto field = std::ranges::find_if(spec.fields, [&](const Field& candidate) {
      if (candidate.syntax != Field::FieldSyntax::kKeyValue) return false;
      if (!key.empty() && !absl::EqualsIgnoreCase(key, candidate.key.GetText())) return false;
      const char opening_bracket = GetOpeningBracket(candidate.GetReference(statement));
      return key.empty() ? opening_bracket && cursor.IsNextChar(opening_bracket) : !opening_bracket;
    });
    if (field == spec.fields.end()) {
      return key.empty() ? cursor.MakeExpectationError("a field or the end of the line")
                         : MakeUnknownKeyError(cursor, spec, key);
    }
    const uint64_t field_bit = uint64_t{1} << (field - spec.fields.begin());
    if (parsed_field_mask & field_bit)
      return cursor.MakeError(
          std::format("duplicate field `{}` in statement `{}`", field->key, spec.keyword));
    parsed_field_mask |= field_bit;
    const FieldRef value = field->GetReference(statement);
    if (!key.empty() && !std::holds_alternative<bool*>(value))
      RETURN_IF_ERROR(cursor.RequireChar('='));
    RETURN_IF_ERROR(cursor.ParseField(value));
  }
  return absl::OkStatus();
}

absl::Status ParseStatement(TextCursor& cursor, Statement& statement) {
  const absl::string_view keyword = cursor.ReadToken();
  if (keyword.empty()) return cursor.MakeExpectationError("a statement");
  const auto specs = GetCommandSpecs();
  const auto* spec = std::ranges::find_if(specs, [keyword](const CommandSpec& candidate) {
    return absl::EqualsIgnoreCase(keyword, candidate.keyword.GetText());
  });
  if (spec == specs.end()) {
    return cursor.MakeError(std::format("unknown statement keyword `{}`", keyword.substr(0, 24)));
  }
  statement = spec->default_statement;
  statement.line_number = cursor.GetLineNumber();
  for (const Field& field : spec->fields) {
    if (field.syntax == Field::FieldSyntax::kKeyValue) continue;
    if (field.syntax == Field::FieldSyntax::kDotted) RETURN_IF_ERROR(cursor.RequireChar('.'));
    RETURN_IF_ERROR(cursor.ParseField(field.GetReference(statement)));
  }
  RETURN_IF_ERROR(ParseKeyValueFields(cursor, statement));
  if (auto* program = statement.GetCommand<DeclareProgram>(); program && !program->source) {
    // The opening brace may be on the next line.
    cursor.SkipEmptyLines();
    return cursor.ParseField(&program->source);
  }
  return absl::OkStatus();
}

absl::Status ParseHeader(TextCursor& cursor) {
  if (!cursor.SkipEmptyLines()) {
    return absl::InvalidArgumentError(
        std::format("1: the scenario is empty; expected the header `clobber {}`", kFormatVersion));
  }
  TextCursor start_cursor = cursor;
  if (!absl::EqualsIgnoreCase(cursor.ReadToken(), "clobber")) {
    return start_cursor.MakeExpectationError(
        std::format("the scenario header `clobber {}`", kFormatVersion));
  }
  uint64_t version = 0;
  RETURN_IF_ERROR(cursor.ParseField(&version));
  if (version != kFormatVersion) {
    return cursor.MakeError(
        std::format("unsupported format version {}; expected {}", version, kFormatVersion));
  }
  return cursor.IsAtLineEnd() ? absl::OkStatus()
                              : cursor.MakeExpectationError("the end of the line");
}

}  // namespace

absl::StatusOr<Scenario> ParseScenario(absl::string_view text) {
  if (text.size() > kMaxScenarioBytes) {
    return MakeLimitError(std::format("1: scenario size of {} bytes exceeds the limit of {} MiB",
                                      text.size(), kMaxScenarioBytes >> 20));
  }
  if (const size_t nul_offset = text.find('\0'); nul_offset != absl::string_view::npos) {
    return absl::InvalidArgumentError(
        std::format("{}: NUL byte at offset {} (binary data or UTF-16); expected UTF-8 text",
                    std::ranges::count(text.substr(0, nul_offset), '\n') + 1, nul_offset));
  }
  absl::ConsumePrefix(&text, "\xef\xbb\xbf");
  std::string normalized_text;
  if (absl::StrContains(text, '\r')) {
    text = normalized_text = absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
  }
  TextCursor cursor(text);
  RETURN_IF_ERROR(ParseHeader(cursor));
  Scenario scenario;
  while (cursor.SkipEmptyLines()) {
    if (scenario.statements.size() == kMaxStatements) {
      return MakeLimitError(std::format("{}: statement count exceeds the limit of {}",
                                        cursor.GetLineNumber(), kMaxStatements));
    }
    RETURN_IF_ERROR(ParseStatement(cursor, scenario.statements.emplace_back()));
  }
  if (scenario.statements.empty())
    return cursor.MakeError("the scenario has 0 statements; expected at least 1");
  return scenario;
}

}  // namespace clobber
