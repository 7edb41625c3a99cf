// The supervisor's handle to one worker. Must be used only by the thread that starts it.
#ifndef CLOBBER_CAMPAIGN_SUPERVISOR_WORKER_H_
#define CLOBBER_CAMPAIGN_SUPERVISOR_WORKER_H_

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "campaign/supervisor/driver_cache.h"
#include "campaign/supervisor/process.h"
#include "campaign/supervisor/watchdog.h"
#include "campaign/supervisor/worker_exit.h"
#include "campaign/worker/connection.h"
#include "campaign/worker/protocol.h"

namespace clobber {

// The driver, device and timeouts with which workers are started.
struct WorkerConfig {
  InstalledDriver driver;
  std::optional<DeviceDescription> device;  // if empty, the worker only lists the devices
  absl::Duration hang_timeout;
  bool is_verbose = false;
  std::vector<std::string> focused_features;
  std::vector<std::string> excluded_features;
  std::shared_ptr<DriverCache> driver_cache = std::make_shared<DriverCache>();

  bool IsCpuDevice() const { return device && device->identity.type == "cpu"; }
  // A healthy process sleeps while a GPU executes its commands, so only a CPU device has a shorter
  // idle timeout.
  HangTimeouts GetTimeouts() const {
    return {IsCpuDevice() ? hang_timeout / 8 : hang_timeout, hang_timeout};
  }
  // Returns how late a callback may be. Each detection of a missing one costs this much time.
  absl::Duration GetCallbackTimeout() const {
    return IsCpuDevice()
               ? std::max(hang_timeout / 5, std::min(hang_timeout, kDefaultCallbackTimeout))
               : hang_timeout;
  }
};

// Returns true if the caller should stop waiting.
using StopPredicate = absl::FunctionRef<bool()>;

absl::Status MakeDeviceLostError(absl::string_view reason);

class Worker {
 public:
  // Returns immediately; the driver loads asynchronously.
  static absl::StatusOr<std::unique_ptr<Worker>> StartWorker(const WorkerConfig& worker_config);
  ~Worker();

  // Waits until the driver is loaded, which must precede any job. Returns Cancelled if
  // `should_stop` returns true.
  absl::Status WaitUntilReady(StopPredicate should_stop);
  const std::vector<DeviceDescription>& GetDevices() const { return ready_message_->devices; }

  // Reports a driver crash or hang as a verdict. Returns Aborted if the worker exited for another
  // reason.
  absl::StatusOr<Verdict> CheckScenario(const CheckJob& job, HangTimeouts timeouts,
                                        StopPredicate should_stop);

  template <class Message>
  void SendMessage(const Message& message, HangTimeouts timeouts) {
    watchdog_ = Watchdog(timeouts);
    shared_memory_->progress.use_short_timeout =
        timeouts.idle_timeout < worker_config_.GetTimeouts().idle_timeout;
    connection_->SendMessage(message);
  }
  // Waits up to `Watchdog::kPollInterval` for the next message, and checks for an exit or hang if
  // there is none. Fails if a hung worker cannot be killed.
  absl::StatusOr<std::optional<std::string>> PollMessage();
  const std::optional<WorkerExit>& GetExit() const { return exit_; }
  bool WasKilledExternally() const { return exit_ && exit_->cause == WorkerExit::Cause::kKilled; }
  void HalveTimeouts() { watchdog_.HalveTimeouts(); }

  // Returns true if the worker's resident size exceeds `max_resident_bytes` or its cache directory
  // is full.
  absl::StatusOr<bool> NeedsRestart(uint64_t max_resident_bytes) const;
  // Returns what the process printed while it loaded the driver, and during the last check.
  std::string ReadDriverOutput() { return startup_output_ + process_->ReadOutput(); }
  pid_t GetPid() const { return process_->GetPid(); }
  uint64_t GetResidentBytes() const { return process_->GetResidentBytes(); }
  WorkerSharedMemory& GetSharedMemory() { return *shared_memory_; }

 private:
  Worker(const WorkerConfig& worker_config, std::shared_ptr<const CacheDirectory> cache_directory,
         SharedMemoryMapping shared_memory, FileDescriptor socket,
         std::unique_ptr<WorkerProcess> process);

  absl::Status CheckForHang();
  // Returns nullopt if the worker has exited.
  absl::StatusOr<std::optional<std::string>> WaitForResponse(StopPredicate should_stop);

  const WorkerConfig& worker_config_;
  std::shared_ptr<const CacheDirectory> cache_directory_;
  SharedMemoryMapping shared_memory_;
  std::unique_ptr<WorkerProcess> process_;
  std::optional<Connection> connection_;
  Watchdog watchdog_;
  std::optional<ReadyMessage> ready_message_;
  std::string startup_output_;
  std::optional<WorkerExit> exit_;
};

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_SUPERVISOR_WORKER_H_
