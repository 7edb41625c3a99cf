// A generated kernel: its source text and its launch requirements.
#ifndef CLOBBER_GENERATE_KERNEL_SOURCE_H_
#define CLOBBER_GENERATE_KERNEL_SOURCE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "generate/kernel/dialect.h"
#include "generate/kernel/range.h"
#include "generate/kernel/weights.h"
#include "generate/random.h"
#include "types/image.h"

namespace clobber::kernels {

// Kernels assume that every launch satisfies these bounds.
inline constexpr int kMaxWorkItems = 512;
inline constexpr int kMaxWorkGroupSize = 128;
inline constexpr int kMaxSmallOffset = 1 << 20;
// The minimum texel count on each axis of an image. Work-items write texels in order, in rows of
// kMinImageExtent texels in 3D images and of its square in 2D images.
inline constexpr int kMinImageExtent = 4;

// The properties of a parameter that its declaration does not specify.
struct InputSpec {
  Scalar scalar = Scalar::kUint;  // type of the data, or of an image's color components
  ValueRange range;
  bool is_output = false;  // write-only
  // A pointer addresses `elements_per_work_item` elements per work-item, plus
  // `extra_element_count`.
  int elements_per_work_item = 1;
  int extra_element_count = 0;
  SamplerSettings sampling;
};

enum class OffsetKind : uint8_t { kNone, kSmall, kHuge };

struct GeometryConstraints {
  int dimension_count = 1;
  OffsetKind offset_kind = OffsetKind::kNone;
  Size3 local_size{};             // the default for launches
  bool needs_local_size = false;  // the results depend on the local size
  bool is_expensive = false;      // each work-item has a long run time
};

struct KernelSource {
  // Includes the types, constants and functions that the kernel uses; their names contain the
  // kernel index.
  std::string text;
  std::vector<InputSpec> inputs;
  GeometryConstraints geometry;
};

// The work-group size limit of a kernel may be below that of the device, and one launch over that
// limit skips the whole scenario. Therefore only scenarios without a build use larger work-groups.
inline constexpr int kDefaultMaxGroupSize = 32;

// Returns a local size of at most `max_group_size` work-items that `capabilities` permits.
Size3 DrawLocalSize(int dimension_count, uint64_t max_group_size, const Capabilities& capabilities,
                    Random& random);

KernelSource GenerateKernel(int kernel_index, const Dialect& dialect, const GrammarWeights& weights,
                            Random& random);

}  // namespace clobber::kernels

#endif  // CLOBBER_GENERATE_KERNEL_SOURCE_H_
