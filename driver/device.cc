#include "driver/device.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/format.h"
#include "base/status.h"
#include "driver/device_query.h"
#include "driver/info.h"
#include "driver/library.h"

namespace clobber {
namespace {

namespace fs = std::filesystem;

std::string GetEnvironmentVariable(const char* name, const std::string& default_value) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : default_value;
}

std::string GetVendorDirectory() {
  return GetEnvironmentVariable("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
}

// Sets an environment variable and restores it on destruction, so that child processes inherit the
// user's environment.
class ScopedEnvironmentVariable {
 public:
  ScopedEnvironmentVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* previous_value = std::getenv(name)) previous_value_ = previous_value;
    setenv(name, value.c_str(), 1);
  }
  ScopedEnvironmentVariable(const ScopedEnvironmentVariable&) = delete;
  ~ScopedEnvironmentVariable() {
    previous_value_ ? setenv(name_, previous_value_->c_str(), 1) : unsetenv(name_);
  }

 private:
  const char* name_;
  std::optional<std::string> previous_value_;
};

absl::StatusOr<InstalledDriver> ReadIcdFile(const fs::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  const absl::string_view library =
      absl::StripAsciiWhitespace(absl::StripPrefix(line, "\xef\xbb\xbf"));
  if (library.empty()) {
    return absl::InvalidArgumentError(
        std::format("ICD file {} is unreadable or its first line is empty; expected a library name",
                    file.string()));
  }
  return InstalledDriver{fs::absolute(file), std::string(library)};
}

// Oclgrind reports every device type at once and runs on the CPU, so CPU takes precedence.
const char* GetDeviceTypeName(cl_device_type type) {
  return type & CL_DEVICE_TYPE_CPU           ? "cpu"
         : type & CL_DEVICE_TYPE_GPU         ? "gpu"
         : type & CL_DEVICE_TYPE_ACCELERATOR ? "accelerator"
                                             : "custom";
}

DeviceIdentity QueryDeviceIdentity(cl_platform_id platform, cl_device_id id,
                                   const LoadedLibrary& library) {
  const auto query_string = [](auto query, auto handle, cl_uint parameter) {
    return std::string(absl::StripAsciiWhitespace(QueryInfoString(query, handle, parameter)));
  };
  return {
      .platform = query_string(clGetPlatformInfo, platform, CL_PLATFORM_NAME),
      .platform_version = query_string(clGetPlatformInfo, platform, CL_PLATFORM_VERSION),
      .name = query_string(clGetDeviceInfo, id, CL_DEVICE_NAME),
      .vendor = query_string(clGetDeviceInfo, id, CL_DEVICE_VENDOR),
      .version = query_string(clGetDeviceInfo, id, CL_DEVICE_VERSION),
      .driver_version = query_string(clGetDeviceInfo, id, CL_DRIVER_VERSION),
      .library = library.path,
      .build_id = library.build_id,
      .type = GetDeviceTypeName(QueryInfo<cl_device_type>(clGetDeviceInfo, id, CL_DEVICE_TYPE))};
}

// The model validates a scenario for one device, so a second device can be used only if its
// capabilities are equivalent.
bool AreDevicesCompatible(const Device& a, const Device& b) {
  const auto get_comparison_key = [](const Device& device) {
    const auto& [capabilities, float_rules, is_unbounded, max_work] = device.model;
    return std::tie(device.platform, device.identity.type, capabilities.version,
                    capabilities.c_versions, capabilities.extensions, capabilities.formats,
                    capabilities.work_item_sizes, capabilities.has_out_of_order,
                    capabilities.has_coarse_svm, capabilities.sub_buffer_alignment,
                    float_rules.has_float_subnormals);
  };
  return a.id != b.id && get_comparison_key(a) == get_comparison_key(b);
}

}  // namespace

std::vector<InstalledDriver> ListInstalledDrivers() {
#ifdef CLOBBER_LINKED_DRIVER
  return {{.library = CLOBBER_LINKED_DRIVER}};
#endif
  std::vector<std::string> names;
  const std::string vendor_directory =
      GetEnvironmentVariable("OCL_ICD_VENDORS", GetVendorDirectory());
  std::error_code directory_error;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(vendor_directory, directory_error)) {
    if (entry.path().extension() == ".icd") names.push_back(entry.path());
  }
  std::sort(names.begin(), names.end());
  if (directory_error) names.push_back(vendor_directory);
  const std::string icd_filenames = GetEnvironmentVariable("OCL_ICD_FILENAMES", "");
  for (const absl::string_view name : absl::StrSplit(icd_filenames, ':', absl::SkipEmpty())) {
    names.emplace_back(name);
  }
  std::vector<InstalledDriver> drivers;
  for (const std::string& name : names) {
    if (auto driver = ResolveDriver(name); driver.ok()) drivers.push_back(*std::move(driver));
  }
  return drivers;
}

