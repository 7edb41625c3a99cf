// Executes the OpenCL calls of a script.
#ifndef CLOBBER_DRIVER_EXECUTOR_H_
#define CLOBBER_DRIVER_EXECUTOR_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "driver/device.h"
#include "scenario/script.h"
#include "types/verdict.h"

namespace clobber {

inline constexpr absl::Duration kDefaultCallbackTimeout = absl::Seconds(4);

// The current execution position. May reside in shared memory that another process monitors, and
// that survives a crash.
struct ExecutionProgress {
  std::atomic<uint64_t> call_count{0};  // calls started so far
  std::atomic<uint32_t> statement_index{0};
  // Set by the supervisor to shorten the wait for callbacks; a late callback then counts as
  // missing.
  std::atomic<bool> use_short_timeout{false};
  // Set by the supervisor: how late a callback may be. 0 means kDefaultCallbackTimeout.
  std::atomic<uint64_t> callback_timeout_ms{0};
  std::atomic<bool> is_awaiting_callbacks{false};
  std::atomic<bool> is_overdue{
      false};  // the script's timeout expired during a wait that still makes progress
  std::atomic<bool> is_short_scenario{false};  // the script requires almost no computation
  char call_name[48] = {};                     // of the most recently started call
};

struct ReadResult {
  size_t statement_index = 0;
  // For a read, the whole host block; the pointer passed to the driver is at offset kGuardBytes.
  // For an unmap, the contents of the mapping without padding.
  absl::Span<const uint8_t> bytes;
};

struct Observation {
  // The result of the checks that need no model: statuses, builds, callbacks, blocked events,
  // queries, profiling times, and mapped pointers and pitches. The caller sets Failure::command.
  Verdict verdict;
  // Set only if the script passed. Sorted by statement index, and valid until the next run.
  std::vector<ReadResult> read_results;
  // Peak concurrency: threads inside any OpenCL call, threads inside the same function, and
  // commands enqueued since their thread last waited.
  int max_threads_in_calls = 0;
  int max_threads_in_same_function = 0;
  uint64_t max_commands_in_flight = 0;
  // For benchmarks: the time from the start of the preceding threads, or of the second iteration of
  // the preceding repeat, to the last `finish` before the epilogue.
  double measured_seconds = 0;
  // The time from the same start, or else from the start of the script, to the end of the epilogue.
  double completion_seconds = 0;
};

// Reuses a context, its default queue and a bounded program cache across scripts. After any
// outcome, no command of the script is pending and all its objects are released.
class Executor {
 public:
  static absl::StatusOr<std::unique_ptr<Executor>> CreateExecutor(const Device& device,
                                                                  ExecutionProgress& progress);
  virtual ~Executor() = default;

  // After `timeout` expires, executes no further statement and returns an inconclusive verdict.
  virtual Observation RunScript(const Script& script,
                                absl::Duration timeout = absl::InfiniteDuration()) = 0;
  // Thread-safe, including during RunScript().
  virtual bool HasCachedProgram(const DeclareProgram& program) const = 0;
};

}  // namespace clobber

#endif  // CLOBBER_DRIVER_EXECUTOR_H_
