// The integer and floating-point operators that the functions in evaluate.h dispatch to.
#ifndef CLOBBER_REFERENCE_VALUES_OPERATORS_H_
#define CLOBBER_REFERENCE_VALUES_OPERATORS_H_

#include "clc/operations.h"
#include "reference/values/value.h"

namespace clobber {

void EvaluateIntegerUnary(clc::UnaryOperator op, const Value& a, Value& output,
                          EvaluationContext& evaluation);
void EvaluateIntegerBinary(clc::BinaryOperator op, const Value& a, const Value& b, Value& output,
                           EvaluationContext& evaluation);

void EvaluateFloatUnary(clc::UnaryOperator op, const Value& a, Value& output,
                        EvaluationContext& evaluation);
void EvaluateFloatBinary(clc::BinaryOperator op, const Value& a, const Value& b, bool is_fusable,
                         Value& output, EvaluationContext& evaluation);

// Sets the definedness of each lane of `output` to the maximum of those of `a` and `b`.
void MergeDefinedness(const Value& a, const Value& b, Value& output);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_VALUES_OPERATORS_H_
