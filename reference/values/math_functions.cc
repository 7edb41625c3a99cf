// [Math Functions]. Reference values come from the C library's long double functions, which follow
// C99 Annex F in edge cases, as OpenCL C does. [Edge Case Behavior]
#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <limits>
#include <numbers>

#include "reference/values/float_functions.h"

namespace clobber {
namespace {

using OperandsRef = const FormulaOperands&;
constexpr Real kPi = std::numbers::pi_v<Real>;
constexpr Real kNan = std::numeric_limits<Real>::quiet_NaN();

// Predicates for Formula::requires_exact_result that extend or replace HasSpecialOperand().
bool IsOperandOne(OperandsRef args) { return args.x == 1; }
bool IsOperandInfinite(OperandsRef args) { return std::isinf(args.x); }
bool IsOperandSpecialOrOne(OperandsRef args) { return HasSpecialOperand(args) || args.x == 1; }
bool IsOperandInteger(OperandsRef args) { return args.x == std::trunc(args.x); }
bool IsOperandZeroOrHalfInteger(OperandsRef args) {
  return args.x == 0 || std::fabs(args.x - std::trunc(args.x)) == 0.5;
}
bool IsOperandMultipleOfHalf(OperandsRef args) { return 2 * args.x == std::trunc(2 * args.x); }

// The argument is reduced exactly before it is multiplied by the rounded kPi.
Real ComputeSinPi(OperandsRef args) {
  const Real reduced_angle = std::remainder(args.x, Real{2});
  const Real folded_angle = std::fabs(reduced_angle) > 0.5
                                ? std::copysign(Real{1}, reduced_angle) - reduced_angle
                                : reduced_angle;
  return folded_angle == 0 ? std::copysign(Real{0}, args.x) : std::sin(kPi * folded_angle);
}
Real ComputeCosPi(OperandsRef args) {
  return std::sin(kPi * (0.5 - std::fabs(std::remainder(args.x, Real{2}))));
}

// Returns `angle` / pi, snapped to a nearby multiple of 1/4, because those results must be exact.
Real DivideAngleByPi(Real angle) {
  const Real pi_multiple = angle / kPi;
  const Real nearest_quarter = std::nearbyint(4 * pi_multiple) / 4;
  return nearest_quarter != 0 && std::fabs(pi_multiple - nearest_quarter) < 0x1p-62L
             ? nearest_quarter
             : pi_multiple;
}

// On x86, glibc's powl(-infinity, -2^63) incorrectly returns infinity.
Real ComputePow(OperandsRef args) {
  return std::isinf(args.x) ? std::pow(static_cast<double>(args.x), static_cast<double>(args.y))
                            : std::pow(args.x, args.y);
}

Real ComputePowr(OperandsRef args) {
  const bool is_indeterminate =
      ((args.x == 0 || std::isinf(args.x)) && args.y == 0) || (args.x == 1 && std::isinf(args.y));
  if (args.x < 0 || std::isunordered(args.x, args.y) || is_indeterminate) return kNan;
  return std::pow(std::fabs(args.x), args.y);
}

Real ComputeRootn(OperandsRef args) {
  const bool is_odd = std::fmod(args.y, Real{2}) != 0;
  if (args.y == 0 || (args.x < 0 && !is_odd)) return kNan;
  const Real root = std::pow(std::fabs(args.x), 1 / args.y);
  return is_odd ? std::copysign(root, args.x) : root;
}

Real ComputeSquareRoot(OperandsRef args) {
  return args.type == Scalar::kDouble ? std::sqrt(static_cast<double>(args.x)) : std::sqrt(args.x);
}

Real ComputeFma(OperandsRef args) {
  if (args.type != Scalar::kDouble) return ComputeExactSum(args.x * args.y, args.z);
  return std::fma(static_cast<double>(args.x), static_cast<double>(args.y),
                  static_cast<double>(args.z));
}

Real ComputePositiveDifference(OperandsRef args) {
  return args.x <= args.y ? 0 : ComputeExactSum(args.x, -args.y);
}

Real ComputeLdexp(OperandsRef args) {
  return std::ldexp(args.x, static_cast<int>(std::clamp<Real>(args.y, -4000, 4000)));
}

Real SelectMaxMagnitude(OperandsRef args) {
  if (std::fabs(args.x) > std::fabs(args.y)) return args.x;
  return std::fabs(args.y) > std::fabs(args.x) ? args.y : std::fmax(args.x, args.y);
}
Real SelectMinMagnitude(OperandsRef args) {
  if (std::fabs(args.x) < std::fabs(args.y)) return args.x;
  return std::fabs(args.y) < std::fabs(args.x) ? args.y : std::fmin(args.x, args.y);
}

Real ComputeNextFloat(OperandsRef args) {
  if (args.type == Scalar::kDouble) {
    return std::nextafter(static_cast<double>(args.x), static_cast<double>(args.y));
  }
  return std::nextafter(static_cast<float>(args.x), static_cast<float>(args.y));
}

// A device that flushes subnormals may skip them. [Edge Case Behavior in Flush to Zero Mode]
Interval EvaluateNextAfter(const FloatLane& lane) {
  if (lane.precision.flushes_subnormals &&
      lane.operands[0].GetMagnitude() < lane.precision.GetMinNormal()) {
    return Interval::MakeUnspecified();
  }
  return ApplyFormula({ComputeNextFloat, Monotonicity::kNonMonotonic}, 0, lane.operands,
                      lane.precision);
}

// The model does not track the sign of a NaN.
Interval CopySign(const FloatLane& lane) {
  const Interval sign = lane.operands[1].IsNan() ? Interval{-1, 1} : lane.operands[1];
  return ApplyFormula({[](OperandsRef args) { return std::copysign(args.x, args.y); }}, 0,
                      {lane.operands[0], sign}, lane.precision);
}

// FP_ILOGB0 and FP_ILOGBNAN each have two permitted values.
Interval EvaluateIlogb(const FloatLane& lane) {
  const Interval x = ApplyDeviceLimitations(lane.operands[0], lane.precision);
  if (!x.is_specified || !(x.low > 0 || x.high < 0)) return Interval::MakeUnspecified();
  const auto get_exponent = [](double endpoint) {
    return std::min<double>(std::logb(endpoint), INT_MAX);
  };
  return {get_exponent(x.low), get_exponent(x.high)};
}

Interval EvaluateMad(const FloatLane& lane) {
  Interval result = ApplyFormula({ComputeFma}, 0, lane.operands, lane.precision);
  const Interval product = MultiplyIntervals(lane.operands[0], lane.operands[1], lane.precision);
  result.IncludeInterval(AddIntervals(product, lane.operands[2], lane.precision));
  const bool has_bound = lane.precision.type != Scalar::kDouble && !lane.float_rules.is_embedded;
  return ApplyLeniency(has_bound ? Leniency::kMadBound : Leniency::kUnboundedFunction, result,
                       lane.leniency);
}

// Returns a half_ function for operands up to `max_magnitude`. It may flush subnormals on any
// device.
LaneFunction MakeHalfAccuracyFunction(Formula formula, double max_magnitude = HUGE_VAL) {
  return [=](const FloatLane& lane) {
    if (lane.operands[0].GetMagnitude() > max_magnitude) return Interval::MakeUnspecified();
    Precision precision = lane.precision;
    precision.flushes_subnormals = true;
    return ApplyFormula(formula, 8192, lane.operands, precision);
  };
}

// The specification says that the angle "must be" in range. If one lane may be out of range, all
// lanes of that work-item are unspecified.
BuiltinImplementation MakeHalfTrigImplementation(absl::string_view name, Formula formula) {
  return {name,
          [function = MakeHalfAccuracyFunction(formula, 0x1p16)](const BuiltinInvocation& call) {
            Value& output = call.output;
            MapFloatLanes(function, call.arguments, output, call.evaluation);
            for (size_t i = 0; i < output.GetElementCount(); ++i) {
              if (output.definedness[i] == Definedness::kKnown) continue;
              for (size_t lane_index = i % output.item_count; lane_index < output.GetElementCount();
                   lane_index += output.item_count) {
                output.definedness[lane_index] = Definedness::kUnspecified;
              }
            }
          }};
}

constexpr Formula kCos{[](OperandsRef args) { return std::cos(args.x); },
                       Monotonicity::kNonMonotonic};
constexpr Formula kSin{[](OperandsRef args) { return std::sin(args.x); },
                       Monotonicity::kNonMonotonic};
constexpr Formula kTan{[](OperandsRef args) { return std::tan(args.x); },
                       Monotonicity::kNonMonotonic};
constexpr Formula kExp{[](OperandsRef args) { return std::exp(args.x); }};
constexpr Formula kExp2{[](OperandsRef args) { return std::exp2(args.x); }};
constexpr Formula kExp10{[](OperandsRef args) { return exp10l(args.x); }, Monotonicity::kMonotonic,
                         IsOperandInfinite};
constexpr Formula kLog{[](OperandsRef args) { return std::log(args.x); }, Monotonicity::kMonotonic,
                       IsOperandOne};
constexpr Formula kLog2{[](OperandsRef args) { return std::log2(args.x); },
                        Monotonicity::kMonotonic, IsOperandOne};
constexpr Formula kLog10{[](OperandsRef args) { return std::log10(args.x); },
                         Monotonicity::kMonotonic, IsOperandOne};
constexpr Formula kPowR{ComputePowr, Monotonicity::kNonMonotonic, IsOperandSpecialOrOne};
constexpr Formula kSqrt{ComputeSquareRoot};
constexpr Formula kRsqrt{[](OperandsRef args) { return 1 / std::sqrt(args.x); }};

constexpr Formula kDivide{[](OperandsRef args) { return args.x / args.y; }};
constexpr Formula kReciprocal{[](OperandsRef args) { return 1 / args.x; }};

// The range and the error of a native_ function are implementation-defined. These domains are those
// in which the approximations of GPUs are accurate.
struct NativeFunctionEntry {
  absl::string_view name;
  Formula formula;
  std::array<Interval, 2> domain;
  double min_error_scale = 0;
};
constexpr Interval kNativeAngles{-3.125, 3.125};
constexpr Interval kNativeExponents{-16, 16};
constexpr Interval kNativeOperands{-0x1p20, 0x1p20};
constexpr Interval kPositiveNativeOperands{0x1p-20, 0x1p20};

constexpr NativeFunctionEntry kNativeFunctionTable[] = {
    {"native_cos", kCos, {kNativeAngles}, 1},
    {"native_divide", kDivide, {kNativeOperands, kNativeOperands}},
    {"native_exp", kExp, {kNativeExponents}},
    {"native_exp2", kExp2, {kNativeExponents}},
    {"native_exp10", kExp10, {kNativeExponents}},
    {"native_log", kLog, {kPositiveNativeOperands}, 1},
    {"native_log2", kLog2, {kPositiveNativeOperands}, 1},
    {"native_log10", kLog10, {kPositiveNativeOperands}, 1},
    {"native_powr", kPowR, {kPositiveNativeOperands, kNativeExponents}},
    {"native_recip", kReciprocal, {kNativeOperands}},
    {"native_rsqrt", kRsqrt, {kPositiveNativeOperands}},
    {"native_sin", kSin, {kNativeAngles}, 1},
    {"native_sqrt", kSqrt, {kPositiveNativeOperands}},
    {"native_tan", kTan, {Interval{-1.25, 1.25}}, 1},
};

struct MathFunctionEntry {
  absl::string_view name;
  UlpBounds ulps;
  Formula formula;
};

constexpr MathFunctionEntry kMathFunctionTable[] = {
    {"acos",
     {4},
     {[](OperandsRef args) { return std::acos(args.x); }, Monotonicity::kMonotonic, IsOperandOne}},
    {"acosh",
     {4},
     {[](OperandsRef args) { return std::acosh(args.x); }, Monotonicity::kMonotonic, IsOperandOne}},
    {"acospi",
     {5},
     {[](OperandsRef args) { return std::acos(args.x) / kPi; }, Monotonicity::kMonotonic,
      IsOperandOne}},
    {"asin", {4}, {[](OperandsRef args) { return std::asin(args.x); }}},
    {"asinh", {4}, {[](OperandsRef args) { return std::asinh(args.x); }}},
    {"asinpi", {5}, {[](OperandsRef args) { return std::asin(args.x) / kPi; }}},
    {"atan", {5}, {[](OperandsRef args) { return std::atan(args.x); }}},
    {"atan2", {6}, {[](OperandsRef args) { return std::atan2(args.x, args.y); }}},
    {"atan2pi", {6}, {[](OperandsRef args) {
       return DivideAngleByPi(std::atan2(args.x, args.y));
     }}},
    {"atanh", {5}, {[](OperandsRef args) { return std::atanh(args.x); }}},
    {"atanpi", {5}, {[](OperandsRef args) { return DivideAngleByPi(std::atan(args.x)); }}},
    {"cbrt", {2, 4}, {[](OperandsRef args) { return std::cbrt(args.x); }}},
    {"ceil", {0}, {[](OperandsRef args) { return std::ceil(args.x); }}},
    {"cos", {4}, kCos},
    {"cosh", {4}, {[](OperandsRef args) { return std::cosh(args.x); }}},
    {"cospi", {4}, {ComputeCosPi, Monotonicity::kNonMonotonic, IsOperandZeroOrHalfInteger}},
    {"erf", {16}, {[](OperandsRef args) { return std::erf(args.x); }}},
    {"erfc",
     {16},
     {[](OperandsRef args) { return std::erfc(args.x); }, Monotonicity::kMonotonic,
      IsOperandInfinite}},
    {"exp", {3, 4}, kExp},
    {"exp2", {3, 4}, kExp2},
    {"exp10", {3, 4}, kExp10},
    {"expm1", {3, 4}, {[](OperandsRef args) { return std::expm1(args.x); }}},
    {"fabs", {0}, {[](OperandsRef args) { return std::fabs(args.x); }}},
    {"fdim", {0}, {ComputePositiveDifference}},
    {"floor", {0}, {[](OperandsRef args) { return std::floor(args.x); }}},
    {"fma", {0}, {ComputeFma}},
    {"fmod",
     {0},
     {[](OperandsRef args) { return std::fmod(args.x, args.y); }, Monotonicity::kNonMonotonic}},
    {"hypot", {4}, {[](OperandsRef args) { return std::hypot(args.x, args.y); }}},
    {"ldexp", {0}, {ComputeLdexp}},
    {"log", {3, 4}, kLog},
    {"log2", {3, 4}, kLog2},
    {"log10", {3, 4}, kLog10},
    {"log1p", {2, 4}, {[](OperandsRef args) { return std::log1p(args.x); }}},
    {"logb", {0}, {[](OperandsRef args) { return std::logb(args.x); }}},
    {"nan", {0}, {[](OperandsRef) { return kNan; }}},
    {"pow", {16}, {ComputePow, Monotonicity::kNonMonotonic, IsOperandSpecialOrOne}},
    {"pown", {16}, {ComputePow}},
    {"powr", {16}, kPowR},
    {"remainder",
     {0},
     {[](OperandsRef args) { return std::remainder(args.x, args.y); },
      Monotonicity::kNonMonotonic}},
    {"rint", {0}, {[](OperandsRef args) { return std::rint(args.x); }}},
    {"rootn", {16}, {ComputeRootn}},
    {"round", {0}, {[](OperandsRef args) { return std::round(args.x); }}},
    {"rsqrt", {2, 4}, kRsqrt},
    {"sin", {4}, kSin},
    {"sinh", {4}, {[](OperandsRef args) { return std::sinh(args.x); }}},
    {"sinpi", {4}, {ComputeSinPi, Monotonicity::kNonMonotonic, IsOperandInteger}},
    {"sqrt", {3, 4, 0}, kSqrt},
    {"tan", {5}, kTan},
    {"tanh", {5}, {[](OperandsRef args) { return std::tanh(args.x); }}},
    {"tanpi",
     {6},
     {[](OperandsRef args) { return ComputeSinPi(args) / ComputeCosPi(args); },
      Monotonicity::kNonMonotonic, IsOperandMultipleOfHalf}},
    {"tgamma",
     {16},
     {[](OperandsRef args) { return std::tgamma(args.x); }, Monotonicity::kNonMonotonic}},
    {"trunc", {0}, {[](OperandsRef args) { return std::trunc(args.x); }}},
};

}  // namespace

Interval EvaluateLogGamma(const FloatLane& lane) {
  // Unlike lgamma(), lgammal_r() does not write to a global variable.
  constexpr Formula kLogGamma{[](OperandsRef args) {
    int sign = 0;
    return lgammal_r(args.x, &sign);
  }};
  static const LaneFunction function =
      MakeUnboundedFunction(kLogGamma, {kPositiveNativeOperands}, 1);
  return function(lane);
}

std::vector<BuiltinImplementation> GetMathFunctions() {
  std::vector<BuiltinImplementation> functions = {
      MakeElementwiseImplementation("copysign", CopySign),
      MakeElementwiseImplementation("fmax", MakeSelectionFunction({[](OperandsRef args) {
                                      return std::fmax(args.x, args.y);
                                    }})),
      MakeElementwiseImplementation("fmin", MakeSelectionFunction({[](OperandsRef args) {
                                      return std::fmin(args.x, args.y);
                                    }})),
      MakeElementwiseImplementation("ilogb", EvaluateIlogb),
      MakeElementwiseImplementation("lgamma", EvaluateLogGamma),
      MakeElementwiseImplementation("mad", EvaluateMad),
      MakeElementwiseImplementation(
          "maxmag", MakeSelectionFunction({SelectMaxMagnitude, Monotonicity::kNonMonotonic})),
      MakeElementwiseImplementation(
          "minmag", MakeSelectionFunction({SelectMinMagnitude, Monotonicity::kNonMonotonic})),
      MakeElementwiseImplementation("nextafter", EvaluateNextAfter),
      MakeHalfTrigImplementation("half_cos", kCos),
      MakeElementwiseImplementation("half_divide", MakeHalfAccuracyFunction(kDivide)),
      MakeElementwiseImplementation("half_exp", MakeHalfAccuracyFunction(kExp)),
      MakeElementwiseImplementation("half_exp2", MakeHalfAccuracyFunction(kExp2)),
      MakeElementwiseImplementation("half_exp10", MakeHalfAccuracyFunction(kExp10)),
      MakeElementwiseImplementation("half_log", MakeHalfAccuracyFunction(kLog)),
      MakeElementwiseImplementation("half_log2", MakeHalfAccuracyFunction(kLog2)),
      MakeElementwiseImplementation("half_log10", MakeHalfAccuracyFunction(kLog10)),
      MakeElementwiseImplementation("half_powr", MakeHalfAccuracyFunction(kPowR)),
      MakeElementwiseImplementation("half_recip", MakeHalfAccuracyFunction(kReciprocal)),
      MakeElementwiseImplementation("half_rsqrt", MakeHalfAccuracyFunction(kRsqrt)),
      MakeHalfTrigImplementation("half_sin", kSin),
      MakeElementwiseImplementation("half_sqrt", MakeHalfAccuracyFunction(kSqrt)),
      MakeHalfTrigImplementation("half_tan", kTan),
  };
  for (const MathFunctionEntry& entry : kMathFunctionTable) {
    functions.push_back(MakeElementwiseImplementation(
        entry.name, MakeUlpBoundedFunction(entry.ulps, entry.formula)));
  }
  for (const NativeFunctionEntry& entry : kNativeFunctionTable) {
    functions.push_back(MakeElementwiseImplementation(
        entry.name, MakeUnboundedFunction(entry.formula, entry.domain, entry.min_error_scale)));
  }
  return functions;
}

}  // namespace clobber
