// The known bugs of a campaign: the entries of its list, its findings and their variants. Not
// thread-safe.
#ifndef CLOBBER_CAMPAIGN_RUN_KNOWN_BUG_TRACKER_H_
#define CLOBBER_CAMPAIGN_RUN_KNOWN_BUG_TRACKER_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "campaign/run/avoidance_policy.h"
#include "campaign/store/known_bug_record.h"
#include "campaign/store/results.h"
#include "triage/known.h"
#include "triage/known_bug.h"
#include "triage/triage.h"

namespace clobber {

class KnownBugTracker {
 public:
  // Predicates whose cost exceeds `max_tested_cost` are always avoided, and so are all predicates
  // if it is nullopt. The scenarios of listed bugs are replayed only if it is kProcess.
  KnownBugTracker(const KnownList& known_list, const std::vector<StoredFinding>& findings,
                  std::optional<TriggerCost> max_tested_cost);

  // The list is append-only.
  const std::vector<KnownBug>& GetBugs() const { return bugs_; }
  // Returns the record of the list entry or the finding that bug `bug_index` belongs to.
  const KnownBugRecord& GetRecord(size_t bug_index) const;
  // Returns the records that have something to report.
  std::vector<KnownBugRecord> GetRecords() const;

  // Adds `part`, which is the finding titled `finding_title` or one of its variants.
  void AddFindingPart(const StoredFinding& part, const std::string& finding_title,
                      std::optional<FuzzProgress> failure_progress);
  void AddListedVariant(const StoredFinding& variant, const VariantOf& variant_of,
                        FuzzProgress progress);

  // Returns all predicates, with an empty one in place of each that is not avoided now.
  std::vector<Predicate> GetAvoidedPredicates() const;
  size_t GetPredicateCount() const { return predicate_slots_.size(); }
  uint64_t GetAvoidanceVersion() const { return policy_.GetVersion(); }
  // Returns false if no failure can match a predicate, because all are avoided.
  bool HasTestedPredicate() const;
  void UpdateAvoidance(FuzzProgress progress, bool can_start_probe);
  // `predicate_index` is an index into GetAvoidedPredicates().
  void RecordAvoidedStatements(size_t predicate_index, uint64_t count);
  void RecordSuspectedFailure(const SuspectedBug& suspected_match, size_t program_hash,
                              FuzzProgress progress);
  void RecordHits(size_t bug_index, uint64_t hit_count);

  // Returns the next listed bug whose scenario should be replayed, to learn whether it is fixed.
  // Requires HasBugToReplay().
  size_t TakeBugToReplay();
  bool HasBugToReplay() const { return !replay_queue_.empty(); }
  void RecordReplayResult(size_t bug_index, KnownBugStatus status, FuzzProgress progress);

 private:
  struct PredicateSlot {
    size_t bug_index;
    size_t predicate_index;  // in the bug's entry
    friend bool operator==(const PredicateSlot&, const PredicateSlot&) = default;
  };

  size_t FindOrAddRecord(const std::string& title, bool is_listed);
  // `failure_progress` is set if the bug occurred just now.
  void AddBug(KnownBug bug, size_t record_index, std::optional<FuzzProgress> failure_progress);
  const Predicate& GetPredicate(const PredicateSlot& slot) const;

  const std::optional<TriggerCost> max_tested_cost_;
  std::vector<KnownBug> bugs_;
  std::vector<size_t> record_indices_;  // parallel to `bugs_`
  std::vector<KnownBugRecord> records_;
  std::vector<PredicateSlot> predicate_slots_;  // parallel to the predicates of `policy_`
  AvoidancePolicy policy_;
  std::deque<size_t> replay_queue_;
};

// Replays the scenario of `known_bugs[bug_index]`, unless a `skip` entry forbids it.
KnownBugStatus ReplayListedBug(absl::Span<const KnownBug> known_bugs, size_t bug_index,
                               const DeviceModel& device, Replayer& replayer);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_RUN_KNOWN_BUG_TRACKER_H_
