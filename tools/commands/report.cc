// `clobber report`.
#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "base/console.h"
#include "base/format.h"
#include "base/status.h"
#include "campaign/report/history.h"
#include "campaign/report/page.h"
#include "campaign/store/results.h"
#include "tools/commands/common.h"

namespace clobber {
namespace {

// Returns `input_path` if it is a file, or the JSON files in it if it is a directory other than a
// run's output directory.
std::vector<Path> FindBenchmarkResultFiles(const Path& input_path) {
  if (!IsDirectory(input_path))
    return IsExistingPath(input_path) ? std::vector{input_path} : std::vector<Path>();
  if (IsOutputDirectory(input_path)) return {};
  std::vector<Path> files = ListDirectory(input_path);
  std::erase_if(files,
                [](const Path& file) { return !absl::EndsWithIgnoreCase(file.string(), ".json"); });
  return files;
}

absl::Status WriteReportPage(const CommandOptions& options, const std::string& page_html,
                             const std::string& subject) {
  const Path& first_input_path = options.input_paths.front();
  const Path file =
      options.output_path.empty()
          ? (IsDirectory(first_input_path) ? first_input_path : first_input_path.parent_path()) /
                "report.html"
          : options.output_path;
  RETURN_IF_ERROR(WriteOutput(file, page_html));
  PrintToStderr(std::format("Wrote a report of {} to {}", subject, file.string()));
  return absl::OkStatus();
}

absl::Status WriteHistoryReport(const CommandOptions& options) {
  std::vector<Timings> history;
  for (const Path& input_path : options.input_paths) {
    const std::vector<Path> files = FindBenchmarkResultFiles(input_path);
    if (files.empty())
      return PrefixErrorWithPath(
          input_path, absl::NotFoundError(
                          "no benchmark result found; expected *.json files from `clobber bench`"));
    const ptrdiff_t first_new_index = std::ssize(history);
    for (const Path& file : files) {
      ASSIGN_OR_RETURN(history.emplace_back(), ReadTimings(file));
    }
    std::ranges::sort(
        history.begin() + first_new_index, history.end(), {}, [](const Timings& timings) {
          absl::Time run_time;
          absl::ParseTime(absl::RFC3339_sec, timings.GetContextValue("date"), &run_time, nullptr);
          return std::pair(run_time, timings.file);
        });
  }
  if (!options.github_json_path.empty())
    RETURN_IF_ERROR(
        WriteOutput(options.github_json_path, SerializeToGithubBenchmarkJson(history.back())));
  return WriteReportPage(options, RenderHistoryPage(history),
                         FormatCount(history.size(), "benchmark run"));
}

absl::Status WriteRunReport(const CommandOptions& options) {
  ASSIGN_OR_RETURN(const CampaignResults results, ReadMergedResults(options.input_paths));
  return WriteReportPage(options, RenderReportPage(results),
                         FormatCount(results.findings.size(), "finding"));
}

}  // namespace

absl::StatusOr<ExitStatus> ExecuteReportCommand(const CommandOptions& options) {
  const bool is_benchmark_report = !options.github_json_path.empty() ||
                                   !FindBenchmarkResultFiles(options.input_paths.front()).empty();
  RETURN_IF_ERROR(is_benchmark_report ? WriteHistoryReport(options) : WriteRunReport(options));
  return ExitStatus::kSuccess;
}

}  // namespace clobber
