// The entry points of the layer. docs/fault-layer.md describes its use.
#include <CL/cl_layer.h>
#include <link.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "tools/fault_layer/fault.h"
#include "tools/fault_layer/trace.h"

namespace clobber::faults {
namespace {

// Exits the process, because the loader would skip a layer that returns an error, and a misspelled
// fault name would look like a correct driver.
[[noreturn]] void ListFaultsAndExit(const std::vector<Fault>& all_faults, const std::string& name) {
  const bool is_list_request = name == "list";
  if (!is_list_request)
    std::fprintf(stderr, "CLOBBER_FAULT: unknown fault '%s'; expected one of:\n", name.c_str());
  for (const Fault& fault : all_faults)
    std::fprintf(is_list_request ? stdout : stderr, "%s\t%s\t%s\n", fault.name, fault.kind,
                 fault.description);
  std::fflush(stdout);
  std::_Exit(is_list_request ? 0 : 2);
}

// The loader initializes layers after it has loaded the drivers.
bool IsLibraryLoaded(std::string path_substring) {
  const auto has_substring = [](dl_phdr_info* library, size_t, void* substring) -> int {
    return std::string_view(library->dlpi_name).contains(*static_cast<std::string*>(substring));
  };
  return dl_iterate_phdr(has_substring, &path_substring) != 0;
}

// CLOBBER_FAULT is a comma-separated list of NAME or NAME@PATH_SUBSTRING.
void InstallSelectedFaults() {
  std::vector<Fault> all_faults;
  for (const std::span<const Fault> fault_group :
       {GetBasicFaults(), GetParameterFaults(), GetLeakFaults(), GetToleranceFaults(),
        GetDeviceFailures(), GetDelaysAndMasks()}) {
    all_faults.insert(all_faults.end(), fault_group.begin(), fault_group.end());
  }
  const char* selected_names = std::getenv("CLOBBER_FAULT");
  std::istringstream name_stream(selected_names ? selected_names : "");
  for (std::string selection; std::getline(name_stream, selection, ',');) {
    const size_t separator_offset = selection.find('@');
    const std::string name = selection.substr(0, separator_offset);
    const auto fault = std::ranges::find(all_faults, name, &Fault::name);
    if (fault == all_faults.end()) ListFaultsAndExit(all_faults, name);
    if (separator_offset == std::string::npos ||
        IsLibraryLoaded(selection.substr(separator_offset + 1)))
      fault->install_hooks();
  }
}

}  // namespace
}  // namespace clobber::faults

#pragma GCC visibility push(default)
extern "C" {

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info parameter, size_t size, void* value, size_t* size_out) {
  constexpr cl_layer_api_version kVersion = CL_LAYER_API_VERSION_100;
  if (parameter != CL_LAYER_API_VERSION || (value && size < sizeof kVersion))
    return CL_INVALID_VALUE;
  if (value) std::memcpy(value, &kVersion, sizeof kVersion);
  if (size_out) *size_out = sizeof kVersion;
  return CL_SUCCESS;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cl_int clInitLayer(cl_uint entry_count, const cl_icd_dispatch* target_dispatch,
                   cl_uint* entry_count_out, const cl_icd_dispatch** layer_dispatch_out) {
  *entry_count_out = std::min<cl_uint>(entry_count, sizeof(cl_icd_dispatch) / sizeof(void*));
  std::memcpy(&clobber::faults::driver_dispatch, target_dispatch, *entry_count_out * sizeof(void*));
  clobber::faults::layer_dispatch = clobber::faults::driver_dispatch;
  clobber::faults::InstallSelectedFaults();
  clobber::faults::InstallCallTrace();
  *layer_dispatch_out = &clobber::faults::layer_dispatch;
  return CL_SUCCESS;
}
}
#pragma GCC visibility pop
