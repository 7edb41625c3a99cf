#include "types/optional_capability.h"

#include <algorithm>

namespace clobber {

bool HasCapability(const DeviceModel& device, OptionalCapability capability) {
  using enum OptionalCapability;
  const Capabilities& capabilities = device.capabilities;
  const bool has_opencl_c_2_0 =
      std::ranges::any_of(capabilities.c_versions, [](int version) { return version >= 200; });
  switch (capability) {
    case kNone:
      return true;
    case kImages:
      return capabilities[Limit::kImageSupport] > 0;
    case kDouble:
    case kInt64Atomics:
    case kInt64ExtendedAtomics:
      return device.is_unbounded || capabilities.HasExtension(GetInternedName(capability));
    case kOpenClC20:
      return has_opencl_c_2_0;
    case kWorkGroupFunctions:
      return has_opencl_c_2_0 && capabilities[Limit::kWorkGroupFunctions] > 0;
    case kNonUniformGroups:
      return has_opencl_c_2_0 && capabilities[Limit::kNonUniformGroups] > 0;
    case kOpenCl21:
      return capabilities.version >= 210;
    case kOutOfOrderQueues:
      return capabilities.has_out_of_order;
    case kSvm:
      return capabilities.has_coarse_svm;
    case kSpirv:
      return capabilities.has_spirv;
    case kLinker:
      return capabilities.has_linker;
    case kMultipleDevices:
      return capabilities.device_count > 1;
  }
  return false;
}

}  // namespace clobber
