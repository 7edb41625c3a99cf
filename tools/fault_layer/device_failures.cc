// A device that fails as GPUs do, and a working device that resembles a failing one. The trigger
// of most faults is a clEnqueueFillBuffer with a pattern of 128 bytes.
#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>
#include <type_traits>

#include "tools/fault_layer/fault.h"

namespace clobber::faults {
namespace {

template <class Action>
void AddTriggerAction(Action) {
  AddPreCallHook<&DispatchTable::clEnqueueFillBuffer>([](auto& arguments) {
    if (std::get<3>(arguments) == 128) Action()();
  });
}

// Makes each of `kCalls` fail with `kErrorCode` while `should_fail(arguments)` returns true.
template <cl_int kErrorCode, auto... kCalls, class Condition>
void FailCallsIf(Condition) {
  (InterceptCall<kCalls>([](auto& arguments, auto call_next) -> decltype(call_next()) {
     if (!Condition()(arguments)) return call_next();
     if constexpr (std::is_pointer_v<decltype(call_next())>) {
       if (cl_int* error_code = std::get<cl_int*>(arguments)) *error_code = kErrorCode;
       return nullptr;
     } else {
       return kErrorCode;
     }
   }),
   ...);
}

// Waits are forwarded before they fail, because the commands of the real driver still use memory.
template <class Condition>
void FailDeviceIf(Condition) {
  FailCallsIf<CL_OUT_OF_RESOURCES, &DispatchTable::clCreateBuffer,
              &DispatchTable::clEnqueueNDRangeKernel, &DispatchTable::clEnqueueReadBuffer,
              &DispatchTable::clEnqueueWriteBuffer, &DispatchTable::clEnqueueCopyBuffer,
              &DispatchTable::clEnqueueMapBuffer>([](auto&) { return Condition()(); });
  InterceptCall<&DispatchTable::clFinish>([](auto&, auto call_next) {
    const cl_int status = call_next();
    return Condition()() ? CL_OUT_OF_RESOURCES : status;
  });
}

// The state of a device outlives its processes. Here it is the existence of a file.
const char* GetDeviceStatePath() {
  const char* path = std::getenv("CLOBBER_FAULT_FILE");
  return path ? path : "clobber-fault-state";
}
bool HasDeviceStateFile() { return access(GetDeviceStatePath(), F_OK) == 0; }
void CreateDeviceStateFile() { std::ofstream{GetDeviceStatePath()}; }

// The parent of vfork() is in state D until the child exits, and can still be killed.
[[gnu::noinline]] void BlockUninterruptibly() {
  // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork,bugprone-unsafe-functions)
  if (vfork() != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // NOLINT(clang-analyzer-unix.Vfork)
  while (true) pause();              // NOLINT(clang-analyzer-unix.Vfork)
}

// Only a scenario with the probe's two buffers and one copy works. Each probe changes the error
// code, so no replay repeats the previous error, and every other scenario is inconclusive.
void InstallErraticShortage() {
  static std::string scenario_calls;
  static bool has_other_error_code = false;
  AddPreCallHook<&DispatchTable::clCreateBuffer>(
      [](auto& arguments) { scenario_calls += std::to_string(std::get<2>(arguments)) + " "; });
  AddPreCallHook<&DispatchTable::clEnqueueCopyBuffer>([](auto&) {
    scenario_calls += "copy";
    has_other_error_code ^= scenario_calls == "64 64 copy";
  });
  AddPreCallHook<&DispatchTable::clReleaseMemObject>([](auto&) { scenario_calls.clear(); });
  InterceptCall<&DispatchTable::clFinish>([](auto&, auto call_next) {
    const cl_int status = call_next();
    if (scenario_calls == "64 64 copy" || !HasDeviceStateFile()) return status;
    return has_other_error_code ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
  });
}

void InstallLateCallbacks() {
  InterceptCall<&DispatchTable::clSetEventCallback>([](auto& arguments, auto call_next) {
    auto& [event, status, callback, user_data] = arguments;
    if (!event || !callback || status != CL_COMPLETE) return call_next();
    driver_dispatch.clRetainEvent(event);
    std::thread([event, callback, user_data] {
      driver_dispatch.clWaitForEvents(1, &event);
      std::this_thread::sleep_for(std::chrono::milliseconds(3500));
      callback(event, CL_COMPLETE, user_data);
    }).detach();
    return CL_SUCCESS;
  });
}

constexpr Fault kDeviceFailures[] = {
    {"broken-context", "device",
     "after a fill with a pattern of 128 bytes, the process's calls return CL_OUT_OF_RESOURCES",
     [] {
       static std::atomic<bool> is_broken;
       AddTriggerAction([] { is_broken = true; });
       FailDeviceIf([] { return is_broken.load(); });
     }},
    {"lost-device", "device",
     "after a fill with a pattern of 128 bytes, calls return CL_OUT_OF_RESOURCES in every process",
     [] {
       AddTriggerAction([] { CreateDeviceStateFile(); });
       FailDeviceIf([] { return HasDeviceStateFile(); });
     }},
    {"failing-launches", "device", "every launch returns CL_OUT_OF_RESOURCES",
     [] {
       FailCallsIf<CL_OUT_OF_RESOURCES, &DispatchTable::clEnqueueNDRangeKernel>(
           [](auto&) { return true; });
     }},
    {"failing-builds", "device", "every build returns CL_COMPILER_NOT_AVAILABLE",
     [] {
       FailCallsIf<CL_COMPILER_NOT_AVAILABLE, &DispatchTable::clBuildProgram>(
           [](auto&) { return true; });
     }},
    {"failing-fill", "device", "a fill with a pattern of 128 bytes returns CL_OUT_OF_HOST_MEMORY",
     [] {
       FailCallsIf<CL_OUT_OF_HOST_MEMORY, &DispatchTable::clEnqueueFillBuffer>(
           [](auto& arguments) { return std::get<3>(arguments) == 128; });
     }},
    {"blocked-fill", "device", "a fill with a pattern of 128 bytes blocks forever in state D",
     [] { AddTriggerAction([] { BlockUninterruptibly(); }); }},
    {"killed-fill", "device", "a fill with a pattern of 128 bytes gets the process a SIGKILL",
     [] { AddTriggerAction([] { kill(getpid(), SIGKILL); }); }},
    {"erratic-shortage", "device",
     "once $CLOBBER_FAULT_FILE exists, only the probe works; errors alternate between two codes",
     InstallErraticShortage},
    {"one-shortage", "permitted", "one clCreateBuffer of 77 bytes returns CL_OUT_OF_RESOURCES",
     [] {
       FailCallsIf<CL_OUT_OF_RESOURCES, &DispatchTable::clCreateBuffer>([](auto& arguments) {
         if (std::get<2>(arguments) != 77 || HasDeviceStateFile()) return false;
         CreateDeviceStateFile();
         return true;
       });
     }},
    {"small-memory", "permitted", "a buffer of over 8 MiB gets CL_MEM_OBJECT_ALLOCATION_FAILURE",
     [] {
       FailCallsIf<CL_MEM_OBJECT_ALLOCATION_FAILURE, &DispatchTable::clCreateBuffer>(
           [](auto& arguments) { return std::get<2>(arguments) > 8 << 20; });
     }},
    {"slow-call", "permitted", "a fill with a pattern of 128 bytes sleeps for 12 seconds",
     [] { AddTriggerAction([] { std::this_thread::sleep_for(std::chrono::seconds(12)); }); }},
    {"late-callback", "permitted", "a callback for CL_COMPLETE is called 3.5 seconds late",
     InstallLateCallbacks},
};

}  // namespace

std::span<const Fault> GetDeviceFailures() { return kDeviceFailures; }

}  // namespace clobber::faults
