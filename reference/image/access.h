// Image reads and writes by kernels and fill commands.
#ifndef CLOBBER_REFERENCE_IMAGE_ACCESS_H_
#define CLOBBER_REFERENCE_IMAGE_ACCESS_H_

#include <cstdint>
#include <optional>

#include "reference/bytes.h"
#include "reference/image/view.h"
#include "reference/values/value.h"

namespace clobber {

// Implements read_imagef, read_imagei or read_imageui, selected by the type of `result` (a scalar
// for a depth image). `coordinates` is int or float, with the built-in's vector width. An invalid
// read yields kUndefined.
void ReadImageValues(const ImageView& image, std::optional<SamplerSettings> sampling,
                     const Value& coordinates, Value& result, EvaluationContext& evaluation);

// LocateTexels() stores in `offsets` the offset in `image.bytes` of the texel at each active
// work-item's int coordinates. It returns the first work-item whose coordinates are unspecified or
// outside the image, if any.
struct InvalidCoordinateItem {
  size_t work_item_index;
};
std::optional<InvalidCoordinateItem> LocateTexels(const ImageView& image, const Value& coordinates,
                                                  const uint8_t* active_mask, uint64_t* offsets);

// Implements write_imagef, write_imagei or write_imageui at `offsets` from LocateTexels(). An
// invalid write is reported in `evaluation`.
void WriteImageValues(const ImageView& image, const uint64_t* offsets, const Value& color,
                      EvaluationContext& evaluation);

// Returns the texel that clEnqueueFillImage stores for `color`, which holds four values of the
// format's color type.
Bytes ConvertFillColorToTexel(ImageFormat format, const uint8_t* color,
                              EvaluationContext& evaluation);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_IMAGE_ACCESS_H_
