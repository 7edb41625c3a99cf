// The trigger condition of a known bug, expressed in features so that it can be evaluated before
// execution.
#ifndef CLOBBER_SCENARIO_PREDICATE_H_
#define CLOBBER_SCENARIO_PREDICATE_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "base/name.h"
#include "types/feature_set.h"

namespace clobber {

// Matches a statement that has a feature with `key` whose value matches one of `values`; see
// MatchesFeatureValue().
struct Clause {
  Name key;
  std::vector<Name> values;
  bool MatchesFeatures(const FeatureSet& features) const;
  friend bool operator==(const Clause&, const Clause&) = default;
};

inline Name GetWildcardCommand() { return "*"_name; }

struct Pattern {
  Name command;
  std::vector<Clause> clauses;
  bool MatchesStatement(Name keyword, const FeatureSet& features) const;
  friend bool operator==(const Pattern&, const Pattern&) = default;
};

// Matches a scenario that has statements matching `patterns`, in order. A predicate without
// patterns never matches.
struct Predicate {
  std::vector<Pattern> patterns;
  friend bool operator==(const Predicate&, const Predicate&) = default;
};

// Returns one line, such as: image [order=R|RG]; launch [order=R|RG] [image read] [size=64+]
std::string PrintPredicate(const Predicate& predicate);
absl::StatusOr<Predicate> ParsePredicate(absl::string_view text);

// Matches predicates incrementally against the statements of one scenario.
class PredicateMatcher {
 public:
  explicit PredicateMatcher(absl::Span<const Predicate> predicates);

  // Returns the index of a predicate that a statement with `command` and `features` would complete.
  // If `key` is not empty, considers only predicates whose last pattern tests `key`.
  std::optional<size_t> FindCompletedPredicate(Name command, const FeatureSet& features,
                                               Name key = {}) const;
  // Returns true if the last pattern of some predicate specifies `command`.
  bool HasFinalPatternFor(Name command) const;
  void ConsumeStatement(Name command, const FeatureSet& features);

 private:
  // The next pattern of one predicate, with fields that reject most statements cheaply.
  struct PendingPattern {
    Name command;  // empty for the wildcard
    uint64_t key_mask;
    const Pattern* pattern;
    size_t predicate_index;

    bool MatchesStatement(Name keyword, const FeatureSet& features) const {
      return (key_mask & ~features.GetKeyMask()) == 0 && (command == keyword || command.empty()) &&
             pattern->MatchesStatement(keyword, features);
    }
  };
  void AddPendingPattern(size_t predicate_index, const Pattern& pattern);

  absl::Span<const Predicate> predicates_;
  std::vector<PendingPattern> final_patterns_;  // sorted by `predicate_index`
  std::vector<PendingPattern> intermediate_patterns_;
};

}  // namespace clobber

#endif  // CLOBBER_SCENARIO_PREDICATE_H_
