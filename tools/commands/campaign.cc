// `clobber fuzz` and `clobber stress`.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <future>
#include <random>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "base/console.h"
#include "base/format.h"
#include "base/status.h"
#include "campaign/report/campaign_cases.h"
#include "campaign/report/ranked_table.h"
#include "campaign/run/result_listing.h"
#include "campaign/run/resume.h"
#include "campaign/run/worker_slot.h"
#include "campaign/store/shell_word.h"
#include "tools/commands/campaign_sources.h"
#include "tools/commands/common.h"
#include "tools/commands/selection.h"

namespace clobber {
namespace {

constexpr char kDefaultOutputDirectory[] = "clobber-out";
// Fraction of --time that is reserved for replaying failures on the baseline.
constexpr double kBaselineTimeFraction = 0.2;

template <NamedEnum Enum>
std::string JoinEnumNames(const std::vector<Enum>& values) {
  return absl::StrJoin(values, " ", [](std::string* text, Enum value) {
    absl::StrAppend(text, GetEnumName(value));
  });
}

std::string DescribeCampaignJob(const CampaignJob& job) {
  if (!job.targets.empty()) return "fuzz " + JoinEnumNames(job.targets);
  return absl::StrCat("stress ", JoinEnumNames(job.profiles), " --threads ", job.thread_count);
}

uint64_t GetDefaultMemoryBudget(const WorkerConfig& worker_config) {
  if (worker_config.IsCpuDevice()) return CampaignOptions().memory_budget;
  // The model keeps copies of all memory objects in host memory.
  const uint64_t host_bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  return std::min(worker_config.device->model.capabilities[Limit::kGlobalMemorySize] / 4,
                  host_bytes / 16);
}

// Includes `run_number`, so that a resumed run with the same `seed` does not repeat the previous
// run.
uint64_t DeriveSlotSeed(uint64_t seed, size_t run_number, int slot_index) {
  std::seed_seq seed_sequence = {seed, seed >> 32, uint64_t{run_number},
                                 static_cast<uint64_t>(slot_index)};
  return std::mt19937_64(seed_sequence)();
}

std::string FormatProgressLine(const CampaignState::ProgressStats& progress_stats,
                               absl::Duration elapsed_time, absl::Duration time_limit) {
  const CounterValues& counts = progress_stats.counts;
  const double fuzz_seconds =
      std::max(0.1, absl::ToDoubleSeconds(elapsed_time - progress_stats.triage_time_per_worker));
  return absl::StrFormat(
      "[%s/%s] %s, %d pending; %s, %s commands/s, %s; triage %s", FormatClockTime(elapsed_time),
      FormatClockTime(time_limit), FormatCount(progress_stats.finding_count, "finding"),
      progress_stats.pending_count, FormatCount(counts[Counter::kScenarios], "scenario"),
      FormatGroupedInteger(counts[Counter::kCommands] / fuzz_seconds),
      FormatCount(counts[Counter::kKernels], "kernel"),
      FormatClockTime(progress_stats.triage_time_per_worker));
}

// Updates the progress line and the summary until all `slot_futures` complete. The first error
// stops all slots.
absl::Status MonitorWorkerSlots(std::vector<std::future<absl::Status>>& slot_futures,
                                CampaignState& campaign_state, absl::Time start_time,
                                absl::Duration time_limit) {
  const absl::Duration log_interval =
      time_limit > absl::Minutes(5) ? absl::Minutes(1) : absl::Seconds(10);
  absl::Duration next_log_time = log_interval;
  absl::Duration next_checkpoint_time;
  absl::Status status;
  for (auto slot_future = slot_futures.begin(); slot_future != slot_futures.end();) {
    if (slot_future->wait_for(std::chrono::milliseconds(200)) == std::future_status::ready) {
      status.Update((slot_future++)->get());
    }
    const absl::Duration elapsed_time = GetMonotonicTime() - start_time;
    const std::string progress_line =
        FormatProgressLine(campaign_state.GetProgressStats(), elapsed_time, time_limit);
    SetStatusLine(progress_line);
    if (elapsed_time >= next_log_time && elapsed_time < time_limit && !IsStdoutTerminal()) {
      PrintLine(progress_line);
      next_log_time = absl::Floor(elapsed_time, log_interval) + log_interval;
    }
    if (elapsed_time >= next_checkpoint_time) {
      status.Update(campaign_state.WriteCheckpoint());
      next_checkpoint_time =
          elapsed_time + std::clamp(elapsed_time / 20, absl::Seconds(1), absl::Seconds(30));
    }
    if (!status.ok()) campaign_state.RequestStop();
  }
  SetStatusLine("");
  return status;
}

std::string FormatDeviceArguments(const DeviceOptions& options) {
  return absl::StrCat(
      options.driver_selector.empty() ? "" : " --driver " + QuoteShellWord(options.driver_selector),
      options.device_selector.empty() ? ""
                                      : " --device " + QuoteShellWord(options.device_selector));
}

absl::StatusOr<ExitStatus> RunCampaign(const CommandOptions& options, CampaignJob job,
                                       CampaignOutcome& outcome) {
  if (!options.corpus_directory.empty() && !IsDirectory(options.corpus_directory)) {
    return PrefixErrorWithPath(options.corpus_directory,
                               absl::NotFoundError("--corpus is not an existing directory"));
  }
  const absl::Time start_time = GetMonotonicTime();
  ASSIGN_OR_RETURN(const FeatureSelection selection, ParseFeatureSelection(options));
  ASSIGN_OR_RETURN(const KnownList known_list, LoadKnownList(options.known_list_path));
  ASSIGN_OR_RETURN(const WorkerConfig worker_config, SelectWorkerConfig(options.device_options));
  outcome.device_description = DescribeDevice(worker_config.device->identity);
  if (!worker_config.IsCpuDevice() && options.device_options.driver_selector.empty() &&
      options.device_options.device_selector.empty()) {
    return absl::FailedPreconditionError(
        std::format("no CPU device found. A run can crash a GPU and its host, so {} must be "
                    "selected explicitly with --driver or --device",
                    DescribeDevice(worker_config.device->identity)));
  }
  const bool are_sources_named = !options.targets.empty() || !options.profiles.empty();
  ASSIGN_OR_RETURN(
      const std::vector<std::string> untested_lines,
      RemoveUnsupportedSources(worker_config.device->model.capabilities, are_sources_named, job));
  RETURN_IF_ERROR(RestrictCampaignJob(selection, worker_config.device->model, job));
  const std::string command = DescribeCampaignJob(job) + FormatSelectionOptions(selection);
  ASSIGN_OR_RETURN(const std::optional<WorkerConfig> baseline_config,
                   SelectBaselineConfig(options, worker_config));
  ASSIGN_OR_RETURN(
      const OutputDirectory output_directory,
      OutputDirectory::OpenLockedDirectory(options.output_path.empty() ? kDefaultOutputDirectory
                                                                       : options.output_path));
  const RunRecord run_record = {
      .command = command,
      .start_time = absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::Now(), absl::UTCTimeZone()),
      .seed = options.seed.value_or(std::random_device()()),
      .job_count = job.targets.empty() ? 1 : GetJobCount(options, worker_config)};
  ASSIGN_OR_RETURN(CampaignResults previous_results,
                   LoadResultsForResume(output_directory, worker_config, run_record));
  DeferExcludedFailures(selection, previous_results);
  const size_t run_number = previous_results.summary.runs.size();
  PrintLine(absl::StrCat(
      "clobber ", command, " on ", DescribeDevice(worker_config.device->identity), "\n",
      FormatCount(run_record.job_count, "worker"), ", seed ", run_record.seed, ", ",
      run_number > 1 ? "resuming in " : "results in ", output_directory.GetPath().string()));
  for (const std::string& line : untested_lines) PrintLine(line);

