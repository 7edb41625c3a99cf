#include "fuzzers/standalone_environment.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "base/files.h"
#include "base/format.h"
#include "base/status.h"
#include "driver/kernel_caches.h"

namespace clobber {
namespace {

std::string GetEnvironmentVariable(const char* name, const std::string& default_value = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : default_value;
}

// A fuzzer usually terminates by crashing, so a child process removes the directory when the write
// end of its pipe closes.
absl::StatusOr<Path> CreateTemporaryDirectory() {
  std::string directory =
      absolute(Path(GetEnvironmentVariable("TMPDIR", "/tmp")) / "clobber-standalone-XXXXXX");
  int pipe_fds[2];
  if (mkdtemp(directory.data()) == nullptr || pipe2(pipe_fds, O_CLOEXEC) != 0) {
    const char* const error_text = std::strerror(errno);
    return absl::UnknownError(std::format("cannot set up temporary directory {} (from TMPDIR): {}",
                                          directory, error_text));
  }
  if (fork() == 0) {
    setsid();
    close(pipe_fds[1]);
    char unused_byte = 0;
    while (read(pipe_fds[0], &unused_byte, 1) < 0 && errno == EINTR) continue;
    std::error_code ignored_error;
    std::filesystem::remove_all(directory, ignored_error);
    std::_Exit(0);
  }
  close(pipe_fds[0]);
  return directory;
}

}  // namespace

absl::StatusOr<StandaloneEnvironment> SetUpStandaloneEnvironment() {
  ASSIGN_OR_RETURN(const Path directory, CreateTemporaryDirectory());
  setenv("XDG_CACHE_HOME", directory.c_str(), 1);
  // With its cache off, a driver keeps only the files of the programs that are alive.
  for (const KernelCacheVariables& cache : kKernelCacheVariables) {
    setenv(cache.disable_variable, cache.disable_value, 0);
  }

  StandaloneEnvironment environment = {GetEnvironmentVariable("CLOBBER_DRIVER"),
                                       GetEnvironmentVariable("CLOBBER_DEVICE"),
                                       GetEnvironmentVariable("CLOBBER_KNOWN")};
  const Path bundle_directory =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("driver");
  if (environment.driver.empty() && is_directory(bundle_directory)) {
    environment.driver = bundle_directory / "driver.icd";
    if (environment.known_list_path.empty())
      environment.known_list_path = bundle_directory / "known.txt";
    const std::string search_path = GetEnvironmentVariable("PATH", "/usr/bin:/bin");
    setenv("PATH", absl::StrCat((bundle_directory / "bin").string(), ":", search_path).c_str(), 1);
  }
  return environment;
}

}  // namespace clobber
