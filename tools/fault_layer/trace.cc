#include "tools/fault_layer/trace.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <type_traits>

#include "tools/fault_layer/fault.h"
#include "tools/fault_layer/source.h"

namespace clobber::faults {
namespace {

int trace_fd = -1;

// One write() per record keeps the records of concurrent processes intact.
void AppendTraceRecord(std::string record) {
  record += '\n';
  if (write(trace_fd, record.data(), record.size()) >= 0) return;
  std::perror("CLOBBER_TRACE");
  std::_Exit(2);
}

// Records the name before the call, which may not return, and afterwards any error status.
template <auto kCall>
void TraceCall(const char* function_name) {
  static const char* const name = function_name;
  InterceptCall<kCall>([](auto&, auto call_next) {
    AppendTraceRecord(name);
    if constexpr (std::is_same_v<decltype(call_next()), cl_int>) {
      const cl_int status = call_next();
      if (status != CL_SUCCESS)
        AppendTraceRecord(std::string(name) + " returned " + std::to_string(status));
      return status;
    } else {
      return call_next();
    }
  });
}

void TraceQueueProperties(cl_command_queue_properties properties) {
  if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    AppendTraceRecord("CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
}

}  // namespace

void InstallCallTrace() {
  const char* path = std::getenv("CLOBBER_TRACE");
  if (!path) return;
  trace_fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  InstallSourceEditor([](const std::string& text) { AppendTraceRecord(text); });
  AddPreCallHook<&DispatchTable::clCreateCommandQueue>(
      [](auto& arguments) { TraceQueueProperties(std::get<2>(arguments)); });
  AddPreCallHook<&DispatchTable::clCreateCommandQueueWithProperties>([](auto& arguments) {
    for (const cl_queue_properties* entry = std::get<2>(arguments); entry && *entry; entry += 2) {
      if (*entry == CL_QUEUE_PROPERTIES) TraceQueueProperties(entry[1]);
    }
  });
#define TRACE_CALL(function) TraceCall<&DispatchTable::function>(#function)
  TRACE_CALL(clCreateCommandQueue);
  TRACE_CALL(clCreateCommandQueueWithProperties);
  TRACE_CALL(clCreateBuffer);
  TRACE_CALL(clCreateBufferWithProperties);
  TRACE_CALL(clCreateSubBuffer);
  TRACE_CALL(clCreateImage);
  TRACE_CALL(clCreateImage2D);
  TRACE_CALL(clCreateImage3D);
  TRACE_CALL(clCreateImageWithProperties);
  TRACE_CALL(clCreateSampler);
  TRACE_CALL(clCreateSamplerWithProperties);
  TRACE_CALL(clCreateUserEvent);
  TRACE_CALL(clCreateProgramWithSource);
  TRACE_CALL(clCreateProgramWithBinary);
  TRACE_CALL(clCreateProgramWithIL);
  TRACE_CALL(clBuildProgram);
  TRACE_CALL(clCompileProgram);
  TRACE_CALL(clLinkProgram);
  TRACE_CALL(clCloneKernel);
  TRACE_CALL(clSetKernelArgSVMPointer);
  TRACE_CALL(clSetEventCallback);
  TRACE_CALL(clSetMemObjectDestructorCallback);
  TRACE_CALL(clSVMAlloc);
  TRACE_CALL(clEnqueueNDRangeKernel);
  TRACE_CALL(clEnqueueTask);
  TRACE_CALL(clEnqueueReadBuffer);
  TRACE_CALL(clEnqueueWriteBuffer);
  TRACE_CALL(clEnqueueFillBuffer);
  TRACE_CALL(clEnqueueCopyBuffer);
  TRACE_CALL(clEnqueueReadBufferRect);
  TRACE_CALL(clEnqueueWriteBufferRect);
  TRACE_CALL(clEnqueueCopyBufferRect);
  TRACE_CALL(clEnqueueMapBuffer);
  TRACE_CALL(clEnqueueReadImage);
  TRACE_CALL(clEnqueueWriteImage);
  TRACE_CALL(clEnqueueFillImage);
  TRACE_CALL(clEnqueueCopyImage);
  TRACE_CALL(clEnqueueCopyImageToBuffer);
  TRACE_CALL(clEnqueueCopyBufferToImage);
  TRACE_CALL(clEnqueueMapImage);
  TRACE_CALL(clEnqueueUnmapMemObject);
  TRACE_CALL(clEnqueueMigrateMemObjects);
  TRACE_CALL(clEnqueueMarker);
  TRACE_CALL(clEnqueueMarkerWithWaitList);
  TRACE_CALL(clEnqueueBarrier);
  TRACE_CALL(clEnqueueBarrierWithWaitList);
  TRACE_CALL(clEnqueueWaitForEvents);
  TRACE_CALL(clEnqueueSVMMemcpy);
  TRACE_CALL(clEnqueueSVMMemFill);
  TRACE_CALL(clEnqueueSVMMap);
  TRACE_CALL(clEnqueueSVMUnmap);
  TRACE_CALL(clEnqueueSVMMigrateMem);
#undef TRACE_CALL
}

}  // namespace clobber::faults
