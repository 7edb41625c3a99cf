// The rules for reading, writing, filling and copying buffers and images.
#include <CL/cl.h>

#include <bit>

#include "base/format.h"
#include "reference/host/regions.h"
#include "reference/host/rules.h"
#include "reference/host/submission.h"
#include "reference/image/access.h"
#include "types/error_condition.h"

namespace clobber {
namespace {

constexpr char kBufferTransfersSection[] = "Reading, Writing and Copying Buffer Objects";
constexpr char kImageTransfersSection[] = "Reading, Writing and Copying Image Objects";
constexpr char kImageBufferCopiesSection[] = "Copying Between Image and Buffer Objects";

absl::Status EnqueueHostTransfer(ModelState& model_state, const EnqueuedCommand& command,
                                 const Region& region, const StridedRegion& host_box, bool is_write,
                                 bool is_blocking) {
  model_state.validator.AcceptVariant(CallVariant::kUnalignedPointer);
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullPointer,
                                              {CL_INVALID_VALUE});
  CheckHostAccess(model_state.validator, *region.memory, !is_write, is_write);
  if (model_state.is_in_repeat && !is_write) {
    return absl::InvalidArgumentError(
        std::format("a read of `{}` is not allowed inside `repeat`", region.memory.object->name));
  }
  RETURN_IF_ERROR(
      model_state.ChargeBudget(host_box.GetPaddedEndOffset(), host_box.GetPaddedEndOffset()));
  return Submission(model_state, command)
      .AddAccess(*region.memory, is_write)
      .SetBlocking(is_blocking)
      .EnqueueCommand(region.memory->image ? kImageTransfersSection : kBufferTransfersSection);
}

absl::Status ReadRegionToHost(ModelState& model_state, const EnqueuedCommand& command,
                              const Region& region, const StridedRegion& host_box,
                              bool is_blocking) {
  RETURN_IF_ERROR(EnqueueHostTransfer(model_state, command, region, host_box, false, is_blocking));
  model_state.AddExpectation(*region.memory.object, region.box, host_box, region.origin);
  return absl::OkStatus();
}

absl::Status WriteRegionFromHost(ModelState& model_state, const EnqueuedCommand& command,
                                 const Region& region, const StridedRegion& host_box,
                                 const Data& data, bool is_blocking) {
  RETURN_IF_ERROR(EnqueueHostTransfer(model_state, command, region, host_box, true, is_blocking));
  region.GetStorage().bytes.CopyBytes(region.box,
                                      Bytes(data.GenerateBytes(host_box.GetEndOffset())), host_box);
  model_state.RecordWrite(region.GetStorage(), region.box, data.GetDisplayType());
  return absl::OkStatus();
}

absl::StatusOr<StridedRegion> ComputeHostBox(ModelState& model_state, const ImageTransfer& command,
                                             const Region& region) {
  const DeclareImage& image = *region.memory->image;
  const StridedRegion host_box =
      MakeImageRegion(image, region.texel_extent, command.row_pitch, command.slice_pitch);
  if (command.slice_pitch != 0 && image.type == ImageType::k1dArray) {
    return MakeUndefinedError(
        std::format("slice_pitch={} is ambiguous for an image with type=1d_array; expected 0",
                    command.slice_pitch),
        kImageTransfersSection);
  }
  if (host_box.row_stride < host_box.extent[0] ||
      host_box.slice_stride / host_box.row_stride < host_box.extent[1]) {
    return MakeUndefinedError(
        std::format(
            "row_pitch={} and slice_pitch={} must cover rows of {} bytes and slices of {} rows",
            host_box.row_stride, host_box.slice_stride, host_box.extent[0], host_box.extent[1]),
        kImageTransfersSection);
  }
  if (command.slice_pitch != 0 && image.type == ImageType::k1dBuffer) {
    return MakeUndefinedError(
        std::format("slice_pitch={} must be 0 for an image with type=1d_buffer",
                    command.slice_pitch),
        kImageTransfersSection);
  }
  model_state.validator.AddErrorIf(command.slice_pitch != 0 && GetAxisCount(image.type) < 3,
                                   CL_INVALID_VALUE, ErrorCondition::kUnexpectedSlicePitch,
                                   Leniency::kImageSlicePitch);
  return host_box;
}

absl::Status FillRegion(ModelState& model_state, const EnqueuedCommand& command,
                        const Region& region, const Bytes& pattern, Scalar type,
                        const char* section) {
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullPointer,
                                              {CL_INVALID_VALUE});
  if (!model_state.validator.HasErrors())
    RETURN_IF_ERROR(model_state.ChargeBudget(0, region.box.GetByteCount()));
  RETURN_IF_ERROR(
      Submission(model_state, command).AddWrite(*region.memory).EnqueueCommand(section));
  Bytes& bytes = region.GetStorage().bytes;
  const StridedRegion& box = region.box;
  bytes.CopyBytes(box.offset, pattern, 0, pattern.size());
  for (uint64_t filled_bytes = pattern.size(); filled_bytes < box.extent[0]; filled_bytes *= 2) {
    bytes.CopyBytes(box.offset + filled_bytes, bytes, box.offset,
                    std::min(filled_bytes, box.extent[0] - filled_bytes));
  }
  for (uint64_t row = 1; row < box.GetRowCount(); ++row) {
    bytes.CopyBytes(box.GetRowOffset(row), bytes, box.offset, box.extent[0]);
  }
  model_state.RecordWrite(region.GetStorage(), box, type);
  return absl::OkStatus();
}

