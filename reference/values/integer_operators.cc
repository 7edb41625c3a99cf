// Each operator runs a branch-free loop over all lanes, active or not. The rare lanes whose result
// is unspecified or undefined are corrected afterwards.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>

#include "reference/values/lanes.h"
#include "reference/values/operators.h"

namespace clobber {
namespace {

using clc::BinaryOperator;

// Returns non-zero if wrapping to the type of `output` changed any lane.
template <class Operation>
uint64_t MapBits(const Value& a, const Value& b, Value& output, Operation operation) {
  const IntegerWrapper wrap_integer(output.type.scalar);
  const uint64_t* const x = a.bits;
  const uint64_t* const y = b.bits;
  uint64_t* __restrict const result = output.bits;
  uint64_t lost_bits = 0;
  for (size_t i = 0, element_count = output.GetElementCount(); i < element_count; ++i) {
    const uint64_t unwrapped_result = operation(x[i], y[i]);
    result[i] = wrap_integer(unwrapped_result);
    lost_bits |= unwrapped_result ^ result[i];
  }
  return lost_bits;
}

bool IsFullyKnown(const Value& value) {
  uint8_t combined_states = 0;
  for (size_t i = 0, element_count = value.GetElementCount(); i < element_count; ++i) {
    combined_states |= static_cast<uint8_t>(value.definedness[i]);
  }
  return combined_states == 0;
}

// The bounds of a signed lane. An unspecified lane has the bounds of its type.
struct IntegerBounds {
  WideInteger min_value;
  WideInteger max_value;
};
IntegerBounds GetLaneBounds(const Value& value, size_t lane_index) {
  if (const std::optional<WideInteger> x = GetInteger(value, lane_index)) return {*x, *x};
  const Scalar type = value.type.scalar;
  return {WidenInteger(GetMinValue(type), type), WidenInteger(GetMaxValue(type), type)};
}

// `operation` must have its extrema at the bounds of its operands. [C99 6.5]
template <class Operation>
void EvaluateArithmetic(const Value& a, const Value& b, Value& output,
                        EvaluationContext& evaluation, Operation operation) {
  const Scalar type = output.type.scalar;
  const uint64_t lost_bits = MapBits(a, b, output, operation);
  if (!IsSignedInteger(type) || (lost_bits == 0 && type != Scalar::kLong && IsFullyKnown(output)))
    return;
  VisitActiveLanes(output, evaluation.active_mask, [&](size_t i) {
    const IntegerBounds x = GetLaneBounds(a, i);
    const IntegerBounds y = GetLaneBounds(b, i);
    const auto is_result_in_range = [&](WideInteger p, WideInteger q) {
      return IsRepresentable(operation(p, q), type);
    };
    if (is_result_in_range(x.min_value, y.min_value) &&
        (output.definedness[i] == Definedness::kKnown ||
         (is_result_in_range(x.min_value, y.max_value) &&
          is_result_in_range(x.max_value, y.min_value) &&
          is_result_in_range(x.max_value, y.max_value)))) {
      return;
    }
    output.definedness[i] = Definedness::kUndefined;
  });
  ReportUndefinedLanes(output, "result is out of range for the operand type: signed overflow",
                       "C99 6.5", evaluation);
}

// An out-of-range quotient is unspecified. OpenCL C does not cover the remainder, so C99 applies
// and it is undefined. [Arithmetic Operators]
void EvaluateDivision(BinaryOperator op, const Value& a, const Value& b, Value& output,
                      EvaluationContext& evaluation) {
  const Scalar type = output.type.scalar;
  const bool is_signed = IsSignedInteger(type);
  const bool is_quotient = op == BinaryOperator::kDivide;
  bool has_invalid_lane = false;
  VisitActiveLanes(output, evaluation.active_mask, [&](size_t i) {
    const uint64_t x = a.bits[i];
    const uint64_t y = b.bits[i];
    const bool can_be_min_value = a.definedness[i] != Definedness::kKnown || x == GetMinValue(type);
    if (b.definedness[i] != Definedness::kKnown || y == 0 ||
        (is_signed && ~y == 0 && can_be_min_value)) {
      output.definedness[i] = is_quotient ? Definedness::kUnspecified : Definedness::kUndefined;
      has_invalid_lane = true;
    } else if (is_signed) {
      const auto p = static_cast<int64_t>(x);
      const auto q = static_cast<int64_t>(y);
      output.bits[i] = is_quotient ? p / q : p % q;
    } else {
      output.bits[i] = is_quotient ? x / y : x % y;
    }
  });
  if (!has_invalid_lane) return;
  if (is_quotient && evaluation.features)
    evaluation.features->AddFeature("/"_name, "out of range"_name);
  ReportUndefinedLanes(output,
                       "remainder by zero, by an unspecified divisor, or of the minimum value by "
                       "-1; expected a representable quotient",
                       "C99 6.5.5", evaluation);
}

// A signed result wraps, although C99 leaves its overflow undefined. [Shift Operators]
void EvaluateLeftShift(const Value& a, const Value& b, Value& output,
                       EvaluationContext& evaluation) {
  const Scalar type = output.type.scalar;
  const uint64_t mask = GetBitWidth(type) - 1;
  MapBits(a, b, output, [=](uint64_t x, uint64_t y) { return x << (y & mask); });
  if (!IsSignedInteger(type)) return;
  VisitActiveLanes(output, evaluation.active_mask, [&](size_t i) {
    if (output.definedness[i] == Definedness::kKnown &&
        a.bits[i] > GetMaxValue(type) >> (b.bits[i] & mask) &&
        evaluation.leniency.UseLeniency(Leniency::kSignedShift)) {
      output.definedness[i] = Definedness::kUnspecified;
    }
  });
}

void EvaluateRightShift(const Value& a, const Value& b, Value& output) {
  const uint64_t mask = GetBitWidth(output.type.scalar) - 1;
  if (IsSignedInteger(output.type.scalar)) {
    MapBits(a, b, output,
            [=](uint64_t x, uint64_t y) { return static_cast<int64_t>(x) >> (y & mask); });
  } else {
    MapBits(a, b, output, [=](uint64_t x, uint64_t y) { return x >> (y & mask); });
  }
}

// Sets each lane to `result_on_match` if `predicate` is true, and to its negation otherwise.
template <class Predicate>
void MapPredicate(const Value& a, const Value& b, bool result_on_match, Value& output,
                  Predicate predicate) {
  const uint64_t match_bits = result_on_match ? GetTrueValue(output.type) : 0;
  const uint64_t mismatch_bits = result_on_match ? 0 : GetTrueValue(output.type);
  MapBits(a, b, output,
          [=](uint64_t x, uint64_t y) { return predicate(x, y) ? match_bits : mismatch_bits; });
}

void EvaluateLessThan(const Value& a, const Value& b, bool result_on_match, Value& output) {
  const uint64_t bias = IsSignedInteger(a.type.scalar) ? uint64_t{1} << 63 : 0;
  MapPredicate(a, b, result_on_match, output,
               [=](uint64_t x, uint64_t y) { return (x ^ bias) < (y ^ bias); });
}

}  // namespace

void EvaluateIntegerUnary(clc::UnaryOperator op, const Value& a, Value& output,
                          EvaluationContext& evaluation) {
  std::copy_n(a.definedness, output.GetElementCount(), output.definedness);
  switch (op) {
    case clc::UnaryOperator::kPlus:
      std::copy_n(a.bits, output.GetElementCount(), output.bits);
      return;
    case clc::UnaryOperator::kMinus:
      return EvaluateArithmetic(a, a, output, evaluation, [](auto x, auto) { return -x; });
    case clc::UnaryOperator::kComplement:
      MapBits(a, a, output, [](uint64_t x, uint64_t) { return ~x; });
      return;
    case clc::UnaryOperator::kNot:
      return MapPredicate(a, a, true, output, [](uint64_t x, uint64_t) { return x == 0; });
  }
}

void EvaluateIntegerBinary(BinaryOperator op, const Value& a, const Value& b, Value& output,
                           EvaluationContext& evaluation) {
  using enum BinaryOperator;
  MergeDefinedness(a, b, output);
  switch (op) {
    case kAdd:
      return EvaluateArithmetic(a, b, output, evaluation, std::plus<>());
    case kSubtract:
      return EvaluateArithmetic(a, b, output, evaluation, std::minus<>());
    case kMultiply:
      return EvaluateArithmetic(a, b, output, evaluation, std::multiplies<>());
    case kDivide:
    case kRemainder:
      return EvaluateDivision(op, a, b, output, evaluation);
    case kAnd:
      MapBits(a, b, output, std::bit_and<>());
      return;
    case kOr:
      MapBits(a, b, output, std::bit_or<>());
      return;
    case kXor:
      MapBits(a, b, output, std::bit_xor<>());
      return;
    case kShiftLeft:
      return EvaluateLeftShift(a, b, output, evaluation);
    case kShiftRight:
      return EvaluateRightShift(a, b, output);
    case kEqual:
    case kNotEqual:
      return MapPredicate(a, b, op == kEqual, output, std::equal_to<>());
    case kLess:
    case kGreaterEqual:
      return EvaluateLessThan(a, b, op == kLess, output);
    case kGreater:
    case kLessEqual:
      return EvaluateLessThan(b, a, op == kGreater, output);
    case kLogicalAnd:
      return MapPredicate(a, b, true, output, std::logical_and<>());
    case kLogicalOr:
      return MapPredicate(a, b, true, output, std::logical_or<>());
  }
}

}  // namespace clobber
