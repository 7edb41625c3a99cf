// Properties of a failure that are the same in every occurrence of its bug.
#ifndef CLOBBER_REDUCE_SYMPTOMS_H_
#define CLOBBER_REDUCE_SYMPTOMS_H_

#include <string>

#include "absl/strings/string_view.h"
#include "types/verdict.h"

namespace clobber {

// Returns the first "error:" diagnostic of `build_log` as one line, without paths, numbers and the
// program's own identifiers. Returns an empty string if there is no such diagnostic.
std::string ExtractFirstDiagnostic(absl::string_view build_log);
// Like ExtractFirstDiagnostic(), but normalizes the start of the log if it has no diagnostic.
std::string NormalizeBuildLog(absl::string_view build_log);

// Returns true if the wrong element is a zero with the wrong sign.
bool IsZeroSignMismatch(const Failure& failure);

}  // namespace clobber

#endif  // CLOBBER_REDUCE_SYMPTOMS_H_
