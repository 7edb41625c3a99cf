#include "types/capabilities.h"

#include <CL/cl.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/format.h"
#include "base/status.h"

namespace clobber {
namespace {

template <class T>
void AppendUniqueValue(std::vector<T>& values, const T& value) {
  if (!std::ranges::contains(values, value)) values.push_back(value);
}

std::string FormatVersion(int version) {
  return absl::StrCat(version / 100, ".", version / 10 % 10);
}

}  // namespace

// [Querying Devices], [OpenCL Embedded Profile]
LimitQuery GetLimitQuery(Limit limit) {
  constexpr size_t kUintSize = sizeof(cl_uint), kUlongSize = sizeof(cl_ulong),
                   kSizeTSize = sizeof(size_t);
  constexpr LimitQuery kQueries[kEnumCount<Limit>] = {
      {CL_DEVICE_ADDRESS_BITS, kUintSize, 32},
      {CL_DEVICE_MAX_MEM_ALLOC_SIZE, kUlongSize, 1 << 20},
      {CL_DEVICE_GLOBAL_MEM_SIZE, kUlongSize, 1 << 20},
      {CL_DEVICE_LOCAL_MEM_SIZE, kUlongSize, 1024},
      {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, kUlongSize, 1024},
      {CL_DEVICE_MAX_CONSTANT_ARGS, kUintSize, 4},
      {CL_DEVICE_MAX_PARAMETER_SIZE, kSizeTSize, 256},
      {CL_DEVICE_MAX_WORK_GROUP_SIZE, kSizeTSize, 1},
      {CL_DEVICE_IMAGE_SUPPORT, kUintSize, 0},
      // The image limits assume image support, which is a separate requirement.
      {CL_DEVICE_IMAGE2D_MAX_WIDTH, kSizeTSize, 2048},
      {CL_DEVICE_IMAGE2D_MAX_HEIGHT, kSizeTSize, 2048},
      {CL_DEVICE_IMAGE3D_MAX_WIDTH, kSizeTSize, 0},
      {CL_DEVICE_IMAGE3D_MAX_HEIGHT, kSizeTSize, 0},
      {CL_DEVICE_IMAGE3D_MAX_DEPTH, kSizeTSize, 0},
      {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, kSizeTSize, 2048},
      {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, kSizeTSize, 256},
      {CL_DEVICE_MAX_READ_IMAGE_ARGS, kUintSize, 8},
      {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, kUintSize, 1},
      {CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, kUintSize, 0},
      {CL_DEVICE_MAX_SAMPLERS, kUintSize, 8},
      {CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, kUintSize, 0},
      {CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, kUintSize, 0},
      {CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, kUintSize, 0},
      {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, kSizeTSize, 0},
  };
  return kQueries[std::to_underlying(limit)];
}

bool Capabilities::HasExtension(Name extension) const {
  return std::ranges::contains(extensions, extension);
}

bool Capabilities::HasFormat(FormatUsage usage) const {
  return std::ranges::contains(formats, usage);
}

const DeviceModel& DeviceModel::GetUnboundedModel() {
  static const DeviceModel& unbounded_model = *new DeviceModel([] {
    DeviceModel device{.is_unbounded = true};
    Capabilities& capabilities = device.capabilities;
    capabilities.version = 300;
    capabilities.c_versions = {110, 120, 200, 300};
    capabilities.limits.fill(uint64_t{1} << 40);
    capabilities[Limit::kAddressBits] = 64;
    capabilities.work_item_sizes.fill(uint64_t{1} << 40);
    capabilities.has_out_of_order = capabilities.has_coarse_svm = capabilities.has_spirv =
        capabilities.has_linker = true;
    capabilities.device_count = 64;
    capabilities.sub_buffer_alignment = capabilities.image_pitch_alignment = 1;
    capabilities.image_address_alignment = 1;
    return device;
  }());
  return unbounded_model;
}

absl::Status RequirementCollector::RequireVersion(int version) {
  if (device_->capabilities.version < version) {
    return MakeUnsupportedError(std::format("requires OpenCL {}; the device supports {}",
                                            FormatVersion(version),
                                            FormatVersion(device_->capabilities.version)));
  }
  requirements_.version = std::max(requirements_.version, version);
  return absl::OkStatus();
}

absl::Status RequirementCollector::RequireCVersion(int version) {
  if (device_->capabilities.c_versions.empty())
    return MakeUnsupportedError("requires a compiler; the device has none");
  if (!std::ranges::contains(device_->capabilities.c_versions, version)) {
    return MakeUnsupportedError(
        std::format("the device does not support OpenCL C {}", FormatVersion(version)));
  }
  AppendUniqueValue(requirements_.c_versions, version);
  return absl::OkStatus();
}

absl::Status RequirementCollector::RequireLimit(Limit limit, uint64_t required_value) {
  if (device_->capabilities[limit] < required_value) {
    return MakeUnsupportedError(std::format("requires {} >= {}; the device reports {}", limit,
                                            required_value, device_->capabilities[limit]));
  }
  requirements_[limit] = std::max(requirements_[limit], required_value);
  return absl::OkStatus();
}

absl::Status RequirementCollector::RequireLocalSize(const Size3& local_size) {
  for (size_t axis = 0; axis < 3; ++axis) {
    if (device_->capabilities.work_item_sizes[axis] < local_size[axis]) {
      return MakeUnsupportedError(
          std::format("requires CL_DEVICE_MAX_WORK_ITEM_SIZES[{}] >= {}; the device reports {}",
                      axis, local_size[axis], device_->capabilities.work_item_sizes[axis]));
    }
    requirements_.work_item_sizes[axis] =
        std::max(requirements_.work_item_sizes[axis], local_size[axis]);
  }
  return RequireLimit(Limit::kWorkGroupSize, local_size[0] * local_size[1] * local_size[2]);
}

absl::Status RequirementCollector::RequireExtension(Name extension) {
  if (!device_->is_unbounded && !device_->capabilities.HasExtension(extension)) {
    return MakeUnsupportedError(std::format("the device does not support {}", extension));
  }
  AppendUniqueValue(requirements_.extensions, extension);
  return absl::OkStatus();
}

absl::Status RequirementCollector::RequireFormat(FormatUsage usage) {
  if (requirements_.HasFormat(usage)) return absl::OkStatus();
  if (!device_->is_unbounded && !device_->capabilities.HasFormat(usage)) {
    return MakeUnsupportedError(
        std::format("the device does not support format {}/{} for {} {} images{}",
                    usage.format.order, usage.format.type, usage.access, usage.type,
                    usage.is_kernel_read_write ? " with CL_MEM_KERNEL_READ_AND_WRITE" : ""));
  }
  requirements_.formats.push_back(usage);
  return absl::OkStatus();
}

absl::Status RequirementCollector::RequireFeature(bool Capabilities::* feature,
                                                  absl::string_view description) {
  if (!(device_->capabilities.*feature))
    return MakeUnsupportedError(std::format("the device does not support {}", description));
  requirements_.*feature = true;
  return absl::OkStatus();
}

absl::Status RequirementCollector::RequireAlignment(uint64_t Capabilities::* alignment,
                                                    uint64_t value, absl::string_view description) {
  if (value == 0) return absl::OkStatus();
  const uint64_t required_alignment = std::max<uint64_t>(device_->capabilities.*alignment, 1);
  if (value % required_alignment != 0) {
    return MakeUnsupportedError(std::format("{} is {}; the device requires a multiple of {}",
                                            description, value, required_alignment));
  }
  const uint64_t value_alignment = uint64_t{1} << std::countr_zero(value);
  requirements_.*alignment = requirements_.*alignment == 0
                                 ? value_alignment
                                 : std::min(requirements_.*alignment, value_alignment);
  return absl::OkStatus();
}

absl::Status RequirementCollector::RequireDevices(int device_count) {
  if (device_->capabilities.device_count < device_count) {
    return MakeUnsupportedError(
        std::format("requires {} devices in one context; the platform has {}", device_count,
                    device_->capabilities.device_count));
  }
  requirements_.device_count = std::max(requirements_.device_count, device_count);
  return absl::OkStatus();
}

}  // namespace clobber
