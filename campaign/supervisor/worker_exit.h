// Determines why a worker exited, from its shared memory and its output.
#ifndef CLOBBER_CAMPAIGN_SUPERVISOR_WORKER_EXIT_H_
#define CLOBBER_CAMPAIGN_SUPERVISOR_WORKER_EXIT_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "campaign/worker/shared_memory.h"
#include "types/verdict.h"

namespace clobber {

struct WorkerExit {
  enum class Cause : uint8_t {
    kFinished,          // the campaign reached its deadline
    kKilled,            // by an external signal, for example from the OOM killer
    kDeadlineExceeded,  // terminated because the driver was too slow, without any failure
    kDriverFailure,     // in driver code, or while the driver was executing a scenario
    kInternalError,     // between scenarios: a clobber bug, or memory corruption by the driver
  };
  Cause cause = Cause::kFinished;
  Failure failure;
};

// `wait_status` is the status from waitpid().
WorkerExit DiagnoseExit(int wait_status, const WorkerSharedMemory& shared_memory,
                        absl::string_view output);
// Requires that the thread stacks in `shared_memory` have been collected.
WorkerExit DiagnoseHang(absl::string_view hang_description,
                        const WorkerSharedMemory& shared_memory);

// Returns the symptom, detail and stack of the first sanitizer report in `output`, if any.
std::optional<Failure> ParseSanitizerReport(absl::string_view output);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_SUPERVISOR_WORKER_EXIT_H_
