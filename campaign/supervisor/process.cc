#include "campaign/supervisor/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "base/console.h"
#include "campaign/worker/protocol.h"
#include "driver/kernel_caches.h"

namespace clobber {
namespace {

constexpr size_t kMaxOutputTailBytes = 64 << 10;

std::vector<std::string> BuildWorkerEnvironment(const Path& cache_directory) {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    variables.insert(absl::StrSplit(*entry, absl::MaxSplits('=', 1)));
  }
  for (const char* name : {"TMPDIR", "XDG_CACHE_HOME"}) variables[name] = cache_directory;
  // A value that the user has set for one of these variables takes precedence.
  for (const KernelCacheVariables& cache : kKernelCacheVariables) {
    variables.emplace(cache.directory_variable, cache_directory);
  }
  // A sanitizer uses the last value of a repeated option, so the user's options override these
  // defaults.
  for (const auto& [name, default_options] :
       {std::pair{"ASAN_OPTIONS", "detect_leaks=0:allocator_may_return_null=1:"},
        std::pair{"UBSAN_OPTIONS", "halt_on_error=1:print_stacktrace=1:"},
        std::pair{"TSAN_OPTIONS", "halt_on_error=1:"}}) {
    variables[name].insert(0, default_options);
  }
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) entries.push_back(absl::StrCat(name, "=", value));
  return entries;
}

std::vector<char*> MakeNullTerminatedArray(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// The fields of a `stat` file, indexed by their numbers in proc(5). All fields are 0 if the thread
// has exited.
class ProcStat {
 public:
  static constexpr size_t kStateField = 3, kMajorFaultsField = 12, kFirstCpuTimeField = 14,
                          kLastCpuTimeField = 17, kResidentPagesField = 24;

  explicit ProcStat(const Path& directory) {
    const std::string text = ReadFile(directory / "stat", 1 << 20).value_or("");
    fields_ = absl::StrSplit(text.substr(text.rfind(')') + 1), ' ', absl::SkipEmpty());
    fields_.resize(kResidentPagesField, "0");
  }
  const std::string& operator[](size_t field_number) const {
    return fields_[field_number - kStateField];
  }
  int64_t GetIntegerField(size_t field_number) const {
    return std::atoll((*this)[field_number].c_str());
  }

 private:
  std::vector<std::string> fields_;
};

// Returns the number in the line of `text` that starts with `key`, or 0.
uint64_t FindProcValue(absl::string_view text, absl::string_view key) {
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    if (uint64_t value = 0; absl::ConsumePrefix(&line, key) && absl::SimpleAtoi(line, &value))
      return value;
  }
  return 0;
}

uint64_t CountStorageAccesses(const Path& process_directory) {
  const std::string text = ReadFile(process_directory / "io", 1 << 20).value_or("");
  return ProcStat(process_directory).GetIntegerField(ProcStat::kMajorFaultsField) +
         FindProcValue(text, "read_bytes:") + FindProcValue(text, "write_bytes:");
}

