// Matches the targets or profiles of a campaign, its sources, against what the device can run and
// what the run has checked. `are_named` is true if the command line lists the sources.
#ifndef CLOBBER_TOOLS_COMMANDS_CAMPAIGN_SOURCES_H_
#define CLOBBER_TOOLS_COMMANDS_CAMPAIGN_SOURCES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "campaign/worker/protocol.h"
#include "types/capabilities.h"

namespace clobber {

// Removes from `job` the sources that the device cannot run, and returns one line for each removed
// source and each untestable feature. Fails instead if it would remove a named source.
absl::StatusOr<std::vector<std::string>> RemoveUnsupportedSources(const Capabilities& capabilities,
                                                                  bool are_named, CampaignJob& job);

// Fails if no slot has checked a named source. Only prints the other unchecked sources,
// because a short run may not reach them.
absl::Status RequireCheckedSources(
    const CampaignJob& job, bool are_named,
    const std::vector<std::vector<std::string>>& checked_sources_by_slot);

}  // namespace clobber

#endif  // CLOBBER_TOOLS_COMMANDS_CAMPAIGN_SOURCES_H_
