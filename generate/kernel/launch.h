// The host side of a generated kernel: NDRange, arguments and data.
#ifndef CLOBBER_GENERATE_KERNEL_LAUNCH_H_
#define CLOBBER_GENERATE_KERNEL_LAUNCH_H_

#include <cstdint>

#include "generate/kernel/source.h"
#include "generate/scenario_builder.h"

namespace clobber::kernels {

// Equal parameters produce the same launch.
struct LaunchParameters {
  uint64_t seed = 0;
  // Use small finite numbers, for a kernel that is undefined on edge values.
  bool use_small_values = false;
  // If not 0, the launch uses a new local size of at most this many work-items, provided that the
  // compile budget permits it.
  uint64_t max_new_group_size = 0;
};

// Adds a launch of the kernel object `kernel`, which was built from `source`, and the objects for
// its arguments. Returns true if the model accepts the launch.
bool AddLaunch(ScenarioBuilder& builder, Name kernel, const KernelSource& source,
               LaunchParameters launch_parameters);

}  // namespace clobber::kernels

#endif  // CLOBBER_GENERATE_KERNEL_LAUNCH_H_
