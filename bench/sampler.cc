#include "bench/sampler.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/format.h"
#include "base/status.h"

namespace clobber {
namespace {

// A sample is retried in a new worker if its worker is killed or the driver runs out of resources.
constexpr int kMaxSampleAttempts = 3;
constexpr uint64_t kMaxIterationCount = 100'000'000;

// Increases the iteration count until `measure_seconds` returns at least kMinSampleSeconds. Returns
// nullopt if `measure_seconds` does.
std::optional<BenchmarkSample> CalibrateSample(
    absl::FunctionRef<std::optional<double>(uint64_t)> measure_seconds,
    uint64_t max_iteration_count) {
  for (uint64_t iteration_count = 1;;) {
    const std::optional<double> seconds = measure_seconds(iteration_count);
    if (!seconds) return std::nullopt;
    if (*seconds >= kMinSampleSeconds || iteration_count >= max_iteration_count)
      return BenchmarkSample{iteration_count, std::max(*seconds, 1e-9)};
    // Overshoots so that the next run is usually the last. A very short time predicts too little.
    const double growth_factor =
        *seconds < kMinSampleSeconds / 10 ? 10 : 1.4 * kMinSampleSeconds / *seconds;
    iteration_count = std::min(static_cast<uint64_t>(std::ceil(iteration_count * growth_factor)),
                               max_iteration_count);
  }
}

// Returns the names of the benchmarks that are too noisy to classify.
absl::StatusOr<std::set<std::string>> FindNoisyBenchmarks(const BenchmarkSampler& baseline_sampler,
                                                          const BenchmarkSampler& new_sampler,
                                                          ChangeThreshold threshold) {
  ASSIGN_OR_RETURN(const Timings old_run,
                   ParseTimings(SerializeResultFile(baseline_sampler.GetRecords(), {})));
  ASSIGN_OR_RETURN(const Timings new_run,
                   ParseTimings(SerializeResultFile(new_sampler.GetRecords(), {})));
  const Comparison comparison = CompareTimings(old_run, new_run, threshold);
  std::set<std::string> names;
  for (const BenchmarkDifference& difference : comparison.differences) {
    if (difference.change == ChangeKind::kNoisy) names.insert(difference.name);
  }
  return names;
}

}  // namespace

BenchmarkSampler::BenchmarkSampler(WorkloadRunner& runner, std::vector<Workload> workloads,
                                   std::vector<ControlBenchmark> controls)
    : runner_(runner), workloads_(std::move(workloads)), controls_(std::move(controls)) {
  for (const Workload& workload : workloads_) records_.push_back({workload.name, workload.work});
  for (const ControlBenchmark& control : controls_) records_.push_back({control.name});
}

std::set<std::string> BenchmarkSampler::GetWorkloadNames() const {
  std::set<std::string> names;
  for (const Workload& workload : workloads_) names.insert(workload.name);
  return names;
}

absl::Status BenchmarkSampler::RunRound(const std::set<std::string>& names) {
  for (size_t i = 0; i < controls_.size(); ++i) {
    records_[workloads_.size() + i].samples.push_back(
        *CalibrateSample(controls_[i].measure_seconds, kMaxIterationCount));
  }
  for (size_t i = 0; i < workloads_.size(); ++i) {
    if (records_[i].status == BenchmarkStatus::kOk && names.contains(workloads_[i].name))
      RETURN_IF_ERROR(SampleWorkload(workloads_[i], records_[i]));
  }
  runner_.StopWorker();
  return absl::OkStatus();
}

absl::Status BenchmarkSampler::SampleWorkload(const Workload& workload, BenchmarkRecord& record) {
  absl::StatusOr<TimedVerdict> result;
  const auto measure_seconds = [&](uint64_t iteration_count) -> std::optional<double> {
    result = runner_.RunWorkload(workload, iteration_count);
    if (!result.ok() || result->verdict.outcome != Outcome::kPass) return std::nullopt;
    return result->seconds;
  };
  const bool has_fixed_count = workload.is_build_benchmark || workload.IsUserScenario();
  for (int attempt = 0; attempt < kMaxSampleAttempts; ++attempt) {
    if (const std::optional<BenchmarkSample> sample =
            CalibrateSample(measure_seconds, has_fixed_count ? 1 : kMaxIterationCount)) {
      record.samples.push_back(*sample);
      return absl::OkStatus();
    }
    // Unknown means that the worker exited while it loaded the driver.
    const bool is_transient =
        result.ok() ? result->verdict.outcome == Outcome::kInconclusive
                    : absl::IsAborted(result.status()) || absl::IsUnknown(result.status());
    if (!is_transient) break;
    runner_.StopWorker();
  }
  if (!result.ok() && !absl::IsAborted(result.status())) return result.status();
  const Verdict verdict = result.ok() ? result->verdict
                                      : Verdict{.outcome = Outcome::kInconclusive,
                                                .reason = std::string(result.status().message())};
  if (verdict.outcome == Outcome::kRejected && workload.IsUserScenario())
    return PrefixErrorWithPath(workload.scenario_path, absl::InvalidArgumentError(verdict.reason));
  if (verdict.outcome == Outcome::kFail) {
    record.status = BenchmarkStatus::kFailed;
    record.reason = DescribeFailure(verdict.failure);
    record.failure_kind = std::string(GetEnumName(verdict.failure.kind));
    if (verdict.failure.kind != FailureKind::kCrash && verdict.failure.kind != FailureKind::kHang)
      return absl::OkStatus();
  } else if (verdict.outcome == Outcome::kInconclusive) {
    record.status = BenchmarkStatus::kInconclusive;
    record.reason = std::format("{} ({} attempts)", verdict.reason, kMaxSampleAttempts);
  } else {
    record.status = BenchmarkStatus::kSkipped;
    record.reason = verdict.reason;
    return absl::OkStatus();
  }
  return runner_.ProbeDevice();
}

absl::Status CollectSamples(const std::vector<BenchmarkSampler*>& samplers, size_t round_count,
                            ChangeThreshold threshold,
                            absl::FunctionRef<absl::Status(size_t, size_t)> finish_round) {
  std::set<std::string> names = samplers.front()->GetWorkloadNames();
  for (size_t round_index = 0; round_index < round_count; ++round_index) {
    for (size_t i = 0; i < samplers.size(); ++i)
      RETURN_IF_ERROR(samplers[(round_index + i) % samplers.size()]->RunRound(names));
    // Each evaluation is another chance of a false positive, so doubling keeps them few.
    if (samplers.size() == 2 && round_index + 1 == round_count) {
      ASSIGN_OR_RETURN(names, FindNoisyBenchmarks(*samplers[0], *samplers[1], threshold));
      if (!names.empty()) round_count = std::min(2 * round_count, kMaxSamples);
    }
    RETURN_IF_ERROR(finish_round(round_index + 1, round_count));
  }
  return absl::OkStatus();
}

}  // namespace clobber
