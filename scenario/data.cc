#include "scenario/data.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace clobber {
namespace {

uint64_t TruncateBits(uint64_t bits, Scalar type) {
  return bits & (~uint64_t{0} >> (64 - GetBitWidth(type)));
}

std::vector<uint64_t> MakeIntegerEdgeValues(Scalar type) {
  const uint64_t high_bit = uint64_t{1} << (GetBitWidth(type) - 1);
  const uint64_t middle_bit = uint64_t{1} << (GetBitWidth(type) / 2);
  const uint64_t all_ones = ~uint64_t{0};
  std::vector<uint64_t> edge_values = {0,
                                       1,
                                       2,
                                       3,
                                       all_ones,
                                       all_ones - 1,
                                       high_bit,
                                       high_bit + 1,
                                       high_bit - 1,
                                       high_bit - 2,
                                       middle_bit,
                                       middle_bit - 1,
                                       high_bit / 2,
                                       7,
                                       8,
                                       static_cast<uint64_t>(GetBitWidth(type))};
  for (uint64_t& edge_value : edge_values) edge_value = TruncateBits(edge_value, type);
  return edge_values;
}

std::vector<uint64_t> MakeFloatEdgeValues(Scalar type) {
  const int fraction_bits = type == Scalar::kHalf ? 10 : type == Scalar::kFloat ? 23 : 52;
  const uint64_t sign_bit = uint64_t{1} << (GetBitWidth(type) - 1);
  const uint64_t min_normal = uint64_t{1} << fraction_bits;
  const uint64_t infinity = sign_bit - min_normal;
  std::vector<uint64_t> edge_values = {0,
                                       1,
                                       min_normal,
                                       infinity - 1,
                                       infinity,
                                       infinity + min_normal / 2,
                                       EncodeFloat(type, 1) - 1};
  for (const double value : {1.0, 0.5, 1.5, 2.5, 0.25, 127.5, 256.0, 32768.0, 2147483648.0}) {
    edge_values.push_back(EncodeFloat(type, value));
  }
  for (size_t i = 0, positive_count = edge_values.size(); i < positive_count; ++i)
    edge_values.push_back(edge_values[i] | sign_bit);
  return edge_values;
}

// Branch-free, because a branch on `selector` would be mispredicted half of the time.
uint64_t GetEdgeElement(absl::Span<const uint64_t> edge_values, uint64_t seed, uint64_t index) {
  const uint64_t selector = MixSeed(seed, 2 * index);
  const uint64_t random_mask = -(selector % 2);
  return (edge_values[selector / 2 & (edge_values.size() - 1)] & ~random_mask) |
         (MixSeed(seed, 2 * index + 1) & random_mask);
}

uint64_t GetRangeElement(const Data& data, uint64_t selector, uint64_t bits) {
  if (selector % 8 < 2) return data.values[selector % 8];
  if (IsFloat(data.type)) {
    const double low = DecodeFloat(data.type, data.values[0]);
    const double high = DecodeFloat(data.type, data.values[1]);
    const double fraction = static_cast<double>(bits >> 40) / (1 << 24);
    return EncodeFloat(data.type, low * (1 - fraction) + high * fraction);
  }
  const uint64_t range_size = TruncateBits(data.values[1] - data.values[0], data.type) + 1;
  return TruncateBits(data.values[0] + (range_size == 0 ? bits : bits % range_size), data.type);
}

}  // namespace

Data Data::MakeLiteral(Scalar type, absl::Span<const uint64_t> values) {
  Data data{Kind::kLiteral, type, 0, {}};
  for (const uint64_t value : values) data.values.push_back(TruncateBits(value, type));
  return data;
}

Data Data::MakeRange(Scalar type, uint64_t seed, uint64_t low, uint64_t high) {
  return {Kind::kRange, type, seed, {TruncateBits(low, type), TruncateBits(high, type)}};
}

uint64_t Data::GetElement(uint64_t index) const {
  switch (kind) {
    case Kind::kLiteral:
      return values[index % values.size()];
    case Kind::kCounter:
      return IsFloat(type) ? EncodeFloat(type, static_cast<double>(index + 1))
                           : TruncateBits(index + 1, type);
    case Kind::kRandom:
      return MixSeed(seed, index);
    case Kind::kEdgeValues:
      return TruncateBits(GetEdgeElement(GetEdgeValues(type), seed, index), type);
    case Kind::kRange:
      break;
  }
  return GetRangeElement(*this, MixSeed(seed, 2 * index), MixSeed(seed, 2 * index + 1));
}