  // Reserves up to 500 ms for stopping the workers and writing the results.
  const absl::Time end_time =
      start_time + options.time_limit - std::min(absl::Milliseconds(500), options.time_limit / 20);
  const absl::Time deadline =
      end_time - options.time_limit * (baseline_config ? kBaselineTimeFraction : 0);
  CampaignState campaign_state(output_directory, std::move(previous_results), known_list,
                               worker_config, start_time, deadline);
  RETURN_IF_ERROR(campaign_state.WriteCheckpoint());
  job.corpus_directory = output_directory.GetPath() / kCorpusDirectory;
  job.memory_budget = options.memory_budget.value_or(GetDefaultMemoryBudget(worker_config));
  job.use_short_launches = !worker_config.IsCpuDevice();
  job.has_spare_core = 2 * run_record.job_count <= CountUsableCores();
  std::vector<absl::Status> stall_statuses(run_record.job_count);
  std::vector<std::vector<std::string>> checked_sources_by_slot(run_record.job_count);
  std::vector<std::future<absl::Status>> slot_futures;
  for (int slot_index = 0; slot_index < run_record.job_count; ++slot_index) {
    job.seed = DeriveSlotSeed(run_record.seed, run_number, slot_index);
    if (!worker_config.IsCpuDevice())
      job.journal_file = GetJournalPath(output_directory, slot_index);
    slot_futures.push_back(std::async(std::launch::async, [&, job, slot_index] {
      WorkerSlot slot(worker_config, job, deadline, campaign_state, output_directory.GetPath());
      absl::Status status = slot.RunUntilDeadline();
      stall_statuses[slot_index] = slot.GetStallReporter().RequireNoStoppedSource();
      checked_sources_by_slot[slot_index] = slot.GetStallReporter().GetCheckedSources();
      if (!status.ok()) campaign_state.RequestStop();
      return status;
    }));
  }
  absl::Status status =
      MonitorWorkerSlots(slot_futures, campaign_state, start_time, options.time_limit);
  PrintLine(FormatProgressLine(campaign_state.GetProgressStats(), GetMonotonicTime() - start_time,
                               options.time_limit));

