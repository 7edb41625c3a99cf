// The layout of an image's texels in the model's memory.
#ifndef CLOBBER_REFERENCE_IMAGE_VIEW_H_
#define CLOBBER_REFERENCE_IMAGE_VIEW_H_

#include <cstddef>

#include "reference/bytes.h"
#include "types/image.h"

namespace clobber {

struct ImageView {
  Bytes* bytes = nullptr;
  size_t offset = 0;
  ImageType type = ImageType::k2d;
  ImageFormat format;
  // As in a region: an array's layers follow its last spatial axis, and unused axes are 1.
  Size3 size{1, 1, 1};
  // The byte distance between adjacent texels along each axis; strides[0] is the texel size.
  Size3 strides{};

  size_t GetTexelOffset(const Size3& coordinates) const {
    return offset + coordinates[0] * strides[0] + coordinates[1] * strides[1] +
           coordinates[2] * strides[2];
  }
};

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_IMAGE_VIEW_H_
