// Atomic operations. If work-items modify a location in an unspecified order and their operations
// commute, its final value is exact, but the value that each operation returns is unspecified.
#ifndef CLOBBER_REFERENCE_KERNEL_ATOMICS_H_
#define CLOBBER_REFERENCE_KERNEL_ATOMICS_H_

#include "absl/types/span.h"
#include "clc/builtins.h"
#include "reference/kernel/memory.h"

namespace clobber::interpreter {

// Returns true if a location turns out to be contended after an earlier operation returned its
// exact value. The offset is added to Storage::contended_offsets, so that a second attempt at the
// launch returns an unspecified value there.
bool ExecuteAtomic(Batch& batch, Memory& memory, clc::CombineOperation operation,
                   absl::Span<const Value> arguments, Value& output);

}  // namespace clobber::interpreter

#endif  // CLOBBER_REFERENCE_KERNEL_ATOMICS_H_
