// One of a campaign's --jobs. It runs a fuzz or stress worker, and pauses that worker to run triage
// whenever a triage slice is due. A slot therefore has one active process at a time.
#ifndef CLOBBER_CAMPAIGN_RUN_WORKER_SLOT_H_
#define CLOBBER_CAMPAIGN_RUN_WORKER_SLOT_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "campaign/run/campaign_state.h"
#include "campaign/run/shutdown_wait.h"
#include "campaign/run/stall_reporter.h"
#include "campaign/supervisor/runner.h"
#include "campaign/supervisor/worker.h"

namespace clobber {

class WorkerSlot {
 public:
  // Each worker receives `job`, with its own seed derived from `job.seed`.
  WorkerSlot(const WorkerConfig& worker_config, CampaignJob job, absl::Time deadline,
             CampaignState& campaign_state, const Path& output_directory)
      : worker_config_(worker_config),
        job_(std::move(job)),
        deadline_(deadline),
        campaign_state_(campaign_state),
        seed_generator_(job_.seed),
        stall_reporter_(job_, output_directory) {}

  // Runs workers and triage until the deadline or an interrupt.
  absl::Status RunUntilDeadline();
  const StallReporter& GetStallReporter() const { return stall_reporter_; }

 private:
  // State of the current worker.
  struct WorkerSession {
    std::unique_ptr<Worker> worker;
    std::optional<absl::Time> start_time;  // of the worker's campaign
    std::optional<uint64_t> predicates_version;
    uint64_t max_resident_bytes = 0;
    absl::Time last_check_time;
    bool needs_restart = false;
    bool use_short_timeout = false;
    std::optional<ShutdownWait> shutdown_wait;  // set when the campaign stops
    bool has_halved_timeouts = false;
  };

  bool ShouldStop() const {
    return IsInterrupted() || campaign_state_.IsStopRequested() || GetMonotonicTime() >= deadline_;
  }
  absl::Status RunStep();
  absl::Status StartWorker();
  void ResumeWorker();
  // Processes the worker's reports until it pauses or exits.
  absl::Status MonitorWorker();
  bool ShouldKeepMonitoring();
  absl::Status HandleFailure(const Failure& failure);
  absl::Status RequestPauseIfNeeded();
  absl::Status HandleExternalKill(const Failure& failure, Worker& worker);
  absl::Status HandleWorkerExit(const WorkerExit& worker_exit);

  const WorkerConfig& worker_config_;
  CampaignJob job_;
  const absl::Time deadline_;
  CampaignState& campaign_state_;
  std::mt19937_64 seed_generator_;
  StallReporter stall_reporter_;
  std::optional<WorkerSession> session_;
  ProbeScope next_probe_scope_ = ProbeScope::kTransfer;
  int killed_worker_count_ = 0;
  bool is_campaign_finished_ = false;  // a worker has reached the end of its campaign
  std::string last_exit_title_;        // provisional title of the last failure that ended a worker
  std::map<std::string, double> seconds_by_source_;  // keyed by target or profile name
  int startup_failure_count_ = 0;  // consecutive workers that exited before their first scenario
};

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_RUN_WORKER_SLOT_H_
