#include "fuzzers/input_prefetcher.h"

#include <algorithm>
#include <utility>

namespace clobber {
namespace {

// Large enough to smooth out differences in execution time. Each input may use tens of megabytes.
constexpr size_t kMaxQueueSize = 4;

}  // namespace

InputPrefetcher::InputPrefetcher(InputGenerator& input_generator, bool has_spare_core)
    : input_generator_(input_generator) {
  if (!has_spare_core) return;
  thread_ = std::jthread([this](const std::stop_token& stop_token) {
    std::unique_lock lock(mutex_);
    while (state_changed_.wait(lock, stop_token, [this] { return CanPrefetchInput(); }) &&
           !stop_token.stop_requested())
      ProduceInput(lock);
  });
}

// Prefetching pauses at a build, because later inputs depend on its duration and result.
bool InputPrefetcher::CanPrefetchInput() const {
  return has_started_ && !has_pending_build_ && queue_.size() < kMaxQueueSize;
}

void InputPrefetcher::ProduceInput(std::unique_lock<std::mutex>& lock) {
  for (const ExecutionStats& stats : std::exchange(pending_stats_, {}))
    input_generator_.RecordExecutionTime(stats);
  if (std::exchange(have_predicates_changed_, false)) predicates_snapshot_ = known_predicates_;
  const std::string parent = std::exchange(parent_, {}),
                    second_parent = std::exchange(second_parent_, {});
  lock.unlock();
  GeneratedInput generated_input =
      input_generator_.GenerateInput(parent, second_parent, predicates_snapshot_);
  lock.lock();
  if (have_predicates_changed_) return;
  has_pending_build_ = generated_input.compile_counts.build_count > 0;
  queue_.push_back(std::move(generated_input));
  state_changed_.notify_all();
}

GeneratedInput InputPrefetcher::TakeInput(absl::string_view parent, absl::string_view second_parent,
                                          absl::Span<const Predicate> known_predicates) {
  std::unique_lock lock(mutex_);
  has_started_ = true;
  parent_ = std::string(parent);
  second_parent_ = std::string(second_parent);
  if (!std::ranges::equal(known_predicates, known_predicates_)) {
    have_predicates_changed_ = true;
    known_predicates_.assign(known_predicates.begin(), known_predicates.end());
    queue_.clear();
  }
  if (queue_.empty()) has_pending_build_ = false;
  if (!thread_.joinable()) ProduceInput(lock);
  state_changed_.notify_all();
  state_changed_.wait(lock, [this] { return !queue_.empty(); });
  GeneratedInput generated_input = std::move(queue_.front());
  queue_.pop_front();
  state_changed_.notify_all();
  return generated_input;
}

void InputPrefetcher::RecordExecutionTime(const ExecutionStats& stats) {
  const std::lock_guard lock(mutex_);
  pending_stats_.push_back(stats);
}

}  // namespace clobber
