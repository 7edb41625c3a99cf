// Queries the capabilities of a device.
#ifndef CLOBBER_DRIVER_DEVICE_QUERY_H_
#define CLOBBER_DRIVER_DEVICE_QUERY_H_

#include <CL/cl.h>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "types/capabilities.h"

namespace clobber {

// Returns the capabilities that `device` reports, and those that its version and profile imply. The
// device count is 1.
DeviceModel QueryDeviceCapabilities(cl_device_id device);

// A device that meets all these conditions supports `name`, even if it does not list it.
struct ImpliedExtension {
  absl::string_view name;
  bool needs_full_profile = false;
  bool needs_images = false;
  bool needs_version_2 = false;
  absl::string_view required_extension;  // ignored if empty
};
absl::Span<const ImpliedExtension> GetImpliedExtensions();

// Returns the `flags` argument of clGetSupportedImageFormats for `format_use`.
cl_mem_flags GetFormatQueryFlag(const FormatUsage& format_use);

}  // namespace clobber

#endif  // CLOBBER_DRIVER_DEVICE_QUERY_H_
