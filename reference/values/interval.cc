#include "reference/values/interval.h"

#include <CL/cl_half.h>

#include <algorithm>

#include "scenario/data.h"

namespace clobber {
namespace {

using clc::Rounding;

struct FloatFormat {
  int fraction_bits;
  int min_exponent;
  int max_exponent;
};
constexpr FloatFormat GetFloatFormat(Scalar type) {
  return type == Scalar::kFloat    ? FloatFormat{23, -126, 127}
         : type == Scalar::kDouble ? FloatFormat{52, -1022, 1023}
                                   : FloatFormat{10, -14, 15};
}

constexpr double ComputePowerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

// [Relative Error as ULPs]
Real ComputeUlp(Real x, Scalar type) {
  const FloatFormat float_format = GetFloatFormat(type);
  const double truncated_magnitude = RoundToType(std::fabs(x), Scalar::kDouble, Rounding::kZero);
  const int exponent =
      static_cast<int>(std::bit_cast<uint64_t>(truncated_magnitude) >> 52 & 0x7ff) - 1023;
  return Real{ComputePowerOfTwo(
             std::clamp(exponent, float_format.min_exponent, float_format.max_exponent))} *
         ComputePowerOfTwo(-float_format.fraction_bits);
}

template <class FloatType, class BitsType>
double RoundToHostType(Real x, Rounding rounding) {
  const FloatType nearest_value = static_cast<FloatType>(x);
  if (rounding == Rounding::kDefault || rounding == Rounding::kNearest) return nearest_value;
  const bool rounds_away_from_zero =
      rounding == (std::signbit(x) ? Rounding::kDown : Rounding::kUp);
  const Real magnitude_error = std::fabs(Real{nearest_value}) - std::fabs(x);
  const int ulp_adjustment =
      rounds_away_from_zero ? (magnitude_error < 0 ? 1 : 0) : (magnitude_error > 0 ? -1 : 0);
  return std::bit_cast<FloatType>(
      static_cast<BitsType>(std::bit_cast<BitsType>(nearest_value) + ulp_adjustment));
}

// A result that is subnormal before rounding may be flushed to zero, regardless of its rounded
// value.
Interval FinalizeResult(Interval result, const ExactInterval& x, const Precision& precision) {
  if (!x.is_specified) return Interval::MakeUnspecified();
  if (precision.has_no_inf_nan && x.GetMagnitude() > precision.GetMaxFinite())
    result.is_specified = false;
  if (precision.flushes_subnormals && x.low < precision.GetMinNormal() &&
      x.high > -precision.GetMinNormal() && (x.low != 0 || x.high != 0)) {
    result.IncludeInterval({-0.0, 0.0});
  }
  return ApplyDeviceLimitations(result, precision);
}

// Returns the representable values from `low` to `high`. Infinity counts as the successor of the
// largest finite value. [Relative Error as ULPs]
Interval RoundBoundsInward(Real low, Real high, const ExactInterval& x,
                           const Precision& precision) {
  const Real overflow_threshold =
      2 * Real{ComputePowerOfTwo(GetFloatFormat(precision.type).max_exponent)};
  Interval result{RoundToType(low, precision.type,
                              low <= -overflow_threshold ? Rounding::kDown : Rounding::kUp),
                  RoundToType(high, precision.type,
                              high >= overflow_threshold ? Rounding::kUp : Rounding::kDown)};
  // The correctly rounded result is always permitted.
  result.low = std::min(result.low, RoundToType(x.low, precision.type));
  result.high = std::max(result.high, RoundToType(x.high, precision.type));
  if (result.low <= 0 && result.high >= 0) result.IncludeInterval({-0.0, 0.0});
  return FinalizeResult(result, x, precision);
}

}  // namespace

Precision Precision::MakeFormatForType(Scalar type, const FloatRules& float_rules) {
  if (type == Scalar::kDouble) return {.type = type};
  const bool is_single_precision = type == Scalar::kFloat;
  return {.type = type,
          .flushes_subnormals =
              is_single_precision ? !float_rules.has_float_subnormals : float_rules.is_embedded,
          .may_round_toward_zero = !float_rules.has_round_to_nearest,
          .loses_zero_sign = float_rules.is_embedded,
          .has_no_inf_nan = !float_rules.has_inf_nan};
}

double Precision::GetMinNormal() const {
  return ComputePowerOfTwo(GetFloatFormat(type).min_exponent);
}

double Precision::GetMaxFinite() const {
  const FloatFormat float_format = GetFloatFormat(type);
  return ComputePowerOfTwo(float_format.max_exponent) *
         (2 - ComputePowerOfTwo(-float_format.fraction_bits));
}

double RoundToType(Real x, Scalar type, Rounding rounding) {
  if (type == Scalar::kFloat) return RoundToHostType<float, uint32_t>(x, rounding);
  if (type == Scalar::kDouble) return RoundToHostType<double, uint64_t>(x, rounding);
  constexpr cl_half_rounding_mode kHalfRoundingModes[] = {CL_HALF_RTE, CL_HALF_RTE, CL_HALF_RTZ,
                                                          CL_HALF_RTP, CL_HALF_RTN};
  return cl_half_to_float(cl_half_from_double(static_cast<double>(x),
                                              kHalfRoundingModes[static_cast<size_t>(rounding)]));
}

Interval ApplyDeviceLimitations(Interval x, const Precision& precision) {
  if (precision.has_no_inf_nan && !x.IsFinite()) return Interval::MakeUnspecified();
  if (x.low < precision.GetMinNormal() && x.high > -precision.GetMinNormal()) {
    const bool contains_subnormal = x.low != 0 || x.high != 0;
    const bool contains_zero = x.low <= 0 && x.high >= 0;
    if ((precision.flushes_subnormals && contains_subnormal) ||
        (precision.loses_zero_sign && contains_zero)) {
      x.IncludeInterval({-0.0, 0.0});
    }
  }
  return x;
}

Interval RoundInterval(const ExactInterval& x, const Precision& precision, Rounding rounding) {
  if (precision.may_round_toward_zero && rounding == Rounding::kDefault)
    return RoundIntervalOutward(x, precision);
  return FinalizeResult(
      {RoundToType(x.low, precision.type, rounding), RoundToType(x.high, precision.type, rounding)},
      x, precision);
}

Interval RoundIntervalOutward(const ExactInterval& x, const Precision& precision) {
  return FinalizeResult({RoundToType(x.low, precision.type, Rounding::kDown),
                         RoundToType(x.high, precision.type, Rounding::kUp)},
                        x, precision);
}

Interval ApplyUlpBound(const ExactInterval& x, double ulps, const Precision& precision) {
  if (x.IsNan()) return RoundInterval(x, precision);
  const auto compute_error_bound = [&](Real endpoint) -> Real {
    if (std::isinf(endpoint)) return 0;
    // Upper bound on the error of the C library and of the reciprocal in rootn.
    const Real library_error = std::fabs(endpoint) * 0x1p-55L;
    // A value just inside the range may exceed a power of two, where the ULP is twice as large.
    const Real inner_magnitude = std::min(std::fabs(endpoint) * (1 + 0x1p-8L), x.GetMagnitude());
    return ulps * ComputeUlp(inner_magnitude + library_error, precision.type) + library_error;
  };
  return RoundBoundsInward(x.low - compute_error_bound(x.low), x.high + compute_error_bound(x.high),
                           x, precision);
}

Interval ApplyAbsoluteErrorBound(const ExactInterval& x, Real max_error,
                                 const Precision& precision) {
  return RoundBoundsInward(x.low - max_error, x.high + max_error, x, precision);
}

Interval DecodeInterval(uint64_t bits, Scalar type) {
  const double x = DecodeFloat(type, bits);
  const bool is_quiet = (bits >> (GetFloatFormat(type).fraction_bits - 1) & 1) != 0;
  return {x, x, is_quiet || !std::isnan(x)};
}

}  // namespace clobber
