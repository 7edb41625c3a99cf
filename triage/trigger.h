// Derives a title and a known-bug avoidance predicate from a reduced scenario.
#ifndef CLOBBER_TRIAGE_TRIGGER_H_
#define CLOBBER_TRIAGE_TRIGGER_H_

#include <cstddef>
#include <string>
#include <vector>

#include "reduce/reduction_oracle.h"
#include "scenario/predicate.h"

namespace clobber {

// Returns the script indices of the statements in oracle.GetBestCase() that trigger the bug. The
// other statements only create objects or read the result.
std::vector<size_t> FindTriggerStatements(ReductionOracle& oracle);

// Returns true if the failure disappears when a `finish` follows a blocking write. Later commands
// then only observe the bug, and each would otherwise produce a separate title.
bool IsBlockingWriteIncomplete(ReductionOracle& oracle);

// `crash_site` is the function name to include in the title, or empty.
std::string MakeFindingTitle(const FailingCase& reduced_case,
                             const std::vector<size_t>& trigger_indices,
                             const std::string& crash_site);

// Returns the narrowest predicate that matches the trigger statements in oracle.GetBestCase(), in
// `original_case`, and with every other enum value that also fails. The result has no patterns if
// it would match the baseline scenario.
Predicate DerivePredicate(ReductionOracle& oracle, const std::vector<size_t>& trigger_indices,
                          const FailingCase& original_case);

// Adds to `predicate` the features of oracle.GetBestCase() that separate `original_case` and the
// oracle's failing trials from trials that passed.
Predicate NarrowPredicate(Predicate predicate, ReductionOracle& oracle,
                          const FailingCase& original_case);

}  // namespace clobber

#endif  // CLOBBER_TRIAGE_TRIGGER_H_
