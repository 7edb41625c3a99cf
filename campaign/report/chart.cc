#include "campaign/report/chart.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "base/console.h"

namespace clobber {

std::string RenderProgressChart(absl::string_view caption, absl::Span<const ProgressSample> samples,
                                uint64_t ProgressSample::* count_member) {
  constexpr int kWidth = 300;
  constexpr int kHeight = 100;
  double max_seconds = 0;
  uint64_t max_count = 0;
  for (const ProgressSample& sample : samples) {
    max_seconds = std::max(max_seconds, sample.seconds);
    max_count = std::max(max_count, sample.*count_member);
  }
  std::string path_data;
  for (const ProgressSample& sample : samples) {
    absl::StrAppendFormat(
        &path_data, "H%.1fV%.1f", kWidth * sample.seconds / std::max(max_seconds, 1e-3),
        kHeight - kHeight * (sample.*count_member / std::max<double>(max_count, 1)));
  }
  return absl::StrFormat(R"(<figure><svg role="img" aria-label="%1$s" viewBox="-4 -20 308 140">
<path class="axis" d="M0 0V%2$dH%3$d"/><path class="line" d="M0 %2$d%4$s"/>
<text y="-6">%5$s</text><text y="115">0:00</text><text x="%3$d" y="115" text-anchor="end">%6$s</text>
</svg><figcaption>%1$s</figcaption></figure>
)",
                         caption, kHeight, kWidth, path_data, FormatGroupedInteger(max_count),
                         FormatClockTime(absl::Seconds(max_seconds)));
}

}  // namespace clobber
