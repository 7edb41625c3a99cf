#include "types/error_condition.h"

#include <algorithm>
#include <utility>

namespace clobber {
namespace {

constexpr ErrorConditionSpec kErrorConditionSpecs[] = {
    {ErrorCondition::kWiderSubBufferFlags, "the flags allow what the buffer's flags forbid",
     "flags permits an access that the parent buffer's flags prohibit"},
    {ErrorCondition::kNestedSubBuffer, "the parent is a sub-buffer",
     "buffer is itself a sub-buffer"},
    {ErrorCondition::kRegionOutsideParent, "the region is outside the parent",
     "the region (origin, size) is out of bounds of the parent buffer"},
    {ErrorCondition::kZeroSubBufferSize, "the size is zero", "the region's size is 0"},
    {ErrorCondition::kMisalignedSubBuffer, "the offset is not aligned",
     "the region's origin is not a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN"},
    {ErrorCondition::kOverlappingWriteMappings, "overlapping regions would be mapped for writing",
     "map_flags permits writing and the region overlaps a writable mapping"},
    {ErrorCondition::kRangeOutsideBuffer, "the range is outside the buffer",
     "the accessed range is outside the buffer's size"},
    {ErrorCondition::kRowPitchTooSmall, "a row pitch is less than a row",
     "a row pitch is less than the size of region[0] in bytes"},
    {ErrorCondition::kInvalidSlicePitch,
     "a slice pitch is not a whole number of rows that covers a slice",
     "a slice pitch is less than region[1] * row pitch, or is not a multiple of the row pitch"},
    {ErrorCondition::kRegionOutsideImage, "the region is outside the image",
     "origin + region exceeds the image's size"},
    {ErrorCondition::kHostAccessProhibited, "the object's host access flags forbid the transfer",
     "the memory object's CL_MEM_HOST_* flag prohibits the host access"},
    {ErrorCondition::kImageAccessMismatch, "the image's flags forbid the parameter's access",
     "the image's flags conflict with the parameter's access qualifier"},
    {ErrorCondition::kArgumentIndexOutOfRange, "the kernel has no such parameter",
     "arg_index is not less than the kernel's parameter count"},
    {ErrorCondition::kUnexpectedSlicePitch, "a 1D or 2D image is given a slice pitch",
     "slice_pitch is not 0 for a 1D or 2D image"},
    {ErrorCondition::kUnequalPitches, "the pitches within one buffer differ",
     "src_buffer equals dst_buffer and their pitches differ"},
    {ErrorCondition::kCopyOverlap, "the source and the target overlap",
     "the source and destination regions overlap"},
    {ErrorCondition::kInvalidPatternSize, "the pattern's size is no power of two up to 128",
     "pattern_size is not a power of two in [1, 128]"},
    {ErrorCondition::kMisalignedFill, "the offset or the size is no multiple of the pattern's size",
     "offset or size is not a multiple of pattern_size"},
    {ErrorCondition::kImageFormatMismatch, "the formats differ",
     "src_image and dst_image have different formats"},
    {ErrorCondition::kNotUserEvent, "the event is no user event", "event is not a user event"},
    {ErrorCondition::kUserEventAlreadySet, "the event is set already",
     "the execution status of event is already set"},
    {ErrorCondition::kRequiredLocalSizeMismatch,
     "the local size is not the one that the kernel requires",
     "local_work_size differs from the kernel's reqd_work_group_size"},
    {ErrorCondition::kIndivisibleGlobalSize, "the local size does not divide the global size",
     "global_work_size is not a multiple of local_work_size"},
    {ErrorCondition::kUnsetArgument, "an argument is not set", "a kernel argument is not set"},
    {ErrorCondition::kUnknownKernelName, "the program has no kernel of that name",
     "kernel_name is not a kernel of the program"},
};
static_assert(std::ranges::all_of(kErrorConditionSpecs,
                                  [](const ErrorConditionSpec& spec) {
                                    return &spec - kErrorConditionSpecs ==
                                           std::to_underlying(spec.condition);
                                  }),
              "the rows must be in the order of the enumerators");

}  // namespace

absl::Span<const ErrorConditionSpec> GetErrorConditionSpecs() { return kErrorConditionSpecs; }

const ErrorConditionSpec& GetErrorConditionSpec(ErrorCondition condition) {
  return GetErrorConditionSpecs().at(std::to_underlying(condition));
}

}  // namespace clobber
