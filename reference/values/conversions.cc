// Casts, convert_ and as_. [Explicit Conversions]
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include "reference/values/evaluate.h"
#include "reference/values/functions.h"
#include "reference/values/lanes.h"

namespace clobber {
namespace {

using clc::Rounding;

enum class OverflowMode : uint8_t { kDefault, kSaturate };

// The result wraps. A signed result that is out of range is implementation-defined. [C99 6.3.1.3]
void ConvertIntegerToInteger(const Value& operand, Value& output, EvaluationContext& evaluation) {
  const Scalar target_type = output.type.scalar;
  const size_t element_count = output.GetElementCount();
  const IntegerWrapper wrap_integer(target_type);
  // ulong is the only type whose bit 63 is not a sign bit.
  const uint64_t unsigned_top_bit = operand.type.scalar == Scalar::kUlong ? uint64_t{1} << 63 : 0;
  const uint64_t* const source_bits = operand.bits;
  uint64_t* __restrict const result = output.bits;
  uint64_t lost_bits = 0;
  for (size_t i = 0; i < element_count; ++i) {
    result[i] = wrap_integer(source_bits[i]);
    lost_bits |= (result[i] ^ source_bits[i]) | (source_bits[i] & unsigned_top_bit);
  }
  std::copy_n(operand.definedness, element_count, output.definedness);
  if (lost_bits == 0 || !IsSignedInteger(target_type)) return;
  VisitActiveLanes(output, evaluation.active_mask, [&](size_t i) {
    const std::optional<WideInteger> x = GetInteger(operand, i);
    if (x && !IsRepresentable(*x, target_type) &&
        evaluation.leniency.UseLeniency(Leniency::kSignedNarrowing))
      output.definedness[i] = Definedness::kUnspecified;
  });
}

// The result is clamped to [-2^65, 2^65], which exceeds the range of every integer type.
WideInteger RoundToInteger(double x, Rounding rounding) {
  const double rounded_value = rounding == Rounding::kNearest ? std::nearbyint(x)
                               : rounding == Rounding::kUp    ? std::ceil(x)
                               : rounding == Rounding::kDown  ? std::floor(x)
                                                              : x;
  if (std::fabs(rounded_value) < 0x1p63) return static_cast<int64_t>(rounded_value);
  return static_cast<WideInteger>(std::clamp(rounded_value, -0x1p65, 0x1p65));
}

// [Out-of-Range Behavior and Saturated Conversions]
std::optional<WideInteger> ConvertFloatToInteger(Interval x, Scalar target_type, Rounding rounding,
                                                 OverflowMode overflow_mode,
                                                 LeniencyState& leniency) {
  const bool should_saturate = overflow_mode == OverflowMode::kSaturate;
  if (!x.is_specified || (x.IsNan() && !should_saturate)) return std::nullopt;
  if (x.IsNan() && leniency.UseLeniency(Leniency::kSaturatedNan)) return std::nullopt;
  if (x.IsNan()) return 0;
  const WideInteger low = RoundToInteger(x.low, rounding);
  const WideInteger high = RoundToInteger(x.high, rounding);
  if (SaturateInteger(low, target_type) != SaturateInteger(high, target_type)) return std::nullopt;
  if (!should_saturate &&
      !(IsRepresentable(low, target_type) && IsRepresentable(high, target_type)))
    return std::nullopt;
  return SaturateInteger(low, target_type);
}

ExactInterval GetExactValue(const Value& operand, size_t lane_index, const Precision& precision) {
  if (IsFloat(operand.type.scalar)) {
    const Interval x = ApplyDeviceLimitations(GetInterval(operand, lane_index), precision);
    return {x.low, x.high, x.is_specified};
  }
  if (operand.definedness[lane_index] != Definedness::kKnown)
    return ExactInterval::MakeUnspecified();
  const uint64_t bits = operand.bits[lane_index];
  return ExactInterval::MakePoint(IsSignedInteger(operand.type.scalar)
                                      ? static_cast<Real>(static_cast<int64_t>(bits))
                                      : static_cast<Real>(bits));
}

void ConvertLanes(const Value& operand, Rounding rounding, OverflowMode overflow_mode,
                  Value& output, EvaluationContext& evaluation) {
  const Scalar source_type = operand.type.scalar;
  const Scalar target_type = output.type.scalar;
  if (!IsFloat(source_type) && !IsFloat(target_type) && overflow_mode == OverflowMode::kDefault) {
    return ConvertIntegerToInteger(operand, output, evaluation);
  }
  const Precision source_precision =
      Precision::MakeFormatForType(source_type, evaluation.float_rules);
  const Precision target_precision =
      Precision::MakeFormatForType(target_type, evaluation.float_rules);
  VisitActiveLanes(output, evaluation.active_mask, [&](size_t i) {
    if (IsFloat(target_type)) {
      SetInterval(
          output, i,
          RoundInterval(GetExactValue(operand, i, source_precision), target_precision, rounding));
    } else if (IsFloat(source_type)) {
      const Interval x = ApplyDeviceLimitations(GetInterval(operand, i), source_precision);
      SetInteger(
          output, i,
          ConvertFloatToInteger(x, target_type, rounding, overflow_mode, evaluation.leniency));
    } else {
      const std::optional<WideInteger> x = GetInteger(operand, i);
      SetInteger(output, i, x ? std::optional(SaturateInteger(*x, target_type)) : std::nullopt);
    }
  });
}

void EvaluateConvertFunction(const BuiltinInvocation& call) {
  const bool should_saturate = call.resolved_call.is_saturating;
  ConvertLanes(call.arguments[0], call.resolved_call.rounding,
               should_saturate ? OverflowMode::kSaturate : OverflowMode::kDefault, call.output,
               call.evaluation);
  RecordSpecialFloatFeatures(should_saturate ? "convert_sat" : "convert", call.arguments,
                             call.evaluation);
}

// Returns the bytes at the position of `output`'s lane `lane_index` in a little-endian `operand`,
// or nullopt if one is unspecified or is the padding of a 3-lane vector.
std::optional<uint64_t> GatherLaneBytes(const Value& operand, const Value& output,
                                        size_t lane_index) {
  const size_t source_size = GetSize(operand.type.scalar);
  const size_t target_size = GetSize(output.type.scalar);
  const size_t first_offset = lane_index / output.item_count * target_size;
  uint64_t bits = 0;
  for (size_t offset = 0; offset < target_size; offset += source_size) {
    const size_t source_lane = (first_offset + offset) / source_size;
    if (std::cmp_greater_equal(source_lane, +operand.type.width)) return std::nullopt;
    const std::optional<uint64_t> source_bits =
        GetEncoding(operand, source_lane * operand.item_count + lane_index % output.item_count);
    if (!source_bits) return std::nullopt;
    const uint64_t unsigned_bits = ExtendBits(*source_bits, GetIntegerType(source_size, false));
    bits |= unsigned_bits >> 8 * (first_offset % source_size) << 8 * offset;
  }
  return ExtendBits(bits, GetIntegerType(target_size, false));
}

// A change in lane count is implementation-defined, except from 4 to 3. [Reinterpreting Types Using
// as_type() and as_typen()]
void ReinterpretBits(const BuiltinInvocation& call) {
  const Value& operand = call.arguments[0];
  Value& output = call.output;
  const bool is_defined = operand.type.width == output.type.width ||
                          (operand.type.width == 4 && output.type.width == 3);
  const bool is_specified =
      is_defined || !call.evaluation.leniency.UseLeniency(Leniency::kLaneReinterpretation);
  VisitActiveLanes(output, call.evaluation.active_mask, [&](size_t i) {
    if (is_defined && operand.type.scalar == output.type.scalar)
      return CopyLane(operand, i, output, i);
    SetEncoding(output, i,
                is_defined     ? GetEncoding(operand, i)
                : is_specified ? GatherLaneBytes(operand, output, i)
                               : std::nullopt);
  });
}

}  // namespace

void EvaluateCast(const Value& operand, Rounding rounding, Value& output,
                  EvaluationContext& evaluation) {
  ConvertLanes(operand, rounding, OverflowMode::kDefault, output, evaluation);
}

std::vector<BuiltinImplementation> GetConversionFunctions() {
  return {{"convert_", EvaluateConvertFunction}};
}

std::vector<BuiltinImplementation> GetReinterpretationFunctions() {
  return {{"as_", ReinterpretBits}};
}

}  // namespace clobber
