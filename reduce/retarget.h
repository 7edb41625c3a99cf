// Rewrites a program for another image type or color type, so that triage can determine whether a
// bug depends on them.
#ifndef CLOBBER_REDUCE_RETARGET_H_
#define CLOBBER_REDUCE_RETARGET_H_

#include <memory>

#include "clc/program.h"
#include "types/image.h"
#include "types/scalar.h"

namespace clobber {

// The properties of an image that appear in kernel source.
struct ImageKind {
  ImageType type = ImageType::k2d;
  Scalar color_type = Scalar::kUint;
};

// Changes parameters of type `old_kind.type` to `new_kind.type`, read and written as
// `new_kind.color_type`. Coordinates are truncated or zero-extended, and colors are bit-cast.
// Returns null if the result does not compile.
std::shared_ptr<const clc::Program> RetargetProgram(const clc::Program& program, ImageKind old_kind,
                                                    ImageKind new_kind);

// Converts an inline sampler into the last parameter of the program's only kernel, and stores its
// properties in `sampling`. Returns null if `program` has no such sampler.
std::shared_ptr<const clc::Program> ConvertSamplerToParameter(const clc::Program& program,
                                                              SamplerSettings& sampling);

}  // namespace clobber

#endif  // CLOBBER_REDUCE_RETARGET_H_
