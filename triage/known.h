// The list of known failures that --known or CLOBBER_KNOWN specifies. See docs/ci.md for an
// example.
//
//   # A comment.
//   fail PATTERN             or flake, skip, or expected-skip
//     expect KIND: SYMPTOM   any number
//     key KEY                any number
//     when PREDICATE         any number
//     | clobber 1            its scenario, if any, line by line
//   no-other-skips
#ifndef CLOBBER_TRIAGE_KNOWN_H_
#define CLOBBER_TRIAGE_KNOWN_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "base/enum_names.h"
#include "base/files.h"
#include "scenario/predicate.h"
#include "scenario/scenario.h"
#include "triage/failure_identity.h"
#include "triage/signature.h"

namespace clobber {

inline constexpr size_t kMaxKnownListBytes = size_t{64} << 20;

inline constexpr char kExpectKeyword[] = "expect";
inline constexpr char kNoOtherSkipsKeyword[] = "no-other-skips";

enum class ExpectedOutcome : uint8_t {
  kFail,          // it must fail
  kFlake,         // it may fail; takes precedence over kFail
  kSkip,          // it is not run; takes precedence over all others
  kExpectedSkip,  // the device may skip it
};
constexpr auto GetEnumNames(ExpectedOutcome) {
  return MakeEnumNames("fail", "flake", "skip", "expected-skip");
}

struct TitledFailure {
  std::string title;
  FailureIdentity identity;
  Signature signature;
};
// `title` is that of a finding, not a provisional one.
inline TitledFailure GetTitledFailure(const std::string& title, const Failure& failure,
                                      const Signature& signature = {}) {
  return {title, GetFindingIdentity(title, failure), signature};
}

struct KnownEntry {
  ExpectedOutcome expected_outcome = ExpectedOutcome::kFail;
  std::string pattern;  // fnmatch(3) pattern for a finding title or scenario path
  std::vector<Predicate> predicates;
  std::optional<Scenario> scenario;
  std::vector<FailurePattern> expected_failures;
  Signature signature;

  bool MatchesTitle(const std::string& title) const;
  // Returns true if the `expect` lines, or else the pattern, allow the kind and symptom of
  // `failure`.
  bool ExpectsFailure(const FailureIdentity& failure) const;
  // Returns nullopt if the entry expects failures of several kinds.
  std::optional<FailureKind> GetExpectedKind() const;
  // Returns true if the entry matches the title or a key of `failure`, and expects its kind and
  // symptom.
  bool DescribesBug(const TitledFailure& failure) const;
  friend bool operator==(const KnownEntry&, const KnownEntry&) = default;
};

// What the entries of a list that match one scenario file expect of it.
struct ScenarioExpectations {
  struct Expectation {
    ExpectedOutcome outcome;
    std::vector<FailurePattern> failures;  // empty if the entry accepts any failure
  };
  std::vector<Expectation> expectations;

  bool HasOutcome(ExpectedOutcome outcome) const;
  // Returns the `flake` or else the `fail` entry that expects `failure`, or null.
  const Expectation* FindExpectation(const FailureIdentity& failure) const;
};

struct KnownList {
  std::vector<KnownEntry> entries;
  // True if a skip without an `expected-skip` entry is a failure.
  bool forbids_other_skips = false;

  // Returns the predicates of all entries, for known-bug avoidance.
  std::vector<Predicate> GetPredicates() const;
  bool HasBug(const TitledFailure& failure) const;
  // An entry matches if its pattern matches `path`, a suffix of `path` that follows a slash, or the
  // title of `finding`; or if its scenario equals `scenario`.
  ScenarioExpectations FindExpectations(const std::string& path, const Scenario& scenario,
                                        const std::optional<TitledFailure>& finding = {}) const;
  friend bool operator==(const KnownList&, const KnownList&) = default;
};

struct KnownListLine {
  absl::string_view text;     // includes the line terminator, if any
  absl::string_view keyword;  // empty for a comment or a blank line
  absl::string_view argument;
};
// The result points into `text`.
std::vector<KnownListLine> SplitKnownList(absl::string_view text);

// No content of `entry` can add another entry to the result.
std::string PrintKnownEntry(const KnownEntry& entry);
// Error messages start with "LINE: ".
absl::StatusOr<KnownList> ParseKnownList(absl::string_view text);
// Returns an empty list if `path` is empty.
absl::StatusOr<KnownList> LoadKnownList(const Path& path);

}  // namespace clobber

#endif  // CLOBBER_TRIAGE_KNOWN_H_
