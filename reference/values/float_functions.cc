#include "reference/values/float_functions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "reference/values/lanes.h"

namespace clobber {

void MapFloatLanes(const LaneFunction& function, absl::Span<const Value> arguments, Value& output,
                   EvaluationContext& evaluation) {
  const bool returns_float = IsFloat(output.type.scalar);
  const Scalar type = returns_float ? output.type.scalar : arguments[0].type.scalar;
  std::array<Interval, 3> operands;
  const FloatLane lane{{operands.data(), arguments.size()},
                       Precision::MakeFormatForType(type, evaluation.float_rules),
                       evaluation.float_rules,
                       evaluation.leniency};
  VisitActiveLanes(output, evaluation.active_mask, [&](size_t i) {
    bool is_specified = true;
    for (size_t argument_index = 0; argument_index < arguments.size(); ++argument_index) {
      const Value& argument = arguments[argument_index];
      is_specified = is_specified && argument.definedness[i] == Definedness::kKnown;
      operands[argument_index] = IsFloat(argument.type.scalar)
                                     ? GetInterval(argument, i)
                                     : Interval::MakePoint(static_cast<int32_t>(argument.bits[i]));
    }
    const Interval result = is_specified ? function(lane) : Interval::MakeUnspecified();
    if (returns_float) return SetInterval(output, i, result);
    const bool is_point = result.is_specified && result.low == result.high;
    SetInteger(
        output, i,
        is_point ? std::optional<WideInteger>(static_cast<int64_t>(result.low)) : std::nullopt);
  });
}

BuiltinImplementation MakeElementwiseImplementation(absl::string_view name, LaneFunction function) {
  return {name, [function = std::move(function)](const BuiltinInvocation& call) {
            MapFloatLanes(function, call.arguments, call.output, call.evaluation);
          }};
}

Interval ApplyLeniency(Leniency leniency, Interval strict_result, LeniencyState& state) {
  return strict_result.is_specified && state.UseLeniency(leniency) ? Interval::MakeUnspecified()
                                                                   : strict_result;
}

LaneFunction MakeUnboundedFunction(Formula formula, std::array<Interval, 2> domain,
                                   double min_error_scale) {
  return [=](const FloatLane& lane) {
    for (size_t i = 0; i < lane.operands.size(); ++i) {
      const Interval x = lane.operands[i];
      // Hardware may flush the operand, its reciprocal or its square.
      const bool has_safe_magnitude = x.low == 0 || x.GetMagnitude() >= 0x1p-20;
      if (!x.IsPoint() || !has_safe_magnitude || x.low < domain[i].low || x.low > domain[i].high)
        return Interval::MakeUnspecified();
    }
    const Real exact_result =
        formula.compute_exact({lane.operands.front().low, lane.operands.back().low});
    const Real error_scale = std::max<Real>(std::fabs(exact_result), min_error_scale);
    if (!(error_scale > 0x1p-60 && error_scale < 0x1p60)) return Interval::MakeUnspecified();
    return ApplyLeniency(Leniency::kUnboundedFunction,
                         ApplyAbsoluteErrorBound(ExactInterval::MakePoint(exact_result),
                                                 0x1p-7 * error_scale, lane.precision),
                         lane.leniency);
  };
}

LaneFunction MakeUlpBoundedFunction(UlpBounds ulps, Formula formula) {
  return [=](const FloatLane& lane) {
    const double max_ulps = lane.precision.type == Scalar::kDouble ? ulps.double_precision
                            : lane.float_rules.is_embedded         ? ulps.embedded_profile
                                                                   : ulps.single_precision;
    return ApplyFormula(formula, max_ulps, lane.operands, lane.precision);
  };
}

LaneFunction MakeSelectionFunction(Formula formula) {
  return [=](const FloatLane& lane) {
    const auto contains_zero = [&](Interval x) {
      x = ApplyDeviceLimitations(x, lane.precision);
      return x.low <= 0 && x.high >= 0;
    };
    Interval result = ApplyFormula(formula, 0, lane.operands, lane.precision);
    if (contains_zero(result) && std::ranges::count_if(lane.operands, contains_zero) > 1) {
      result.IncludeInterval({-0.0, 0.0});
    }
    return result;
  };
}

}  // namespace clobber
