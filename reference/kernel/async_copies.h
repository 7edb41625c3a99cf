// Asynchronous copies between global and local memory. The bytes are copied immediately, but the
// work-group must not access them until it waits for the event. [Async Copies From Global to Local
// Memory, Local to Global Memory, and Prefetch]
#ifndef CLOBBER_REFERENCE_KERNEL_ASYNC_COPIES_H_
#define CLOBBER_REFERENCE_KERNEL_ASYNC_COPIES_H_

#include "absl/types/span.h"
#include "reference/kernel/memory.h"

namespace clobber::interpreter {

// Executes a contiguous copy, or a strided one if there are 5 `arguments`. Stores the event in
// `output`.
void StartAsyncCopy(Batch& batch, Memory& memory, ValueType element_type,
                    absl::Span<const Value> arguments, Value& output);
void WaitForCopies(Batch& batch, Memory& memory, const Value& event_count, const Value& event_list);
// Fails `batch` if a copy is still pending. Called when the kernel returns.
void RequireCopiesComplete(Batch& batch, Memory& memory);

}  // namespace clobber::interpreter

#endif  // CLOBBER_REFERENCE_KERNEL_ASYNC_COPIES_H_
