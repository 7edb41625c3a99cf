// A campaign's findings, pending failures and counters, in memory and in its output directory.
// Thread-safe. A pending failure or finding is written to disk before the call that adds it
// returns.
#ifndef CLOBBER_CAMPAIGN_RUN_CAMPAIGN_STATE_H_
#define CLOBBER_CAMPAIGN_RUN_CAMPAIGN_STATE_H_

#include <atomic>
#include <cstddef>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "campaign/run/investigate.h"
#include "campaign/run/known_bug_tracker.h"
#include "campaign/run/schedule.h"
#include "campaign/store/output_directory.h"
#include "campaign/worker/protocol.h"
#include "campaign/worker/shared_memory.h"
#include "triage/known.h"

namespace clobber {

class CampaignState {
 public:
  struct TriageSlice {
    StoredPendingFailure pending_failure;
    absl::Time end_time;
  };
  struct AvoidedPredicates {
    std::vector<Predicate> predicates;
    uint64_t version = 0;
  };
  struct ProgressStats {
    CounterValues counts;  // excludes earlier runs
    size_t finding_count = 0;
    size_t pending_count = 0;
    absl::Duration triage_time_per_worker;
  };

  // `results` is the content of `output_directory`, with this run as the last of `summary.runs`.
  CampaignState(const OutputDirectory& output_directory, CampaignResults results,
                const KnownList& known_list, const WorkerConfig& worker_config,
                absl::Time start_time, absl::Time deadline);

  // Adds the counters in `shared_memory` to this run's and resets them to zero.
  void CollectCounters(WorkerSharedMemory& shared_memory);
  void IncrementCounter(Counter counter);
  void RecordReport(const ReportMessage& report);
  // Records that the newest scenario in `shared_memory` failed. Returns the provisional title.
  absl::StatusOr<std::string> AddPendingFailure(const Failure& failure, bool is_in_driver,
                                                const WorkerSharedMemory& shared_memory);
  // Counts a hit of `warning`. If it is the first of its rule and `shared_memory` is not null, adds
  // the newest scenario there as pending.
  absl::Status RecordWarning(const Failure& warning, const WorkerSharedMemory* shared_memory);
  // Sets the waiting failures with `title` to `kHeld`, which prevents automatic replay.
  absl::Status HoldPendingFailures(const std::string& title);

  // The list is append-only.
  std::vector<KnownBug> GetKnownBugs() const;
  // Returns the predicates that workers must avoid now, or nullopt if they are still those of
  // `version`. A predicate keeps its index, and is empty while it is not avoided.
  std::optional<AvoidedPredicates> GetChangedPredicates(std::optional<uint64_t> version);

  // The scenarios of listed bugs are replayed to learn which seem fixed, in a small share of the
  // time.
  bool IsBugReplayDue() const;
  absl::Status ReplayListedBugs();

  // While a hang or missing callback awaits triage, workers divide the idle timeout by 12. Such
  // timeouts increment `hits` and create no new failure.
  bool HasPendingTimeoutFailure() const;
  void RecordShortTimeout();
  bool IsTriageSliceDue() const;
  bool IsInTriage(const std::string& title) const;
  absl::StatusOr<std::optional<TriageSlice>> BeginTriageSlice();
  absl::Status EndTriageSlice(const TriageSlice& slice, InvestigationResult outcome);

  // Writes the summary and the modified hit counts.
  absl::Status WriteCheckpoint(absl::string_view end_reason = "");
  // Stops all worker slots. Called after an error in any of them.
  void RequestStop() { is_stop_requested_ = true; }
  bool IsStopRequested() const { return is_stop_requested_; }
  ProgressStats GetProgressStats() const;
  CampaignResults GetResults() const;

 private:
  double GetTotalSeconds() const;
  absl::Status SavePendingFailure(std::string title, const Failure& failure, bool is_in_driver,
                                  const std::string& suspected_bug,
                                  const WorkerSharedMemory& shared_memory);
  bool HasPendingCapacity(const std::string& title, size_t byte_count,
                          bool resembles_known_bug) const;

  // Defined in campaign_known_bugs.cc. All but ClassifyFailure() require the lock.
  std::vector<KnownBugRecord> GetKnownBugRecords() const;
  FuzzProgress GetFuzzProgress() const;
  bool IsBugReplayDueLocked() const;
  absl::StatusOr<TriageSchedule::SliceOutcome> RecordFinding(const TriagedFinding& triaged_finding);
  void AddHits(size_t bug_index, uint64_t hit_count);
  // Compares the newest scenario in `shared_memory` with the known bugs, and records a match.
  std::optional<SuspectedBug> ClassifyFailure(const Failure& failure,
                                              const WorkerSharedMemory& shared_memory);

  const OutputDirectory& output_directory_;
  const WorkerConfig& worker_config_;
  const absl::Time start_time_;
  const absl::Time deadline_;
  const CampaignSummary initial_summary_;

  std::atomic<bool> is_stop_requested_ = false;
  mutable std::mutex mutex_;
  CampaignResults results_;
  TriageSchedule schedule_;
  CounterValues counts_;
  KnownBugTracker bug_tracker_;
  absl::Duration bug_replay_time_;
  bool is_replaying_bugs_ = false;
  std::set<Path> dirty_directories_;
};

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_RUN_CAMPAIGN_STATE_H_
