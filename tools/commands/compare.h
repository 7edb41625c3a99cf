// The comparison that `clobber compare` and `clobber bench --baseline` share.
#ifndef CLOBBER_TOOLS_COMMANDS_COMPARE_H_
#define CLOBBER_TOOLS_COMMANDS_COMPARE_H_

#include "absl/status/statusor.h"
#include "bench/comparison.h"
#include "tools/commands/commands.h"

namespace clobber {

ChangeThreshold GetChangeThreshold(const CommandOptions& options);

// Compares the two results, and prints the comparison in the format that `options` selects.
absl::StatusOr<Comparison> CompareAndPrint(const CommandOptions& options, const Timings& old_run,
                                           const Timings& new_run);

// A regression takes precedence over an incomplete comparison, which is an error.
absl::StatusOr<ExitStatus> GetComparisonExitStatus(const Comparison& comparison);

}  // namespace clobber

#endif  // CLOBBER_TOOLS_COMMANDS_COMPARE_H_