  std::optional<ScenarioRunner> baseline_runner;
  if (baseline_config && status.ok()) baseline_runner.emplace(*baseline_config, end_time);
  for (const std::vector<std::string>& checked_sources : checked_sources_by_slot)
    outcome.checked_sources.insert(checked_sources.begin(), checked_sources.end());
  const CampaignResults results = campaign_state.GetResults();
  PrintCampaignSummary(results);
  status.Update(RankCampaignResults(results, known_list, worker_config.device->model,
                                    baseline_runner, outcome.ranked_results));
  PrintLine(FormatRankedTable(outcome.ranked_results,
                              {output_directory.GetPath(), options.min_failing_severity,
                               FormatDeviceArguments(options.device_options)}));
  const size_t new_failure_count =
      CountGateFailures(outcome.ranked_results, options.min_failing_severity);
  // The predicate of a new finding may stop a target, and the finding is then the result.
  if (new_failure_count == 0) {
    for (const absl::Status& stall_status : stall_statuses) status.Update(stall_status);
    if (status.ok())
      status = RequireCheckedSources(job, are_sources_named, checked_sources_by_slot);
  }
  status.Update(campaign_state.WriteCheckpoint(!status.ok()      ? status.message()
                                               : IsInterrupted() ? kInterruptedEndReason
                                                                 : kFinishedEndReason));
  RETURN_IF_ERROR(status);
  return GetCampaignExitStatus(new_failure_count, campaign_state.GetProgressStats().counts);
}

absl::StatusOr<ExitStatus> RunCampaignCommand(const CommandOptions& options,
                                              const CampaignJob& job) {
  CampaignOutcome outcome = {.sources = GetSourceNames(job)};
  if (options.junit_path.empty()) return RunCampaign(options, job, outcome);
  const auto write_junit_file = [&](const absl::Status& status) {
    return WriteOutput(
        options.junit_path,
        FormatJUnitXml(MakeCampaignCases(outcome, options.min_failing_severity, status),
                       outcome.device_description));
  };
  // Detects a bad path before the run, and leaves no earlier result if the run is killed. A pipe
  // must receive only one document.
  const std::filesystem::file_status file_status = symlink_status(options.junit_path);
  if (!is_other(file_status) && !is_symlink(file_status))
    RETURN_IF_ERROR(write_junit_file(absl::AbortedError("the run is in progress, or was killed")));
  const absl::StatusOr<ExitStatus> exit_status = RunCampaign(options, job, outcome);
  const absl::Status write_status = write_junit_file(exit_status.status());
  return exit_status.ok() && !write_status.ok() ? write_status : exit_status;
}

}  // namespace

absl::StatusOr<ExitStatus> ExecuteFuzzCommand(const CommandOptions& options) {
  CampaignJob job = {.targets = SelectEnumValues(options.targets)};
  job.initial_corpus_directory =
      options.corpus_directory.empty() ? GetBundledCorpusPath() : options.corpus_directory;
  return RunCampaignCommand(options, job);
}

absl::StatusOr<ExitStatus> ExecuteStressCommand(const CommandOptions& options) {
  const CampaignJob job = {
      .profiles = SelectEnumValues(options.profiles),
      .thread_count = options.thread_count.value_or(std::clamp(CountUsableCores(), 4, 16))};
  return RunCampaignCommand(options, job);
}

}  // namespace clobber
