#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/console.h"
#include "base/format.h"
#include "base/json.h"
#include "base/status.h"
#include "tools/commands/common.h"

namespace clobber {

absl::StatusOr<ExitStatus> ExecuteDevicesCommand(const CommandOptions& options) {
  ASSIGN_OR_RETURN(const std::vector<DriverDevices> drivers, QueryDrivers(options.device_options));
  std::vector<DeviceIdentity> matching_devices;
  for (const auto& [driver, devices] : drivers) {
    const std::string& driver_name = driver.icd_file.empty() ? driver.library : driver.icd_file;
    if (!devices.ok()) {
      PrintWarning(absl::StrCat(driver_name, ": ", devices.status().message()));
      continue;
    }
    std::string driver_listing =
        absl::StrCat("--driver ", driver_name, devices->empty() ? "\n  (no device)" : "");
    for (const DeviceDescription& device : *devices) {
      if (!options.device_options.device_selector.empty() &&
          !SelectDevice({{device.identity}}, options.device_options.device_selector).ok()) {
        continue;
      }
      const DeviceIdentity& identity = matching_devices.emplace_back(device.identity);
      absl::StrAppendFormat(&driver_listing, "\n  --device %d  %s  %s\n    %s", identity.index,
                            identity.type, DescribeDevice(identity), identity.version);
    }
    if (!options.use_json) PrintLine(driver_listing);
  }
  if (options.use_json) RETURN_IF_ERROR(WriteOutput({}, SerializeToJson(matching_devices)));
  if (matching_devices.empty())
    return absl::NotFoundError(
        std::format("no OpenCL device{} found in {}",
                    options.device_options.device_selector.empty()
                        ? ""
                        : " matching --device '" + options.device_options.device_selector + "'",
                    FormatCount(drivers.size(), "driver")));
  return ExitStatus::kSuccess;
}

}  // namespace clobber
