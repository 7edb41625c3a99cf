#include "tools/commands/selection.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/console.h"
#include "base/status.h"
#include "fuzzers/testability.h"
#include "generate/focus.h"
#include "scenario/feature_groups.h"
#include "scenario/text.h"

namespace clobber {

absl::StatusOr<FeatureSelection> ParseFeatureSelection(const CommandOptions& options) {
  return FeatureSelection::CreateFromNames(options.device_options.focused_features,
                                           options.device_options.excluded_features);
}

absl::Status RestrictCampaignJob(const FeatureSelection& selection, const DeviceModel& device,
                                 CampaignJob& job) {
  const DeviceModel testable_device = RemoveUntestableCapabilities(device);
  if (!job.targets.empty()) {
    ASSIGN_OR_RETURN(job.targets, SelectTargets(job.targets, selection, testable_device));
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(selection.CheckFocusSupport(testable_device));
  std::erase_if(job.profiles, [&selection](Profile profile) {
    const bool needs_launches = profile == Profile::kArguments || profile == Profile::kBuilds;
    const bool needs_threads = profile == Profile::kThreads || profile == Profile::kBuilds;
    return (needs_launches && selection.IsKeywordExcluded("launch"_name)) ||
           (needs_threads && selection.IsKeywordExcluded("thread"_name));
  });
  if (!job.profiles.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("--exclude ", absl::StrJoin(selection.GetExcludedNames(), ","),
                   " leaves nothing to generate for any given PROFILE"));
}

void DeferExcludedFailures(const FeatureSelection& selection, CampaignResults& results) {
  std::erase_if(results.pending_failures, [&selection](const StoredPendingFailure& failure) {
    if (failure.record.state != PendingState::kWaiting) return false;
    const Scenario scenario = ParseScenario(failure.scenario_text).value_or(Scenario());
    const FeatureGroup* group = selection.FindExcludedGroup(scenario.statements);
    if (group == nullptr) return false;
    PrintWarning(absl::StrCat(failure.directory.string(), " uses '", group->name,
                              "', which --exclude names; it is left for a later run"));
    return true;
  });
}

std::string FormatSelectionOptions(const FeatureSelection& selection) {
  const auto format_option = [](const char* option, const std::vector<std::string>& names) {
    return names.empty() ? "" : absl::StrCat(" ", option, " ", absl::StrJoin(names, ","));
  };
  return format_option("--focus", selection.GetFocusedNames()) +
         format_option("--exclude", selection.GetExcludedNames());
}

}  // namespace clobber
