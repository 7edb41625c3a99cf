// Fuzzing in a worker process, under libFuzzer.
#ifndef CLOBBER_FUZZERS_ENGINE_H_
#define CLOBBER_FUZZERS_ENGINE_H_

#include <string>

#include "absl/types/span.h"
#include "check/campaign.h"
#include "check/checker.h"
#include "generate/target.h"

namespace clobber {

// Divides the time among `targets`, and exits the process with status 0 at `options.deadline`. A
// wrong result does not stop fuzzing. The caller handles signals and timeouts, and libFuzzer's
// output goes to standard error. Workers may share `corpus_directory`.
[[noreturn]] void RunFuzzer(absl::Span<const Target> targets, const std::string& corpus_directory,
                            const CampaignOptions& options, Checker& checker, CampaignHost& host);

}  // namespace clobber

#endif  // CLOBBER_FUZZERS_ENGINE_H_
