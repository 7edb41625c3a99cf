// One fault for each kind of finding, and for each property that makes a failure hard to reproduce.
#include <atomic>
#include <cstdlib>
#include <vector>

#include "tools/fault_layer/fault.h"
#include "tools/fault_layer/source.h"

namespace clobber::faults {
namespace {

// Calls `call_next` with `value` pointing to a copy of its `size` bytes in which the last byte is
// corrupted.
template <class NextCall>
cl_int CallWithCorruptedLastByte(const void*& value, size_t size, NextCall call_next) {
  if (!value || size == 0) return call_next();
  std::vector<char> corrupted_copy(static_cast<const char*>(value),
                                   static_cast<const char*>(value) + size);
  corrupted_copy.back() ^= 1;
  value = corrupted_copy.data();
  return call_next();
}

template <auto... kCalls>
void DropLastWaitListEvent() {
  (AddPreCallHook<kCalls>([]<class... Parameters>(std::tuple<Parameters...>& arguments) {
     // The last parameters are the wait count, the wait list and the event, followed by the error
     // code for a map.
     constexpr bool kIsMapCall = (std::is_same_v<Parameters, cl_int*> || ...);
     cl_uint& wait_count = std::get<sizeof...(Parameters) - (kIsMapCall ? 4 : 3)>(arguments);
     const cl_event* wait_list = std::get<const cl_event*>(arguments);
     if (wait_count > 1 && wait_list && wait_list[wait_count - 1]) --wait_count;
   }),
   ...);
}

// Crashes below `kDepth` nested calls, as in a helper that is deep inside a driver.
template <int kDepth = 3>
[[gnu::noinline]] void CrashIfNonzero(size_t value) {
  if constexpr (kDepth > 0) {
    CrashIfNonzero<kDepth - 1>(value);
    std::atomic_signal_fence(std::memory_order_seq_cst);  // prevents a tail call
  } else if (value != 0) {
    TriggerSegfault();
  }
}

constexpr Fault kBasicFaults[] = {
    {"wide-argument", "wrong-result", "clSetKernelArg changes the last byte of a 16-byte value",
     [] {
       InterceptCall<&DispatchTable::clSetKernelArg>([](auto& arguments, auto call_next) {
         auto& [kernel, index, size, value] = arguments;
         return size == 16 ? CallWithCorruptedLastByte(value, size, call_next) : call_next();
       });
     }},
    {"fill-image-row", "wrong-result", "clEnqueueFillImage treats origin[1] as 0",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueFillImage>(
           [](auto& arguments) { ReplaceComponent(std::get<3>(arguments), 1, 0); });
     }},
    {"miscompile", "wrong-result", "rhadd is compiled as hadd",
     [] {
       InstallSourceEditor([](std::string& text) {
         for (size_t offset = 0; (offset = text.find("rhadd(", offset)) != std::string::npos;)
           text[offset] = ' ';
       });
     }},
    {"dropped-barrier", "wrong-result", "barrier() in a kernel does nothing",
     [] {
       InstallSourceEditor([](std::string& text) {
         for (size_t offset = 0; (offset = text.find(" barrier(", offset)) != std::string::npos;)
           text.replace(offset, 8, " (void)");
       });
     }},
    {"dropped-wait", "wrong-order",
     "a command ignores the last of two or more events in its wait list",
     DropLastWaitListEvent<
         &DispatchTable::clEnqueueNDRangeKernel, &DispatchTable::clEnqueueReadBuffer,
         &DispatchTable::clEnqueueWriteBuffer, &DispatchTable::clEnqueueCopyBuffer,
         &DispatchTable::clEnqueueFillBuffer, &DispatchTable::clEnqueueMapBuffer,
         &DispatchTable::clEnqueueMarkerWithWaitList,
         &DispatchTable::clEnqueueBarrierWithWaitList>},
    {"weak-barrier", "wrong-order", "a barrier is enqueued as a marker",
     [] {
       layer_dispatch.clEnqueueBarrierWithWaitList = layer_dispatch.clEnqueueMarkerWithWaitList;
     }},
    {"early-end", "wrong-order", "CL_PROFILING_COMMAND_END of a buffer copy is 0",
     [] {
       InterceptCall<&DispatchTable::clGetEventProfilingInfo>([](auto& arguments, auto call_next) {
         auto& [event, parameter, size, value, size_out] = arguments;
         const cl_int status = call_next();
         const auto command_type = QueryInfo<cl_command_type>(driver_dispatch.clGetEventInfo, event,
                                                              CL_EVENT_COMMAND_TYPE);
         if (status == CL_SUCCESS && value && parameter == CL_PROFILING_COMMAND_END &&
             command_type == CL_COMMAND_COPY_BUFFER) {
           *static_cast<cl_ulong*>(value) = 0;
         }
         return status;
       });
     }},
    {"refused-fill", "wrong-status", "clEnqueueFillBuffer rejects a pattern of 128 bytes",
     [] {
       InterceptCall<&DispatchTable::clEnqueueFillBuffer>([](auto& arguments, auto call_next) {
         return std::get<3>(arguments) == 128 ? CL_INVALID_VALUE : call_next();
       });
     }},
    {"wrong-error", "wrong-status",
     "clEnqueueReadBuffer returns CL_INVALID_EVENT for CL_INVALID_VALUE",
     [] {
       InterceptCall<&DispatchTable::clEnqueueReadBuffer>([](auto&, auto call_next) {
         const cl_int status = call_next();
         return status == CL_INVALID_VALUE ? CL_INVALID_EVENT : status;
       });
     }},
    {"lost-callback", "wrong-status", "a callback for CL_RUNNING is never called",
     [] {
       InterceptCall<&DispatchTable::clSetEventCallback>([](auto& arguments, auto call_next) {
         return std::get<cl_event>(arguments) && std::get<cl_int>(arguments) == CL_RUNNING
                    ? CL_SUCCESS
                    : call_next();
       });
     }},
    {"early-destructor", "wrong-order", "a sub-buffer's destructor callback is called at once",
     [] {
       InterceptCall<&DispatchTable::clSetMemObjectDestructorCallback>(
           [](auto& arguments, auto call_next) {
             auto& [memory, callback, user_data] = arguments;
             if (!QueryInfo<size_t>(driver_dispatch.clGetMemObjectInfo, memory, CL_MEM_OFFSET))
               return call_next();
             callback(memory, user_data);
             return CL_SUCCESS;
           });
     }},
    {"wrong-query", "wrong-result", "a sampler's filter mode is reported as its addressing mode",
     [] {
       AddPreCallHook<&DispatchTable::clGetSamplerInfo>([](auto& arguments) {
         if (std::get<1>(arguments) == CL_SAMPLER_ADDRESSING_MODE)
           std::get<1>(arguments) = CL_SAMPLER_FILTER_MODE;
       });
     }},
    {"rejected-source", "build-failure", "a program that has a switch does not build",
     [] {
       InstallSourceEditor([](std::string& text) { RejectSourceContaining(text, "switch ("); });
     }},
    {"compiler-crash", "crash", "a program that calls popcount aborts the process",
     [] {
       InstallSourceEditor([](std::string& text) {
         if (text.contains("popcount(")) std::abort();
       });
     }},
    {"copy-crash", "crash", "clEnqueueCopyBuffer within one buffer crashes",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueCopyBuffer>([](auto& arguments) {
         if (std::get<1>(arguments) == std::get<2>(arguments)) TriggerSegfault();
       });
     }},
    {"shared-crash", "crash",
     "a rectangle read or write with a slice pitch crashes in a function that both call",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueReadBufferRect>(
           [](auto& arguments) { CrashIfNonzero(std::get<7>(arguments)); });
       AddPreCallHook<&DispatchTable::clEnqueueWriteBufferRect>(
           [](auto& arguments) { CrashIfNonzero(std::get<7>(arguments)); });
     }},
    {"migrate-hang", "hang", "clEnqueueMigrateMemObjects of several objects never returns",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueMigrateMemObjects>([](auto& arguments) {
         if (std::get<1>(arguments) > 1) BlockForever();
       });
     }},
    {"rare", "wrong-result", "every 50th fill with a pattern of 8 bytes changes the pattern",
     [] {
       InterceptCall<&DispatchTable::clEnqueueFillBuffer>([](auto& arguments, auto call_next) {
         static std::atomic<int> fill_count;
         return std::get<3>(arguments) == 8 && ++fill_count % 50 == 0
                    ? CallWithCorruptedLastByte(std::get<2>(arguments), 8, call_next)
                    : call_next();
       });
     }},
    {"aged", "wrong-result",
     "once the process has made 500 buffers, a fill changes a pattern of 2 bytes",
     [] {
       static std::atomic<int> buffer_count;
       AddPreCallHook<&DispatchTable::clCreateBuffer>([](auto&) { ++buffer_count; });
       InterceptCall<&DispatchTable::clEnqueueFillBuffer>([](auto& arguments, auto call_next) {
         return std::get<3>(arguments) == 2 && buffer_count >= 500
                    ? CallWithCorruptedLastByte(std::get<2>(arguments), 2, call_next)
                    : call_next();
       });
     }},
    {"race", "wrong-result",
     "clEnqueueFillBuffer changes the pattern while another thread is inside it",
     [] {
       InterceptCall<&DispatchTable::clEnqueueFillBuffer>([](auto& arguments, auto call_next) {
         static std::atomic<int> active_call_count;
         const cl_int status = ++active_call_count > 1
                                   ? CallWithCorruptedLastByte(std::get<2>(arguments),
                                                               std::get<3>(arguments), call_next)
                                   : call_next();
         --active_call_count;
         return status;
       });
     }},
};

}  // namespace

std::span<const Fault> GetBasicFaults() { return kBasicFaults; }

}  // namespace clobber::faults
