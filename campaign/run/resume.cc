#include "campaign/run/resume.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/console.h"
#include "base/format.h"
#include "base/status.h"
#include "campaign/run/investigate.h"
#include "campaign/store/issue_text.h"
#include "campaign/supervisor/devices.h"

namespace clobber {
namespace {

absl::Status RequireSameDriver(const CampaignResults& results,
                               const DeviceIdentity& current_device) {
  constexpr char kRecheckHint[] =
      "Use a different --out. `clobber recheck` reports which stored findings still fail.";
  for (const DeviceIdentity& stored_device : results.summary.devices) {
    if (IsSameDriverAndDevice(stored_device, current_device)) continue;
    return absl::FailedPreconditionError(
        std::format("output directory contains results from another driver or device\n  stored:  "
                    "{}, build {}\n  current: {}, build {}\n{}",
                    DescribeDevice(stored_device), stored_device.build_id,
                    DescribeDevice(current_device), current_device.build_id, kRecheckHint));
  }
  if (results.summary.devices.empty() &&
      (!results.pending_failures.empty() || !results.coverage.features.empty())) {
    return absl::FailedPreconditionError(std::format(
        "output directory contains results, but no {} or other file that names their driver\n{}",
        kSummaryFile, kRecheckHint));
  }
  return absl::OkStatus();
}

absl::Status ImportJournalsAsHeld(const OutputDirectory& output_directory,
                                  CampaignResults& results) {
  ASSIGN_OR_RETURN(std::vector<StoredPendingFailure> held_failures,
                   ReadInFlightScenarios(output_directory.GetPath()));
  for (StoredPendingFailure& pending_failure : held_failures) {
    const Path journal_path = std::exchange(pending_failure.directory, {});
    pending_failure.record.origin.first_seen_seconds = results.summary.seconds;
    RETURN_IF_ERROR(output_directory.SaveFailure(pending_failure));
    RemoveDirectoryTree(journal_path);
    PrintWarning(
        std::format("the previous run terminated while scenario {} was on the device; it is held "
                    "and will not be replayed automatically",
                    pending_failure.directory.string()));
    results.pending_failures.push_back(std::move(pending_failure));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<CampaignResults> LoadResultsForResume(const OutputDirectory& output_directory,
                                                     const WorkerConfig& worker_config,
                                                     RunRecord run_record) {
  CampaignResults results;
  if (IsOutputDirectory(output_directory.GetPath())) {
    ASSIGN_OR_RETURN(results, ReadResults(output_directory.GetPath()));
    const absl::Status driver_check_status =
        RequireSameDriver(results, worker_config.device->identity);
    if (!driver_check_status.ok())
      return PrefixErrorWithPath(output_directory.GetPath(), driver_check_status);
  }
  RETURN_IF_ERROR(ImportJournalsAsHeld(output_directory, results));
  for (StoredFinding& finding : results.findings) {
    if (NeedsIssueFile(finding)) RETURN_IF_ERROR(output_directory.SaveFailure(finding));
  }
  for (StoredPendingFailure& pending_failure : results.pending_failures) {
    // Retries an unreproduced failure in later runs, up to 3 triage slices in total.
    if (pending_failure.record.state == PendingState::kNotReproduced &&
        pending_failure.record.triage_slice_count < 3) {
      pending_failure.record.state = PendingState::kWaiting;
    }
  }
  results.summary.machine = GetMachineInfo(worker_config);
  results.summary.devices = {worker_config.device->identity};
  results.summary.errors.clear();
  results.summary.runs.push_back(std::move(run_record));
  return results;
}

Path GetJournalPath(const OutputDirectory& output_directory, int slot_index) {
  return output_directory.GetPath() / absl::StrCat(kJournalPrefix, slot_index, ".clob");
}

}  // namespace clobber
