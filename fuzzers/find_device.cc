#include "fuzzers/find_device.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/format.h"
#include "base/status.h"

namespace clobber {
namespace {

absl::StatusOr<Device> LoadDevice(const InstalledDriver& driver, const std::string& device) {
  ASSIGN_OR_RETURN(const std::vector<Device> devices, LoadDriver(driver));
  return SelectDevice(devices, device);
}

// A process can load only one driver, so a child process probes `installed_driver`.
bool HasMatchingDevice(const InstalledDriver& installed_driver, const std::string& driver,
                       const std::string& device) {
  const pid_t child_pid = fork();
  if (child_pid == 0) {
    const absl::StatusOr<Device> selected_device = LoadDevice(installed_driver, device);
    const bool is_match =
        selected_device.ok() &&
        (selected_device->identity.type == "cpu" || !driver.empty() || !device.empty()) &&
        absl::StrContains(absl::AsciiStrToLower(selected_device->identity.platform + " " +
                                                installed_driver.icd_file),
                          absl::AsciiStrToLower(driver));
    std::_Exit(is_match ? 0 : 1);
  }
  int wait_status = 1;
  return waitpid(child_pid, &wait_status, 0) == child_pid && wait_status == 0;
}

}  // namespace

absl::StatusOr<Device> FindDevice(const std::string& driver, const std::string& device) {
  if (!driver.empty()) {
    const absl::StatusOr<InstalledDriver> specified_driver = ResolveDriver(driver);
    if (specified_driver.ok()) return LoadDevice(*specified_driver, device);
    if (!absl::IsNotFound(specified_driver.status())) return specified_driver.status();
  }
  for (const InstalledDriver& installed_driver : ListInstalledDrivers()) {
    if (HasMatchingDevice(installed_driver, driver, device))
      return LoadDevice(installed_driver, device);
  }
  return absl::NotFoundError(
      driver.empty()
          ? std::format("no installed driver has a device that matches CLOBBER_DEVICE='{}' "
                        "(default: a CPU device); set CLOBBER_DRIVER to select a driver",
                        device)
          : std::format("no loadable driver matches CLOBBER_DRIVER='{}' and CLOBBER_DEVICE='{}'",
                        driver, device));
}

}  // namespace clobber
