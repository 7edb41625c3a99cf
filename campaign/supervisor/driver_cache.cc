#include "campaign/supervisor/driver_cache.h"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/format.h"
#include "base/status.h"

namespace clobber {
namespace {

constexpr char kCachePrefix[] = "clobber-cache-";
constexpr char kTmpfsDirectory[] = "/dev/shm";
constexpr uint64_t kMinTmpfsFreeBytes = uint64_t{4} << 30;
constexpr uint64_t kMinFreeBytes = uint64_t{16} << 20;

void RemoveAbandonedCaches(const Path& parent_directory) {
  for (const Path& entry : ListDirectory(parent_directory)) {
    struct stat file_status = {};
    if (absl::StartsWith(entry.filename().string(), kCachePrefix) &&
        lstat(entry.c_str(), &file_status) == 0 && S_ISDIR(file_status.st_mode) &&
        file_status.st_uid == geteuid() && LockDirectory(entry).ok()) {
      RemoveDirectoryTree(entry);
    }
  }
}

// Workers add and remove files concurrently, so errors are ignored and the result may be an
// underestimate.
uint64_t GetDiskUsage(const Path& path) {
  struct stat file_status = {};
  if (lstat(path.c_str(), &file_status) != 0) return 0;
  uint64_t total_bytes = static_cast<uint64_t>(file_status.st_blocks) * 512;
  if (S_ISDIR(file_status.st_mode)) {
    for (const Path& entry : ListDirectory(path)) total_bytes += GetDiskUsage(entry);
  }
  return total_bytes;
}

uint64_t GetFreeBytes(const Path& directory) {
  std::error_code ignored_error;
  return std::filesystem::space(directory, ignored_error).available;
}

// Prefers /dev/shm: drivers sync each cached file, and removing thousands of files from a disk
// takes seconds. Drivers also execute code from the cache, and containers mount /dev/shm with
// noexec.
Path SelectCacheParentDirectory() {
  if (const char* tmpdir_value = std::getenv("TMPDIR");
      tmpdir_value != nullptr && *tmpdir_value != 0)
    return tmpdir_value;
  struct statvfs filesystem_status = {};
  const bool is_tmpfs_usable = access(kTmpfsDirectory, W_OK) == 0 &&
                               statvfs(kTmpfsDirectory, &filesystem_status) == 0 &&
                               (filesystem_status.f_flag & ST_NOEXEC) == 0 &&
                               GetFreeBytes(kTmpfsDirectory) > kMinTmpfsFreeBytes;
  return is_tmpfs_usable ? kTmpfsDirectory : "/tmp";
}

}  // namespace

absl::StatusOr<std::shared_ptr<const CacheDirectory>> CacheDirectory::CreateTemporary() {
  const Path parent_directory = SelectCacheParentDirectory();
  RemoveAbandonedCaches(parent_directory);
  // The directory stays hidden until it is locked, so that another run does not remove it as
  // abandoned.
  std::string hidden_path = absolute(parent_directory / absl::StrCat(".", kCachePrefix, "XXXXXX"));
  if (mkdtemp(hidden_path.data()) == nullptr)
    return MakeErrnoError("cannot create a temporary directory in " + parent_directory.string());
  ASSIGN_OR_RETURN(FileDescriptor lock, LockDirectory(hidden_path));
  const Path path =
      Path(hidden_path).replace_filename(Path(hidden_path).filename().string().substr(1));
  if (std::rename(hidden_path.c_str(), path.c_str()) != 0)
    return MakeErrnoError(std::format("cannot rename {} to {}", hidden_path, path.string()));
  return std::make_shared<const CacheDirectory>(path, std::move(lock));
}

absl::StatusOr<std::shared_ptr<const CacheDirectory>> DriverCache::GetCurrentDirectory() {
  const std::lock_guard lock(mutex_);
  if (current_directory_ && GetMonotonicTime() - last_size_check_time_ >= size_check_interval_) {
    const uint64_t used_bytes = GetDiskUsage(current_directory_->GetPath());
    if (used_bytes > std::min(max_bytes_, GetFreeBytes(current_directory_->GetPath())))
      current_directory_ = nullptr;
    last_size_check_time_ = GetMonotonicTime();
  }
  if (!current_directory_) {
    ASSIGN_OR_RETURN(current_directory_, CacheDirectory::CreateTemporary());
    last_size_check_time_ = GetMonotonicTime();
  }
  if (const uint64_t free_bytes = GetFreeBytes(current_directory_->GetPath());
      free_bytes < kMinFreeBytes) {
    return PrefixErrorWithPath(
        current_directory_->GetPath().parent_path(),
        absl::ResourceExhaustedError(std::format("{} bytes free, but the driver cache requires at "
                                                 "least {}; set TMPDIR to another file system",
                                                 free_bytes, kMinFreeBytes)));
  }
  return current_directory_;
}

}  // namespace clobber
