// `clobber known` and `clobber recheck`.
#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/console.h"
#include "base/format.h"
#include "base/status.h"
#include "campaign/run/recheck.h"
#include "campaign/store/ranking.h"
#include "campaign/store/results.h"
#include "campaign/store/variants.h"
#include "scenario/scenario_file.h"
#include "scenario/text.h"
#include "tools/commands/common.h"
#include "triage/known.h"
#include "triage/known_editor.h"

namespace clobber {
namespace {

struct RecheckInputs {
  std::vector<StoredFinding> findings;
  std::vector<StoredPendingFailure> pending_failures;
  std::vector<StoredPendingFailure> held_failures;  // not named in the command, so not replayed
};

// `input_path` is an output directory, or the directory or scenario file of a finding or a pending
// failure.
absl::Status AddRecheckInput(const Path& input_path, RecheckInputs& inputs) {
  const Path scenario_file = IsDirectory(input_path) ? input_path / kScenarioFile : input_path;
  ASSIGN_OR_RETURN(const auto finding, ReadFindingForScenario(scenario_file));
  ASSIGN_OR_RETURN(const auto named_failure, ReadPendingFailureForScenario(scenario_file));
  if (finding) inputs.findings.push_back(*finding);
  if (named_failure) inputs.pending_failures.push_back(*named_failure);
  if (finding || named_failure) return absl::OkStatus();
  ASSIGN_OR_RETURN(CampaignResults results, ReadResults(input_path));
  ASSIGN_OR_RETURN(const auto in_flight_scenarios, ReadInFlightScenarios(input_path));
  inputs.held_failures.append_range(in_flight_scenarios);
  std::ranges::move(results.findings, std::back_inserter(inputs.findings));
  std::erase_if(results.pending_failures, IsPendingWarning);
  for (StoredPendingFailure& pending_failure : results.pending_failures) {
    (pending_failure.record.state == PendingState::kHeld ? inputs.held_failures
                                                         : inputs.pending_failures)
        .push_back(std::move(pending_failure));
  }
  return absl::OkStatus();
}

absl::StatusOr<RecheckInputs> LoadRecheckInputs(const std::vector<Path>& input_paths) {
  RecheckInputs inputs;
  for (const Path& input_path : input_paths) RETURN_IF_ERROR(AddRecheckInput(input_path, inputs));
  if (inputs.findings.empty() && inputs.pending_failures.empty() && inputs.held_failures.empty())
    return absl::NotFoundError(std::format(
        "recheck: no finding or pending failure in {}; expected at least 1",
        absl::StrJoin(input_paths, ", ",
                      [](std::string* text, const Path& path) { *text += path.string(); })));
  for (const StoredFinding& finding : inputs.findings) {
    RETURN_IF_ERROR(ReadScenarioFile(finding.directory / kScenarioFile).status());
  }
  SortBySeverity(inputs.findings);
  SortBySeverity(inputs.pending_failures);
  return inputs;
}

absl::StatusOr<RecheckStatus> RecheckFailures(const RecheckInputs& inputs,
                                              const CommandOptions& options) {
  const absl::Time deadline = GetMonotonicTime() + options.time_limit;
  ASSIGN_OR_RETURN(const WorkerConfig worker_config, SelectWorkerConfig(options.device_options));
  PrintLine("Rechecking on " + DescribeDevice(worker_config.device->identity));
  ScenarioRunner runner(worker_config, deadline);
  // If the driver fails the probe, its failures on `inputs` are meaningless.
  RETURN_IF_ERROR(runner.ProbeDevice());
  std::map<RecheckStatus, size_t> counts_by_status;
  const auto report_result = [&counts_by_status](const auto& stored_failure,
                                                 const RecheckResult& result) {
    PrintLine(absl::StrFormat("%s: %s\n%s", GetEnumName(result.status), stored_failure.record.title,
                              IndentLines(result.reason)));
    ++counts_by_status[result.status];
  };
  const auto recheck_all = [&](const auto& stored_failures) -> absl::Status {
    for (const auto& stored_failure : stored_failures) {
      ASSIGN_OR_RETURN(const RecheckResult result, RecheckFailure(stored_failure, runner));
      report_result(stored_failure, result);
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(recheck_all(inputs.findings));
  RETURN_IF_ERROR(recheck_all(inputs.pending_failures));
  for (const StoredPendingFailure& held_failure : inputs.held_failures) {
    report_result(held_failure,
                  {.reason = std::format(
                       "held, because it may crash the machine; to replay it: clobber {} {}",
                       IsDirectory(held_failure.directory) ? "recheck" : "run",
                       held_failure.directory.string())});
  }
  PrintLine(absl::StrJoin(counts_by_status, ", ", [](std::string* text, const auto& status_count) {
    absl::StrAppend(text, status_count.second, " ", GetEnumName(status_count.first));
  }));
  return counts_by_status.rbegin()->first;
}

}  // namespace

absl::StatusOr<ExitStatus> ExecuteKnownCommand(const CommandOptions& options) {
  ASSIGN_OR_RETURN(CampaignResults results, ReadMergedResults(options.input_paths));
  std::erase_if(results.pending_failures, IsPendingWarning);
  ASSIGN_OR_RETURN(const std::string initial_text,
                   ReadKnownListToUpdate(options.output_path, options.known_list_path));
  ASSIGN_OR_RETURN(const KnownList known_list, ParseKnownList(initial_text));
  std::string new_entries;
  for (const StoredFinding& finding : results.findings) {
    for (const StoredFinding* part : ListWithVariants(finding)) {
      const FindingRecord& record = part->record;
      if (known_list.HasBug(GetTitledFailure(record.title, record.failure))) continue;
      ASSIGN_OR_RETURN(const KnownEntry entry, MakeKnownEntry(*part));
      absl::StrAppend(
          &new_entries, "\n",
          part == &finding ? "" : "# A variant of " + SanitizeLine(finding.record.title) + "\n",
          PrintKnownEntry(entry));
    }
  }
  RETURN_IF_ERROR(
      WriteOutput(options.output_path,
                  AppendToKnownList(initial_text, FormatKnownListHeader(results.summary.devices),
                                    new_entries)));
  if (!results.pending_failures.empty()) {
    PrintWarning(
        std::format("omitted {} in pending/; resume the run with the same --out to reduce them",
                    FormatCount(results.pending_failures.size(), "untriaged failure")));
  }
  return ExitStatus::kSuccess;
}

absl::StatusOr<ExitStatus> ExecuteRecheckCommand(const CommandOptions& options) {
  ASSIGN_OR_RETURN(const RecheckInputs inputs, LoadRecheckInputs(options.input_paths));
  const absl::StatusOr<RecheckStatus> worst_status = RecheckFailures(inputs, options);
  if (IsInterrupted()) return absl::CancelledError();
  if (!worst_status.ok()) PrintWarning(worst_status.status().message());
  if (worst_status.ok() && *worst_status == RecheckStatus::kFixed) return ExitStatus::kSuccess;
  if (worst_status.ok() && *worst_status == RecheckStatus::kFailing) return ExitStatus::kNewFailure;
  return options.use_bisect_statuses ? ExitStatus::kBisectSkip : ExitStatus::kError;
}

}  // namespace clobber
