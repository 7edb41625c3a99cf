// Removes the trigger of a bug from a scenario and keeps everything else.
#ifndef CLOBBER_REDUCE_NEUTRALIZE_H_
#define CLOBBER_REDUCE_NEUTRALIZE_H_

#include <optional>

#include "absl/types/span.h"
#include "base/name.h"
#include "scenario/scenario.h"

namespace clobber {

// Replaces each call to one of the built-in `function_names` that returns a number by an expression
// of the call's operands, so that the code that computes them still affects the result.
Scenario NeutralizeBuiltinCalls(Scenario scenario, absl::Span<const Name> function_names);

// Qualifies the pointee of each kernel parameter as volatile, so that a compiler may not move or
// repeat its accesses. Returns nullopt if a program is then invalid.
std::optional<Scenario> MakePointersVolatile(Scenario scenario);

}  // namespace clobber

#endif  // CLOBBER_REDUCE_NEUTRALIZE_H_
