#include "campaign/supervisor/runner.h"

#include <algorithm>
#include <functional>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/console.h"
#include "base/format.h"
#include "base/status.h"
#include "campaign/store/markdown.h"
#include "scenario/text.h"

namespace clobber {
namespace {

constexpr uint64_t kMaxRunnerResidentBytes = uint64_t{1} << 30;
// Reduction replays a hang dozens of times, so it uses shorter timeouts. A fresh process confirms
// the result with the full timeouts.
constexpr int kReductionTimeoutDivisor = 5;
constexpr size_t kMaxFailureOutputBytes = 8 << 10;

size_t HashScenario(const Scenario& scenario) {
  return std::hash<std::string>()(PrintScenario(scenario));
}

bool HasFailureOrWarning(const absl::StatusOr<Verdict>& verdict) {
  return verdict.ok() && (verdict->outcome == Outcome::kFail || verdict->failure.is_warning);
}

absl::Status RunTransferProbe(Worker& worker, HangTimeouts timeouts, StopPredicate should_stop) {
  const auto run_probe = [&](const Scenario& probe) {
    return worker.CheckScenario({PrintScenario(probe)}, timeouts, should_stop);
  };
  ASSIGN_OR_RETURN(Verdict verdict, run_probe(GetTransferProbe()));
  if (verdict.outcome == Outcome::kSkip) {
    ASSIGN_OR_RETURN(verdict, run_probe(GetReadProbe()));
  }
  if (verdict.outcome == Outcome::kPass) return absl::OkStatus();
  return absl::UnknownError(
      absl::StrCat("the probe scenario has outcome ", GetEnumName(verdict.outcome),
                   "; expected pass on any working driver\n",
                   IndentLines(verdict.reason + DescribeFailure(verdict.failure))));
}

absl::Status RunLaunchProbe(Worker& worker, HangTimeouts timeouts, StopPredicate should_stop) {
  ASSIGN_OR_RETURN(const Verdict verdict,
                   worker.CheckScenario({PrintScenario(GetLaunchProbe())}, timeouts, should_stop));
  if (verdict.outcome != Outcome::kFail || !IsResourceFailure(verdict.failure))
    return absl::OkStatus();
  return absl::UnknownError("a new process cannot launch a trivial kernel\n" +
                            IndentLines(DescribeFailure(verdict.failure)));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Worker>> StartProbedWorker(const WorkerConfig& worker_config,
                                                          ProbeScope scope,
                                                          StopPredicate should_stop) {
  // A GPU may reject a process while it resets, and an external signal says nothing about it.
  constexpr int kMaxProbeFailures = 2, kMaxKilledWorkers = 8;
  constexpr absl::Duration kRetryDelay = absl::Milliseconds(500);
  const HangTimeouts timeouts = worker_config.GetTimeouts();
  for (int failure_count = 0, killed_count = 0;;) {
    ASSIGN_OR_RETURN(std::unique_ptr<Worker> worker, Worker::StartWorker(worker_config));
    absl::Status status = RunTransferProbe(*worker, timeouts, should_stop);
    if (status.ok() && scope == ProbeScope::kTransferAndLaunch)
      status = RunLaunchProbe(*worker, timeouts, should_stop);
    if (status.ok() && !worker->GetExit()) return worker;
    if (absl::IsCancelled(status) || absl::IsUnavailable(status)) return status;
    if (status.ok()) {
      scope = ProbeScope::kTransfer;  // the compiler crashed or hung, but the device responds
    } else if (!worker->WasKilledExternally()) {
      if (++failure_count == kMaxProbeFailures || should_stop())
        return MakeDeviceLostError(status.message());
      worker = nullptr;
      absl::SleepFor(kRetryDelay);
    } else if (++killed_count == kMaxKilledWorkers) {
      return absl::ResourceExhaustedError(
          std::format("{} workers were killed by an external signal ({}, possibly from the OOM "
                      "killer) before their first scenario",
                      killed_count, worker->GetExit()->failure.symptom));
    }
  }
}

absl::Status ScenarioRunner::ProbeDevice(std::optional<ProbeScope> scope) {
  worker_ = nullptr;
  ASSIGN_OR_RETURN(worker_, StartProbedWorker(worker_config_, scope.value_or(next_probe_scope_),
                                              [this] { return ShouldStop(); }));
  return absl::OkStatus();
}

absl::StatusOr<Verdict> ScenarioRunner::CheckScenario(const CheckJob& job,
                                                      Replayer::ProcessPolicy process_policy,
                                                      HangTimeouts timeouts) {
  absl::StatusOr<Verdict> verdict = CheckScenarioOnce(job, process_policy, timeouts);
  // A resource shortage may be brief, or caused by earlier scenarios in the worker.
  if (verdict.ok() && verdict->is_resource_error)
    verdict = CheckScenarioOnce(job, Replayer::ProcessPolicy::kFresh, timeouts);
  if (verdict.ok() && verdict->outcome == Outcome::kFail) {
    next_probe_scope_ = GetProbeScopeAfter(verdict->failure);
    if (IsFatalToWorker(*verdict)) worker_ = nullptr;
  }
  return verdict;
}

absl::StatusOr<Verdict> ScenarioRunner::CheckScenarioOnce(const CheckJob& job,
                                                          Replayer::ProcessPolicy process_policy,
                                                          HangTimeouts timeouts) {
  if (ShouldStop())
    return absl::CancelledError(
        "scenario check cancelled: --time expired or the run was interrupted");
  if (worker_) {
    ASSIGN_OR_RETURN(const bool needs_restart, worker_->NeedsRestart(kMaxRunnerResidentBytes));
    if (needs_restart || process_policy == Replayer::ProcessPolicy::kFresh) worker_ = nullptr;
  }
  const bool is_fresh_worker = !worker_;
  if (is_fresh_worker) {
    ASSIGN_OR_RETURN(worker_, Worker::StartWorker(worker_config_));
  }
  absl::StatusOr<Verdict> verdict =
      worker_->CheckScenario(job, timeouts, [this] { return ShouldStop(); });
  if (is_fresh_worker && HasFailureOrWarning(verdict))
    failure_output_ = OmitMiddle(worker_->ReadDriverOutput(), kMaxFailureOutputBytes);
  const std::optional<WorkerExit> worker_exit = worker_->GetExit();
  if (!verdict.ok() || worker_exit) worker_ = nullptr;
  // Memory corruption by an earlier scenario may crash a reused worker before `job` begins, so
  // retries in a fresh worker.
  if (worker_exit && worker_exit->cause == WorkerExit::Cause::kInternalError && !is_fresh_worker)
    return CheckScenarioOnce(job, process_policy, timeouts);
  return verdict;
}

std::string WorkerReplayer::GetFailureOutput(const Scenario& scenario) const {
  const auto entry = failure_outputs_.find(HashScenario(scenario));
  return entry == failure_outputs_.end() ? "" : entry->second;
}

Verdict WorkerReplayer::ReplayScenario(const Scenario& scenario, ProcessPolicy process_policy,
                                       int round_count) {
  const WorkerConfig& worker_config = runner_.GetWorkerConfig();
  HangTimeouts timeouts = worker_config.GetTimeouts();
  if (process_policy == ProcessPolicy::kAny) {
    timeouts = {timeouts.idle_timeout / kReductionTimeoutDivisor,
                timeouts.cpu_timeout / kReductionTimeoutDivisor};
    if (max_replay_time_ && worker_config.IsCpuDevice()) {
      timeouts = {timeouts.idle_timeout / kReductionTimeoutDivisor,
                  std::min(timeouts.cpu_timeout, timeouts.idle_timeout + 2 * *max_replay_time_)};
    }
  }
  const absl::Time start_time = GetMonotonicTime();
  const absl::StatusOr<Verdict> verdict =
      status_.ok()
          ? runner_.CheckScenario({PrintScenario(scenario), round_count}, process_policy, timeouts)
          : status_;
  if (process_policy == ProcessPolicy::kFresh && HasFailureOrWarning(verdict))
    failure_outputs_[HashScenario(scenario)] = runner_.GetFailureOutput();
  if (verdict.ok() && !IsFatalToWorker(*verdict))
    max_replay_time_ =
        std::max(max_replay_time_.value_or(absl::Duration()), GetMonotonicTime() - start_time);
  if (absl::IsAborted(verdict.status())) return {.outcome = Outcome::kInconclusive};
  status_ = verdict.status();
  // A CPU device keeps no state after its process exits, so a crash or hang needs no probe.
  if (status_.ok() && IsFatalToWorker(*verdict) &&
      (!worker_config.IsCpuDevice() || IsResourceFailure(verdict->failure)))
    status_ = runner_.ProbeDevice();
  if (status_.ok()) return *verdict;
  return {.outcome = Outcome::kInconclusive, .reason = std::string(status_.message())};
}

}  // namespace clobber