absl::Status CopyRegion(ModelState& model_state, const EnqueuedCommand& command,
                        const Region& source, const Region& target, const char* section) {
  if (source.memory->IsSvmAllocation() != target.memory->IsSvmAllocation()) {
    return absl::InvalidArgumentError(std::format(
        "copy: the source is {} and the target is {}; expected both or neither to be SVM",
        source.memory.object->DescribeObject(), target.memory.object->DescribeObject()));
  }
  if (source.memory.object == target.memory.object) {
    model_state.features.AddFeature("one object"_name);
    const bool has_equal_strides = source.box.row_stride == target.box.row_stride &&
                                   source.box.slice_stride == target.box.slice_stride;
    model_state.validator.AddErrorIf(!has_equal_strides, CL_INVALID_VALUE,
                                     ErrorCondition::kUnequalPitches);
    // If the call has another error, the boxes are unreliable and a driver may report an overlap.
    const bool has_overlap =
        model_state.validator.HasErrors() || HasOverlap(source.box, target.box);
    model_state.validator.AddErrorIf(has_overlap, CL_MEM_COPY_OVERLAP,
                                     ErrorCondition::kCopyOverlap);
  } else if (&source.GetStorage() == &target.GetStorage()) {
    if (HasConflict(source.memory->MakeAccessRange(false), target.memory->MakeAccessRange(true)) ||
        model_state.validator.HasInvalidArgument()) {
      return MakeUndefinedError(std::format("copy: source `{}` and target `{}` share an "
                                            "allocation; expected disjoint objects and no invalid=",
                                            source.memory.object->name, target.memory.object->name),
                                "Creating Buffer Objects");
    }
    model_state.features.AddFeature("siblings"_name);
  }
  if (!model_state.validator.HasErrors())
    RETURN_IF_ERROR(model_state.ChargeBudget(0, source.box.GetByteCount()));
  RETURN_IF_ERROR(Submission(model_state, command)
                      .AddRead(*source.memory)
                      .AddWrite(*target.memory)
                      .EnqueueCommand(section));
  target.GetStorage().bytes.CopyBytes(target.box, source.GetStorage().bytes, source.box);
  model_state.RecordWrite(target.GetStorage(), target.box, source.GetStorage().last_written_type);
  return absl::OkStatus();
}

// Returns the image region, and the buffer region with the same rows packed.
absl::StatusOr<std::pair<Region, Region>> ResolveImageAndBufferRegions(
    ModelState& model_state, const ImageBufferCopy& command) {
  ASSIGN_OR_RETURN(Region image,
                   ResolveImageRegion(model_state, command.image, command.origin, command.region));
  ASSIGN_OR_RETURN(Region buffer, ResolveBufferRegion(model_state, command.buffer, command.offset,
                                                      image.box.GetByteCount()));
  const uint64_t offset = buffer.box.offset;
  buffer.box = image.box.MakePackedRegion();
  buffer.box.offset = offset;
  return std::pair(std::move(image), std::move(buffer));
}

