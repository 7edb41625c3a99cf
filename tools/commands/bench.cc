// `clobber bench`.
#include <algorithm>
#include <filesystem>
#include <map>
#include <random>
#include <set>
#include <utility>

#include "base/console.h"
#include "base/format.h"
#include "base/status.h"
#include "bench/sampler.h"
#include "bench/selection.h"
#include "campaign/supervisor/runner.h"
#include "scenario/scenario_file.h"
#include "tools/commands/common.h"
#include "tools/commands/compare.h"

namespace clobber {
namespace {

// Runs the benchmarks on one driver, and writes their result file.
class DriverBenchmark final : public WorkloadRunner {
 public:
  DriverBenchmark(const WorkerConfig& worker_config, const std::vector<Workload>& workloads,
                  Path result_path, std::string label)
      : runner_(worker_config),
        sampler_(*this, workloads, MakeControlBenchmarks()),
        result_path_(std::move(result_path)),
        label_(std::move(label)) {}

  absl::StatusOr<TimedVerdict> RunWorkload(const Workload& workload,
                                           uint64_t iteration_count) override {
    ASSIGN_OR_RETURN(
        const Verdict verdict,
        runner_.CheckScenario({.scenario_text = GenerateScenarioText(workload, salt_generator_()),
                               .iteration_count = iteration_count,
                               .is_user_benchmark = workload.IsUserScenario()},
                              Replayer::ProcessPolicy::kAny));
    return TimedVerdict{verdict, verdict.outcome == Outcome::kPass ? runner_.GetTimedSeconds() : 0};
  }
  absl::Status ProbeDevice() override { return runner_.ProbeDevice(); }
  void StopWorker() override { runner_.StopWorker(); }

  BenchmarkSampler& GetSampler() { return sampler_; }

  size_t CountWorkloads(BenchmarkStatus status) const {
    return std::ranges::count(sampler_.GetWorkloadRecords(), status, &BenchmarkRecord::status);
  }
  bool HasResults() const {
    return std::ranges::any_of(sampler_.GetWorkloadRecords(), [](const BenchmarkRecord& record) {
      return !record.samples.empty() || record.status != BenchmarkStatus::kOk;
    });
  }

  // Prints each benchmark that has stopped being sampled since the previous call.
  void PrintNewStatuses(absl::string_view line_prefix) {
    for (const BenchmarkRecord& record : sampler_.GetWorkloadRecords()) {
      if (record.status == BenchmarkStatus::kOk || !printed_names_.insert(record.name).second)
        continue;
      PrintLine(
          record.status == BenchmarkStatus::kFailed
              ? std::format("{}Fail: {}\n{}", line_prefix, record.name, IndentLines(record.reason))
              : std::format("{}{}: {}: {}", line_prefix,
                            record.status == BenchmarkStatus::kSkipped ? "Skip" : "Inconclusive",
                            record.name, record.reason));
    }
  }

  // Saves the samples so far, in case clobber is killed. A pipe or a device is written only once.
  absl::Status SaveCheckpoint() const {
    std::error_code ignored_error;
    if (IsExistingPath(result_path_) &&
        !std::filesystem::is_regular_file(symlink_status(result_path_, ignored_error))) {
      return absl::OkStatus();
    }
    return WriteFile(result_path_, SerializeResults("the run was killed or is still in progress"),
                     Durability::kMachineFailure);
  }

  // `incomplete_reason` is empty if the run has finished.
  absl::StatusOr<Timings> SaveResults(const std::string& incomplete_reason) const {
    const std::string json = SerializeResults(incomplete_reason);
    RETURN_IF_ERROR(WriteOutput(result_path_, json));
    ASSIGN_OR_RETURN(Timings timings, ParseTimings(json));
    timings.file = result_path_;
    return timings;
  }

 private:
  std::string SerializeResults(const std::string& incomplete_reason) const {
    const DeviceIdentity& device = runner_.GetWorkerConfig().device->identity;
    std::map<std::string, std::string> context = {
        {"clobber_version", std::string(GetClobberVersion())},
        {"device", device.name},
        {"platform", device.platform},
        {"driver_version", device.driver_version},
        {"driver_library", device.library},
        {"driver_build_id", device.build_id},
        {"processor", GetProcessorName()},
        {"usable_cores", std::to_string(CountUsableCores())},
        {"os", DescribeOperatingSystem()}};
    if (!label_.empty()) context[kLabelKey] = label_;
    if (!incomplete_reason.empty()) context[kIncompleteKey] = incomplete_reason;
    return SerializeResultFile(sampler_.GetRecords(), context);
  }

