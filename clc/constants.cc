#include "clc/constants.h"

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <numbers>
#include <string>
#include <utility>

#include "absl/container/node_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/charconv.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace clobber::clc {
namespace {

absl::Status MakeInvalidNumberError(absl::string_view text) {
  return absl::InvalidArgumentError(
      absl::StrCat("numeric literal '", text, "' is malformed or out of range for its type"));
}

Expr MakeRealLiteral(absl::string_view text, Scalar type, double value) {
  return {.type = MakeNumberType(type), .text = text, .detail = Literal{.real_value = value}};
}

template <class Real>
absl::StatusOr<Expr> ParseReal(absl::string_view text, absl::string_view digits, bool is_hex) {
  Real value = 0;
  const auto [end, error] =
      absl::from_chars(digits.begin(), digits.end(), value,
                       is_hex ? absl::chars_format::hex : absl::chars_format::general);
  if (error != std::errc() || end != digits.end() || !std::isfinite(value))
    return MakeInvalidNumberError(text);
  return MakeRealLiteral(text, sizeof(Real) == 4 ? Scalar::kFloat : Scalar::kDouble, value);
}

// C99 6.4.4.1: the literal has the first type that its suffix and `base` allow and that can
// represent its value.
absl::StatusOr<Expr> ParseInteger(absl::string_view text, absl::string_view digits, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  const std::string suffix = absl::AsciiStrToLower(digits.substr(end - digits.begin()));
  const bool is_unsigned = absl::StrContains(suffix, 'u');
  const bool is_long = absl::StrContains(suffix, 'l');
  if (error != std::errc() || suffix.size() != size_t{is_unsigned} + size_t{is_long}) {
    return MakeInvalidNumberError(text);
  }
  for (const Scalar type : {Scalar::kInt, Scalar::kUint, Scalar::kLong, Scalar::kUlong}) {
    const bool is_allowed = IsSignedInteger(type) ? !is_unsigned : is_unsigned || base != 10;
    if (is_allowed && (!is_long || GetSize(type) == 8) && value <= GetMaxValue(type)) {
      return MakeIntegerLiteral(text, MakeNumberType(type), value);
    }
  }
  return MakeInvalidNumberError(text);
}

using MacroTable = absl::node_hash_map<std::string, Expr>;

void AddMacro(MacroTable& macros, const std::string& name, Expr value) {
  const auto entry = macros.try_emplace(name).first;
  entry->second = std::move(value);
  entry->second.text = entry->first;
}

// [Integer Macros]
void AddIntegerMacros(MacroTable& macros) {
  const auto add_macro = [&](const std::string& name, Scalar type, uint64_t bits) {
    AddMacro(macros, name, MakeIntegerLiteral("", MakeNumberType(type), bits));
  };
  constexpr std::pair<const char*, Scalar> kLimitPrefixes[] = {
      {"CHAR", Scalar::kChar},  {"SCHAR", Scalar::kChar},   {"UCHAR", Scalar::kUchar},
      {"SHRT", Scalar::kShort}, {"USHRT", Scalar::kUshort}, {"INT", Scalar::kInt},
      {"UINT", Scalar::kUint},  {"LONG", Scalar::kLong},    {"ULONG", Scalar::kUlong}};
  for (const auto& [prefix, limit_type] : kLimitPrefixes) {
    const Scalar type = GetSize(limit_type) < 4 ? Scalar::kInt : limit_type;
    add_macro(absl::StrCat(prefix, "_MAX"), type, GetMaxValue(limit_type));
    if (IsSignedInteger(limit_type))
      add_macro(absl::StrCat(prefix, "_MIN"), type, GetMinValue(limit_type));
  }
  add_macro("CHAR_BIT", Scalar::kInt, 8);
  add_macro("true", Scalar::kInt, 1);
  add_macro("false", Scalar::kInt, 0);
  for (const ChannelOrder order : GetEnumValues<ChannelOrder>()) {
    add_macro(absl::StrCat("CLK_", GetEnumName(order)), Scalar::kInt, GetApiValue(order));
  }
  for (const ChannelType type : GetEnumValues<ChannelType>()) {
    add_macro(absl::StrCat("CLK_", GetEnumName(type)), Scalar::kInt, GetApiValue(type));
  }
}

// [Floating-point Macros and Pragmas]
void AddRealMacros(MacroTable& macros) {
  const auto add_macro = [&](const std::string& name, Scalar type, double value) {
    AddMacro(macros, name, MakeRealLiteral("", type, value));
  };
  constexpr std::pair<const char*, float> kFloatMacros[] = {{"NAN", NAN},
                                                            {"INFINITY", INFINITY},
                                                            {"HUGE_VALF", INFINITY},
                                                            {"MAXFLOAT", FLT_MAX},
                                                            {"FLT_MAX", FLT_MAX},
                                                            {"FLT_MIN", FLT_MIN},
                                                            {"FLT_EPSILON", FLT_EPSILON}};
  for (const auto& [name, value] : kFloatMacros) add_macro(name, Scalar::kFloat, value);
  constexpr std::pair<const char*, double> kDoubleMacros[] = {{"HUGE_VAL", INFINITY},
                                                              {"DBL_MAX", DBL_MAX},
                                                              {"DBL_MIN", DBL_MIN},
                                                              {"DBL_EPSILON", DBL_EPSILON}};
  for (const auto& [name, value] : kDoubleMacros) add_macro(name, Scalar::kDouble, value);
  constexpr std::pair<const char*, double> kMathConstants[] = {
      {"M_E", std::numbers::e},         {"M_PI", std::numbers::pi},
      {"M_PI_2", std::numbers::pi / 2}, {"M_PI_4", std::numbers::pi / 4},
      {"M_LN2", std::numbers::ln2},     {"M_LN10", std::numbers::ln10},
      {"M_SQRT2", std::numbers::sqrt2}};
  for (const auto& [name, value] : kMathConstants) {
    add_macro(name, Scalar::kDouble, value);
    add_macro(absl::StrCat(name, "_F"), Scalar::kFloat, static_cast<float>(value));
  }
}

// Can represent any sum of two 64-bit integers.
using WideInteger = __int128;

std::optional<WideInteger> FoldToWideInteger(const Expr& expr) {
  const std::optional<uint64_t> bits = FoldInteger(expr);
  if (!bits) return std::nullopt;
  return IsSignedInteger(expr.type.value.scalar) ? WideInteger{static_cast<int64_t>(*bits)} : *bits;
}

std::optional<WideInteger> FoldBinaryOperator(BinaryOperator op, WideInteger a, WideInteger b,
                                              Scalar type) {
  using enum BinaryOperator;
  if ((op == kDivide || op == kRemainder) && b <= 0) return std::nullopt;
  if ((op == kShiftLeft || op == kShiftRight) && (a < 0 || b < 0 || b >= GetBitWidth(type))) {
    return std::nullopt;
  }
  switch (op) {
    case kAdd:
      return a + b;
    case kSubtract:
      return a - b;
    case kMultiply:
      // Only a product of two ulongs above INT64_MAX can overflow, and libgcc has no checked
      // 128-bit multiplication on Arm.
      return a > INT64_MAX && b > INT64_MAX ? std::nullopt : std::optional(a * b);
    case kDivide:
      return a / b;
    case kRemainder:
      return a % b;
    case kAnd:
      return a & b;
    case kOr:
      return a | b;
    case kXor:
      return a ^ b;
    case kShiftLeft:
      return a << b;
    case kShiftRight:
      return a >> b;
    default:
      return std::nullopt;
  }
}

std::optional<WideInteger> FoldOperation(const Expr& expr) {
  if (expr.operands.empty()) return std::nullopt;
  const std::optional<WideInteger> a = FoldToWideInteger(expr.operands[0]);
  if (!a || expr.IsKind(Expr::Kind::kCast) || expr.IsKind(Expr::Kind::kConvert)) return a;
  if (expr.IsKind(Expr::Kind::kUnary)) {
    const WideInteger results[] = {*a, -*a, ~*a, *a == 0};
    return results[static_cast<size_t>(expr.GetDetail<UnaryOperator>())];
  }
  if (!expr.IsKind(Expr::Kind::kBinary)) return std::nullopt;
  const std::optional<WideInteger> b = FoldToWideInteger(expr.operands[1]);
  return b ? FoldBinaryOperator(expr.GetDetail<BinaryOperator>(), *a, *b, expr.type.value.scalar)
           : b;
}

// C99 6.6: returns true if `expr` is an lvalue whose address is known at program load time.
bool HasConstantAddress(const Expr& expr) {
  if (expr.IsKind(Expr::Kind::kVariable))
    return expr.GetVariable().GetAddressSpace() == AddressSpace::kConstant;
  if (expr.IsKind(Expr::Kind::kMember)) return HasConstantAddress(expr.operands[0]);
  if (!expr.IsKind(Expr::Kind::kIndex) || expr.operands[0].type.IsPointer()) return false;
  const std::optional<uint64_t> index = FoldInteger(expr.operands[1]);
  return index && *index <= expr.operands[0].type.element_count &&
         HasConstantAddress(expr.operands[0]);
}

// A sampler is encoded with one byte per setting, which stores the setting's value plus one.
struct NamedFlag {
  FlagSet flag_set;
  absl::string_view name;
  uint64_t bits;
  uint64_t field_mask;
};
constexpr NamedFlag kNamedFlags[] = {
    {FlagSet::kSampler, "CLK_NORMALIZED_COORDS_FALSE", 0x1, 0xff},
    {FlagSet::kSampler, "CLK_NORMALIZED_COORDS_TRUE", 0x2, 0xff},
    {FlagSet::kSampler, "CLK_ADDRESS_NONE", 0x100, 0xff00},
    {FlagSet::kSampler, "CLK_ADDRESS_CLAMP_TO_EDGE", 0x200, 0xff00},
    {FlagSet::kSampler, "CLK_ADDRESS_CLAMP", 0x300, 0xff00},
    {FlagSet::kSampler, "CLK_ADDRESS_REPEAT", 0x400, 0xff00},
    {FlagSet::kSampler, "CLK_ADDRESS_MIRRORED_REPEAT", 0x500, 0xff00},
    {FlagSet::kSampler, "CLK_FILTER_NEAREST", 0x10000, 0xff0000},
    {FlagSet::kSampler, "CLK_FILTER_LINEAR", 0x20000, 0xff0000},
    {FlagSet::kFence, "CLK_LOCAL_MEM_FENCE", kLocalFence, kLocalFence},
    {FlagSet::kFence, "CLK_GLOBAL_MEM_FENCE", kGlobalFence, kGlobalFence},
    {FlagSet::kFence, "CLK_IMAGE_MEM_FENCE", kImageFence, kImageFence},
};

}  // namespace

