// `clobber merge`.
#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/console.h"
#include "base/format.h"
#include "base/status.h"
#include "campaign/report/ranked_table.h"
#include "campaign/run/result_listing.h"
#include "campaign/store/minimize_corpus.h"
#include "campaign/store/output_directory.h"
#include "campaign/store/user_files.h"
#include "scenario/text.h"
#include "tools/commands/common.h"
#include "tools/commands/exit_on_interrupt.h"
#include "triage/known.h"

namespace clobber {
namespace {

// Maximum number of pending failures with the same provisional title, over all merged runs.
constexpr int kMaxMergedPendingPerTitle = 4;

// Returns the number of files kept and the number of input files.
absl::StatusOr<std::pair<size_t, size_t>> MergeCorpus(const std::vector<Path>& run_directories,
                                                      const Path& destination_directory) {
  std::vector<Path> files;
  for (const Path& run_directory : run_directories) {
    std::ranges::copy_if(
        CollectScenarioFiles({run_directory / kCorpusDirectory}).value_or(std::vector<Path>()),
        std::back_inserter(files), [](const Path& file) { return is_regular_file(file); });
  }
  ASSIGN_OR_RETURN(const std::vector<Path> selected_files, [&files] {
    const ScopedExitOnInterrupt exit_on_interrupt;
    return MinimizeCorpus(files);
  }());
  for (size_t i = 0; i < selected_files.size(); ++i) {
    Path file_name = selected_files[i].filename();
    if (IsExistingPath(destination_directory / file_name))
      file_name = absl::StrCat(i, "-", file_name.string());
    ASSIGN_OR_RETURN(const std::string scenario_text,
                     ReadFile(selected_files[i], kMaxScenarioBytes));
    RETURN_IF_ERROR(WriteFile(destination_directory / file_name, scenario_text));
  }
  return std::pair(selected_files.size(), files.size());
}

// Saves the smallest of `pending_failures` for each title, and removes the others from the vector.
absl::Status SavePendingFailures(const OutputDirectory& output_directory,
                                 std::vector<StoredPendingFailure>& pending_failures) {
  std::ranges::sort(pending_failures, {}, [](const StoredPendingFailure& pending_failure) {
    return pending_failure.scenario_text.size();
  });
  std::vector<StoredPendingFailure> retained_failures;
  std::vector<std::vector<Path>> source_directories;  // parallel to `retained_failures`
  std::map<std::pair<std::string, PendingState>, std::vector<size_t>> indices_by_group;
  for (StoredPendingFailure& pending_failure : pending_failures) {
    std::vector<size_t>& group_indices =
        indices_by_group[{pending_failure.record.title, pending_failure.record.state}];
    if (group_indices.size() < kMaxMergedPendingPerTitle ||
        pending_failure.record.state == PendingState::kHeld) {
      group_indices.push_back(retained_failures.size());
      source_directories.push_back({std::exchange(pending_failure.directory, {})});
      retained_failures.push_back(std::move(pending_failure));
    } else {
      retained_failures[group_indices.front()].record.hit_count += pending_failure.record.hit_count;
      source_directories[group_indices.front()].push_back(pending_failure.directory);
    }
  }
  pending_failures = std::move(retained_failures);
  for (size_t i = 0; i < pending_failures.size(); ++i) {
    RETURN_IF_ERROR(output_directory.SaveFailure(pending_failures[i]));
    RETURN_IF_ERROR(CopyUserFiles(source_directories[i], pending_failures[i].directory));
  }
  return absl::OkStatus();
}

absl::Status SaveFindings(const OutputDirectory& output_directory,
                          std::vector<StoredFinding>& findings) {
  for (StoredFinding& finding : findings) {
    std::vector<Path> source_directories = {std::exchange(finding.directory, {})};
    source_directories.append_range(finding.duplicate_directories);
    for (StoredFinding& variant : finding.variants)
      variant.duplicate_directories.insert(variant.duplicate_directories.begin(),
                                           variant.directory);
    RETURN_IF_ERROR(output_directory.SaveFailure(finding));
    RETURN_IF_ERROR(CopyUserFiles(source_directories, finding.directory));
    for (const StoredFinding& variant : finding.variants)
      RETURN_IF_ERROR(CopyUserFiles(variant.duplicate_directories, variant.directory));
  }
  return absl::OkStatus();
}

absl::Status AddInFlightScenarios(const std::vector<Path>& run_directories,
                                  CampaignResults& results) {
  std::set<Path> visited_directories;
  for (const Path& run_directory : run_directories) {
    if (!visited_directories.insert(canonical(run_directory)).second) continue;
    ASSIGN_OR_RETURN(const std::vector<StoredPendingFailure> held_failures,
                     ReadInFlightScenarios(run_directory));
    results.pending_failures.append_range(held_failures);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ExitStatus> ExecuteMergeCommand(const CommandOptions& options) {
  ASSIGN_OR_RETURN(const KnownList known_list, LoadKnownList(options.known_list_path));
  ASSIGN_OR_RETURN(CampaignResults results, ReadMergedResults(options.input_paths));
  RETURN_IF_ERROR(AddInFlightScenarios(options.input_paths, results));
  if (!ListDirectory(options.output_path).empty()) {
    return PrefixErrorWithPath(
        options.output_path,
        absl::AlreadyExistsError(
            "--out directory is not empty; expected a new or empty directory"));
  }
  ASSIGN_OR_RETURN(const OutputDirectory output_directory,
                   OutputDirectory::OpenLockedDirectory(options.output_path));
  RETURN_IF_ERROR(SaveFindings(output_directory, results.findings));
  RETURN_IF_ERROR(SaveFindings(output_directory, results.warnings));
  RETURN_IF_ERROR(SavePendingFailures(output_directory, results.pending_failures));
  ASSIGN_OR_RETURN(const auto corpus_file_counts,
                   MergeCorpus(options.input_paths, output_directory.GetPath() / kCorpusDirectory));
  // The summary is written last, so that an interrupted merge is not mistaken for a complete one.
  RETURN_IF_ERROR(output_directory.SaveSummary(results));
  PrintLine(absl::StrCat("Merged ", FormatCount(results.summary.runs.size(), "run"),
                         "; the minimized corpus has ", corpus_file_counts.first, " of ",
                         FormatCount(corpus_file_counts.second, "scenario")));
  for (const DeviceIdentity& device : results.summary.devices)
    PrintLine(absl::StrCat("  on ", DescribeDevice(device), ", build ", device.build_id));
  std::optional<ScenarioRunner> no_baseline;
  PrintCampaignSummary(results);
  std::vector<RankedResult> ranked_results;
  RETURN_IF_ERROR(RankCampaignResults(results, known_list, DeviceModel::GetUnboundedModel(),
                                      no_baseline, ranked_results));
  PrintLine(FormatRankedTable(ranked_results, {options.output_path, options.min_failing_severity}));
  if (const std::vector<std::string>& errors = results.summary.errors; !errors.empty()) {
    return absl::FailedPreconditionError(
        std::format("the merged results are incomplete, because {} ended in an error:\n{}",
                    FormatCount(errors.size(), "run"), IndentLines(absl::StrJoin(errors, "\n"))));
  }
  return GetCampaignExitStatus(CountGateFailures(ranked_results, options.min_failing_severity),
                               results.summary.counts);
}

}  // namespace clobber
