// What a run can test, given the device and the tools that are installed.
#ifndef CLOBBER_FUZZERS_TESTABILITY_H_
#define CLOBBER_FUZZERS_TESTABILITY_H_

#include <string>
#include <vector>

#include "types/capabilities.h"

namespace clobber {

// Returns `device` without SPIR-V support if no SPIR-V module can be produced for it.
DeviceModel RemoveUntestableCapabilities(DeviceModel device);

// Returns one line, "not tested: FEATURE: REASON", for each group of features that cannot be
// tested.
std::vector<std::string> DescribeUntestableFeatures(const Capabilities& capabilities);

}  // namespace clobber

#endif  // CLOBBER_FUZZERS_TESTABILITY_H_
