// The memory that a worker shares with the supervisor. The worker writes it as cheaply as private
// memory, and the supervisor can read it after a crash. A driver may have corrupted it, so readers
// must not trust any size or terminator.
#ifndef CLOBBER_CAMPAIGN_WORKER_SHARED_MEMORY_H_
#define CLOBBER_CAMPAIGN_WORKER_SHARED_MEMORY_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "base/system.h"
#include "campaign/store/counts.h"
#include "campaign/worker/stacks.h"
#include "driver/executor.h"
#include "scenario/text.h"

namespace clobber {

// A ring buffer of the most recently started scenarios: the one in flight and its history.
class RecentScenarios {
 public:
  static constexpr size_t kMaxScenarioCount = 256;
  static constexpr size_t kMaxHistoryBytes = size_t{1} << 20;

  void AddScenario(absl::string_view text);
  uint64_t GetAddedCount() const { return added_count_; }

  // These two methods require that the worker is paused or has exited.
  absl::string_view GetNewestScenario() const;
  std::vector<std::string> GetHistory() const;  // excludes the newest; oldest first

 private:
  struct BufferSpan {
    size_t offset;
    size_t size;
  };
  absl::string_view GetScenarioText(uint64_t sequence_number) const;

  std::atomic<uint64_t> added_count_;
  size_t write_offset_;
  std::array<BufferSpan, kMaxScenarioCount> spans_;
  // Writing wraps around after `kMaxHistoryBytes`, so the remainder is rarely backed by physical
  // pages.
  std::array<char, kMaxHistoryBytes + kMaxScenarioBytes> ring_buffer_;
};

// The attempts of one target or profile. The supervisor reads and resets these.
struct AttemptCounts {
  std::atomic<uint64_t> checked_count;
  std::atomic<uint64_t> unchecked_count;  // since the last checked scenario
};
inline constexpr size_t kMaxSourceCount = 32;

inline constexpr size_t kMaxCountedPredicates = 8192;

// Zero-initialized by mmap(); no constructor runs.
struct WorkerSharedMemory {
  pid_t supervisor_pid;
  std::atomic<bool> pause_requested;  // the supervisor asks the campaign to report and pause
  std::atomic<bool> is_awaiting_job;
  ExecutionProgress progress;
  std::atomic<uint64_t> finished_scenario_count;
  std::atomic<uint64_t>
      call_count_at_scenario_end;  // `progress`'s call count when the last scenario ended
  CounterArray<std::atomic<uint64_t>> counts;  // the supervisor reads and resets these
  char source_name[32];                        // target or profile of the newest scenario
  std::array<AttemptCounts, kMaxSourceCount> attempt_counts;  // parallel to GetSourceNames()
  // The statements that each predicate suppressed. The supervisor reads and resets these.
  std::array<std::atomic<uint32_t>, kMaxCountedPredicates> avoided_counts;
  double timed_seconds;
  StackTraces stacks;
  RecentScenarios recent_scenarios;

  void EndScenario() {
    call_count_at_scenario_end = progress.call_count.load();
    ++finished_scenario_count;
  }
  // Returns true if the newest scenario has reached the driver and has no verdict yet.
  bool IsExecutingInDriver() const { return progress.call_count != call_count_at_scenario_end; }
  // Returns a number that changes when the call in progress returns, or nullopt outside the driver.
  std::optional<uint64_t> GetCurrentCallId() const {
    if (!IsExecutingInDriver()) return std::nullopt;
    // The wait for callbacks increments `call_count`, because it has its own timeout.
    return progress.is_awaiting_callbacks ? call_count_at_scenario_end.load()
                                          : progress.call_count.load();
  }
};

struct SharedMemoryUnmapper {
  void operator()(WorkerSharedMemory* shared_memory) const;
};
using SharedMemoryMapping = std::unique_ptr<WorkerSharedMemory, SharedMemoryUnmapper>;

// `file` is a new or an inherited memfd.
absl::StatusOr<SharedMemoryMapping> MapSharedMemory(const FileDescriptor& file);

template <size_t N>
std::string ReadBoundedString(const char (&field)[N]) {
  return std::string(field, strnlen(field, N));
}

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_WORKER_SHARED_MEMORY_H_
