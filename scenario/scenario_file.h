// Reads a scenario from a file.
#ifndef CLOBBER_SCENARIO_SCENARIO_FILE_H_
#define CLOBBER_SCENARIO_SCENARIO_FILE_H_

#include <string>

#include "absl/status/statusor.h"
#include "base/files.h"
#include "scenario/scenario.h"

namespace clobber {

struct ScenarioFile {
  std::string text;
  Scenario scenario;
  // From the comment `# rounds: N`: a rare failure needs up to that many executions.
  int round_count = 1;
};
// Every error message starts with `path`.
absl::StatusOr<ScenarioFile> ReadScenarioFile(const Path& path);

// Returns the comment line that sets ScenarioFile::round_count, or an empty string for 1.
std::string FormatRoundsComment(int round_count);

}  // namespace clobber

#endif  // CLOBBER_SCENARIO_SCENARIO_FILE_H_
