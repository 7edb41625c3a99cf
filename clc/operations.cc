#include "clc/operations.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace clobber::clc {
namespace {

// Functions that differ only in name.
struct FunctionGroup {
  FunctionFamily family;
  Gentype gentype;
  absl::string_view signature;
  absl::string_view names;
  int c_version = 100;
};

constexpr FunctionGroup kFunctionGroups[] = {
    {FunctionFamily::kConvert, Gentype::kAny, "", "convert_"},
    {FunctionFamily::kReinterpret, Gentype::kAny, "", "as_"},

    {FunctionFamily::kInteger, Gentype::kInteger, "u:g", "abs"},
    {FunctionFamily::kInteger, Gentype::kInteger, "u:gg", "abs_diff"},
    {FunctionFamily::kInteger, Gentype::kInteger, "g:g", "clz"},
    {FunctionFamily::kInteger, Gentype::kInteger, "g:g", "popcount", 120},
    {FunctionFamily::kInteger, Gentype::kInteger, "g:g", "ctz", 200},
    {FunctionFamily::kInteger, Gentype::kInteger, "g:gg",
     "add_sat sub_sat hadd rhadd mul_hi rotate"},
    {FunctionFamily::kInteger, Gentype::kInteger, "g:gs", "min max", 110},
    {FunctionFamily::kInteger, Gentype::kInteger, "g:gss", "clamp", 110},
    {FunctionFamily::kInteger, Gentype::kInteger, "g:ggg", "mad_hi mad_sat"},
    {FunctionFamily::kInteger, Gentype::kNarrowInteger, "w:gu", "upsample"},
    {FunctionFamily::kInteger, Gentype::kInt32, "g:gg", "mul24"},
    {FunctionFamily::kInteger, Gentype::kInt32, "g:ggg", "mad24"},

    {FunctionFamily::kCommon, Gentype::kFloating, "g:g", "degrees radians sign"},
    {FunctionFamily::kCommon, Gentype::kFloating, "g:gs", "min max"},
    {FunctionFamily::kCommon, Gentype::kFloating, "g:gss", "clamp"},
    {FunctionFamily::kCommon, Gentype::kFloating, "g:ggs", "mix"},
    {FunctionFamily::kCommon, Gentype::kFloating, "g:sg", "step"},
    {FunctionFamily::kCommon, Gentype::kFloating, "g:ssg", "smoothstep"},

    {FunctionFamily::kRelational, Gentype::kFloating, "t:g",
     "isfinite isinf isnan isnormal signbit"},
    {FunctionFamily::kRelational, Gentype::kFloating, "t:gg",
     "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered "
     "isunordered"},
    {FunctionFamily::kRelational, Gentype::kSigned, "i:g", "any all"},
    {FunctionFamily::kRelational, Gentype::kAny, "g:ggg", "bitselect"},
    {FunctionFamily::kRelational, Gentype::kAny, "g:ggc", "select"},

    {FunctionFamily::kGeometric, Gentype::kFloating3Or4, "g:gg", "cross"},
    {FunctionFamily::kGeometric, Gentype::kFloatingUpTo4, "e:gg", "dot distance"},
    {FunctionFamily::kGeometric, Gentype::kFloatingUpTo4, "e:g", "length"},
    {FunctionFamily::kGeometric, Gentype::kFloatingUpTo4, "g:g", "normalize"},
    {FunctionFamily::kGeometric, Gentype::kFloatUpTo4, "e:gg", "fast_distance"},
    {FunctionFamily::kGeometric, Gentype::kFloatUpTo4, "e:g", "fast_length"},
    {FunctionFamily::kGeometric, Gentype::kFloatUpTo4, "g:g", "fast_normalize"},

    {FunctionFamily::kShuffle, Gentype::kPowerOfTwoVector, "r:gm", "shuffle", 110},
    {FunctionFamily::kShuffle, Gentype::kPowerOfTwoVector, "r:ggm", "shuffle2", 110},

    {FunctionFamily::kMath, Gentype::kFloating, "g:g",
     "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp "
     "exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi "
     "sqrt tan tanh tanpi tgamma trunc"},
    {FunctionFamily::kMath, Gentype::kFloating, "g:gg",
     "atan2 atan2pi copysign fdim fmod hypot nextafter pow powr remainder"},
    {FunctionFamily::kMath, Gentype::kFloating, "g:gg", "maxmag minmag", 110},
    {FunctionFamily::kMath, Gentype::kFloating, "g:gs", "fmax fmin"},
    {FunctionFamily::kMath, Gentype::kFloating, "g:ggg", "fma mad"},
    {FunctionFamily::kMath, Gentype::kFloating, "g:gn", "pown rootn"},
    {FunctionFamily::kMath, Gentype::kFloating, "g:gk", "ldexp"},
    {FunctionFamily::kMath, Gentype::kFloating, "n:g", "ilogb"},
    {FunctionFamily::kMath, Gentype::kWideUnsigned, "f:g", "nan"},
    {FunctionFamily::kMath, Gentype::kFloat, "g:g",
     "half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt "
     "half_sin half_sqrt half_tan native_cos native_exp native_exp2 native_exp10 native_log "
     "native_log2 native_log10 native_recip native_rsqrt native_sin native_sqrt native_tan"},
    {FunctionFamily::kMath, Gentype::kFloat, "g:gg",
     "half_divide half_powr native_divide native_powr"},
};

bool MatchesGentype(Gentype gentype, ValueType type) {
  const Scalar scalar = type.scalar;
  switch (gentype) {
    case Gentype::kAny:
      return true;
    case Gentype::kInteger:
      return !IsFloat(scalar);
    case Gentype::kSigned:
      return IsSignedInteger(scalar);
    case Gentype::kInt32:
      return scalar == Scalar::kInt || scalar == Scalar::kUint;
    case Gentype::kNarrowInteger:
      return !IsFloat(scalar) && GetSize(scalar) < 8;
    case Gentype::kWideUnsigned:
      return scalar == Scalar::kUint || scalar == Scalar::kUlong;
    case Gentype::kFloating:
      return IsFloat(scalar);
    case Gentype::kFloat:
      return scalar == Scalar::kFloat;
    case Gentype::kFloatingUpTo4:
      return IsFloat(scalar) && type.width <= 4;
    case Gentype::kFloatUpTo4:
      return scalar == Scalar::kFloat && type.width <= 4;
    case Gentype::kFloating3Or4:
      return IsFloat(scalar) && (type.width == 3 || type.width == 4);
    case Gentype::kPowerOfTwoVector:
      break;
  }
  return type.width != 1 && type.width != 3;
}

// `variant_index` selects among the alternatives of the letters s, k, c and m.
ValueType DecodeSignatureLetter(char letter, ValueType gentype, int variant_index) {
  const auto [scalar, width] = gentype;
  const size_t size = GetSize(scalar);
  switch (letter) {
    case 's':
      return {scalar, variant_index == 0 ? width : 1};
    case 'u':
      return {GetIntegerType(size, false), width};
    case 'w':
      return {GetIntegerType(2 * size, IsSignedInteger(scalar)), width};
    case 'n':
      return {Scalar::kInt, width};
    case 'k':
      return {Scalar::kInt, variant_index == 0 ? width : 1};
    case 'e':
      return {scalar, 1};
    case 'i':
      return {Scalar::kInt, 1};
    case 't':
      return GetComparisonResultType(gentype);
    case 'f':
      return {size == 4 ? Scalar::kFloat : Scalar::kDouble, width};
    case 'c':
      return {GetIntegerType(size, variant_index == 0), width};
    case 'm':
      return {GetIntegerType(size, false), 2 << variant_index};
    case 'r':
      return {scalar, 2 << variant_index};
    default:
      return gentype;
  }
}

int CountVariants(absl::string_view signature, ValueType gentype) {
  const auto contains_any_letter = [&](const char* letters) {
    return signature.find_first_of(letters) != signature.npos;
  };
  return contains_any_letter("m")                                                       ? 4
         : contains_any_letter("c") || (contains_any_letter("sk") && gentype.width > 1) ? 2
                                                                                        : 1;
}

std::vector<Overload> ListOverloads(const FunctionGroup& group) {
  std::vector<Overload> overloads;
  if (group.signature.empty()) return overloads;
  for (const ValueType gentype : GetArithmeticTypes()) {
    if (!MatchesGentype(group.gentype, gentype)) continue;
    for (int variant_index = 0; variant_index < CountVariants(group.signature, gentype);
         ++variant_index) {
      Overload& overload = overloads.emplace_back();
      overload.result = DecodeSignatureLetter(group.signature[0], gentype, variant_index);
      for (const char letter : group.signature.substr(2)) {
        overload.arguments.push_back(DecodeSignatureLetter(letter, gentype, variant_index));
      }
    }
  }
  return overloads;
}

struct FunctionTable {
  std::vector<PureFunction> functions;
  std::vector<std::vector<Overload>> overloads_by_group;
  std::vector<size_t> group_index_by_function;
  // An integer and a common function may share a name.
  absl::flat_hash_map<absl::string_view, absl::InlinedVector<size_t, 2>> indices_by_name;

