// Error propagation macros, and the error categories of scenario validation.
#ifndef CLOBBER_BASE_STATUS_H_
#define CLOBBER_BASE_STATUS_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

// These are the project's only macros that contain a return statement.
#define RETURN_IF_ERROR(expression)                                         \
  do {                                                                      \
    if (absl::Status status_ = (expression); !status_.ok()) return status_; \
  } while (false)

#define CLOBBER_CONCAT_TOKENS(a, b) a##b
#define CLOBBER_CONCAT_EXPANDED(a, b) CLOBBER_CONCAT_TOKENS(a, b)
// NOLINTBEGIN(bugprone-macro-parentheses): the target may be a declaration.
#define ASSIGN_OR_RETURN(target, expression)                      \
  auto CLOBBER_CONCAT_EXPANDED(result_, __LINE__) = (expression); \
  if (!CLOBBER_CONCAT_EXPANDED(result_, __LINE__).ok())           \
    return CLOBBER_CONCAT_EXPANDED(result_, __LINE__).status();   \
  target = *std::move(CLOBBER_CONCAT_EXPANDED(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

namespace clobber {

// Returns the error for behavior that `section` of the specification leaves undefined.
inline absl::Status MakeUndefinedError(absl::string_view message, absl::string_view section) {
  return absl::FailedPreconditionError(absl::StrCat(message, " [", section, "]"));
}

// Returns the error for a valid scenario that the device does not support. Such a scenario is
// skipped.
inline absl::Status MakeUnsupportedError(absl::string_view message) {
  return absl::UnimplementedError(message);
}
inline bool IsUnsupportedError(const absl::Status& status) { return absl::IsUnimplemented(status); }

// Returns the error for a scenario that exceeds one of clobber's documented limits.
inline absl::Status MakeLimitError(absl::string_view message) {
  return absl::OutOfRangeError(message);
}

}  // namespace clobber

#endif  // CLOBBER_BASE_STATUS_H_
