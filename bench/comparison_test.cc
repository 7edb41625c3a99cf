#include "bench/comparison.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "absl/strings/str_cat.h"

namespace clobber {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

SampleSeries MakeLowVarianceSeries(double nanoseconds, int sample_count = 15) {
  SampleSeries series;
  for (int i = 0; i < sample_count; ++i)
    series.nanoseconds.push_back(nanoseconds * (1 + 0.001 * i));
  return series;
}

// Returns samples near either `nanoseconds` or three times that value.
SampleSeries MakeBimodalSeries(double nanoseconds, std::mt19937& random) {
  SampleSeries series;
  for (int i = 0; i < 15; ++i) {
    series.nanoseconds.push_back(nanoseconds * (random() % 2 ? 3 : 1) *
                                 (1 + static_cast<double>(random() % 100) / 500));
  }
  std::ranges::sort(series.nanoseconds);
  return series;
}

ChangeKind ClassifySeriesChange(const SampleSeries& old_series, const SampleSeries& new_series) {
  return CompareTimings({.benchmarks = {{"a", old_series}}}, {.benchmarks = {{"a", new_series}}})
      .differences.at(0)
      .change;
}

TEST(Comparison, ClassifiesEachChangeKind) {
  EXPECT_EQ(ClassifySeriesChange(MakeLowVarianceSeries(100), MakeLowVarianceSeries(130)),
            ChangeKind::kSlower);
  EXPECT_EQ(ClassifySeriesChange(MakeLowVarianceSeries(130), MakeLowVarianceSeries(100)),
            ChangeKind::kFaster);
  EXPECT_EQ(ClassifySeriesChange(MakeLowVarianceSeries(100), MakeLowVarianceSeries(105)),
            ChangeKind::kUnchanged);
  EXPECT_EQ(ClassifySeriesChange(MakeLowVarianceSeries(100, 3), MakeLowVarianceSeries(900, 3)),
            ChangeKind::kTooFewSamples);
  EXPECT_EQ(ClassifySeriesChange(MakeLowVarianceSeries(100), {.status = BenchmarkStatus::kFailed}),
            ChangeKind::kFailing);
  EXPECT_EQ(ClassifySeriesChange({.status = BenchmarkStatus::kFailed}, MakeLowVarianceSeries(100)),
            ChangeKind::kNew);
  EXPECT_EQ(ClassifySeriesChange(MakeLowVarianceSeries(100, kMaxSamples),
                                 MakeLowVarianceSeries(200, kMaxSamples)),
            ChangeKind::kSlower);
}

// The two-sided 1% critical value of the Mann-Whitney U statistic is 7 for two samples of size 8.
TEST(Comparison, IntervalMatchesMannWhitneyTables) {
  const SampleSeries old_series = {{1, 1, 1, 1, 1, 1, 1, 1.5}};
  const SampleSeries new_series = {{1, 2, 4, 8, 16, 32, 64, 128}};
  const TimeRatio ratio =
      CompareTimings({.benchmarks = {{"a", old_series}}}, {.benchmarks = {{"a", new_series}}})
          .differences[0]
          .ratio;
  EXPECT_EQ(ratio.lower_bound, 1);          // the eighth smallest of 64 ratios
  EXPECT_EQ(ratio.upper_bound, 128 / 1.5);  // the eighth largest
}

TEST(Comparison, IgnoresNoiseAndDetectsLargeChanges) {
  for (int seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    Timings runs[2];
    for (Timings& run : runs) {
      for (int i = 0; i < 70; ++i)
        run.benchmarks[absl::StrCat("b", i)] = MakeBimodalSeries(100, random);
    }
    const Comparison noise_comparison = CompareTimings(runs[0], runs[1]);
    EXPECT_EQ(noise_comparison.CountChanges(ChangeKind::kSlower) +
                  noise_comparison.CountChanges(ChangeKind::kFaster),
              0)
        << seed;
    EXPECT_GT(noise_comparison.CountChanges(ChangeKind::kNoisy), 35) << seed;
    runs[1].benchmarks["b7"] = MakeBimodalSeries(500, random);
    EXPECT_EQ(CompareTimings(runs[0], runs[1]).CountChanges(ChangeKind::kSlower), 1) << seed;
  }
}

TEST(Comparison, CompensatesForMachineDrift) {
  const Comparison comparison =
      CompareTimings({.context = {{"processor", "x"}},
                      .benchmarks = {{"machine/compute", MakeLowVarianceSeries(10)},
                                     {"a", MakeLowVarianceSeries(100)},
                                     {"b", MakeLowVarianceSeries(100)},
                                     {"c", MakeLowVarianceSeries(1)}}},
                     {.context = {{"processor", "y"}},
                      .benchmarks = {{"machine/compute", MakeLowVarianceSeries(20)},
                                     {"a", MakeLowVarianceSeries(200)},
                                     {"b", MakeLowVarianceSeries(400)}}});
  std::vector<ChangeKind> changes;
  for (const BenchmarkDifference& difference : comparison.differences)
    changes.push_back(difference.change);
  EXPECT_THAT(changes, ElementsAre(ChangeKind::kNoisy, ChangeKind::kSlower, ChangeKind::kMissing));
  EXPECT_THAT(comparison.context_mismatches, ElementsAre(HasSubstr("processor differs")));
}

// Compares two results that have one unchanged benchmark, and `old_series` and `new_series`.
Comparison CompareWithUnchangedBenchmark(const SampleSeries& old_series,
                                         const SampleSeries& new_series) {
  return CompareTimings({.benchmarks = {{"a", old_series}, {"b", MakeLowVarianceSeries(1)}}},
                        {.benchmarks = {{"a", new_series}, {"b", MakeLowVarianceSeries(1)}}});
}

TEST(Comparison, LostTimesAreRegressionsOrErrors) {
  const SampleSeries measured = MakeLowVarianceSeries(100);
  const SampleSeries crash = {.status = BenchmarkStatus::kFailed, .failure_kind = "crash"};
  const SampleSeries hang = {.status = BenchmarkStatus::kFailed, .failure_kind = "hang"};
  const SampleSeries skipped = {.status = BenchmarkStatus::kSkipped};
  const SampleSeries inconclusive = {.status = BenchmarkStatus::kInconclusive};
  struct TestCase {
    SampleSeries old_series, new_series;
    bool has_regression, is_complete;
  };
  int case_index = 0;
  for (const TestCase& test_case : std::vector<TestCase>{{measured, crash, true, true},
                                                         {measured, skipped, true, true},
                                                         {measured, inconclusive, false, false},
                                                         {measured, {}, false, false},
                                                         {measured, {{100}}, false, false},
                                                         {skipped, crash, true, true},
                                                         {hang, crash, true, true},
                                                         {crash, crash, false, true},
                                                         {skipped, skipped, false, true},
                                                         {crash, measured, false, true}}) {
    SCOPED_TRACE(case_index++);
    const Comparison comparison =
        CompareWithUnchangedBenchmark(test_case.old_series, test_case.new_series);
    EXPECT_EQ(comparison.HasRegression(), test_case.has_regression);
    EXPECT_EQ(comparison.CheckCompleteness().ok(), test_case.is_complete);
  }
}

TEST(Comparison, ThresholdSetsSmallestReportedChange) {
  const auto classify_change = [](double new_time, double percent) {
    return CompareTimings({.benchmarks = {{"a", MakeLowVarianceSeries(100)}}},
                          {.benchmarks = {{"a", MakeLowVarianceSeries(new_time)}}}, {percent})
        .differences.at(0)
        .change;
  };
  EXPECT_EQ(classify_change(108, 5), ChangeKind::kSlower);
  EXPECT_EQ(classify_change(108, 15), ChangeKind::kUnchanged);
  EXPECT_EQ(classify_change(190, 100), ChangeKind::kUnchanged);
  EXPECT_EQ(classify_change(210, 100), ChangeKind::kSlower);
}

// Returns `sample_count` evenly spaced quantiles of a log-uniform distribution.
SampleSeries MakeLogUniformSeries(size_t sample_count, double max_to_min_ratio) {
  SampleSeries series;
  for (size_t i = 0; i < sample_count; ++i)
    series.nanoseconds.push_back(100 * std::pow(max_to_min_ratio, (i + 0.5) / sample_count));
  return series;
}

TEST(Comparison, RequiredSampleCountResolvesNoise) {
  const auto compare_with_itself = [](const SampleSeries& series) {
    Comparison comparison =
        CompareTimings({.benchmarks = {{"a", series}}}, {.benchmarks = {{"a", series}}});
    EstimateRequiredSampleCounts(comparison);
    return comparison.differences.at(0);
  };
  const BenchmarkDifference noisy = compare_with_itself(MakeLogUniformSeries(15, 8));
  ASSERT_EQ(noisy.change, ChangeKind::kNoisy);
  const size_t required_count = noisy.required_sample_count.value();
  EXPECT_EQ(compare_with_itself(MakeLogUniformSeries(required_count + 5, 8)).change,
            ChangeKind::kUnchanged);
  EXPECT_EQ(compare_with_itself(MakeLogUniformSeries(required_count / 2, 8)).change,
            ChangeKind::kNoisy);
  EXPECT_FALSE(compare_with_itself(MakeLogUniformSeries(15, 1e4)).required_sample_count);
  // The smallest two-sided p-value is 2/70 for 4 samples each, and 2/252 for 5.
  EXPECT_EQ(compare_with_itself(MakeLowVarianceSeries(100, 2)).required_sample_count.value(), 5u);
}

constexpr char kResultJson[] = R"({"context": {"num_cpus": 2}, "benchmarks": [
  {"name": "a", "real_time": 3, "time_unit": "us"}, {"name": "a", "real_time": 1000, "time_unit": "ns"},
  {"name": "a_mean", "run_type": "aggregate", "real_time": 2, "time_unit": "us"},
  {"name": "b", "real_time": 1, "time_unit": "s"}, {"name": "b", "error_occurred": true}],
  "selected": ["a", "b", "c"], "unmeasured": [{"name": "c", "status": "skipped", "reason": "r"}]})";

