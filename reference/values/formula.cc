#include "reference/values/formula.h"

#include <array>
#include <cmath>
#include <optional>

namespace clobber {
namespace {

// The values of one operand at which a monotonic function may have an extremum.
struct Corners {
  std::array<double, 4> values{1};
  size_t value_count = 1;

  absl::Span<const double> GetValues() const { return {values.data(), value_count}; }
};

std::optional<Corners> GetCorners(Interval x, Monotonicity monotonicity,
                                  const Precision& precision) {
  const Interval effective_interval = ApplyDeviceLimitations(x, precision);
  const bool is_point = x.IsNan() || x.IsPoint();
  const bool is_zero = x.low == 0 && x.high == 0;
  if (!effective_interval.is_specified ||
      (monotonicity == Monotonicity::kNonMonotonic && !is_point && !is_zero))
    return std::nullopt;
  Corners corners{.values = {x.low}};
  if (!is_point) corners.values[corners.value_count++] = x.high;
  if (!x.IsNan() && std::signbit(effective_interval.low) != std::signbit(effective_interval.high)) {
    corners.values[corners.value_count++] = -0.0;
    corners.values[corners.value_count++] = 0.0;
  }
  return corners;
}

struct FormulaRange {
  ExactInterval range;
  bool requires_exact_result = true;
};

FormulaRange ComputeFormulaRange(const Formula& formula, absl::Span<const Interval> operands,
                                 const Precision& precision) {
  std::array<Corners, 3> corners;
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::optional<Corners> operand_corners =
        GetCorners(operands[i], formula.monotonicity, precision);
    if (!operand_corners) return {ExactInterval::MakeUnspecified()};
    corners[i] = *operand_corners;
  }
  FormulaRange formula_range;
  bool is_first_corner = true;
  for (const double x : corners[0].GetValues()) {
    for (const double y : corners[1].GetValues()) {
      for (const double z : corners[2].GetValues()) {
        const FormulaOperands point{x, y, z, precision.type};
        const ExactInterval value = ExactInterval::MakePoint(formula.compute_exact(point));
        if (is_first_corner) formula_range.range = value;
        if (!is_first_corner) formula_range.range.IncludeInterval(value);
        is_first_corner = false;
        formula_range.requires_exact_result = formula_range.requires_exact_result &&
                                              formula.requires_exact_result(point) &&
                                              RoundToType(value.low, precision.type) == value.low;
      }
    }
  }
  // Points between two corners need not be exact, even if both corners must be.
  for (const Interval& operand : operands) {
    if (operand.low < operand.high) formula_range.requires_exact_result = false;
  }
  return formula_range;
}

// Returns `rounded_value` moved slightly in the direction of `error`, so that it rounds like the
// exact value in every mode.
Real AddStickyError(double rounded_value, double error) {
  if (!(error < 0 || error > 0)) return rounded_value;
  return rounded_value + std::copysign(Real{rounded_value} * 0x1p-60L, Real{error});
}

Real ComputeExactProduct(const FormulaOperands& args) {
  if (args.type != Scalar::kDouble || HasSpecialOperand(args)) return args.x * args.y;
  // With the exponents removed, the product and its error cannot overflow or underflow.
  int x_exponent = 0;
  int y_exponent = 0;
  const double x = std::frexp(static_cast<double>(args.x), &x_exponent);
  const double y = std::frexp(static_cast<double>(args.y), &y_exponent);
  return std::ldexp(AddStickyError(x * y, std::fma(x, y, -(x * y))), x_exponent + y_exponent);
}

Real ComputeQuotient(const FormulaOperands& args) {
  if (args.type != Scalar::kDouble) return args.x / args.y;
  return static_cast<double>(args.x) / static_cast<double>(args.y);
}

}  // namespace

bool HasSpecialOperand(const FormulaOperands& operands) {
  const auto is_special = [](Real x) { return x == 0 || !std::isfinite(x); };
  return is_special(operands.x) || is_special(operands.y) || is_special(operands.z);
}

Interval ApplyFormula(const Formula& formula, double ulps, absl::Span<const Interval> operands,
                      const Precision& precision) {
  const FormulaRange formula_range = ComputeFormulaRange(formula, operands, precision);
  return ulps == 0 || formula_range.requires_exact_result
             ? RoundInterval(formula_range.range, precision)
             : ApplyUlpBound(formula_range.range, ulps, precision);
}

// Uses Knuth's TwoSum algorithm to compute the error of the rounded sum.
Real ComputeExactSum(Real a, Real b) {
  const auto x = static_cast<double>(a);
  const auto y = static_cast<double>(b);
  const double sum = x + y;
  const double y_part = sum - x;
  return AddStickyError(sum, (x - (sum - y_part)) + (y - y_part));
}

Interval AddIntervals(Interval a, Interval b, const Precision& precision) {
  return ApplyFormula({[](const FormulaOperands& args) { return ComputeExactSum(args.x, args.y); }},
                      0, {a, b}, precision);
}

Interval MultiplyIntervals(Interval a, Interval b, const Precision& precision) {
  return ApplyFormula({ComputeExactProduct}, 0, {a, b}, precision);
}

Interval MultiplyIntervalsFusable(Interval a, Interval b, const Precision& precision) {
  return RoundIntervalOutward(ComputeFormulaRange({ComputeExactProduct}, {a, b}, precision).range,
                              precision);
}

// [Relative Error as ULPs]
Interval DivideIntervals(Interval a, Interval b, const Precision& precision,
                         const FloatRules& float_rules) {
  const double ulps = precision.type == Scalar::kDouble ? 0 : float_rules.is_embedded ? 3 : 2.5;
  return ApplyFormula({ComputeQuotient}, ulps, {a, b}, precision);
}

uint8_t GetPossibleRelations(Interval a, Interval b, const Precision& precision) {
  a = ApplyDeviceLimitations(a, precision);
  b = ApplyDeviceLimitations(b, precision);
  if (!a.is_specified || !b.is_specified)
    return kRelationLess | kRelationEqual | kRelationGreater | kRelationUnordered;
  if (a.IsNan() || b.IsNan()) return kRelationUnordered;
  return (a.low < b.high ? kRelationLess : 0) | (a.high > b.low ? kRelationGreater : 0) |
         (a.low <= b.high && b.low <= a.high ? kRelationEqual : 0);
}

}  // namespace clobber
