// Image comparisons for the HTML report.
#ifndef CLOBBER_CAMPAIGN_REPORT_IMAGE_DIFF_H_
#define CLOBBER_CAMPAIGN_REPORT_IMAGE_DIFF_H_

#include <string>

#include "types/verdict.h"

namespace clobber {

// Returns HTML figures of the expected image, the actual image and the differing texels. Returns an
// empty string if the array sizes in `images` do not match its width and height.
std::string RenderImageDiff(const ImageDiff& images);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_REPORT_IMAGE_DIFF_H_
