// Value ranges, and random numbers within them. Kernels are well defined without safe-math wrappers
// because each operator requests operands in suitable ranges. The ranges are heuristic; the model
// decides whether a launch is defined.
#ifndef CLOBBER_GENERATE_KERNEL_RANGE_H_
#define CLOBBER_GENERATE_KERNEL_RANGE_H_

#include <algorithm>
#include <cstdint>
#include <string>

#include "generate/random.h"
#include "reference/values/lanes.h"
#include "types/scalar.h"

namespace clobber::kernels {

// Both bounds are inclusive. The default range contains every number, infinity and NaN.
struct ValueRange {
  WideInteger low = -(WideInteger{1} << 100);
  WideInteger high = WideInteger{1} << 100;

  static ValueRange GetTypeRange(Scalar type) {
    return IsFloat(type) ? ValueRange{}
                         : ValueRange{WidenInteger(GetMinValue(type), type),
                                      WidenInteger(GetMaxValue(type), type)};
  }
  bool empty() const { return low > high; }
  bool ContainsValue(WideInteger x) const { return low <= x && x <= high; }
  bool ContainsRange(ValueRange other_range) const {
    return low <= other_range.low && other_range.high <= high;
  }
  bool CoversType(Scalar type) const { return ContainsRange(GetTypeRange(type)); }
  friend ValueRange operator&(ValueRange a, ValueRange b) {
    return {std::max(a.low, b.low), std::min(a.high, b.high)};
  }
};

// Returns the bit pattern of a number in `range`, which must overlap the range of `type`. Edge
// values are frequent.
uint64_t DrawNumber(Scalar type, ValueRange range, Random& random);

// Returns an expression of exactly `type` that needs no parentheses as an operand.
std::string FormatNumberLiteral(Scalar type, uint64_t bits);

}  // namespace clobber::kernels

#endif  // CLOBBER_GENERATE_KERNEL_RANGE_H_
