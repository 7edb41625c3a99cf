#include "bench/comparison.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/numeric/int128.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/format.h"
#include "bench/machine.h"

namespace clobber {
namespace {

// The probability that at least one confidence interval of a comparison excludes its true ratio.
constexpr double kFamilyErrorRate = 0.01;

// Returns the one-sided critical value of the Mann-Whitney U statistic, plus one, for samples of
// sizes `n` and `m` at `significance_level`.
size_t ComputeCriticalRank(size_t n, size_t m, double significance_level) {
  // The numbers of orderings for each U are the coefficients of a Gaussian binomial. Their sum fits
  // in 128 bits.
  std::vector<absl::uint128> ordering_counts(n * m + 1);
  ordering_counts[0] = 1;
  for (size_t i = 1; i <= m; ++i) {
    for (size_t u = n * m; u >= n + i; --u) ordering_counts[u] -= ordering_counts[u - n - i];
    for (size_t u = i; u <= n * m; ++u) ordering_counts[u] += ordering_counts[u - i];
  }
  double remaining_tail_weight = 0;
  for (const absl::uint128 ordering_count : ordering_counts)
    remaining_tail_weight += significance_level * static_cast<double>(ordering_count);
  size_t pair_count = 0;
  while ((remaining_tail_weight -= static_cast<double>(ordering_counts[pair_count])) >= 0)
    ++pair_count;
  return pair_count;
}

// Returns the ratio of each new time to each old time, sorted.
SampleSeries ComputePairwiseRatios(const SampleSeries& old_series, const SampleSeries& new_series) {
  SampleSeries ratios;
  for (const double old_time : old_series.nanoseconds) {
    for (const double new_time : new_series.nanoseconds)
      ratios.nanoseconds.push_back(new_time / old_time);
  }
  std::ranges::sort(ratios.nanoseconds);
  return ratios;
}

// Returns the Hodges-Lehmann estimate and the distribution-free confidence interval whose bounds
// have `critical_rank` from each end of `ratios`. Both bounds are 0 if `critical_rank` is 0.
TimeRatio EstimateRatio(const SampleSeries& ratios, size_t critical_rank) {
  if (critical_rank == 0) return {ratios.ComputeMedian()};
  return {ratios.ComputeMedian(), ratios.nanoseconds[critical_rank - 1],
          ratios.nanoseconds[ratios.nanoseconds.size() - critical_rank]};
}

// Returns the one-sided significance level of each interval, with the Bonferroni correction.
double ComputeSignificanceLevel(const Comparison& comparison) {
  const auto interval_count =
      std::ranges::count_if(comparison.differences, [](const BenchmarkDifference& difference) {
        return difference.old_series.HasTimes() && difference.new_series.HasTimes();
      });
  return kFamilyErrorRate / 2 / static_cast<double>(std::max<ptrdiff_t>(interval_count, 1));
}

ChangeKind ClassifyChange(const TimeRatio& ratio, const Comparison& comparison) {
  if (ratio.upper_bound == 0) return ChangeKind::kTooFewSamples;
  const double lower_bound = ratio.lower_bound / comparison.max_drift_ratio;
  const double upper_bound = ratio.upper_bound / comparison.min_drift_ratio;
  const double threshold_fraction = comparison.threshold.percent / 100;
  const double min_significant_ratio = 1 + threshold_fraction;
  // The margin lets a change close to the threshold be classified. The default bound is 1.5.
  const double max_unchanged_ratio =
      min_significant_ratio + std::min(0.35, threshold_fraction * 7 / 3);
  if (lower_bound > min_significant_ratio) return ChangeKind::kSlower;
  if (upper_bound < 1 / min_significant_ratio) return ChangeKind::kFaster;
  return lower_bound > 1 / max_unchanged_ratio && upper_bound < max_unchanged_ratio
             ? ChangeKind::kUnchanged
             : ChangeKind::kNoisy;
}

SampleSeries GetSeriesOrEmpty(const Timings& timings, const std::string& name) {
  return timings.benchmarks.contains(name) ? timings.benchmarks.at(name) : SampleSeries();
}

// Classifies a benchmark by the availability of its times. Returns kUnchanged if both results have
// times, and nullopt if neither has and there is nothing to report.
std::optional<ChangeKind> ClassifyAvailability(const BenchmarkDifference& difference,
                                               const Timings& new_run) {
  const SampleSeries& old_series = difference.old_series;
  const SampleSeries& new_series = difference.new_series;
  if (new_series.HasTimes())
    return old_series.HasTimes() ? ChangeKind::kUnchanged : ChangeKind::kNew;
  if (new_series.status == BenchmarkStatus::kFailed) {
    const bool is_same_failure =
        old_series.status == BenchmarkStatus::kFailed &&
        (old_series.failure_kind.empty() || old_series.failure_kind == new_series.failure_kind);
    return is_same_failure ? ChangeKind::kStillFailing : ChangeKind::kFailing;
  }
  if (!old_series.HasTimes()) return std::nullopt;
  if (new_series.status == BenchmarkStatus::kSkipped) return ChangeKind::kSkipped;
  if (new_series.status == BenchmarkStatus::kInconclusive) return ChangeKind::kInconclusive;
  return new_run.has_selection && !new_run.benchmarks.contains(difference.name)
             ? ChangeKind::kNotSelected
             : ChangeKind::kMissing;
}

std::string GetResultLabel(const Timings& timings) {
  const std::string label = timings.GetContextValue(kLabelKey);
  return label.empty() ? timings.file.string() : label;
}

}  // namespace

size_t Comparison::CountChanges(ChangeKind change) const {
  return std::ranges::count(differences, change, &BenchmarkDifference::change);
}

bool Comparison::HasRegression() const {
  return CountChanges(ChangeKind::kSlower) + CountChanges(ChangeKind::kFailing) +
             CountChanges(ChangeKind::kSkipped) >
         0;
}

absl::Status Comparison::CheckCompleteness() const {
  const auto make_error = [this](const std::string& cause) {
    return absl::FailedPreconditionError(
        std::format("the comparison of {} with {} is incomplete: {}", old_label, new_label, cause));
  };
  if (!incomplete_reason.empty())
    return make_error("the new run ended early: " + incomplete_reason);
  if (std::ranges::none_of(differences, &BenchmarkDifference::HasInterval))
    return make_error("no benchmark has enough samples in both results");
  for (const ChangeKind change :
       {ChangeKind::kInconclusive, ChangeKind::kMissing, ChangeKind::kTooFewSamples}) {
    if (const size_t count = CountChanges(change))
      return make_error(
          std::format("{} {}; expected none. --filter restricts a comparison", count, change));
  }
  return absl::OkStatus();
}

Comparison CompareTimings(const Timings& old_run, const Timings& new_run,
                          ChangeThreshold threshold) {
  Comparison comparison = {.old_label = GetResultLabel(old_run),
                           .new_label = GetResultLabel(new_run),
                           .incomplete_reason = new_run.GetContextValue(kIncompleteKey),
                           .threshold = threshold};
  for (const char* key : {"device", "platform", "processor", "num_cpus", "usable_cores", "os"}) {
    if (old_run.GetContextValue(key) == new_run.GetContextValue(key)) continue;
    comparison.context_mismatches.push_back(
        absl::StrCat(key, " differs: '", old_run.GetContextValue(key), "' in the old result, '",
                     new_run.GetContextValue(key), "' in the new result"));
  }
  std::set<std::string> names;
  for (const Timings* run : {&old_run, &new_run}) {
    for (const auto& [name, series] : run->benchmarks) names.insert(name);
  }
  for (const std::string& name : names) {
    BenchmarkDifference difference = {.name = name,
                                      .old_series = GetSeriesOrEmpty(old_run, name),
                                      .new_series = GetSeriesOrEmpty(new_run, name)};
    const std::optional<ChangeKind> change = ClassifyAvailability(difference, new_run);
    if (change && !absl::StartsWith(name, kMachinePrefix)) {
      difference.change = *change;
      difference.reason = change == ChangeKind::kMissing ? comparison.incomplete_reason
                                                         : difference.new_series.reason;
      comparison.differences.push_back(std::move(difference));
    } else if (change == ChangeKind::kUnchanged) {
      const double drift_ratio =
          ComputePairwiseRatios(difference.old_series, difference.new_series).ComputeMedian();
      comparison.min_drift_ratio = std::min(comparison.min_drift_ratio, drift_ratio);
      comparison.max_drift_ratio = std::max(comparison.max_drift_ratio, drift_ratio);
    }
  }
  const double significance_level = ComputeSignificanceLevel(comparison);
  for (BenchmarkDifference& difference : comparison.differences) {
    if (difference.change != ChangeKind::kUnchanged) continue;
    difference.ratio = EstimateRatio(
        ComputePairwiseRatios(difference.old_series, difference.new_series),
        ComputeCriticalRank(difference.old_series.nanoseconds.size(),
                            difference.new_series.nanoseconds.size(), significance_level));
    difference.change = ClassifyChange(difference.ratio, comparison);
  }
  return comparison;
}

void EstimateRequiredSampleCounts(Comparison& comparison) {
  const double significance_level = ComputeSignificanceLevel(comparison);
  std::map<size_t, size_t> critical_ranks;  // cached by sample count
  for (BenchmarkDifference& difference : comparison.differences) {
    if (!difference.NeedsMoreSamples()) continue;
    const SampleSeries ratios = ComputePairwiseRatios(difference.old_series, difference.new_series);
    const size_t current_count = std::min(difference.old_series.nanoseconds.size(),
                                          difference.new_series.nanoseconds.size());
    for (size_t count = current_count + 1; count <= kMaxSamples; ++count) {
      if (!critical_ranks.contains(count))
        critical_ranks[count] = ComputeCriticalRank(count, count, significance_level);
      if (critical_ranks[count] == 0) continue;
      // The bounds at `count` samples are the same quantiles of the ratios that exist now.
      const size_t scaled_rank =
          1 + (critical_ranks[count] - 1) * ratios.nanoseconds.size() / (count * count);
      if (ClassifyChange(EstimateRatio(ratios, scaled_rank), comparison) == ChangeKind::kNoisy)
        continue;
      difference.required_sample_count = count;
      break;
    }
  }
}

}  // namespace clobber
