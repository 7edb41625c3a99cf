// Decides whether two failures are the same, for baselines, rechecks and known lists.
#ifndef CLOBBER_TRIAGE_FAILURE_IDENTITY_H_
#define CLOBBER_TRIAGE_FAILURE_IDENTITY_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "types/verdict.h"

namespace clobber {

// The part of a failure that is equal in every occurrence of a bug.
struct FailureIdentity {
  FailureKind kind = FailureKind::kWrongResult;
  // For a crash, "SIGNAL" or "SIGNAL in FUNCTION". Is nullopt if it varies between occurrences, as
  // after memory corruption, or was not observed.
  std::optional<std::string> symptom;
};

FailureIdentity GetFailureIdentity(const Failure& failure);
// Like GetFailureIdentity(), but `title` tells whether triage found the crash site to be stable.
FailureIdentity GetFindingIdentity(absl::string_view title, const Failure& failure);

// Its text form is "KIND" if the symptom must be empty, and otherwise "KIND: SYMPTOM_PATTERN".
struct FailurePattern {
  FailureKind kind = FailureKind::kWrongResult;
  std::string symptom_pattern;  // for fnmatch(3)
  friend bool operator==(const FailurePattern&, const FailurePattern&) = default;
};

// Every comparison of failures in a gate goes through this function.
bool IsSameFailure(const FailurePattern& expected, const FailureIdentity& actual);

// Returns the narrowest pattern that matches `identity`.
FailurePattern MakeFailurePattern(const FailureIdentity& identity);
// Returns the kind and symptom that a title, or a pattern for titles, states. Returns nullopt if
// `title_pattern` does not start with "KIND:".
std::optional<FailurePattern> DeriveFailurePattern(absl::string_view title_pattern);

std::string PrintFailurePattern(const FailurePattern& pattern);
absl::StatusOr<FailurePattern> ParseFailurePattern(absl::string_view text);

// Returns an fnmatch(3) pattern for `text` that fits on one line of a known list. It matches only
// `text`, except that `?` replaces control characters, invalid UTF-8, and a space at either end.
std::string EscapePattern(absl::string_view text);

// Returns `text` with `?` in place of line breaks, other control characters and invalid UTF-8.
std::string SanitizeLine(absl::string_view text);

}  // namespace clobber

#endif  // CLOBBER_TRIAGE_FAILURE_IDENTITY_H_