// Appends `process_directory` and those of the descendants to `visited_directories`.
void AccumulateActivity(const Path& process_directory, ProcessActivity& activity,
                        std::vector<Path>& visited_directories) {
  visited_directories.push_back(process_directory);
  const ProcStat process_stat(process_directory);
  for (size_t field_number = ProcStat::kFirstCpuTimeField;
       field_number <= ProcStat::kLastCpuTimeField; ++field_number) {
    activity.cpu_time +=
        absl::Seconds(process_stat.GetIntegerField(field_number)) / sysconf(_SC_CLK_TCK);
  }
  for (const Path& thread_directory : ListDirectory(process_directory / "task")) {
    const std::string state = ProcStat(thread_directory)[ProcStat::kStateField];
    if (state.find_first_of("RDTt") == 0) activity.is_idle = false;
    if (state.find_first_of("RTt") == 0) activity.has_runnable_thread = true;
    const std::string child_pids = ReadFile(thread_directory / "children", 1 << 20).value_or("");
    for (const absl::string_view child_pid : absl::StrSplit(child_pids, ' ', absl::SkipEmpty())) {
      AccumulateActivity(absl::StrCat("/proc/", child_pid), activity, visited_directories);
    }
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<WorkerProcess>> WorkerProcess::SpawnProcess(
    const FileDescriptor& socket, const FileDescriptor& shared_memory_file,
    const Path& cache_directory, bool should_echo_output) {
  FileDescriptor output_file(memfd_create("output", MFD_CLOEXEC));
  if (output_file.GetFd() < 0 || fcntl(output_file.GetFd(), F_SETFL, O_APPEND) != 0) {
    return MakeErrnoError("cannot create the worker's output file (memfd_create, fcntl)");
  }
  posix_spawn_file_actions_t file_actions;
  posix_spawn_file_actions_init(&file_actions);
  for (const int inherited_fd : {socket.GetFd(), shared_memory_file.GetFd()}) {
    posix_spawn_file_actions_adddup2(&file_actions, inherited_fd, inherited_fd);
  }
  posix_spawn_file_actions_adddup2(&file_actions, output_file.GetFd(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&file_actions, output_file.GetFd(), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&file_actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::vector<std::string> arguments = {"clobber", kWorkerCommand, absl::StrCat(socket.GetFd()),
                                        absl::StrCat(shared_memory_file.GetFd())};
  std::vector<std::string> environment = BuildWorkerEnvironment(cache_directory);
  pid_t pid = 0;
  // /proc/self/exe is the running executable, even if its file has since been replaced.
  const int spawn_error = posix_spawn(&pid, "/proc/self/exe", &file_actions, &attributes,
                                      MakeNullTerminatedArray(arguments).data(),
                                      MakeNullTerminatedArray(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&file_actions);
  errno = spawn_error;
  if (spawn_error != 0) return MakeErrnoError("cannot start a worker: posix_spawn(/proc/self/exe)");
  return std::make_unique<WorkerProcess>(pid, std::move(output_file), should_echo_output);
}

std::optional<int> WorkerProcess::WaitForExit(absl::Duration timeout) {
  const absl::Time deadline = GetMonotonicTime() + timeout;
  while (!wait_status_) {
    // The pid cannot be reused until the process is reaped, so killing its process group is safe.
    siginfo_t exit_info = {};
    waitid(P_PID, pid_, &exit_info, WEXITED | WNOHANG | WNOWAIT);
    if (exit_info.si_pid == pid_) {
      kill(-pid_, SIGKILL);
      waitpid(pid_, &wait_status_.emplace(), 0);
    } else if (GetMonotonicTime() < deadline) {
      absl::SleepFor(absl::Microseconds(500));
    } else {
      break;
    }
  }
  return wait_status_;
}

bool WorkerProcess::KillProcess() {
  if (!wait_status_ && !std::exchange(is_kill_sent_, true)) {
    kill(pid_, SIGKILL);
    WaitForExit(absl::Seconds(30));
  }
  return wait_status_.has_value();
}

size_t WorkerProcess::SignalThreads(int signal) const {
  return std::ranges::count_if(
      ListDirectory(absl::StrCat("/proc/", pid_, "/task")), [&](const Path& thread_directory) {
        return tgkill(pid_, std::atoi(thread_directory.filename().c_str()), signal) == 0;
      });
}

ProcessActivity WorkerProcess::SampleActivity() const {
  ProcessActivity activity;
  std::vector<Path> process_directories;
  AccumulateActivity(absl::StrCat("/proc/", pid_), activity, process_directories);
  if (!activity.IsBlocked()) return activity;
  for (const Path& directory : process_directories)
    activity.io_count += CountStorageAccesses(directory);
  activity.is_disk_busy =
      FindProcValue(ReadFile("/proc/stat", 16 << 20).value_or(""), "procs_blocked") > 0;
  return activity;
}

uint64_t WorkerProcess::GetResidentBytes() const {
  return ProcStat(absl::StrCat("/proc/", pid_)).GetIntegerField(ProcStat::kResidentPagesField) *
         getpagesize();
}

const std::string& WorkerProcess::ReadOutput() {
  const off_t end_offset = lseek(output_file_.GetFd(), 0, SEEK_END);
  if (end_offset <= output_read_offset_) return output_tail_;
  if (!should_echo_output_)
    output_read_offset_ =
        std::max<off_t>(output_read_offset_, end_offset - off_t{kMaxOutputTailBytes});
  std::string new_output(end_offset - output_read_offset_, '\0');
  new_output.resize(std::max<ssize_t>(
      0, pread(output_file_.GetFd(), new_output.data(), new_output.size(), output_read_offset_)));
  fallocate(output_file_.GetFd(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, end_offset);
  output_read_offset_ = end_offset;
  if (should_echo_output_) PrintToStderr(new_output);
  output_tail_ += new_output;
  output_tail_.erase(0, output_tail_.size() - std::min(output_tail_.size(), kMaxOutputTailBytes));
  return output_tail_;
}

void WorkerProcess::DiscardOutput() {
  ReadOutput();
  output_tail_.clear();
}

}  // namespace clobber