absl::StatusOr<std::pair<Region, StridedRegion>> ResolveRectTransfer(ModelState& model_state,
                                                                     const RectTransfer& command) {
  ASSIGN_OR_RETURN(Region region, ResolveRectRegion(model_state, command.buffer, command.origin,
                                                    command.region, command.row_pitch,
                                                    command.slice_pitch, RectCall::kHostTransfer));
  return std::pair(std::move(region),
                   MakeCheckedRectBox(model_state.validator, command.host_origin, command.region,
                                      command.host_row_pitch, command.host_slice_pitch,
                                      RectCall::kHostTransfer));
}

}  // namespace

absl::Status ApplyCommand(ModelState& model_state, const Read& command) {
  ASSIGN_OR_RETURN(const Region region,
                   ResolveBufferRegion(model_state, command.buffer, command.offset, command.size));
  return ReadRegionToHost(model_state, command, region, region.box.MakePackedRegion(),
                          command.is_blocking);
}

absl::Status ApplyCommand(ModelState& model_state, const Write& command) {
  ASSIGN_OR_RETURN(const Region region,
                   ResolveBufferRegion(model_state, command.buffer, command.offset, command.size));
  return WriteRegionFromHost(model_state, command, region, region.box.MakePackedRegion(),
                             command.data, command.is_blocking);
}

absl::Status ApplyCommand(ModelState& model_state, const Fill& command) {
  constexpr uint64_t kMaxPatternSize = 128;
  const uint64_t pattern_size = command.pattern_size;
  if (pattern_size == 0 || pattern_size > 4 * kMaxPatternSize) {
    return absl::InvalidArgumentError(std::format("fill: pattern_size={} is out of range [1, {}]",
                                                  pattern_size, 4 * kMaxPatternSize));
  }
  ASSIGN_OR_RETURN(const Region region,
                   ResolveBufferRegion(model_state, command.buffer, command.offset, command.size));
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kZeroSize, {CL_INVALID_VALUE});
  model_state.validator.AddErrorIf(
      !std::has_single_bit(pattern_size) || pattern_size > kMaxPatternSize, CL_INVALID_VALUE,
      ErrorCondition::kInvalidPatternSize);
  model_state.validator.AddErrorIf(
      command.offset % pattern_size != 0 || region.box.GetByteCount() % pattern_size != 0,
      CL_INVALID_VALUE, ErrorCondition::kMisalignedFill);
  return FillRegion(model_state, command, region, Bytes(command.data.GenerateBytes(pattern_size)),
                    command.data.GetDisplayType(), "Filling Buffer Objects");
}

absl::Status ApplyCommand(ModelState& model_state, const Copy& command) {
  ASSIGN_OR_RETURN(const Region source, ResolveBufferRegion(model_state, command.source,
                                                            command.source_offset, command.size));
  ASSIGN_OR_RETURN(const Region target,
                   ResolveBufferRegion(model_state, command.target, command.target_offset,
                                       source.box.GetByteCount()));
  return CopyRegion(model_state, command, source, target, kBufferTransfersSection);
}

absl::Status ApplyCommand(ModelState& model_state, const ReadRect& command) {
  ASSIGN_OR_RETURN(const auto region_and_host_box, ResolveRectTransfer(model_state, command));
  return ReadRegionToHost(model_state, command, region_and_host_box.first,
                          region_and_host_box.second, command.is_blocking);
}

absl::Status ApplyCommand(ModelState& model_state, const WriteRect& command) {
  ASSIGN_OR_RETURN(const auto region_and_host_box, ResolveRectTransfer(model_state, command));
  return WriteRegionFromHost(model_state, command, region_and_host_box.first,
                             region_and_host_box.second, command.data, command.is_blocking);
}

absl::Status ApplyCommand(ModelState& model_state, const CopyRect& command) {
  ASSIGN_OR_RETURN(
      const Region source,
      ResolveRectRegion(model_state, command.source, command.source_origin, command.region,
                        command.source_row_pitch, command.source_slice_pitch, RectCall::kCopy));
  ASSIGN_OR_RETURN(
      const Region target,
      ResolveRectRegion(model_state, command.target, command.target_origin, command.region,
                        command.target_row_pitch, command.target_slice_pitch, RectCall::kCopy));
  // OpenCL versions differ on whether one unequal pitch is an error, or only both.
  if (command.source == command.target &&
      (source.box.row_stride == target.box.row_stride) !=
          (source.box.slice_stride == target.box.slice_stride)) {
    return MakeUndefinedError(
        std::format("copy_rect within `{}`: row pitches are {} and {}, slice pitches are {} and "
                    "{}; expected equal pitches",
                    command.source, source.box.row_stride, target.box.row_stride,
                    source.box.slice_stride, target.box.slice_stride),
        kBufferTransfersSection);
  }
  return CopyRegion(model_state, command, source, target, kBufferTransfersSection);
}

