// [Integer Functions]
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>

#include "reference/values/functions.h"
#include "reference/values/lanes.h"

namespace clobber {
namespace {

struct IntegerOperands {
  WideInteger x;
  WideInteger y;
  WideInteger z;
  Scalar type;  // the type of x

  int GetBitWidth() const { return clobber::GetBitWidth(type); }
  uint64_t GetUnsignedBits() const {
    return ExtendBits(static_cast<uint64_t>(x), GetIntegerType(GetSize(type), false));
  }
};
// The caller wraps it to the result type. nullopt means unspecified.
using IntegerResult = std::optional<WideInteger>;

WideInteger ComputeAbsoluteValue(WideInteger x) { return x < 0 ? -x : x; }

WideInteger ComputeHighProduct(const IntegerOperands& args) {
  if (args.type != Scalar::kUlong) return args.x * args.y >> args.GetBitWidth();
  return static_cast<WideInteger>(
      static_cast<__uint128_t>(args.x) * static_cast<__uint128_t>(args.y) >> 64);
}

IntegerResult EvaluateMadSat(const IntegerOperands& args) {
  if (args.type == Scalar::kUlong && ComputeHighProduct(args) != 0) return GetMaxValue(args.type);
  return SaturateInteger(args.x * args.y + args.z, args.type);
}

// Returns nullopt if `type` is signed and `x` is out of range, as that result is not specified.
IntegerResult CheckSignedOverflow(WideInteger x, Scalar type) {
  if (IsSignedInteger(type) && !IsRepresentable(x, type)) return std::nullopt;
  return x;
}

IntegerResult EvaluateMad24(const IntegerOperands& args) {
  if (!IsRepresentable(args.x * 256, args.type) || !IsRepresentable(args.y * 256, args.type))
    return std::nullopt;
  if (!CheckSignedOverflow(args.x * args.y, args.type)) return std::nullopt;
  return CheckSignedOverflow(args.x * args.y + args.z, args.type);
}

IntegerResult RotateBits(const IntegerOperands& args) {
  const int shift_count = static_cast<int>(args.y & (args.GetBitWidth() - 1));
  return WideInteger{args.GetUnsignedBits()} << shift_count |
         WideInteger{args.GetUnsignedBits()} >> (args.GetBitWidth() - shift_count);
}

IntegerResult ClampInteger(const IntegerOperands& args) {
  if (args.y > args.z) return std::nullopt;
  return std::clamp(args.x, args.y, args.z);
}

struct IntegerFunctionEntry {
  absl::string_view name;
  IntegerResult (*evaluate_lane)(const IntegerOperands&);
};

using IntegerOperandsRef = const IntegerOperands&;
constexpr IntegerFunctionEntry kIntegerFunctionTable[] = {
    {"abs", [](IntegerOperandsRef args) -> IntegerResult { return ComputeAbsoluteValue(args.x); }},
    {"abs_diff",
     [](IntegerOperandsRef args) -> IntegerResult {
       return ComputeAbsoluteValue(args.x - args.y);
     }},
    {"add_sat",
     [](IntegerOperandsRef args) -> IntegerResult {
       return SaturateInteger(args.x + args.y, args.type);
     }},
    {"sub_sat",
     [](IntegerOperandsRef args) -> IntegerResult {
       return SaturateInteger(args.x - args.y, args.type);
     }},
    {"hadd", [](IntegerOperandsRef args) -> IntegerResult { return (args.x + args.y) >> 1; }},
    {"rhadd", [](IntegerOperandsRef args) -> IntegerResult { return (args.x + args.y + 1) >> 1; }},
    {"clamp", ClampInteger},
    {"clz",
     [](IntegerOperandsRef args) -> IntegerResult {
       return args.GetBitWidth() - std::bit_width(args.GetUnsignedBits());
     }},
    {"ctz",
     [](IntegerOperandsRef args) -> IntegerResult {
       return std::min(std::countr_zero(args.GetUnsignedBits()), args.GetBitWidth());
     }},
    {"popcount",
     [](IntegerOperandsRef args) -> IntegerResult {
       return std::popcount(args.GetUnsignedBits());
     }},
    {"mad_hi",
     [](IntegerOperandsRef args) {
       return CheckSignedOverflow(ComputeHighProduct(args) + args.z, args.type);
     }},
    {"mad_sat", EvaluateMadSat},
    {"max", [](IntegerOperandsRef args) -> IntegerResult { return std::max(args.x, args.y); }},
    {"min", [](IntegerOperandsRef args) -> IntegerResult { return std::min(args.x, args.y); }},
    {"mul_hi", [](IntegerOperandsRef args) -> IntegerResult { return ComputeHighProduct(args); }},
    {"rotate", RotateBits},
    {"upsample",
     [](IntegerOperandsRef args) -> IntegerResult {
       return args.x << args.GetBitWidth() | args.y;
     }},
    {"mul24", EvaluateMad24},
    {"mad24", EvaluateMad24},
};

void MapIntegerLanes(const IntegerFunctionEntry& entry, const BuiltinInvocation& call) {
  VisitActiveLanes(call.output, call.evaluation.active_mask, [&](size_t i) {
    std::array<WideInteger, 3> operands{};
    for (size_t argument_index = 0; argument_index < call.arguments.size(); ++argument_index) {
      const std::optional<WideInteger> operand = GetInteger(call.arguments[argument_index], i);
      if (!operand) return SetInteger(call.output, i, std::nullopt);
      operands[argument_index] = *operand;
    }
    const Scalar type = call.arguments[0].type.scalar;
    SetInteger(call.output, i, entry.evaluate_lane({operands[0], operands[1], operands[2], type}));
  });
}

}  // namespace

std::vector<BuiltinImplementation> GetIntegerFunctions() {
  std::vector<BuiltinImplementation> functions;
  for (const IntegerFunctionEntry& entry : kIntegerFunctionTable) {
    functions.push_back(
        {entry.name, [&entry](const BuiltinInvocation& call) { MapIntegerLanes(entry, call); }});
  }
  return functions;
}

}  // namespace clobber
