// The report on a series of benchmark results.
#ifndef CLOBBER_CAMPAIGN_REPORT_HISTORY_H_
#define CLOBBER_CAMPAIGN_REPORT_HISTORY_H_

#include <string>
#include <vector>

#include "bench/timings.h"

namespace clobber {

// `history` is ordered from oldest to newest.
std::string RenderHistoryPage(const std::vector<Timings>& history);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_REPORT_HISTORY_H_
