// Device models for tests and benchmarks that use no driver.
#ifndef CLOBBER_GENERATE_TESTING_H_
#define CLOBBER_GENERATE_TESTING_H_

#include <string>
#include <utility>
#include <vector>

#include "types/capabilities.h"

namespace clobber {

// Returns a device that supports every feature and image format, with the limits of a typical CPU
// driver.
inline DeviceModel MakeTestDevice() {
  DeviceModel device = DeviceModel::GetUnboundedModel();
  Capabilities& capabilities = device.capabilities;
  capabilities.limits.fill(1 << 16);
  capabilities[Limit::kAddressBits] = 64;
  capabilities[Limit::kAllocationSize] = 1 << 30;
  capabilities[Limit::kWorkGroupSize] = capabilities[Limit::kParameterSize] = 1024;
  capabilities.device_count = 1;
  capabilities.sub_buffer_alignment = 128;
  capabilities.extensions = {"cl_khr_image2d_from_buffer"_name, "cl_khr_fp64"_name,
                             "cles_khr_int64"_name};
  for (const ImageType type : GetEnumValues<ImageType>()) {
    for (const ChannelOrder order : GetEnumValues<ChannelOrder>()) {
      for (const ChannelType channel : GetEnumValues<ChannelType>()) {
        if (GetTexelSize({order, channel}) == 0) continue;
        for (const Access access : GetEnumValues<Access>())
          capabilities.formats.push_back({type, access, {order, channel}});
      }
    }
  }
  return device;
}

// Returns an OpenCL 1.2 device with no optional features and the minimum limits.
inline DeviceModel MakeMinimalDevice() {
  DeviceModel device;
  Capabilities& capabilities = device.capabilities;
  capabilities.c_versions = {110, 120};
  capabilities.work_item_sizes = {8, 2, 1};
  capabilities.sub_buffer_alignment = 128;
  capabilities[Limit::kAddressBits] = 32;
  capabilities[Limit::kWorkGroupSize] = capabilities[Limit::kConstantArgumentCount] = 8;
  capabilities[Limit::kParameterSize] = 1024;
  capabilities[Limit::kAllocationSize] = capabilities[Limit::kGlobalMemorySize] = 1 << 27;
  capabilities[Limit::kLocalMemorySize] = capabilities[Limit::kConstantBufferSize] = 1 << 15;
  return device;
}

// Returns named devices that differ in version, profile, limits and optional features.
inline std::vector<std::pair<std::string, DeviceModel>> MakeTestDeviceVariants() {
  DeviceModel embedded_device = MakeTestDevice();
  embedded_device.is_unbounded = false;
  embedded_device.float_rules = {
      .is_embedded = true, .has_round_to_nearest = false, .has_inf_nan = false};
  Capabilities& capabilities = embedded_device.capabilities;
  capabilities.version = 120;
  capabilities.c_versions = {110, 120};
  capabilities.extensions = {"__opencl_c_images"_name};
  capabilities.has_spirv = capabilities.has_coarse_svm = capabilities.has_out_of_order = false;
  for (const Limit limit : GetEnumValues<Limit>())
    capabilities[limit] = GetLimitQuery(limit).guaranteed_minimum;
  capabilities[Limit::kImageSupport] = 1;
  capabilities[Limit::kWorkGroupSize] = 64;
  DeviceModel device_without_compiler = embedded_device;
  device_without_compiler.capabilities.c_versions.clear();
  device_without_compiler.capabilities.has_linker = false;
  return {{"full", MakeTestDevice()},
          {"minimal", MakeMinimalDevice()},
          {"embedded", embedded_device},
          {"no-compiler", device_without_compiler}};
}

}  // namespace clobber

#endif  // CLOBBER_GENERATE_TESTING_H_
