// The source and launch constraints of a kernel of the host-side targets. A pointer parameter needs
// one element per work-item or, in local memory, one per work-item of the work-group.
#ifndef CLOBBER_GENERATE_HOST_KERNEL_SPEC_H_
#define CLOBBER_GENERATE_HOST_KERNEL_SPEC_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "generate/random.h"
#include "scenario/commands.h"
#include "types/capabilities.h"

namespace clobber {

struct ParameterUsage {
  enum class Role : uint8_t {
    kInput,
    kOutput,
    kInputOutput,
    kCoordinate,  // along `axis` of every image; follows the image and sampler parameters
    kColor,
  };
  Role role = Role::kInput;
  bool is_nullable = false;
  int axis = 0;
  Scalar color_type = Scalar::kUint;  // for image parameters
};

struct KernelSpec {
  std::string source;  // the kernel, preceded by its private type definitions
  std::vector<ParameterUsage> parameters;
  int dimension_count = 1;
  bool has_offset_support = false;
  bool needs_local_size = false;
  SamplerSettings max_sampling;  // bounds the sampler arguments; see DrawSampling()
  std::optional<SamplerSettings> inline_sampling;
  bool needs_in_bounds_coordinates = false;  // coordinates must be inside the images
  bool needs_distinct_texels = false;        // no two work-items may access the same texel
};

// The inputs of a kernel generator.
struct KernelRequest {
  std::string name;
  const Capabilities& capabilities;
  LanguageStandard standard = LanguageStandard::kDefault;
};

// Generates a kernel that stores every argument that it uses in its output.
KernelSpec GenerateArgumentsKernel(const KernelRequest& request, Random& random);
// Generates a kernel that queries, reads, samples or writes one or more images.
KernelSpec GenerateImageKernel(const KernelRequest& request, Random& random);
// Generates a kernel that combines buffers non-commutatively, which exposes reordered launches.
KernelSpec GenerateBufferMixingKernel(const KernelRequest& request, Random& random);

}  // namespace clobber

#endif  // CLOBBER_GENERATE_HOST_KERNEL_SPEC_H_
