#include "reference/values/lanes.h"

#include <cmath>

#include "reference/values/formula.h"
#include "scenario/data.h"

namespace clobber {

std::optional<uint64_t> GetEncoding(const Value& value, size_t lane_index) {
  if (value.definedness[lane_index] != Definedness::kKnown) return std::nullopt;
  if (!IsFloat(value.type.scalar)) return value.bits[lane_index];
  if (!GetInterval(value, lane_index).IsPoint()) return std::nullopt;
  return EncodeFloat(value.type.scalar, value.low[lane_index]);
}

void SetEncoding(Value& output, size_t lane_index, std::optional<uint64_t> bits) {
  if (!IsFloat(output.type.scalar)) return SetInteger(output, lane_index, bits);
  SetInterval(output, lane_index,
              bits ? DecodeInterval(*bits, output.type.scalar) : Interval::MakeUnspecified());
}

Interval ConvertElementToInterval(const Element& element, Scalar type) {
  if (element.kind == Element::Kind::kExact) return DecodeInterval(element.low, type);
  if (element.kind == Element::Kind::kUnspecified || element.encoding != GetBoundKind(type)) {
    return Interval::MakeUnspecified();
  }
  return {DecodeInterval(element.low, type).low, DecodeInterval(element.high, type).low};
}

void CopyLane(const Value& source, size_t source_lane_index, Value& output, size_t lane_index) {
  output.definedness[lane_index] = source.definedness[source_lane_index];
  if (IsFloat(output.type.scalar)) {
    output.low[lane_index] = source.low[source_lane_index];
    output.high[lane_index] = source.high[source_lane_index];
  } else {
    output.bits[lane_index] = source.bits[source_lane_index];
  }
}

void CompareFloats(const Value& a, const Value& b, uint8_t true_relations, Value& output,
                   const EvaluationContext& evaluation) {
  const Precision precision = Precision::MakeFormatForType(a.type.scalar, evaluation.float_rules);
  VisitActiveLanes(output, evaluation.active_mask, [&](size_t i) {
    SetTruthValue(output, i, GetPossibleRelations(GetInterval(a, i), GetInterval(b, i), precision),
                  true_relations);
  });
}

void ReportUndefinedLanes(const Value& output, const char* message, const char* section,
                          EvaluationContext& evaluation) {
  const auto is_undefined = [&](size_t i) {
    return output.definedness[i] == Definedness::kUndefined;
  };
  if (!HasMatchingActiveLane(output, evaluation.active_mask, is_undefined)) return;
  evaluation.undefined_message = message;
  evaluation.section = section;
}

void RecordSpecialFloatFeatures(absl::string_view operation, absl::Span<const Value> operands,
                                EvaluationContext& evaluation) {
  if (evaluation.features == nullptr) return;
  for (const Value& operand : operands) {
    if (!IsFloat(operand.type.scalar)) continue;
    const auto record_feature = [&](Name kind, auto predicate) {
      const auto matches_lane = [&](size_t i) {
        return operand.definedness[i] == Definedness::kKnown && predicate(operand.low[i]) &&
               predicate(operand.high[i]);
      };
      if (HasMatchingActiveLane(operand, evaluation.active_mask, matches_lane)) {
        evaluation.features->AddFeature(Name(operation), kind);
      }
    };
    const double min_normal = Precision{.type = operand.type.scalar}.GetMinNormal();
    record_feature("NaN"_name, [](double x) { return std::isnan(x); });
    record_feature("infinity"_name, [](double x) { return std::isinf(x); });
    record_feature("subnormal"_name, [=](double x) { return x != 0 && std::fabs(x) < min_normal; });
  }
}

}  // namespace clobber
