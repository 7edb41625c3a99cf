// `clobber generate`.
#include <algorithm>
#include <cstdint>
#include <format>
#include <functional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/console.h"
#include "base/files.h"
#include "base/format.h"
#include "base/status.h"
#include "base/system.h"
#include "fuzzers/input_generator.h"
#include "fuzzers/testability.h"
#include "generate/device_support.h"
#include "generate/focus.h"
#include "generate/suite.h"
#include "tools/commands/common.h"
#include "tools/commands/selection.h"

namespace clobber {
namespace {

// The index keeps scenarios that share a program adjacent. The hash ensures that a known list from
// another seed or release cannot hide a failure of a different scenario.
std::string MakeSuiteFileName(size_t index, const SuiteScenario& scenario) {
  return std::format("{:05}-{}-{:08x}.clob", index, scenario.target,
                     static_cast<uint32_t>(std::hash<std::string>()(scenario.text)));
}

// `directory` may already contain files of the same suite, but no other file.
absl::Status WriteSuite(const Path& directory, const std::vector<SuiteScenario>& scenarios) {
  std::vector<std::string> file_names;
  for (const SuiteScenario& scenario : scenarios)
    file_names.push_back(MakeSuiteFileName(file_names.size(), scenario));
  RETURN_IF_ERROR(CreateDirectories(directory));
  for (const Path& entry : ListDirectory(directory)) {
    if (std::ranges::binary_search(file_names, entry.filename().string())) continue;
    return PrefixErrorWithPath(
        directory, absl::AlreadyExistsError(std::format(
                       "--out contains '{}', which is not part of this suite; expected a new or "
                       "empty directory",
                       entry.filename().string())));
  }
  for (size_t i = 0; i < scenarios.size(); ++i) {
    RETURN_IF_ERROR(WriteFile(directory / file_names[i],
                              absl::StrCat(scenarios[i].text, kTargetCommentPrefix,
                                           GetEnumName(scenarios[i].target), "\n"),
                              Durability::kProcessFailure));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ExitStatus> ExecuteGenerateCommand(const CommandOptions& options) {
  SuiteOptions suite_options{.seed = options.seed.value(),
                             .scenario_count = options.scenario_count};
  ASSIGN_OR_RETURN(suite_options.selection, ParseFeatureSelection(options));
  ASSIGN_OR_RETURN(const WorkerConfig worker_config, SelectWorkerConfig(options.device_options));
  const DeviceModel device = RemoveUntestableCapabilities(worker_config.device->model);
  ASSIGN_OR_RETURN(suite_options.targets, SelectTargets(SelectEnumValues(options.targets),
                                                        suite_options.selection, device));
  absl::Status unsupported_status;
  std::erase_if(suite_options.targets, [&](Target target) {
    const absl::Status status = CheckDeviceSupport(target, device.capabilities);
    if (!status.ok()) PrintWarning(std::format("skipping TARGET {}: {}", target, status.message()));
    unsupported_status.Update(status);
    return !status.ok();
  });
  if (suite_options.targets.empty()) return unsupported_status;
  ASSIGN_OR_RETURN(const std::vector<SuiteScenario> scenarios,
                   GenerateSuite(suite_options, device, IsInterrupted));
  RETURN_IF_ERROR(WriteSuite(options.output_path, scenarios));
  PrintLine(absl::StrCat("Wrote ", FormatCount(scenarios.size(), "scenario"), " to ",
                         options.output_path.string(), " for ",
                         DescribeDevice(worker_config.device->identity)));
  return ExitStatus::kSuccess;
}

}  // namespace clobber