  ScenarioRunner runner_;
  BenchmarkSampler sampler_;
  const Path result_path_;
  const std::string label_;
  std::set<std::string> printed_names_;
  std::random_device salt_generator_;
};

// A benchmark is named after its path relative to its argument, so that the name does not depend
// on the working directory.
absl::StatusOr<std::vector<Workload>> ReadUserWorkloads(const std::vector<Path>& input_paths) {
  std::vector<Workload> workloads;
  for (const Path& input_path : input_paths) {
    ASSIGN_OR_RETURN(const std::vector<Path> files, CollectScenarioFiles({input_path}));
    for (const Path& file : files) {
      Path name_path =
          IsDirectory(input_path) ? file.lexically_relative(input_path) : file.filename();
      std::string name = "scenario/" + SanitizeText(name_path.replace_extension().string());
      std::ranges::replace(name, '\n', '?');
      if (const auto existing = std::ranges::find(workloads, name, &Workload::name);
          existing != workloads.end()) {
        return absl::InvalidArgumentError(
            std::format("{} and {} both have the benchmark name '{}'; expected distinct names",
                        existing->scenario_path.string(), file.string(), name));
      }
      ASSIGN_OR_RETURN(const ScenarioFile scenario_file, ReadScenarioFile(file));
      workloads.push_back(
          {.name = name, .scenario_path = file, .scenario_text = scenario_file.text});
    }
  }
  return workloads;
}

absl::StatusOr<std::vector<Workload>> SelectWorkloads(const CommandOptions& options) {
  ASSIGN_OR_RETURN(const NameFilter is_selected, CompileNameFilter(options.filter_regex));
  ASSIGN_OR_RETURN(std::vector<Workload> workloads, ReadUserWorkloads(options.input_paths));
  if (options.input_paths.empty()) workloads = MakeWorkloads();
  std::erase_if(workloads, [&](const Workload& workload) { return !is_selected(workload.name); });
  if (workloads.empty()) {
    return absl::NotFoundError(
        std::format("--filter: '{}' matches no benchmark name; see `clobber bench --list`",
                    options.filter_regex));
  }
  return workloads;
}

void PrintTimings(const Timings& timings) {
  for (const auto& [name, series] : timings.benchmarks) {
    if (!series.HasTimes()) continue;
    const std::string throughput = FormatThroughput(series);
    PrintLine(std::format(
        "  {:<36} {:>8}  ({} to {}){}{}", name, FormatDuration(series.ComputeMedian()),
        FormatDuration(series.ComputeQuantile(0)), FormatDuration(series.ComputeQuantile(1)),
        throughput.empty() ? "" : "  ", throughput));
  }
}

// Returns the saved result of each of `benchmarks`, of which the last is the new driver. If the run
// ends early, saves what was measured and returns the error.
absl::StatusOr<std::vector<Timings>> MeasureAndSave(
    const CommandOptions& options, const std::vector<DriverBenchmark*>& benchmarks) {
  const auto print_new_statuses = [&] {
    for (DriverBenchmark* benchmark : benchmarks)
      benchmark->PrintNewStatuses(benchmark == benchmarks.back() ? "" : "Baseline: ");
  };
  const auto finish_round = [&](size_t completed_count, size_t planned_count) -> absl::Status {
    print_new_statuses();
    SetStatusLine(std::format("{} of {} processes completed", completed_count, planned_count));
    for (const DriverBenchmark* benchmark : benchmarks)
      RETURN_IF_ERROR(benchmark->SaveCheckpoint());
    return absl::OkStatus();
  };
  std::vector<BenchmarkSampler*> samplers;
  for (DriverBenchmark* benchmark : benchmarks) samplers.push_back(&benchmark->GetSampler());
  absl::Status status =
      CollectSamples(samplers, options.process_count, GetChangeThreshold(options), finish_round);
  SetStatusLine("");
  print_new_statuses();
  if (std::ranges::none_of(benchmarks, &DriverBenchmark::HasResults)) RETURN_IF_ERROR(status);

  const std::string incomplete_reason =
      absl::IsCancelled(status) ? "interrupted" : std::string(status.message());
  std::vector<Timings> results;
  for (const DriverBenchmark* benchmark : benchmarks) {
    ASSIGN_OR_RETURN(results.emplace_back(), benchmark->SaveResults(incomplete_reason));
  }
  if (status.ok()) return results;
  PrintWarning(std::format("saved the incomplete result to {}", options.output_path.string()));
  return status;
}

// Fails unless each benchmark was measured or is unsupported, and at least one was measured.
absl::Status CheckAllMeasured(const DriverBenchmark& benchmark, const WorkerConfig& worker_config) {
  const std::string& device_name = worker_config.device->identity.name;
  if (const size_t count = benchmark.CountWorkloads(BenchmarkStatus::kInconclusive)) {
    return absl::FailedPreconditionError(std::format("device '{}' has {}; expected none",
                                                     device_name,
                                                     FormatCount(count, "inconclusive benchmark")));
  }
  const size_t skipped_count = benchmark.CountWorkloads(BenchmarkStatus::kSkipped);
  if (benchmark.CountWorkloads(BenchmarkStatus::kOk) > 0 || skipped_count == 0)
    return absl::OkStatus();
  return absl::FailedPreconditionError(
      std::format("no benchmark was run: device '{}' does not support {}", device_name,
                  FormatCount(skipped_count, "selected benchmark")));
}

absl::StatusOr<ExitStatus> RunBenchmarks(const CommandOptions& options,
                                         const std::vector<Workload>& workloads) {
  ASSIGN_OR_RETURN(const WorkerConfig worker_config, SelectWorkerConfig(options.device_options));
  ASSIGN_OR_RETURN(const std::optional<WorkerConfig> baseline_config,
                   SelectBaselineConfig(options, worker_config));
  PrintLine("Benchmarking " + DescribeDevice(worker_config.device->identity));
  DriverBenchmark benchmark(worker_config, workloads, options.output_path, options.label);
  if (!baseline_config) {
    ASSIGN_OR_RETURN(const std::vector<Timings> results, MeasureAndSave(options, {&benchmark}));
    PrintTimings(results[0]);
    if (benchmark.CountWorkloads(BenchmarkStatus::kFailed) > 0) return ExitStatus::kNewFailure;
    RETURN_IF_ERROR(CheckAllMeasured(benchmark, worker_config));
    return ExitStatus::kSuccess;
  }

  DriverBenchmark baseline(*baseline_config, workloads,
                           Path(options.output_path).replace_extension(".baseline.json"), "");
  ASSIGN_OR_RETURN(const std::vector<Timings> results,
                   MeasureAndSave(options, {&baseline, &benchmark}));
  ASSIGN_OR_RETURN(const Comparison comparison, CompareAndPrint(options, results[0], results[1]));
  if (comparison.CountChanges(ChangeKind::kSlower) > 0) return ExitStatus::kNewFailure;
  // A bisection searches for a slowdown, so it skips a build with any other regression.
  if (comparison.HasRegression() || benchmark.CountWorkloads(BenchmarkStatus::kFailed) > 0)
    return options.use_bisect_statuses ? ExitStatus::kBisectSkip : ExitStatus::kNewFailure;
  RETURN_IF_ERROR(CheckAllMeasured(benchmark, worker_config));
  RETURN_IF_ERROR(CheckAllMeasured(baseline, *baseline_config));
  if (options.use_bisect_statuses && comparison.CountChanges(ChangeKind::kNoisy) > 0)
    return ExitStatus::kBisectSkip;
  return GetComparisonExitStatus(comparison);
}

absl::Status ValidateBenchOptions(const CommandOptions& options) {
  if (options.output_path.empty())
    return absl::InvalidArgumentError("--out is required unless --list is set; see --help");
  if (options.process_count > static_cast<int>(kMaxSamples)) {
    return absl::InvalidArgumentError(
        std::format("--processes={} is out of range [1, {}]", options.process_count, kMaxSamples));
  }
  if (options.baseline_driver.empty() &&
      (options.use_bisect_statuses || options.threshold_percent)) {
    return absl::InvalidArgumentError(
        std::format("{} requires --baseline, which is not set",
                    options.use_bisect_statuses ? "--bisect" : "--threshold"));
  }
  if (IsDirectory(options.output_path)) {
    return PrefixErrorWithPath(
        options.output_path,
        absl::InvalidArgumentError("--out is a directory; expected a file path"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ExitStatus> ExecuteBenchCommand(const CommandOptions& options) {
  ASSIGN_OR_RETURN(const std::vector<Workload> workloads, SelectWorkloads(options));
  if (options.should_list_benchmarks) {
    for (const Workload& workload : workloads) PrintLine(workload.name);
    return ExitStatus::kSuccess;
  }
  RETURN_IF_ERROR(ValidateBenchOptions(options));
  if (options.output_path.has_parent_path())
    RETURN_IF_ERROR(CreateDirectories(options.output_path.parent_path()));
  absl::StatusOr<ExitStatus> exit_status = RunBenchmarks(options, workloads);
  if (exit_status.ok() || !options.use_bisect_statuses || IsInterrupted()) return exit_status;
  PrintWarning(exit_status.status().message());
  return ExitStatus::kBisectSkip;
}

}  // namespace clobber
