// [Relational Functions; Miscellaneous Vector Functions]
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "reference/values/evaluate.h"
#include "reference/values/formula.h"
#include "reference/values/functions.h"
#include "reference/values/lanes.h"

namespace clobber {
namespace {

BuiltinImplementation MakeComparison(absl::string_view name, uint8_t true_relations) {
  return {name, [true_relations](const BuiltinInvocation& call) {
            CompareFloats(call.arguments[0], call.arguments[1], true_relations, call.output,
                          call.evaluation);
          }};
}

// Bit flags for the possible classes and the possible signs of a float.
enum FloatClassCase : uint8_t {
  kNanCase = 1,
  kInfiniteCase = 2,
  kNormalCase = 4,
  kSubnormalOrZeroCase = 8
};
enum SignCase : uint8_t { kNegativeCase = 1, kPositiveCase = 2 };

uint8_t GetPossibleClasses(Interval x, const Precision& precision) {
  if (x.IsNan()) return kNanCase;
  const double min_normal = precision.GetMinNormal();
  const bool is_only_infinite = std::isinf(x.low) && x.low == x.high;
  return (std::isinf(x.GetMagnitude()) ? kInfiniteCase : 0) |
         (x.GetMagnitude() >= min_normal && !is_only_infinite ? kNormalCase : 0) |
         (x.low < min_normal && x.high > -min_normal ? kSubnormalOrZeroCase : 0);
}

uint8_t GetPossibleSigns(Interval x, const Precision&) {
  if (x.IsNan()) return kNegativeCase | kPositiveCase;
  return (std::signbit(x.low) ? kNegativeCase : 0) | (std::signbit(x.high) ? 0 : kPositiveCase);
}

BuiltinImplementation MakeFloatClassifier(absl::string_view name,
                                          uint8_t (*get_possible_cases)(Interval, const Precision&),
                                          uint8_t true_cases) {
  return {name, [=](const BuiltinInvocation& call) {
            const Value& a = call.arguments[0];
            const Precision precision =
                Precision::MakeFormatForType(a.type.scalar, call.evaluation.float_rules);
            VisitActiveLanes(call.output, call.evaluation.active_mask, [&](size_t i) {
              const Interval x = ApplyDeviceLimitations(GetInterval(a, i), precision);
              SetTruthValue(call.output, i,
                            x.is_specified ? get_possible_cases(x, precision) : 0xff, true_cases);
            });
          }};
}

// Implements any and all. A lane whose most significant bit equals `short_circuit_bit` makes that
// the result.
BuiltinImplementation MakeSignBitReduction(absl::string_view name, bool short_circuit_bit) {
  return {name, [short_circuit_bit](const BuiltinInvocation& call) {
            const Value& a = call.arguments[0];
            VisitActiveLanes(call.output, call.evaluation.active_mask, [&](size_t item_index) {
              bool is_decided = false;
              for (size_t i = item_index; i < a.GetElementCount(); i += a.item_count) {
                const std::optional<WideInteger> lane_value = GetInteger(a, i);
                if (!lane_value) return SetInteger(call.output, item_index, std::nullopt);
                is_decided = is_decided || (*lane_value < 0) == short_circuit_bit;
              }
              SetInteger(call.output, item_index, is_decided == short_circuit_bit ? 1 : 0);
            });
          }};
}

void EvaluateBitSelect(const BuiltinInvocation& call) {
  VisitActiveLanes(call.output, call.evaluation.active_mask, [&](size_t i) {
    const std::optional<uint64_t> a = GetEncoding(call.arguments[0], i);
    const std::optional<uint64_t> b = GetEncoding(call.arguments[1], i);
    const std::optional<uint64_t> c = GetEncoding(call.arguments[2], i);
    SetEncoding(call.output, i, a && b && c ? std::optional((*a & ~*c) | (*b & *c)) : std::nullopt);
  });
}

void EvaluateSelectFunction(const BuiltinInvocation& call) {
  const Value& condition = call.arguments[2];
  if (condition.type.width > 1) {
    return EvaluateSelect(condition, call.arguments[1], call.arguments[0], call.output);
  }
  VisitActiveLanes(call.output, call.evaluation.active_mask, [&](size_t i) {
    CopyLane(call.arguments[condition.bits[i] != 0 ? 1 : 0], i, call.output, i);
    call.output.definedness[i] = std::max(call.output.definedness[i], condition.definedness[i]);
  });
}

void ShuffleLanes(const BuiltinInvocation& call) {
  const Value& mask = call.arguments.back();
  const size_t width = call.arguments[0].type.width;
  const size_t source_lane_count = width * (call.arguments.size() - 1);
  VisitActiveLanes(call.output, call.evaluation.active_mask, [&](size_t i) {
    const size_t source_lane_index = mask.bits[i] % source_lane_count;
    CopyLane(call.arguments[source_lane_index / width],
             source_lane_index % width * mask.item_count + i % mask.item_count, call.output, i);
    call.output.definedness[i] = std::max(call.output.definedness[i], mask.definedness[i]);
  });
}

}  // namespace

std::vector<BuiltinImplementation> GetRelationalFunctions() {
  return {
      MakeComparison("isequal", kRelationEqual),
      MakeComparison("isnotequal", kRelationLess | kRelationGreater | kRelationUnordered),
      MakeComparison("isgreater", kRelationGreater),
      MakeComparison("isgreaterequal", kRelationGreater | kRelationEqual),
      MakeComparison("isless", kRelationLess),
      MakeComparison("islessequal", kRelationLess | kRelationEqual),
      MakeComparison("islessgreater", kRelationLess | kRelationGreater),
      MakeComparison("isordered", kRelationLess | kRelationEqual | kRelationGreater),
      MakeComparison("isunordered", kRelationUnordered),
      MakeFloatClassifier("isfinite", GetPossibleClasses, kNormalCase | kSubnormalOrZeroCase),
      MakeFloatClassifier("isinf", GetPossibleClasses, kInfiniteCase),
      MakeFloatClassifier("isnan", GetPossibleClasses, kNanCase),
      MakeFloatClassifier("isnormal", GetPossibleClasses, kNormalCase),
      MakeFloatClassifier("signbit", GetPossibleSigns, kNegativeCase),
      MakeSignBitReduction("any", true),
      MakeSignBitReduction("all", false),
      {"bitselect", EvaluateBitSelect},
      {"select", EvaluateSelectFunction},
  };
}

std::vector<BuiltinImplementation> GetShuffleFunctions() {
  return {{"shuffle", ShuffleLanes}, {"shuffle2", ShuffleLanes}};
}

}  // namespace clobber
