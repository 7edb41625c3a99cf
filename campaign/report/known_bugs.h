// The section of the report on known bugs and their predicates.
#ifndef CLOBBER_CAMPAIGN_REPORT_KNOWN_BUGS_H_
#define CLOBBER_CAMPAIGN_REPORT_KNOWN_BUGS_H_

#include <string>
#include <vector>

#include "campaign/store/known_bug_record.h"

namespace clobber {

// Returns an empty string if `records` is empty.
std::string RenderKnownBugsSection(const std::vector<KnownBugRecord>& records);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_REPORT_KNOWN_BUGS_H_
