// Compares two benchmark results. docs/benchmarks.md describes the statistical method.
#ifndef CLOBBER_BENCH_COMPARISON_H_
#define CLOBBER_BENCH_COMPARISON_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "base/enum_names.h"
#include "bench/timings.h"

namespace clobber {

enum class ChangeKind : uint8_t {
  kSlower,
  kFaster,
  kUnchanged,
  kNoisy,
  kTooFewSamples,
  kFailing,       // fails in the new result, and not in the same way in the old one
  kSkipped,       // has times in the old result; the new device does not support it
  kInconclusive,  // has times in the old result, and is inconclusive in the new one
  kMissing,       // has times in the old result; the new one has neither times nor a status
  kStillFailing,
  kNotSelected,  // has times in the old result; the new run did not select it
  kNew
};
constexpr auto GetEnumNames(ChangeKind) {
  return MakeEnumNames("slower", "faster", "unchanged", "too noisy to tell", "too few processes",
                       "failing", "skipped", "inconclusive", "missing", "still failing",
                       "not selected", "new");
}

// The smallest change in time that is reported.
struct ChangeThreshold {
  // Two runs of the same driver differ by more than their sample variance explains, but by less
  // than the default.
  double percent = 15;
};

// The new time divided by the old time, with its confidence interval.
struct TimeRatio {
  double estimate = 1;
  double lower_bound = 0;
  double upper_bound = 0;
};

struct BenchmarkDifference {
  std::string name;
  ChangeKind change = ChangeKind::kUnchanged;
  SampleSeries old_series;
  SampleSeries new_series;
  TimeRatio ratio;
  std::string reason;                           // why `new_series` has no times
  std::optional<size_t> required_sample_count;  // see EstimateRequiredSampleCounts()

  bool HasInterval() const { return change <= ChangeKind::kNoisy; }
  bool NeedsMoreSamples() const {
    return change == ChangeKind::kNoisy || change == ChangeKind::kTooFewSamples;
  }
  // Returns true if the new result should have times, but has none.
  bool LacksNewTimes() const {
    return change >= ChangeKind::kFailing && change <= ChangeKind::kStillFailing;
  }
};

struct Comparison {
  std::string old_label;  // the value of --label, or else the file name
  std::string new_label;
  std::string incomplete_reason;  // why the new run ended early
  ChangeThreshold threshold;
  std::vector<BenchmarkDifference> differences;  // sorted by name
  std::vector<std::string> context_mismatches;   // differences in device or machine
  // The minimum and maximum time ratio of the machine control benchmarks. The range includes 1.
  double min_drift_ratio = 1;
  double max_drift_ratio = 1;

  size_t CountChanges(ChangeKind change) const;
  // Returns true if a benchmark is slower, or is failing or skipped only in the new result.
  bool HasRegression() const;
  // Fails if the comparison cannot rule out a regression because samples are missing.
  absl::Status CheckCompleteness() const;
};

Comparison CompareTimings(const Timings& old_run, const Timings& new_run,
                          ChangeThreshold threshold = {});

// For each difference that needs more samples, sets `required_sample_count` to the number per
// result that would classify it if the distribution of the samples stayed the same. Leaves it empty
// if that number exceeds kMaxSamples.
void EstimateRequiredSampleCounts(Comparison& comparison);

}  // namespace clobber

#endif  // CLOBBER_BENCH_COMPARISON_H_
