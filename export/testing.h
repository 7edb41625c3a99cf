// Helpers for tests that run scenarios and reproducers on a real driver, each in a separate
// process.
#ifndef CLOBBER_EXPORT_TESTING_H_
#define CLOBBER_EXPORT_TESTING_H_

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "check/checker.h"
#include "gtest/gtest.h"
#include "scenario/text.h"

namespace clobber {

// Returns the .icd file in CLOBBER_DRIVER, or that of Debian's PoCL by default.
inline std::string GetTestDriver() {
  const char* driver_name = std::getenv("CLOBBER_DRIVER");
  return driver_name ? driver_name : "/etc/OpenCL/vendors/pocl.icd";
}

inline Scenario ParseTestScenario(absl::string_view statements) {
  const absl::StatusOr<Scenario> scenario =
      ParseScenario(absl::StrCat("clobber 1\n", statements, "\n"));
  EXPECT_TRUE(scenario.ok()) << scenario.status();
  return scenario.value_or(Scenario());
}

struct ProcessResult {
  int exit_status;  // 128 + the signal number if killed by a signal, as in a shell
  std::string output;
};

inline ProcessResult RunInChildProcess(absl::FunctionRef<int()> child_function) {
  int pipe_descriptors[2];
  EXPECT_EQ(pipe(pipe_descriptors), 0);
  std::fflush(nullptr);
  const pid_t child_pid = fork();
  if (child_pid == 0) {
    dup2(pipe_descriptors[1], STDOUT_FILENO);
    dup2(pipe_descriptors[1], STDERR_FILENO);
    const rlimit zero_core_limit{};
    setrlimit(RLIMIT_CORE, &zero_core_limit);
    const int exit_status = child_function();
    std::fflush(nullptr);
    _exit(exit_status);
  }
  close(pipe_descriptors[1]);
  ProcessResult result{};
  char buffer[4096];
  for (ssize_t size = 0; (size = read(pipe_descriptors[0], buffer, sizeof buffer)) > 0;)
    result.output.append(buffer, size);
  close(pipe_descriptors[0]);
  waitpid(child_pid, &result.exit_status, 0);
  result.exit_status = WIFEXITED(result.exit_status) ? WEXITSTATUS(result.exit_status)
                                                     : 128 + WTERMSIG(result.exit_status);
  return result;
}

// Call only in a child process.
inline Checker& GetTestChecker() {
  static ExecutionProgress progress;
  static Checker& checker =
      *new Checker(Checker::CreateChecker(
                       LoadDriver(ResolveDriver(GetTestDriver()).value()).value().at(0), progress)
                       .value());
  return checker;
}

// Compiles a reproducer with the command in its header comment, treating warnings as errors.
class Reproducer {
 public:
  explicit Reproducer(const std::string& source)
      : directory_(testing::TempDir() + "clobber-XXXXXX") {
    EXPECT_TRUE(mkdtemp(directory_.data()));
    std::ofstream(directory_ + "/repro.c") << source;
    const ProcessResult build_result = RunInChildProcess([this] {
      return chdir(directory_.c_str()) ||
             execlp("cc", "cc", "-std=c99", "-Wall", "-Werror", "repro.c", "-lOpenCL", "-lm",
                    "-lpthread", nullptr);
    });
    EXPECT_EQ(build_result.exit_status, 0) << build_result.output << source;
  }
  Reproducer(const Reproducer&) = delete;
  ~Reproducer() { std::filesystem::remove_all(directory_); }

  // `prepare_process` runs in the child process before exec.
  ProcessResult RunExecutable(
      absl::FunctionRef<void()> prepare_process = [] {},
      const char* device_argument = nullptr) const {
    return RunInChildProcess([&] {
      const std::string library = ResolveDriver(GetTestDriver()).value().library;
      // OCL_ICD_VENDORS is for ocl-icd, and OCL_ICD_FILENAMES for the Khronos loader.
      setenv("OCL_ICD_VENDORS", library.c_str(), 1);
      setenv("OCL_ICD_FILENAMES", library.c_str(), 1);
      prepare_process();
      return execl((directory_ + "/a.out").c_str(), "a.out", device_argument, nullptr);
    });
  }

 private:
  std::string directory_;
};

}  // namespace clobber

#endif  // CLOBBER_EXPORT_TESTING_H_
