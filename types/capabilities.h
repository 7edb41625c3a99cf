// Device capabilities and scenario requirements, as plain data.
#ifndef CLOBBER_TYPES_CAPABILITIES_H_
#define CLOBBER_TYPES_CAPABILITIES_H_

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "base/enum_names.h"
#include "base/name.h"
#include "types/image.h"

namespace clobber {

// A numeric clGetDeviceInfo value for which larger means more capable. Each enum name is the
// query's name.
enum class Limit : uint8_t {
  kAddressBits,
  kAllocationSize,
  kGlobalMemorySize,
  kLocalMemorySize,
  kConstantBufferSize,
  kConstantArgumentCount,
  kParameterSize,
  kWorkGroupSize,
  kImageSupport,
  kImage2dWidth,
  kImage2dHeight,
  kImage3dWidth,
  kImage3dHeight,
  kImage3dDepth,
  kImageBufferSize,
  kImageArraySize,
  kReadImageArgumentCount,
  kWriteImageArgumentCount,
  kReadWriteImageArgumentCount,
  kSamplerCount,
  kNonUniformGroups,
  kWorkGroupFunctions,
  kGenericAddressSpace,
  kProgramScopeVariableSize,
};
constexpr auto GetEnumNames(Limit) {
  return MakeEnumNames(
      "CL_DEVICE_ADDRESS_BITS", "CL_DEVICE_MAX_MEM_ALLOC_SIZE", "CL_DEVICE_GLOBAL_MEM_SIZE",
      "CL_DEVICE_LOCAL_MEM_SIZE", "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE",
      "CL_DEVICE_MAX_CONSTANT_ARGS", "CL_DEVICE_MAX_PARAMETER_SIZE",
      "CL_DEVICE_MAX_WORK_GROUP_SIZE", "CL_DEVICE_IMAGE_SUPPORT", "CL_DEVICE_IMAGE2D_MAX_WIDTH",
      "CL_DEVICE_IMAGE2D_MAX_HEIGHT", "CL_DEVICE_IMAGE3D_MAX_WIDTH", "CL_DEVICE_IMAGE3D_MAX_HEIGHT",
      "CL_DEVICE_IMAGE3D_MAX_DEPTH", "CL_DEVICE_IMAGE_MAX_BUFFER_SIZE",
      "CL_DEVICE_IMAGE_MAX_ARRAY_SIZE", "CL_DEVICE_MAX_READ_IMAGE_ARGS",
      "CL_DEVICE_MAX_WRITE_IMAGE_ARGS", "CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS",
      "CL_DEVICE_MAX_SAMPLERS", "CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT",
      "CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT",
      "CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT", "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE");
}

struct LimitQuery {
  uint32_t parameter;           // for clGetDeviceInfo
  size_t result_size;           // in bytes
  uint64_t guaranteed_minimum;  // on every device and profile
};
LimitQuery GetLimitQuery(Limit limit);

// One entry of clGetSupportedImageFormats. kReadWrite represents CL_MEM_READ_WRITE, and
// `is_kernel_read_write` represents CL_MEM_KERNEL_READ_AND_WRITE.
struct FormatUsage {
  ImageType type = ImageType::k2d;
  Access access = Access::kReadWrite;
  ImageFormat format;
  bool is_kernel_read_write = false;
  friend bool operator==(FormatUsage, FormatUsage) = default;
};

// Describes either everything that a device supports or everything that a scenario requires.
struct Capabilities {
  // Versions are 120, 200, 210, 220, 300.
  int version = 120;
  std::vector<int> c_versions;  // that -cl-std accepts
  std::array<uint64_t, kEnumCount<Limit>> limits{};
  Size3 work_item_sizes{};
  // Extensions and OpenCL C features. A device also lists what its version or profile implies:
  // "cles_khr_int64" for the full profile, "cl_khr_depth_images" for 2.0 with images, and so on.
  std::vector<Name> extensions;
  std::vector<FormatUsage> formats;
  bool has_out_of_order = false;
  bool has_coarse_svm = false;
  bool has_spirv = false;
  bool has_linker = false;
  int device_count = 1;  // devices of the platform that can share a context with this one
  // For a device, the required alignment. For a scenario, the largest power of two that divides all
  // of its values, or 0 if it has no such value.
  uint64_t sub_buffer_alignment = 0;     // bytes
  uint64_t image_pitch_alignment = 0;    // texels, for a 2D image over a buffer
  uint64_t image_address_alignment = 0;  // texels, for a 2D image over a buffer

  auto&& operator[](this auto&& self, Limit limit) {
    return self.limits[std::to_underlying(limit)];
  }
  bool HasExtension(Name extension) const;
  bool HasFormat(FormatUsage usage) const;
};

// The permitted deviations of a device's floating point from IEEE 754. The defaults permit every
// deviation that the full profile does, so expectations computed with them are valid on every
// full-profile device.
struct FloatRules {
  bool has_float_subnormals = false;  // CL_FP_DENORM in CL_DEVICE_SINGLE_FP_CONFIG
  bool is_embedded = false;           // the embedded profile's looser bounds
  bool has_round_to_nearest = true;   // false: single precision rounds toward zero
  bool has_inf_nan = true;            // CL_FP_INF_NAN
};

struct DeviceModel {
  Capabilities capabilities;
  FloatRules float_rules;
  // True for a model that supports everything, used to validate a scenario without a device. Its
  // limits are synthetic, so exceeding one does not make a call invalid.
  bool is_unbounded = false;

  // Limit on the total of the bytes that a scenario's commands transfer and the operations that its
  // kernels execute.
  uint64_t max_work = uint64_t{1} << 36;

  static const DeviceModel& GetUnboundedModel();
};

// Collects a scenario's requirements. Each Require*() method returns MakeUnsupportedError() if
// `device` does not meet the requirement.
class RequirementCollector {
 public:
  explicit RequirementCollector(const DeviceModel& device) : device_(&device) {}

  absl::Status RequireVersion(int version);
  absl::Status RequireCVersion(int version);
  absl::Status RequireLimit(Limit limit, uint64_t required_value);
  absl::Status RequireLocalSize(const Size3& local_size);
  absl::Status RequireExtension(Name extension);
  absl::Status RequireFormat(FormatUsage usage);
  // `description` names the feature or the aligned value in the skip reason.
  absl::Status RequireFeature(bool Capabilities::* feature, absl::string_view description);
  absl::Status RequireAlignment(uint64_t Capabilities::* alignment, uint64_t value,
                                absl::string_view description);
  absl::Status RequireDevices(int device_count);

  const DeviceModel& GetDevice() const { return *device_; }
  const Capabilities& GetRequirements() const { return requirements_; }

 private:
  const DeviceModel* device_;
  Capabilities requirements_;
};

}  // namespace clobber

#endif  // CLOBBER_TYPES_CAPABILITIES_H_
