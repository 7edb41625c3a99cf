// The members of CampaignState that concern known bugs.
#include <algorithm>
#include <mutex>
#include <string>
#include <vector>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "base/console.h"
#include "base/status.h"
#include "campaign/run/campaign_state.h"
#include "campaign/store/variants.h"
#include "campaign/supervisor/runner.h"
#include "scenario/text.h"

namespace clobber {
namespace {

constexpr double kBugReplayTimeFraction = 0.04;
constexpr absl::Duration kBugReplayBatchDuration = absl::Seconds(1);

size_t HashProgramSources(const Scenario& scenario) {
  std::vector<absl::string_view> sources;
  for (const Statement& statement : scenario.statements) {
    if (const auto* program = statement.GetCommand<DeclareProgram>())
      sources.push_back(program->source->text);
  }
  return absl::HashOf(sources);
}

}  // namespace

FuzzProgress CampaignState::GetFuzzProgress() const {
  const absl::Time now = GetMonotonicTime();
  return {now - start_time_ - schedule_.GetTimeSpent(now) / initial_summary_.runs.back().job_count,
          counts_[Counter::kKernels]};
}

std::vector<KnownBug> CampaignState::GetKnownBugs() const {
  const std::lock_guard lock(mutex_);
  return bug_tracker_.GetBugs();
}

std::vector<KnownBugRecord> CampaignState::GetKnownBugRecords() const {
  std::vector<KnownBugRecord> records = initial_summary_.known_bugs;
  for (const KnownBugRecord& record : bug_tracker_.GetRecords())
    MergeKnownBugRecord(record, records);
  return records;
}

std::optional<CampaignState::AvoidedPredicates> CampaignState::GetChangedPredicates(
    std::optional<uint64_t> version) {
  const std::lock_guard lock(mutex_);
  const bool has_untriaged_probe =
      std::ranges::any_of(results_.pending_failures, [](const StoredPendingFailure& failure) {
        return failure.record.state == PendingState::kWaiting &&
               !failure.record.suspected_bug.empty() &&
               failure.record.failure.blamed_command.keyword != "launch"_name;
      });
  bug_tracker_.UpdateAvoidance(GetFuzzProgress(), !has_untriaged_probe);
  if (version == bug_tracker_.GetAvoidanceVersion()) return std::nullopt;
  return AvoidedPredicates{bug_tracker_.GetAvoidedPredicates(), bug_tracker_.GetAvoidanceVersion()};
}

std::optional<SuspectedBug> CampaignState::ClassifyFailure(
    const Failure& failure, const WorkerSharedMemory& shared_memory) {
  std::unique_lock lock(mutex_);
  if (!bug_tracker_.HasTestedPredicate()) return std::nullopt;
  lock.unlock();
  const absl::StatusOr<Scenario> scenario =
      ParseScenario(shared_memory.recent_scenarios.GetNewestScenario());
  if (!scenario.ok()) return std::nullopt;
  const absl::StatusOr<ExecutionPlan> plan = MakePlan(*scenario, worker_config_.device->model);
  if (!plan.ok()) return std::nullopt;
  lock.lock();
  const std::optional<SuspectedBug> suspected_match =
      FindSuspectedBug(*plan, failure, bug_tracker_.GetBugs());
  if (suspected_match)
    bug_tracker_.RecordSuspectedFailure(*suspected_match, HashProgramSources(*scenario),
                                        GetFuzzProgress());
  return suspected_match;
}

void CampaignState::AddHits(size_t bug_index, uint64_t hit_count) {
  bug_tracker_.RecordHits(bug_index, hit_count);
  const KnownBugRecord& record = bug_tracker_.GetRecord(bug_index);
  if (record.is_listed) {
    counts_[Counter::kKnownFailures] += hit_count;
    return;
  }
  StoredFinding& finding = GetFindingByTitle(record.title, results_);
  finding.record.hit_count += hit_count;
  dirty_directories_.insert(finding.directory);
}

absl::StatusOr<TriageSchedule::SliceOutcome> CampaignState::RecordFinding(
    const TriagedFinding& triaged_finding) {
  const auto& [new_finding, variant_of] = triaged_finding;
  const size_t old_predicate_count = bug_tracker_.GetPredicateCount();
  const size_t old_title_count = results_.findings.size() + results_.warnings.size();
  if (variant_of && bug_tracker_.GetRecord(variant_of->bug_index).is_listed) {
    bug_tracker_.AddListedVariant(new_finding, *variant_of, GetFuzzProgress());
    AddHits(variant_of->bug_index, new_finding.record.hit_count);
  } else {
    StoredFinding& finding =
        variant_of
            ? GetFindingByTitle(bug_tracker_.GetRecord(variant_of->bug_index).title, results_)
            : AddFinding(new_finding, results_);
    if (variant_of) AddVariant(new_finding, variant_of->reason, finding);
    if (!finding.record.failure.is_warning || !new_finding.record.predicates.empty())
      bug_tracker_.AddFindingPart(new_finding, finding.record.title, GetFuzzProgress());
    RETURN_IF_ERROR(output_directory_.SaveFailure(finding));
    if (results_.findings.size() + results_.warnings.size() > old_title_count) {
      PrintLine(absl::StrCat(
          "[", FormatClockTime(GetMonotonicTime() - start_time_), "] found ", finding.record.title,
          "\n", IndentLines(DescribeFailure(finding.record.failure) + finding.directory.string())));
      return TriageSchedule::SliceOutcome::kNewTitle;
    }
  }
  return bug_tracker_.GetPredicateCount() > old_predicate_count
             ? TriageSchedule::SliceOutcome::kProgress
             : TriageSchedule::SliceOutcome::kNoProgress;
}

bool CampaignState::IsBugReplayDueLocked() const {
  const absl::Time now = GetMonotonicTime();
  const absl::Duration start_delay = std::min(absl::Seconds(2), (deadline_ - start_time_) / 4);
  return bug_tracker_.HasBugToReplay() && !is_replaying_bugs_ && now < deadline_ &&
         bug_replay_time_ < (now - start_time_ - start_delay) * kBugReplayTimeFraction *
                                initial_summary_.runs.back().job_count;
}

bool CampaignState::IsBugReplayDue() const {
  const std::lock_guard lock(mutex_);
  return IsBugReplayDueLocked();
}

absl::Status CampaignState::ReplayListedBugs() {
  std::unique_lock lock(mutex_);
  if (!IsBugReplayDueLocked()) return absl::OkStatus();
  is_replaying_bugs_ = true;
  const std::vector<KnownBug> known_bugs = bug_tracker_.GetBugs();
  const absl::Time batch_start_time = GetMonotonicTime();
  // A hang would otherwise take most of a short run.
  WorkerReplayer replayer(worker_config_,
                          std::min(deadline_, batch_start_time + (deadline_ - start_time_) / 4));
  while (bug_tracker_.HasBugToReplay() && !replayer.IsStopRequested() &&
         GetMonotonicTime() < batch_start_time + kBugReplayBatchDuration) {
    const size_t bug_index = bug_tracker_.TakeBugToReplay();
    lock.unlock();
    const KnownBugStatus status =
        ReplayListedBug(known_bugs, bug_index, worker_config_.device->model, replayer);
    lock.lock();
    bug_tracker_.RecordReplayResult(bug_index, status, GetFuzzProgress());
  }
  is_replaying_bugs_ = false;
  const absl::Duration batch_duration = GetMonotonicTime() - batch_start_time;
  bug_replay_time_ += batch_duration;
  schedule_.AddTimeSpent(batch_duration);
  lock.unlock();
  return absl::IsCancelled(replayer.GetStatus()) ? absl::OkStatus() : replayer.GetStatus();
}

}  // namespace clobber
