// Applies a program edit to the scenario that uses the program.
#ifndef CLOBBER_REDUCE_REDUCE_KERNEL_SCENARIO_H_
#define CLOBBER_REDUCE_REDUCE_KERNEL_SCENARIO_H_

#include <cstddef>
#include <optional>

#include "reduce/reduce_kernel.h"
#include "scenario/scenario.h"
#include "types/capabilities.h"

namespace clobber {

// `program_index` is the index of the program's declaration. If `edit.recording_program` is set,
// each launch of the kernel gets its own buffer of recorded values; returns nullopt if the model
// cannot compute them.
std::optional<Scenario> ApplyProgramEdit(Scenario scenario, size_t program_index,
                                         const ProgramEdit& edit, const DeviceModel& device);

}  // namespace clobber

#endif  // CLOBBER_REDUCE_REDUCE_KERNEL_SCENARIO_H_
