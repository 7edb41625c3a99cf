// Checks scenarios sequentially in a worker, and restarts the worker when necessary.
#ifndef CLOBBER_CAMPAIGN_SUPERVISOR_RUNNER_H_
#define CLOBBER_CAMPAIGN_SUPERVISOR_RUNNER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "campaign/supervisor/worker.h"
#include "check/resource_errors.h"
#include "triage/triage.h"

namespace clobber {

enum class ProbeScope : uint8_t {
  kTransfer,
  kTransferAndLaunch,  // costs a build
};
inline ProbeScope GetProbeScopeAfter(const Failure& failure) {
  return IsResourceFailure(failure) ? ProbeScope::kTransferAndLaunch : ProbeScope::kTransfer;
}

// Must be used from a single thread. An Aborted error affects only the current scenario. Cancelled
// means that `deadline` expired or the run was interrupted. After any other error, no further
// scenario can be checked.
class ScenarioRunner {
 public:
  explicit ScenarioRunner(const WorkerConfig& worker_config,
                          absl::Time deadline = absl::InfiniteFuture())
      : worker_config_(worker_config), deadline_(deadline) {}

  absl::StatusOr<Verdict> CheckScenario(const CheckJob& job, Replayer::ProcessPolicy process_policy,
                                        HangTimeouts timeouts);
  absl::StatusOr<Verdict> CheckScenario(const CheckJob& job,
                                        Replayer::ProcessPolicy process_policy) {
    return CheckScenario(job, process_policy, worker_config_.GetTimeouts());
  }
  // Fails with "device lost" unless a new worker passes the probe.
  // The default scope depends on the last failure.
  absl::Status ProbeDevice(std::optional<ProbeScope> scope = std::nullopt);
  // Stops the current worker, so that the next check starts a new one.
  void StopWorker() { worker_ = nullptr; }

  // Returns the measured time of the last check. Requires that it passed.
  double GetTimedSeconds() const { return worker_->GetSharedMemory().timed_seconds; }

  // Returns the output of the last worker that failed its first scenario.
  const std::string& GetFailureOutput() const { return failure_output_; }

  bool ShouldStop() const { return IsInterrupted() || GetMonotonicTime() >= deadline_; }
  const WorkerConfig& GetWorkerConfig() const { return worker_config_; }

 private:
  absl::StatusOr<Verdict> CheckScenarioOnce(const CheckJob& job,
                                            Replayer::ProcessPolicy process_policy,
                                            HangTimeouts timeouts);

  const WorkerConfig& worker_config_;
  const absl::Time deadline_;
  ProbeScope next_probe_scope_ = ProbeScope::kTransfer;
  std::unique_ptr<Worker> worker_;
  std::string failure_output_;
};

// Adapts ScenarioRunner to the interface that triage uses.
class WorkerReplayer : public Replayer {
 public:
  WorkerReplayer(const WorkerConfig& worker_config, absl::Time deadline)
      : runner_(worker_config, deadline) {}

  Verdict ReplayScenario(const Scenario& scenario, ProcessPolicy process_policy,
                         int round_count) override;
  bool IsStopRequested() override { return !status_.ok() || runner_.ShouldStop(); }

  // Returns the first error. All verdicts after that error are inconclusive.
  const absl::Status& GetStatus() const { return status_; }
  // Returns the output of the last fresh process in which `scenario` failed, or an empty string.
  std::string GetFailureOutput(const Scenario& scenario) const;

 private:
  ScenarioRunner runner_;
  absl::Status status_;
  absl::flat_hash_map<size_t, std::string> failure_outputs_;  // keyed by HashScenario()
  std::optional<absl::Duration> max_replay_time_;  // over the replays without a crash or hang
};

inline bool IsFatalToWorker(const Verdict& verdict) {
  return verdict.outcome == Outcome::kFail &&
         (verdict.failure.kind == FailureKind::kCrash ||
          verdict.failure.kind == FailureKind::kHang || IsResourceFailure(verdict.failure));
}

// Returns a new worker that has passed the probe. Fails with "device lost" if two consecutive
// workers fail it.
absl::StatusOr<std::unique_ptr<Worker>> StartProbedWorker(const WorkerConfig& worker_config,
                                                          ProbeScope scope,
                                                          StopPredicate should_stop);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_SUPERVISOR_RUNNER_H_
