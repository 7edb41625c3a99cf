// Updates the text of a known list. Every line that an edit does not concern stays unchanged.
#ifndef CLOBBER_TRIAGE_KNOWN_EDITOR_H_
#define CLOBBER_TRIAGE_KNOWN_EDITOR_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "triage/known.h"
#include "types/verdict.h"

namespace clobber {

// Returns `text`, followed by the comments and entries of `other_text` that it lacks.
absl::StatusOr<std::string> MergeKnownLists(absl::string_view text, absl::string_view other_text);

// Returns `text`, followed by the lines of `header` that it lacks and by `new_lines`. Returns a
// nonempty `text` unchanged if `new_lines` is empty.
std::string AppendToKnownList(absl::string_view text, absl::string_view header,
                              absl::string_view new_lines);

struct ScenarioOutcome {
  std::string path;
  Outcome outcome = Outcome::kPass;   // kSkip stands for an inconclusive scenario too
  FailureIdentity failure;            // valid for kFail
  ScenarioExpectations expectations;  // of the list before the update
};

// Returns `text` with the changes after which it expects `outcomes` and no other skip. Of its
// entries, changes only those whose pattern is the literal path of a scenario in `outcomes`, and
// removes none that has a predicate or a scenario.
absl::StatusOr<std::string> RecordScenarioOutcomes(absl::string_view text, absl::string_view header,
                                                   absl::Span<const ScenarioOutcome> outcomes);

}  // namespace clobber

#endif  // CLOBBER_TRIAGE_KNOWN_EDITOR_H_
