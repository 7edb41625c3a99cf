// The final output of a campaign: the content of its output directory, and which entries are new.
#ifndef CLOBBER_CAMPAIGN_RUN_RESULT_LISTING_H_
#define CLOBBER_CAMPAIGN_RUN_RESULT_LISTING_H_

#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "campaign/store/ranking.h"
#include "campaign/supervisor/runner.h"
#include "triage/known.h"

namespace clobber {

// Prints the measures, the known bugs and the internal errors in `results`.
void PrintCampaignSummary(const CampaignResults& results);

// Fills `ranked_results` with the findings, warnings and pending failures in `results`, even if the
// baseline returns an error. A failure is new unless it matches `known_list` or occurs in the same
// way on `baseline_runner` before its deadline.
absl::Status RankCampaignResults(CampaignResults results, const KnownList& known_list,
                                 const DeviceModel& device,
                                 std::optional<ScenarioRunner>& baseline_runner,
                                 std::vector<RankedResult>& ranked_results);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_RUN_RESULT_LISTING_H_
