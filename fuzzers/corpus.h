// The on-disk corpus: the first scenario that covered each feature of each command, and each edge
// of an instrumented driver. A file is named after its feature or edge, so workers share the
// directory without synchronization, and the corpus size is bounded.
#ifndef CLOBBER_FUZZERS_CORPUS_H_
#define CLOBBER_FUZZERS_CORPUS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "base/files.h"
#include "fuzzers/feedback.h"
#include "generate/random.h"

namespace clobber {

class Corpus {
 public:
  Corpus(Path directory, Random& random);

  // Returns the text of the next unread file among those present at construction, or nullopt if
  // none remains or the read fails.
  std::optional<std::string> ReadNextScenario();
  // Saves `text` if `new_features` or `new_edges` is not empty. Write errors are ignored, because
  // they lose no finding.
  void SaveScenario(absl::string_view text, const std::vector<CommandFeature>& new_features,
                    const std::vector<size_t>& new_edges);

 private:
  Path directory_;
  std::vector<Path> unread_paths_;
};

}  // namespace clobber

#endif  // CLOBBER_FUZZERS_CORPUS_H_
