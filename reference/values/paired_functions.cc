#include "reference/values/paired_functions.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "reference/values/float_functions.h"
#include "reference/values/lanes.h"

namespace clobber {
namespace {

Real ComputeFract(const FormulaOperands& args) {
  if (std::isnan(args.x)) return args.x;
  if (args.x == 0 || std::isinf(args.x)) return std::copysign(Real{0}, args.x);
  const Real max_below_one = args.type == Scalar::kDouble ? 0x1.fffffffffffffp-1 : 0x1.fffffep-1;
  return std::min(ComputeExactSum(args.x, -std::floor(args.x)), max_below_one);
}

Real ComputeFractionalPart(const FormulaOperands& args) {
  return std::copysign(std::isinf(args.x) ? 0 : args.x - std::trunc(args.x), args.x);
}

Real ComputeMantissa(const FormulaOperands& args) {
  int exponent = 0;
  return std::frexp(args.x, &exponent);
}

Real ComputeFrexpExponent(const FormulaOperands& args) {
  return args.x == 0 || !std::isfinite(args.x) ? 0 : std::logb(args.x) + 1;
}

// OpenCL C requires the low seven bits of the quotient, while C99 requires only a minimum number of
// bits. The result is specified only where both agree, for magnitudes below 128.
Interval EvaluateRemquoQuotient(const FloatLane& lane) {
  const auto compute_quotient = [](const FormulaOperands& args) -> Real {
    const Real remainder_value = std::remainder(args.x, args.y);
    return std::isnan(remainder_value) ? 0 : std::nearbyint((args.x - remainder_value) / args.y);
  };
  const Interval quotient_interval = ApplyFormula({compute_quotient, Monotonicity::kNonMonotonic},
                                                  0, lane.operands, lane.precision);
  if (!(quotient_interval.GetMagnitude() < 128)) return Interval::MakeUnspecified();
  const Interval divisor = ApplyDeviceLimitations(lane.operands[1], lane.precision);
  const bool may_return_nan =
      !lane.operands[0].IsFinite() || !(divisor.low > 0 || divisor.high < 0);
  return may_return_nan ? ApplyLeniency(Leniency::kRemquoQuotient, quotient_interval, lane.leniency)
                        : quotient_interval;
}

Interval EvaluateGammaSign(const FloatLane& lane) {
  if (!lane.operands[0].IsFinite()) return Interval::MakeUnspecified();
  const auto compute_sign = [](const FormulaOperands& args) -> Real {
    if (args.x > 0) return 1;
    return args.x == std::floor(args.x) ? 0 : std::fmod(std::floor(args.x), 2) == 0 ? 1 : -1;
  };
  const Interval sign =
      ApplyFormula({compute_sign, Monotonicity::kNonMonotonic}, 0, lane.operands, lane.precision);
  return sign.GetMagnitude() == 0 ? ApplyLeniency(Leniency::kGammaSign, sign, lane.leniency) : sign;
}

LaneFunction MakeNonMonotonicFunction(Real (*compute_exact)(const FormulaOperands&),
                                      double ulps = 0) {
  return MakeUlpBoundedFunction({ulps}, {compute_exact, Monotonicity::kNonMonotonic});
}

std::array<LaneFunction, 2> GetResultFunctions(clc::DualResultFunction function) {
  using OperandsRef = const FormulaOperands&;
  switch (function) {
    case clc::DualResultFunction::kFract:
      return {MakeNonMonotonicFunction(ComputeFract),
              MakeNonMonotonicFunction([](OperandsRef args) { return std::floor(args.x); })};
    case clc::DualResultFunction::kModf:
      return {MakeNonMonotonicFunction(ComputeFractionalPart),
              MakeNonMonotonicFunction([](OperandsRef args) { return std::trunc(args.x); })};
    case clc::DualResultFunction::kSincos:
      return {MakeNonMonotonicFunction([](OperandsRef args) { return std::sin(args.x); }, 4),
              MakeNonMonotonicFunction([](OperandsRef args) { return std::cos(args.x); }, 4)};
    case clc::DualResultFunction::kFrexp:
      return {MakeNonMonotonicFunction(ComputeMantissa),
              MakeNonMonotonicFunction(ComputeFrexpExponent)};
    case clc::DualResultFunction::kRemquo:
      return {
          MakeNonMonotonicFunction([](OperandsRef args) { return std::remainder(args.x, args.y); }),
          EvaluateRemquoQuotient};
    case clc::DualResultFunction::kLgamma:
      break;
  }
  return {EvaluateLogGamma, EvaluateGammaSign};
}

}  // namespace

void EvaluatePairedFunction(clc::DualResultFunction function, absl::Span<const Value> arguments,
                            Value& output, Value& stored_output, EvaluationContext& evaluation) {
  const auto [compute_returned_value, compute_stored_value] = GetResultFunctions(function);
  MapFloatLanes(compute_returned_value, arguments, output, evaluation);
  MapFloatLanes(compute_stored_value, arguments, stored_output, evaluation);
  RecordSpecialFloatFeatures(GetEnumName(function), arguments, evaluation);
}

}  // namespace clobber
