// The scalar types used to display memory in messages. A packed texel is displayed as one integer.
#ifndef CLOBBER_REFERENCE_STORED_TYPE_H_
#define CLOBBER_REFERENCE_STORED_TYPE_H_

#include "absl/types/span.h"
#include "reference/bytes.h"
#include "types/image.h"
#include "types/scalar.h"

namespace clobber {

inline Scalar GetStoredType(ChannelType type) {
  using enum Scalar;
  constexpr Scalar kTypes[kEnumCount<ChannelType>] = {
      kUchar,  kUshort, kUint,  kChar, kShort,  kInt,    kFloat, kUchar,
      kUshort, kChar,   kShort, kHalf, kUshort, kUshort, kUint,  kUint};
  return kTypes[static_cast<size_t>(type)];
}

inline Scalar GetStoredType(BoundsEncoding encoding) {
  using enum Scalar;
  constexpr Scalar kTypes[] = {kUchar,  kChar,   kUshort, kShort, kHalf, kFloat,
                               kDouble, kUshort, kUshort, kUint,  kUint, kUlong};
  return kTypes[static_cast<size_t>(encoding)];
}

// Returns the bit masks of a packed texel's fields.
inline absl::Span<const uint64_t> GetPackedFieldMasks(BoundsEncoding encoding) {
  static constexpr uint64_t kFieldMasks[][4] = {{0xf800, 0x07e0, 0x001f},
                                                {0x7c00, 0x03e0, 0x001f},
                                                {0x3ff00000, 0x000ffc00, 0x000003ff},
                                                {0xffc00000, 0x003ff000, 0x00000ffc, 0x00000003}};
  return {kFieldMasks[static_cast<int>(encoding) - static_cast<int>(BoundsEncoding::k565)],
          encoding == BoundsEncoding::k1010102 ? 4u : 3u};
}

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_STORED_TYPE_H_
