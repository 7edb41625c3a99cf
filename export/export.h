// Exports a scenario as one C99 file that depends only on OpenCL. docs/reproducers.md describes the
// file.
#ifndef CLOBBER_EXPORT_EXPORT_H_
#define CLOBBER_EXPORT_EXPORT_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "scenario/scenario.h"
#include "types/capabilities.h"
#include "types/verdict.h"

namespace clobber {

// Information about the finding that the scenario reproduces. All fields are optional.
struct ExportOptions {
  std::string title;
  std::optional<Failure> failure;
  std::optional<DeviceModel> device;  // the device on which it failed
  int round_count = 1;  // if above 1, the reproducer repeats until it fails or times out
};

// Returns the same errors as MakePlan().
absl::StatusOr<std::string> ExportReproducer(const Scenario& scenario,
                                             const ExportOptions& options = {});

}  // namespace clobber

#endif  // CLOBBER_EXPORT_EXPORT_H_
