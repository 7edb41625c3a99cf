// Returns the scenarios of an InputGenerator. If `has_spare_core`, a background thread generates
// them while the driver executes.
#ifndef CLOBBER_FUZZERS_INPUT_PREFETCHER_H_
#define CLOBBER_FUZZERS_INPUT_PREFETCHER_H_

#include <condition_variable>
#include <deque>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "fuzzers/input_generator.h"

namespace clobber {

class InputPrefetcher {
 public:
  InputPrefetcher(InputGenerator& input_generator, bool has_spare_core);

  // Returns an input that avoids all `known_predicates`.
  // `parent` and `second_parent` are used for this input or a later one.
  GeneratedInput TakeInput(absl::string_view parent, absl::string_view second_parent,
                           absl::Span<const Predicate> known_predicates);
  void RecordExecutionTime(const ExecutionStats& stats);

 private:
  bool CanPrefetchInput() const;
  // Releases `lock` while it generates the input.
  void ProduceInput(std::unique_lock<std::mutex>& lock);

  InputGenerator& input_generator_;
  std::mutex mutex_;
  std::condition_variable_any state_changed_;
  std::string parent_;
  std::string second_parent_;
  std::vector<Predicate> known_predicates_;
  std::vector<ExecutionStats> pending_stats_;
  std::deque<GeneratedInput> queue_;
  bool have_predicates_changed_ = false;  // since `predicates_snapshot_` was taken
  bool has_started_ = false;
  bool has_pending_build_ = false;  // a generated scenario with a new program has not run yet

  std::vector<Predicate>
      predicates_snapshot_;  // copy of `known_predicates_`, for use without the lock
  std::jthread thread_;
};

}  // namespace clobber

#endif  // CLOBBER_FUZZERS_INPUT_PREFETCHER_H_
