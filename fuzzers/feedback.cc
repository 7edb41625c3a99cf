#include "fuzzers/feedback.h"

#include <algorithm>

#include "scenario/fields.h"

namespace clobber {
namespace {

// libFuzzer keeps up to one input per counter, so the counter count bounds its memory use.
constexpr size_t kCountersPerKind = 1 << 13;
// A launch can have dozens of features, whose pairs would saturate the counters.
constexpr size_t kMaxPairedFeatures = 8;

__attribute__((used, retain,
               section("__libfuzzer_extra_counters"))) uint8_t counters[2 * kCountersPerKind];

}  // namespace

uint64_t CommandFeature::ComputeFingerprint() const {
  return MixSeed(uint64_t{command.GetFingerprint()} << 32 | feature.key.GetFingerprint(),
                 feature.value.GetFingerprint());
}

CoverageFeedback::CoverageFeedback() : seen_counters_(sizeof counters) {}

CoverageDelta CoverageFeedback::RecordCoverage(const ExecutionPlan& plan) {
  CoverageDelta coverage_delta;
  const auto set_counter = [&](size_t counter_kind, uint64_t fingerprint) {
    const size_t index = counter_kind * kCountersPerKind + fingerprint % kCountersPerKind;
    counters[index] = 1;
    coverage_delta.new_counter_count += !std::exchange(seen_counters_[index], 1);
  };
  const auto record_feature = [&](const CommandFeature& command_feature) {
    const uint64_t fingerprint = command_feature.ComputeFingerprint();
    set_counter(0, fingerprint);
    if (seen_fingerprints_.insert(fingerprint).second)
      coverage_delta.new_features.push_back(command_feature);
    return fingerprint;
  };
  uint64_t previous_fingerprint = 0;
  for (size_t i = 0; i < plan.features.size(); ++i) {
    const Name keyword = GetCommandSpec(plan.script.statements[i]).keyword;
    const uint64_t command_fingerprint = record_feature({keyword});
    set_counter(1,
                command_fingerprint + 3 * std::exchange(previous_fingerprint, command_fingerprint));
    uint64_t paired_fingerprints[kMaxPairedFeatures];
    size_t paired_count = 0;
    for (const Feature feature : plan.features[i]) {
      const uint64_t fingerprint = record_feature({keyword, feature});
      if (paired_count == kMaxPairedFeatures) continue;
      for (size_t j = 0; j < paired_count; ++j)
        set_counter(1, fingerprint + paired_fingerprints[j]);
      paired_fingerprints[paired_count++] = fingerprint;
    }
  }
  return coverage_delta;
}

}  // namespace clobber
