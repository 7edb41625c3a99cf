#include "campaign/run/stall_reporter.h"

#include <algorithm>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "base/console.h"
#include "base/format.h"
#include "base/status.h"

namespace clobber {

absl::Status StallReporter::SampleWorker(WorkerSharedMemory& shared_memory,
                                         absl::Duration elapsed_time) {
  ProgressDelta delta = {.elapsed_time = elapsed_time};
  for (size_t i = 0; i < source_names_.size(); ++i) {
    AttemptCounts& counts = shared_memory.attempt_counts[i];
    const ProgressDelta::SourceDelta source_delta = {counts.checked_count.exchange(0),
                                                     counts.unchecked_count.exchange(0)};
    if (source_delta.checked_count + source_delta.unchecked_count > 0)
      delta.sources[source_names_[i]] = source_delta;
  }
  for (const StallDetector::Stall& stall : detector_.AddSample(delta)) {
    if (!stall.source.empty()) {
      RETURN_IF_ERROR(PrintStall(DescribeSourceStall(stall), stall.source,
                                 unchecked_scenarios_[stall.source].scenario_text));
      continue;
    }
    const std::string description =
        std::format("a worker has checked nothing for {} s", absl::ToInt64Seconds(stall.duration));
    const std::string source = ReadBoundedString(shared_memory.source_name);
    // The worker is running, so the driver may have corrupted `source`.
    if (shared_memory.IsExecutingInDriver() && std::ranges::contains(source_names_, source)) {
      RETURN_IF_ERROR(PrintStall(std::format("{}: a scenario of `{}` is in {}", description, source,
                                             ReadBoundedString(shared_memory.progress.call_name)),
                                 source,
                                 std::string(shared_memory.recent_scenarios.GetNewestScenario())));
    } else {
      PrintWarning(description + ": it is generating a scenario, or running it on the model");
    }
  }
  return absl::OkStatus();
}

void StallReporter::RecordReport(const ReportMessage& report) {
  for (const UncheckedScenario& scenario : report.unchecked_scenarios)
    unchecked_scenarios_[scenario.source] = scenario;
}

void StallReporter::RecordDriverFailure(const std::string& source) {
  ProgressDelta delta;
  delta.sources[source].checked_count = 1;
  detector_.AddSample(delta);
}

absl::Status StallReporter::RequireNoStoppedSource() const {
  const std::vector<StallDetector::Stall> stalls = detector_.GetStoppedSources();
  if (stalls.empty()) return absl::OkStatus();
  std::string message = "checking stopped before the end of the run";
  for (const StallDetector::Stall& stall : stalls)
    absl::StrAppend(&message, "\n  ", DescribeSourceStall(stall));
  return absl::FailedPreconditionError(message);
}

std::vector<std::string> StallReporter::GetCheckedSources() const {
  std::vector<std::string> checked_sources = source_names_;
  std::erase_if(checked_sources,
                [this](const std::string& source) { return !detector_.HasCheckedSource(source); });
  return checked_sources;
}

std::string StallReporter::DescribeSourceStall(const StallDetector::Stall& stall) const {
  const auto entry = unchecked_scenarios_.find(stall.source);
  const bool has_reason = entry != unchecked_scenarios_.end() && !entry->second.reason.empty();
  return std::format("`{}` has checked nothing in {} attempts over {} s{}", stall.source,
                     stall.unchecked_count, absl::ToInt64Seconds(stall.duration),
                     has_reason ? " (" + entry->second.reason + ")" : "");
}

absl::Status StallReporter::PrintStall(const std::string& description, const std::string& source,
                                       absl::string_view scenario_text) const {
  if (scenario_text.empty()) {
    PrintWarning(description);
    return absl::OkStatus();
  }
  static std::mutex mutex;  // all slots write to `stalled_directory_`
  const std::lock_guard lock(mutex);
  const Path scenario_path = stalled_directory_ / (source + ".clob");
  RETURN_IF_ERROR(CreateDirectories(stalled_directory_));
  RETURN_IF_ERROR(WriteFile(scenario_path, scenario_text));
  PrintWarning(std::format("{}; scenario saved as {}", description, scenario_path.string()));
  return absl::OkStatus();
}

}  // namespace clobber
