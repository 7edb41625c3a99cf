// The scalar and vector types that data and kernels share.
#ifndef CLOBBER_TYPES_SCALAR_H_
#define CLOBBER_TYPES_SCALAR_H_

#include <cstddef>
#include <cstdint>
#include <utility>

#include "base/enum_names.h"

namespace clobber {

enum class Scalar : uint8_t {
  kUint,
  kInt,
  kUchar,
  kChar,
  kUshort,
  kShort,
  kUlong,
  kLong,
  kFloat,
  kDouble,
  kHalf,
};
constexpr auto GetEnumNames(Scalar) {
  return MakeEnumNames("uint", "int", "uchar", "char", "ushort", "short", "ulong", "long", "float",
                       "double", "half");
}

constexpr size_t GetSize(Scalar type) {
  constexpr size_t kSizes[] = {4, 4, 1, 1, 2, 2, 8, 8, 4, 8, 2};
  return kSizes[std::to_underlying(type)];
}
constexpr int GetBitWidth(Scalar type) { return static_cast<int>(8 * GetSize(type)); }
constexpr bool IsFloat(Scalar type) { return type >= Scalar::kFloat; }
constexpr bool IsSignedInteger(Scalar type) {
  return !IsFloat(type) && static_cast<int>(type) % 2 == 1;
}
constexpr Scalar GetIntegerType(size_t size, bool is_signed) {
  const int unsigned_index = size == 4 ? 0 : size == 1 ? 2 : size == 2 ? 4 : 6;
  return static_cast<Scalar>(unsigned_index + (is_signed ? 1 : 0));
}

// Returns the low GetBitWidth(type) bits of `bits`, sign-extended for a signed integer type and
// otherwise zero-extended.
constexpr uint64_t ExtendBits(uint64_t bits, Scalar type) {
  const int unused_bit_count = 64 - GetBitWidth(type);
  return IsSignedInteger(type)
             ? static_cast<uint64_t>(static_cast<int64_t>(bits << unused_bit_count) >>
                                     unused_bit_count)
             : bits << unused_bit_count >> unused_bit_count;
}
// Return the bounds of the integer `type`, extended to 64 bits.
constexpr uint64_t GetMaxValue(Scalar type) {
  return ~uint64_t{0} >> (64 - GetBitWidth(type) + (IsSignedInteger(type) ? 1 : 0));
}
constexpr uint64_t GetMinValue(Scalar type) {
  return IsSignedInteger(type) ? ~GetMaxValue(type) : 0;
}

// A scalar (width 1) or a vector (2, 3, 4, 8 or 16).
struct ValueType {
  Scalar scalar = Scalar::kUint;
  int width = 1;
  friend bool operator==(ValueType, ValueType) = default;
};
// Returns the size in bytes, which is also the alignment. [Alignment of Types]
constexpr size_t GetSize(ValueType type) {
  return GetSize(type.scalar) * (type.width == 3 ? 4 : type.width);
}

}  // namespace clobber

#endif  // CLOBBER_TYPES_SCALAR_H_
