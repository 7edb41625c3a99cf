// The JSON representation of a Failure. Format 1 has only texts, so this file, and no other,
// derives the typed fields from them.
#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "campaign/store/common_json.h"
#include "driver/calls/call.h"
#include "scenario/fields.h"

namespace clobber {
namespace {

template <class FailureType, class Visitor>
void ForEachStoredFailureField(FailureType& failure, Visitor visit_field) {
  visit_field("kind", failure.kind);
  visit_field("statement", failure.statement_index);
  visit_field("command", failure.command);
  visit_field("symptom", failure.symptom);
  visit_field("detail", failure.detail);
  visit_field("rule", failure.rule);
  visit_field("element", failure.element);
  visit_field("pictures", failure.image_diff);
  visit_field("build_log", failure.build_log);
  visit_field("stack", failure.stack);
}

constexpr char kWarningKey[] = "warning";

// The inverse of calls::GetStatusName().
std::optional<int32_t> ParseStatusName(absl::string_view name) {
  constexpr int32_t kLowestNamedStatus = -127;
  if (int32_t status = 0; absl::SimpleAtoi(name, &status)) return status;
  for (int32_t status = 0; status >= kLowestNamedStatus; --status) {
    if (calls::GetStatusName(status) == name) return status;
  }
  return std::nullopt;
}

// Decodes "FUNCTION[ of PARAMETER] returns STATUS", and other symptoms that start with a function.
void DecodeCallSymptom(Failure& failure) {
  const std::vector<absl::string_view> words = absl::StrSplit(failure.symptom, ' ');
  failure.api_function = Name(words[0]);
  if (words.size() == 5 && words[1] == "of") failure.query_parameter = Name(words[2]);
  if (words.size() >= 3 && words[words.size() - 2] == "returns")
    failure.error_code = ParseStatusName(words.back());
  failure.category =
      failure.error_code ? SymptomCategory::kUnexpectedStatus : SymptomCategory::kInvalidCallResult;
}

void DecodeSymptom(Failure& failure) {
  absl::string_view symptom = failure.symptom;
  if (failure.kind == FailureKind::kCrash || failure.kind == FailureKind::kHang) return;
  if (failure.is_warning && failure.element) return;  // the symptom names the rule
  if (failure.kind == FailureKind::kLeak) {
    failure.category =
        symptom == "memory grows" ? SymptomCategory::kMemoryGrowth : SymptomCategory::kHandleGrowth;
  } else if (failure.element && !symptom.empty()) {
    failure.category = SymptomCategory::kOutOfRegionWrite;
  } else if (absl::EndsWith(symptom, "callback is not called")) {
    failure.category = SymptomCategory::kMissingCallback;
  } else if (absl::StartsWith(symptom, "CL_") && absl::ConsumeSuffix(&symptom, " is wrong")) {
    failure.category = SymptomCategory::kWrongQueryResult;
    failure.query_parameter = Name(symptom);
  } else if (absl::ConsumePrefix(&symptom, "a broken context returns ")) {
    failure.category = SymptomCategory::kUnexpectedStatus;
    failure.error_code = ParseStatusName(symptom);
  } else if (absl::StartsWith(symptom, "cl")) {
    DecodeCallSymptom(failure);
  }
}

BlamedCommand DecodeBlamedCommand(absl::string_view statement_text) {
  const std::pair<absl::string_view, absl::string_view> words =
      absl::StrSplit(statement_text, absl::ByAnyChar(" ("));
  const absl::Span<const CommandSpec> specs = GetCommandSpecs();
  const auto spec = std::ranges::find(specs, Name(words.first), &CommandSpec::keyword);
  if (spec == specs.end()) return {};  // the epilogue
  const bool has_first_object =
      !spec->fields.empty() && spec->fields[0].syntax == Field::FieldSyntax::kPositional &&
      std::holds_alternative<Name*>(spec->fields[0].GetReference(spec->default_statement));
  return {.keyword = spec->keyword, .first_object = has_first_object ? Name(words.second) : Name()};
}

void DecodeStatements(Failure& failure) {
  const bool has_writer = failure.element && !failure.element->last_writer.empty();
  failure.blamed_command =
      DecodeBlamedCommand(has_writer ? failure.element->last_writer : failure.command);
  failure.invalid_call =
      absl::StrContains(failure.command, " invalid=fields") ? InvalidCall::kInvalidFields
      : absl::StrContains(failure.command, " invalid=")     ? InvalidCall::kInjectedArgument
                                                            : InvalidCall::kNone;
}

}  // namespace

void JsonCodec<Failure>::Encode(const Failure& failure, Json& json) {
  ForEachStoredFailureField(
      failure, [&json](const char* key, const auto& value) { EncodeJson(value, json[key]); });
  if (failure.is_warning) json[kWarningKey] = true;
}

void JsonCodec<Failure>::Decode(const Json& json, Failure& failure) {
  if (!json.is_object()) ThrowUnexpectedJson(json, "an object");
  const auto decode_field = [&json](const char* key, auto& value) {
    if (json.contains(key)) DecodeJson(json[key], value);
  };
  ForEachStoredFailureField(failure, decode_field);
  decode_field(kWarningKey, failure.is_warning);
  DecodeSymptom(failure);
  DecodeStatements(failure);
}

CLOBBER_INSTANTIATE_JSON(Failure);

}  // namespace clobber
