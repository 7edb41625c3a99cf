// Which stress profiles a device can run.
#ifndef CLOBBER_STRESS_PROFILE_SUPPORT_H_
#define CLOBBER_STRESS_PROFILE_SUPPORT_H_

#include "absl/status/status.h"
#include "generate/device_support.h"
#include "stress/stress.h"

namespace clobber {

// Returns MakeUnsupportedError() with the reason if the device cannot run `profile`.
inline absl::Status CheckDeviceSupport(Profile profile, const Capabilities& capabilities) {
  const bool needs_compiler = profile == Profile::kArguments || profile == Profile::kBuilds;
  return needs_compiler ? CheckCompilerSupport(capabilities) : absl::OkStatus();
}

}  // namespace clobber

#endif  // CLOBBER_STRESS_PROFILE_SUPPORT_H_
