#include "campaign/run/campaign_state.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <span>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/console.h"
#include "base/status.h"
#include "triage/warning.h"

namespace clobber {
namespace {

// Limits on pending/. Half of the capacity is reserved for failures with a new provisional title.
constexpr ptrdiff_t kMaxPendingPerTitle = 4;
constexpr size_t kMaxPendingCount = 128;
constexpr size_t kMaxPendingBytes = size_t{256} << 20;

bool IsPendingTimeoutFailure(const StoredPendingFailure& pending_failure) {
  return pending_failure.record.state == PendingState::kWaiting &&
         IsTimeoutFailure(pending_failure.record.failure);
}

template <class PendingFailureList>
auto FindPendingFailureInState(PendingFailureList& pending_failures, const std::string& title,
                               PendingState state) {
  std::vector<decltype(&pending_failures[0])> matching_failures;
  for (auto& pending_failure : pending_failures) {
    if (pending_failure.record.title == title && pending_failure.record.state == state)
      matching_failures.push_back(&pending_failure);
  }
  return matching_failures;
}

// A failure in a stress run costs a long scenario, and a stray access may crash a GPU's machine.
std::optional<TriggerCost> GetMaxTestedCost(const WorkerConfig& worker_config,
                                            const RunRecord& run) {
  if (run.command.starts_with("stress")) return std::nullopt;
  return worker_config.IsCpuDevice() ? TriggerCost::kProcess : TriggerCost::kKernel;
}

auto GetFindingsAndWarnings(CampaignResults& results) {
  return std::array{std::span(results.findings), std::span(results.warnings)} | std::views::join;
}

// Only a warning about a SPIR-V struct argument has a predicate, because it may be a crash.
std::vector<StoredFinding> ListTrackedFindings(const CampaignResults& results) {
  std::vector<StoredFinding> findings = results.findings;
  for (const StoredFinding& warning : results.warnings) {
    if (!warning.record.predicates.empty()) findings.push_back(warning);
  }
  return findings;
}

}  // namespace

CampaignState::CampaignState(const OutputDirectory& output_directory, CampaignResults results,
                             const KnownList& known_list, const WorkerConfig& worker_config,
                             absl::Time start_time, absl::Time deadline)
    : output_directory_(output_directory),
      worker_config_(worker_config),
      start_time_(start_time),
      deadline_(deadline),
      initial_summary_(results.summary),
      results_(std::move(results)),
      schedule_(start_time, deadline, initial_summary_.runs.back().job_count),
      bug_tracker_(known_list, ListTrackedFindings(results_),
                   GetMaxTestedCost(worker_config, initial_summary_.runs.back())) {}

double CampaignState::GetTotalSeconds() const {
  return initial_summary_.seconds + absl::ToDoubleSeconds(GetMonotonicTime() - start_time_);
}

void CampaignState::CollectCounters(WorkerSharedMemory& shared_memory) {
  const std::lock_guard lock(mutex_);
  for (const Counter counter : GetEnumValues<Counter>())
    counts_[counter] += shared_memory.counts[counter].exchange(0);
  for (size_t i = 0; i < std::min(bug_tracker_.GetPredicateCount(), kMaxCountedPredicates); ++i) {
    if (shared_memory.avoided_counts[i].load(std::memory_order_relaxed) != 0)
      bug_tracker_.RecordAvoidedStatements(i, shared_memory.avoided_counts[i].exchange(0));
  }
}

void CampaignState::IncrementCounter(Counter counter) {
  const std::lock_guard lock(mutex_);
  ++counts_[counter];
}

void CampaignState::RecordReport(const ReportMessage& report) {
  const std::lock_guard lock(mutex_);
  Coverage& coverage = results_.coverage;
  coverage.features.insert(report.features.begin(), report.features.end());
  for (const uint64_t kernel_fingerprint : report.kernel_fingerprints) {
    counts_[Counter::kKernels] += coverage.kernel_fingerprints.insert(kernel_fingerprint).second;
  }
  for (const auto& [name, value] : report.measures)
    UpdateMeasureMaximum(name, value, results_.summary);
}

bool CampaignState::HasPendingCapacity(const std::string& title, size_t byte_count,
                                       bool resembles_known_bug) const {
  const auto same_title_count = std::ssize(
      FindPendingFailureInState(results_.pending_failures, title, PendingState::kWaiting));
  for (const StoredPendingFailure& pending_failure : results_.pending_failures)
    byte_count += pending_failure.scenario_text.size();
  const size_t limit_divisor = same_title_count == 0 && !resembles_known_bug ? 1 : 2;
  return same_title_count < (resembles_known_bug ? 1 : kMaxPendingPerTitle) &&
         results_.pending_failures.size() < kMaxPendingCount / limit_divisor &&
         byte_count < kMaxPendingBytes / limit_divisor;
}

absl::StatusOr<std::string> CampaignState::AddPendingFailure(
    const Failure& failure, bool is_in_driver, const WorkerSharedMemory& shared_memory) {
  const std::string source = ReadBoundedString(shared_memory.source_name);
  std::string title =
      MakeProvisionalTitle(failure, source) + (is_in_driver ? "" : ", between scenarios");
  const std::optional<SuspectedBug> suspected_match =
      is_in_driver ? ClassifyFailure(failure, shared_memory) : std::nullopt;
  const std::lock_guard lock(mutex_);
  ++counts_[is_in_driver ? Counter::kFailures : Counter::kInternalErrors];
  if (suspected_match && suspected_match->evidence == SuspectedBug::Evidence::kConclusive) {
    AddHits(suspected_match->bug_index, 1);
    return title;
  }
  // Such failures form their own group, so that they do not displace those of unknown bugs.
  std::string suspected_bug;
  if (suspected_match && suspected_match->evidence == SuspectedBug::Evidence::kStatement &&
      bug_tracker_.GetRecord(suspected_match->bug_index).status != KnownBugStatus::kSeemsFixed) {
    suspected_bug = bug_tracker_.GetRecord(suspected_match->bug_index).title;
    absl::StrAppend(&title, ", resembles ", suspected_bug);
  }
  if (!HasPendingCapacity(title, shared_memory.recent_scenarios.GetNewestScenario().size(),
                          !suspected_bug.empty())) {
    if (const auto matching_failures =
            FindPendingFailureInState(results_.pending_failures, title, PendingState::kWaiting);
        !matching_failures.empty()) {
      ++matching_failures[0]->record.hit_count;
      dirty_directories_.insert(matching_failures[0]->directory);
    }
    return title;
  }
  RETURN_IF_ERROR(SavePendingFailure(title, failure, is_in_driver, suspected_bug, shared_memory));
  return title;
}

absl::Status CampaignState::RecordWarning(const Failure& warning,
                                          const WorkerSharedMemory* shared_memory) {
  std::string title = MakeWarningTitle(warning);
  const std::lock_guard lock(mutex_);
  const auto try_add_hit = [&](auto& stored_warnings) {
    for (auto& stored_warning : stored_warnings) {
      if (stored_warning.record.title != title) continue;
      ++stored_warning.record.hit_count;
      dirty_directories_.insert(stored_warning.directory);
      return true;
    }
    return false;
  };
  if (try_add_hit(results_.warnings) || try_add_hit(results_.pending_failures) || !shared_memory)
    return absl::OkStatus();
  return SavePendingFailure(std::move(title), warning, true, "", *shared_memory);
}

absl::Status CampaignState::SavePendingFailure(std::string title, const Failure& failure,
                                               bool is_in_driver, const std::string& suspected_bug,
                                               const WorkerSharedMemory& shared_memory) {
  const std::string source = ReadBoundedString(shared_memory.source_name);
  StoredPendingFailure pending_failure = {
      .record = {.title = std::move(title),
                 .is_in_driver = is_in_driver,
                 .origin = {GetTotalSeconds(), source, initial_summary_.runs.back().seed},
                 .failure = failure,
                 .suspected_bug = suspected_bug},
      .scenario_text = std::string(shared_memory.recent_scenarios.GetNewestScenario()),
      .history = shared_memory.recent_scenarios.GetHistory()};
  RETURN_IF_ERROR(output_directory_.SaveFailure(pending_failure));
  results_.pending_failures.push_back(std::move(pending_failure));
  return absl::OkStatus();
}

absl::Status CampaignState::HoldPendingFailures(const std::string& title) {
  const std::lock_guard lock(mutex_);
  for (StoredPendingFailure* pending_failure :
       FindPendingFailureInState(results_.pending_failures, title, PendingState::kWaiting)) {
    pending_failure->record.state = PendingState::kHeld;
    RETURN_IF_ERROR(output_directory_.SaveFailure(*pending_failure));
  }
  return absl::OkStatus();
}

bool CampaignState::HasPendingTimeoutFailure() const {
  const std::lock_guard lock(mutex_);
  return absl::c_any_of(results_.pending_failures, IsPendingTimeoutFailure);
}

void CampaignState::RecordShortTimeout() {
  const std::lock_guard lock(mutex_);
  ++counts_[Counter::kFailures];
  const auto pending_failure = absl::c_find_if(results_.pending_failures, IsPendingTimeoutFailure);
  if (pending_failure == results_.pending_failures.end()) return;
  ++pending_failure->record.hit_count;
  dirty_directories_.insert(pending_failure->directory);
}

bool CampaignState::IsTriageSliceDue() const {
  const std::lock_guard lock(mutex_);
  return schedule_.SelectNextFailure(results_.pending_failures, GetMonotonicTime()) != nullptr;
}

bool CampaignState::IsInTriage(const std::string& title) const {
  const std::lock_guard lock(mutex_);
  return schedule_.IsInTriage(title);
}

absl::StatusOr<std::optional<CampaignState::TriageSlice>> CampaignState::BeginTriageSlice() {
  const std::lock_guard lock(mutex_);
  const StoredPendingFailure* next_failure =
      schedule_.SelectNextFailure(results_.pending_failures, GetMonotonicTime());
  if (next_failure == nullptr) return std::nullopt;
  if (!worker_config_.IsCpuDevice()) {
    // Saved as held, so that the next run does not replay it if it crashes the machine.
    StoredPendingFailure held_failure = *next_failure;
    held_failure.record.state = PendingState::kHeld;
    RETURN_IF_ERROR(output_directory_.SaveFailure(held_failure));
  }
  return TriageSlice{*next_failure, schedule_.BeginSlice(next_failure->record, GetMonotonicTime())};
}

absl::Status CampaignState::EndTriageSlice(const TriageSlice& slice, InvestigationResult outcome) {
  const std::lock_guard lock(mutex_);
  const auto pending_failure = std::ranges::find(
      results_.pending_failures, slice.pending_failure.directory, &StoredPendingFailure::directory);
  PendingRecord& record = pending_failure->record;
  TriageSchedule::SliceOutcome slice_outcome = TriageSchedule::SliceOutcome::kNoProgress;
  bool is_resolved = true;
  if (auto* new_finding = std::get_if<TriagedFinding>(&outcome)) {
    new_finding->finding.record.hit_count = record.hit_count;
    ASSIGN_OR_RETURN(slice_outcome, RecordFinding(*new_finding));
  } else if (const auto* known_match = std::get_if<KnownBugMatch>(&outcome)) {
    AddHits(known_match->bug_index, record.hit_count);
  } else if (auto* reduced_failure = std::get_if<StoredPendingFailure>(&outcome)) {
    reduced_failure->record.hit_count = record.hit_count;
    *pending_failure = std::move(*reduced_failure);
    // Reduction may attribute the wrong data to another command, which changes the provisional
    // title.
    if (record.failure.element && record.suspected_bug.empty())
      record.title = MakeProvisionalTitle(record.failure, record.origin.source);
    slice_outcome = TriageSchedule::SliceOutcome::kProgress;
    is_resolved = false;
  } else if (const auto matching_failures = FindPendingFailureInState(
                 results_.pending_failures, record.title, PendingState::kNotReproduced);
             !matching_failures.empty()) {
    matching_failures[0]->record.hit_count += record.hit_count;
    dirty_directories_.insert(matching_failures[0]->directory);
  } else {
    record.state = PendingState::kNotReproduced;
    is_resolved = false;
  }
  schedule_.EndSlice(slice.pending_failure.record.title, slice_outcome, GetMonotonicTime());
  ++record.triage_slice_count;
  if (!is_resolved) return output_directory_.SaveFailure(*pending_failure);
  RETURN_IF_ERROR(output_directory_.RemovePendingFailure(*pending_failure));
  results_.pending_failures.erase(pending_failure);
  return absl::OkStatus();
}

absl::Status CampaignState::WriteCheckpoint(absl::string_view end_reason) {
  const std::lock_guard lock(mutex_);
  for (StoredFinding& finding : GetFindingsAndWarnings(results_)) {
    if (dirty_directories_.erase(finding.directory))
      RETURN_IF_ERROR(output_directory_.SaveFailure(finding));
  }
  for (StoredPendingFailure& pending_failure : results_.pending_failures) {
    // A failure in triage may be `kHeld` on disk. It is written when its slice ends.
    if (schedule_.IsInTriage(pending_failure.record.title)) continue;
    if (dirty_directories_.erase(pending_failure.directory))
      RETURN_IF_ERROR(output_directory_.SaveFailure(pending_failure));
  }
  CampaignSummary& summary = results_.summary;
  summary.runs.back().end_reason = std::string(end_reason);
  summary.seconds = GetTotalSeconds();
  summary.fuzz_seconds = initial_summary_.fuzz_seconds + summary.seconds -
                         initial_summary_.seconds -
                         absl::ToDoubleSeconds(schedule_.GetTimeSpent(GetMonotonicTime())) /
                             summary.runs.back().job_count;
  (summary.counts = initial_summary_.counts) += counts_;
  summary.known_bugs = GetKnownBugRecords();
  summary.progress.push_back({summary.seconds, summary.counts[Counter::kCommands],
                              results_.coverage.features.size(), results_.findings.size()});
  return output_directory_.SaveSummary(results_);
}

CampaignState::ProgressStats CampaignState::GetProgressStats() const {
  const std::lock_guard lock(mutex_);
  return {counts_, results_.findings.size(), results_.pending_failures.size(),
          schedule_.GetTimeSpent(GetMonotonicTime()) / initial_summary_.runs.back().job_count};
}

CampaignResults CampaignState::GetResults() const {
  const std::lock_guard lock(mutex_);
  CampaignResults results = results_;
  results.summary.known_bugs = GetKnownBugRecords();
  return results;
}

}  // namespace clobber
