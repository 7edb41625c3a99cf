// The environment of a standalone binary, which has no supervisor to configure it.
#ifndef CLOBBER_FUZZERS_STANDALONE_ENVIRONMENT_H_
#define CLOBBER_FUZZERS_STANDALONE_ENVIRONMENT_H_

#include <string>

#include "absl/status/statusor.h"

namespace clobber {

struct StandaloneEnvironment {
  std::string driver;
  std::string device;
  std::string known_list_path;
};

// Reads CLOBBER_DRIVER, CLOBBER_DEVICE and CLOBBER_KNOWN. If CLOBBER_DRIVER is unset and a driver/
// directory is next to the executable, uses its driver.icd and known.txt and prepends its bin/ to
// PATH. The driver's files go to a temporary directory that is removed when the process terminates,
// even abnormally. Must be called before the process creates a thread.
absl::StatusOr<StandaloneEnvironment> SetUpStandaloneEnvironment();

}  // namespace clobber

#endif  // CLOBBER_FUZZERS_STANDALONE_ENVIRONMENT_H_
