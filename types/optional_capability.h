// The capabilities that a conforming device may lack, and that features depend on.
#ifndef CLOBBER_TYPES_OPTIONAL_CAPABILITY_H_
#define CLOBBER_TYPES_OPTIONAL_CAPABILITY_H_

#include <cstdint>

#include "base/enum_names.h"
#include "types/capabilities.h"

namespace clobber {

enum class OptionalCapability : uint8_t {
  kNone,
  kImages,
  kDouble,
  kInt64Atomics,
  kInt64ExtendedAtomics,
  kOpenClC20,
  kWorkGroupFunctions,
  kNonUniformGroups,
  kOpenCl21,
  kOutOfOrderQueues,
  kSvm,
  kSpirv,
  kLinker,
  kMultipleDevices,
};
// `clobber features` prints these names.
constexpr auto GetEnumNames(OptionalCapability) {
  return MakeEnumNames("", "image support", "cl_khr_fp64", "cl_khr_int64_base_atomics",
                       "cl_khr_int64_extended_atomics", "OpenCL C 2.0 or 3.0",
                       "work-group collective functions", "non-uniform work-groups", "OpenCL 2.1",
                       "out-of-order queues", "coarse-grained SVM", "SPIR-V", "a linker",
                       "two devices in one context");
}

bool HasCapability(const DeviceModel& device, OptionalCapability capability);

}  // namespace clobber

#endif  // CLOBBER_TYPES_OPTIONAL_CAPABILITY_H_
