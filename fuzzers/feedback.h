// Exposes model coverage to libFuzzer as extra counters: each feature of a command, each pair of
// its features, and each pair of consecutive commands.
#ifndef CLOBBER_FUZZERS_FEEDBACK_H_
#define CLOBBER_FUZZERS_FEEDBACK_H_

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "reference/plan.h"

namespace clobber {

struct CommandFeature {
  Name command;
  Feature feature;  // an empty feature represents the command itself

  // Returns a hash that is identical in every process.
  uint64_t ComputeFingerprint() const;
};

// The coverage that is new to this process.
struct CoverageDelta {
  size_t new_counter_count = 0;
  std::vector<CommandFeature> new_features;
};

class CoverageFeedback {
 public:
  CoverageFeedback();
  CoverageDelta RecordCoverage(const ExecutionPlan& plan);

 private:
  std::vector<uint8_t> seen_counters_;
  absl::flat_hash_set<uint64_t> seen_fingerprints_;
};

}  // namespace clobber

#endif  // CLOBBER_FUZZERS_FEEDBACK_H_
