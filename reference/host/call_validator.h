// Collects the error conditions of one API call and checks them against the statement's `form=` and
// `invalid=` fields.
#ifndef CLOBBER_REFERENCE_HOST_CALL_VALIDATOR_H_
#define CLOBBER_REFERENCE_HOST_CALL_VALIDATOR_H_

#include <cstdint>
#include <initializer_list>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "reference/leniency.h"
#include "scenario/scenario.h"
#include "scenario/script.h"

namespace clobber {

enum class ErrorCondition : uint8_t;  // types/error_condition.h

class CallValidator {
 public:
  CallValidator() = default;
  explicit CallValidator(const Statement& statement)
      : variant_(statement.call_variant), invalid_argument_(statement.invalid_argument) {}

  // Records that the specification lists `error_code` for `condition`, if `is_met` is true.
  // With `leniency`, only later versions of the specification list it.
  void AddErrorIf(bool is_met, int32_t error_code, ErrorCondition condition,
                  std::optional<Leniency> leniency = std::nullopt) {
    if (!is_met) return;
    if (leniency) lenient_errors_.push_back(*leniency);
    error_codes_.push_back(error_code);
    if (!first_condition_) first_condition_ = condition;
  }
  // Also permits `error_code` if the call has another error.
  void AddAlternativeError(int32_t error_code) {
    if (HasErrors()) error_codes_.push_back(error_code);
  }
  // Declares that the call supports `invalid_argument` and must then return one of `error_codes`.
  // Returns true if the statement uses it.
  bool AcceptInvalidArgument(InvalidArgumentKind invalid_argument,
                             std::initializer_list<int32_t> error_codes);
  // Declares that the call supports `variant`. Returns true if the statement uses it.
  bool AcceptVariant(CallVariant variant);

  bool HasInvalidArgument() const { return invalid_argument_ != InvalidArgumentKind::kNone; }
  // Returns the identifier of the first met error condition of a statement with `invalid=fields`,
  // or null.
  const char* GetFaultIdentifier() const;
  // Returns a leniency if the call has errors, and each of them has one.
  std::optional<Leniency> GetLeniency() const {
    if (!HasErrors() || lenient_errors_.size() < error_codes_.size()) return std::nullopt;
    return lenient_errors_.front();
  }
  bool HasErrors() const { return !error_codes_.empty(); }

  // Must be called after all error conditions are recorded and before any side effect. Returns OK
  // if the call is valid. If it is invalid and has a matching `invalid=`, sets the expected error
  // and returns a status that only ends the statement.
  absl::Status ValidateCall(const char* section);
  std::optional<ExpectedError>& GetExpectedError() { return expected_error_; }

 private:
  CallVariant variant_ = CallVariant::kDefault;
  InvalidArgumentKind invalid_argument_ = InvalidArgumentKind::kNone;
  bool is_variant_accepted_ = false;
  bool is_invalid_argument_accepted_ = false;
  absl::InlinedVector<int32_t, 4> error_codes_;
  absl::InlinedVector<Leniency, 2> lenient_errors_;
  std::optional<ErrorCondition> first_condition_;
  std::optional<ExpectedError> expected_error_;
};

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_HOST_CALL_VALIDATOR_H_
