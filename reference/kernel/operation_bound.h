// A static lower bound on the cost of a launch, which lets the model reject a launch that exceeds
// the work limit without interpreting it up to that limit.
#ifndef CLOBBER_REFERENCE_KERNEL_OPERATION_BOUND_H_
#define CLOBBER_REFERENCE_KERNEL_OPERATION_BOUND_H_

#include "reference/kernel/interpreter.h"

namespace clobber::interpreter {

// The cost of an operation on fewer lanes than this equals the cost on this many.
inline constexpr size_t kMinLanesPerOperation = 16;

// Returns a lower bound on the LaunchReport::operation_count of `launch`, if it is defined. Counts
// only what every work-item executes: unconditional statements and calls, and `for` loops whose
// bounds are constants or scalar arguments. The result is a double because it may exceed 2^64.
double ComputeMinOperationCount(const KernelLaunch& launch);

// Returns MakeLimitError() if `executed_operation_count` or the lower bound exceeds
// `launch.max_operation_count`.
absl::Status CheckOperationLimit(const KernelLaunch& launch, uint64_t executed_operation_count);

}  // namespace clobber::interpreter

#endif  // CLOBBER_REFERENCE_KERNEL_OPERATION_BOUND_H_
