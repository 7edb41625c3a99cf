// The report's table of covered and uncovered features.
#ifndef CLOBBER_CAMPAIGN_REPORT_COVERAGE_H_
#define CLOBBER_CAMPAIGN_REPORT_COVERAGE_H_

#include <string>

#include "campaign/store/records.h"

namespace clobber {

// Returns an HTML table with one row per statement type. Only flags and enum fields are listed as
// uncovered, because the set of other features is unbounded.
std::string RenderCoverageTable(const Coverage& coverage);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_REPORT_COVERAGE_H_
