// Operators, conversions and pure built-in functions over a batch of work-items. The caller
// provides `output` with the result type and storage that aliases no operand, and must already have
// converted the operands as OpenCL C specifies.
#ifndef CLOBBER_REFERENCE_VALUES_EVALUATE_H_
#define CLOBBER_REFERENCE_VALUES_EVALUATE_H_

#include <cstdint>

#include "absl/types/span.h"
#include "clc/operations.h"
#include "reference/bytes.h"
#include "reference/values/value.h"

namespace clobber {

// True is 1 in a scalar result and -1 in a vector's lanes.
void EvaluateUnaryOperator(clc::UnaryOperator op, const Value& a, Value& output,
                           EvaluationContext& evaluation);

// `a` and `b` have the same width and, except in shifts, the same type. && and || do not
// short-circuit. `is_fusable` marks a float product that an enclosing + or - may use unrounded; the
// result then includes the exact product.
void EvaluateBinaryOperator(clc::BinaryOperator op, const Value& a, const Value& b, bool is_fusable,
                            Value& output, EvaluationContext& evaluation);

// Applies a cast or an implicit conversion to each lane. Half loads and stores use it too, with
// their `rounding`.
void EvaluateCast(const Value& operand, clc::Rounding rounding, Value& output,
                  EvaluationContext& evaluation);

// The vector form of ?:, which tests the most significant bit of each lane of `condition`.
void EvaluateSelect(const Value& condition, const Value& a, const Value& b, Value& output);

void EvaluateCall(const clc::PureCall& call, absl::Span<const Value> arguments, Value& output,
                  EvaluationContext& evaluation);

// These transfer values between `bytes` and a batch. The lanes of active work-item `i` are
// contiguous from `offsets[i]`. Bounded floats keep their bounds; other bounded bytes load as
// unspecified.
void LoadValues(const Bytes& bytes, const uint64_t* offsets, const uint8_t* active_mask,
                Value& output);
void StoreValues(const Value& value, const uint64_t* offsets, const uint8_t* active_mask,
                 Bytes& bytes);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_VALUES_EVALUATE_H_
