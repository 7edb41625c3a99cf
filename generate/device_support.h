// What the generators can produce for a given device.
#ifndef CLOBBER_GENERATE_DEVICE_SUPPORT_H_
#define CLOBBER_GENERATE_DEVICE_SUPPORT_H_

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "generate/target.h"
#include "scenario/scenario.h"
#include "types/capabilities.h"

namespace clobber {

// These return MakeUnsupportedError() with the reason if the device lacks the capability.
absl::Status CheckCompilerSupport(const Capabilities& capabilities);
absl::Status CheckImageSupport(const Capabilities& capabilities);
absl::Status CheckDeviceSupport(Target target, const Capabilities& capabilities);

// Returns false if `statements` lack what `target` exists to test: an image, or a launch.
bool ExercisesTarget(Target target, absl::Span<const Statement> statements);

// Returns `build_method` if the device supports it, and otherwise BuildMethod::kSource.
BuildMethod SelectSupportedBuildMethod(BuildMethod build_method, const Capabilities& capabilities);

}  // namespace clobber

#endif  // CLOBBER_GENERATE_DEVICE_SUPPORT_H_
