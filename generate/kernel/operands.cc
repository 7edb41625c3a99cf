#include "generate/kernel/operands.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace clobber::kernels {
namespace {

using enum clc::BinaryOperator;

// Returns true if no operands can make the arithmetic undefined or leave `result_range`.
bool IsOverflowSafe(Scalar type, ValueRange result_range) {
  return !IsSignedInteger(type) && result_range.CoversType(type);
}

// The right term gets part of `result_range`, on one or both sides of zero, and the left term gets
// the remainder.
OperandRanges DrawTermRanges(bool is_subtraction, ValueRange result_range, Random& random) {
  const WideInteger quarter_span = (result_range.high - result_range.low) / 4;
  const WideInteger max_magnitude =
      random.DrawOneIn(2) ? quarter_span : std::min<WideInteger>(quarter_span, 1024);
  const ValueRange right_range{result_range.low < 0 && random.DrawOneIn(2) ? -max_magnitude : 0,
                               max_magnitude};
  if (is_subtraction)
    return {{result_range.low + right_range.high, result_range.high + right_range.low},
            right_range};
  return {{result_range.low - right_range.low, result_range.high - right_range.high}, right_range};
}

OperandRanges DrawFactorRanges(ValueRange result_range, Random& random) {
  const WideInteger max_magnitude =
      result_range.low < 0 ? std::min(-result_range.low, result_range.high) : result_range.high;
  const auto square_root =
      static_cast<WideInteger>(std::sqrt(static_cast<long double>(max_magnitude)));
  const WideInteger max_right_factor = std::max<WideInteger>(
      random.DrawOneIn(2) ? square_root : std::min<WideInteger>(square_root, 16), 1);
  const auto make_range = [&](WideInteger upper_bound) {
    return ValueRange{result_range.low < 0 ? -upper_bound : result_range.low, upper_bound};
  };
  return {make_range(max_magnitude / max_right_factor), make_range(max_right_factor)};
}

OperandRanges DrawUnclampedOperandRanges(clc::BinaryOperator binary_operator, Scalar type,
                                         ValueRange result_range, Random& random) {
  const ValueRange full_range = ValueRange::GetTypeRange(type);
  const ValueRange non_negative_range{0, result_range.high};
  const int bit_count = std::bit_width(static_cast<uint64_t>(result_range.high) / 2 + 1);
  const ValueRange low_bit_range{0, (WideInteger{1} << (bit_count - 1)) - 1};
  switch (binary_operator) {
    case kAdd:
    case kSubtract:
      return DrawTermRanges(binary_operator == kSubtract, result_range, random);
    case kMultiply:
      return DrawFactorRanges(result_range, random);
    case kDivide:
      // Division by zero yields an unspecified value but must not trap. [Arithmetic Operators]
      if (result_range.CoversType(type) && random.DrawOneIn(8)) return {full_range, full_range};
      if (result_range.CoversType(type) && full_range.low < 0 && random.DrawOneIn(3))
        return {full_range, {full_range.low, -2}};
      return {result_range, {1, full_range.high}};
    case kRemainder:
      return {result_range.low <= -result_range.high ? full_range : ValueRange{0, full_range.high},
              {1, result_range.high + 1}};
    case kAnd:
      return {full_range, result_range.CoversType(type) ? full_range : non_negative_range};
    case kShiftLeft: {
      const int max_shift = random.DrawBelow(bit_count);
      return {{0, result_range.high >> max_shift}, {0, max_shift}};
    }
    case kShiftRight:
      return {result_range, {}};
    default:
      return result_range.CoversType(type) ? OperandRanges{full_range, full_range}
                                           : OperandRanges{low_bit_range, low_bit_range};
  }
}

}  // namespace

clc::BinaryOperator DrawOperator(Scalar type, Random& random) {
  if (IsFloat(type) || random.DrawOneIn(3)) {
    return random.PickElement(
        {kAdd, kAdd, kSubtract, kMultiply, IsFloat(type) ? kDivide : kSubtract});
  }
  return static_cast<clc::BinaryOperator>(random.DrawBelow(static_cast<int>(kShiftRight) + 1));
}

std::optional<OperandRanges> DrawOperandRanges(clc::BinaryOperator binary_operator, Scalar type,
                                               ValueRange result_range, Random& random) {
  const bool is_division = binary_operator == kDivide || binary_operator == kRemainder;
  if (IsOverflowSafe(type, result_range) && (IsFloat(type) || !is_division)) return OperandRanges{};
  if (binary_operator > kSubtract &&
      !(result_range.ContainsValue(1) &&
        (binary_operator == kMultiply || result_range.ContainsValue(0)))) {
    return std::nullopt;
  }
  OperandRanges ranges = DrawUnclampedOperandRanges(binary_operator, type, result_range, random);
  ranges.left = ranges.left & ValueRange::GetTypeRange(type);
  if (ranges.left.empty() || ranges.right.empty()) return std::nullopt;
  return ranges;
}

std::optional<ValueRange> GetUnaryOperandRange(clc::UnaryOperator unary_operator, ValueType type,
                                               ValueRange result_range) {
  const ValueRange full_range = ValueRange::GetTypeRange(type.scalar);
  if (unary_operator == clc::UnaryOperator::kPlus) return result_range;
  if (unary_operator == clc::UnaryOperator::kNot) {
    const ValueRange boolean_range = type.width == 1 ? ValueRange{0, 1} : ValueRange{-1, 0};
    return result_range.CoversType(type.scalar) || result_range.ContainsRange(boolean_range)
               ? std::optional(full_range)
               : std::nullopt;
  }
  const WideInteger complement_offset = unary_operator == clc::UnaryOperator::kComplement;
  if (complement_offset && IsFloat(type.scalar)) return std::nullopt;
  if (IsOverflowSafe(type.scalar, result_range)) return full_range;
  const ValueRange operand_range =
      ValueRange{-result_range.high - complement_offset, -result_range.low - complement_offset} &
      full_range;
  return full_range.low == 0 || operand_range.empty() ? std::nullopt : std::optional(operand_range);
}

}  // namespace clobber::kernels
