#include "generate/host/argument_binder.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "generate/data.h"

namespace clobber {
namespace {

using Role = ParameterUsage::Role;
using ParameterKind = clc::Parameter::Kind;

uint64_t GetWorkItemCount(const Size3& size) {
  return StridedRegion{.extent = ReplaceZerosWithOnes(size)}.GetByteCount();
}

Access GetAccessForRole(Role role) {
  return role == Role::kOutput        ? Access::kWriteOnly
         : role == Role::kInputOutput ? Access::kReadWrite
                                      : Access::kReadOnly;
}

// Returns a position in texels: at or near a texel center or border and, unless `is_in_bounds`, up
// to twice `extent` outside the image.
double DrawTexelPosition(double extent, bool is_in_bounds, Random& random) {
  const double texel_index =
      static_cast<double>(random.DrawBoundaryBiased(0, static_cast<uint64_t>(extent) - 1));
  const double position =
      texel_index + random.PickElement({0.5, 0.5, 0.0, 0.25, 0.75, 0.875, 0.0625});
  if (is_in_bounds) return std::clamp(position, 0.5, extent - 0.5);
  return position + random.PickElement(
                        {0.0, 0.0, 0.0, 0.0, -1.0, 1.0, extent, -extent, 2 * extent, -2 * extent});
}

}  // namespace

ArgumentBinder::ArgumentBinder(CommandEmitter& emitter, const KernelObject& kernel,
                               const KernelSpec& kernel_spec, const Launch& launch)
    : emitter_(emitter),
      kernel_(kernel),
      kernel_spec_(kernel_spec),
      work_item_count_(GetWorkItemCount(launch.global_size)),
      work_group_size_(GetWorkItemCount(launch.local_size)),
      needs_in_bounds_coordinates_(kernel_spec.needs_in_bounds_coordinates),
      sampling_(kernel_spec.inline_sampling.value_or(SamplerSettings{})),
      first_texel_index_(emitter.random.DrawBits() >> 32) {
  min_extent_.fill(std::numeric_limits<uint32_t>::max());
}

void ArgumentBinder::RecordBoundObject(const Object& object) {
  if (const auto* sampler = object.GetIfType<SamplerObject>()) {
    sampling_ = sampler->sampling;
    needs_in_bounds_coordinates_ |= sampling_.addressing == AddressingMode::kNone;
  } else if (const auto& image = object.GetIfType<MemoryObject>()->image) {
    axis_count_ = GetAxisCount(image->type);
    is_image_array_ = IsImageArray(image->type);
    for (size_t axis = 0; axis < 3; ++axis) {
      min_extent_[axis] = std::min(min_extent_[axis], ReplaceZerosWithOnes(image->size)[axis]);
    }
  }
}

Data ArgumentBinder::DrawCoordinates(Scalar type, int axis) {
  Random& random = emitter_.random;
  const uint64_t extent = min_extent_[axis];
  Data data{Data::Kind::kLiteral, type, 0, {}};
  if (kernel_spec_.needs_distinct_texels) {
    uint64_t stride = 1;
    for (int lower_axis = 0; lower_axis < axis; ++lower_axis) stride *= min_extent_[lower_axis];
    for (uint64_t work_item_index = 0; work_item_index < work_item_count_; ++work_item_index)
      data.values.push_back((first_texel_index_ + work_item_index) / stride % extent);
    return data;
  }
  const bool is_normalized =
      sampling_.is_normalized && !(is_image_array_ && axis == axis_count_ - 1);
  // Value lists of different lengths combine into many distinct coordinate pairs.
  for (uint64_t remaining_count = std::min<uint64_t>(work_item_count_, random.DrawBetween(5, 11));
       remaining_count > 0; --remaining_count) {
    double position =
        DrawTexelPosition(static_cast<double>(extent), needs_in_bounds_coordinates_, random);
    if (!needs_in_bounds_coordinates_ && random.DrawOneIn(40))
      position = random.PickElement({-2147483648.0, 2147483647.0, 65536.0});
    data.values.push_back(
        type == Scalar::kInt
            ? static_cast<uint32_t>(static_cast<int32_t>(std::floor(position)))
            : EncodeFloat(type, is_normalized ? position / static_cast<double>(extent) : position));
  }
  return data;
}

std::optional<ArgumentBinder::ArgumentValue> ArgumentBinder::ChooseBuffer(
    const clc::Parameter& parameter, const ParameterUsage& usage) {
  if (usage.is_nullable && emitter_.random.DrawOneIn(5)) return NullArgument{};
  const uint64_t size = work_item_count_ * parameter.size;
  const Access access = GetAccessForRole(usage.role);
  OptionalMemory buffer;
  if (usage.role == Role::kCoordinate) {
    buffer =
        CreateBuffer(emitter_, size, DrawCoordinates(parameter.type->scalar, usage.axis), access);
  } else if (usage.role == Role::kColor) {
    buffer = CreateBuffer(emitter_, size, DrawColorData(parameter.type->scalar, emitter_.random),
                          access);
  } else if (usage.role == Role::kOutput &&
             emitter_.random.DrawWithPercent(emitter_.swarm_config.new_output_percent)) {
    buffer = CreateBuffer(emitter_, size + emitter_.random.PickElement({0, 0, 16}), {}, access);
  } else if (emitter_.random.DrawWithPercent(emitter_.swarm_config.new_output_percent / 8)) {
    buffer = CreateBuffer(emitter_, size, DrawTransferData(emitter_.random), access);
  } else {
    buffer = PickOrCreateBuffer(emitter_, size, access);
  }
  return buffer ? std::optional<ArgumentValue>(buffer->object->name) : std::nullopt;
}

std::optional<ArgumentBinder::ArgumentValue> ArgumentBinder::ChooseImage(
    const clc::Parameter& parameter, const ParameterUsage& usage) {
  ImageConstraints constraints{
      parameter.image_type, {}, usage.color_type, parameter.is_depth_image, parameter.access};
  if (kernel_spec_.needs_distinct_texels) constraints.min_texel_count = work_item_count_;
  // A launch must not write one image through two parameters, or read an image that it writes.
  const bool needs_new_image =
      parameter.access != Access::kReadOnly && kernel_spec_.parameters.size() > 6;
  const OptionalMemory image = needs_new_image || emitter_.random.DrawOneIn(4)
                                   ? CreateImage(emitter_, constraints)
                                   : PickOrCreateImage(emitter_, constraints);
  if (!image) return std::nullopt;
  RecordBoundObject(*image->object);
  return image->object->name;
}

std::optional<ArgumentBinder::ArgumentValue> ArgumentBinder::ChooseArgument(
    size_t parameter_index) {
  const clc::Parameter& parameter = kernel_.GetFunction().parameters[parameter_index];
  switch (parameter.kind) {
    case ParameterKind::kValue:
      return parameter.type && emitter_.random.DrawOneIn(3)
                 ? Data::MakeEdgeValues(parameter.type->scalar, DrawSeed(emitter_.random))
                 : Data::MakeRandom(DrawSeed(emitter_.random));
    case ParameterKind::kLocal:
      return LocalArgument{work_group_size_ * parameter.size +
                           emitter_.random.PickElement({0, 0, 0, 1, 4, 1000})};
    case ParameterKind::kImage:
      return ChooseImage(parameter, kernel_spec_.parameters[parameter_index]);
    case ParameterKind::kSampler: {
      const auto sampler = PickOrCreateSampler(emitter_, kernel_spec_.max_sampling);
      if (!sampler) return std::nullopt;
      RecordBoundObject(*sampler->object);
      return sampler->object->name;
    }
    default:
      return ChooseBuffer(parameter, kernel_spec_.parameters[parameter_index]);
  }
}

bool ArgumentBinder::CanKeepArgument(size_t parameter_index) {
  const BoundArgument& bound_argument = kernel_.arguments[parameter_index];
  const Role role = kernel_spec_.parameters[parameter_index].role;
  const uint64_t element_size = kernel_.GetFunction().parameters[parameter_index].size;
  if (std::holds_alternative<std::monostate>(bound_argument) || role == Role::kCoordinate ||
      emitter_.random.DrawWithPercent(role == Role::kOutput
                                          ? std::max(emitter_.swarm_config.new_output_percent,
                                                     emitter_.swarm_config.rebind_percent)
                                          : emitter_.swarm_config.rebind_percent)) {
    return false;
  }
  if (const auto* local_argument = std::get_if<LocalArgument>(&bound_argument))
    return local_argument->size >= work_group_size_ * element_size;
  const ObjectPtr* object = std::get_if<ObjectPtr>(&bound_argument);
  if (!object) return true;
  const auto* memory = (*object)->GetIfType<MemoryObject>();
  if ((*object)->reference_count == 0 ||
      (memory && (memory->image ? kernel_spec_.needs_distinct_texels
                                : memory->size < work_item_count_ * element_size))) {
    return false;
  }
  RecordBoundObject(**object);
  return true;
}

std::optional<Arguments> ArgumentBinder::DrawLaunchArguments() {
  Arguments arguments;
  arguments.reserve(kernel_spec_.parameters.size());
  for (uint32_t parameter_index = 0; parameter_index < kernel_spec_.parameters.size();
       ++parameter_index) {
    if (CanKeepArgument(parameter_index)) continue;
    std::optional<ArgumentValue> value = ChooseArgument(parameter_index);
    if (!value) return std::nullopt;
    arguments.push_back({parameter_index, *std::move(value)});
  }
  return arguments;
}

Arguments ArgumentBinder::DrawArgumentSubset() {
  Arguments arguments;
  for (uint64_t remaining_count = emitter_.random.DrawBetween(1, 3); remaining_count > 0;
       --remaining_count) {
    const auto parameter_index =
        static_cast<uint32_t>(emitter_.random.DrawBelow(kernel_spec_.parameters.size()));
    const Role role = kernel_spec_.parameters[parameter_index].role;
    if (role == Role::kCoordinate || role == Role::kOutput) continue;
    if (std::optional<ArgumentValue> value = ChooseArgument(parameter_index))
      arguments.push_back({parameter_index, *std::move(value)});
  }
  return arguments;
}

}  // namespace clobber
