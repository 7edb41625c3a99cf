// Builds finding titles, such as "wrong-result: launch (image read, order=R)".
#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "reduce/feature_roles.h"
#include "reduce/scenario_edits.h"
#include "scenario/fields.h"
#include "triage/trigger.h"

namespace clobber {
namespace {

std::string FormatTitleFeature(Feature feature) {
  if (const Name title = GetFeatureSpec(feature).title; !title.empty())
    return std::string(title.GetText());
  const std::string key(GetFeatureSpec(feature).title_key.GetText());
  const absl::string_view value = feature.value.GetText();
  return value.empty() || IsTypeFeature(feature) || IsMagnitudeName(feature.value) ||
                 GetFeatureRole(feature) == FeatureRole::kLayout
             ? key
             : absl::StrCat(key, "=", value);
}

// Joins at most `max_count` of `items`, so that the title of a partly reduced scenario fits on a
// line.
template <class GetEnumNames>
std::string JoinLeadingItems(size_t max_count, const GetEnumNames& items) {
  const auto end = std::next(items.begin(), std::min(max_count, items.size()));
  return absl::StrCat(absl::StrJoin(items.begin(), end, ", "), end == items.end() ? "" : ", ...");
}

// Returns the keywords of the trigger statements in the most significant category.
std::set<absl::string_view> SelectCommandKeywords(const FailingCase& reduced_case,
                                                  const std::vector<size_t>& trigger_indices) {
  enum class CommandCategory : uint8_t {
    kSignificant,
    kMarker,
    kPlaceholder,
    kSynchronization,
    kDeclaration
  };
  std::map<CommandCategory, std::set<absl::string_view>> keywords_by_category;
  for (const size_t i : trigger_indices) {
    const Statement& statement = reduced_case.plan.script.statements[i];
    const bool has_only_generic_features =
        absl::c_all_of(reduced_case.plan.features[i], [](Feature feature) {
          return GetFeatureRole(feature) == FeatureRole::kIncidental ||
                 GetFeatureRole(feature) == FeatureRole::kOrdering;
        });
    const CommandCategory category =
        IsPureDeclaration(statement) && statement.invalid_argument == InvalidArgumentKind::kNone
            ? CommandCategory::kDeclaration
        : !has_only_generic_features          ? CommandCategory::kSignificant
        : IsSynchronizationCommand(statement) ? CommandCategory::kSynchronization
        : statement.IsCommand<Marker>()       ? CommandCategory::kMarker
        : IsPlaceholderCommand(statement)     ? CommandCategory::kPlaceholder
                                              : CommandCategory::kSignificant;
    keywords_by_category[category].insert(GetCommandSpec(statement).keyword.GetText());
  }
  return keywords_by_category.empty() ? std::set<absl::string_view>()
                                      : keywords_by_category.begin()->second;
}

// Lists the object types that the trigger statements create, or else their commands.
std::string MakeLeakTitle(const FailingCase& reduced_case,
                          const std::vector<size_t>& trigger_indices) {
  std::set<absl::string_view> keywords;
  for (const size_t i : trigger_indices) {
    const Statement& statement = reduced_case.plan.script.statements[i];
    const auto* thread = statement.GetCommand<Thread>();
    const auto* command = statement.GetCommand<EnqueuedCommand>();
    if (thread && thread->has_own_context) {
      keywords.insert("context");
    } else if (command && !command->event.empty()) {
      keywords.insert("event");
    } else if (command || !GetDeclaredName(statement).empty()) {
      keywords.insert(GetCommandSpec(statement).keyword.GetText());
    }
  }
  return absl::StrCat("leak: ", JoinLeadingItems(5, keywords), ": ", reduced_case.failure.symptom);
}

}  // namespace

std::string MakeFindingTitle(const FailingCase& reduced_case,
                             const std::vector<size_t>& trigger_indices,
                             const std::string& crash_site) {
  if (reduced_case.failure.kind == FailureKind::kLeak)
    return MakeLeakTitle(reduced_case, trigger_indices);
  const Failure& failure = reduced_case.failure;
  // If a status or crash site identifies the fault, layout features would only split one bug into
  // several titles.
  const bool is_fault_identified = failure.kind == FailureKind::kWrongStatus || !crash_site.empty();
  const bool is_crash_or_hang =
      failure.kind == FailureKind::kCrash || failure.kind == FailureKind::kHang;
  std::set<std::string> features;
  for (const size_t i : trigger_indices) {
    for (const Feature feature : SelectSignificantFeatures(reduced_case.plan.script.statements[i],
                                                           reduced_case.plan.features[i])) {
      if (feature == Feature{"invalid"_name, GetInternedName(InvalidArgumentKind::kInvalidFields)})
        continue;
      if (GetFeatureRole(feature) >
          (is_fault_identified ? FeatureRole::kLayout : FeatureRole::kIncidental))
        features.insert(FormatTitleFeature(feature));
    }
  }
  // If no other feature distinguishes this from a bug in the command itself, report the queue that
  // reduction could not remove.
  if (features.empty() || features == std::set<std::string>{"blocking"}) {
    if (std::ranges::any_of(reduced_case.scenario.statements, &Statement::IsCommand<DeclareQueue>))
      features.insert("second queue");
  }
  // The direction of a rounding error is arbitrary.
  if (features.contains("fractional color")) features.erase("negative color");
  // "mad=NaN" implies "mad".
  std::erase_if(features, [&features](const std::string& feature_text) {
    const auto valued_feature = features.lower_bound(feature_text + "=");
    return valued_feature != features.end() &&
           absl::StartsWith(*valued_feature, feature_text + "=");
  });

  std::set<absl::string_view> commands = SelectCommandKeywords(reduced_case, trigger_indices);
  // A wrong query result for an event on a rare kind of object does not depend on the command.
  if (!is_crash_or_hang && features.size() > 1 &&
      reduced_case.plan.script.statements[failure.statement_index].IsCommand<Query>())
    commands = {"query"};
  std::string title = absl::StrCat(GetEnumName(failure.kind), ": ", JoinLeadingItems(5, commands));
  if (!features.empty()) absl::StrAppend(&title, " (", JoinLeadingItems(8, features), ")");

  if (!is_crash_or_hang && !failure.symptom.empty()) absl::StrAppend(&title, ": ", failure.symptom);
  // Corruption by an invalid call that was not rejected can crash anywhere, so omit the crash site.
  const bool has_invalid_call = absl::c_any_of(trigger_indices, [&](size_t i) {
    return reduced_case.plan.script.statements[i].invalid_argument != InvalidArgumentKind::kNone;
  });
  if (!crash_site.empty() && !has_invalid_call) absl::StrAppend(&title, " in ", crash_site);
  return title;
}

}  // namespace clobber
