#include "reference/host/call_validator.h"

#include <algorithm>

#include "base/format.h"
#include "base/status.h"
#include "types/error_condition.h"

namespace clobber {
namespace {

const char* DescribeInvalidArgument(InvalidArgumentKind invalid_argument) {
  constexpr const char* kDescriptions[kEnumCount<InvalidArgumentKind>] = {
      "",
      "",
      "the queue or the context is NULL",
      "a handle is NULL",
      "a pointer is NULL",
      "a size or a count is zero",
      "the flags are not valid",
      "event_wait_list is NULL and num_events_in_wait_list is not zero",
      "event_wait_list is not NULL and num_events_in_wait_list is zero",
      "event_wait_list contains NULL",
      "arg_size differs from the parameter's size",
      "work_dim is zero",
  };
  return kDescriptions[static_cast<size_t>(invalid_argument)];
}

}  // namespace

bool CallValidator::AcceptInvalidArgument(InvalidArgumentKind invalid_argument,
                                          std::initializer_list<int32_t> error_codes) {
  if (invalid_argument != invalid_argument_) return false;
  is_invalid_argument_accepted_ = true;
  error_codes_.insert(error_codes_.end(), error_codes);
  return true;
}

bool CallValidator::AcceptVariant(CallVariant variant) {
  is_variant_accepted_ |= variant == variant_;
  return variant == variant_;
}

const char* CallValidator::GetFaultIdentifier() const {
  return invalid_argument_ == InvalidArgumentKind::kInvalidFields && first_condition_
             ? GetErrorConditionSpec(*first_condition_).identifier
             : nullptr;
}

absl::Status CallValidator::ValidateCall(const char* section) {
  if (variant_ != CallVariant::kDefault && (!is_variant_accepted_ || HasInvalidArgument())) {
    return absl::InvalidArgumentError(std::format(
        "form={} is not supported by this statement with invalid={}", variant_, invalid_argument_));
  }
  if (!HasInvalidArgument()) {
    return HasErrors()
               ? MakeUndefinedError(GetErrorConditionSpec(*first_condition_).message, section)
               : absl::OkStatus();
  }
  if (invalid_argument_ == InvalidArgumentKind::kInvalidFields ? !HasErrors()
                                                               : !is_invalid_argument_accepted_) {
    return MakeUndefinedError(
        std::format("the specification lists no error for this statement with invalid={}",
                    invalid_argument_),
        section);
  }
  const char* message = is_invalid_argument_accepted_
                            ? DescribeInvalidArgument(invalid_argument_)
                            : GetErrorConditionSpec(*first_condition_).message;
  std::ranges::sort(error_codes_);
  expected_error_ =
      ExpectedError{{error_codes_.begin(), std::unique(error_codes_.begin(), error_codes_.end())},
                    absl::StrCat("The call must fail when ", message, ". [", section, "]")};
  return absl::CancelledError();
}

}  // namespace clobber
