// Decides what a resource error means. Nearly every call may return CL_OUT_OF_RESOURCES,
// CL_OUT_OF_HOST_MEMORY or CL_MEM_OBJECT_ALLOCATION_FAILURE, but GPU drivers also report faults
// with these codes. Such an error is inconclusive only if the context still works afterwards, and
// the scenario is large or passes on replay.
#ifndef CLOBBER_CHECK_RESOURCE_ERRORS_H_
#define CLOBBER_CHECK_RESOURCE_ERRORS_H_

#include "absl/functional/function_ref.h"
#include "reference/plan.h"
#include "scenario/scenario.h"
#include "types/verdict.h"

namespace clobber {

// Returns a small scenario that every working driver passes. It needs no compiler.
const Scenario& GetTransferProbe();
// Replaces the transfer probe if that is skipped. It has only commands that cannot be excluded.
const Scenario& GetReadProbe();
// Returns a scenario that launches one trivial kernel. Only a resource error in it shows a lost
// device: a device may have no compiler, or one with bugs.
const Scenario& GetLaunchProbe();

// Returns true if a working device may lack the resources for `plan`.
bool IsLargeScenario(const ExecutionPlan& plan);

// Returns the final verdict for `plan`, whose execution ended with `error_verdict`.
// `run_probe` and `replay_plan` execute in the context in which the error occurred.
Verdict ClassifyResourceError(const ExecutionPlan& plan, Verdict error_verdict,
                              absl::FunctionRef<Verdict(const Scenario&)> run_probe,
                              absl::FunctionRef<Verdict()> replay_plan);

// Returns true if `failure` is a resource error that is not inconclusive. Its process must not
// check another scenario, and the device may be lost.
bool IsResourceFailure(const Failure& failure);

}  // namespace clobber

#endif  // CLOBBER_CHECK_RESOURCE_ERRORS_H_
