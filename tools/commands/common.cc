#include "tools/commands/common.h"

#include <algorithm>
#include <cstdio>
#include <set>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/format.h"
#include "base/status.h"
#include "triage/known_editor.h"

namespace clobber {
namespace {

// libFuzzer's file names end with the SHA-1 of the file contents.
bool IsScenarioFileName(const Path& file) {
  constexpr size_t kSha1HexDigitCount = 40;
  const std::string file_name = file.filename();
  return absl::EndsWithIgnoreCase(file_name, ".clob") ||
         (file_name.size() >= kSha1HexDigitCount &&
          std::all_of(file_name.end() - kSha1HexDigitCount, file_name.end(), absl::ascii_isxdigit));
}

void FindScenarios(const Path& directory, std::set<Path>& visited_directories,
                   std::vector<Path>& files) {
  if (!visited_directories.insert(canonical(directory)).second) return;
  for (const Path& entry : ListDirectory(directory)) {
    if (IsDirectory(entry)) {
      FindScenarios(entry, visited_directories, files);
    } else if (IsScenarioFileName(entry)) {
      files.push_back(entry);
    }
  }
}

}  // namespace

absl::StatusOr<std::vector<Path>> CollectScenarioFiles(const std::vector<Path>& input_paths) {
  std::vector<Path> files;
  for (const Path& input_path : input_paths) {
    const size_t previous_file_count = files.size();
    std::set<Path> visited_directories;
    IsDirectory(input_path) ? FindScenarios(input_path, visited_directories, files)
                            : files.push_back(input_path);
    if (files.size() == previous_file_count) {
      return PrefixErrorWithPath(
          input_path,
          absl::NotFoundError(
              "directory contains no scenario file; expected *.clob or libFuzzer files"));
    }
  }
  std::set<Path> unique_paths;
  std::erase_if(files, [&](const Path& file) {
    return !unique_paths.insert(file.lexically_normal()).second;
  });
  return files;
}

absl::StatusOr<std::optional<WorkerConfig>> SelectBaselineConfig(
    const CommandOptions& options, const WorkerConfig& worker_config) {
  if (options.baseline_driver.empty()) return std::nullopt;
  DeviceOptions baseline_options = options.device_options;
  baseline_options.driver_selector = options.baseline_driver;
  ASSIGN_OR_RETURN(WorkerConfig baseline_config, SelectWorkerConfig(baseline_options));
  if (baseline_config.device->identity.type != worker_config.device->identity.type) {
    return absl::InvalidArgumentError(
        std::format("--baseline device has type {}; expected {}. Select a device with --device",
                    baseline_config.device->identity.type, worker_config.device->identity.type));
  }
  return baseline_config;
}

int GetJobCount(const CommandOptions& options, const WorkerConfig& worker_config) {
  return options.job_count.value_or(worker_config.IsCpuDevice() ? CountUsableCores() : 1);
}

absl::StatusOr<ExitStatus> GetCampaignExitStatus(size_t new_failure_count,
                                                 const CounterValues& counts) {
  if (new_failure_count > 0) return ExitStatus::kNewFailure;
  if (counts[Counter::kScenarios] > 0) return ExitStatus::kSuccess;
  return absl::FailedPreconditionError(
      std::format("nothing was checked: 0 scenarios completed and {} were skipped; --time is too "
                  "short or the device does not support the required features",
                  counts[Counter::kSkipped]));
}

std::string FormatKnownListHeader(const std::vector<DeviceIdentity>& devices) {
  std::string header;
  for (const DeviceIdentity& device : devices)
    absl::StrAppend(&header, "# Known failures of ", SanitizeLine(DescribeDevice(device)), "\n");
  return header;
}

absl::StatusOr<std::string> ReadKnownListToUpdate(const Path& output_file,
                                                  const Path& known_list_path) {
  std::error_code ignored_error;
  const bool is_existing_list = is_regular_file(output_file, ignored_error) &&
                                !equivalent(output_file, "/dev/stdout", ignored_error) &&
                                !equivalent(output_file, "/dev/stderr", ignored_error);
  std::string merged_text;
  for (const Path& file : {is_existing_list ? output_file : Path(), known_list_path}) {
    if (file.empty()) continue;
    ASSIGN_OR_RETURN(const std::string text, ReadFile(file, kMaxKnownListBytes));
    const absl::StatusOr<std::string> result = MergeKnownLists(merged_text, text);
    if (!result.ok()) return PrefixErrorWithPath(file, result.status());
    merged_text = *result;
  }
  return merged_text;
}

absl::Status WriteOutput(const Path& file, absl::string_view contents) {
  if (file.empty()) {
    std::fwrite(contents.data(), 1, contents.size(), stdout);
    return std::fflush(stdout) == 0 && !std::ferror(stdout)
               ? absl::OkStatus()
               : MakeErrnoError("cannot write to standard output");
  }
  if (file.has_parent_path()) RETURN_IF_ERROR(CreateDirectories(file.parent_path()));
  return WriteFile(file, contents);
}

}  // namespace clobber
