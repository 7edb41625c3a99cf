#include "campaign/supervisor/devices.h"

#include <algorithm>
#include <memory>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/format.h"
#include "base/status.h"

namespace clobber {
namespace {

WorkerConfig MakeWorkerConfig(const InstalledDriver& driver, const DeviceOptions& options) {
  return {.driver = driver,
          .hang_timeout = options.hang_timeout,
          .is_verbose = options.is_verbose,
          .focused_features = options.focused_features,
          .excluded_features = options.excluded_features};
}

absl::StatusOr<std::vector<DeviceDescription>> QueryDevicesInWorker(
    const WorkerConfig& worker_config) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Worker> worker, Worker::StartWorker(worker_config));
  RETURN_IF_ERROR(worker->WaitUntilReady(IsInterrupted));
  return worker->GetDevices();
}

bool MatchesDriverName(const DriverDevices& driver_devices, absl::string_view name) {
  const auto contains_name = [name](absl::string_view text) {
    return absl::StrContains(absl::AsciiStrToLower(text), absl::AsciiStrToLower(name));
  };
  if (!driver_devices.devices.ok()) return false;
  return std::ranges::any_of(*driver_devices.devices, [&](const DeviceDescription& device) {
    return contains_name(device.identity.platform) ||
           contains_name(Path(driver_devices.driver.icd_file).stem().string());
  });
}

std::string FormatDriverList(const std::vector<DriverDevices>& drivers) {
  std::string text = drivers.empty() ? "; no driver is installed" : "; available drivers:";
  for (const auto& [driver, devices] : drivers) {
    absl::StrAppend(&text, "\n  ", driver.icd_file.empty() ? driver.library : driver.icd_file, ": ",
                    !devices.ok()      ? std::string(devices.status().message())
                    : devices->empty() ? "no device"
                                       : DescribeDevice(devices->front().identity));
  }
  return text;
}

absl::StatusOr<DeviceDescription> SelectDriverDevice(const DriverDevices& driver_devices,
                                                     absl::string_view device_selector) {
  RETURN_IF_ERROR(driver_devices.devices.status());
  std::vector<Device> devices;
  for (const DeviceDescription& device_info : *driver_devices.devices)
    devices.push_back({device_info.identity, device_info.model});
  ASSIGN_OR_RETURN(const Device device, SelectDevice(devices, device_selector));
  return DeviceDescription{device.identity, device.model};
}

}  // namespace

absl::StatusOr<std::vector<DriverDevices>> QueryDrivers(const DeviceOptions& options) {
  const std::string& name = options.driver_selector;
  const absl::StatusOr<InstalledDriver> named_driver = ResolveDriver(name);
  if (named_driver.ok()) {
    ASSIGN_OR_RETURN(std::vector<DeviceDescription> devices,
                     QueryDevicesInWorker(MakeWorkerConfig(*named_driver, options)));
    return std::vector{DriverDevices{*named_driver, std::move(devices)}};
  }
  if (!absl::IsNotFound(named_driver.status()) || absl::StrContains(name, '/') ||
      absl::EndsWith(name, ".icd")) {
    return named_driver.status();
  }
  std::vector<DriverDevices> all_drivers;
  std::vector<DriverDevices> matching_drivers;
  std::set<std::string> visited_libraries;
  for (const InstalledDriver& driver : ListInstalledDrivers()) {
    if (!visited_libraries.insert(driver.library).second) continue;
    all_drivers.push_back({driver, QueryDevicesInWorker(MakeWorkerConfig(driver, options))});
    if (MatchesDriverName(all_drivers.back(), name)) matching_drivers.push_back(all_drivers.back());
  }
  if (name.empty()) return all_drivers;
  if (!matching_drivers.empty()) return matching_drivers;
  return absl::NotFoundError(std::format("--driver '{}' matches no driver that has a device{}",
                                         name, FormatDriverList(all_drivers)));
}

absl::StatusOr<WorkerConfig> SelectWorkerConfig(const DeviceOptions& options) {
  ASSIGN_OR_RETURN(const std::vector<DriverDevices> drivers, QueryDrivers(options));
  if (!options.driver_selector.empty() && drivers.size() > 1) {
    return absl::InvalidArgumentError(std::format(
        "--driver '{}' matches {} drivers, expected 1; specify an .icd file or a library{}",
        options.driver_selector, drivers.size(), FormatDriverList(drivers)));
  }
  std::optional<WorkerConfig> selected_config;
  for (const DriverDevices& driver_devices : drivers) {
    const absl::StatusOr<DeviceDescription> device =
        SelectDriverDevice(driver_devices, options.device_selector);
    if (!device.ok() && !options.driver_selector.empty()) return device.status();
    if (!device.ok() ||
        (selected_config && (selected_config->IsCpuDevice() || device->identity.type != "cpu")))
      continue;
    selected_config = MakeWorkerConfig(driver_devices.driver, options);
    selected_config->device = *device;
  }
  if (selected_config) return *std::move(selected_config);
  return absl::NotFoundError(absl::StrCat(
      "no OpenCL device",
      options.device_selector.empty() ? " found"
                                      : " matches --device '" + options.device_selector + "'",
      FormatDriverList(drivers)));
}

std::string DescribeDevice(const DeviceIdentity& device) {
  return absl::StrCat(device.name, " (", device.platform, ", driver ", device.driver_version, ")");
}

}  // namespace clobber
