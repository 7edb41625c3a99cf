#include "reference/host/regions.h"

#include <CL/cl.h>

#include <algorithm>

#include "base/format.h"
#include "types/error_condition.h"

namespace clobber {
namespace {

void AddExtentFeatures(FeatureSet& features, const StridedRegion& box) {
  // Most reduced scenarios transfer fewer bytes, so their predicates match any size.
  constexpr uint64_t kMinFeatureBytes = 64;
  if (box.GetByteCount() >= kMinFeatureBytes)
    features.AddFeature("size"_name, GetMagnitudeName(box.GetByteCount()));
  if (box.extent[1] > 1) features.AddFeature("rows"_name, GetMagnitudeName(box.extent[1]));
  if (box.extent[2] > 1) features.AddFeature("slices"_name, GetMagnitudeName(box.extent[2]));
}

Region MakeBufferRegion(ModelState& model_state, TypedObject<MemoryObject> buffer,
                        StridedRegion box) {
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullObject,
                                              {CL_INVALID_MEM_OBJECT});
  model_state.validator.AddErrorIf(box.GetEndOffset() > buffer->size, CL_INVALID_VALUE,
                                   ErrorCondition::kRangeOutsideBuffer);
  if (box.GetByteCount() < buffer->size) model_state.features.AddFeature("part"_name);
  AddExtentFeatures(model_state.features, box);
  box.offset += buffer->offset;
  return {std::move(buffer), box};
}

}  // namespace

absl::StatusOr<Region> ResolveBufferRegion(ModelState& model_state, Name buffer_name,
                                           uint64_t offset, uint64_t size) {
  ASSIGN_OR_RETURN(TypedObject<MemoryObject> memory, model_state.FindBuffer(buffer_name));
  size = ResolveSize(size, offset, memory->size);
  // OpenCL versions differ on whether a size of 0 is an error.
  if (size == 0) {
    return absl::InvalidArgumentError(std::format(
        "the range at offset={} of buffer `{}` (size {}) is empty; expected at least 1 byte",
        offset, buffer_name, memory->size));
  }
  if (memory->IsSvmAllocation() && model_state.validator.HasInvalidArgument()) {
    return MakeUndefinedError(std::format("invalid= is not supported for SVM allocation `{}`: SVM "
                                          "calls have different error codes and no range check",
                                          buffer_name),
                              "Shared Virtual Memory");
  }
  return MakeBufferRegion(model_state, std::move(memory),
                          StridedRegion::MakeContiguousRegion(offset, size));
}

StridedRegion MakeCheckedRectBox(CallValidator& validator, const Size3& origin, const Size3& region,
                                 uint64_t row_pitch, uint64_t slice_pitch, RectCall call) {
  const StridedRegion box = MakeRectRegion(origin, region, row_pitch, slice_pitch);
  validator.AcceptInvalidArgument(InvalidArgumentKind::kZeroSize, {CL_INVALID_VALUE});
  validator.AddErrorIf(box.row_stride < box.extent[0], CL_INVALID_VALUE,
                       ErrorCondition::kRowPitchTooSmall);
  const bool is_too_small = box.slice_stride / box.row_stride < box.extent[1];
  const bool is_indivisible = box.slice_stride % box.row_stride != 0;
  const bool is_always_listed = call == RectCall::kCopy || (is_too_small && is_indivisible);
  validator.AddErrorIf(is_too_small || is_indivisible, CL_INVALID_VALUE,
                       ErrorCondition::kInvalidSlicePitch,
                       is_always_listed ? std::nullopt : std::optional(Leniency::kRectSlicePitch));
  return box;
}

absl::StatusOr<Region> ResolveRectRegion(ModelState& model_state, Name buffer_name,
                                         const Size3& origin, const Size3& region,
                                         uint64_t row_pitch, uint64_t slice_pitch, RectCall call) {
  ASSIGN_OR_RETURN(TypedObject<MemoryObject> memory, model_state.FindBuffer(buffer_name));
  if (memory->IsSvmAllocation()) {
    return absl::InvalidArgumentError(std::format(
        "rectangle transfer: `{}` is an SVM allocation; expected a buffer", buffer_name));
  }
  return MakeBufferRegion(
      model_state, std::move(memory),
      MakeCheckedRectBox(model_state.validator, origin, region, row_pitch, slice_pitch, call));
}

absl::StatusOr<Region> ResolveImageRegion(ModelState& model_state, Name image_name,
                                          const Size3& origin, const Size3& region) {
  ASSIGN_OR_RETURN(TypedObject<MemoryObject> memory, model_state.FindImage(image_name));
  const ImageView view = memory->MakeImageView();
  Region image_region{std::move(memory), {}, origin};
  image_region.texel_extent = ResolveImageRegion(*image_region.memory->image, origin, region);
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullObject,
                                              {CL_INVALID_MEM_OBJECT});
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kZeroSize, {CL_INVALID_VALUE});
  for (size_t axis = 0; axis < 3; ++axis) {
    model_state.validator.AddErrorIf(
        StridedRegion::MakeContiguousRegion(origin[axis], image_region.texel_extent[axis])
                .GetEndOffset() > view.size[axis],
        CL_INVALID_VALUE, ErrorCondition::kRegionOutsideImage);
  }
  if (image_region.texel_extent != view.size) model_state.features.AddFeature("part"_name);
  image_region.box = MakeImageRegion(*image_region.memory->image, image_region.texel_extent, 0, 0);
  AddExtentFeatures(model_state.features, image_region.box);
  image_region.box.offset = view.GetTexelOffset(origin);
  image_region.box.row_stride = view.strides[1];
  image_region.box.slice_stride = view.strides[2];
  return image_region;
}

void CheckHostAccess(CallValidator& validator, const MemoryObject& memory, bool is_host_read,
                     bool is_host_write) {
  const HostAccess access = memory.flags.host_access;
  const bool is_allowed = access == HostAccess::kReadWrite ||
                          (access == HostAccess::kReadOnly && !is_host_write) ||
                          (access == HostAccess::kWriteOnly && !is_host_read);
  validator.AddErrorIf(!is_allowed, CL_INVALID_OPERATION, ErrorCondition::kHostAccessProhibited);
}

// Two boxes are disjoint if their byte spans are, or if one fits into the gaps between the other's
// rows or slices. [Checking for Memory Copy Overlap]
bool HasOverlap(const StridedRegion& a, const StridedRegion& b) {
  const uint64_t distance = std::max(a.offset, b.offset) - std::min(a.offset, b.offset);
  const auto fits_in_gap = [distance](uint64_t length, uint64_t stride) {
    return distance % stride >= length && distance % stride + length <= stride;
  };
  return distance < a.GetEndOffset() - a.offset && !fits_in_gap(a.extent[0], a.row_stride) &&
         !fits_in_gap((a.extent[1] - 1) * a.row_stride + a.extent[0], a.slice_stride);
}

}  // namespace clobber
