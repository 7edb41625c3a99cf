#include "campaign/store/results.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/format.h"
#include "base/json.h"
#include "base/status.h"
#include "base/system.h"
#include "campaign/store/ranking.h"
#include "campaign/store/variants.h"
#include "scenario/text.h"

namespace clobber {
namespace {

constexpr size_t kMaxRecordBytes = size_t{256} << 20;

template <class Record>
absl::StatusOr<Record> ReadJsonFile(const Path& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file, kMaxRecordBytes));
  absl::StatusOr<Record> record = ParseJson<Record>(text);
  if (!record.ok()) return PrefixErrorWithPath(file, record.status());
  if constexpr (requires { record->format_version; }) {
    if (record->format_version != kRecordFormat) {
      return PrefixErrorWithPath(
          file, absl::InvalidArgumentError(std::format("format={} is not supported; expected {}",
                                                       record->format_version, kRecordFormat)));
    }
  }
  return record;
}

absl::StatusOr<StoredFinding> ReadFindingFiles(const Path& directory, const char* record_file) {
  StoredFinding finding = {.directory = directory};
  ASSIGN_OR_RETURN(finding.record, ReadJsonFile<FindingRecord>(directory / record_file));
  ASSIGN_OR_RETURN(finding.scenario_text, ReadFile(directory / kScenarioFile, kMaxScenarioBytes));
  finding.reproducer_source = ReadFile(directory / kReproducerFile, kMaxRecordBytes).value_or("");
  AssignSeverity(finding);
  return finding;
}

absl::StatusOr<StoredFinding> ReadVariant(const Path& directory) {
  ASSIGN_OR_RETURN(StoredFinding variant, ReadFindingFiles(directory, kVariantFile));
  variant.record.variants.clear();
  return variant;
}

absl::StatusOr<StoredPendingFailure> ReadPendingFailure(const Path& directory) {
  StoredPendingFailure pending_failure = {.directory = directory};
  ASSIGN_OR_RETURN(pending_failure.record, ReadJsonFile<PendingRecord>(directory / kPendingFile));
  ASSIGN_OR_RETURN(pending_failure.scenario_text,
                   ReadFile(directory / kScenarioFile, kMaxScenarioBytes));
  if (IsExistingPath(directory / kHistoryFile)) {
    ASSIGN_OR_RETURN(pending_failure.history,
                     ReadJsonFile<std::vector<std::string>>(directory / kHistoryFile));
  }
  return pending_failure;
}

template <class StoredFailure>
absl::StatusOr<std::vector<StoredFailure>> ReadSubdirectories(
    const Path& parent_directory, absl::StatusOr<StoredFailure> (*read_directory)(const Path&)) {
  std::vector<StoredFailure> stored_failures;
  for (const Path& directory : ListDirectory(parent_directory)) {
    absl::StatusOr<StoredFailure> stored_failure = read_directory(directory);
    if (!IsDirectory(directory)) continue;  // an unrelated file, or removed concurrently by a run
    RETURN_IF_ERROR(stored_failure.status());
    stored_failures.push_back(*std::move(stored_failure));
  }
  return stored_failures;
}

// The variants are the subdirectories of variants/. finding.json gives only their order and
// reasons.
absl::StatusOr<StoredFinding> ReadFinding(const Path& directory) {
  ASSIGN_OR_RETURN(StoredFinding finding, ReadFindingFiles(directory, kFindingFile));
  ASSIGN_OR_RETURN(finding.variants,
                   ReadSubdirectories(directory / kVariantsDirectory, ReadVariant));
  const std::vector<VariantLink> links = std::exchange(finding.record.variants, {});
  const auto find_link = [&links](const StoredFinding& variant) {
    return std::ranges::find(links, variant.record.title, &VariantLink::title);
  };
  std::ranges::stable_sort(finding.variants, {}, find_link);
  for (const StoredFinding& variant : finding.variants) {
    const auto link = find_link(variant);
    finding.record.variants.push_back({variant.record.title,
                                       link == links.end() ? "" : link->reason,
                                       GetVariantScenarioPath(variant)});
  }
  return finding;
}

template <class StoredFailure>
absl::StatusOr<std::optional<StoredFailure>> ReadEnclosingRecord(
    const Path& scenario_file, const char* record_file,
    absl::StatusOr<StoredFailure> (*read_directory)(const Path&)) {
  const Path directory = scenario_file.parent_path();
  if (scenario_file.filename() != kScenarioFile || !IsExistingPath(directory / record_file))
    return std::nullopt;
  return read_directory(directory);
}

