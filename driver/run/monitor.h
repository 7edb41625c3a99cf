// The state shared by all threads of a running script: progress, concurrency counters and verdict.
#ifndef CLOBBER_DRIVER_RUN_MONITOR_H_
#define CLOBBER_DRIVER_RUN_MONITOR_H_

#include <CL/cl.h>

#include <atomic>
#include <cstddef>
#include <string_view>

#include "driver/calls/call.h"
#include "driver/executor.h"
#include "driver/run/queue_progress_monitor.h"

namespace clobber::calls {

bool IsResourceErrorCode(cl_int status);
// Makes the failing `verdict` inconclusive until the Checker has classified it.
Verdict MakeResourceErrorVerdict(Verdict verdict);

// Returns the verdict for a valid call that returned the error `status`. Resource exhaustion is
// permitted, and therefore inconclusive. `query_parameter` is set for a clGet*Info call.
Verdict MakeErrorVerdict(std::string_view function_name, cl_int status,
                         std::string_view query_parameter = {});

class ExecutionMonitor {
 public:
  explicit ExecutionMonitor(ExecutionProgress& progress,
                            absl::Time deadline = absl::InfiniteFuture())
      : progress_(progress), queue_progress_monitor_(progress, deadline) {}

  QueueProgressMonitor& GetQueueProgressMonitor() { return queue_progress_monitor_; }

  void RecordCallStart(size_t statement_index, std::string_view call_name);
  // Called before and after each call on a secondary thread.
  void RecordCallEntry(const ApiFunction& function);
  void RecordCallExit(const ApiFunction& function);

  // Only the first `verdict` is recorded.
  void StopExecution(size_t statement_index, Verdict verdict);
  ExecutionProgress& GetProgress() { return progress_; }
  bool IsStopped() const { return is_stopped_.load(std::memory_order_relaxed); }

  // Call only after all threads have finished.
  Observation TakeObservation();

 private:
  ExecutionProgress& progress_;
  QueueProgressMonitor queue_progress_monitor_;
  std::atomic_flag call_name_lock_;
  std::atomic<int> active_thread_count_ = 0;
  std::atomic<int> max_threads_in_calls_ = 0;
  std::atomic<int> max_threads_in_same_function_ = 0;
  std::atomic<bool> is_stopped_ = false;
  Verdict verdict_;  // written by the thread that sets `is_stopped_`
};

}  // namespace clobber::calls

#endif  // CLOBBER_DRIVER_RUN_MONITOR_H_
