// The operating system process of a worker.
#ifndef CLOBBER_CAMPAIGN_SUPERVISOR_PROCESS_H_
#define CLOBBER_CAMPAIGN_SUPERVISOR_PROCESS_H_

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/system.h"

namespace clobber {

// CPU activity of a process and its descendants, such as a linker that the driver spawned.
struct ProcessActivity {
  absl::Duration cpu_time;
  bool is_idle = true;  // no thread is running, runnable, in an uninterruptible wait or stopped
  bool has_runnable_thread = false;  // or a stopped one
  // Sampled only if every thread waits, and at least one of them uninterruptibly (state D):
  uint64_t io_count = 0;      // increases while the process reads or writes storage
  bool is_disk_busy = false;  // a thread of any process waits for storage

  bool IsBlocked() const { return !is_idle && !has_runnable_thread; }
};

// The kernel kills the process when the thread that spawned it exits, for any reason.
class WorkerProcess {
 public:
  // Runs `clobber worker` with `socket` and `shared_memory_file` in a new process group, so that it
  // does not receive Ctrl-C. If `should_echo_output` is true, its output is forwarded to standard
  // error.
  static absl::StatusOr<std::unique_ptr<WorkerProcess>> SpawnProcess(
      const FileDescriptor& socket, const FileDescriptor& shared_memory_file,
      const Path& cache_directory, bool should_echo_output);
  WorkerProcess(pid_t pid, FileDescriptor output_file, bool should_echo_output)
      : pid_(pid), output_file_(std::move(output_file)), should_echo_output_(should_echo_output) {}
  ~WorkerProcess() { KillProcess(); }

  // Returns the waitpid() status, or nullopt if the process does not exit within `timeout`.
  std::optional<int> WaitForExit(absl::Duration timeout);
  // Returns false if the process survives SIGKILL, which is possible inside a kernel-mode driver.
  bool KillProcess();
  // Sends `signal` to every thread. Returns the number of threads signaled.
  size_t SignalThreads(int signal) const;

  pid_t GetPid() const { return pid_; }
  ProcessActivity SampleActivity() const;
  uint64_t GetResidentBytes() const;
  // Returns the last 64 KiB of the process output, and frees the older output.
  const std::string& ReadOutput();
  void DiscardOutput();

 private:
  const pid_t pid_;
  const FileDescriptor output_file_;
  const bool should_echo_output_;
  bool is_kill_sent_ = false;
  std::optional<int> wait_status_;
  off_t output_read_offset_ = 0;
  std::string output_tail_;
};

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_SUPERVISOR_PROCESS_H_
