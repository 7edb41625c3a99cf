// Leak faults, one per object type.
#include <fcntl.h>

#include <cstdlib>
#include <cstring>

#include "tools/fault_layer/fault.h"

namespace clobber::faults {
namespace {

void LeakMemory() {
  constexpr size_t kLeakBytes = 4096;
  // The pointer is volatile so that the compiler does not elide the allocation.
  void* volatile block = std::malloc(kLeakBytes);
  std::memset(block, 1, kLeakBytes);
}

template <auto... kCalls>
void InstallLeak() {
  (AddPreCallHook<kCalls>([](auto&) { LeakMemory(); }), ...);
}

template <auto... kCalls>
void InstallEventLeak() {
  (AddPreCallHook<kCalls>([](auto& arguments) {
     if (std::get<cl_event*>(arguments)) LeakMemory();
   }),
   ...);
}

constexpr Fault kLeakFaults[] = {
    {"leak-buffer", "leak", "4 KiB for each buffer",
     InstallLeak<&DispatchTable::clCreateBuffer, &DispatchTable::clCreateBufferWithProperties>},
    {"leak-sub-buffer", "leak", "4 KiB for each sub-buffer",
     InstallLeak<&DispatchTable::clCreateSubBuffer>},
    {"leak-image", "leak", "4 KiB for each image",
     InstallLeak<&DispatchTable::clCreateImage, &DispatchTable::clCreateImageWithProperties>},
    {"leak-sampler", "leak", "4 KiB for each sampler",
     InstallLeak<&DispatchTable::clCreateSampler, &DispatchTable::clCreateSamplerWithProperties>},
    {"leak-event", "leak", "4 KiB for the event of each launch, marker, and buffer command",
     InstallEventLeak<&DispatchTable::clEnqueueNDRangeKernel,
                      &DispatchTable::clEnqueueMarkerWithWaitList,
                      &DispatchTable::clEnqueueReadBuffer, &DispatchTable::clEnqueueWriteBuffer,
                      &DispatchTable::clEnqueueFillBuffer, &DispatchTable::clEnqueueCopyBuffer>},
    {"leak-user-event", "leak", "4 KiB for each user event",
     InstallLeak<&DispatchTable::clCreateUserEvent>},
    {"leak-kernel", "leak", "4 KiB for each kernel",
     InstallLeak<&DispatchTable::clCreateKernel, &DispatchTable::clCloneKernel>},
    {"leak-program", "leak", "4 KiB for each program",
     InstallLeak<&DispatchTable::clCreateProgramWithSource>},
    {"leak-queue", "leak", "4 KiB for each queue",
     InstallLeak<&DispatchTable::clCreateCommandQueue,
                 &DispatchTable::clCreateCommandQueueWithProperties>},
    {"leak-context", "leak", "4 KiB for each context",
     InstallLeak<&DispatchTable::clCreateContext>},
    {"leak-descriptor", "leak", "a file descriptor for each sampler",
     [] {
       AddPreCallHook<&DispatchTable::clCreateSampler>(
           [](auto&) { open("/dev/null", O_RDONLY | O_CLOEXEC); });
     }},
};

}  // namespace

std::span<const Fault> GetLeakFaults() { return kLeakFaults; }

}  // namespace clobber::faults
