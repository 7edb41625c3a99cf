// Image types, formats and samplers.
#ifndef CLOBBER_TYPES_IMAGE_H_
#define CLOBBER_TYPES_IMAGE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "base/enum_names.h"
#include "types/scalar.h"

namespace clobber {

using Size3 = std::array<uint64_t, 3>;

// The kernel access mode of a memory object or an image parameter.
enum class Access : uint8_t { kReadWrite, kReadOnly, kWriteOnly };
constexpr auto GetEnumNames(Access) {
  return MakeEnumNames("read_write", "read_only", "write_only");
}

enum class ImageType : uint8_t { k2d, k1d, k3d, k1dArray, k2dArray, k1dBuffer };
constexpr auto GetEnumNames(ImageType) {
  return MakeEnumNames("2d", "1d", "3d", "1d_array", "2d_array", "1d_buffer");
}
// Returns how many of the three components of an origin or region `type` uses. For an array, the
// last one is the layer.
constexpr int GetAxisCount(ImageType type) {
  constexpr int kAxisCounts[] = {2, 1, 3, 2, 3, 1};
  return kAxisCounts[std::to_underlying(type)];
}
constexpr bool IsImageArray(ImageType type) {
  return type == ImageType::k1dArray || type == ImageType::k2dArray;
}

// The enum names are the API constants without "CL_". Rx and RGx are omitted, because the
// specification does not define their texel size clearly.
enum class ChannelOrder : uint8_t {
  kRgba,
  kR,
  kRg,
  kA,
  kRa,
  kBgra,
  kArgb,
  kAbgr,
  kIntensity,
  kLuminance,
  kDepth,
  kRgb,
  kRgbx,
  kSrgba,
  kSbgra,
  kSrgb,
  kSrgbx,
};
constexpr auto GetEnumNames(ChannelOrder) {
  return MakeEnumNames("RGBA", "R", "RG", "A", "RA", "BGRA", "ARGB", "ABGR", "INTENSITY",
                       "LUMINANCE", "DEPTH", "RGB", "RGBx", "sRGBA", "sBGRA", "sRGB", "sRGBx");
}

enum class ChannelType : uint8_t {
  kUnsignedInt8,
  kUnsignedInt16,
  kUnsignedInt32,
  kSignedInt8,
  kSignedInt16,
  kSignedInt32,
  kFloat,
  kUnormInt8,
  kUnormInt16,
  kSnormInt8,
  kSnormInt16,
  kHalfFloat,
  kUnormShort565,
  kUnormShort555,
  kUnormInt101010,
  kUnormInt1010102,
};
constexpr auto GetEnumNames(ChannelType) {
  return MakeEnumNames("UNSIGNED_INT8", "UNSIGNED_INT16", "UNSIGNED_INT32", "SIGNED_INT8",
                       "SIGNED_INT16", "SIGNED_INT32", "FLOAT", "UNORM_INT8", "UNORM_INT16",
                       "SNORM_INT8", "SNORM_INT16", "HALF_FLOAT", "UNORM_SHORT_565",
                       "UNORM_SHORT_555", "UNORM_INT_101010", "UNORM_INT_101010_2");
}
// Returns the scalar type of the colors that kernels and fills use for a channel of `type`.
constexpr Scalar GetColorType(ChannelType type) {
  return type <= ChannelType::kUnsignedInt32 ? Scalar::kUint
         : type <= ChannelType::kSignedInt32 ? Scalar::kInt
                                             : Scalar::kFloat;
}

struct ImageFormat {
  ChannelOrder order = ChannelOrder::kRgba;
  ChannelType type = ChannelType::kUnsignedInt8;
  friend bool operator==(ImageFormat, ImageFormat) = default;
};

// Returns the size in bytes, or 0 if the specification does not allow this combination of order and
// type.
size_t GetTexelSize(ImageFormat format);

// Return the OpenCL constant, such as CL_RGBA, CL_UNORM_INT8 or CL_MEM_OBJECT_IMAGE2D.
uint32_t GetApiValue(ChannelOrder order);
uint32_t GetApiValue(ChannelType type);
uint32_t GetApiValue(ImageType type);

enum class AddressingMode : uint8_t { kNone, kClampToEdge, kClamp, kRepeat, kMirroredRepeat };
constexpr auto GetEnumNames(AddressingMode) {
  return MakeEnumNames("none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat");
}
enum class FilterMode : uint8_t { kNearest, kLinear };
constexpr auto GetEnumNames(FilterMode) { return MakeEnumNames("nearest", "linear"); }

struct SamplerSettings {
  bool is_normalized = false;
  AddressingMode addressing = AddressingMode::kNone;
  FilterMode filter = FilterMode::kNearest;
  friend bool operator==(SamplerSettings, SamplerSettings) = default;
};

}  // namespace clobber

#endif  // CLOBBER_TYPES_IMAGE_H_
