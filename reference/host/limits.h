// Maps statement fields to the device limits and versions that they require.
#ifndef CLOBBER_REFERENCE_HOST_LIMITS_H_
#define CLOBBER_REFERENCE_HOST_LIMITS_H_

#include <cstddef>

#include "scenario/commands.h"
#include "types/capabilities.h"

namespace clobber {

// `axis` must be less than the number of axes of `type`.
constexpr Limit GetImageSizeLimit(ImageType type, int axis) {
  using enum Limit;
  constexpr Limit kLimits[kEnumCount<ImageType>][3] = {
      {kImage2dWidth, kImage2dHeight},
      {kImage2dWidth},
      {kImage3dWidth, kImage3dHeight, kImage3dDepth},
      {kImage2dWidth, kImageArraySize},
      {kImage2dWidth, kImage2dHeight, kImageArraySize},
      {kImageBufferSize},
  };
  return kLimits[static_cast<size_t>(type)][axis];
}

constexpr int GetLanguageVersion(LanguageStandard standard) {
  constexpr int kVersions[kEnumCount<LanguageStandard>] = {120, 110, 120, 200, 300};
  return kVersions[static_cast<size_t>(standard)];
}

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_HOST_LIMITS_H_
