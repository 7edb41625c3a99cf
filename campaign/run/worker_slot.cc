#include "campaign/run/worker_slot.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/console.h"
#include "base/format.h"
#include "base/status.h"
#include "campaign/supervisor/runner.h"

namespace clobber {
namespace {

constexpr absl::Duration kWorkerCheckInterval = absl::Milliseconds(250);
constexpr int kMaxStartupFailures = 8;
constexpr int kShortTimeoutDivisor = 12;
constexpr double kRestartCostSeconds = 0.2;

// Drivers cache built programs, so a worker's memory grows. This limit keeps a fuzz worker under 1
// GB.
uint64_t GetMaxMemoryGrowth(const CampaignJob& job) {
  return std::max(uint64_t{640} << 20, job.memory_budget * (job.targets.empty() ? 8 : 2));
}

bool MayHaveCorruptedWorker(const Failure& failure) {
  // An invalid call that the driver accepted may have corrupted memory.
  return IsResourceFailure(failure) ||
         (failure.invalid_call == InvalidCall::kInvalidFields && failure.error_code == CL_SUCCESS);
}

}  // namespace

absl::Status WorkerSlot::RunUntilDeadline() {
  absl::Status status;
  while (status.ok() && !ShouldStop()) status = RunStep();
  session_.reset();
  if (!job_.journal_file.empty()) RemoveDirectoryTree(job_.journal_file);
  if (absl::IsUnavailable(status) && !worker_config_.IsCpuDevice())
    status.Update(campaign_state_.HoldPendingFailures(last_exit_title_));
  return absl::IsCancelled(status) ? absl::OkStatus() : status;
}

absl::Status WorkerSlot::RunStep() {
  if (!session_ && !is_campaign_finished_) return StartWorker();
  ASSIGN_OR_RETURN(const std::optional<CampaignState::TriageSlice> slice,
                   campaign_state_.BeginTriageSlice());
  if (slice) {
    ASSIGN_OR_RETURN(InvestigationResult outcome,
                     InvestigateFailure(
                         slice->pending_failure, worker_config_,
                         [this] { return campaign_state_.GetKnownBugs(); }, slice->end_time));
    return campaign_state_.EndTriageSlice(*slice, std::move(outcome));
  }
  if (is_campaign_finished_) return absl::CancelledError();
  RETURN_IF_ERROR(campaign_state_.ReplayListedBugs());
  ResumeWorker();
  return MonitorWorker();
}

absl::Status WorkerSlot::StartWorker() {
  ASSIGN_OR_RETURN(
      std::unique_ptr<Worker> worker,
      StartProbedWorker(worker_config_, next_probe_scope_, [this] { return ShouldStop(); }));
  next_probe_scope_ = ProbeScope::kTransfer;
  campaign_state_.IncrementCounter(Counter::kWorkers);
  const uint64_t max_resident_bytes = worker->GetResidentBytes() + GetMaxMemoryGrowth(job_);
  session_ = {.worker = std::move(worker), .max_resident_bytes = max_resident_bytes};
  return absl::OkStatus();
}

void WorkerSlot::ResumeWorker() {
  Worker& worker = *session_->worker;
  std::vector<Predicate> new_predicates;
  if (auto changed_predicates =
          campaign_state_.GetChangedPredicates(session_->predicates_version)) {
    session_->predicates_version = changed_predicates->version;
    new_predicates = std::move(changed_predicates->predicates);
  }
  worker.GetSharedMemory().pause_requested = false;
  HangTimeouts timeouts = worker_config_.GetTimeouts();
  session_->use_short_timeout = worker_config_.IsCpuDevice() && !job_.targets.empty() &&
                                campaign_state_.HasPendingTimeoutFailure();
  if (session_->use_short_timeout) timeouts.idle_timeout /= kShortTimeoutDivisor;
  if (session_->start_time)
    return worker.SendMessage(ResumeMessage{std::move(new_predicates)}, timeouts);
  session_->start_time = GetMonotonicTime();
  CampaignJob job = job_;
  job.seed = seed_generator_();
  job.time_limit_seconds = absl::ToDoubleSeconds(deadline_ - GetMonotonicTime());
  job.known_predicates = std::move(new_predicates);
  job.seconds_by_source = seconds_by_source_;
  job_.initial_corpus_directory
      .clear();  // each program in it requires a build, so only the first worker loads it
  worker.SendMessage(JobMessage{.campaign_job = std::move(job)}, timeouts);
}

bool WorkerSlot::ShouldKeepMonitoring() {
  if (!ShouldStop()) return true;
  const absl::Time now = GetMonotonicTime();
  if (!session_->shutdown_wait) session_->shutdown_wait.emplace(now);
  if (!IsInterrupted() && !campaign_state_.IsStopRequested()) {
    return session_->shutdown_wait->ShouldWait(
        now, session_->worker->GetSharedMemory().GetCurrentCallId());
  }
  if (!std::exchange(session_->has_halved_timeouts, true)) {
    session_->worker->HalveTimeouts();
    session_->shutdown_wait.emplace(now);
  }
  return session_->shutdown_wait->ShouldWait(now, std::nullopt);
}

absl::Status WorkerSlot::MonitorWorker() {
  Worker& worker = *session_->worker;
  while (ShouldKeepMonitoring()) {
    const absl::Time start_time = GetMonotonicTime();
    const absl::StatusOr<std::optional<std::string>> line = worker.PollMessage();
    const absl::Duration elapsed_time = GetMonotonicTime() - start_time;
    seconds_by_source_[ReadBoundedString(worker.GetSharedMemory().source_name)] +=
        absl::ToDoubleSeconds(elapsed_time);
    campaign_state_.CollectCounters(worker.GetSharedMemory());
    if (const std::optional<WorkerExit> worker_exit = worker.GetExit()) {
      const absl::Status exit_handling_status = HandleWorkerExit(*worker_exit);
      return line.ok() ? exit_handling_status : line.status();
    }
    RETURN_IF_ERROR(line.status());
    RETURN_IF_ERROR(stall_reporter_.SampleWorker(worker.GetSharedMemory(), elapsed_time));
    if (*line) {
      ASSIGN_OR_RETURN(const ReportMessage report, ParseJson<ReportMessage>(**line));
      if (!report.error_message.empty()) return absl::UnknownError(report.error_message);
      campaign_state_.RecordReport(report);
      stall_reporter_.RecordReport(report);
      if (report.failure && report.failure->is_warning) {
        RETURN_IF_ERROR(campaign_state_.RecordWarning(
            *report.failure, report.is_paused ? &worker.GetSharedMemory() : nullptr));
      } else if (report.failure) {
        RETURN_IF_ERROR(HandleFailure(*report.failure));
      }
      if (report.is_paused) {
        RETURN_IF_ERROR(RequestPauseIfNeeded());
        if (session_->needs_restart || (report.failure && MayHaveCorruptedWorker(*report.failure)))
          session_.reset();
        break;
      }
    }
    RETURN_IF_ERROR(RequestPauseIfNeeded());
  }
  return absl::OkStatus();
}

absl::Status WorkerSlot::HandleFailure(const Failure& failure) {
  if (session_->use_short_timeout && IsTimeoutFailure(failure)) {
    campaign_state_.RecordShortTimeout();
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(
      const std::string title,
      campaign_state_.AddPendingFailure(failure, true, session_->worker->GetSharedMemory()));
  next_probe_scope_ = GetProbeScopeAfter(failure);
  if (IsResourceFailure(failure)) last_exit_title_ = title;
  return absl::OkStatus();
}

absl::Status WorkerSlot::RequestPauseIfNeeded() {
  Worker& worker = *session_->worker;
  if (ShouldStop()) worker.GetSharedMemory().pause_requested = true;
  if (GetMonotonicTime() - session_->last_check_time < kWorkerCheckInterval)
    return absl::OkStatus();
  session_->last_check_time = GetMonotonicTime();
  ASSIGN_OR_RETURN(session_->needs_restart, worker.NeedsRestart(session_->max_resident_bytes));
  if (session_->needs_restart || campaign_state_.IsTriageSliceDue() ||
      (session_->use_short_timeout && !campaign_state_.HasPendingTimeoutFailure()) ||
      campaign_state_.IsBugReplayDue() ||
      campaign_state_.GetChangedPredicates(session_->predicates_version)) {
    worker.GetSharedMemory().pause_requested = true;
  }
  return absl::OkStatus();
}

absl::Status WorkerSlot::HandleExternalKill(const Failure& failure, Worker& worker) {
  PrintWarning(
      std::format("worker {} was killed by an external signal ({}, possibly from the OOM "
                  "killer); restarting it",
                  worker.GetPid(), failure.symptom));
  // One kill may have any cause, and a job scheduler signals all processes of a run that it stops.
  if (IsInterrupted() || ++killed_worker_count_ == 1 ||
      worker.GetSharedMemory().source_name[0] == '\0')
    return absl::OkStatus();
  const Failure repeated_failure = {
      .kind = FailureKind::kCrash,
      .symptom = "workers are killed repeatedly by " + failure.symptom,
      .detail = std::format(
          "{} workers of one job were killed by an external signal, possibly from the OOM "
          "killer; this scenario was the last that this worker started",
          killed_worker_count_)};
  ASSIGN_OR_RETURN(const std::string title, campaign_state_.AddPendingFailure(
                                                repeated_failure, true, worker.GetSharedMemory()));
  // A replay could exhaust the machine's memory again.
  return campaign_state_.HoldPendingFailures(title);
}

absl::Status WorkerSlot::HandleWorkerExit(const WorkerExit& worker_exit) {
  const WorkerSession session = *std::exchange(session_, std::nullopt);
  const WorkerSharedMemory& shared_memory = session.worker->GetSharedMemory();
  // A worker exits after the deadline. A driver failure during that exit is not caused by a
  // scenario.
  is_campaign_finished_ = worker_exit.cause == WorkerExit::Cause::kFinished ||
                          (GetMonotonicTime() >= deadline_ && !shared_memory.IsExecutingInDriver());
  if (is_campaign_finished_) return absl::OkStatus();
  seconds_by_source_[ReadBoundedString(shared_memory.source_name)] += kRestartCostSeconds;
  if (worker_exit.cause == WorkerExit::Cause::kDriverFailure)
    stall_reporter_.RecordDriverFailure(ReadBoundedString(shared_memory.source_name));
  if (worker_exit.cause == WorkerExit::Cause::kKilled) {
    RETURN_IF_ERROR(HandleExternalKill(worker_exit.failure, *session.worker));
  } else if (worker_exit.cause == WorkerExit::Cause::kDeadlineExceeded) {
    campaign_state_.IncrementCounter(Counter::kInconclusive);
  } else if (session.use_short_timeout && IsTimeoutFailure(worker_exit.failure)) {
    campaign_state_.RecordShortTimeout();
  } else if (shared_memory.source_name[0] != '\0') {
    ASSIGN_OR_RETURN(last_exit_title_,
                     campaign_state_.AddPendingFailure(
                         worker_exit.failure,
                         worker_exit.cause == WorkerExit::Cause::kDriverFailure, shared_memory));
  }
  startup_failure_count_ = shared_memory.source_name[0] == '\0' ? startup_failure_count_ + 1 : 0;
  if (startup_failure_count_ == kMaxStartupFailures) {
    return absl::InternalError(
        std::format("{} consecutive workers exited before their first scenario; last failure:\n{}",
                    kMaxStartupFailures, IndentLines(DescribeFailure(worker_exit.failure))));
  }
  // A new worker would hit the same bug immediately and take CPU time from its triage.
  if (GetMonotonicTime() - *session.start_time < absl::Seconds(1)) {
    while (!ShouldStop() && campaign_state_.IsInTriage(last_exit_title_) &&
           !campaign_state_.IsTriageSliceDue())
      absl::SleepFor(Watchdog::kPollInterval);
  }
  return absl::OkStatus();
}

}  // namespace clobber
