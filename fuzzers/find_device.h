// Finds a device for a process that has no supervisor.
#ifndef CLOBBER_FUZZERS_FIND_DEVICE_H_
#define CLOBBER_FUZZERS_FIND_DEVICE_H_

#include <string>

#include "absl/status/statusor.h"
#include "driver/device.h"

namespace clobber {

// `driver` is an .icd file, a library, or a substring of a platform name. If `driver` and `device`
// are both empty, only a CPU device matches. Must be called before the process creates a thread or
// uses OpenCL.
absl::StatusOr<Device> FindDevice(const std::string& driver, const std::string& device);

}  // namespace clobber

#endif  // CLOBBER_FUZZERS_FIND_DEVICE_H_
