// The subcommands. docs/commands.md describes them, and tools/clobber_main.cc defines their
// options. An error status means that the subcommand could not be completed.
#ifndef CLOBBER_TOOLS_COMMANDS_COMMANDS_H_
#define CLOBBER_TOOLS_COMMANDS_COMMANDS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "campaign/supervisor/devices.h"
#include "tools/commands/option_values.h"
#include "triage/severity.h"

namespace clobber {

enum class ExitStatus : uint8_t {
  kSuccess = 0,
  kNewFailure = 1,
  kError = 2,
  kBisectSkip = 125,   // git bisect run: this build cannot be tested
  kBisectAbort = 128,  // git bisect run: abort the bisection
};

// The options of all subcommands. Each subcommand reads a subset.
struct CommandOptions {
  std::vector<Path> input_paths;
  Path output_path;
  DeviceOptions device_options;
  Path known_list_path;
  std::string baseline_driver;
  absl::Duration time_limit;
  std::optional<int> job_count;
  bool use_json = false;
  Severity min_failing_severity = Severity::kLow;
  Path junit_path;

  // run
  Path csv_path;
  Path known_list_output_path;
  Shard shard;
  int repeat_count = 1;

  // fuzz and stress
  std::vector<Target> targets;
  std::vector<Profile> profiles;
  std::optional<int> thread_count;
  std::optional<uint64_t> seed;
  std::optional<uint64_t> memory_budget;
  Path corpus_directory;

  // generate
  size_t scenario_count = 0;

  // recheck and bench
  bool use_bisect_statuses = false;

  // bench and compare
  std::string filter_regex = ".";
  int process_count = 15;
  bool should_list_benchmarks = false;
  std::string label;
  std::optional<double> threshold_percent;
  bool use_markdown = false;

  // report
  Path github_json_path;
};

absl::StatusOr<ExitStatus> ExecuteDevicesCommand(const CommandOptions& options);
absl::StatusOr<ExitStatus> ExecuteFeaturesCommand(const CommandOptions& options);
absl::StatusOr<ExitStatus> ExecuteGenerateCommand(const CommandOptions& options);
absl::StatusOr<ExitStatus> ExecuteRunCommand(const CommandOptions& options);
absl::StatusOr<ExitStatus> ExecuteFuzzCommand(const CommandOptions& options);
absl::StatusOr<ExitStatus> ExecuteStressCommand(const CommandOptions& options);
absl::StatusOr<ExitStatus> ExecuteReduceCommand(const CommandOptions& options);
absl::StatusOr<ExitStatus> ExecuteExportCommand(const CommandOptions& options);
absl::StatusOr<ExitStatus> ExecuteKnownCommand(const CommandOptions& options);
absl::StatusOr<ExitStatus> ExecuteRecheckCommand(const CommandOptions& options);
absl::StatusOr<ExitStatus> ExecuteReportCommand(const CommandOptions& options);
absl::StatusOr<ExitStatus> ExecuteMergeCommand(const CommandOptions& options);
absl::StatusOr<ExitStatus> ExecuteBenchCommand(const CommandOptions& options);
absl::StatusOr<ExitStatus> ExecuteCompareCommand(const CommandOptions& options);

}  // namespace clobber

#endif  // CLOBBER_TOOLS_COMMANDS_COMMANDS_H_
