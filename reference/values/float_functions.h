// Elementwise evaluation of floating-point functions, shared by the common and math functions.
#ifndef CLOBBER_REFERENCE_VALUES_FLOAT_FUNCTIONS_H_
#define CLOBBER_REFERENCE_VALUES_FLOAT_FUNCTIONS_H_

#include <array>
#include <functional>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "reference/values/formula.h"
#include "reference/values/functions.h"

namespace clobber {

// One lane of each argument; all are specified. An integer argument is passed as a point interval.
struct FloatLane {
  absl::Span<const Interval> operands;
  Precision precision;
  FloatRules float_rules;
  LeniencyState& leniency;
};
using LaneFunction = std::function<Interval(const FloatLane&)>;

// An integer result is specified only if `function` returns a point interval.
void MapFloatLanes(const LaneFunction& function, absl::Span<const Value> arguments, Value& output,
                   EvaluationContext& evaluation);
BuiltinImplementation MakeElementwiseImplementation(absl::string_view name, LaneFunction function);

// Returns `strict_result`, or an unspecified interval if `leniency` is enabled.
Interval ApplyLeniency(Leniency leniency, Interval strict_result, LeniencyState& state);

// Returns a function that checks only that the result is plausible: `formula` has no error bound in
// the specification, so the result is unspecified unless every operand is a point in its `domain`.
// The error may be 2^-7 of the exact result's magnitude, or of `min_error_scale` if that is
// greater.
LaneFunction MakeUnboundedFunction(Formula formula, std::array<Interval, 2> domain,
                                   double min_error_scale);

// Error bounds in ULPs. The embedded profile and double precision default to the single precision
// bound. 0 means correctly rounded. [Relative Error as ULPs]
struct UlpBounds {
  double single_precision = 0;
  double embedded_profile = single_precision;
  double double_precision = single_precision;
};
LaneFunction MakeUlpBoundedFunction(UlpBounds ulps, Formula formula);

// Shared by lgamma and lgamma_r. Defined in math_functions.cc.
Interval EvaluateLogGamma(const FloatLane& lane);

// For functions that return one of their operands. If two operands are zeros, either sign is
// permitted. [C99 F.9.9.2]
LaneFunction MakeSelectionFunction(Formula formula);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_VALUES_FLOAT_FUNCTIONS_H_