void SortFindingsByRank(std::vector<StoredFinding>& findings) {
  std::ranges::sort(findings, {}, [](const StoredFinding& finding) {
    return std::tie(finding.record.origin.first_seen_seconds, finding.record.title);
  });
  SortBySeverity(findings);
}

std::vector<Path> ListJournalFiles(const Path& directory) {
  std::vector<Path> files = ListDirectory(directory);
  std::erase_if(files, [](const Path& file) {
    return !file.filename().string().starts_with(kJournalPrefix);
  });
  return files;
}

void AddDevice(const DeviceIdentity& device, std::vector<DeviceIdentity>& devices) {
  const auto is_same_device = [&device](const DeviceIdentity& listed_device) {
    return IsSameDriverAndDevice(device, listed_device);
  };
  if (!is_same_device(DeviceIdentity()) && std::ranges::none_of(devices, is_same_device))
    devices.push_back(device);
}

// Completes `results.summary`, which may be missing or from a release without these members.
void CollectDevicesAndErrors(CampaignResults& results) {
  CampaignSummary& summary = results.summary;
  AddDevice(summary.machine.device, summary.devices);
  for (const StoredFinding& finding : results.findings)
    AddDevice(finding.record.machine.device, summary.devices);
  for (const StoredFinding& warning : results.warnings)
    AddDevice(warning.record.machine.device, summary.devices);
  for (const DeviceIdentity& device : results.coverage.devices) AddDevice(device, summary.devices);
  if (summary.runs.empty()) {
    if (!summary.devices.empty()) summary.machine.device = summary.devices.front();
    return;
  }
  std::string error = summary.runs.back().end_reason;
  if (error == kFinishedEndReason || error == kInterruptedEndReason) {
    const bool is_empty_run = summary.counts[Counter::kScenarios] == 0 &&
                              results.findings.empty() && results.pending_failures.empty();
    error = is_empty_run ? "nothing was checked: 0 scenarios completed" : "";
  }
  if (!error.empty() && !std::ranges::contains(summary.errors, error))
    summary.errors.push_back(std::move(error));
}

void MergeRunResults(CampaignResults run_results, CampaignResults& merged_results) {
  CampaignSummary& merged_summary = merged_results.summary;
  for (ProgressSample sample : run_results.summary.progress) {
    // Offsets the samples so that the runs are plotted consecutively.
    sample.seconds += merged_summary.seconds;
    sample.command_count += merged_summary.counts[Counter::kCommands];
    sample.feature_count =
        std::max<uint64_t>(sample.feature_count, merged_results.coverage.features.size());
    sample.finding_count = std::max<uint64_t>(sample.finding_count, merged_results.findings.size());
    merged_summary.progress.push_back(sample);
  }
  if (merged_summary.devices.empty()) merged_summary.machine = run_results.summary.machine;
  for (const DeviceIdentity& device : run_results.summary.devices)
    AddDevice(device, merged_summary.devices);
  absl::c_move(run_results.summary.errors, std::back_inserter(merged_summary.errors));
  merged_summary.seconds += run_results.summary.seconds;
  merged_summary.fuzz_seconds += run_results.summary.fuzz_seconds;
  merged_summary.counts += run_results.summary.counts;
  for (const auto& [name, value] : run_results.summary.measures)
    UpdateMeasureMaximum(name, value, merged_summary);
  absl::c_move(run_results.summary.runs, std::back_inserter(merged_summary.runs));
  merged_results.coverage.features.merge(run_results.coverage.features);
  merged_results.coverage.kernel_fingerprints.merge(run_results.coverage.kernel_fingerprints);
  for (StoredFinding& finding : run_results.findings)
    MergeFinding(std::move(finding), merged_results);
  for (const KnownBugRecord& record : run_results.summary.known_bugs)
    MergeKnownBugRecord(record, merged_summary.known_bugs);
  for (StoredFinding& warning : run_results.warnings)
    AddFinding(std::move(warning), merged_results);
  absl::c_move(run_results.pending_failures, std::back_inserter(merged_results.pending_failures));
  if (!merged_summary.progress.empty()) {
    merged_summary.progress.back().feature_count = merged_results.coverage.features.size();
    merged_summary.progress.back().finding_count = merged_results.findings.size();
  }
}

}  // namespace