absl::Status ApplyCommand(ModelState& model_state, const ReadImage& command) {
  ASSIGN_OR_RETURN(const Region region,
                   ResolveImageRegion(model_state, command.image, command.origin, command.region));
  ASSIGN_OR_RETURN(const StridedRegion host_box, ComputeHostBox(model_state, command, region));
  return ReadRegionToHost(model_state, command, region, host_box, command.is_blocking);
}

absl::Status ApplyCommand(ModelState& model_state, const WriteImage& command) {
  ASSIGN_OR_RETURN(const Region region,
                   ResolveImageRegion(model_state, command.image, command.origin, command.region));
  ASSIGN_OR_RETURN(const StridedRegion host_box, ComputeHostBox(model_state, command, region));
  return WriteRegionFromHost(model_state, command, region, host_box, command.data,
                             command.is_blocking);
}

absl::Status ApplyCommand(ModelState& model_state, const FillImage& command) {
  ASSIGN_OR_RETURN(const Region region,
                   ResolveImageRegion(model_state, command.image, command.origin, command.region));
  uint8_t color[16];
  command.color.FillBytes(color);
  const uint8_t active_mask = 1;
  EvaluationContext evaluation{.float_rules = model_state.requirements.GetDevice().float_rules,
                               .leniency = {.enabled = model_state.options.leniencies},
                               .active_mask = &active_mask,
                               .is_fill = true,
                               .features = &model_state.features};
  const Bytes texel = ConvertFillColorToTexel(region.memory->image->GetFormat(), color, evaluation);
  model_state.plan.applicable_leniencies |= evaluation.leniency.applicable;
  return FillRegion(model_state, command, region, texel, Scalar::kUchar, "Filling Image Objects");
}

absl::Status ApplyCommand(ModelState& model_state, const CopyImage& command) {
  ASSIGN_OR_RETURN(const Region source, ResolveImageRegion(model_state, command.source,
                                                           command.source_origin, command.region));
  ASSIGN_OR_RETURN(
      const Region target,
      ResolveImageRegion(model_state, command.target, command.target_origin, source.texel_extent));
  const DeclareImage& source_image = *source.memory->image;
  const DeclareImage& target_image = *target.memory->image;
  model_state.validator.AddErrorIf(source_image.GetFormat() != target_image.GetFormat(),
                                   CL_IMAGE_FORMAT_MISMATCH, ErrorCondition::kImageFormatMismatch);
  // Copying rows to layers, or layers to slices, is not clearly specified, so the extent on such an
  // axis must be 1.
  const auto is_layer_axis = [](const DeclareImage& image, int axis) {
    return IsImageArray(image.type) && axis == GetAxisCount(image.type) - 1;
  };
  for (int axis = 1; axis < 3; ++axis) {
    if (is_layer_axis(source_image, axis) != is_layer_axis(target_image, axis) &&
        source.texel_extent[axis] > 1) {
      return MakeUndefinedError(
          std::format("copy_image: region[{}]={} must be 1, because that axis is the array layer "
                      "in only one of type={} and type={}",
                      axis, source.texel_extent[axis], source_image.type, target_image.type),
          kImageTransfersSection);
    }
  }
  return CopyRegion(model_state, command, source, target, kImageTransfersSection);
}

absl::Status ApplyCommand(ModelState& model_state, const CopyImageToBuffer& command) {
  ASSIGN_OR_RETURN(const auto regions, ResolveImageAndBufferRegions(model_state, command));
  return CopyRegion(model_state, command, regions.first, regions.second, kImageBufferCopiesSection);
}

absl::Status ApplyCommand(ModelState& model_state, const CopyBufferToImage& command) {
  ASSIGN_OR_RETURN(const auto regions, ResolveImageAndBufferRegions(model_state, command));
  return CopyRegion(model_state, command, regions.second, regions.first, kImageBufferCopiesSection);
}

}  // namespace clobber
