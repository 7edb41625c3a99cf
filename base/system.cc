#include "base/system.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "base/format.h"

namespace clobber {
namespace {

std::atomic<bool> is_interrupted{false};

}  // namespace

FileDescriptor::~FileDescriptor() {
  if (fd_ >= 0) close(fd_);
}

absl::Status MakeErrnoError(absl::string_view context) {
  return absl::UnknownError(absl::StrCat(context, ": ", std::strerror(errno)));
}

absl::StatusOr<FileDescriptor> LockDirectory(const Path& directory) {
  // On NFS, an exclusive lock requires a file that is open for writing.
  FileDescriptor lock(open((directory / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (lock.GetFd() >= 0 && flock(lock.GetFd(), LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) return MakeErrnoError("cannot lock directory " + directory.string());
  return absl::AlreadyExistsError(std::format(
      "{}: directory is locked by another clobber process; use a separate --out for each run",
      directory.string()));
}

bool IsExistingPath(const Path& path) { return access(path.c_str(), F_OK) == 0; }

bool IsDirectory(const Path& path) { return IsExistingPath(path / "."); }

absl::Status CreateDirectories(const Path& directory) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  return error ? PrefixErrorWithPath(directory, absl::UnknownError(error.message()))
               : absl::OkStatus();
}

void RemoveDirectoryTree(const Path& path) {
  std::error_code ignored_error;
  std::filesystem::remove_all(path, ignored_error);
}

std::vector<Path> ListDirectory(const Path& directory) {
  std::vector<Path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry_iterator(directory, error), end;
       entry_iterator != end; entry_iterator.increment(error)) {
    if (!absl::StartsWith(entry_iterator->path().filename().string(), "."))
      entries.push_back(entry_iterator->path());
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

void InstallSupervisorSignalHandlers() {
  struct sigaction action = {};
  action.sa_handler = [](int) { is_interrupted = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction previous_action = {};
    sigaction(signal, &action, &previous_action);
    if (signal == SIGHUP && previous_action.sa_handler == SIG_IGN)
      std::signal(signal, SIG_IGN);  // nohup
  }
  action.sa_handler = [](int) {};
  sigaction(SIGXFSZ, &action, nullptr);
  std::signal(SIGCHLD,
              SIG_DFL);  // with SIG_IGN, workers are reaped automatically and their status is lost
}

bool IsInterrupted() { return is_interrupted; }

absl::Time GetMonotonicTime() {
  const auto read_steady_clock = [] {
    return absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
  };
  static const absl::Time clock_origin = absl::Now() - read_steady_clock();
  return clock_origin + read_steady_clock();
}

int CountUsableCores() {
  cpu_set_t core_set;
  return sched_getaffinity(0, sizeof(core_set), &core_set) == 0 ? CPU_COUNT(&core_set)
                                                                : CPU_SETSIZE;
}

std::string GetProcessorName() {
  const std::string cpu_info = ReadFile("/proc/cpuinfo", 16 << 20).value_or("");
  for (absl::string_view line : absl::StrSplit(cpu_info, '\n')) {
    if (absl::ConsumePrefix(&line, "model name\t: ")) return std::string(line);
  }
  return "";
}

std::string DescribeOperatingSystem() {
  std::string distribution;
  const std::string os_release = ReadFile("/etc/os-release", 1 << 20).value_or("");
  for (absl::string_view line : absl::StrSplit(os_release, '\n')) {
    if (absl::ConsumePrefix(&line, "PRETTY_NAME=\"")) {
      distribution = absl::StrCat(absl::StripSuffix(line, "\""), ", ");
    }
  }
  utsname kernel_info = {};
  uname(&kernel_info);
  return absl::StrCat(distribution, kernel_info.sysname, " ", kernel_info.release, " ",
                      kernel_info.machine);
}

}  // namespace clobber
