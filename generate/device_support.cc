#include "generate/device_support.h"

#include <algorithm>

#include "base/status.h"

namespace clobber {
namespace {

bool IsLaunchTarget(Target target) {
  return target == Target::kArgs || target == Target::kUnary || target == Target::kConstant ||
         target == Target::kKernel;
}

}  // namespace

absl::Status CheckCompilerSupport(const Capabilities& capabilities) {
  if (!capabilities.c_versions.empty()) return absl::OkStatus();
  return MakeUnsupportedError("the device has no compiler");
}

absl::Status CheckImageSupport(const Capabilities& capabilities) {
  if (capabilities[Limit::kImageSupport] == 0)
    return MakeUnsupportedError("the device does not support images");
  if (capabilities.formats.empty())
    return MakeUnsupportedError("the device lists no image format that clobber models");
  return absl::OkStatus();
}

absl::Status CheckDeviceSupport(Target target, const Capabilities& capabilities) {
  if (target == Target::kImage) return CheckImageSupport(capabilities);
  return IsLaunchTarget(target) ? CheckCompilerSupport(capabilities) : absl::OkStatus();
}

bool ExercisesTarget(Target target, absl::Span<const Statement> statements) {
  if (target == Target::kImage)
    return std::ranges::any_of(statements, &Statement::IsCommand<DeclareImage>);
  return !IsLaunchTarget(target) || std::ranges::any_of(statements, &Statement::IsCommand<Launch>);
}

BuildMethod SelectSupportedBuildMethod(BuildMethod build_method, const Capabilities& capabilities) {
  const bool is_supported = IsOfflineBuild(build_method)
                                ? capabilities.has_spirv
                                : !NeedsLinker(build_method) || capabilities.has_linker;
  return is_supported ? build_method : BuildMethod::kSource;
}

}  // namespace clobber
