// Stack capture in a worker. A thread records its own stack when it crashes, calls exit(), or
// receives `kStackSignal` from the supervisor.
//
// The handlers are installed once, before the driver loads, because a driver may handle the same
// signals. Such drivers forward the signals that they do not handle.
#ifndef CLOBBER_CAMPAIGN_WORKER_STACKS_H_
#define CLOBBER_CAMPAIGN_WORKER_STACKS_H_

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>

namespace clobber {

// No library uses SIGURG, and its default action is to ignore it.
inline constexpr int kStackSignal = SIGURG;

struct ThreadStack {
  std::atomic<bool> is_complete;
  bool is_driver_thread;  // created by the driver
  bool has_driver_frame;  // a frame is outside clobber and the C library
  char frames[8192];      // one per line, innermost first: "function (library+0x1234)"
};

struct StackTraces {
  std::atomic<int> fatal_signal;
  ThreadStack exit_stack;  // of the thread that terminated the process
  std::atomic<uint32_t> requested_stack_count;
  std::array<ThreadStack, 256> thread_stacks;  // the first `requested_stack_count` are in use
};

void InstallStackRecorder(StackTraces& stacks);

// After this call, an exit() from the driver records its stack and terminates the process before
// previously registered exit handlers run.
void InstallDriverExitHandler();

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_WORKER_STACKS_H_
