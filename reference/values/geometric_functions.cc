// [Geometric Functions], with the error bounds of [Relative Error as ULPs]. The embedded profile
// has no bounds. Only normalize specifies its results for infinities and NaNs.
#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

#include "reference/values/functions.h"
#include "reference/values/lanes.h"

namespace clobber {
namespace {

using Vector4 = std::array<Interval, 4>;

// The arguments of one work-item. Unused lanes and arguments are zero.
struct GeometricOperands {
  Vector4 p;
  Vector4 q;
  int width;
  Precision precision;
  LeniencyState* leniency;

  bool IsFinite() const {
    return std::ranges::all_of(p, &Interval::IsFinite) &&
           std::ranges::all_of(q, &Interval::IsFinite);
  }
  bool IsDouble() const { return precision.type == Scalar::kDouble; }
};

Vector4 MakeUnspecifiedVector() {
  Vector4 vector;
  vector.fill(Interval::MakeUnspecified());
  return vector;
}

ExactInterval ComputeProductRange(Interval a, Interval b) {
  const auto [low, high] = std::minmax(
      {Real{a.low} * b.low, Real{a.low} * b.high, Real{a.high} * b.low, Real{a.high} * b.high});
  return {low, high};
}

// The error bound is `epsilon_count` * FLT_EPSILON * the square of the largest operand, also for
// double. The specification ignores overflow and underflow of the products, which no formula
// avoids, so both are allowed for here. That bound exceeds the result if the operands differ in
// magnitude, so the strict one is relative to `term_magnitude`, the sum of the absolute products.
Interval ApplyProductErrorBound(const ExactInterval& x, Real term_magnitude, int epsilon_count,
                                const GeometricOperands& operands) {
  Real max_magnitude = 0;
  for (int i = 0; i < operands.width; ++i) {
    max_magnitude =
        std::max<Real>({max_magnitude, operands.p[i].GetMagnitude(), operands.q[i].GetMagnitude()});
  }
  const Real max_square = max_magnitude * max_magnitude;
  if (!operands.IsFinite() || 8 * max_square > operands.precision.GetMaxFinite())
    return Interval::MakeUnspecified();
  Real unit_error = max_square * FLT_EPSILON;
  if (!operands.leniency->UseLeniency(Leniency::kProductSum))
    unit_error = std::min(unit_error,
                          4 * term_magnitude * (operands.IsDouble() ? DBL_EPSILON : FLT_EPSILON));
  return ApplyAbsoluteErrorBound(
      x, epsilon_count * (unit_error + operands.precision.GetMinNormal()), operands.precision);
}

Vector4 EvaluateDotProduct(const GeometricOperands& operands) {
  ExactInterval sum;
  Real term_magnitude = 0;
  for (int i = 0; i < operands.width; ++i) {
    const ExactInterval term = ComputeProductRange(operands.p[i], operands.q[i]);
    sum = {sum.low + term.low, sum.high + term.high};
    term_magnitude += term.GetMagnitude();
  }
  return {ApplyProductErrorBound(sum, term_magnitude, 2 * operands.width - 1, operands)};
}

Vector4 EvaluateCrossProduct(const GeometricOperands& operands) {
  Vector4 result;
  for (int i = 0; i < 3; ++i) {
    const ExactInterval minuend =
        ComputeProductRange(operands.p[(i + 1) % 3], operands.q[(i + 2) % 3]);
    const ExactInterval subtrahend =
        ComputeProductRange(operands.p[(i + 2) % 3], operands.q[(i + 1) % 3]);
    result[i] =
        ApplyProductErrorBound({minuend.low - subtrahend.high, minuend.high - subtrahend.low},
                               minuend.GetMagnitude() + subtrahend.GetMagnitude(), 3, operands);
  }
  result[3] = {-0.0, 0.0};
  return result;
}

// Returns the range of the length of p - q.
ExactInterval ComputeDistanceRange(const GeometricOperands& operands) {
  if (!operands.IsFinite()) return ExactInterval::MakeUnspecified();
  ExactInterval sum_of_squares;
  for (int i = 0; i < operands.width; ++i) {
    const ExactInterval difference{Real{operands.p[i].low} - operands.q[i].high,
                                   Real{operands.p[i].high} - operands.q[i].low};
    Real min_magnitude = std::max<Real>({difference.low, -difference.high, 0});
    if (operands.precision.flushes_subnormals && min_magnitude < operands.precision.GetMinNormal())
      min_magnitude = 0;
    sum_of_squares = {sum_of_squares.low + min_magnitude * min_magnitude,
                      sum_of_squares.high + difference.GetMagnitude() * difference.GetMagnitude()};
  }
  return {std::sqrt(sum_of_squares.low), std::sqrt(sum_of_squares.high)};
}

// The fast_ functions square their operands in single precision.
bool CanSquareInFloat(const ExactInterval& length) {
  return length.low > 0x1p-50 && length.high < 0x1p63;
}

Vector4 EvaluateLength(const GeometricOperands& operands) {
  const double ulps = (operands.IsDouble() ? 2 : 1) * (2.75 + 0.5 * operands.width);
  return {ApplyUlpBound(ComputeDistanceRange(operands), ulps, operands.precision)};
}

Vector4 EvaluateDistance(const GeometricOperands& operands) {
  return {ApplyUlpBound(ComputeDistanceRange(operands),
                        (operands.IsDouble() ? 5.5 : 2.5) + 2 * operands.width,
                        operands.precision)};
}

template <int kUlpsPerLane>
Vector4 EvaluateFastLength(const GeometricOperands& operands) {
  const ExactInterval length = ComputeDistanceRange(operands);
  if (!CanSquareInFloat(length)) return MakeUnspecifiedVector();
  return {ApplyUlpBound(length, 8191.5 + kUlpsPerLane * operands.width, operands.precision)};
}

Vector4 ComputeUnitVector(const GeometricOperands& operands, double ulps) {
  if (!std::ranges::all_of(operands.p, &Interval::IsPoint)) return MakeUnspecifiedVector();
  const Real length = ComputeDistanceRange(operands).high;
  if (length == 0) return operands.p;
  Vector4 result;
  for (int i = 0; i < operands.width; ++i) {
    result[i] = ApplyUlpBound(ExactInterval::MakePoint(operands.p[i].low / length), ulps,
                              operands.precision);
  }
  return result;
}

// [Additional Requirements Beyond C99 TC2]
Vector4 NormalizeVector(const GeometricOperands& operands) {
  GeometricOperands finite_operands = operands;
  if (std::ranges::any_of(operands.p, &Interval::IsNan)) {
    finite_operands.p.fill(Interval::MakePoint(NAN));
    return finite_operands.p;
  }
  if (!operands.IsFinite() && std::ranges::all_of(operands.p, &Interval::IsPoint)) {
    for (Interval& x : finite_operands.p) {
      x = Interval::MakePoint(std::copysign(std::isinf(x.low) ? 1.0 : 0.0, x.low));
    }
  }
  return ComputeUnitVector(finite_operands, (operands.IsDouble() ? 4.5 : 2) + operands.width);
}

Vector4 NormalizeVectorFast(const GeometricOperands& operands) {
  const auto can_square_underflow = [](const Interval& x) {
    return x.GetMagnitude() != 0 && x.GetMagnitude() < 0x1p-63;
  };
  const ExactInterval length = ComputeDistanceRange(operands);
  if (!length.is_specified || std::ranges::any_of(operands.p, can_square_underflow) ||
      (length.high != 0 && !CanSquareInFloat(length))) {
    return MakeUnspecifiedVector();
  }
  return ComputeUnitVector(operands, 8192 + operands.width);
}

void MapVectorOperands(Vector4 (*function)(const GeometricOperands&),
                       const BuiltinInvocation& call) {
  const ValueType type = call.arguments[0].type;
  const size_t item_count = call.output.item_count;
  GeometricOperands operands{
      .width = type.width,
      .precision = Precision::MakeFormatForType(type.scalar, call.evaluation.float_rules),
      .leniency = &call.evaluation.leniency};
  for (size_t item_index = 0; item_index < item_count; ++item_index) {
    bool is_specified = call.evaluation.active_mask[item_index] != 0;
    for (size_t argument_index = 0; argument_index < call.arguments.size(); ++argument_index) {
      for (int lane_index = 0; lane_index < type.width; ++lane_index) {
        const Interval x = ApplyDeviceLimitations(
            GetInterval(call.arguments[argument_index], lane_index * item_count + item_index),
            operands.precision);
        (argument_index == 0 ? operands.p : operands.q)[lane_index] = x;
        is_specified = is_specified && x.is_specified;
      }
    }
    if (is_specified && call.evaluation.float_rules.is_embedded) {
      is_specified = !operands.leniency->UseLeniency(Leniency::kUnboundedFunction);
    } else if (is_specified && operands.IsFinite()) {
      is_specified = !operands.leniency->UseLeniency(Leniency::kCommonFunctionBound);
    }
    const Vector4 result = is_specified ? function(operands) : MakeUnspecifiedVector();
    for (int lane_index = 0; lane_index < call.output.type.width; ++lane_index) {
      SetInterval(call.output, lane_index * item_count + item_index, result[lane_index]);
    }
  }
}

BuiltinImplementation MakeGeometricImplementation(absl::string_view name,
                                                  Vector4 (*function)(const GeometricOperands&)) {
  return {name, [function](const BuiltinInvocation& call) { MapVectorOperands(function, call); }};
}

}  // namespace

std::vector<BuiltinImplementation> GetGeometricFunctions() {
  return {
      MakeGeometricImplementation("cross", EvaluateCrossProduct),
      MakeGeometricImplementation("dot", EvaluateDotProduct),
      MakeGeometricImplementation("distance", EvaluateDistance),
      MakeGeometricImplementation("length", EvaluateLength),
      MakeGeometricImplementation("normalize", NormalizeVector),
      MakeGeometricImplementation("fast_distance", EvaluateFastLength<2>),
      MakeGeometricImplementation("fast_length", EvaluateFastLength<1>),
      MakeGeometricImplementation("fast_normalize", NormalizeVectorFast),
  };
}

}  // namespace clobber
