// The campaign report: a self-contained HTML page without scripts.
#ifndef CLOBBER_CAMPAIGN_REPORT_PAGE_H_
#define CLOBBER_CAMPAIGN_REPORT_PAGE_H_

#include <string>

#include "campaign/store/results.h"

namespace clobber {

std::string RenderReportPage(const CampaignResults& results);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_REPORT_PAGE_H_
