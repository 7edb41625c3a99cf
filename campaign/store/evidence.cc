#include "campaign/store/evidence.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace clobber {
namespace {

// Prefixes that only one driver or loader uses. A vendor's or a project's name, such as AMD_ or
// MESA_, is no such prefix: CI systems give it to their credentials too.
constexpr absl::string_view kDriverVariablePrefixes[] = {
    "CL_CONFIG_", "CLVK_", "IGC_", "OCL_ICD_", "OCLGRIND_", "POCL_", "RUSTICL_"};

constexpr absl::string_view kDriverVariableNames[] = {
    // Loaders, layers and sanitizers
    "OPENCL_LAYERS", "OPENCL_LAYER_PATH", "OPENCL_VENDOR_PATH", "LD_LIBRARY_PATH", "LD_PRELOAD",
    "CLOBBER_FAULT", "ASAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS", "VK_DRIVER_FILES",
    "VK_ICD_FILENAMES",
    // Mesa
    "ACO_DEBUG", "AMD_DEBUG", "ASAHI_MESA_DEBUG", "CLC_DEBUG", "DRI_PRIME", "FD_MESA_DEBUG",
    "GALLIUM_DRIVER", "GALLIUM_OVERRIDE_CPU_CAPS", "GALLIUM_THREAD", "GALLIVM_DEBUG",
    "GALLIVM_PERF", "INTEL_DEBUG", "IR3_SHADER_DEBUG", "LP_DEBUG", "LP_NATIVE_VECTOR_WIDTH",
    "LP_NUM_THREADS", "LP_PERF", "MESA_DEBUG", "MESA_LOADER_DRIVER_OVERRIDE",
    "MESA_SHADER_CACHE_DISABLE", "MESA_VK_DEVICE_SELECT", "NIR_DEBUG", "NIR_SKIP", "PAN_MESA_DEBUG",
    "RADV_DEBUG", "V3D_DEBUG", "ZINK_DEBUG",
    // Intel, AMD and NVIDIA
    "NEOReadDebugKeys", "OverrideDefaultFP64Settings", "ZE_AFFINITY_MASK", "AMD_LOG_LEVEL",
    "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND", "GPU_DEVICE_ORDINAL",
    "GPU_MAX_ALLOC_PERCENT", "HSA_ENABLE_SDMA", "HSA_OVERRIDE_GFX_VERSION", "HSA_XNACK",
    "ROCR_VISIBLE_DEVICES", "CUDA_CACHE_DISABLE", "CUDA_LAUNCH_BLOCKING", "CUDA_VISIBLE_DEVICES"};

// REMOTE is for the addresses of PoCL's remote servers.
constexpr absl::string_view kSensitiveWords[] = {"AUTH",   "CERT",    "COOKIE", "CRED",   "JWT",
                                                 "KEY",    "LICENSE", "LOGIN",  "PASSW",  "PWD",
                                                 "REMOTE", "SECRET",  "TOKEN",  "WEBHOOK"};

bool HasSensitiveWord(absl::string_view name) {
  const std::string uppercase_name = absl::AsciiStrToUpper(name);
  return uppercase_name.ends_with("_PASS") || uppercase_name.ends_with("_PAT") ||
         std::ranges::any_of(kSensitiveWords, [&](absl::string_view word) {
           return absl::StrContains(uppercase_name, word);
         });
}

}  // namespace

bool IsDriverVariable(absl::string_view name, absl::string_view value) {
  if (absl::StrContains(value, "://")) return false;
  if (std::ranges::contains(kDriverVariableNames, name)) return true;
  return std::ranges::any_of(
             kDriverVariablePrefixes,
             [name](absl::string_view prefix) { return absl::StartsWith(name, prefix); }) &&
         std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; }) &&
         !HasSensitiveWord(name);
}

std::map<std::string, std::string> GetDriverEnvironment() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::pair<std::string, std::string> variable = absl::StrSplit(*entry, absl::MaxSplits('=', 1));
    if (IsDriverVariable(variable.first, variable.second)) variables.insert(std::move(variable));
  }
  return variables;
}

}  // namespace clobber
