// Faults, and the hooks that inject them.
#ifndef CLOBBER_TOOLS_FAULT_LAYER_FAULT_H_
#define CLOBBER_TOOLS_FAULT_LAYER_FAULT_H_

#include <CL/cl_icd.h>
#include <unistd.h>

#include <cstdio>
#include <span>
#include <tuple>

namespace clobber::faults {

struct Fault {
  const char* name;
  const char* kind;  // the expected failure kind, "device", "permitted", "delay" or "mask"
  const char* description;
  void (*install_hooks)();
};

std::span<const Fault> GetBasicFaults();
std::span<const Fault> GetParameterFaults();
std::span<const Fault> GetLeakFaults();
std::span<const Fault> GetToleranceFaults();
std::span<const Fault> GetDeviceFailures();
std::span<const Fault> GetDelaysAndMasks();

using DispatchTable = cl_icd_dispatch;
inline DispatchTable driver_dispatch;  // the functions that the layer forwards to
inline DispatchTable layer_dispatch;   // the functions that the loader calls

// Replaces `kCall` with `hook(arguments, call_next)`. The hook may modify the tuple `arguments`,
// and `call_next()` forwards it to the previous implementation.
template <auto kCall, class Hook>
void InterceptCall(Hook) {
  static const auto next_function = layer_dispatch.*kCall;
  layer_dispatch.*kCall = [](auto... argument_values) {
    std::tuple arguments(argument_values...);
    return Hook()(arguments, [&arguments] { return std::apply(next_function, arguments); });
  };
}

// Runs `hook(arguments)` before every `kCall`. The hook may modify `arguments`.
template <auto kCall, class Hook>
void AddPreCallHook(Hook) {
  InterceptCall<kCall>([](auto& arguments, auto call_next) {
    Hook()(arguments);
    return call_next();
  });
}

// Returns the result of the driver's clGet*Info call `query_function`, or zero if `object` is null
// or the query fails.
template <class T, class QueryFunction, class Object>
T QueryInfo(QueryFunction query_function, Object object, cl_uint parameter) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle.
  if (object) query_function(object, parameter, sizeof value, static_cast<void*>(&value), nullptr);
  return value;
}

// Dereferences null, because the signal handler of a driver's compiler would swallow a signal from
// raise().
inline void TriggerSegfault() {
  static int* volatile null_pointer;
  *null_pointer = 0;
}

// Never returns. If the process has set an alarm, it expires early, so that a test need not wait.
[[noreturn]] inline void BlockForever() {
  std::fputs("CLOBBER_FAULT: the call blocks forever\n", stderr);
  if (alarm(0) > 0) alarm(1);
  while (true) pause();
}

// Points `sizes`, an origin or a region, to a copy in which component `axis` is `value`.
inline void ReplaceComponent(const size_t*& sizes, int axis, size_t value,
                             int component_count = 3) {
  thread_local size_t modified_sizes[3];
  for (int i = 0; i < component_count; ++i) modified_sizes[i] = i == axis ? value : sizes[i];
  sizes = modified_sizes;
}

}  // namespace clobber::faults

#endif  // CLOBBER_TOOLS_FAULT_LAYER_FAULT_H_
