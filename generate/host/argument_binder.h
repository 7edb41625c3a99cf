// Chooses the arguments of a kernel for one NDRange and creates the objects that they refer to.
#ifndef CLOBBER_GENERATE_HOST_ARGUMENT_BINDER_H_
#define CLOBBER_GENERATE_HOST_ARGUMENT_BINDER_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "generate/host/kernel_spec.h"
#include "generate/host/objects.h"

namespace clobber {

class ArgumentBinder {
 public:
  ArgumentBinder(CommandEmitter& emitter, const KernelObject& kernel, const KernelSpec& kernel_spec,
                 const Launch& launch);

  // Returns every argument that must be set before the launch and some that need not be. Returns
  // nullopt if a required object cannot be created.
  std::optional<Arguments> DrawLaunchArguments();
  // Returns up to three arguments in random order, possibly with duplicates.
  Arguments DrawArgumentSubset();

 private:
  using ArgumentValue = decltype(Argument::value);

  bool CanKeepArgument(size_t parameter_index);
  std::optional<ArgumentValue> ChooseArgument(size_t parameter_index);
  std::optional<ArgumentValue> ChooseBuffer(const clc::Parameter& parameter,
                                            const ParameterUsage& usage);
  std::optional<ArgumentValue> ChooseImage(const clc::Parameter& parameter,
                                           const ParameterUsage& usage);
  void RecordBoundObject(const Object& object);
  Data DrawCoordinates(Scalar type, int axis);

  CommandEmitter& emitter_;
  const KernelObject& kernel_;
  const KernelSpec& kernel_spec_;
  uint64_t work_item_count_;
  uint64_t work_group_size_;

  // State derived from the images and samplers bound so far.
  Size3 min_extent_;
  bool is_image_array_ = false;
  int axis_count_ = 1;
  bool needs_in_bounds_coordinates_;
  SamplerSettings sampling_;
  uint64_t first_texel_index_;
};

}  // namespace clobber

#endif  // CLOBBER_GENERATE_HOST_ARGUMENT_BINDER_H_
