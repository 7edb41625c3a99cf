#include "driver/run/queue_progress_monitor.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>

#include "absl/time/clock.h"

namespace clobber::calls {
namespace {

// With fewer events than this, no polling thread is started.
constexpr size_t kMinPolledEventCount = 8;
constexpr std::chrono::milliseconds kPollInterval(200);

bool IsEventComplete(cl_event event) {
  cl_int status = CL_QUEUED;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status == CL_COMPLETE;
}

}  // namespace

void QueueProgressMonitor::AddEvent(cl_event event) {
  if (clRetainEvent(event) != CL_SUCCESS) return;
  const std::lock_guard lock(mutex_);
  events_.push_back(event);
  if (events_.size() == kMinPolledEventCount) {
    polling_thread_ =
        std::jthread([this](const std::stop_token& stop_token) { PollEvents(stop_token); });
  }
}

void QueueProgressMonitor::ReleaseEvents() {
  polling_thread_ = {};
  for (cl_event event : events_) clReleaseEvent(event);
  events_.clear();
}

void QueueProgressMonitor::PollEvents(const std::stop_token& stop_token) {
  std::condition_variable_any stop_condition;
  std::unique_lock lock(mutex_);
  ptrdiff_t completed_count = 0;  // completed events are at the front of `events_`
  for (uint64_t previous_call_count = progress_.call_count; !stop_condition.wait_for(
           lock, stop_token, kPollInterval, [&stop_token] { return stop_token.stop_requested(); });
       previous_call_count = progress_.call_count) {
    if (progress_.call_count != previous_call_count) continue;
    const auto first_pending = events_.begin() + completed_count;
    const ptrdiff_t newly_completed_count =
        std::partition(first_pending, events_.end(), IsEventComplete) - first_pending;
    completed_count += newly_completed_count;
    progress_.call_count += newly_completed_count;
    if (newly_completed_count > 0 && absl::Now() > deadline_) progress_.is_overdue = true;
  }
}

}  // namespace clobber::calls
