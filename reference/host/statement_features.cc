#include "reference/host/statement_features.h"

#include <algorithm>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/overloaded.h"
#include "scenario/fields.h"
#include "scenario/layout.h"

namespace clobber {
namespace {

struct FeatureField {
  Field field;
  bool is_always_added;
  Name inherited_key;  // empty if the feature is not inherited
};

bool IsNameInList(Name name, std::initializer_list<absl::string_view> candidates) {
  return std::ranges::contains(candidates, name.GetText());
}

std::vector<FeatureField> GetFeatureFields(const CommandSpec& spec) {
  std::vector<FeatureField> fields;
  const bool is_declaration =
      !spec.fields.empty() && spec.fields[0].role == Field::Role::kDeclaration;
  for (const Field& field : spec.fields) {
    if (field.syntax != Field::FieldSyntax::kKeyValue ||
        IsNameInList(field.key,
                     {"size", "region", "global", "data", "color", "source", "arguments"})) {
      continue;
    }
    const FieldRef default_value = field.GetReference(spec.default_statement);
    Name inherited_key;
    if (is_declaration && !IsNameInList(field.key, {"queue", "wait", "event", "invalid"})) {
      // Inherited offsets, pitches and forms get a prefix, because commands have fields with the
      // same keys.
      const bool use_unprefixed_key =
          std::holds_alternative<bool*>(default_value) ||
          (std::holds_alternative<EnumRef>(default_value) && field.key != "form"_name);
      inherited_key = use_unprefixed_key
                          ? field.key
                          : Name(absl::StrCat(spec.keyword.GetText(), " ", field.key.GetText()));
    }
    fields.push_back(
        {field,
         IsNameInList(field.key, {"type", "order", "channel", "addressing", "filter", "mode"}),
         inherited_key});
  }
  return fields;
}

}  // namespace

void AddFieldFeatures(const Statement& statement, FeatureSet& features,
                      FeatureSet& inherited_features) {
  static const auto& fields_by_command = *[] {
    auto* new_table = new std::vector<std::vector<FeatureField>>;
    for (const CommandSpec& spec : GetCommandSpecs()) new_table->push_back(GetFeatureFields(spec));
    return new_table;
  }();
  const CommandSpec& spec = GetCommandSpec(statement);
  for (const FeatureField& feature_field : fields_by_command[statement.command.index()]) {
    if (!feature_field.is_always_added &&
        HasDefaultValue(feature_field.field, statement, spec.default_statement))
      continue;
    const auto add_feature = [&](Name feature_value) {
      features.AddFeature(feature_field.field.key, feature_value);
      if (!feature_field.inherited_key.empty())
        inherited_features.AddFeature(feature_field.inherited_key, feature_value);
    };
    std::visit(
        Overloaded{[&](EnumRef choice) { add_feature(choice.enum_names[*choice.value]); },
                   [&](uint64_t* number) { add_feature(GetMagnitudeName(*number)); },
                   [&](NameList* names) { add_feature(GetMagnitudeName(names->size())); },
                   [&](Size3* size) {
                     if (feature_field.field.key == "local"_name) {
                       return add_feature(GetMagnitudeName(
                           StridedRegion{.extent = ReplaceZerosWithOnes(*size)}.GetByteCount()));
                     }
                     if ((*size)[0] != 0) add_feature("x"_name);
                     if ((*size)[1] != 0) add_feature("y"_name);
                     if ((*size)[2] != 0) add_feature("z"_name);
                   },
                   [&](auto) { add_feature(Name()); }},
        feature_field.field.GetReference(statement));
  }
  if (statement.IsCommand<DeclareSubBuffer>() || statement.IsCommand<CloneKernel>() ||
      statement.IsCommand<DeclareUserEvent>()) {
    inherited_features.AddFeature(spec.keyword);
  }
  if (const auto* launch = statement.GetCommand<Launch>();
      launch && GetDimensionCount(*launch) > 1) {
    features.AddFeature("dimensions"_name, GetDimensionCount(*launch) == 2 ? "2"_name : "3"_name);
  }
}

}  // namespace clobber
