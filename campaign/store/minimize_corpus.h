// Corpus minimization: selects a small subset of scenarios that covers all features.
#ifndef CLOBBER_CAMPAIGN_STORE_MINIMIZE_CORPUS_H_
#define CLOBBER_CAMPAIGN_STORE_MINIMIZE_CORPUS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "base/files.h"

namespace clobber {

// Returns a subset of `files` with the same feature coverage. Greedily selects the file with the
// most uncovered features per byte.
absl::StatusOr<std::vector<Path>> MinimizeCorpus(const std::vector<Path>& files);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_STORE_MINIMIZE_CORPUS_H_