absl::StatusOr<InstalledDriver> ResolveDriver(absl::string_view name) {
  const fs::path path{std::string(name)};
  const auto is_file = [](const fs::path& file) {
    std::error_code error;
    return fs::is_regular_file(file, error);
  };
  if (path.extension() == ".icd") {
    for (const fs::path& file : {path, GetVendorDirectory() / path}) {
      if (is_file(file)) return ReadIcdFile(file);
    }
  } else if (is_file(path)) {
    return InstalledDriver{.library = fs::absolute(path)};
  } else if (!path.has_parent_path() && absl::StrContains(name, ".so")) {
    return InstalledDriver{.library = path};
  }
  return absl::NotFoundError(std::format(
      "driver '{}' not found; expected an existing .icd file or a shared library", name));
}

absl::StatusOr<std::vector<Device>> LoadDriver(const InstalledDriver& driver) {
#ifdef CLOBBER_LINKED_DRIVER
  if (std::error_code missing; !fs::equivalent(driver.library, CLOBBER_LINKED_DRIVER, missing)) {
    return absl::InvalidArgumentError(
        std::format("driver library is {}; this build is linked to {} and supports no other",
                    driver.library, CLOBBER_LINKED_DRIVER));
  }
#endif
  // ICD loaders do not report a library that fails to load, so load it here first.
  ASSIGN_OR_RETURN(const LoadedLibrary library, LoadLibrary(driver.library));
  std::vector<cl_platform_id> platforms;
  {
    // ocl-icd accepts a library in OCL_ICD_VENDORS. The Khronos loader ignores that value because
    // it is not a directory, and reads OCL_ICD_FILENAMES.
    const ScopedEnvironmentVariable vendors_variable("OCL_ICD_VENDORS", library.path);
    const ScopedEnvironmentVariable filenames_variable("OCL_ICD_FILENAMES", library.path);
    platforms = EnumerateEntries<cl_platform_id>(clGetPlatformIDs);
  }
  if (platforms.empty()) {
    return absl::NotFoundError(std::format(
        "driver {}: clGetPlatformIDs returned 0 platforms; expected at least 1", library.path));
  }
  std::vector<Device> devices;
  for (cl_platform_id platform : platforms) {
    for (cl_device_id id :
         EnumerateEntries<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      devices.push_back(
          {QueryDeviceIdentity(platform, id, library), QueryDeviceCapabilities(id), platform, id});
      devices.back().identity.index = static_cast<int>(devices.size()) - 1;
    }
  }
  for (Device& device : devices) {
    for (const Device& other_device : devices) {
      if (AreDevicesCompatible(device, other_device))
        device.compatible_devices.push_back(other_device.id);
    }
    device.model.capabilities.device_count = 1 + static_cast<int>(device.compatible_devices.size());
  }
  return devices;
}

absl::StatusOr<Device> SelectDevice(const std::vector<Device>& devices,
                                    absl::string_view selector) {
  if (devices.empty())
    return absl::NotFoundError("the driver reports 0 devices; expected at least 1");
  int device_index = 0;
  const bool is_index = absl::SimpleAtoi(selector, &device_index);
  for (const Device& device : devices) {
    const DeviceIdentity& identity = device.identity;
    if (selector.empty() ? identity.type == "cpu"
        : is_index       ? identity.index == device_index
                         : absl::StrContains(absl::AsciiStrToLower(identity.name),
                                             absl::AsciiStrToLower(selector))) {
      return device;
    }
  }
  if (selector.empty()) return devices.front();
  const auto append_device = [](std::string* text, const Device& device) {
    absl::StrAppend(text, device.identity.index, " (", device.identity.name, ")");
  };
  return absl::NotFoundError(std::format("no device matches '{}'; available devices: {}", selector,
                                         absl::StrJoin(devices, ", ", append_device)));
}

}  // namespace clobber
