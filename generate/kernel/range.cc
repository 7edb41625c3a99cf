#include "generate/kernel/range.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "scenario/data.h"

namespace clobber::kernels {
namespace {

WideInteger DrawInteger(Scalar type, ValueRange range, Random& random) {
  const WideInteger sign = range.low < 0 && random.DrawOneIn(3) ? -1 : 1;
  const auto span = static_cast<uint64_t>(range.high - range.low);
  const WideInteger candidates[] = {
      sign * random.DrawBelow(9),
      sign * random.DrawBelow(70),
      sign * random.DrawBoundaryBiased(0, GetMaxValue(type)),
      WidenInteger(ExtendBits(random.PickElement(GetEdgeValues(type)), type), type),
      WidenInteger(ExtendBits(random.PickElement(GetEdgeValues(type)), type), type),
      range.high - random.DrawBoundaryBiased(0, span),
  };
  const WideInteger selected_value = random.PickElement(candidates);
  return range.ContainsValue(selected_value) ? selected_value
                                             : range.low + random.DrawBoundaryBiased(0, span);
}

uint64_t DrawFloat(Scalar type, ValueRange range, Random& random) {
  if (range.CoversType(type) && random.DrawOneIn(2)) return random.PickElement(GetEdgeValues(type));
  // Integers and ties are the most likely to expose rounding errors.
  const ValueRange integer_range = range & ValueRange::GetTypeRange(Scalar::kLong);
  const auto integer_part = static_cast<double>(DrawInteger(Scalar::kLong, integer_range, random));
  const double fraction =
      random.PickElement({0.0, 0.0, 0.5, 0.25, std::ldexp(random.DrawBits(), -64)});
  return EncodeFloat(type, std::min(integer_part + fraction, static_cast<double>(range.high)));
}

std::string FormatFloatLiteral(Scalar type, uint64_t bits) {
  const double value = DecodeFloat(type, bits);
  const bool is_single_precision = type == Scalar::kFloat;
  if (std::isnan(value)) return is_single_precision ? "NAN" : "((double)NAN)";
  std::string digits = FormatElement(type, EncodeFloat(type, std::fabs(value)));
  if (std::isinf(value)) {
    digits = is_single_precision ? "INFINITY" : "(double)INFINITY";
  } else {
    absl::StrAppend(&digits, digits.find_first_of(".e") == digits.npos ? ".0" : "",
                    is_single_precision ? "f" : "");
  }
  return absl::StrCat(std::signbit(value) ? "(-" : "(", digits, ")");
}

}  // namespace

uint64_t DrawNumber(Scalar type, ValueRange range, Random& random) {
  if (IsFloat(type)) return DrawFloat(type, range, random);
  return static_cast<uint64_t>(DrawInteger(type, range & ValueRange::GetTypeRange(type), random));
}

std::string FormatNumberLiteral(Scalar type, uint64_t bits) {
  if (IsFloat(type)) return FormatFloatLiteral(type, bits);
  const auto value = static_cast<int64_t>(bits);
  if (GetSize(type) < 4) return absl::StrCat("((", GetEnumName(type), ")", value, ")");
  const bool is_64_bit = GetSize(type) == 8;
  if (!IsSignedInteger(type)) return absl::StrCat(bits, is_64_bit ? "UL" : "u");
  if (bits == GetMinValue(type)) return is_64_bit ? "LONG_MIN" : "INT_MIN";
  return absl::StrCat("(", value, is_64_bit ? "L)" : ")");
}

}  // namespace clobber::kernels
