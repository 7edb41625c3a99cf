// An OpenCL context with its default queue and a cache of built programs.
#ifndef CLOBBER_DRIVER_RUN_CONTEXT_H_
#define CLOBBER_DRIVER_RUN_CONTEXT_H_

#include <CL/cl.h>

#include <memory>
#include <mutex>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "driver/calls/object.h"
#include "driver/handle.h"
#include "types/verdict.h"

namespace clobber::calls {

// Receives the name of each OpenCL function before it is called.
using CallReporter = absl::FunctionRef<void(const char*)>;

template <class T>
using ValueOrVerdict = std::variant<T, Verdict>;

class Context {
 public:
  static ValueOrVerdict<std::unique_ptr<Context>> CreateContext(std::vector<cl_device_id> devices,
                                                                CallReporter report_call);

  const ContextObjects& GetContextObjects() const { return context_objects_; }

  // Builds `program` for all devices. Thread-safe.
  ValueOrVerdict<UniqueHandle<cl_program>> BuildProgram(const DeclareProgram& program,
                                                        CallReporter report_call) const;
  // Returns `program` from the cache, or builds and caches it. Not thread-safe.
  ValueOrVerdict<UniqueHandle<cl_program>> GetOrBuildProgram(const DeclareProgram& program,
                                                             CallReporter report_call);
  // May be called concurrently with GetOrBuildProgram().
  bool HasCachedProgram(const DeclareProgram& program) const;

 private:
  struct CachedProgram {
    DeclareProgram declaration;
    UniqueHandle<cl_program> program;
  };

  std::vector<cl_device_id> devices_;
  UniqueHandle<cl_context> context_;
  UniqueHandle<cl_command_queue> queue_;
  ContextObjects context_objects_;
  mutable std::mutex cache_mutex_;
  std::vector<CachedProgram> program_cache_;  // ordered from least to most recently used
};

}  // namespace clobber::calls

#endif  // CLOBBER_DRIVER_RUN_CONTEXT_H_
