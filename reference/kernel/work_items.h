// Work-item, synchronization and work-group collective functions.
#ifndef CLOBBER_REFERENCE_KERNEL_WORK_ITEMS_H_
#define CLOBBER_REFERENCE_KERNEL_WORK_ITEMS_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "clc/builtins.h"
#include "reference/kernel/batch.h"

namespace clobber::interpreter {

// `dimension` is null if `query` takes no argument.
void QueryWorkItems(Batch& batch, clc::WorkItemQuery query, const Value* dimension, Value& output);

// Calls `visitor` for each active work-group. Fails `batch` if a work-group is only partially
// active, or if any of `uniform_values` differs among its work-items.
void VisitWholeGroups(Batch& batch, absl::Span<const Value> uniform_values,
                      absl::FunctionRef<void(WorkGroup&)> visitor);
// Fails `batch` if the launch has no local size, as the current operation would then depend on the
// driver's choice.
bool RequireLocalSize(Batch& batch);

void ExecuteBarrier(Batch& batch, uint64_t fence_flags);

// `is_condition` is true if the result is only compared with zero.
void ExecuteWorkGroupFunction(Batch& batch, const clc::BuiltinCall& call,
                              absl::Span<const Value> arguments, bool is_condition, Value& output);

}  // namespace clobber::interpreter

#endif  // CLOBBER_REFERENCE_KERNEL_WORK_ITEMS_H_
