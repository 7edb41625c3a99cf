// Repeats the model with leniencies enabled.
#ifndef CLOBBER_REFERENCE_LENIENT_PLAN_H_
#define CLOBBER_REFERENCE_LENIENT_PLAN_H_

#include "clc/program.h"
#include "reference/leniency.h"
#include "reference/plan.h"
#include "types/capabilities.h"

namespace clobber {

bool HasStructParameter(const clc::Kernel& kernel);

// Returns the leniencies that affect the expectations of `plan` and that `device` is entitled to.
LeniencySet GetRelevantLeniencies(const ExecutionPlan& plan, const DeviceModel& device);

// Returns a plan with the script of `plan`, whose expectations permit all that `leniencies` do. If
// they make a launch undefined, the memory that it may write is unspecified.
ExecutionPlan MakeLenientPlan(const ExecutionPlan& plan, const DeviceModel& device,
                              LeniencySet leniencies);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_LENIENT_PLAN_H_
