// The results of `fuzz` and `stress` as test cases, for JUnit XML.
#ifndef CLOBBER_CAMPAIGN_REPORT_CAMPAIGN_CASES_H_
#define CLOBBER_CAMPAIGN_REPORT_CAMPAIGN_CASES_H_

#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "campaign/report/test_results.h"
#include "campaign/store/ranking.h"

namespace clobber {

// What a campaign has produced. It stays valid if the campaign ends in an error.
struct CampaignOutcome {
  std::string device_description;
  std::vector<std::string> sources;  // the requested targets or profiles
  std::set<std::string> checked_sources;
  std::vector<RankedResult> ranked_results;
};

// Returns a case for each result and for each target or profile, and one for `status` if it is an
// error. Only the results that fail the gate are failures, and only `status` is an error.
std::vector<TestResult> MakeCampaignCases(const CampaignOutcome& outcome,
                                          Severity min_failing_severity,
                                          const absl::Status& status);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_REPORT_CAMPAIGN_CASES_H_
