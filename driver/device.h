// Finds drivers and devices through the ICD loader.
#ifndef CLOBBER_DRIVER_DEVICE_H_
#define CLOBBER_DRIVER_DEVICE_H_

#include <CL/cl.h>

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "scenario/feature_selection.h"
#include "types/capabilities.h"

namespace clobber {

struct InstalledDriver {
  std::string icd_file;  // empty if the driver was specified by its library
  std::string library;
};

// Returns the drivers that the ICD loader would load in the current environment, without loading
// them.
std::vector<InstalledDriver> ListInstalledDrivers();

// Resolves `name`, an .icd file or a library. Returns NotFound if it is neither.
absl::StatusOr<InstalledDriver> ResolveDriver(absl::string_view name);

struct DeviceIdentity {
  std::string platform;
  std::string platform_version;
  std::string name;
  std::string vendor;
  std::string version;
  std::string driver_version;
  std::string library;
  std::string build_id;  // of the library, in hexadecimal
  std::string type;      // "cpu", "gpu", "accelerator" or "custom"
  int index = 0;         // among the driver's devices
};

struct Device {
  DeviceIdentity identity;
  DeviceModel model;
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  std::vector<cl_device_id>
      compatible_devices;  // the platform's other devices with equivalent capabilities
  // The executor skips every script that uses an excluded feature, and generators favor the focus.
  const FeatureSelection* selection = &FeatureSelection::GetDefault();
};

// Makes the ICD loader load only `driver`, and returns its devices. Must be called once, before any
// other use of OpenCL in the process. Returns an error with the cause if the driver fails to load,
// and an empty list if it has no device.
absl::StatusOr<std::vector<Device>> LoadDriver(const InstalledDriver& driver);

// `selector` is a device index or a substring of a device name. If it is empty, selects the first
// CPU device, or the first device if there is no CPU device.
absl::StatusOr<Device> SelectDevice(const std::vector<Device>& devices, absl::string_view selector);

}  // namespace clobber

#endif  // CLOBBER_DRIVER_DEVICE_H_