Expr MakeIntegerLiteral(absl::string_view text, Type type, uint64_t bits) {
  return {.type = std::move(type), .text = text, .detail = Literal{.bits = bits}};
}

absl::StatusOr<Expr> ParseNumberLiteral(absl::string_view text) {
  const bool is_hex = absl::StartsWithIgnoreCase(text, "0x");
  absl::string_view digits = text.substr(is_hex ? 2 : 0);
  if (digits.find_first_of(is_hex ? "pP" : ".eE") == absl::string_view::npos) {
    return ParseInteger(text, digits, is_hex ? 16 : text[0] == '0' ? 8 : 10);
  }
  if (!absl::EndsWithIgnoreCase(digits, "f")) return ParseReal<double>(text, digits, is_hex);
  digits.remove_suffix(1);
  return ParseReal<float>(text, digits, is_hex);
}

const Expr* FindMacro(absl::string_view name) {
  static const MacroTable& macros = *[] {
    auto* table = new MacroTable;
    AddIntegerMacros(*table);
    AddRealMacros(*table);
    // OpenCL C 1.2 does not guarantee the NULL macro, so it is printed as 0.
    table->emplace("NULL", MakeIntegerLiteral("0", MakeNumberType(Scalar::kInt), 0));
    return table;
  }();
  const auto entry = macros.find(name);
  return entry == macros.end() ? nullptr : &entry->second;
}

