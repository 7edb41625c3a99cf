// The directory for the driver's kernel cache and temporary files, shared by the workers of a run.
#ifndef CLOBBER_CAMPAIGN_SUPERVISOR_DRIVER_CACHE_H_
#define CLOBBER_CAMPAIGN_SUPERVISOR_DRIVER_CACHE_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/system.h"

namespace clobber {

// The destructor removes the directory. If the run is killed, the next run removes it.
class CacheDirectory {
 public:
  static absl::StatusOr<std::shared_ptr<const CacheDirectory>> CreateTemporary();
  CacheDirectory(Path path, FileDescriptor lock) : path_(std::move(path)), lock_(std::move(lock)) {}
  ~CacheDirectory() { RemoveDirectoryTree(path_); }

  const Path& GetPath() const { return path_; }

 private:
  Path path_;
  FileDescriptor lock_;
};

// Deleting files that a driver is using could cause false failures. A full directory is therefore
// replaced instead of trimmed, and is removed when the last worker that uses it exits. Thread-safe.
class DriverCache {
 public:
  explicit DriverCache(uint64_t max_bytes = uint64_t{512} << 20,
                       absl::Duration size_check_interval = absl::Seconds(10))
      : max_bytes_(max_bytes), size_check_interval_(size_check_interval) {}

  // Fails if the disk is nearly full, because the resulting build failures would not be driver
  // bugs.
  absl::StatusOr<std::shared_ptr<const CacheDirectory>> GetCurrentDirectory();

 private:
  const uint64_t max_bytes_;
  const absl::Duration size_check_interval_;
  std::mutex mutex_;
  std::shared_ptr<const CacheDirectory> current_directory_;
  absl::Time last_size_check_time_;
};

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_SUPERVISOR_DRIVER_CACHE_H_
