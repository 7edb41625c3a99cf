// Writes the output directory (--out). A finding or pending failure is written to a hidden staging
// directory and then renamed, and files are replaced atomically. The content therefore stays
// readable after a process crash, a machine crash or a full disk. The next run removes leftover
// staging files.
#ifndef CLOBBER_CAMPAIGN_STORE_OUTPUT_DIRECTORY_H_
#define CLOBBER_CAMPAIGN_STORE_OUTPUT_DIRECTORY_H_

#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "base/system.h"
#include "campaign/store/results.h"

namespace clobber {

class OutputDirectory {
 public:
  // Creates `path` if it does not exist, and locks it against other runs.
  static absl::StatusOr<OutputDirectory> OpenLockedDirectory(const Path& path);

  const Path& GetPath() const { return path_; }

  // If the argument's `directory` is empty, creates a directory and assigns it. Otherwise writes
  // only the files that changed.
  absl::Status SaveFailure(StoredFinding& finding) const;
  absl::Status SaveFailure(StoredPendingFailure& pending_failure) const;
  absl::Status RemovePendingFailure(const StoredPendingFailure& pending_failure) const;
  // Updates the totals in `results.summary`, then writes the summary and the coverage.
  absl::Status SaveSummary(CampaignResults& results) const;

 private:
  OutputDirectory(Path path, FileDescriptor lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}

  Path path_;
  FileDescriptor lock_;
};

// Returns a directory name for `title` that contains only lowercase letters, digits and hyphens.
std::string MakeSlug(absl::string_view title);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_STORE_OUTPUT_DIRECTORY_H_
