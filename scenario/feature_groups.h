// The feature names of --focus, --exclude and `clobber features`.
#ifndef CLOBBER_SCENARIO_FEATURE_GROUPS_H_
#define CLOBBER_SCENARIO_FEATURE_GROUPS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "base/enum_names.h"
#include "types/feature_set.h"
#include "types/optional_capability.h"

namespace clobber {

enum class FeatureKind : uint8_t {
  kTopic,
  kCommand,
  kFunction,
  kFunctionVariant,  // one vector width, rounding mode or saturation of a built-in function
};
constexpr auto GetEnumNames(FeatureKind) {
  return MakeEnumNames("topic", "command", "function", "function-variant");
}

// A group is defined by the text of a statement alone, so an exclusion can be checked before the
// model or a driver has run the statement.
struct FeatureGroup {
  std::string name;
  std::string description;
  FeatureKind kind = FeatureKind::kTopic;
  // A statement is in the group if it has one of `keywords` and one of `fields`. An empty list
  // matches every statement, unless both are empty.
  std::vector<Name> keywords;
  std::vector<Feature> fields;  // registry entries; an empty value matches each non-default value
  // A `program` statement is also in the group if its source contains one of these tokens.
  std::vector<std::string> words;
  OptionalCapability capability = OptionalCapability::kNone;
  bool is_generated = true;
  bool can_exclude = true;  // false if clobber needs the calls to check any scenario
};

absl::Span<const FeatureGroup> GetFeatureGroups();
// Ignores letter case, surrounding whitespace and the difference between `-` and `_`. A command is
// also found by the name of its OpenCL function.
absl::StatusOr<const FeatureGroup*> FindFeatureGroup(absl::string_view name);

}  // namespace clobber

#endif  // CLOBBER_SCENARIO_FEATURE_GROUPS_H_
