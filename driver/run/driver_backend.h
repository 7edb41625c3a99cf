// The CallBackend that executes one thread's calls on a driver, and performs the checks that need
// no model.
#ifndef CLOBBER_DRIVER_RUN_DRIVER_BACKEND_H_
#define CLOBBER_DRIVER_RUN_DRIVER_BACKEND_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "driver/calls/call_backend.h"
#include "driver/executor.h"
#include "driver/run/callbacks.h"
#include "driver/run/context.h"
#include "driver/run/host_arena.h"
#include "driver/run/monitor.h"

namespace clobber::calls {

struct ThreadMemory {
  HostArena script_arena;  // reset before each script
  HostArena call_arena;    // reset before each call
};

// The read results and command counts of one thread.
struct ThreadResults {
  std::vector<ReadResult> read_results;
  uint64_t command_count = 0;
  uint64_t launch_count = 0;
  uint64_t max_in_flight_count = 0;
};

class DriverBackend final : public CallBackend {
 public:
  DriverBackend(Context& context, ExecutionMonitor& monitor, CallbackRegistry& callbacks,
                ThreadMemory& memory, ThreadResults& results, bool is_secondary_thread)
      : context_(context),
        monitor_(monitor),
        callbacks_(callbacks),
        memory_(memory),
        results_(results),
        is_secondary_thread_(is_secondary_thread) {}

  // `iteration` is the iteration index of the enclosing repeat, if there is one.
  void SetPosition(size_t statement_index, std::optional<uint64_t> iteration) {
    statement_index_ = statement_index;
    iteration_ = iteration;
  }

  // driver_backend.cc
  bool IssueCall(const ApiCall& call) override;
  bool BuildProgram(Object& program) override;
  void AssignHandle(Object& object, const Operand& value) override;
  void ReadMapping(const Object& mapping) override;
  void WriteMapping(const Object& mapping, const Data& data, uint64_t size) override;

  // checks.cc
  bool CheckWorkGroupSize(const Object& kernel, const Object& device,
                          uint64_t work_item_count) override;
  void CheckQuery(const InfoQuery& query) override;
  void CheckProfilingTimes(const Object& event) override;
  void CheckEventsBlocked(absl::Span<const Object* const> events) override;
  void CheckNotDestroyed(const Object& memory) override;
  void CheckMapping(const Object& mapping, std::optional<MemoryOffset> address) override;

 private:
  // State that marshaling the operands of the current call produces.
  struct CallFrame {
    const ApiCall* call = nullptr;
    cl_int error_code = 0;
    bool has_error_code = false;  // errcode_ret is not NULL
    bool is_blocking = false;
    bool is_read = false;
    absl::Span<uint8_t> transient_memory;
    CallbackRecord* callback_record = nullptr;
    Object* callback_object = nullptr;
  };

  uintptr_t MarshalOperand(const Operand& operand);
  void* PrepareHostMemory(const HostMemory& memory);
  template <class T>
  T* AllocateScratch(size_t element_count = 1) {
    return reinterpret_cast<T*>(memory_.call_arena.AllocateBytes(element_count * sizeof(T)).data());
  }
  uintptr_t InvokeFunction(const ApiFunction& function, const uintptr_t* arguments);
  // Checks a call that returned an error or NULL, produced no event, or has an expected error.
  void CheckErrorResult(const ApiCall& call, cl_int status, bool is_result_null);
  // Calls a clGet*Info function. On error, stops the script and returns false.
  bool QueryObjectInfo(const ApiFunction& function, const Object& object,
                       const std::optional<Operand>& extra_operand, ApiConstant parameter,
                       size_t size, void* result, size_t* result_size = nullptr);
  void ReportFailure(FailureKind kind, std::string symptom, std::string detail, std::string rule);
  void ReportFailure(Failure failure);

  Context& context_;
  ExecutionMonitor& monitor_;
  CallbackRegistry& callbacks_;
  ThreadMemory& memory_;
  ThreadResults& results_;
  const bool is_secondary_thread_;
  size_t statement_index_ = 0;
  std::optional<uint64_t> iteration_;
  uint64_t in_flight_count_ = 0;
  uint64_t last_checkpoint_count_ =
      0;  // `in_flight_count_` when an event was last passed to QueueProgressMonitor
  CallFrame frame_;
  // Keyed by statement index and size, so that all iterations of a repeat share one block.
  absl::flat_hash_map<std::pair<size_t, uint64_t>, void*> repeated_blocks_;
};

}  // namespace clobber::calls

#endif  // CLOBBER_DRIVER_RUN_DRIVER_BACKEND_H_