void Data::FillBytes(absl::Span<uint8_t> bytes) const {
  const size_t element_size = GetSize(type);
  // For a literal, only the first period is computed. It is then replicated in copies of doubling
  // size.
  const size_t computed_size =
      kind == Kind::kLiteral ? std::min(bytes.size(), values.size() * element_size) : bytes.size();
  size_t offset = 0;
  uint64_t index = 0;
  // While at least 8 bytes remain, an 8-byte store works for every element size.
  const auto store_elements = [&, output = bytes.data()](auto get_element) {
    for (; offset + 8 <= computed_size; offset += element_size, ++index) {
      const uint64_t bits = get_element(index);
      std::memcpy(output + offset, &bits, 8);
    }
  };
  if (kind == Kind::kRandom) {
    store_elements([seed = seed](uint64_t i) { return MixSeed(seed, i); });
  } else if (kind == Kind::kEdgeValues) {
    store_elements([seed = seed, edge_values = GetEdgeValues(type)](uint64_t i) {
      return GetEdgeElement(edge_values, seed, i);
    });
  } else if (kind == Kind::kCounter && !IsFloat(type)) {
    store_elements([](uint64_t i) { return i + 1; });
  } else {
    store_elements([this](uint64_t i) { return GetElement(i); });
  }
  for (; offset < computed_size; offset += element_size, ++index) {
    const uint64_t bits = GetElement(index);
    std::memcpy(&bytes[offset], &bits, std::min(element_size, computed_size - offset));
  }
  for (offset = computed_size; offset < bytes.size(); offset *= 2) {
    std::memcpy(&bytes[offset], bytes.data(), std::min(offset, bytes.size() - offset));
  }
}

std::vector<uint8_t> Data::GenerateBytes(size_t size) const {
  std::vector<uint8_t> bytes(size);
  FillBytes(absl::MakeSpan(bytes));
  return bytes;
}

// Returns 16 values for an integer type and 32 for a float type.
absl::Span<const uint64_t> GetEdgeValues(Scalar type) {
  static const auto& edge_values = *new auto([] {
    std::array<std::vector<uint64_t>, kEnumCount<Scalar>> values_by_type;
    for (const Scalar scalar_type : GetEnumValues<Scalar>()) {
      values_by_type[std::to_underlying(scalar_type)] = IsFloat(scalar_type)
                                                            ? MakeFloatEdgeValues(scalar_type)
                                                            : MakeIntegerEdgeValues(scalar_type);
    }
    return values_by_type;
  }());
  return edge_values[std::to_underlying(type)];
}

double DecodeFloat(Scalar type, uint64_t bits) {
  if (type == Scalar::kHalf) return cl_half_to_float(static_cast<cl_half>(bits));
  if (type == Scalar::kFloat) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

uint64_t EncodeFloat(Scalar type, double value) {
  if (type == Scalar::kHalf) return cl_half_from_double(value, CL_HALF_RTE);
  if (type == Scalar::kFloat) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return std::bit_cast<uint64_t>(value);
}

std::string FormatElement(Scalar type, uint64_t bits) {
  if (IsSignedInteger(type)) return absl::StrCat(static_cast<int64_t>(ExtendBits(bits, type)));
  if (!IsFloat(type)) return absl::StrCat(bits);
  const double value = DecodeFloat(type, bits);
  if (std::isnan(value)) {
    const bool is_canonical_nan =
        bits == EncodeFloat(type, std::numeric_limits<double>::quiet_NaN());
    return is_canonical_nan ? "nan" : absl::StrCat("0x", absl::Hex(bits));
  }
  char text[32];
  return {text, type == Scalar::kDouble
                    ? std::to_chars(text, std::end(text), value).ptr
                    : std::to_chars(text, std::end(text), static_cast<float>(value)).ptr};
}

bool ParseElement(Scalar type, absl::string_view text, uint64_t& bits) {
  if (absl::StartsWithIgnoreCase(text, "0x")) {
    return absl::SimpleHexAtoi(text, &bits) && bits == TruncateBits(bits, type);
  }
  if (IsFloat(type)) {
    double double_value = 0;
    float float_value = 0;
    if (!absl::SimpleAtod(text, &double_value) || !absl::SimpleAtof(text, &float_value))
      return false;
    if (std::isnan(double_value))
      double_value = float_value = std::numeric_limits<float>::quiet_NaN();
    bits = EncodeFloat(type, type == Scalar::kDouble ? double_value : float_value);
    return true;
  }
  if (!IsSignedInteger(type)) return absl::SimpleAtoi(text, &bits) && bits <= GetMaxValue(type);
  int64_t value = 0;
  if (!absl::SimpleAtoi(text, &value)) return false;
  bits = TruncateBits(static_cast<uint64_t>(value), type);
  return ExtendBits(bits, type) == static_cast<uint64_t>(value);
}

}  // namespace clobber
