// The range of a real function over interval operands, and interval arithmetic based on it.
#ifndef CLOBBER_REFERENCE_VALUES_FORMULA_H_
#define CLOBBER_REFERENCE_VALUES_FORMULA_H_

#include <cstdint>

#include "absl/types/span.h"
#include "reference/values/interval.h"

namespace clobber {

// One point in the domain of a function. Unused operands are 1.
struct FormulaOperands {
  Real x = 1;
  Real y = 1;
  Real z = 1;
  Scalar type = Scalar::kFloat;
};

// Returns true if any of `operands` is zero, infinite or NaN.
bool HasSpecialOperand(const FormulaOperands& operands);

enum class Monotonicity : uint8_t {
  kMonotonic,     // in each operand on each side of zero, so its extrema are at corners
  kNonMonotonic,  // its range is computed only for point operands
};

struct Formula {
  // For a correctly rounded function, may return any number that rounds like the exact result in
  // every rounding mode.
  Real (*compute_exact)(const FormulaOperands&) = nullptr;
  Monotonicity monotonicity = Monotonicity::kMonotonic;
  // Returns true for operands at which a representable result must be exact. [Edge Case Behavior]
  bool (*requires_exact_result)(const FormulaOperands&) = HasSpecialOperand;
};

// Returns the results within `ulps` of `formula`, or the correctly rounded ones if `ulps` is 0.
// Takes up to 3 `operands`.
Interval ApplyFormula(const Formula& formula, double ulps, absl::Span<const Interval> operands,
                      const Precision& precision);

// Returns `a + b` with enough precision for correct rounding, if both are representable as double.
Real ComputeExactSum(Real a, Real b);

Interval AddIntervals(Interval a, Interval b, const Precision& precision);
Interval MultiplyIntervals(Interval a, Interval b, const Precision& precision);
// The result also includes the exact product, which a contracted sum would use.
Interval MultiplyIntervalsFusable(Interval a, Interval b, const Precision& precision);
Interval DivideIntervals(Interval a, Interval b, const Precision& precision,
                         const FloatRules& float_rules);
inline Interval NegateInterval(Interval x) { return {-x.high, -x.low, x.is_specified}; }

// Bit flags for the possible outcomes of comparing two floats.
enum FloatRelation : uint8_t {
  kRelationLess = 1,
  kRelationEqual = 2,
  kRelationGreater = 4,
  kRelationUnordered = 8
};
uint8_t GetPossibleRelations(Interval a, Interval b, const Precision& precision);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_VALUES_FORMULA_H_
