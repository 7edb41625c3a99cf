#include "reduce/feature_roles.h"

#include <algorithm>
#include <initializer_list>

#include "absl/strings/strip.h"
#include "scenario/fields.h"

namespace clobber {

namespace {

bool HasAnyKey(Feature feature, std::initializer_list<absl::string_view> keys) {
  return std::ranges::contains(keys, feature.key.GetText());
}

}  // namespace

bool IsRareFeature(Feature feature) {
  return GetFeatureSpec(feature).rarity == FeatureRarity::kRare;
}

bool IsCommonConstruct(Feature feature) {
  return GetFeatureSpec(feature).rarity == FeatureRarity::kCommon;
}

FeatureSet SelectSignificantFeatures(const Statement& statement, const FeatureSet& features) {
  const bool is_invalid_call = statement.invalid_argument != InvalidArgumentKind::kNone;
  const bool has_huge_coordinates = features.HasFeature({"huge coordinates"_name});
  const bool has_rare_feature =
      has_huge_coordinates || statement.IsCommand<Query>() || statement.IsCommand<CloneKernel>() ||
      statement.IsCommand<SetArguments>() || std::ranges::any_of(features, IsRareFeature);
  // Creation parameters are relevant to a release only for memory objects.
  const bool is_non_memory_release =
      statement.IsCommand<Release>() && std::ranges::contains(features, "of"_name, &Feature::key);
  FeatureSet significant_features;
  for (const Feature feature : features) {
    if (is_non_memory_release && !is_invalid_call &&
        !HasAnyKey(feature, {"of", "thread", "user_event"}))
      continue;
    if (has_huge_coordinates &&
        HasAnyKey(feature, {"outside", "float coordinates", "addressing", "filter", "channel"}))
      continue;
    if (is_invalid_call ? HasAnyKey(feature, {"invalid", "fault"})
                        : !(has_rare_feature && IsCommonConstruct(feature)))
      significant_features.AddFeature(feature.key, feature.value);
  }
  return significant_features;
}

bool IsTypeFeature(Feature feature) {
  absl::string_view value = feature.value.GetText();
  if (!absl::ConsumeSuffix(&value, " vector")) absl::ConsumeSuffix(&value, "3");
  return feature.key != "channel"_name && ParseEnum<Scalar>(value).has_value();
}

bool IsPlaceholderCommand(const Statement& statement) {
  return statement.IsCommand<Marker>() || statement.IsCommand<Write>() ||
         statement.IsCommand<Read>() || statement.IsCommand<WriteImage>() ||
         statement.IsCommand<ReadImage>();
}

bool IsInvalidWaitListKind(InvalidArgumentKind invalid_argument) {
  return invalid_argument >= InvalidArgumentKind::kCountWithoutList &&
         invalid_argument <= InvalidArgumentKind::kNullInList;
}

bool IsWholeObjectRead(const Statement& statement) {
  if (!statement.IsCommand<Read>() && !statement.IsCommand<ReadImage>()) return false;
  return std::ranges::all_of(GetCommandSpec(statement).fields, [&](const Field& field) {
    return field.role == Field::Role::kReference || HasDefaultValue(field, statement);
  });
}

bool IsSynchronizationCommand(const Statement& statement) {
  return statement.IsCommand<AssertBlocked>() || statement.IsCommand<Signal>() ||
         statement.IsCommand<Flush>() || statement.IsCommand<Finish>() ||
         statement.IsCommand<Wait>();
}

}  // namespace clobber
