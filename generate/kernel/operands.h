// Operand ranges for which an operator is defined and its result is in a given range.
#ifndef CLOBBER_GENERATE_KERNEL_OPERANDS_H_
#define CLOBBER_GENERATE_KERNEL_OPERANDS_H_

#include <optional>

#include "clc/operations.h"
#include "generate/kernel/range.h"
#include "generate/random.h"

namespace clobber::kernels {

struct OperandRanges {
  ValueRange left;
  ValueRange right;
};

// Returns an arithmetic, bitwise or shift operator.
clc::BinaryOperator DrawOperator(Scalar type, Random& random);

// `result_range` must be within the range of `type`. Both return nullopt if no operands keep the
// result in `result_range`.
std::optional<OperandRanges> DrawOperandRanges(clc::BinaryOperator binary_operator, Scalar type,
                                               ValueRange result_range, Random& random);
std::optional<ValueRange> GetUnaryOperandRange(clc::UnaryOperator unary_operator, ValueType type,
                                               ValueRange result_range);

}  // namespace clobber::kernels

#endif  // CLOBBER_GENERATE_KERNEL_OPERANDS_H_
