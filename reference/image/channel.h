// One channel of a texel, and the conversions between its stored codes and colors. [Conversion
// Rules]
#ifndef CLOBBER_REFERENCE_IMAGE_CHANNEL_H_
#define CLOBBER_REFERENCE_IMAGE_CHANNEL_H_

#include <cstdint>

#include "reference/values/interval.h"
#include "reference/values/value.h"

namespace clobber {

struct Channel {
  enum class Kind : uint8_t { kUnsigned, kSigned, kUnorm, kSnorm, kSrgb, kHalf, kFloat };
  Kind kind = Kind::kUnsigned;
  int bit_count = 8;
  int bit_offset = 0;  // of its lowest bit in the texel
  // True if the specification bounds the conversion error. If false, a conversion may be off by one
  // code.
  bool has_specified_precision = true;

  bool IsSignedType() const { return kind == Kind::kSigned || kind == Kind::kSnorm; }
  bool IsFloatType() const { return kind == Kind::kHalf || kind == Kind::kFloat; }
  uint64_t GetMask() const { return (uint64_t{1} << bit_count) - 1; }
  // Valid only for a non-float channel.
  double GetMaxCode() const { return static_cast<double>(GetMask() >> (IsSignedType() ? 1 : 0)); }
};

// Colors and codes are both intervals: a double represents any channel's integer exactly. The code
// of a half or float channel is the number that it stores.
Interval ConvertBitsToCode(const Channel& channel, uint64_t bits);
uint64_t ConvertCodeToBits(const Channel& channel, double code);

Interval ReadChannel(const Channel& channel, Interval code, EvaluationContext& evaluation);
Interval WriteChannel(const Channel& channel, Interval color, EvaluationContext& evaluation);

// Image hardware may flush subnormals even if the device's arithmetic does not.
Precision GetImagePrecision(const FloatRules& rules);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_IMAGE_CHANNEL_H_
