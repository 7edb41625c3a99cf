// Reads and writes whole files. Every error message starts with the path.
#ifndef CLOBBER_BASE_FILES_H_
#define CLOBBER_BASE_FILES_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace clobber {

using Path = std::filesystem::path;

absl::StatusOr<std::string> ReadFile(const Path& path, size_t max_bytes);

// The extension of the hidden temporary file that remains if a process is killed inside
// WriteFile().
inline constexpr char kTemporaryExtension[] = ".part";

enum class Durability : uint8_t { kProcessFailure, kMachineFailure };

// Replaces the file atomically: after a failure of the kind `durability`, it contains either its
// previous contents or all of `contents`. A pipe, a device or a symlink, such as /dev/stdout, is
// written directly.
absl::Status WriteFile(const Path& path, absl::string_view contents,
                       Durability durability = Durability::kMachineFailure);

// Flushes the entries of `directory` to storage, so that they survive a machine failure.
void SyncDirectory(const Path& directory);

// Prefixes the message of `status` with "PATH:" if it starts with "LINE: ", and otherwise with
// "PATH: ".
absl::Status PrefixErrorWithPath(const Path& path, const absl::Status& status);

}  // namespace clobber

#endif  // CLOBBER_BASE_FILES_H_