std::optional<uint64_t> FoldInteger(const Expr& expr) {
  if (!expr.type.IsInteger()) return std::nullopt;
  if (expr.IsKind(Expr::Kind::kLiteral)) return expr.GetDetail<Literal>().bits;
  if (expr.IsKind(Expr::Kind::kSizeof)) return GetSize(expr.GetDetail<Type>());
  const std::optional<WideInteger> wide_value = FoldOperation(expr);
  if (!wide_value) return std::nullopt;
  if (expr.type.IsKind(Type::Kind::kBool)) return *wide_value != 0;
  const Scalar type = expr.type.value.scalar;
  const uint64_t bits = ExtendBits(static_cast<uint64_t>(*wide_value), type);
  if (IsSignedInteger(type) && static_cast<int64_t>(bits) != *wide_value) return std::nullopt;
  // Wraparound in size_t depends on the device's address width.
  if (expr.type.is_address_sized && bits > INT32_MAX) return std::nullopt;
  return bits;
}

bool IsConstantInitializer(const Expr& expr) {
  using enum Expr::Kind;
  const auto has_constant_operands = [&] {
    return std::ranges::all_of(expr.operands, IsConstantInitializer);
  };
  switch (expr.kind) {
    case kLiteral:
    case kSizeof:
    case kInitializerList:
    case kVector:
      return has_constant_operands();
    case kAddress:
    case kDecay:
      return HasConstantAddress(expr.operands[0]);
    case kConvert:
    case kCast:
      return (!expr.type.HasIntegers() || expr.operands[0].type.HasIntegers()) &&
             has_constant_operands();
    case kUnary:
      return expr.type.IsScalar() && has_constant_operands();
    case kBinary:
      return expr.type.IsPointer() ? has_constant_operands() : FoldInteger(expr).has_value();
    default:
      return false;
  }
}

