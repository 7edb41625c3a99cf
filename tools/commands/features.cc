// `clobber features`.
#include <nlohmann/json.hpp>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status.h"
#include "scenario/feature_groups.h"
#include "tools/commands/common.h"

namespace clobber {
namespace {

std::string FormatFeaturesAsJson() {
  auto features = nlohmann::ordered_json::array();
  for (const FeatureGroup& group : GetFeatureGroups()) {
    features.push_back({{"name", group.name},
                        {"kind", std::string(GetEnumName(group.kind))},
                        {"description", group.description},
                        {"requires", std::string(GetEnumName(group.capability))},
                        {"generated", group.is_generated},
                        {"excludable", group.can_exclude}});
  }
  return features.dump(2) + "\n";
}

std::string FormatFeatureLine(const FeatureGroup& group) {
  std::string line = absl::StrFormat("  %-30s %s", group.name, group.description);
  if (group.capability != OptionalCapability::kNone)
    absl::StrAppend(&line, " [requires ", GetEnumName(group.capability), "]");
  if (!group.is_generated) line += " [not generated]";
  if (!group.can_exclude) line += " [cannot be excluded]";
  return line + "\n";
}

std::string FormatFeaturesAsText() {
  struct Heading {
    FeatureKind kind;
    const char* text;
  };
  constexpr Heading kHeadings[] = {
      {FeatureKind::kTopic, "Topics:\n"},
      {FeatureKind::kCommand, "\nCommands:\n"},
      {FeatureKind::kFunction,
       "\nBuilt-in functions (a longer name, such as vload4 or convert_int_sat, selects only that "
       "variant):\n"}};
  std::string text;
  for (const Heading& heading : kHeadings) {
    text += heading.text;
    for (const FeatureGroup& group : GetFeatureGroups()) {
      if (group.kind == heading.kind) text += FormatFeatureLine(group);
    }
  }
  return text;
}

}  // namespace

absl::StatusOr<ExitStatus> ExecuteFeaturesCommand(const CommandOptions& options) {
  RETURN_IF_ERROR(
      WriteOutput({}, options.use_json ? FormatFeaturesAsJson() : FormatFeaturesAsText()));
  return ExitStatus::kSuccess;
}

}  // namespace clobber
