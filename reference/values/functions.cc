#include "reference/values/functions.h"

#include <algorithm>

#include "reference/values/evaluate.h"
#include "reference/values/lanes.h"

namespace clobber {
namespace {

// Returns the implementations in the order of clc::GetPureFunctions().
std::vector<BuiltinImplementation> BuildImplementationTable() {
  // In the order of clc::FunctionFamily.
  const std::vector<BuiltinImplementation> families[] = {
      GetIntegerFunctions(),    GetCommonFunctions(),
      GetRelationalFunctions(), GetGeometricFunctions(),
      GetMathFunctions(),       GetShuffleFunctions(),
      GetConversionFunctions(), GetReinterpretationFunctions()};
  std::vector<BuiltinImplementation> table;
  for (const clc::PureFunction& function : clc::GetPureFunctions()) {
    const auto& family = families[static_cast<size_t>(function.family)];
    const auto match = std::ranges::find(family, function.name, &BuiltinImplementation::name);
    table.push_back(family.at(match - family.begin()));
  }
  return table;
}

}  // namespace

void EvaluateCall(const clc::PureCall& call, absl::Span<const Value> arguments, Value& output,
                  EvaluationContext& evaluation) {
  static const std::vector<BuiltinImplementation> implementations = BuildImplementationTable();
  implementations[call.function - clc::GetPureFunctions().data()].evaluate_call(
      {call, arguments, output, evaluation});
  if (call.function->family < clc::FunctionFamily::kShuffle) {
    RecordSpecialFloatFeatures(call.function->name, arguments, evaluation);
  }
}

}  // namespace clobber
