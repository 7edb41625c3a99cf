#include "reduce/reduce_data.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "reduce/scenario_edits.h"
#include "scenario/fields.h"
#include "scenario/layout.h"

namespace clobber {
namespace {

using ElementBits = std::vector<uint64_t>;

// Returns at least as many elements as `statement` consumes. The count is a power of two, so
// repeating either half keeps each of its values at the same index.
ElementBits GenerateElements(const Statement& statement, const Data& data, Scalar type) {
  constexpr uint64_t kMaxBytes = 64 << 10;
  uint64_t size = GetArguments(statement) ? 256 : statement.IsCommand<FillImage>() ? 16 : 4096;
  if (const auto* buffer = statement.GetCommand<DeclareBuffer>()) size = buffer->size;
  if (const auto* image = statement.GetCommand<DeclareImage>())
    size = MakeStorageRegion(*image).GetEndOffset();
  size = std::bit_ceil(std::clamp<uint64_t>(size, GetSize(type), kMaxBytes));
  const std::vector<uint8_t> bytes = data.GenerateBytes(size);
  ElementBits values(size / GetSize(type));
  for (size_t i = 0; i < values.size(); ++i) {
    std::memcpy(&values[i], &bytes[i * GetSize(type)], GetSize(type));
  }
  return values;
}

void ReduceDataField(ReductionOracle& oracle, size_t statement_index, size_t data_index) {
  constexpr size_t kMaxValues = 16;
  Scenario candidate = oracle.GetBestScenario();
  Data& data = *CollectDataFields(candidate.statements[statement_index])[data_index];
  if (data == Data()) {
    // The default data is not a simple value when used as a color or coordinate.
    data = Data::MakeLiteral(Scalar::kUchar, {0});
    oracle.TryAcceptWithoutExtraFeatures(candidate, 1);
    return;
  }
  const Scalar type = data.GetDisplayType();
  const auto reproduces_with_values = [&](const ElementBits& values) {
    data = Data::MakeLiteral(type, values);
    return oracle.TestCandidate(candidate).has_value();
  };
  const bool is_short_literal =
      data.kind == Data::Kind::kLiteral && data.values.size() <= kMaxValues;
  ElementBits values = is_short_literal
                           ? ElementBits(data.values.begin(), data.values.end())
                           : GenerateElements(candidate.statements[statement_index], data, type);
  while (values.size() % 2 == 0) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    const ElementBits first_half(values.begin(), middle);
    const ElementBits second_half(middle, values.end());
    if (!reproduces_with_values(first_half) && !reproduces_with_values(second_half)) break;
    values.assign(data.values.begin(), data.values.end());
  }
  if (values.size() > kMaxValues) return;
  if (const auto sufficient_value = std::ranges::find_if(
          values, [&](uint64_t value) { return reproduces_with_values({value}); });
      sufficient_value != values.end()) {
    values = {*sufficient_value};
  }
  const uint64_t unit_value = IsFloat(type) ? EncodeFloat(type, 1) : 1;
  for (uint64_t& value : values) {
    const uint64_t original_value = value;
    for (const uint64_t simple_value : {uint64_t{0}, unit_value, original_value}) {
      value = simple_value;
      if (simple_value == original_value || reproduces_with_values(values)) break;
    }
  }
  data = Data::MakeLiteral(type, values);
  oracle.TryAcceptCandidate(candidate);
}

bool ReduceSelectedData(ReductionOracle& oracle, bool (*is_selected)(const Statement&)) {
  Scenario original_scenario = oracle.GetBestScenario();
  for (size_t statement_index = 0;
       statement_index < original_scenario.statements.size() && !oracle.IsTimeExpired();
       ++statement_index) {
    const size_t data_count =
        is_selected(original_scenario.statements[statement_index])
            ? CollectDataFields(original_scenario.statements[statement_index]).size()
            : 0;
    for (size_t data_index = 0; data_index < data_count; ++data_index)
      ReduceDataField(oracle, statement_index, data_index);
  }
  return oracle.GetBestScenario() != original_scenario;
}

}  // namespace

bool ReduceData(ReductionOracle& oracle) {
  return ReduceSelectedData(oracle, [](const Statement&) { return true; });
}

bool ReduceInputData(ReductionOracle& oracle) {
  return ReduceSelectedData(oracle, [](const Statement& statement) {
    return statement.IsCommand<DeclareBuffer>() || GetArguments(statement);
  });
}

}  // namespace clobber
