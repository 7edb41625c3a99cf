// Selects the benchmarks of a run or a comparison by name.
#ifndef CLOBBER_BENCH_SELECTION_H_
#define CLOBBER_BENCH_SELECTION_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"

namespace clobber {

using NameFilter = std::function<bool(const std::string&)>;

// Returns a predicate that is true if `filter_regex`, the value of --filter, matches any part of a
// name.
absl::StatusOr<NameFilter> CompileNameFilter(const std::string& filter_regex);

}  // namespace clobber

#endif  // CLOBBER_BENCH_SELECTION_H_
