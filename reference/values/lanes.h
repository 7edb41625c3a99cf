// Helpers shared by the operations on values: lane accessors and error reporting.
#ifndef CLOBBER_REFERENCE_VALUES_LANES_H_
#define CLOBBER_REFERENCE_VALUES_LANES_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "reference/bytes.h"
#include "reference/values/interval.h"
#include "reference/values/value.h"

namespace clobber {

// Represents any signed or unsigned OpenCL C integer, and the sum of two, without overflow.
using WideInteger = __int128;

constexpr WideInteger WidenInteger(uint64_t bits, Scalar type) {
  return IsSignedInteger(type) ? WideInteger{static_cast<int64_t>(bits)} : WideInteger{bits};
}
constexpr bool IsRepresentable(WideInteger x, Scalar type) {
  return x >= WidenInteger(GetMinValue(type), type) && x <= WidenInteger(GetMaxValue(type), type);
}
constexpr WideInteger SaturateInteger(WideInteger x, Scalar type) {
  return IsRepresentable(x, type)
             ? x
             : WidenInteger(x < 0 ? GetMinValue(type) : GetMaxValue(type), type);
}

// Equivalent to ExtendBits() for a fixed type, but avoids shifts that SIMD units do not support.
class IntegerWrapper {
 public:
  explicit IntegerWrapper(Scalar type)
      : mask_(~uint64_t{0} >> (64 - GetBitWidth(type))), sign_bit_(GetMinValue(type) & mask_) {}
  uint64_t operator()(uint64_t bits) const { return ((bits & mask_) ^ sign_bit_) - sign_bit_; }

 private:
  uint64_t mask_;
  uint64_t sign_bit_;
};

// Calls `visitor` with the index of each lane of each active work-item, and marks the other lanes
// of `output` unspecified. For operations that are too expensive to run on inactive lanes.
template <class Visitor>
void VisitActiveLanes(Value& output, const uint8_t* active_mask, Visitor visitor) {
  for (size_t lane_offset = 0; lane_offset < output.GetElementCount();
       lane_offset += output.item_count) {
    for (size_t item_index = 0; item_index < output.item_count; ++item_index) {
      if (active_mask[item_index]) {
        visitor(lane_offset + item_index);
      } else {
        output.definedness[lane_offset + item_index] = Definedness::kUnspecified;
      }
    }
  }
}

// Returns true if `predicate` is true for the index of any lane of an active work-item.
template <class Predicate>
bool HasMatchingActiveLane(const Value& value, const uint8_t* active_mask, Predicate predicate) {
  for (size_t lane_offset = 0; lane_offset < value.GetElementCount();
       lane_offset += value.item_count) {
    for (size_t item_index = 0; item_index < value.item_count; ++item_index) {
      if (active_mask[item_index] && predicate(lane_offset + item_index)) return true;
    }
  }
  return false;
}

inline Interval GetInterval(const Value& value, size_t lane_index) {
  return {value.low[lane_index], value.high[lane_index],
          value.definedness[lane_index] == Definedness::kKnown};
}
inline void SetInterval(Value& output, size_t lane_index, const Interval& x) {
  output.definedness[lane_index] = x.is_specified ? Definedness::kKnown : Definedness::kUnspecified;
  output.low[lane_index] = x.low;
  output.high[lane_index] = x.high;
}

// nullopt denotes an unspecified value. SetInteger() wraps `x` to the type of `output`.
inline std::optional<WideInteger> GetInteger(const Value& value, size_t lane_index) {
  if (value.definedness[lane_index] != Definedness::kKnown) return std::nullopt;
  return WidenInteger(value.bits[lane_index], value.type.scalar);
}
inline void SetInteger(Value& output, size_t lane_index, std::optional<WideInteger> x) {
  output.definedness[lane_index] = x ? Definedness::kKnown : Definedness::kUnspecified;
  output.bits[lane_index] = ExtendBits(static_cast<uint64_t>(x.value_or(0)), output.type.scalar);
}

// The bit pattern of a lane of any type; nullopt unless it is known exactly.
std::optional<uint64_t> GetEncoding(const Value& value, size_t lane_index);
void SetEncoding(Value& output, size_t lane_index, std::optional<uint64_t> bits);

// The Bound that memory uses for a floating-point `type`, and the interval that `element` holds.
constexpr BoundsEncoding GetBoundKind(Scalar type) {
  return type == Scalar::kFloat  ? BoundsEncoding::kFloat
         : type == Scalar::kHalf ? BoundsEncoding::kHalf
                                 : BoundsEncoding::kDouble;
}
Interval ConvertElementToInterval(const Element& element, Scalar type);

// `source` must have the scalar type of `output`.
void CopyLane(const Value& source, size_t source_lane_index, Value& output, size_t lane_index);

// 1 in a scalar, -1 in a vector. [Relational Operators]
constexpr uint64_t GetTrueValue(ValueType type) { return type.width == 1 ? 1 : ~uint64_t{0}; }

// Sets the lane to true if all `possible_cases` are in `true_cases`, to false if none are, and to
// unspecified otherwise.
inline void SetTruthValue(Value& output, size_t lane_index, uint8_t possible_cases,
                          uint8_t true_cases) {
  const bool can_be_true = (possible_cases & true_cases) != 0;
  output.definedness[lane_index] = can_be_true && (possible_cases & ~true_cases) != 0
                                       ? Definedness::kUnspecified
                                       : Definedness::kKnown;
  output.bits[lane_index] = can_be_true ? GetTrueValue(output.type) : 0;
}

// Sets each lane of `output` to whether the relation of `a` to `b` is one of `true_relations`.
void CompareFloats(const Value& a, const Value& b, uint8_t true_relations, Value& output,
                   const EvaluationContext& evaluation);

// Stores `message` and `section` in `evaluation` if an active lane of `output` is kUndefined.
void ReportUndefinedLanes(const Value& output, const char* message, const char* section,
                          EvaluationContext& evaluation);

// Adds a feature of `operation` for each kind of special float in the active lanes of `operands`.
void RecordSpecialFloatFeatures(absl::string_view operation, absl::Span<const Value> operands,
                                EvaluationContext& evaluation);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_VALUES_LANES_H_