bool IsOutputDirectory(const Path& directory) {
  return IsExistingPath(directory / kSummaryFile) || IsExistingPath(directory / kCoverageFile) ||
         !ListDirectory(directory / kFindingsDirectory).empty() ||
         !ListDirectory(directory / kWarningsDirectory).empty() ||
         !ListDirectory(directory / kPendingDirectory).empty() ||
         !ListJournalFiles(directory).empty();
}

absl::StatusOr<CampaignResults> ReadResults(const Path& directory) {
  if (!IsOutputDirectory(directory)) {
    return PrefixErrorWithPath(
        directory, absl::NotFoundError(std::format(
                       "no {} found; expected the --out directory of a run", kSummaryFile)));
  }
  CampaignResults results;
  if (IsExistingPath(directory / kSummaryFile)) {
    ASSIGN_OR_RETURN(results.summary, ReadJsonFile<CampaignSummary>(directory / kSummaryFile));
  }
  if (IsExistingPath(directory / kCoverageFile)) {
    ASSIGN_OR_RETURN(results.coverage, ReadJsonFile<Coverage>(directory / kCoverageFile));
  }
  ASSIGN_OR_RETURN(results.findings,
                   ReadSubdirectories(directory / kFindingsDirectory, ReadFinding));
  ASSIGN_OR_RETURN(results.warnings,
                   ReadSubdirectories(directory / kWarningsDirectory, ReadFinding));
  ASSIGN_OR_RETURN(results.pending_failures,
                   ReadSubdirectories(directory / kPendingDirectory, ReadPendingFailure));
  SortFindingsByRank(results.findings);
  SortFindingsByRank(results.warnings);
  SortBySeverity(results.pending_failures);
  CollectDevicesAndErrors(results);
  return results;
}

absl::StatusOr<CampaignResults> ReadMergedResults(const std::vector<Path>& directories) {
  CampaignResults merged_results;
  std::set<Path> visited_directories;
  for (const Path& directory : directories) {
    ASSIGN_OR_RETURN(CampaignResults run_results, ReadResults(directory));
    if (visited_directories.insert(canonical(directory)).second)
      MergeRunResults(std::move(run_results), merged_results);
  }
  SortFindingsByRank(merged_results.findings);
  SortFindingsByRank(merged_results.warnings);
  SortBySeverity(merged_results.pending_failures);
  return merged_results;
}

absl::StatusOr<std::vector<StoredPendingFailure>> ReadInFlightScenarios(const Path& directory) {
  std::vector<StoredPendingFailure> held_failures;
  for (const Path& journal_file : ListJournalFiles(directory)) {
    ASSIGN_OR_RETURN(std::string scenario_text, ReadFile(journal_file, kMaxScenarioBytes));
    held_failures.push_back(
        {.directory = journal_file,
         .record = {.title = "crash: in flight when the machine or the run was cut off",
                    .state = PendingState::kHeld,
                    .failure = {.kind = FailureKind::kCrash}},
         .scenario_text = std::move(scenario_text)});
  }
  return held_failures;
}

bool IsSameDriverAndDevice(const DeviceIdentity& a, const DeviceIdentity& b) {
  return std::tie(a.platform, a.name, a.driver_version, a.build_id) ==
         std::tie(b.platform, b.name, b.driver_version, b.build_id);
}

absl::StatusOr<std::optional<StoredFinding>> ReadFindingForScenario(const Path& scenario_file) {
  if (IsExistingPath(scenario_file.parent_path() / kVariantFile))
    return ReadEnclosingRecord(scenario_file, kVariantFile, ReadVariant);
  return ReadEnclosingRecord(scenario_file, kFindingFile, ReadFinding);
}

absl::StatusOr<std::optional<StoredPendingFailure>> ReadPendingFailureForScenario(
    const Path& scenario_file) {
  return ReadEnclosingRecord(scenario_file, kPendingFile, ReadPendingFailure);
}

void UpdateMeasureMaximum(const std::string& measure_name, double value, CampaignSummary& summary) {
  double& max_value = summary.measures.emplace(measure_name, value).first->second;
  max_value = std::max(max_value, value);
}

double GetFailureRatePerRound(const ReproductionStats& reproduction) {
  return static_cast<double>(reproduction.reproduced_count) /
         std::max(1, reproduction.attempt_count) / std::max(1, reproduction.round_count);
}

bool IsAlwaysReproduced(const ReproductionStats& reproduction) {
  return GetFailureRatePerRound(reproduction) == 1;
}

}  // namespace clobber
