// Wrappers for operating system services.
#ifndef CLOBBER_BASE_SYSTEM_H_
#define CLOBBER_BASE_SYSTEM_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "base/files.h"

namespace clobber {

// Owns a file descriptor.
class FileDescriptor {
 public:
  explicit FileDescriptor(int fd = -1) : fd_(fd) {}
  FileDescriptor(FileDescriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~FileDescriptor();

  int GetFd() const { return fd_; }

 private:
  int fd_;
};

// Returns an error with the message "`context`: strerror(errno)".
absl::Status MakeErrnoError(absl::string_view context);

// Locks `directory` exclusively until the returned descriptor is closed or the process exits.
// Returns AlreadyExists if another process holds the lock.
absl::StatusOr<FileDescriptor> LockDirectory(const Path& directory);

bool IsExistingPath(const Path& path);
bool IsDirectory(const Path& path);
absl::Status CreateDirectories(const Path& directory);
void RemoveDirectoryTree(const Path& path);
// Returns the sorted entries of `directory`, excluding hidden ones. Returns an empty list if
// `directory` does not exist.
std::vector<Path> ListDirectory(const Path& directory);

// After this call, SIGINT, SIGTERM, SIGHUP and SIGPIPE only make IsInterrupted() return true, and a
// write that exceeds RLIMIT_FSIZE fails instead of terminating the process.
void InstallSupervisorSignalHandlers();
bool IsInterrupted();

// Like absl::Now(), but unaffected by changes to the system clock.
absl::Time GetMonotonicTime();

int CountUsableCores();
std::string GetProcessorName();
// Returns the distribution, kernel version and architecture.
std::string DescribeOperatingSystem();
// Returns the release version and, if built in a git checkout, the commit hash.
absl::string_view GetClobberVersion();
// Returns the path of the corpus that is installed with clobber.
Path GetBundledCorpusPath();

}  // namespace clobber

#endif  // CLOBBER_BASE_SYSTEM_H_
