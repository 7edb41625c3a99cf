// Selects or creates the memory objects and samplers that a command needs.
#ifndef CLOBBER_GENERATE_HOST_OBJECTS_H_
#define CLOBBER_GENERATE_HOST_OBJECTS_H_

#include <cstdint>
#include <optional>

#include "generate/host/command_emitter.h"

namespace clobber {

using OptionalMemory = std::optional<TypedObject<MemoryObject>>;

// The access that kernels require of a memory object, or nullopt if none.
using KernelAccess = std::optional<Access>;

constexpr bool IsAccessPermitted(Access access_flag, KernelAccess kernel_access) {
  return !kernel_access || access_flag == Access::kReadWrite || access_flag == *kernel_access;
}

// Both return a buffer of at least `size` bytes.
OptionalMemory CreateBuffer(CommandEmitter& emitter, uint64_t size, const Data& data,
                            KernelAccess kernel_access = {});
OptionalMemory PickOrCreateBuffer(CommandEmitter& emitter, uint64_t size = 1,
                                  KernelAccess kernel_access = {});

struct ImageConstraints {
  std::optional<ImageType> type;
  std::optional<ImageFormat> format;
  std::optional<Scalar> color_type;
  std::optional<bool> is_depth_image;
  KernelAccess kernel_access;
  uint64_t min_texel_count = 1;

  bool MatchesImage(ImageType image_type, ImageFormat image_format, Access access_flag) const;
};
OptionalMemory CreateImage(CommandEmitter& emitter, const ImageConstraints& constraints);
OptionalMemory PickOrCreateImage(CommandEmitter& emitter, const ImageConstraints& constraints = {});

// Usually returns at most `typical_max`, and occasionally up to 300.
uint64_t DrawPadding(Random& random, uint64_t typical_max);

// Returns texel data for an image of `format`.
Data DrawTexelData(ImageFormat format, Random& random);
// Returns colors with components of `type`.
Data DrawColorData(Scalar type, Random& random);

// The result uses normalized coordinates or linear filtering only if `max_sampling` does.
SamplerSettings DrawSampling(const SamplerSettings& max_sampling, Random& random);
std::optional<TypedObject<SamplerObject>> PickOrCreateSampler(CommandEmitter& emitter,
                                                              const SamplerSettings& max_sampling);

}  // namespace clobber

#endif  // CLOBBER_GENERATE_HOST_OBJECTS_H_
