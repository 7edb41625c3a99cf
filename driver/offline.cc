#include "driver/offline.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/format.h"
#include "base/status.h"
#include "clc/cxx.h"

namespace clobber {
namespace {

// LLVM 15 is the latest version for which Debian 12 packages the translator. Optimization is
// disabled: optimizer bugs would appear to be driver bugs, and the translator rejects some
// optimized IR.
constexpr char kCompilerCommand[] =
    "clang-15 -target spir64 -emit-llvm -c -w -Xclang -no-opaque-pointers -Xclang "
    "-disable-llvm-passes";
constexpr char kTranslatorCommand[] = "llvm-spirv-15 --spirv-max-version=1.0 - -o -";
// If enabled, the generic address space makes built-ins take generic pointers, which a device may
// not support.
constexpr char kDisableGenericSpaceOptions[] =
    " -Xclang "
    "-cl-ext=-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue";

class MemoryFile {
 public:
  explicit MemoryFile(absl::string_view contents = {})
      : descriptor_(memfd_create("offline", MFD_CLOEXEC)) {
    is_valid_ = pwrite(descriptor_, contents.data(), contents.size(), 0) ==
                static_cast<ssize_t>(contents.size());
  }
  MemoryFile(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  bool IsValid() const { return is_valid_; }
  int GetDescriptor() const { return descriptor_; }
  std::string ReadContents() const {
    std::string contents(lseek(descriptor_, 0, SEEK_END), '\0');
    contents.resize(std::max<ssize_t>(pread(descriptor_, contents.data(), contents.size(), 0), 0));
    return contents;
  }

 private:
  int descriptor_;
  bool is_valid_;
};

absl::Status MakeMissingToolError(absl::string_view tool_name) {
  return MakeUnsupportedError(
      std::format("requires the offline compiler {}, which was not found in PATH", tool_name));
}

bool IsExecutableInPath(absl::string_view tool_name) {
  const char* search_path = std::getenv("PATH");
  const std::vector<absl::string_view> directories =
      absl::StrSplit(search_path ? search_path : "/bin:/usr/bin", ':');
  return std::ranges::any_of(directories, [tool_name](absl::string_view directory) {
    return access(absl::StrCat(directory.empty() ? "." : directory, "/", tool_name).c_str(),
                  X_OK) == 0;
  });
}

// Runs `command`, split at spaces, with `input` as standard input. Returns its standard output.
absl::StatusOr<std::string> RunFilterCommand(const std::string& command, absl::string_view input) {
  std::vector<std::string> tokens = absl::StrSplit(command, ' ');
  std::vector<char*> arguments(tokens.size() + 1);
  for (size_t i = 0; i < tokens.size(); ++i) arguments[i] = tokens[i].data();
  const MemoryFile streams[] = {MemoryFile(input), MemoryFile(), MemoryFile()};
  if (!std::ranges::all_of(streams, &MemoryFile::IsValid))
    return absl::ErrnoToStatus(
        errno, "offline compiler: failed to create or write a memfd for stdin, stdout or stderr");

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i)
    posix_spawn_file_actions_adddup2(&actions, streams[i].GetDescriptor(), i);
  pid_t child_pid = 0;
  const int error =
      posix_spawnp(&child_pid, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) return MakeMissingToolError(tokens[0]);
  int status = -1;
  if (error == 0) TEMP_FAILURE_RETRY(waitpid(child_pid, &status, 0));
  if (status == 0) return streams[STDOUT_FILENO].ReadContents();
  return absl::InternalError(
      std::format("offline compiler {} failed with spawn error {} and wait status {} (not a driver "
                  "failure): {}",
                  tokens[0], error, status, streams[STDERR_FILENO].ReadContents()));
}

std::string GetLanguageOptions(const DeclareProgram& program) {
  const bool is_cxx = program.build_method == BuildMethod::kCxx;
  std::string options = absl::StrCat(" -cl-std=", is_cxx ? "clc++2021"
                                                  : program.standard == LanguageStandard::kDefault
                                                      ? "CL1.2"
                                                      : GetEnumName(program.standard));
  RequirementCollector requirements(DeviceModel::GetUnboundedModel());
  const bool needs_generic_space =
      program.standard == LanguageStandard::kCl20 ||
      (program.standard == LanguageStandard::kCl30 &&
       clc::AddBuildRequirements(*program.source, 300, requirements).ok() &&
       (requirements.GetRequirements()[Limit::kGenericAddressSpace] != 0 ||
        requirements.GetRequirements().HasExtension("__opencl_c_generic_address_space"_name)));
  if (!needs_generic_space) options += kDisableGenericSpaceOptions;
  return absl::StrCat(options, " -x ", is_cxx ? "clcpp" : "cl");
}

}  // namespace

absl::Status CheckOfflineCompiler(uint64_t address_bits) {
  if (address_bits != 64) {
    return MakeUnsupportedError(std::format(
        "the offline compiler requires CL_DEVICE_ADDRESS_BITS == 64; the device reports {}",
        address_bits));
  }
  for (const absl::string_view command : {kCompilerCommand, kTranslatorCommand}) {
    const absl::string_view tool_name = command.substr(0, command.find(' '));
    if (!IsExecutableInPath(tool_name)) return MakeMissingToolError(tool_name);
  }
  return absl::OkStatus();
}

absl::StatusOr<OfflineModule> CompileOfflineModule(const DeclareProgram& program) {
  const std::string compiler_command =
      absl::StrCat(kCompilerCommand, GetLanguageOptions(program), " - -o -");
  OfflineModule module{program.build_method == BuildMethod::kCxx
                           ? clc::PrintCxxSource(*program.source)
                           : program.source->text,
                       absl::StrCat(compiler_command, " | ", kTranslatorCommand)};
  ASSIGN_OR_RETURN(const std::string bitcode, RunFilterCommand(compiler_command, module.source));
  ASSIGN_OR_RETURN(module.spirv, RunFilterCommand(kTranslatorCommand, bitcode));
  return module;
}

}  // namespace clobber
