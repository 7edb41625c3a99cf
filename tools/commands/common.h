// Option handling that several subcommands share.
#ifndef CLOBBER_TOOLS_COMMANDS_COMMON_H_
#define CLOBBER_TOOLS_COMMANDS_COMMON_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tools/commands/commands.h"

namespace clobber {

// Returns the files in `input_paths` and, recursively, the *.clob and libFuzzer files in its
// directories, without duplicates. Fails if a directory contains no such file.
absl::StatusOr<std::vector<Path>> CollectScenarioFiles(const std::vector<Path>& input_paths);

// Returns the configuration for the --baseline driver, or nullopt if that option is not set. Fails
// if its device type differs from that of `worker_config`.
absl::StatusOr<std::optional<WorkerConfig>> SelectBaselineConfig(const CommandOptions& options,
                                                                 const WorkerConfig& worker_config);

// Returns the number of parallel workers.
int GetJobCount(const CommandOptions& options, const WorkerConfig& worker_config);

// `new_failure_count` is the number of new findings and pending failures. Fails if it is 0 and no
// scenario was checked.
absl::StatusOr<ExitStatus> GetCampaignExitStatus(size_t new_failure_count,
                                                 const CounterValues& counts);

// Returns the header comment of a generated known list, with one line for each of `devices`.
std::string FormatKnownListHeader(const std::vector<DeviceIdentity>& devices);

// Returns the text that a known list written to `output_file` starts from: the current contents of
// that file, followed by what only the list `known_list_path` has. Either path may be empty.
absl::StatusOr<std::string> ReadKnownListToUpdate(const Path& output_file,
                                                  const Path& known_list_path);

// Writes `contents` to `file`, creating its parent directories, or to standard output if `file` is
// empty.
absl::Status WriteOutput(const Path& file, absl::string_view contents);

}  // namespace clobber

#endif  // CLOBBER_TOOLS_COMMANDS_COMMON_H_
