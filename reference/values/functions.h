// The built-in function implementations, by family. EvaluateCall() selects one by family and name.
#ifndef CLOBBER_REFERENCE_VALUES_FUNCTIONS_H_
#define CLOBBER_REFERENCE_VALUES_FUNCTIONS_H_

#include <functional>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "clc/operations.h"
#include "reference/values/value.h"

namespace clobber {

struct BuiltinInvocation {
  const clc::PureCall& resolved_call;
  absl::Span<const Value> arguments;
  Value& output;
  EvaluationContext& evaluation;
};

struct BuiltinImplementation {
  absl::string_view name;
  std::function<void(const BuiltinInvocation&)> evaluate_call;
};

std::vector<BuiltinImplementation> GetConversionFunctions();
std::vector<BuiltinImplementation> GetReinterpretationFunctions();
std::vector<BuiltinImplementation> GetIntegerFunctions();
std::vector<BuiltinImplementation> GetCommonFunctions();
std::vector<BuiltinImplementation> GetRelationalFunctions();
std::vector<BuiltinImplementation> GetGeometricFunctions();
std::vector<BuiltinImplementation> GetMathFunctions();
std::vector<BuiltinImplementation> GetShuffleFunctions();

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_VALUES_FUNCTIONS_H_
