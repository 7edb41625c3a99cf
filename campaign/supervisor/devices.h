// Resolves --driver and --device to a driver and a device. Each driver is loaded in a separate
// worker.
#ifndef CLOBBER_CAMPAIGN_SUPERVISOR_DEVICES_H_
#define CLOBBER_CAMPAIGN_SUPERVISOR_DEVICES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "campaign/supervisor/worker.h"

namespace clobber {

struct DeviceOptions {
  std::string
      driver_selector;  // an .icd file, a library, or a substring of a platform or .icd file name
  std::string device_selector;  // an index, or a substring of a device name
  absl::Duration hang_timeout = absl::Seconds(20);
  bool is_verbose = false;
  std::vector<std::string> focused_features;
  std::vector<std::string> excluded_features;
};

struct DriverDevices {
  InstalledDriver driver;
  absl::StatusOr<std::vector<DeviceDescription>> devices;
};

// Returns the drivers that match `options.driver_selector`, or all drivers if it is empty. Fails if
// it matches no loadable driver.
absl::StatusOr<std::vector<DriverDevices>> QueryDrivers(const DeviceOptions& options);

// If `options` has no selector, selects the first CPU device, or else the first device.
absl::StatusOr<WorkerConfig> SelectWorkerConfig(const DeviceOptions& options);

// Returns the device name, platform name and driver version.
std::string DescribeDevice(const DeviceIdentity& device);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_SUPERVISOR_DEVICES_H_
