#include "reference/values/evaluate.h"

#include <gtest/gtest.h>

#include <cfloat>
#include <random>

#include "reference/values/testing.h"

namespace clobber {
namespace {

// Applies the operator or function `name` to `operands`. "*+" denotes a product that may be fused.
Value EvaluateOperation(absl::string_view name, const std::vector<Value>& operands,
                        TestValueFactory& values, EvaluationContext& evaluation) {
  std::vector<ValueType> types;
  types.reserve(operands.size());
  for (const Value& operand : operands) types.push_back(operand.type);
  if (const auto call = clc::ResolvePureCall(name, types)) {
    Value output = values.MakeValue(call->value().result);
    EvaluateCall(call->value(), operands, output, evaluation);
    return output;
  }
  if (operands.size() == 1) {
    Value output =
        values.MakeValue(name == "!" ? clc::GetComparisonResultType(types[0]) : types[0]);
    EvaluateUnaryOperator(ParseEnum<clc::UnaryOperator>(name).value(), operands[0], output,
                          evaluation);
    return output;
  }
  const auto op = ParseEnum<clc::BinaryOperator>(name == "*+" ? "*" : name).value();
  Value output = values.MakeValue(
      op >= clc::BinaryOperator::kEqual ? clc::GetComparisonResultType(types[0]) : types[0]);
  EvaluateBinaryOperator(op, operands[0], operands[1], name == "*+", output, evaluation);
  return output;
}

// Each row is "OPERATION OPERAND... -> LANES".
void ExpectResults(std::initializer_list<absl::string_view> rows,
                   FloatRules float_rules = {.has_float_subnormals = true}) {
  for (const absl::string_view row : rows) {
    const std::vector<absl::string_view> tokens = absl::StrSplit(row, ' ');
    TestValueFactory values;
    std::vector<Value> operands;
    for (size_t i = 1; i + 2 < tokens.size(); ++i) operands.push_back(values.ParseValue(tokens[i]));
    EvaluationContext evaluation{.float_rules = float_rules, .active_mask = GetAllActiveMask()};
    EXPECT_EQ(FormatLanes(EvaluateOperation(tokens[0], operands, values, evaluation)),
              tokens.back())
        << row;
    EXPECT_EQ(evaluation.undefined_message != nullptr,
              absl::StrContains(tokens.back(), "undefined"))
        << row;
  }
}

TEST(Evaluate, ComputesIntegerOperators) {
  ExpectResults({
      "+ uint:0xffffffff uint:2 -> 1",
      "+ int:0x7fffffff int:1 -> undefined",
      "+ char2:127,126 char2:1,1 -> undefined,127",
      "+ long:0x7fffffffffffffff long:1 -> undefined",
      "+ int2:?,? int2:0,1 -> ?,undefined",
      "+ uint:? uint:1 -> ?",
      "- long:-2 long:0x7fffffffffffffff -> undefined",
      "- int2:-1,0 int2:?,? -> ?,undefined",
      "* int2:?,? int2:1,-1 -> ?,undefined",
      "* long:0x100000000 long:-0x80000000 -> -9223372036854775808",
      "* ushort2:65535,2 ushort2:65535,3 -> 1,6",
      "- int2:-0x80000000,5 -> undefined,-5",
      "- uchar2:1,0 -> 255,0",
      "~ uchar2:1,0 -> 254,255",
      "! long:0 -> 1",
      "! uchar2:0,3 -> -1,0",
      "/ int4:7,-7,1,-0x80000000 int4:2,2,0,-1 -> 3,-3,?,?",
      "% int3:-7,1,-0x80000000 int3:2,0,-1 -> -1,undefined,undefined",
      "/ ulong:-1 ulong:-1 -> 1",
      "<< uint:1 long:33 -> 2",
      "<< uchar2:1,255 char2:9,-1 -> 2,128",
      "<< int3:1,1,-1 int3:30,31,0 -> 1073741824,-2147483648,-1",
      ">> char2:-128,64 char2:15,6 -> -1,1",
      ">> ulong:-1 int:63 -> 1",
      "< ulong:-1 ulong:1 -> 0",
      "< long:-1 long:1 -> 1",
      ">= short2:1,0 short2:1,1 -> -1,0",
      "&& uint2:2,2 uint2:4,0 -> -1,0",
      "& uint:? uint:0 -> ?",
  });
}

TEST(Evaluate, ComputesFloatOperators) {
  ExpectResults({
      "+ float:1 float:0x1p-24 -> 1",
      "+ float:1..2 float:10..20 -> 11..22",
      "- float:1..2 float:10..20 -> -19..-8",
      "+ float2:-0,-0 float2:-0,0 -> -0,0",
      "+ float2:inf,1..inf float2:-inf,-inf -> nan,?",
      "+ float:0x1.fffffep127 float:0x1p103 -> inf",
      "* float:-1..2 float:3 -> -3..6",
      "* float:-1..2 float:inf -> ?",
      "* float:0x1.000002p0 float:0x1.000002p0 -> 0x1.000004p+0",
      "*+ float:0x1.000002p0 float:0x1.000002p0 -> 0x1.000004p+0..0x1.000006p+0",
      "*+ float:3 float:5 -> 15",
      "*+ double:0x1.0000000000001p0 double:0x1.0000000000001p0 -> "
      "0x1.0000000000002p+0..0x1.0000000000003p+0",
      "* double:0x1p-1074 double:0x1.0000000000001p-1 -> 0x0.0000000000001p-1022",
      "/ float:3 float:2 -> 0x1.7ffffcp+0..0x1.800004p+0",
      "/ float3:1,-0,0 float3:-0,5,0 -> -inf,-0,nan",
      "/ double:1 double:3 -> 0x1.5555555555555p-2",
      "< float4:1,1..3,nan,-0 float4:2,2,2,0 -> -1,?,0,0",
      "!= double2:nan,1..3 double2:nan,4 -> -1,-1",
      "== float:1..3 float:2 -> ?",
      "! float3:-0,nan,0..1 -> -1,0,?",
      "|| float2:1,0 float2:?,0 -> -1,0",
  });
}

TEST(Evaluate, ModelsNonIeeeDevices) {
  ExpectResults(
      {"* float:0x1p-126 float:0.5 -> -0..0x1p-127",
       "* float:0x1p-127 float:0x1p100 -> -0..0x1p-27",
       "+ float:0x1p-126 float:0x1p-127 -> 0x1p-126..0x1.8p-126",
       "* float:0x1p-126 float:0x1.fffffep-1 -> -0..0x1p-126", "> float:0x1p-149 float:0 -> ?",
       "convert_int_rtp float:0x1p-149 -> ?", "as_uint float:0x1p-149 -> 1",
       "fabs float:-0x1p-126 -> 0x1p-126", "* double:0x1p-1022 double:0.5 -> 0x1p-1023"},
      {});
  ExpectResults({"+ float:1 float:-0x1p-90 -> 0x1.fffffep-1..1", "* float:-1 float:0 -> -0..0",
                 "* float:0x1p127 float:2 -> ?", "mad float:1 float:1 float:1 -> 2",
                 "/ float:3 float:2 -> 0x1.7ffffap+0..0x1.800006p+0",
                 "length float:1 -> 0x1.fffff4p-1..0x1.000006p+0"},
                {.is_embedded = true, .has_round_to_nearest = false, .has_inf_nan = false});
}

TEST(Evaluate, ComputesConversions) {
  ExpectResults({
      "convert_uchar2 int2:-1,256 -> 255,0",
      "convert_char2 int2:128,-128 -> -128,-128",
      "convert_long ulong:-1 -> -1",
      "convert_ulong char:-1 -> 18446744073709551615",
      "convert_char2_sat ulong2:-1,5 -> 127,5",
      "convert_uint_sat long:-1 -> 0",
      "convert_int4 float4:-1.9,nan,0x1p31,1.2..1.9 -> -1,?,?,1",
      "convert_uint2 float2:-0.9,-1 -> 0,?",
      "convert_int4_sat float4:nan,inf,-0x1p40,0.9..1.1 -> 0,2147483647,-2147483648,?",
      "convert_ulong2_sat double2:0x1p64,0x1p63 -> 18446744073709551615,9223372036854775808",
      "convert_int2_rte float2:2.5,3.5 -> 2,4",
      "convert_int2_rtn float2:-0.1,0.1 -> -1,0",
      "convert_float uint:16777217 -> 16777216",
      "convert_float_rtp uint:16777217 -> 16777218",
      "convert_float_rtz ulong:-1 -> 0x1.fffffep+63",
      "convert_float long:0x4000004000000001 -> 0x1.000002p+62",
      "convert_float2_rtz double2:1e300,-1e-300 -> 0x1.fffffep+127,-0",
      "convert_float2_rtn double2:-1e300,-1e-300 -> -inf,-0x1p-149",
      "as_float uint:0x3f800000 -> 1",
      "as_float2 uint2:0x7fc00000,0x7f800001 -> nan,?",
      "as_int3 float3:-0,nan,1..2 -> -2147483648,?,?",
      "as_char3 uchar4:255,1,2,3 -> -1,1,2",
      "as_short2 int:1 -> 1,0",
      "as_long2 int3:-1,0,1 -> 4294967295,?",
      "as_uchar4 float:1 -> 0,0,128,63",
  });
}

TEST(Evaluate, ComputesIntegerFunctions) {
  ExpectResults({
      "abs int:-0x80000000 -> 2147483648",
      "abs_diff char:-128 char:127 -> 255",
      "add_sat long:0x7fffffffffffffff long:1 -> 9223372036854775807",
      "sub_sat uchar:1 uchar:2 -> 0",
      "hadd int:-3 int:0 -> -2",
      "rhadd ulong:-1 ulong:-2 -> 18446744073709551615",
      "clamp int2:5,5 int2:0,3 int2:3,0 -> 3,?",
      "clz char3:0,-1,1 -> 8,0,7",
      "ctz short2:0,-32768 -> 16,15",
      "popcount char:-1 -> 8",
      "mul_hi long:-1 long:1 -> -1",
      "mul_hi ulong:-1 ulong:-1 -> 18446744073709551614",
      "mad_hi uchar:255 uchar:255 uchar:3 -> 1",
      "mad_sat short2:-300,3 short2:300,-2 short2:0,10 -> -32768,4",
      "mad_sat ulong2:-1,2 ulong2:-1,3 ulong2:-1,4 -> 18446744073709551615,10",
      "rotate char2:-127,1 char2:9,-1 -> 3,-128",
      "rotate ulong:-2 ulong:0 -> 18446744073709551614",
      "upsample char:-1 uchar:2 -> -254",
      "mul24 int3:-0x800000,0x800000,0x7fffff int3:2,1,0x7fffff -> -16777216,?,?",
      "mad24 uint:0xffffff uint:0x100 uint:0x101 -> 1",
  });
}

TEST(Evaluate, ComputesRelationalFunctionsAndShuffles) {
  ExpectResults({
      "islessgreater float3:1,nan,2 float3:2,2,2 -> -1,0,0",
      "isunordered double:nan double:1 -> 1",
      "isnormal float4:0x1p-127,1,inf,1..inf -> 0,-1,0,?",
      "isfinite float3:0,nan,-inf -> -1,0,0",
      "signbit float3:-0,nan,1..2 -> -1,?,0",
      "any char2:1,-1 -> 1",
      "all char2:1,-1 -> 0",
      "all int:-1 -> 1",
      "bitselect float:1 float:-2 float:-0 -> -1",
      "select int:1 int:2 uint:1 -> 2",
      "select int2:1,? int2:?,2 uint2:1,0x80000000 -> 1,2",
      "shuffle float2:1,2 uint4:0,1,2,7 -> 1,2,1,2",
      "shuffle2 char2:1,2 char2:3,4 uchar2:6,? -> 3,?",
  });
}

TEST(Evaluate, ComputesCommonAndGeometricFunctions) {
  ExpectResults({
      "clamp float3:nan,5,1 float3:1,1,2 float3:2,2,1 -> 1,2,?",
      "max float3:1,inf,-0 float3:2,1,0 -> 2,?,-0..0",
      "sign float4:nan,-0,-3,inf -> 0,-0,-1,1",
      "step float3:1,1,1 float3:0,1,nan -> 0,1,1",
      "mix float:0 float:1 float:2 -> ?",
      "smoothstep float:1 float:1 float:1 -> ?",
      "length float2:3,4 -> 0x1.3ffffap+2..0x1.400006p+2",
      "length float2:0x1.8p100,0x1p101 -> 0x1.3ffffap+101..0x1.400006p+101",
      "dot float2:1,1 float2:1,0.5 -> 0x1.7ffffap+0..0x1.800006p+0",
      "dot float:0x1p100 float:0x1p100 -> ?",
      "normalize float2:-0,0 -> -0,0",
      "normalize float2:nan,1 -> nan,nan",
      "normalize float:-inf -> -0x1.000006p+0..-0x1.fffff4p-1",
  });
}

// [Additional Requirements Beyond C99 TC2], and C99's Annex F.
TEST(Evaluate, HandlesMathEdgeCases) {
  ExpectResults({
      "acospi float2:1,2 -> 0,nan",
      "atanpi double2:-0,-inf -> -0,-0x1p-1",
      "atan2pi double4:-0,inf,inf,-1 double4:-0,-inf,inf,0 -> -1,0x1.8p-1,0x1p-2,-0x1p-1",
      "ceil float:-0.5 -> -0",
      "cospi float4:-0,1.5,-2.5,inf -> 1,0,0,nan",
      "sinpi float4:-0,3,-3,0x1p100 -> -0,0,-0,0",
      "tanpi float8:-0,2,-2,1,-1,0.5,1.5,-0.5 -> -0,0,-0,-0,0,inf,-inf,-inf",
      "exp float3:0,-inf,1000 -> 1,0,inf",
      "exp float:-30000 -> -0x1.8p-148..0x1.8p-148",
      "log float4:1,-0,-1,-1..1 -> 0,-inf,nan,?",
      "fdim float3:nan,1,inf float3:1,2,inf -> nan,0,0",
      "fmax float3:nan,-0,-0 float3:1,0,-1 -> 1,-0..0,-0",
      "minmag float3:-1,2,nan float3:1,-1,3 -> -1,-1,3",
      "fmod float3:-4,0,1 float3:2,nan,inf -> -0,nan,1",
      "remainder float2:5,7 float2:2,2 -> 1,-1",
      "pow float4:-0,1,nan,-1 float4:-inf,nan,0,0.5 -> inf,1,1,nan",
      "pow double3:-inf,-inf,-inf double3:-0x1p63,0x1p63,-3 -> 0,inf,-0",
      "pown float3:nan,-0,-0 int3:0,-3,2 -> 1,-inf,0",
      "powr float4:0,1,-1,-0 float4:0,inf,2,3 -> nan,nan,nan,0",
      "rootn float4:-0,-0,-8,8 int4:-3,2,2,0 -> -inf,0,nan,nan",
      "ldexp float3:1,3,1 int3:0x7fffffff,-150,-0x80000000 -> inf,0x1p-148,0",
      "ilogb float4:0,0x1p-149,inf,2..3 -> ?,-149,2147483647,1",
      "nextafter float:-0 float:1 -> 0x1p-149",
      "copysign float:2 float:nan -> -2..2",
      "round float2:-0.4,2.5 -> -0,3",
      "fma float:0x1.000002p0 float:0x1.fffffcp-1 float:-1 -> -0x1p-46",
      "mad float:0x1.000002p0 float:0x1.fffffcp-1 float:-1 -> -0x1p-46..0",
      "sqrt float2:-0,2.25 -> -0,0x1.7ffffap+0..0x1.800006p+0",
      "sqrt double:2 -> 0x1.6a09e667f3bcdp+0",
      "hypot float:0x1.fffffep127 float:1 -> 0x1.fffff6p+127..inf",
      "sin float:1..2 -> ?",
      "half_sin float:65537 -> ?",
      "half_cos float2:0,65537 -> ?,?",
      "native_sqrt float2:4,-1 -> 0x1.fcp+0..0x1.02p+1,?",
  });
}

// The result for interval operands must contain the result for every point in those intervals.
TEST(Evaluate, IntervalResultContainsPointResults) {
  constexpr float kMagnitudes[] = {0,   0x1p-149,      0x1p-127, FLT_MIN, 0x1p-20,
                                   0.5, 0x1.fffffep-1, 1,        1.5,     2,
                                   3,   4.75,          100.5,    FLT_MAX, INFINITY};
  std::mt19937 random_engine(1);
  const auto check_operation = [&](absl::string_view name, absl::Span<const ValueType> types) {
    TestValueFactory values;
    std::vector<Value> interval_operands;
    std::vector<Value> point_operands;
    for (const ValueType type : types) {
      interval_operands.push_back(values.MakeValue(type));
      point_operands.push_back(values.MakeValue(type));
      std::array<double, 3> samples;
      for (double& sample : samples)
        sample = (random_engine() % 3 ? 1.0 : -1.0) *
                 kMagnitudes[random_engine() % std::size(kMagnitudes)];
      std::ranges::sort(samples, [](double a, double b) {
        return std::pair(a, !std::signbit(a)) < std::pair(b, !std::signbit(b));
      });
      if (IsFloat(type.scalar)) {
        SetInterval(interval_operands.back(), 0,
                    random_engine() % 3 ? Interval{samples[0], samples[2]}
                                        : Interval::MakePoint(samples[1]));
        SetInterval(point_operands.back(), 0, Interval::MakePoint(samples[1]));
      } else {
        SetInteger(interval_operands.back(), 0, static_cast<int>(random_engine() % 9) - 4);
        point_operands.back() = interval_operands.back();
      }
    }
    EvaluationContext evaluation{.float_rules = {.has_float_subnormals = random_engine() % 2 == 0},
                                 .active_mask = GetAllActiveMask()};
    const Value interval_result = EvaluateOperation(name, interval_operands, values, evaluation);
    const Value point_result = EvaluateOperation(name, point_operands, values, evaluation);
    if (interval_result.definedness[0] != Definedness::kKnown) return;
    Value union_result = values.MakeValue(interval_result.type);
    CopyLane(point_result, 0, union_result, 0);
    if (IsFloat(interval_result.type.scalar)) {
      Interval x = GetInterval(interval_result, 0);
      x.IncludeInterval(GetInterval(point_result, 0));
      SetInterval(union_result, 0, x);
    }
    ASSERT_EQ(FormatLanes(union_result), FormatLanes(interval_result))
        << name << " of " << FormatLanes(interval_operands[0]) << " and "
        << FormatLanes(interval_operands.back()) << " at " << FormatLanes(point_operands[0])
        << " and " << FormatLanes(point_operands.back());
  };
  constexpr ValueType kFloat{Scalar::kFloat};
  for (int iteration = 0; iteration < 200 && !HasFailure(); ++iteration) {
    for (const char* op : {"+", "-", "*", "*+", "/", "<", "==", "&&"})
      check_operation(op, {kFloat, kFloat});
    for (const clc::PureFunction& function : clc::GetPureFunctions()) {
      for (const clc::Overload& overload : clc::GetOverloads(function)) {
        if (overload.arguments[0] == kFloat && overload.result.width == 1)
          check_operation(function.name, overload.arguments);
      }
    }
  }
}

TEST(Evaluate, IgnoresInactiveWorkItems) {
  TestValueFactory values;
  const uint8_t active_mask[] = {0};
  EvaluationContext evaluation{.active_mask = active_mask};
  EvaluateOperation("-", {values.ParseValue("int:-0x80000000")}, values, evaluation);
  EXPECT_EQ(evaluation.undefined_message, nullptr);
}

TEST(Memory, PreservesDefinednessAndBoundsPerLane) {
  const std::array<absl::string_view, 3> rows[] = {
      {"float4:1,1..2,nan,?", "float4", "1,1..2,nan,?"},
      {"float2:1,-0", "uint2", "1065353216,2147483648"},
      {"float:1..2", "uint", "?"},
      {"double:1..2", "float2", "?,?"},
      {"half:1..65504", "half", "1..65504"},
      {"half:-2", "ushort", "49152"},
      {"short3:-1,?,258", "char8", "-1,-1,?,?,2,1,?,?"},
  };
  for (const auto& [stored_text, type_name, expected_text] : rows) {
    TestValueFactory values;
    Bytes bytes = Bytes::MakeUnspecified(32);
    const uint64_t offset = 8;
    StoreValues(values.ParseValue(stored_text), &offset, GetAllActiveMask(), bytes);
    Value output = values.MakeValue(TestValueFactory::ParseType(type_name));
    LoadValues(bytes, &offset, GetAllActiveMask(), output);
    EXPECT_EQ(FormatLanes(output), expected_text) << stored_text;
  }
}

TEST(Memory, StoresOnlyActiveWorkItems) {
  constexpr size_t kItemCount = 150;
  TestValueFactory values;
  Value value = values.MakeValue({Scalar::kUchar, 2}, kItemCount);
  std::vector<uint64_t> offsets(kItemCount);
  std::vector<uint8_t> active_mask(kItemCount);
  std::vector<uint8_t> expected(2 * kItemCount);
  for (size_t i = 0; i < kItemCount; ++i) {
    offsets[i] = 2 * (i < 100 ? i : 249 - i);
    active_mask[i] = i % 7 != 0;
    for (size_t lane_index = 0; lane_index < 2; ++lane_index) {
      value.bits[lane_index * kItemCount + i] = i + lane_index + 1;
      if (active_mask[i]) expected[offsets[i] + lane_index] = i + lane_index + 1;
    }
  }
  Bytes bytes{std::vector<uint8_t>(2 * kItemCount)};
  StoreValues(value, offsets.data(), active_mask.data(), bytes);
  EXPECT_EQ(std::vector(bytes.data(), bytes.data() + bytes.size()), expected);
}

}  // namespace
}  // namespace clobber