TEST(Timings, ParsesGoogleBenchmarkJson) {
  const Timings timings = ParseTimings(absl::StrCat("\xef\xbb\xbf", kResultJson, "\r\n")).value();
  EXPECT_EQ(timings.GetContextValue("num_cpus"), "2");
  EXPECT_EQ(timings.benchmarks.size(), 3);
  EXPECT_EQ(timings.benchmarks.at("c").status, BenchmarkStatus::kSkipped);
  EXPECT_THAT(timings.benchmarks.at("a").nanoseconds, ElementsAre(1000, 3000));
  EXPECT_THAT(timings.benchmarks.at("b").nanoseconds, ElementsAre());
  EXPECT_THAT(SerializeToGithubBenchmarkJson(timings), HasSubstr("\"value\": 2000.0"));
}

TEST(Timings, RejectsOrComparesCorruptedFiles) {
  std::mt19937 random(1);
  int rejected_count = 0;
  for (int i = 0; i < 2000; ++i) {
    std::string text = kResultJson;
    text[random() % text.size()] = "0-9e\"{[],:\xff"[random() % 11];
    const absl::StatusOr<Timings> timings = ParseTimings(text);
    rejected_count += !timings.ok();
    if (timings.ok()) {
      EXPECT_EQ(CompareTimings(*timings, *timings).CountChanges(ChangeKind::kSlower), 0) << text;
    }
  }
  EXPECT_GT(rejected_count, 1000);
}

}  // namespace
}  // namespace clobber
