// The conditions under which the specification requires an API call to return an error.
#ifndef CLOBBER_TYPES_ERROR_CONDITION_H_
#define CLOBBER_TYPES_ERROR_CONDITION_H_

#include <cstdint>

#include "absl/types/span.h"

namespace clobber {

// Each enumerator has a row in error_condition.cc, in the same order.
enum class ErrorCondition : uint8_t {
  kWiderSubBufferFlags,
  kNestedSubBuffer,
  kRegionOutsideParent,
  kZeroSubBufferSize,
  kMisalignedSubBuffer,
  kOverlappingWriteMappings,
  kRangeOutsideBuffer,
  kRowPitchTooSmall,
  kInvalidSlicePitch,
  kRegionOutsideImage,
  kHostAccessProhibited,
  kImageAccessMismatch,
  kArgumentIndexOutOfRange,
  kUnexpectedSlicePitch,
  kUnequalPitches,
  kCopyOverlap,
  kInvalidPatternSize,
  kMisalignedFill,
  kImageFormatMismatch,
  kNotUserEvent,
  kUserEventAlreadySet,
  kRequiredLocalSizeMismatch,
  kIndivisibleGlobalSize,
  kUnsetArgument,
  kUnknownKernelName,
};

struct ErrorConditionSpec {
  ErrorCondition condition;
  // The value of the feature `fault`. Titles and known lists store it, so it must never change.
  const char* identifier;
  // Completes the sentence "The call must fail when ...". Nothing matches on it.
  const char* message;
};

absl::Span<const ErrorConditionSpec> GetErrorConditionSpecs();
const ErrorConditionSpec& GetErrorConditionSpec(ErrorCondition condition);

}  // namespace clobber

#endif  // CLOBBER_TYPES_ERROR_CONDITION_H_
