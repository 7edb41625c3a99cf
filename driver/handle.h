// Ownership of one reference to an OpenCL object.
#ifndef CLOBBER_DRIVER_HANDLE_H_
#define CLOBBER_DRIVER_HANDLE_H_

#include <CL/cl.h>

#include <memory>
#include <type_traits>

namespace clobber {

struct HandleDeleter {
  void operator()(cl_context context) const { clReleaseContext(context); }
  void operator()(cl_command_queue queue) const { clReleaseCommandQueue(queue); }
  void operator()(cl_program program) const { clReleaseProgram(program); }
};

template <class Handle>
using UniqueHandle = std::unique_ptr<std::remove_pointer_t<Handle>, HandleDeleter>;

}  // namespace clobber

#endif  // CLOBBER_DRIVER_HANDLE_H_
