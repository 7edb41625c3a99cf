// Preserves the files that users add to the directory of a finding or pending failure.
#ifndef CLOBBER_CAMPAIGN_STORE_USER_FILES_H_
#define CLOBBER_CAMPAIGN_STORE_USER_FILES_H_

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "base/files.h"

namespace clobber {

// Copies the entries of `source_directories` recursively into `saved_directory`, which must contain
// only the files that clobber has just written. Entries with the names of those files are omitted.
// Symbolic links are copied as links. If two different entries have the same name, the later one
// gets a numeric suffix, as in notes-2.txt.
absl::Status CopyUserFiles(absl::Span<const Path> source_directories, const Path& saved_directory);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_STORE_USER_FILES_H_
