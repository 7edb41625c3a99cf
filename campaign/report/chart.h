// Charts for the HTML report.
#ifndef CLOBBER_CAMPAIGN_REPORT_CHART_H_
#define CLOBBER_CAMPAIGN_REPORT_CHART_H_

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "campaign/store/records.h"

namespace clobber {

// Returns an HTML figure that plots `count_member` of `samples` against time.
std::string RenderProgressChart(absl::string_view caption, absl::Span<const ProgressSample> samples,
                                uint64_t ProgressSample::* count_member);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_REPORT_CHART_H_
