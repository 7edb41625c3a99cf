// Counts how often the scenarios of a suite use each feature, to rank candidates for the next one.
#ifndef CLOBBER_GENERATE_FEATURE_COUNTS_H_
#define CLOBBER_GENERATE_FEATURE_COUNTS_H_

#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "scenario/data.h"
#include "types/feature_set.h"

namespace clobber {

class FeatureCounts {
 public:
  static uint64_t ComputeFingerprint(Feature feature) {
    return MixSeed(feature.key.GetFingerprint(), feature.value.GetFingerprint());
  }

  // Returns a score that grows with each element of `fingerprints` that is still rare. It is an
  // integer, so that the ranking is the same on every machine.
  uint64_t ScoreNovelty(absl::Span<const uint64_t> fingerprints) const {
    uint64_t score = 0;
    for (const uint64_t fingerprint : fingerprints) {
      const auto entry = counts_.find(fingerprint);
      const uint64_t divisor = 1 + (entry == counts_.end() ? 0 : entry->second);
      score += (uint64_t{1} << 32) / (divisor * divisor);
    }
    return score;
  }
  void RecordUses(absl::Span<const uint64_t> fingerprints) {
    for (const uint64_t fingerprint : fingerprints) ++counts_[fingerprint];
  }

 private:
  absl::flat_hash_map<uint64_t, uint32_t> counts_;
};

}  // namespace clobber

#endif  // CLOBBER_GENERATE_FEATURE_COUNTS_H_