  static const FunctionTable& GetInstance() {
    static const FunctionTable table;
    return table;
  }

  FunctionTable() {
    for (const FunctionGroup& group : kFunctionGroups) {
      for (const absl::string_view name : absl::StrSplit(group.names, ' ')) {
        if (!group.signature.empty()) indices_by_name[name].push_back(functions.size());
        functions.push_back({name, group.family, group.gentype, group.signature, group.c_version});
        group_index_by_function.push_back(overloads_by_group.size());
      }
      overloads_by_group.push_back(ListOverloads(group));
    }
  }
};

absl::Status MakeNoOverloadError(absl::string_view name, absl::Span<const ValueType> arguments) {
  const auto append_type_name = [](std::string* output, ValueType type) {
    output->append(FormatValueType(type));
  };
  return absl::InvalidArgumentError(absl::StrCat(
      name, " has no overload for (", absl::StrJoin(arguments, ", ", append_type_name), ")"));
}

// Parses a `name` such as convert_int4_sat_rte or as_float. The returned call has no `parameters`.
std::optional<PureCall> ParseConversionName(absl::string_view name) {
  const absl::Span<const PureFunction> functions = GetPureFunctions();
  const auto matching_function = std::ranges::find_if(functions, [&](const PureFunction& function) {
    return function.signature.empty() && absl::ConsumePrefix(&name, function.name);
  });
  if (matching_function == functions.end()) return std::nullopt;
  PureCall call{.function = matching_function};
  if (matching_function->family == FunctionFamily::kConvert) {
    for (const Rounding rounding : GetEnumValues<Rounding>()) {
      if (rounding == Rounding::kDefault || !absl::ConsumeSuffix(&name, GetEnumName(rounding)))
        continue;
      call.rounding = rounding;
      break;
    }
    call.is_saturating = absl::ConsumeSuffix(&name, "_sat");
  }
  for (const ValueType type : GetArithmeticTypes()) {
    if (FormatValueType(type) != name || (call.is_saturating && IsFloat(type.scalar))) continue;
    call.result = type;
    return call;
  }
  return std::nullopt;
}

bool IsValidConversion(const PureCall& call, absl::Span<const ValueType> arguments) {
  if (arguments.size() != 1 || arguments[0].scalar == Scalar::kHalf) return false;
  return call.function->family == FunctionFamily::kConvert
             ? arguments[0].width == call.result.width
             : GetSize(arguments[0]) == GetSize(call.result);
}

PureCall MakeCallFromOverload(const PureFunction& function, const Overload& overload) {
  PureCall call{.function = &function,
                .result = overload.result,
                .parameters = overload.arguments,
                .c_version = function.c_version};
  for (size_t i = 0; i < call.parameters.size(); ++i) {
    const char letter = function.signature[2 + i];
    if (letter == 's' || letter == 'k') call.parameters[i].width = overload.result.width;
  }
  return call;
}

}  // namespace

