// Delays for the benchmarks, and masks that make a device report fewer capabilities. A mask also
// rejects the calls that such a device would reject.
#include <algorithm>
#include <chrono>
#include <initializer_list>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "tools/fault_layer/fault.h"
#include "tools/fault_layer/source.h"

namespace clobber::faults {
namespace {

void SpinForDuration(std::chrono::nanoseconds duration) {
  const auto deadline = std::chrono::steady_clock::now() + duration;
  while (std::chrono::steady_clock::now() < deadline) {
  }
}

struct DeviceMask {
  bool is_embedded = false;
  std::vector<std::pair<cl_device_info, cl_uint>> value_overrides;  // lower than the real values
  std::vector<std::string_view> hidden_substrings;  // of extension and feature names
  bool IsHiddenName(std::string_view name) const {
    return std::ranges::any_of(
        hidden_substrings, [name](std::string_view substring) { return name.contains(substring); });
  }
};
DeviceMask& GetDeviceMask() {
  static DeviceMask& device_mask = *new DeviceMask;
  return device_mask;
}

// On entry, `query_result` contains the driver's result for `parameter`.
void RewriteDeviceInfo(cl_device_info parameter, std::string& query_result) {
  const DeviceMask& device_mask = GetDeviceMask();
  for (const auto& [overridden_parameter, override_value] : device_mask.value_overrides) {
    if (overridden_parameter != parameter) continue;
    const cl_ulong ulong_value = override_value;
    query_result.assign(reinterpret_cast<const char*>(&ulong_value), query_result.size());
  }
  std::string filtered_result;
  if (parameter == CL_DEVICE_PROFILE && device_mask.is_embedded) {
    query_result = std::string("EMBEDDED_PROFILE") + '\0';
  } else if (parameter == CL_DEVICE_EXTENSIONS) {
    std::istringstream extension_stream(query_result.substr(0, query_result.find('\0')) +
                                        (device_mask.is_embedded ? " cles_khr_int64" : ""));
    for (std::string extension; extension_stream >> extension;)
      filtered_result += device_mask.IsHiddenName(extension) ? "" : extension + " ";
    query_result = filtered_result + '\0';
  } else if (parameter == CL_DEVICE_OPENCL_C_FEATURES ||
             parameter == CL_DEVICE_EXTENSIONS_WITH_VERSION) {
    for (size_t offset = 0; offset < query_result.size(); offset += sizeof(cl_name_version)) {
      if (!device_mask.IsHiddenName(&query_result[offset + sizeof(cl_version)]))
        filtered_result.append(query_result, offset, sizeof(cl_name_version));
    }
    query_result = filtered_result;
  }
}

void InstallDeviceMask(const DeviceMask& additional_mask) {
  DeviceMask& device_mask = GetDeviceMask();
  device_mask.is_embedded |= additional_mask.is_embedded;
  device_mask.value_overrides.insert(device_mask.value_overrides.end(),
                                     additional_mask.value_overrides.begin(),
                                     additional_mask.value_overrides.end());
  device_mask.hidden_substrings.insert(device_mask.hidden_substrings.end(),
                                       additional_mask.hidden_substrings.begin(),
                                       additional_mask.hidden_substrings.end());
  layer_dispatch.clGetDeviceInfo = [](cl_device_id device, cl_device_info parameter,
                                      size_t value_capacity, void* value, size_t* size_out) {
    size_t size = 0;
    if (const cl_int status = driver_dispatch.clGetDeviceInfo(device, parameter, 0, nullptr, &size))
      return status;
    std::string query_result(size, '\0');
    driver_dispatch.clGetDeviceInfo(device, parameter, size, query_result.data(), nullptr);
    RewriteDeviceInfo(parameter, query_result);
    if (value && value_capacity < query_result.size()) return CL_INVALID_VALUE;
    if (value) query_result.copy(static_cast<char*>(value), value_capacity);
    if (size_out) *size_out = query_result.size();
    return CL_SUCCESS;
  };
}

template <auto... kCalls>
void RejectObjectCreation() {
  (InterceptCall<kCalls>([](auto& arguments, auto call_next) -> decltype(call_next()) {
     if (cl_int* error_code = std::get<cl_int*>(arguments)) *error_code = CL_INVALID_OPERATION;
     return nullptr;
   }),
   ...);
}

void HideImages() {
  InstallDeviceMask({.value_overrides = {{CL_DEVICE_IMAGE_SUPPORT, 0},
                                         {CL_DEVICE_MAX_SAMPLERS, 0},
                                         {CL_DEVICE_MAX_READ_IMAGE_ARGS, 0},
                                         {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, 0},
                                         {CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, 0},
                                         {CL_DEVICE_IMAGE2D_MAX_WIDTH, 0},
                                         {CL_DEVICE_IMAGE2D_MAX_HEIGHT, 0},
                                         {CL_DEVICE_IMAGE3D_MAX_WIDTH, 0},
                                         {CL_DEVICE_IMAGE3D_MAX_HEIGHT, 0},
                                         {CL_DEVICE_IMAGE3D_MAX_DEPTH, 0},
                                         {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, 0},
                                         {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, 0}},
                     .hidden_substrings = {"image"}});
  RejectObjectCreation<&DispatchTable::clCreateImage, &DispatchTable::clCreateImageWithProperties,
                       &DispatchTable::clCreateImage2D, &DispatchTable::clCreateImage3D,
                       &DispatchTable::clCreateSampler,
                       &DispatchTable::clCreateSamplerWithProperties>();
  InterceptCall<&DispatchTable::clGetSupportedImageFormats>([](auto& arguments, auto) {
    if (cl_uint* format_count = std::get<cl_uint*>(arguments)) *format_count = 0;
    return CL_SUCCESS;
  });
  InstallSourceEditor([](std::string& text) {
    for (const char* type_name : {"sampler_t", "image1d_", "image2d_", "image3d_"})
      RejectSourceContaining(text, type_name);
  });
}

// Only the embedded profile may omit 64-bit integers, and doubles require them. [OpenCL Embedded
// Profile]
void HideInt64() {
  InstallDeviceMask({.is_embedded = true,
                     .value_overrides = {{CL_DEVICE_DOUBLE_FP_CONFIG, 0}},
                     .hidden_substrings = {"int64", "fp64"}});
  InstallSourceEditor([](std::string& text) {
    for (const char* type_name : {"long", "double"}) RejectSourceContaining(text, type_name);
  });
}

template <auto... kCalls>
void RejectCompilation() {
  (InterceptCall<kCalls>([](auto&, auto) -> cl_int { return CL_COMPILER_NOT_AVAILABLE; }), ...);
}

// Only the embedded profile may omit the compiler and the linker. [Querying Devices]
void HideCompiler() {
  InstallDeviceMask({.is_embedded = true,
                     .value_overrides = {{CL_DEVICE_COMPILER_AVAILABLE, CL_FALSE},
                                         {CL_DEVICE_LINKER_AVAILABLE, CL_FALSE}}});
  RejectCompilation<&DispatchTable::clBuildProgram, &DispatchTable::clCompileProgram>();
  RejectObjectCreation<&DispatchTable::clLinkProgram>();
}

// Reports the minimum limits that the profile allows. [OpenCL Embedded Profile]
void EmulateEmbeddedProfile() {
  InstallDeviceMask({.is_embedded = true,
                     .value_overrides = {{CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_ROUND_TO_NEAREST},
                                         {CL_DEVICE_MAX_PARAMETER_SIZE, 256},
                                         {CL_DEVICE_LOCAL_MEM_SIZE, 1024},
                                         {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 1024},
                                         {CL_DEVICE_MAX_CONSTANT_ARGS, 4},
                                         {CL_DEVICE_MAX_SAMPLERS, 8},
                                         {CL_DEVICE_MAX_READ_IMAGE_ARGS, 8},
                                         {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, 8},
                                         {CL_DEVICE_IMAGE2D_MAX_WIDTH, 2048},
                                         {CL_DEVICE_IMAGE2D_MAX_HEIGHT, 2048},
                                         {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, 2048},
                                         {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, 256}},
                     .hidden_substrings = {"3d_image_writes"}});
}

constexpr Fault kDelaysAndMasks[] = {
    {"slow-argument", "delay", "clSetKernelArg takes 200 ns longer",
     [] {
       AddPreCallHook<&DispatchTable::clSetKernelArg>(
           [](auto&) { SpinForDuration(std::chrono::nanoseconds(200)); });
     }},
    {"slow-launch", "delay", "clEnqueueNDRangeKernel takes 20 microseconds longer",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueNDRangeKernel>(
           [](auto&) { SpinForDuration(std::chrono::microseconds(20)); });
     }},
    {"slow-fill", "delay", "a fill with an event keeps a thread of the driver busy for 2 ms",
     [] {
       InterceptCall<&DispatchTable::clEnqueueFillBuffer>([](auto& arguments, auto call_next) {
         const cl_int status = call_next();
         const auto spin_in_callback = [](cl_event, cl_int, void*) {
           SpinForDuration(std::chrono::milliseconds(2));
         };
         cl_event* event = std::get<cl_event*>(arguments);
         if (status == CL_SUCCESS && event)
           driver_dispatch.clSetEventCallback(*event, CL_COMPLETE, spin_in_callback, nullptr);
         return status;
       });
     }},
    {"no-images", "mask", "the device has no images or samplers", HideImages},
    {"no-int64", "mask", "the device has no 64-bit integers, and so no doubles and no full profile",
     HideInt64},
    {"no-compiler", "mask", "the device has no compiler and no linker, and so no full profile",
     HideCompiler},
    {"embedded", "mask", "the device has the embedded profile, with small limits",
     EmulateEmbeddedProfile},
    {"gpu", "mask", "the device reports CL_DEVICE_TYPE_GPU",
     [] { InstallDeviceMask({.value_overrides = {{CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU}}}); }},
};

}  // namespace

std::span<const Fault> GetDelaysAndMasks() { return kDelaysAndMasks; }

}  // namespace clobber::faults
