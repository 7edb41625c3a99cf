// What triage records about a finding for its issue.md: the `evidence` key of finding.json.
#ifndef CLOBBER_CAMPAIGN_STORE_EVIDENCE_H_
#define CLOBBER_CAMPAIGN_STORE_EVIDENCE_H_

#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "triage/experiments.h"

namespace clobber {

struct FindingEvidence {
  std::map<std::string, std::string> environment;
  // Standard output and standard error of a fresh process that failed, from its start.
  std::string driver_output;
  std::vector<Experiment> experiments;
};

// Returns true if the variable is known to configure a driver or a loader, and has no sign of
// holding a credential.
bool IsDriverVariable(absl::string_view name, absl::string_view value);
// Returns the variables of this process that IsDriverVariable() accepts.
std::map<std::string, std::string> GetDriverEnvironment();

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_STORE_EVIDENCE_H_
