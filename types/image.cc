#include "types/image.h"

#include <CL/cl.h>

#include <utility>

namespace clobber {

// [Image Format Descriptor]
size_t GetTexelSize(ImageFormat format) {
  using enum ChannelOrder;
  using enum ChannelType;
  constexpr size_t kChannelSizes[] = {1, 2, 4, 1, 2, 4, 4, 1, 2, 1, 2, 2, 2, 2, 4, 4};
  const size_t channel_size = kChannelSizes[std::to_underlying(format.type)];
  if (format.type == kUnormInt1010102) return format.order == kRgba ? channel_size : 0;
  if (format.type >= kUnormShort565) {
    return format.order == kRgb || format.order == kRgbx ? channel_size : 0;
  }
  switch (format.order) {
    case kRgba:
      return 4 * channel_size;
    case kR:
    case kA:
      return channel_size;
    case kRg:
    case kRa:
      return 2 * channel_size;
    case kBgra:
    case kArgb:
    case kAbgr:
      return channel_size == 1 ? 4 : 0;
    case kIntensity:
    case kLuminance:
      return GetColorType(format.type) == Scalar::kFloat ? channel_size : 0;
    case kDepth:
      return format.type == kFloat || format.type == kUnormInt16 ? channel_size : 0;
    case kSrgba:
    case kSbgra:
    case kSrgbx:
      return format.type == kUnormInt8 ? 4 : 0;
    case kSrgb:
      return format.type == kUnormInt8 ? 3 : 0;
    case kRgb:
    case kRgbx:
      break;
  }
  return 0;
}

uint32_t GetApiValue(ChannelOrder order) {
  constexpr uint32_t kApiValues[] = {
      CL_RGBA,      CL_R,     CL_RG,  CL_A,    CL_RA,    CL_BGRA,  CL_ARGB, CL_ABGR, CL_INTENSITY,
      CL_LUMINANCE, CL_DEPTH, CL_RGB, CL_RGBx, CL_sRGBA, CL_sBGRA, CL_sRGB, CL_sRGBx};
  return kApiValues[std::to_underlying(order)];
}

uint32_t GetApiValue(ChannelType type) {
  constexpr uint32_t kApiValues[] = {CL_UNSIGNED_INT8,
                                     CL_UNSIGNED_INT16,
                                     CL_UNSIGNED_INT32,
                                     CL_SIGNED_INT8,
                                     CL_SIGNED_INT16,
                                     CL_SIGNED_INT32,
                                     CL_FLOAT,
                                     CL_UNORM_INT8,
                                     CL_UNORM_INT16,
                                     CL_SNORM_INT8,
                                     CL_SNORM_INT16,
                                     CL_HALF_FLOAT,
                                     CL_UNORM_SHORT_565,
                                     CL_UNORM_SHORT_555,
                                     CL_UNORM_INT_101010,
                                     CL_UNORM_INT_101010_2};
  return kApiValues[std::to_underlying(type)];
}

uint32_t GetApiValue(ImageType type) {
  constexpr uint32_t kApiValues[] = {CL_MEM_OBJECT_IMAGE2D,       CL_MEM_OBJECT_IMAGE1D,
                                     CL_MEM_OBJECT_IMAGE3D,       CL_MEM_OBJECT_IMAGE1D_ARRAY,
                                     CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_MEM_OBJECT_IMAGE1D_BUFFER};
  return kApiValues[std::to_underlying(type)];
}

}  // namespace clobber
