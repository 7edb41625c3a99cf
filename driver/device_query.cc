#include "driver/device_query.h"

#include <CL/cl_ext.h>

#include <cstdio>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "driver/handle.h"
#include "driver/info.h"

namespace clobber {
namespace {

template <class T>
T QueryDeviceInfo(cl_device_id device, cl_device_info parameter) {
  return QueryInfo<T>(clGetDeviceInfo, device, parameter);
}

// Returns 120 for a string that starts with "OpenCL 1.2" or "OpenCL C 1.2".
int QueryVersion(cl_device_id device, cl_device_info parameter) {
  int major_version = 0, minor_version = 0;
  std::sscanf(QueryInfoString(clGetDeviceInfo, device, parameter).c_str(), "%*[^0-9]%d.%d",
              &major_version, &minor_version);
  return major_version * 100 + minor_version * 10;
}

// Returns an empty list for a device without a compiler, which can build neither source nor IL.
// [Querying Devices]
std::vector<int> QueryCVersions(cl_device_id device, int version) {
  std::vector<int> versions;
  if (QueryDeviceInfo<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) return versions;
  if (version >= 300) {
    for (const cl_name_version& entry :
         QueryInfoList<cl_name_version>(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_ALL_VERSIONS)) {
      versions.push_back(CL_VERSION_MAJOR(entry.version) * 100 +
                         CL_VERSION_MINOR(entry.version) * 10);
    }
    return versions;
  }
  const int max_version = QueryVersion(device, CL_DEVICE_OPENCL_C_VERSION);
  for (const int c_version : {110, 120, 200}) {
    if (c_version <= max_version) versions.push_back(c_version);
  }
  return versions;
}

void QueryLimits(cl_device_id device, Capabilities& capabilities) {
  for (const Limit limit : GetEnumValues<Limit>()) {
    const LimitQuery query = GetLimitQuery(limit);
    capabilities[limit] = query.result_size == sizeof(cl_uint)
                              ? QueryDeviceInfo<cl_uint>(device, query.parameter)
                              : QueryDeviceInfo<cl_ulong>(device, query.parameter);
  }
  // These features are mandatory in OpenCL 2.x and optional in 3.0, so only 3.0 has queries for
  // them. [OpenCL 3.0 Backwards Compatibility]
  if (capabilities.version < 300) {
    for (const Limit limit :
         {Limit::kNonUniformGroups, Limit::kWorkGroupFunctions, Limit::kGenericAddressSpace}) {
      capabilities[limit] = capabilities.version >= 200;
    }
  }
  if (capabilities.version < 200) {
    capabilities[Limit::kReadWriteImageArgumentCount] =
        capabilities[Limit::kProgramScopeVariableSize] = 0;
  }
  const auto sizes = QueryInfoList<size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  for (size_t axis = 0; axis < 3 && axis < sizes.size(); ++axis) {
    capabilities.work_item_sizes[axis] = sizes[axis];
  }
}

void QueryExtensions(cl_device_id device, DeviceModel& model) {
  Capabilities& capabilities = model.capabilities;
  const auto add_extension = [&capabilities](absl::string_view name) {
    if (!capabilities.HasExtension(Name(name))) capabilities.extensions.emplace_back(name);
  };
  const std::string extension_list = QueryInfoString(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
  for (const absl::string_view name : absl::StrSplit(extension_list, ' ', absl::SkipEmpty()))
    add_extension(name);
  if (capabilities.version >= 300) {
    for (const cl_name_version& feature :
         QueryInfoList<cl_name_version>(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_FEATURES)) {
      add_extension(feature.name);
    }
  }
  if (QueryDeviceInfo<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0)
    add_extension("cl_khr_fp64");
  if (capabilities.HasExtension("__opencl_c_int64"_name)) add_extension("cles_khr_int64");
  for (const ImpliedExtension& implied_extension : GetImpliedExtensions()) {
    if ((!implied_extension.needs_full_profile || !model.float_rules.is_embedded) &&
        (!implied_extension.needs_images || capabilities[Limit::kImageSupport] != 0) &&
        (!implied_extension.needs_version_2 || capabilities.version / 100 == 2) &&
        (implied_extension.required_extension.empty() ||
         (capabilities.version < 300 &&
          capabilities.HasExtension(Name(implied_extension.required_extension))))) {
      add_extension(implied_extension.name);
    }
  }
}

// Appends to `formats` the formats supported for `format_use` that the scenario language can
// express.
void QueryImageFormats(cl_context context, FormatUsage format_use,
                       std::vector<FormatUsage>& formats) {
  const std::vector<cl_image_format> supported_formats = EnumerateEntries<cl_image_format>(
      clGetSupportedImageFormats, context, GetFormatQueryFlag(format_use),
      GetApiValue(format_use.type));
  for (const ChannelOrder order : GetEnumValues<ChannelOrder>()) {
    for (const ChannelType type : GetEnumValues<ChannelType>()) {
      format_use.format = {order, type};
      const auto matches_format = [&](const cl_image_format& format) {
        return format.image_channel_order == GetApiValue(order) &&
               format.image_channel_data_type == GetApiValue(type);
      };
      if (GetTexelSize(format_use.format) != 0 && absl::c_any_of(supported_formats, matches_format))
        formats.push_back(format_use);
    }
  }
}

void QueryImageSupport(cl_device_id device, Capabilities& capabilities) {
  const UniqueHandle<cl_context> context(
      clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr));
  if (!context) return;
  for (const ImageType type : GetEnumValues<ImageType>()) {
    for (const Access access : GetEnumValues<Access>()) {
      QueryImageFormats(context.get(), {.type = type, .access = access}, capabilities.formats);
    }
    if (capabilities[Limit::kReadWriteImageArgumentCount] != 0) {
      QueryImageFormats(context.get(), {.type = type, .is_kernel_read_write = true},
                        capabilities.formats);
    }
  }
  capabilities.image_pitch_alignment =
      QueryDeviceInfo<cl_uint>(device, CL_DEVICE_IMAGE_PITCH_ALIGNMENT);
  capabilities.image_address_alignment =
      QueryDeviceInfo<cl_uint>(device, CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT);
}

FloatRules QueryFloatRules(cl_device_id device) {
  const auto config = QueryDeviceInfo<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
  return {.has_float_subnormals = (config & CL_FP_DENORM) != 0,
          .is_embedded =
              QueryInfoString(clGetDeviceInfo, device, CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE",
          .has_round_to_nearest = (config & CL_FP_ROUND_TO_NEAREST) != 0,
          .has_inf_nan = (config & CL_FP_INF_NAN) != 0};
}

}  // namespace

// [Querying Devices], [OpenCL Embedded Profile], [Optional Functionality]
absl::Span<const ImpliedExtension> GetImpliedExtensions() {
  static constexpr ImpliedExtension kImpliedExtensions[] = {
      {.name = "cles_khr_int64", .needs_full_profile = true},
      {.name = "cl_khr_byte_addressable_store", .needs_full_profile = true},
      {.name = "cl_khr_global_int32_base_atomics", .needs_full_profile = true},
      {.name = "cl_khr_global_int32_extended_atomics", .needs_full_profile = true},
      {.name = "cl_khr_local_int32_base_atomics", .needs_full_profile = true},
      {.name = "cl_khr_local_int32_extended_atomics", .needs_full_profile = true},
      {.name = "cles_khr_2d_image_array_writes", .needs_full_profile = true, .needs_images = true},
      {.name = "__opencl_c_images", .needs_images = true},
      {.name = "__opencl_c_generic_address_space", .needs_version_2 = true},
      {.name = "__opencl_c_program_scope_global_variables", .needs_version_2 = true},
      {.name = "__opencl_c_work_group_collective_functions", .needs_version_2 = true},
      {.name = "__opencl_c_atomic_order_acq_rel", .needs_version_2 = true},
      {.name = "__opencl_c_atomic_order_seq_cst", .needs_version_2 = true},
      {.name = "__opencl_c_atomic_scope_device", .needs_version_2 = true},
      {.name = "cl_khr_depth_images", .needs_images = true, .needs_version_2 = true},
      {.name = "cl_khr_image2d_from_buffer", .needs_images = true, .needs_version_2 = true},
      {.name = "__opencl_c_read_write_images", .needs_images = true, .needs_version_2 = true},
      {.name = "cl_khr_3d_image_writes",
       .needs_full_profile = true,
       .needs_images = true,
       .needs_version_2 = true},
      // Before OpenCL C 3.0, these features were indicated only by the extensions.
      {.name = "__opencl_c_fp64", .required_extension = "cl_khr_fp64"},
      {.name = "__opencl_c_int64", .required_extension = "cles_khr_int64"},
      {.name = "__opencl_c_3d_image_writes", .required_extension = "cl_khr_3d_image_writes"},
  };
  return kImpliedExtensions;
}

cl_mem_flags GetFormatQueryFlag(const FormatUsage& format_use) {
  if (format_use.is_kernel_read_write) return CL_MEM_KERNEL_READ_AND_WRITE;
  constexpr cl_mem_flags kFlags[] = {CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY};
  return kFlags[static_cast<size_t>(format_use.access)];
}

DeviceModel QueryDeviceCapabilities(cl_device_id device) {
  DeviceModel model{.float_rules = QueryFloatRules(device)};
  Capabilities& capabilities = model.capabilities;
  capabilities.version = QueryVersion(device, CL_DEVICE_VERSION);
  capabilities.c_versions = QueryCVersions(device, capabilities.version);
  QueryLimits(device, capabilities);
  QueryExtensions(device, model);
  if (capabilities[Limit::kImageSupport] != 0) QueryImageSupport(device, capabilities);
  capabilities.has_out_of_order =
      (QueryDeviceInfo<cl_command_queue_properties>(device, CL_DEVICE_QUEUE_PROPERTIES) &
       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  capabilities.has_coarse_svm =
      capabilities.version >= 200 &&
      (QueryDeviceInfo<cl_device_svm_capabilities>(device, CL_DEVICE_SVM_CAPABILITIES) &
       CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) != 0;
  capabilities.has_spirv =
      capabilities.version >= 210 &&
      absl::StrContains(QueryInfoString(clGetDeviceInfo, device, CL_DEVICE_IL_VERSION), "SPIR-V");
  capabilities.has_linker =
      QueryDeviceInfo<cl_bool>(device, CL_DEVICE_LINKER_AVAILABLE) != CL_FALSE;
  capabilities.sub_buffer_alignment =
      QueryDeviceInfo<cl_uint>(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  return model;
}

}  // namespace clobber
