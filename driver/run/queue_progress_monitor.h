// Tracks sample events in a deep queue. One wait for such a queue may take minutes, and the events
// distinguish slow progress from a hang.
#ifndef CLOBBER_DRIVER_RUN_QUEUE_PROGRESS_MONITOR_H_
#define CLOBBER_DRIVER_RUN_QUEUE_PROGRESS_MONITOR_H_

#include <CL/cl.h>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "absl/time/time.h"
#include "driver/executor.h"

namespace clobber::calls {

// While no call starts, a thread polls the events and counts each completed one as a call. At other
// times, the only effect on the driver is one extra reference per event.
class QueueProgressMonitor {
 public:
  static constexpr uint64_t kEventInterval = 64;  // in commands

  // Sets ExecutionProgress::is_overdue if events are still completing after `deadline`.
  QueueProgressMonitor(ExecutionProgress& progress, absl::Time deadline)
      : progress_(progress), deadline_(deadline) {}
  ~QueueProgressMonitor() { ReleaseEvents(); }

  // Thread-safe.
  void AddEvent(cl_event event);
  void ReleaseEvents();

 private:
  void PollEvents(const std::stop_token& stop_token);

  ExecutionProgress& progress_;
  const absl::Time deadline_;
  std::mutex mutex_;
  std::vector<cl_event> events_;
  std::jthread polling_thread_;
};

}  // namespace clobber::calls

#endif  // CLOBBER_DRIVER_RUN_QUEUE_PROGRESS_MONITOR_H_
