#include "base/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/format.h"
#include "base/status.h"

namespace clobber {
namespace {

using FileHandle = std::unique_ptr<FILE, int (*)(FILE*)>;

absl::Status MakeFileError(const Path& path) {
  return absl::Status(absl::ErrnoToStatusCode(errno),
                      absl::StrCat(path.string(), ": ", std::strerror(errno)));
}

bool WriteFileDirectly(const Path& path, absl::string_view contents, Durability durability) {
  const FileHandle file(std::fopen(path.c_str(), "we"), std::fclose);
  return file && std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
         std::fflush(file.get()) == 0 &&
         (durability == Durability::kProcessFailure || fdatasync(fileno(file.get())) == 0 ||
          errno == EINVAL);
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const Path& path, size_t max_bytes) {
  const FileHandle file(std::fopen(path.c_str(), "re"), std::fclose);
  if (!file) return MakeFileError(path);
  std::string contents;
  char buffer[1 << 16];
  while (const size_t read_size = std::fread(buffer, 1, sizeof(buffer), file.get())) {
    contents.append(buffer, read_size);
    if (contents.size() > max_bytes) {
      return PrefixErrorWithPath(
          path,
          MakeLimitError(std::format("file size exceeds the limit of {} MiB", max_bytes >> 20)));
    }
  }
  if (std::ferror(file.get())) return MakeFileError(path);
  return contents;
}

absl::Status WriteFile(const Path& path, absl::string_view contents, Durability durability) {
  std::error_code ignored_error;
  const auto file_status = std::filesystem::symlink_status(path, ignored_error);
  if (exists(file_status) && !is_regular_file(file_status)) {
    return WriteFileDirectly(path, contents, durability) ? absl::OkStatus() : MakeFileError(path);
  }
  const Path temporary_path = path.parent_path() / absl::StrCat(".", path.filename().string(), ".",
                                                                getpid(), kTemporaryExtension);
  if (!WriteFileDirectly(temporary_path, contents, durability) ||
      std::rename(temporary_path.c_str(), path.c_str()) != 0) {
    absl::Status error = MakeFileError(path);
    std::filesystem::remove(temporary_path, ignored_error);
    return error;
  }
  if (durability == Durability::kMachineFailure) SyncDirectory(path.parent_path() / ".");
  return absl::OkStatus();
}

void SyncDirectory(const Path& directory) {
  const int descriptor = open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

absl::Status PrefixErrorWithPath(const Path& path, const absl::Status& status) {
  const bool has_line_number =
      !status.message().empty() && absl::ascii_isdigit(status.message()[0]);
  return absl::Status(status.code(),
                      absl::StrCat(path.string(), has_line_number ? ":" : ": ", status.message()));
}

}  // namespace clobber
