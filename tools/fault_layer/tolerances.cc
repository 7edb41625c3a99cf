// Faults near the border between a failure and a warning, and masks that change the version that
// decides between them.
#include <cstring>
#include <string>
#include <string_view>

#include "tools/fault_layer/fault.h"
#include "tools/fault_layer/source.h"

namespace clobber::faults {
namespace {

void ReplaceSubstrings(std::string& text, std::string_view old_text, std::string_view new_text) {
  for (size_t position = text.find(old_text); position != std::string::npos;
       position = text.find(old_text, position + new_text.size())) {
    text.replace(position, old_text.size(), new_text);
  }
}

template <char kMajorVersion, char kMinorVersion>
void InstallVersionMask() {
  InterceptCall<&DispatchTable::clGetDeviceInfo>([](auto& arguments, auto call_next) {
    auto& [device, parameter, capacity, value, size_out] = arguments;
    const cl_int status = call_next();
    constexpr char kPrefix[] = {'O', 'p', 'e',           'n', 'C',
                                'L', ' ', kMajorVersion, '.', kMinorVersion};
    if (status == CL_SUCCESS && parameter == CL_DEVICE_VERSION && value)
      std::memcpy(value, kPrefix, sizeof kPrefix);
    return status;
  });
}

struct WrappedEventCallback {
  void(CL_CALLBACK* function)(cl_event, cl_int, void*);
  void* user_data;
};

void CL_CALLBACK CallWithCompleteStatus(cl_event event, cl_int, void* user_data) {
  const WrappedEventCallback callback = *static_cast<WrappedEventCallback*>(user_data);
  delete static_cast<WrappedEventCallback*>(user_data);
  callback.function(event, CL_COMPLETE, callback.user_data);
}

constexpr Fault kToleranceFaults[] = {
    {"linear-filter-ignored", "wrong-result",
     "a sampler with a linear filter takes the nearest texel",
     [] {
       AddPreCallHook<&DispatchTable::clCreateSampler>([](auto& arguments) {
         if (std::get<3>(arguments) == CL_FILTER_LINEAR) std::get<3>(arguments) = CL_FILTER_NEAREST;
       });
       InstallSourceEditor([](std::string& text) {
         ReplaceSubstrings(text, "CLK_FILTER_LINEAR", "CLK_FILTER_NEAREST");
       });
     }},
    {"native-sine", "warning", "native_sin computes the cosine",
     [] {
       InstallSourceEditor(
           [](std::string& text) { ReplaceSubstrings(text, "native_sin(", "native_cos("); });
     }},
    {"lgamma-without-log", "warning", "lgamma computes the gamma function",
     [] {
       InstallSourceEditor(
           [](std::string& text) { ReplaceSubstrings(text, "lgamma(", "tgamma("); });
     }},
    {"saturated-narrowing", "warning", "convert_char saturates",
     [] {
       InstallSourceEditor([](std::string& text) {
         ReplaceSubstrings(text, "convert_char(", "convert_char_sat(");
       });
     }},
    {"accepted-slice-pitch", "warning",
     "clEnqueueReadBufferRect rounds the buffer's slice pitch down to whole rows",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueReadBufferRect>([](auto& arguments) {
         const size_t* const region = std::get<5>(arguments);
         const size_t row_pitch =
             std::get<6>(arguments) != 0 || !region ? std::get<6>(arguments) : region[0];
         if (row_pitch != 0) std::get<7>(arguments) -= std::get<7>(arguments) % row_pitch;
       });
     }},
    {"completed-callback", "wrong-status", "every event callback gets the status CL_COMPLETE",
     [] {
       AddPreCallHook<&DispatchTable::clSetEventCallback>([](auto& arguments) {
         auto& [event, state, function, user_data] = arguments;
         if (!function) return;
         user_data = new WrappedEventCallback{function, user_data};
         function = CallWithCompleteStatus;
       });
     }},
    {"version-1.2", "mask", "the device reports OpenCL 1.2", InstallVersionMask<'1', '2'>},
    {"version-3.1", "mask", "the device reports OpenCL 3.1", InstallVersionMask<'3', '1'>},
};

}  // namespace

std::span<const Fault> GetToleranceFaults() { return kToleranceFaults; }

}  // namespace clobber::faults
