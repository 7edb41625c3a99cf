#include "reference/values/operators.h"

#include <algorithm>

#include "reference/values/evaluate.h"

namespace clobber {

void MergeDefinedness(const Value& a, const Value& b, Value& output) {
  const Definedness* const x = a.definedness;
  const Definedness* const y = b.definedness;
  Definedness* __restrict const merged_states = output.definedness;
  for (size_t i = 0, element_count = output.GetElementCount(); i < element_count; ++i)
    merged_states[i] = x[i] < y[i] ? y[i] : x[i];
}

void EvaluateUnaryOperator(clc::UnaryOperator op, const Value& a, Value& output,
                           EvaluationContext& evaluation) {
  if (IsFloat(a.type.scalar)) return EvaluateFloatUnary(op, a, output, evaluation);
  EvaluateIntegerUnary(op, a, output, evaluation);
}

void EvaluateBinaryOperator(clc::BinaryOperator op, const Value& a, const Value& b, bool is_fusable,
                            Value& output, EvaluationContext& evaluation) {
  if (IsFloat(a.type.scalar)) return EvaluateFloatBinary(op, a, b, is_fusable, output, evaluation);
  EvaluateIntegerBinary(op, a, b, output, evaluation);
}

// [Ternary Selection Operator]
void EvaluateSelect(const Value& condition, const Value& a, const Value& b, Value& output) {
  const int top_bit_index = GetBitWidth(condition.type.scalar) - 1;
  const auto select_lanes = [&](const auto* x, const auto* y, auto* selected_lanes) {
    for (size_t i = 0, element_count = output.GetElementCount(); i < element_count; ++i) {
      selected_lanes[i] = (condition.bits[i] >> top_bit_index & 1) != 0 ? x[i] : y[i];
    }
  };
  select_lanes(a.definedness, b.definedness, output.definedness);
  for (size_t i = 0; i < output.GetElementCount(); ++i)
    output.definedness[i] = std::max(output.definedness[i], condition.definedness[i]);
  if (!IsFloat(output.type.scalar)) return select_lanes(a.bits, b.bits, output.bits);
  select_lanes(a.low, b.low, output.low);
  select_lanes(a.high, b.high, output.high);
}

}  // namespace clobber
