#include "campaign/supervisor/worker.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/console.h"
#include "base/format.h"
#include "base/status.h"

namespace clobber {
namespace {

// The timeout is short because a thread that blocks `kStackSignal` never responds.
void CollectStacks(const WorkerProcess& process, const StackTraces& stacks) {
  const auto signaled_thread_count = static_cast<ptrdiff_t>(process.SignalThreads(kStackSignal));
  const absl::Time deadline = GetMonotonicTime() + absl::Seconds(1);
  while (GetMonotonicTime() < deadline &&
         std::ranges::count_if(stacks.thread_stacks, [](auto& thread_stack) {
           return thread_stack.is_complete.load();
         }) < signaled_thread_count) {
    absl::SleepFor(absl::Milliseconds(2));
  }
}

}  // namespace

absl::Status MakeDeviceLostError(absl::string_view reason) {
  return absl::UnavailableError(absl::StrCat("device lost: ", reason));
}

absl::StatusOr<std::unique_ptr<Worker>> Worker::StartWorker(const WorkerConfig& worker_config) {
  ASSIGN_OR_RETURN(std::shared_ptr<const CacheDirectory> cache_directory,
                   worker_config.driver_cache->GetCurrentDirectory());
  const FileDescriptor shared_memory_file(memfd_create("clobber-worker", MFD_CLOEXEC));
  int socket_fds[2];
  if (shared_memory_file.GetFd() < 0 ||
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, socket_fds) != 0) {
    return MakeErrnoError("cannot create the worker's shared memory file or socket pair");
  }
  FileDescriptor supervisor_socket(socket_fds[0]);
  const FileDescriptor worker_socket(socket_fds[1]);
  ASSIGN_OR_RETURN(SharedMemoryMapping shared_memory, MapSharedMemory(shared_memory_file));
  shared_memory->supervisor_pid = getpid();
  shared_memory->progress.callback_timeout_ms =
      absl::ToInt64Milliseconds(worker_config.GetCallbackTimeout());
  ASSIGN_OR_RETURN(
      std::unique_ptr<WorkerProcess> process,
      WorkerProcess::SpawnProcess(worker_socket, shared_memory_file, cache_directory->GetPath(),
                                  worker_config.is_verbose));
  return std::unique_ptr<Worker>(new Worker(worker_config, std::move(cache_directory),
                                            std::move(shared_memory), std::move(supervisor_socket),
                                            std::move(process)));
}

Worker::Worker(const WorkerConfig& worker_config,
               std::shared_ptr<const CacheDirectory> cache_directory,
               SharedMemoryMapping shared_memory, FileDescriptor socket,
               std::unique_ptr<WorkerProcess> process)
    : worker_config_(worker_config),
      cache_directory_(std::move(cache_directory)),
      shared_memory_(std::move(shared_memory)),
      process_(std::move(process)),
      connection_(std::move(socket)),
      watchdog_({worker_config.hang_timeout, worker_config.hang_timeout}) {
  SetupMessage setup_message = {.driver = worker_config.driver,
                                .focused_features = worker_config.focused_features,
                                .excluded_features = worker_config.excluded_features};
  if (worker_config.device) setup_message.device_index = worker_config.device->identity.index;
  connection_->SendMessage(setup_message);
}

// An idle worker is allowed to exit normally, so that an instrumented driver writes its coverage
// data.
Worker::~Worker() {
  connection_.reset();
  if (shared_memory_->is_awaiting_job) process_->WaitForExit(absl::Seconds(1));
  process_->ReadOutput();
}

absl::Status Worker::WaitUntilReady(StopPredicate should_stop) {
  if (!ready_message_) {
    ASSIGN_OR_RETURN(const std::optional<std::string> response, WaitForResponse(should_stop));
    if (!response) {
      return absl::UnknownError(std::format("the worker exited while loading driver {}:\n{}",
                                            worker_config_.driver.library,
                                            IndentLines(DescribeFailure(exit_->failure))));
    }
    ASSIGN_OR_RETURN(ready_message_, ParseJson<ReadyMessage>(*response));
    startup_output_ = process_->ReadOutput();
  }
  return ready_message_->error_message.empty() ? absl::OkStatus()
                                               : absl::NotFoundError(ready_message_->error_message);
}

