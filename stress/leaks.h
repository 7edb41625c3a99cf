// Checks for leaks, one object type or API call at a time.
#ifndef CLOBBER_STRESS_LEAKS_H_
#define CLOBBER_STRESS_LEAKS_H_

#include <cstddef>
#include <vector>

#include "stress/session.h"

namespace clobber {

// Returns the statements that CheckForLeak() repeats for `check_index`.
std::vector<Statement> GetLeakCheckStatements(size_t check_index);

// Consecutive values of `check_index` cycle through all checks. A leak is reported only if growth
// continues for seconds, which excludes a bounded cache.
void CheckForLeak(StressSession& session, size_t check_index);

}  // namespace clobber

#endif  // CLOBBER_STRESS_LEAKS_H_
