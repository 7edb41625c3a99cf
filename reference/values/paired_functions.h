// The math functions that return one result and store another through a pointer.
// [Math Functions; Additional Requirements Beyond C99 TC2]
#ifndef CLOBBER_REFERENCE_VALUES_PAIRED_FUNCTIONS_H_
#define CLOBBER_REFERENCE_VALUES_PAIRED_FUNCTIONS_H_

#include "absl/types/span.h"
#include "clc/builtins.h"
#include "reference/values/value.h"

namespace clobber {

// `arguments` excludes the pointer. The caller provides `output` and `stored_output`, as for
// EvaluateCall().
void EvaluatePairedFunction(clc::DualResultFunction function, absl::Span<const Value> arguments,
                            Value& output, Value& stored_output, EvaluationContext& evaluation);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_VALUES_PAIRED_FUNCTIONS_H_
