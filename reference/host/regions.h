// The region of a memory object that a command accesses, and the specified errors for invalid
// regions.
#ifndef CLOBBER_REFERENCE_HOST_REGIONS_H_
#define CLOBBER_REFERENCE_HOST_REGIONS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reference/host/model_state.h"

namespace clobber {

struct Region {
  TypedObject<MemoryObject> memory;
  StridedRegion box;  // in the storage; meaningless if the call has errors
  Size3 origin{};
  Size3 texel_extent{};  // for an image: the `region` argument of the API call

  Storage& GetStorage() const { return *memory->storage; }
};

enum class RectCall : uint8_t { kHostTransfer, kCopy };

absl::StatusOr<Region> ResolveBufferRegion(ModelState& model_state, Name buffer_name,
                                           uint64_t offset, uint64_t size);
absl::StatusOr<Region> ResolveRectRegion(ModelState& model_state, Name buffer_name,
                                         const Size3& origin, const Size3& region,
                                         uint64_t row_pitch, uint64_t slice_pitch, RectCall call);
absl::StatusOr<Region> ResolveImageRegion(ModelState& model_state, Name image_name,
                                          const Size3& origin, const Size3& region);

// Returns the box for one side of a rectangle transfer, and records its pitch errors in
// `validator`.
StridedRegion MakeCheckedRectBox(CallValidator& validator, const Size3& origin, const Size3& region,
                                 uint64_t row_pitch, uint64_t slice_pitch, RectCall call);

void CheckHostAccess(CallValidator& validator, const MemoryObject& memory, bool is_host_read,
                     bool is_host_write);

// Returns true if `a` and `b`, which must have equal extents and strides, share a byte.
bool HasOverlap(const StridedRegion& a, const StridedRegion& b);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_HOST_REGIONS_H_
