#include "fuzzers/testability.h"

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "driver/offline.h"
#include "generate/device_support.h"

namespace clobber {
namespace {

absl::Status CheckOfflineBuildSupport(const Capabilities& capabilities) {
  if (!capabilities.has_spirv) return MakeUnsupportedError("the device does not accept SPIR-V");
  return CheckOfflineCompiler(capabilities[Limit::kAddressBits]);
}

}  // namespace

DeviceModel RemoveUntestableCapabilities(DeviceModel device) {
  device.capabilities.has_spirv = CheckOfflineBuildSupport(device.capabilities).ok();
  return device;
}

std::vector<std::string> DescribeUntestableFeatures(const Capabilities& capabilities) {
  std::vector<std::string> lines;
  const auto add_line_if_unsupported = [&lines](const char* feature, const absl::Status& status) {
    if (!status.ok())
      lines.push_back(absl::StrCat("not tested: ", feature, ": ", status.message()));
  };
  const auto add_line_unless = [&](bool is_supported, const char* feature) {
    if (!is_supported)
      add_line_if_unsupported(feature, MakeUnsupportedError("the device does not support them"));
  };
  const absl::Status compiler_status = CheckCompilerSupport(capabilities);
  add_line_if_unsupported("programs and kernels", compiler_status);
  if (compiler_status.ok()) {
    add_line_if_unsupported("via=spirv and via=cxx", CheckOfflineBuildSupport(capabilities));
    if (!capabilities.has_linker) {
      add_line_if_unsupported("via=link and via=library",
                              MakeUnsupportedError("the device has no linker"));
    }
    add_line_unless(capabilities.HasExtension("cles_khr_int64"_name), "64-bit integers");
    add_line_unless(capabilities.HasExtension("cl_khr_fp64"_name), "doubles");
  }
  add_line_if_unsupported("images and samplers", CheckImageSupport(capabilities));
  add_line_unless(capabilities.has_out_of_order, "out-of-order queues");
  add_line_unless(capabilities.has_coarse_svm, "SVM buffers");
  return lines;
}

}  // namespace clobber
