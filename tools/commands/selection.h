// The handling of TARGET, --focus and --exclude that `fuzz`, `stress` and `generate` share.
#ifndef CLOBBER_TOOLS_COMMANDS_SELECTION_H_
#define CLOBBER_TOOLS_COMMANDS_SELECTION_H_

#include <algorithm>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "campaign/store/results.h"
#include "campaign/worker/protocol.h"
#include "scenario/feature_selection.h"
#include "tools/commands/commands.h"

namespace clobber {

// Returns `requested_values` in order and without duplicates, or all values if it is empty.
template <NamedEnum Enum>
std::vector<Enum> SelectEnumValues(const std::vector<Enum>& requested_values) {
  std::vector<Enum> selected_values;
  for (const Enum value : GetEnumValues<Enum>()) {
    if (requested_values.empty() || std::ranges::contains(requested_values, value))
      selected_values.push_back(value);
  }
  return selected_values;
}

absl::StatusOr<FeatureSelection> ParseFeatureSelection(const CommandOptions& options);

// Removes the targets or profiles of `job` that do not suit `selection` and `device`.
absl::Status RestrictCampaignJob(const FeatureSelection& selection, const DeviceModel& device,
                                 CampaignJob& job);

// Removes the pending failures that await triage and use an excluded feature from `results`, and
// names them. Their directories are left for a later run.
void DeferExcludedFailures(const FeatureSelection& selection, CampaignResults& results);

// Returns text such as " --focus barrier --exclude svm,images", or "" for the default selection.
std::string FormatSelectionOptions(const FeatureSelection& selection);

}  // namespace clobber

#endif  // CLOBBER_TOOLS_COMMANDS_SELECTION_H_
