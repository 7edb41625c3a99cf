#include "fuzzers/corpus.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "scenario/text.h"

namespace clobber {

Corpus::Corpus(Path directory, Random& random) : directory_(std::move(directory)) {
  std::error_code ignored_error;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(directory_, ignored_error)) {
    if (entry.path().extension() == ".clob") unread_paths_.push_back(entry.path());
  }
  std::ranges::sort(unread_paths_);
  random.ShuffleElements(unread_paths_);
}

std::optional<std::string> Corpus::ReadNextScenario() {
  if (unread_paths_.empty()) return std::nullopt;
  absl::StatusOr<std::string> text = ReadFile(unread_paths_.back(), kMaxScenarioBytes);
  unread_paths_.pop_back();
  return text.ok() ? std::optional(*std::move(text)) : std::nullopt;
}

void Corpus::SaveScenario(absl::string_view text, const std::vector<CommandFeature>& new_features,
                          const std::vector<size_t>& new_edges) {
  if (new_features.empty() && new_edges.empty()) return;
  // One file covers all new features and edges, and is named after the smallest ID. Other processes
  // discover them in a different order but select the same small IDs, so directory growth slows
  // over time.
  const uint64_t file_id =
      new_edges.empty() ? std::ranges::min(new_features, {}, &CommandFeature::ComputeFingerprint)
                              .ComputeFingerprint()
                        : new_edges.front();
  const Path path = directory_ / absl::StrCat(absl::Hex(file_id, absl::kZeroPad16), ".clob");
  std::error_code ignored_error;
  if (!std::filesystem::exists(path, ignored_error))
    WriteFile(path, text, Durability::kProcessFailure).IgnoreError();
}

}  // namespace clobber
