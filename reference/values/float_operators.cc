#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include "reference/simd_clones.h"
#include "reference/values/formula.h"
#include "reference/values/lanes.h"
#include "reference/values/operators.h"

namespace clobber {
namespace {

using clc::BinaryOperator;

// Returns true if the sum `x` is finite and large enough that flushing a subnormal term cannot
// change it.
template <class FloatType>
bool IsInFastPathRange(FloatType x) {
  return std::fabs(x) >= FloatType{0x1p-100} &&
         std::fabs(x) <= std::numeric_limits<FloatType>::max();
}

// Adds interval endpoints in host arithmetic. Returns true if every sum satisfies
// IsInFastPathRange().
template <class FloatType>
bool AddEndpoints(const double* a, const double* b, double sign, size_t element_count,
                  double* __restrict output) {
  // The bit patterns of magnitudes have the same order as their values, and NaNs are greatest.
  using BitsType = std::conditional_t<sizeof(FloatType) == 4, uint32_t, uint64_t>;
  BitsType min_magnitude_bits = std::bit_cast<BitsType>(FloatType{1}),
           max_magnitude_bits = min_magnitude_bits;
  for (size_t i = 0; i < element_count; ++i) {
    // Double rounding of a float sum is exact, because double has more than twice the precision of
    // float.
    const auto sum = static_cast<FloatType>(a[i] + sign * b[i]);
    output[i] = sum;
    min_magnitude_bits = std::min(min_magnitude_bits, std::bit_cast<BitsType>(std::fabs(sum)));
    max_magnitude_bits = std::max(max_magnitude_bits, std::bit_cast<BitsType>(std::fabs(sum)));
  }
  return IsInFastPathRange(std::bit_cast<FloatType>(min_magnitude_bits)) &&
         IsInFastPathRange(std::bit_cast<FloatType>(max_magnitude_bits));
}

CLOBBER_SIMD_CLONES bool AddEndpointsByType(Scalar type, const double* a, const double* b,
                                            double sign, size_t element_count, double* output) {
  return type == Scalar::kFloat ? AddEndpoints<float>(a, b, sign, element_count, output)
                                : AddEndpoints<double>(a, b, sign, element_count, output);
}

template <class FloatType>
void AddFloats(const Value& a, const Value& b, bool is_subtraction, Value& output,
               const EvaluationContext& evaluation) {
  const Precision precision =
      Precision::MakeFormatForType(output.type.scalar, evaluation.float_rules);
  const bool is_ieee_compliant = !precision.may_round_toward_zero && !precision.loses_zero_sign;
  const double sign = is_subtraction ? -1 : 1;
  MergeDefinedness(a, b, output);
  const bool are_lows_in_range =
      AddEndpointsByType(output.type.scalar, a.low, is_subtraction ? b.high : b.low, sign,
                         output.GetElementCount(), output.low);
  const bool are_highs_in_range =
      AddEndpointsByType(output.type.scalar, a.high, is_subtraction ? b.low : b.high, sign,
                         output.GetElementCount(), output.high);
  if (is_ieee_compliant && are_lows_in_range && are_highs_in_range) return;
  VisitActiveLanes(output, evaluation.active_mask, [&](size_t i) {
    const bool is_in_range =
        IsInFastPathRange<FloatType>(output.low[i]) && IsInFastPathRange<FloatType>(output.high[i]);
    if (is_ieee_compliant &&
        (is_in_range || (a.low[i] == 0 && a.high[i] == 0 && b.low[i] == 0 && b.high[i] == 0))) {
      return;
    }
    const Interval term = GetInterval(b, i);
    SetInterval(
        output, i,
        AddIntervals(GetInterval(a, i), is_subtraction ? NegateInterval(term) : term, precision));
  });
}

// A hash collision only widens a sum by the rounding error of an operand.
constexpr int kProductHashBits = 24;

size_t HashProductMagnitude(double x) {
  return std::bit_cast<uint64_t>(std::fabs(x)) * 0x9e3779b97f4a7c15u >> (64 - kProductHashBits);
}

// Products are identified by value, which follows them through variables, memory and calls.
void RecordInexactProducts(const Value& a, const Value& b, const Precision& precision,
                           Value& output, EvaluationContext& evaluation) {
  evaluation.inexact_products.resize(size_t{1} << kProductHashBits);
  VisitActiveLanes(output, evaluation.active_mask, [&](size_t i) {
    const Interval unrounded =
        MultiplyIntervalsFusable(GetInterval(a, i), GetInterval(b, i), precision);
    if (unrounded.low == output.low[i] && unrounded.high == output.high[i]) return;
    evaluation.inexact_products[HashProductMagnitude(output.low[i])] = true;
    evaluation.inexact_products[HashProductMagnitude(output.high[i])] = true;
  });
}

// Returns `x`, widened to contain the exact product if it is a rounded one.
Interval IncludeExactProduct(Interval x, Scalar type, const std::vector<bool>& inexact_products) {
  const auto widen_endpoint = [&](double endpoint, double direction) -> double {
    if (!inexact_products[HashProductMagnitude(endpoint)]) return endpoint;
    if (type == Scalar::kDouble) return std::nextafter(endpoint, direction);
    return std::nextafter(static_cast<float>(endpoint), static_cast<float>(direction));
  };
  return {widen_endpoint(x.low, -HUGE_VAL), widen_endpoint(x.high, HUGE_VAL), x.is_specified};
}

// Permits fusion with every product that RecordInexactProducts() has seen.
void AddFloatsFusable(const Value& a, const Value& b, bool is_subtraction,
                      const Precision& precision, Value& output,
                      const EvaluationContext& evaluation) {
  VisitActiveLanes(output, evaluation.active_mask, [&](size_t i) {
    const Interval x =
        IncludeExactProduct(GetInterval(a, i), precision.type, evaluation.inexact_products);
    const Interval y =
        IncludeExactProduct(GetInterval(b, i), precision.type, evaluation.inexact_products);
    SetInterval(output, i, AddIntervals(x, is_subtraction ? NegateInterval(y) : y, precision));
  });
}

// Bit flags for a set of possible truth values.
constexpr uint8_t kFalseCase = 1;
constexpr uint8_t kTrueCase = 2;

uint8_t GetPossibleTruthValues(Interval x, const Precision& precision) {
  const uint8_t relations = GetPossibleRelations(x, Interval::MakePoint(0), precision);
  return ((relations & kRelationEqual) != 0 ? kFalseCase : 0) |
         ((relations & ~kRelationEqual) != 0 ? kTrueCase : 0);
}

// Returns the possible truth values of `a && b` or `a || b`. `short_circuit_case` is the value with
// which either operand determines the result.
uint8_t CombineTruthValues(uint8_t a, uint8_t b, uint8_t short_circuit_case) {
  return ((a | b) & short_circuit_case) | (a & b & ~short_circuit_case);
}

uint8_t GetOperatorRelations(BinaryOperator op) {
  switch (op) {
    case BinaryOperator::kEqual:
      return kRelationEqual;
    case BinaryOperator::kNotEqual:
      return kRelationLess | kRelationGreater | kRelationUnordered;
    case BinaryOperator::kLess:
      return kRelationLess;
    case BinaryOperator::kLessEqual:
      return kRelationLess | kRelationEqual;
    case BinaryOperator::kGreater:
      return kRelationGreater;
    default:
      return kRelationGreater | kRelationEqual;
  }
}

}  // namespace

void EvaluateFloatUnary(clc::UnaryOperator op, const Value& a, Value& output,
                        EvaluationContext& evaluation) {
  const Precision precision = Precision::MakeFormatForType(a.type.scalar, evaluation.float_rules);
  VisitActiveLanes(output, evaluation.active_mask, [&](size_t i) {
    const Interval x = GetInterval(a, i);
    if (op == clc::UnaryOperator::kNot) {
      SetTruthValue(output, i, GetPossibleTruthValues(x, precision), kFalseCase);
    } else {
      SetInterval(output, i,
                  op == clc::UnaryOperator::kMinus
                      ? ApplyDeviceLimitations(NegateInterval(x), precision)
                      : x);
    }
  });
}

void EvaluateFloatBinary(BinaryOperator op, const Value& a, const Value& b, bool is_fusable,
                         Value& output, EvaluationContext& evaluation) {
  using enum BinaryOperator;
  const Precision precision = Precision::MakeFormatForType(a.type.scalar, evaluation.float_rules);
  switch (op) {
    case kAdd:
    case kSubtract:
      if (!evaluation.inexact_products.empty())
        return AddFloatsFusable(a, b, op == kSubtract, precision, output, evaluation);
      if (a.type.scalar == Scalar::kFloat) {
        return AddFloats<float>(a, b, op == kSubtract, output, evaluation);
      }
      return AddFloats<double>(a, b, op == kSubtract, output, evaluation);
    case kMultiply:
    case kDivide:
      VisitActiveLanes(output, evaluation.active_mask, [&](size_t i) {
        const Interval x = GetInterval(a, i);
        const Interval y = GetInterval(b, i);
        SetInterval(output, i,
                    op == kDivide ? DivideIntervals(x, y, precision, evaluation.float_rules)
                    : is_fusable  ? MultiplyIntervalsFusable(x, y, precision)
                                  : MultiplyIntervals(x, y, precision));
      });
      if (op == kMultiply && !is_fusable && evaluation.leniency.UseLeniency(Leniency::kFusion))
        RecordInexactProducts(a, b, precision, output, evaluation);
      return;
    case kLogicalAnd:
    case kLogicalOr:
      return VisitActiveLanes(output, evaluation.active_mask, [&](size_t i) {
        const uint8_t x = GetPossibleTruthValues(GetInterval(a, i), precision);
        const uint8_t y = GetPossibleTruthValues(GetInterval(b, i), precision);
        SetTruthValue(output, i,
                      CombineTruthValues(x, y, op == kLogicalOr ? kTrueCase : kFalseCase),
                      kTrueCase);
      });
    default:
      return CompareFloats(a, b, GetOperatorRelations(op), output, evaluation);
  }
}

}  // namespace clobber
