// Computes the floating-point results that the specification permits, given the exact result.
#ifndef CLOBBER_REFERENCE_VALUES_INTERVAL_H_
#define CLOBBER_REFERENCE_VALUES_INTERVAL_H_

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "clc/operations.h"
#include "types/capabilities.h"
#include "types/scalar.h"

namespace clobber {

// Approximates a real number. It represents every 64-bit integer and has 11 more bits than double.
using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64);

// The numbers from `low` to `high`, with -0 ordered below +0. Denotes any NaN if the endpoints are
// NaN, and any value if `is_specified` is false.
template <class NumberType>
struct BasicInterval {
  NumberType low = 0;
  NumberType high = 0;
  bool is_specified = true;

  static BasicInterval MakePoint(NumberType x) { return {x, x}; }
  static BasicInterval MakeUnspecified() { return {.is_specified = false}; }

  bool IsNan() const { return std::isnan(low); }
  bool IsPoint() const { return low == high && std::signbit(low) == std::signbit(high); }
  bool IsFinite() const { return is_specified && std::isfinite(low) && std::isfinite(high); }
  NumberType GetMagnitude() const { return std::fmax(std::fabs(low), std::fabs(high)); }

  // Extends this interval to contain `other`.
  void IncludeInterval(const BasicInterval& other) {
    is_specified = is_specified && other.is_specified && IsNan() == other.IsNan();
    if (other.low < low || (other.low == low && std::signbit(other.low))) low = other.low;
    if (other.high > high || (other.high == high && std::signbit(high))) high = other.high;
  }
};
using Interval = BasicInterval<double>;     // the endpoints are values of a floating-point type
using ExactInterval = BasicInterval<Real>;  // the endpoints are unrounded results

// The behavior of one floating-point type on one device.
struct Precision {
  Scalar type = Scalar::kFloat;
  bool flushes_subnormals = false;     // [Edge Case Behavior in Flush to Zero Mode]
  bool may_round_toward_zero = false;  // this and the next two: [OpenCL Embedded Profile]
  bool loses_zero_sign = false;
  bool has_no_inf_nan = false;

  static Precision MakeFormatForType(Scalar type, const FloatRules& float_rules);
  double GetMinNormal() const;
  double GetMaxFinite() const;
};

// Returns `x` correctly rounded to `type`. kDefault rounds to nearest.
double RoundToType(Real x, Scalar type, clc::Rounding rounding = clc::Rounding::kDefault);

// Widens the operand or result `x` for the subnormal flushing, zero sign loss and missing infinity
// and NaN support in `precision`.
Interval ApplyDeviceLimitations(Interval x, const Precision& precision);

// These return the permitted results for the exact result `x`, including subnormal flushing.
Interval RoundInterval(const ExactInterval& x, const Precision& precision,
                       clc::Rounding rounding = clc::Rounding::kDefault);
Interval RoundIntervalOutward(const ExactInterval& x, const Precision& precision);
Interval ApplyUlpBound(const ExactInterval& x, double ulps, const Precision& precision);
Interval ApplyAbsoluteErrorBound(const ExactInterval& x, Real max_error,
                                 const Precision& precision);

// Returns an unspecified interval for a signaling NaN, which devices need not support. [INF, NaN
// and Denormalized Numbers]
Interval DecodeInterval(uint64_t bits, Scalar type);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_VALUES_INTERVAL_H_
