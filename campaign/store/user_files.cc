#include "campaign/store/user_files.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>

#include "base/format.h"
#include "base/system.h"
#include "campaign/store/issue_text.h"
#include "campaign/store/results.h"

namespace clobber {
namespace {

bool AreIdenticalFiles(const Path& a, const Path& b) {
  if (!is_regular_file(symlink_status(a)) || !is_regular_file(symlink_status(b))) return false;
  std::ifstream a_stream(a, std::ios::binary);
  std::ifstream b_stream(b, std::ios::binary);
  using Iterator = std::istreambuf_iterator<char>;
  return a_stream && b_stream &&
         std::equal(Iterator(a_stream), Iterator(), Iterator(b_stream), Iterator());
}

// Throws std::filesystem::filesystem_error.
void CopyUnderUnusedName(const Path& source, const Path& directory) {
  Path destination = directory / source.filename();
  for (int suffix_number = 2; exists(symlink_status(destination)); ++suffix_number) {
    if (AreIdenticalFiles(source, destination)) return;
    destination = directory / std::format("{}-{}{}", source.stem().string(), suffix_number,
                                          source.extension().string());
  }
  using std::filesystem::copy_options;
  std::filesystem::copy(source, destination, copy_options::recursive | copy_options::copy_symlinks);
}

}  // namespace

absl::Status CopyUserFiles(absl::Span<const Path> source_directories, const Path& saved_directory) {
  // A finding may have become a variant.
  std::set<Path> generated_names = {kFindingFile, kVariantsDirectory};
  for (const Path& file : ListDirectory(saved_directory)) generated_names.insert(file.filename());
  generated_names.erase(kIssueFile);  // users may edit it
  try {
    for (const Path& source_directory : source_directories) {
      if (!IsDirectory(source_directory)) continue;
      for (const auto& entry : std::filesystem::directory_iterator(source_directory)) {
        // A socket or a FIFO has no contents.
        if (!generated_names.contains(entry.path().filename()) &&
            !is_other(entry.symlink_status()) && !IsGeneratedIssueFile(entry.path()))
          CopyUnderUnusedName(entry.path(), saved_directory);
      }
    }
  } catch (const std::filesystem::filesystem_error& error) {
    return absl::UnknownError(error.what());
  }
  return absl::OkStatus();
}

}  // namespace clobber
