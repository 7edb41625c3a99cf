// [Common Functions]. Where the specification says "the return values are undefined", the model
// treats the result as unspecified and the call as valid.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <utility>

#include "reference/values/float_functions.h"

namespace clobber {
namespace {

bool HasFiniteOperands(const FloatLane& lane) {
  return std::ranges::all_of(lane.operands, &Interval::IsFinite);
}

bool HasOrderedBounds(const FloatLane& lane) {
  return lane.operands[1].high <= lane.operands[2].low;
}

LaneFunction AddPrecondition(bool (*precondition)(const FloatLane&), LaneFunction function) {
  return [precondition, function = std::move(function)](const FloatLane& lane) {
    return precondition(lane) ? function(lane) : Interval::MakeUnspecified();
  };
}

// The formulas of mix and smoothstep overflow for operands near FLT_MAX.
bool HasSafeOperands(const FloatLane& lane) {
  return std::ranges::all_of(lane.operands, [](const Interval& x) {
    return x.IsPoint() && x.GetMagnitude() < FLT_MAX / 4;
  });
}

// mix and smoothstep have an error bound only for single precision in the full profile.
LaneFunction MakeInterpolationFunction(Interval (*evaluate_lane)(const FloatLane&)) {
  return AddPrecondition(HasSafeOperands, [evaluate_lane](const FloatLane& lane) {
    const bool has_bound = lane.precision.type == Scalar::kFloat && !lane.float_rules.is_embedded;
    return ApplyLeniency(has_bound ? Leniency::kCommonFunctionBound : Leniency::kUnboundedFunction,
                         evaluate_lane(lane), lane.leniency);
  });
}

LaneFunction MakeAngleConversion(Formula formula) {
  return [function = MakeUlpBoundedFunction({2}, formula)](const FloatLane& lane) {
    return ApplyLeniency(Leniency::kCommonFunctionBound, function(lane), lane.leniency);
  };
}

Interval EvaluateMix(const FloatLane& lane) {
  const Real x = lane.operands[0].low;
  const Real y = lane.operands[1].low;
  const Real a = lane.operands[2].low;
  if (a < 0 || a > 1) return Interval::MakeUnspecified();
  // For large operands, the rounding error of the specified formula exceeds the specified bound of
  // 1e-3.
  const Real rounding_error = 4 * FLT_EPSILON * std::max(std::fabs(x), std::fabs(y));
  return ApplyAbsoluteErrorBound(ExactInterval::MakePoint(x + (y - x) * a), 1e-3L + rounding_error,
                                 lane.precision);
}

Interval EvaluateSmoothStep(const FloatLane& lane) {
  const Real lower_edge = lane.operands[0].low;
  const Real upper_edge = lane.operands[1].low;
  // For closer edges, flushing subnormals could change the result by more than the error bound.
  if (!(upper_edge - lower_edge > 0x1p-100)) return Interval::MakeUnspecified();
  const Real t =
      std::clamp<Real>((lane.operands[2].low - lower_edge) / (upper_edge - lower_edge), 0, 1);
  return ApplyAbsoluteErrorBound(ExactInterval::MakePoint(t * t * (3 - 2 * t)), 1e-5L,
                                 lane.precision);
}

Real ComputeSign(const FormulaOperands& args) {
  if (std::isnan(args.x)) return 0;
  return args.x == 0 ? args.x : std::copysign(Real{1}, args.x);
}

}  // namespace

std::vector<BuiltinImplementation> GetCommonFunctions() {
  using OperandsRef = const FormulaOperands&;
  constexpr Real kRadiansPerDegree = std::numbers::pi_v<Real> / 180;
  return {
      MakeElementwiseImplementation(
          "clamp", AddPrecondition(HasOrderedBounds, MakeSelectionFunction({[](OperandsRef args) {
                                     return std::fmin(std::fmax(args.x, args.y), args.z);
                                   }}))),
      MakeElementwiseImplementation("degrees", MakeAngleConversion({[](OperandsRef args) {
                                      return args.x / kRadiansPerDegree;
                                    }})),
      MakeElementwiseImplementation("radians", MakeAngleConversion({[](OperandsRef args) {
                                      return args.x * kRadiansPerDegree;
                                    }})),
      MakeElementwiseImplementation(
          "max", AddPrecondition(HasFiniteOperands, MakeSelectionFunction({[](OperandsRef args) {
                                   return std::fmax(args.x, args.y);
                                 }}))),
      MakeElementwiseImplementation(
          "min", AddPrecondition(HasFiniteOperands, MakeSelectionFunction({[](OperandsRef args) {
                                   return std::fmin(args.x, args.y);
                                 }}))),
      MakeElementwiseImplementation("mix", MakeInterpolationFunction(EvaluateMix)),
      MakeElementwiseImplementation("smoothstep", MakeInterpolationFunction(EvaluateSmoothStep)),
      MakeElementwiseImplementation(
          "step", MakeUlpBoundedFunction(
                      {0}, {[](OperandsRef args) -> Real { return args.y < args.x ? 0 : 1; }})),
      MakeElementwiseImplementation("sign", MakeUlpBoundedFunction({0}, {ComputeSign})),
  };
}

}  // namespace clobber
