// The libFuzzer callbacks: generates the next input and checks it.
#ifndef CLOBBER_FUZZERS_FUZZER_H_
#define CLOBBER_FUZZERS_FUZZER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "check/campaign.h"
#include "check/checker.h"
#include "fuzzers/corpus.h"
#include "fuzzers/edge_coverage.h"
#include "fuzzers/feedback.h"
#include "fuzzers/input_prefetcher.h"

namespace clobber {

inline constexpr size_t kMaxInputBytes = 1 << 20;

// Implements libFuzzer's custom mutator and crossover. At most one instance exists at a time. An
// input is scenario text whose last line is a comment that specifies the target.
class Fuzzer {
 public:
  // If `corpus_directory` is empty, no corpus is stored.
  Fuzzer(absl::Span<const Target> targets, const std::string& corpus_directory,
         const CampaignOptions& options, Checker& checker, CampaignHost& host);
  Fuzzer(const Fuzzer&) = delete;
  Fuzzer& operator=(const Fuzzer&) = delete;
  ~Fuzzer();

  // Returns a new scenario, or one derived from `parent` and `second_parent`, which may be
  // arbitrary bytes. The result is valid until the next call.
  absl::string_view GenerateNextInput(absl::string_view parent, absl::string_view second_parent,
                                      size_t max_bytes);
  // Implements LLVMFuzzerTestOneInput for arbitrary bytes. Returns 0 (libFuzzer may keep the input)
  // only for a passing scenario or for the one-byte input that seeds an empty corpus; otherwise
  // returns -1.
  int TestInputBytes(const uint8_t* data, size_t size) {
    return TestInput({reinterpret_cast<const char*>(data), size}) || size <= 1 ? 0 : -1;
  }

 private:
  // The last result of GenerateNextInput() and its plan, cached to avoid parsing and modeling it
  // again.
  struct PendingInput {
    GeneratedInput generated_input;
    absl::Time start_time;
    std::string text;
  };

  void GeneratePendingInput(absl::string_view parent, absl::string_view second_parent);
  std::optional<ExecutionPlan> ParsePlan(absl::string_view input);
  bool TestInput(absl::string_view input);

  CampaignOptions options_;
  Checker& checker_;
  CampaignHost& host_;
  Random random_;
  Target first_target_;
  CoverageFeedback feedback_;
  EdgeCoverage edge_coverage_;
  std::unique_ptr<Corpus> corpus_;
  InputGenerator input_generator_;
  InputPrefetcher prefetcher_;
  std::optional<PendingInput> pending_input_;
  std::string shrunk_text_;
};

}  // namespace clobber

#endif  // CLOBBER_FUZZERS_FUZZER_H_