absl::StatusOr<Verdict> Worker::CheckScenario(const CheckJob& job, HangTimeouts timeouts,
                                              StopPredicate should_stop) {
  RETURN_IF_ERROR(WaitUntilReady(should_stop));
  process_->DiscardOutput();
  SendMessage(JobMessage{.check_job = job}, timeouts);
  ASSIGN_OR_RETURN(const std::optional<std::string> response, WaitForResponse(should_stop));
  if (response) return ParseJson<Verdict>(*response);
  if (exit_->cause == WorkerExit::Cause::kDriverFailure) {
    return Verdict{.outcome = Outcome::kFail, .failure = exit_->failure};
  }
  if (exit_->cause == WorkerExit::Cause::kKilled) {
    return absl::AbortedError(
        std::format("worker {} was killed by an external signal ({}, possibly from the OOM killer)",
                    GetPid(), exit_->failure.symptom));
  }
  return absl::AbortedError(std::format("worker {} failed outside the driver\n{}", GetPid(),
                                        DescribeFailure(exit_->failure)));
}

absl::StatusOr<std::optional<std::string>> Worker::WaitForResponse(StopPredicate should_stop) {
  while (!exit_) {
    ASSIGN_OR_RETURN(std::optional<std::string> line, PollMessage());
    if (line) return line;
    if (!exit_ && should_stop())
      return absl::CancelledError(std::format(
          "wait for worker {} cancelled: --time expired or the run was interrupted", GetPid()));
  }
  return std::nullopt;
}

absl::StatusOr<std::optional<std::string>> Worker::PollMessage() {
  // Checks for exit before reading, so that every message from an exited worker is received.
  const bool has_exited = process_->WaitForExit({}).has_value();
  std::optional<std::string> line =
      connection_->ReceiveLine(has_exited ? absl::Duration() : Watchdog::kPollInterval);
  if (line) {
    process_->ReadOutput();
  } else if (has_exited) {
    exit_ = DiagnoseExit(*process_->WaitForExit({}), *shared_memory_, process_->ReadOutput());
  } else if (!connection_->IsClosed() || !process_->WaitForExit(Watchdog::kPollInterval)) {
    RETURN_IF_ERROR(CheckForHang());
  }
  return line;
}

absl::Status Worker::CheckForHang() {
  process_->ReadOutput();
  const std::optional<std::string> hang_description = watchdog_.DetectHang(
      {.timestamp = GetMonotonicTime(),
       .finished_scenario_count = shared_memory_->finished_scenario_count,
       .started_call_count = shared_memory_->progress.call_count,
       .last_call_name = shared_memory_->IsExecutingInDriver()
                             ? ReadBoundedString(shared_memory_->progress.call_name)
                             : "",
       .activity = process_->SampleActivity(),
       .is_short_scenario = shared_memory_->progress.is_short_scenario});
  if (!hang_description && shared_memory_->progress.is_overdue && process_->KillProcess())
    exit_ = {WorkerExit::Cause::kDeadlineExceeded};
  if (!hang_description) return absl::OkStatus();
  if (!shared_memory_->progress.use_short_timeout) CollectStacks(*process_, shared_memory_->stacks);
  const bool is_killed = process_->KillProcess();
  // A thread that crashes while holding a lock may deadlock while recording its stack.
  exit_ = shared_memory_->stacks.fatal_signal
              ? DiagnoseExit(0, *shared_memory_, process_->ReadOutput())
              : DiagnoseHang(*hang_description, *shared_memory_);
  return is_killed ? absl::OkStatus()
                   : MakeDeviceLostError(
                         std::format("hung worker {} did not exit after SIGKILL", GetPid()));
}

absl::StatusOr<bool> Worker::NeedsRestart(uint64_t max_resident_bytes) const {
  ASSIGN_OR_RETURN(const std::shared_ptr<const CacheDirectory> current_cache_directory,
                   worker_config_.driver_cache->GetCurrentDirectory());
  return current_cache_directory != cache_directory_ || GetResidentBytes() > max_resident_bytes;
}

}  // namespace clobber