absl::Span<const ValueType> GetArithmeticTypes() {
  static const std::vector<ValueType> types = [] {
    std::vector<ValueType> all_types;
    for (const Scalar scalar : GetEnumValues<Scalar>()) {
      if (scalar == Scalar::kHalf) continue;
      for (const int width : kVectorWidths) all_types.push_back({scalar, width});
    }
    return all_types;
  }();
  return types;
}

std::string FormatValueType(ValueType type) {
  std::string spelling(GetEnumName(type.scalar));
  if (type.width > 1) absl::StrAppend(&spelling, type.width);
  return spelling;
}

absl::Span<const PureFunction> GetPureFunctions() { return FunctionTable::GetInstance().functions; }

absl::Span<const Overload> GetOverloads(const PureFunction& function) {
  const FunctionTable& table = FunctionTable::GetInstance();
  return table
      .overloads_by_group[table.group_index_by_function[&function - table.functions.data()]];
}

std::optional<absl::StatusOr<PureCall>> ResolvePureCall(absl::string_view name,
                                                        absl::Span<const ValueType> arguments) {
  if (std::optional<PureCall> call = ParseConversionName(name)) {
    if (!IsValidConversion(*call, arguments)) return MakeNoOverloadError(name, arguments);
    call->parameters = {arguments[0]};
    return *std::move(call);
  }
  const FunctionTable& table = FunctionTable::GetInstance();
  const auto entry = table.indices_by_name.find(name);
  if (entry == table.indices_by_name.end()) return std::nullopt;
  for (const size_t function_index : entry->second) {
    for (const Overload& overload : GetOverloads(table.functions[function_index])) {
      if (absl::MakeConstSpan(overload.arguments) == arguments) {
        return MakeCallFromOverload(table.functions[function_index], overload);
      }
    }
  }
  return MakeNoOverloadError(name, arguments);
}

}  // namespace clobber::clc
