#include "bench/sampler.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <map>

namespace clobber {
namespace {

// Returns the result of `get_result` for the index of the current worker. Its time is per
// iteration.
struct FakeWorkloadRunner final : WorkloadRunner {
  absl::StatusOr<TimedVerdict> RunWorkload(const Workload& workload,
                                           uint64_t iteration_count) override {
    absl::StatusOr<TimedVerdict> result = get_result(workload.name, worker_index);
    if (result.ok()) result->seconds *= iteration_count;
    return result;
  }
  absl::Status ProbeDevice() override { return probe_status; }
  void StopWorker() override { ++worker_index; }

  std::function<absl::StatusOr<TimedVerdict>(const std::string&, int)> get_result;
  absl::Status probe_status;
  int worker_index = 0;
};

class SamplerTest : public ::testing::Test {
 protected:
  absl::Status RunRounds(const std::vector<BenchmarkSampler*>& samplers, size_t round_count) {
    return CollectSamples(samplers, round_count, {},
                          [](size_t, size_t) { return absl::OkStatus(); });
  }
  const BenchmarkRecord& GetRecord(size_t index) const { return sampler_.GetRecords()[index]; }

  const std::vector<Workload> workloads_ = {{.name = "a", .work = {WorkUnit::kBytes, 4096}},
                                            {.name = "b"}};
  const TimedVerdict passing_result_ = {.seconds = 1e-6};
  FakeWorkloadRunner runner_;
  BenchmarkSampler sampler_{runner_, workloads_, {}};
};

TEST_F(SamplerTest, CalibratedSamplesSurviveSerialization) {
  runner_.get_result = [&](const std::string&, int) { return passing_result_; };
  ASSERT_TRUE(RunRounds({&sampler_}, 3).ok());
  EXPECT_GE(GetRecord(0).samples[0].seconds, kMinSampleSeconds);
  EXPECT_LE(GetRecord(0).samples[0].seconds, 2 * kMinSampleSeconds);
  const Timings timings =
      ParseTimings(SerializeResultFile(sampler_.GetRecords(), {{kLabelKey, "x\xff"}})).value();
  EXPECT_EQ(timings.benchmarks.at("a").nanoseconds.size(), 3u);
  EXPECT_EQ(FormatDuration(timings.benchmarks.at("a").ComputeMedian()), "1 us");
  EXPECT_EQ(FormatThroughput(timings.benchmarks.at("a")), "4.1 GB/s");
  EXPECT_EQ(FormatThroughput(timings.benchmarks.at("b")), "");
}

TEST_F(SamplerTest, TransientErrorsLoseNoSample) {
  runner_.get_result = [&](const std::string&, int worker_index) -> absl::StatusOr<TimedVerdict> {
    if (worker_index == 1) return absl::AbortedError("killed");
    if (worker_index == 2) return absl::UnknownError("killed while loading");
    if (worker_index == 4) return TimedVerdict{{.outcome = Outcome::kInconclusive}};
    return passing_result_;
  };
  ASSERT_TRUE(RunRounds({&sampler_}, 5).ok());
  EXPECT_EQ(GetRecord(0).samples.size(), 5u);
  EXPECT_EQ(GetRecord(1).samples.size(), 5u);
}

TEST_F(SamplerTest, RepeatedKillsMakeOnlyThatBenchmarkInconclusive) {
  runner_.get_result = [&](const std::string& name, int) -> absl::StatusOr<TimedVerdict> {
    if (name == "a") return absl::AbortedError("killed");
    return passing_result_;
  };
  ASSERT_TRUE(RunRounds({&sampler_}, 5).ok());
  const Timings timings = ParseTimings(SerializeResultFile(sampler_.GetRecords(), {})).value();
  EXPECT_EQ(timings.benchmarks.at("a").status, BenchmarkStatus::kInconclusive);
  EXPECT_EQ(timings.benchmarks.at("a").reason, "killed (3 attempts)");
  EXPECT_EQ(timings.benchmarks.at("b").nanoseconds.size(), 5u);
}

TEST_F(SamplerTest, DeviceLossKeepsEarlierSamples) {
  runner_.probe_status = absl::UnavailableError("device lost");
  runner_.get_result = [&](const std::string&, int worker_index) {
    return worker_index < 2 ? passing_result_ : TimedVerdict{{.outcome = Outcome::kInconclusive}};
  };
  EXPECT_EQ(RunRounds({&sampler_}, 5), runner_.probe_status);
  EXPECT_EQ(GetRecord(0).samples.size(), 2u);
  EXPECT_EQ(GetRecord(1).samples.size(), 2u);
}

TEST_F(SamplerTest, OnlyNoisyBenchmarksGetMoreSamples) {
  for (const auto& [max_to_min_ratio, expected_count] :
       std::map<double, size_t>{{1.1, 15}, {4, 30}, {1e4, kMaxSamples}}) {
    FakeWorkloadRunner runners[2];
    for (FakeWorkloadRunner& runner : runners) {
      runner.get_result = [&](const std::string& name, int worker_index) {
        const double exponent = name == "a" ? worker_index % 15 / 15.0 : 0;
        return TimedVerdict{.seconds = 1e-6 * std::pow(max_to_min_ratio, exponent)};
      };
    }
    BenchmarkSampler baseline_sampler(runners[0], workloads_, {});
    BenchmarkSampler new_sampler(runners[1], workloads_, {});
    ASSERT_TRUE(RunRounds({&baseline_sampler, &new_sampler}, 15).ok());
    for (const BenchmarkSampler* sampler : {&baseline_sampler, &new_sampler}) {
      EXPECT_EQ(sampler->GetRecords()[0].samples.size(), expected_count) << max_to_min_ratio;
      EXPECT_EQ(sampler->GetRecords()[1].samples.size(), 15u);
    }
  }
}

}  // namespace
}  // namespace clobber