std::optional<uint64_t> AddFlag(FlagSet flag_set, uint64_t bits, absl::string_view flag) {
  for (const NamedFlag& named_flag : kNamedFlags) {
    if (named_flag.flag_set == flag_set && named_flag.name == flag &&
        !(bits & named_flag.field_mask))
      return bits | named_flag.bits;
  }
  return std::nullopt;
}

std::string FormatFlags(FlagSet flag_set, uint64_t bits) {
  std::string text;
  for (const NamedFlag& named_flag : kNamedFlags) {
    if (named_flag.flag_set == flag_set && (bits & named_flag.field_mask) == named_flag.bits) {
      absl::StrAppend(&text, text.empty() ? "" : " | ", named_flag.name);
    }
  }
  return text.empty() ? "0" : text;
}

std::optional<SamplerSettings> DecodeSampling(uint64_t bits) {
  const int normalized = bits & 0xff;
  const int addressing = bits >> 8 & 0xff;
  const int filter = bits >> 16 & 0xff;
  if (!normalized || !addressing || !filter) return std::nullopt;
  return SamplerSettings{normalized == 2, static_cast<AddressingMode>(addressing - 1),
                         static_cast<FilterMode>(filter - 1)};
}

uint64_t EncodeSampling(SamplerSettings sampling) {
  return 0x10101 + (uint64_t{sampling.is_normalized} |
                    static_cast<uint64_t>(sampling.addressing) << 8 |
                    static_cast<uint64_t>(sampling.filter) << 16);
}

}  // namespace clobber::clc
