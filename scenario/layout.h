// Computes the bytes that a transfer accesses, after applying the defaults of the scenario language
// and the API. The model, the executor and the C export all use this geometry.
#ifndef CLOBBER_SCENARIO_LAYOUT_H_
#define CLOBBER_SCENARIO_LAYOUT_H_

#include <cstdint>

#include "scenario/commands.h"

namespace clobber {

// A read's destination is a host block that is filled with kHostPoison and has kGuardBytes extra
// bytes at each end. Bytes outside the read's region must not change.
inline constexpr uint8_t kHostPoison = 0xa5;
inline constexpr uint64_t kGuardBytes = 64;
// The alignment of host memory passed with CL_MEM_USE_HOST_PTR.
inline constexpr uint64_t kHostAlignment = 4096;

// Rows and slices of bytes in linear memory.
struct StridedRegion {
  uint64_t offset = 0;
  Size3 extent{0, 1, 1};  // bytes per row, row count, slice count
  uint64_t row_stride = 0;
  uint64_t slice_stride = 0;

  static StridedRegion MakeContiguousRegion(uint64_t offset, uint64_t size) {
    return {offset, {size, 1, 1}, size, size};
  }
  // Returns a region with the same extent, offset 0 and no padding.
  StridedRegion MakePackedRegion() const { return {0, extent, extent[0], extent[0] * extent[1]}; }

  // These three methods saturate instead of overflowing.
  uint64_t GetByteCount() const;
  uint64_t GetEndOffset() const;
  uint64_t GetPaddedEndOffset() const;  // includes trailing padding: the size of a host block

  uint64_t GetRowCount() const { return extent[1] * extent[2]; }
  uint64_t GetRowOffset(uint64_t row_index) const {
    return offset + row_index % extent[1] * row_stride + row_index / extent[1] * slice_stride;
  }
  // Returns the offset of the byte at `packed_index` in MakePackedRegion().
  uint64_t GetByteOffset(uint64_t packed_index) const {
    return GetRowOffset(packed_index / extent[0]) + packed_index % extent[0];
  }
  bool ContainsOffset(uint64_t byte_offset) const;
};

// Returns `size`, or if it is 0, the number of bytes from `offset` to `object_size`.
constexpr uint64_t ResolveSize(uint64_t size, uint64_t offset, uint64_t object_size) {
  return size != 0 || offset > object_size ? size : object_size - offset;
}

constexpr Size3 ReplaceZerosWithOnes(const Size3& size) {
  return {size[0] ? size[0] : 1, size[1] ? size[1] : 1, size[2] ? size[2] : 1};
}

constexpr int GetDimensionCount(const Launch& launch) {
  return launch.global_size[2] ? 3 : launch.global_size[1] ? 2 : 1;
}

// Returns the source or destination region of a rectangle transfer. [Reading, Writing and Copying
// Buffer Objects]
StridedRegion MakeRectRegion(const Size3& origin, const Size3& region, uint64_t row_pitch,
                             uint64_t slice_pitch);

// Returns the `region` argument for the API call, with zeros resolved.
Size3 ResolveImageRegion(const DeclareImage& image, const Size3& origin, const Size3& region);

// Returns the layout of `region` of `image` in host memory, for creation, a transfer or a map. If
// `row_pitch` and `slice_pitch` are 0, it is also the layout of a copy in a buffer. The layers of a
// 1D array are the rows of the result.
StridedRegion MakeImageRegion(const DeclareImage& image, const Size3& region, uint64_t row_pitch,
                              uint64_t slice_pitch);

// Returns the layout of the whole `image` in the host memory or buffer that it is created from.
StridedRegion MakeStorageRegion(const DeclareImage& image);

}  // namespace clobber

#endif  // CLOBBER_SCENARIO_LAYOUT_H_
