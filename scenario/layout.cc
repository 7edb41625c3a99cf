#include "scenario/layout.h"

#include <algorithm>
#include <limits>

#include "absl/numeric/int128.h"

namespace clobber {
namespace {

// Returns `base + count * stride`, saturated to the maximum of uint64_t.
uint64_t MultiplyAddSaturating(uint64_t base, uint64_t count, uint64_t stride) {
  const absl::uint128 sum = absl::uint128(count) * stride + base;
  return absl::Uint128High64(sum) ? std::numeric_limits<uint64_t>::max() : absl::Uint128Low64(sum);
}

}  // namespace

uint64_t StridedRegion::GetByteCount() const {
  return MultiplyAddSaturating(0, MultiplyAddSaturating(0, extent[0], extent[1]), extent[2]);
}

uint64_t StridedRegion::GetEndOffset() const {
  return MultiplyAddSaturating(
      MultiplyAddSaturating(MultiplyAddSaturating(offset, extent[0], 1), extent[1] - 1, row_stride),
      extent[2] - 1, slice_stride);
}

uint64_t StridedRegion::GetPaddedEndOffset() const {
  return std::max(GetEndOffset(), MultiplyAddSaturating(offset, extent[2], slice_stride));
}

bool StridedRegion::ContainsOffset(uint64_t byte_offset) const {
  if (byte_offset < offset || byte_offset >= GetEndOffset()) return false;
  const uint64_t offset_in_slice = (byte_offset - offset) % slice_stride;
  return offset_in_slice / row_stride < extent[1] && offset_in_slice % row_stride < extent[0];
}

StridedRegion MakeRectRegion(const Size3& origin, const Size3& region, uint64_t row_pitch,
                             uint64_t slice_pitch) {
  StridedRegion strided_region{.extent = ReplaceZerosWithOnes(region)};
  strided_region.row_stride = row_pitch ? row_pitch : strided_region.extent[0];
  strided_region.slice_stride =
      slice_pitch ? slice_pitch
                  : MultiplyAddSaturating(0, strided_region.extent[1], strided_region.row_stride);
  strided_region.offset =
      MultiplyAddSaturating(MultiplyAddSaturating(origin[0], origin[1], strided_region.row_stride),
                            origin[2], strided_region.slice_stride);
  return strided_region;
}

Size3 ResolveImageRegion(const DeclareImage& image, const Size3& origin, const Size3& region) {
  const Size3 image_size = ReplaceZerosWithOnes(image.size);
  return ReplaceZerosWithOnes({ResolveSize(region[0], origin[0], image_size[0]),
                               ResolveSize(region[1], origin[1], image_size[1]),
                               ResolveSize(region[2], origin[2], image_size[2])});
}

StridedRegion MakeImageRegion(const DeclareImage& image, const Size3& region, uint64_t row_pitch,
                              uint64_t slice_pitch) {
  const Size3 byte_extent = {MultiplyAddSaturating(0, region[0], GetTexelSize(image.GetFormat())),
                             region[1], region[2]};
  if (image.type == ImageType::k1dArray) {
    return MakeRectRegion({}, byte_extent, slice_pitch ? slice_pitch : row_pitch, 0);
  }
  return MakeRectRegion({}, byte_extent, row_pitch, slice_pitch);
}

StridedRegion MakeStorageRegion(const DeclareImage& image) {
  return MakeImageRegion(image, ReplaceZerosWithOnes(image.size), image.row_pitch,
                         image.slice_pitch);
}

}  // namespace clobber
