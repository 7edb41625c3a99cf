// The color that a sampler returns at one point of an image. [Addressing and Filter Modes]
#ifndef CLOBBER_REFERENCE_IMAGE_SAMPLER_H_
#define CLOBBER_REFERENCE_IMAGE_SAMPLER_H_

#include <array>
#include <variant>

#include "reference/image/texel.h"
#include "reference/image/view.h"

namespace clobber {

// The reason why a read is undefined.
struct SamplingFault {
  const char* message;
  const char* section;
};

struct SamplePoint {
  std::array<Interval, 3> coordinates;  // one per image axis
  bool is_float = false;
};

// `sampling` is nullopt for a sampler-less read.
std::variant<Color, SamplingFault> SampleImage(const ImageView& image, const TexelLayout& layout,
                                               std::optional<SamplerSettings> sampling,
                                               const SamplePoint& point,
                                               EvaluationContext& evaluation);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_IMAGE_SAMPLER_H_
