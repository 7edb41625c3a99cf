#include "reference/values/paired_functions.h"

#include <gtest/gtest.h>

#include "reference/values/testing.h"

namespace clobber {
namespace {

// Each case lists the function name, its operands, the returned value and the stored value.
TEST(PairedFunctions, MatchSpecifiedResults) {
  constexpr absl::string_view kTestCases[] = {
      "fract float4:2.25,-2.25,-0x1p-60,nan 0x1p-2,0x1.8p-1,0x1.fffffep-1,nan 2,-3,-1,nan",
      "fract double4:0,-0,inf,-inf 0,-0,0,-0 0,-0,inf,-inf",
      "modf float4:-2.5,-3,-inf,nan -0x1p-1,-0,-0,nan -2,-3,-inf,nan",
      "sincos float2:-0,inf -0,nan 1,nan",
      "frexp float4:-8,0,inf,nan -0x1p-1,0,inf,nan 4,0,0,0",
      "frexp float2:0x1p-149,1..2 0x1p-1,? -148,?",
      "remquo float4:7,-5,1,1000 float4:2,2,0,1 -1,-1,nan,0 4,-2,0,?",
      "lgamma_r float4:3,-0.5,-1.5,-2 0x1.5ee43p-1..0x1.66e42ep-1,?,?,? 1,-1,1,0",
  };
  for (const absl::string_view test_case : kTestCases) {
    const std::vector<absl::string_view> tokens = absl::StrSplit(test_case, ' ');
    const clc::DualResultFunction function = ParseEnum<clc::DualResultFunction>(tokens[0]).value();
    TestValueFactory values;
    std::vector<Value> operands;
    for (size_t i = 1; i + 2 < tokens.size(); ++i) operands.push_back(values.ParseValue(tokens[i]));
    const ValueType type = operands[0].type;
    Value output = values.MakeValue(type);
    Value stored_output = values.MakeValue(
        {function >= clc::DualResultFunction::kFrexp ? Scalar::kInt : type.scalar, type.width});
    EvaluationContext evaluation{.float_rules = {.has_float_subnormals = true},
                                 .active_mask = GetAllActiveMask()};
    EvaluatePairedFunction(function, operands, output, stored_output, evaluation);
    EXPECT_EQ(FormatLanes(output), tokens[tokens.size() - 2]) << test_case;
    EXPECT_EQ(FormatLanes(stored_output), tokens.back()) << test_case;
  }
}

}  // namespace
}  // namespace clobber
