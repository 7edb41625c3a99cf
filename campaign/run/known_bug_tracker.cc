#include "campaign/run/known_bug_tracker.h"

#include <algorithm>
#include <ranges>

#include "campaign/store/variants.h"
#include "triage/same_bug.h"

namespace clobber {
namespace {

// A failure that was stored without a signature still has the keys that need no reduction.
KnownBug MakeBugFromFinding(const StoredFinding& finding, bool is_listed) {
  const FindingRecord& record = finding.record;
  KnownEntry entry = MakeKnownEntry(finding).value_or(
      KnownEntry{.pattern = EscapePattern(record.title), .predicates = record.predicates});
  if (entry.signature.keys.empty() && IsAlwaysReproduced(record.reproduction))
    entry.signature = MakeFailureSignature(record.failure, FeatureSet());
  return {std::move(entry), record.kind, is_listed};
}

}  // namespace

KnownBugTracker::KnownBugTracker(const KnownList& known_list,
                                 const std::vector<StoredFinding>& findings,
                                 std::optional<TriggerCost> max_tested_cost)
    : max_tested_cost_(max_tested_cost) {
  for (KnownBug& bug : MakeKnownBugs(known_list)) {
    // One pass proves nothing about a flaky bug.
    const bool is_replayable =
        bug.entry.scenario && bug.kind && bug.entry.expected_outcome == ExpectedOutcome::kFail;
    if (is_replayable && max_tested_cost_ == TriggerCost::kProcess)
      replay_queue_.push_back(bugs_.size());
    const size_t record_index = FindOrAddRecord(bug.entry.pattern, true);
    AddBug(std::move(bug), record_index, std::nullopt);
  }
  std::ranges::stable_partition(replay_queue_, [this](size_t bug_index) {
    return bugs_[bug_index].kind != FailureKind::kHang;
  });
  for (const StoredFinding& finding : findings) {
    for (const StoredFinding* part : ListWithVariants(finding))
      AddFindingPart(*part, finding.record.title, std::nullopt);
  }
}

size_t KnownBugTracker::FindOrAddRecord(const std::string& title, bool is_listed) {
  const auto record = std::ranges::find_if(records_, [&](const KnownBugRecord& candidate) {
    return candidate.title == title && candidate.is_listed == is_listed;
  });
  if (record != records_.end()) return record - records_.begin();
  records_.push_back({.title = title,
                      .is_listed = is_listed,
                      .status = is_listed ? KnownBugStatus::kUnchecked : KnownBugStatus::kFailing});
  return records_.size() - 1;
}

const Predicate& KnownBugTracker::GetPredicate(const PredicateSlot& slot) const {
  return bugs_[slot.bug_index].entry.predicates[slot.predicate_index];
}

void KnownBugTracker::AddBug(KnownBug bug, size_t record_index,
                             std::optional<FuzzProgress> failure_progress) {
  const auto is_repetition = [&](size_t bug_index) {
    const KnownEntry& entry = bugs_[bug_index].entry;
    return record_indices_[bug_index] == record_index && entry.pattern == bug.entry.pattern &&
           entry.predicates == bug.entry.predicates && entry.signature == bug.entry.signature;
  };
  if (failure_progress &&
      std::ranges::any_of(std::views::iota(size_t{0}, bugs_.size()), is_repetition))
    return;
  for (size_t i = 0; i < bug.entry.predicates.size(); ++i) {
    const TriggerCost cost = GetTriggerCost(bug, bug.entry.predicates[i]);
    policy_.AddPredicate(cost <= max_tested_cost_ ? cost : TriggerCost::kForbidden,
                         failure_progress.has_value(), failure_progress.value_or(FuzzProgress()));
    predicate_slots_.push_back({bugs_.size(), i});
    records_[record_index].avoided_counts.try_emplace(PrintPredicate(bug.entry.predicates[i]));
  }
  bugs_.push_back(std::move(bug));
  record_indices_.push_back(record_index);
}

void KnownBugTracker::AddFindingPart(const StoredFinding& part, const std::string& finding_title,
                                     std::optional<FuzzProgress> failure_progress) {
  AddBug(MakeBugFromFinding(part, false), FindOrAddRecord(finding_title, false), failure_progress);
}

void KnownBugTracker::AddListedVariant(const StoredFinding& variant, const VariantOf& variant_of,
                                       FuzzProgress progress) {
  const size_t record_index = record_indices_[variant_of.bug_index];
  std::vector<ListedVariantRecord>& variants = records_[record_index].variants;
  const std::string& title = variant.record.title;
  if (EscapePattern(title) != records_[record_index].title &&
      !std::ranges::contains(variants, title, &ListedVariantRecord::title))
    variants.push_back({title, variant_of.reason, variant.scenario_text});
  AddBug(MakeBugFromFinding(variant, true), record_index, progress);
}

const KnownBugRecord& KnownBugTracker::GetRecord(size_t bug_index) const {
  return records_[record_indices_[bug_index]];
}

std::vector<KnownBugRecord> KnownBugTracker::GetRecords() const {
  std::vector<KnownBugRecord> records = records_;
  std::erase_if(records, [](const KnownBugRecord& record) {
    return record.avoided_counts.empty() &&
           (!record.is_listed || record.status == KnownBugStatus::kUnchecked);
  });
  return records;
}

std::vector<Predicate> KnownBugTracker::GetAvoidedPredicates() const {
  std::vector<Predicate> predicates(predicate_slots_.size());
  for (size_t i = 0; i < predicates.size(); ++i) {
    if (policy_.IsAvoided(i)) predicates[i] = GetPredicate(predicate_slots_[i]);
  }
  return predicates;
}

bool KnownBugTracker::HasTestedPredicate() const {
  return !std::ranges::all_of(std::views::iota(size_t{0}, predicate_slots_.size()),
                              [this](size_t index) { return policy_.IsAvoided(index); });
}

void KnownBugTracker::UpdateAvoidance(FuzzProgress progress, bool can_start_probe) {
  policy_.UpdateStates(progress, can_start_probe);
}

void KnownBugTracker::RecordAvoidedStatements(size_t predicate_index, uint64_t count) {
  const PredicateSlot& slot = predicate_slots_[predicate_index];
  records_[record_indices_[slot.bug_index]].avoided_counts[PrintPredicate(GetPredicate(slot))] +=
      count;
}

void KnownBugTracker::RecordSuspectedFailure(const SuspectedBug& suspected_match,
                                             size_t program_hash, FuzzProgress progress) {
  if (suspected_match.evidence == SuspectedBug::Evidence::kKey) return;
  const auto slot = std::ranges::find(
      predicate_slots_, PredicateSlot{suspected_match.bug_index, suspected_match.predicate_index});
  policy_.RecordFailure(slot - predicate_slots_.begin(), program_hash, progress);
}

void KnownBugTracker::RecordHits(size_t bug_index, uint64_t hit_count) {
  KnownBugRecord& record = records_[record_indices_[bug_index]];
  record.hit_count += hit_count;
  record.status = KnownBugStatus::kFailing;
}

size_t KnownBugTracker::TakeBugToReplay() {
  const size_t bug_index = replay_queue_.front();
  replay_queue_.pop_front();
  return bug_index;
}

void KnownBugTracker::RecordReplayResult(size_t bug_index, KnownBugStatus status,
                                         FuzzProgress progress) {
  KnownBugRecord& record = records_[record_indices_[bug_index]];
  record.status = std::max(record.status, status);
  if (record.status != KnownBugStatus::kSeemsFixed) return;
  for (size_t i = 0; i < predicate_slots_.size(); ++i) {
    if (predicate_slots_[i].bug_index == bug_index) policy_.RecordFixedBug(i, progress);
  }
}

KnownBugStatus ReplayListedBug(absl::Span<const KnownBug> known_bugs, size_t bug_index,
                               const DeviceModel& device, Replayer& replayer) {
  using ProcessPolicy = Replayer::ProcessPolicy;
  const KnownBug& bug = known_bugs[bug_index];
  const absl::StatusOr<ExecutionPlan> plan = MakePlan(*bug.entry.scenario, device);
  if (!plan.ok() || IsForbiddenPlan(*plan, known_bugs)) return KnownBugStatus::kUnchecked;
  Verdict verdict = replayer.ReplayScenario(*bug.entry.scenario, ProcessPolicy::kAny, 1);
  // The entry was recorded in a fresh process, and the effect of a stray write depends on the heap.
  if (verdict.outcome == Outcome::kPass)
    verdict = replayer.ReplayScenario(*bug.entry.scenario, ProcessPolicy::kFresh, 4);
  if (verdict.outcome == Outcome::kPass) return KnownBugStatus::kSeemsFixed;
  return verdict.outcome == Outcome::kFail && verdict.failure.kind == bug.kind
             ? KnownBugStatus::kFailing
             : KnownBugStatus::kUnchecked;
}

}  // namespace clobber
