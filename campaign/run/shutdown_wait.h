// Decides how long a slot waits for its worker once the campaign stops. A hang cannot be told from
// a slow call before its timeout, so the call that is in progress at the deadline may run until it
// returns or the watchdog ends it. The rest of its scenario is not awaited.
#ifndef CLOBBER_CAMPAIGN_RUN_SHUTDOWN_WAIT_H_
#define CLOBBER_CAMPAIGN_RUN_SHUTDOWN_WAIT_H_

#include <cstdint>
#include <optional>

#include "absl/time/time.h"

namespace clobber {

class ShutdownWait {
 public:
  // Time for a worker to finish its scenario, so that it is not killed while writing to the corpus.
  static constexpr absl::Duration kGracePeriod = absl::Milliseconds(300);

  explicit ShutdownWait(absl::Time stop_time) : grace_end_time_(stop_time + kGracePeriod) {}

  // `call_id` identifies the call in progress. It is empty if there is none, or none to wait for.
  bool ShouldWait(absl::Time now, std::optional<uint64_t> call_id) {
    if (now < grace_end_time_ || !has_sample_) {
      has_sample_ = true;
      awaited_call_id_ = call_id;
      return true;
    }
    return call_id && call_id == awaited_call_id_;
  }

 private:
  absl::Time grace_end_time_;
  bool has_sample_ = false;
  std::optional<uint64_t> awaited_call_id_;
};

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_RUN_SHUTDOWN_WAIT_H_
