#include "campaign/run/known_bug_listing.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

#include "base/console.h"
#include "base/format.h"
#include "campaign/store/variants.h"
#include "scenario/text.h"

namespace clobber {

std::optional<SuspectedBug> KnownListMatcher::FindSuspect(const std::string& scenario_text,
                                                          const Failure& failure) const {
  if (known_bugs_.empty()) return std::nullopt;
  const absl::StatusOr<Scenario> scenario = ParseScenario(scenario_text);
  if (!scenario.ok()) return std::nullopt;
  const absl::StatusOr<ExecutionPlan> plan = MakePlan(*scenario, device_);
  return plan.ok() ? FindSuspectedBug(*plan, failure, known_bugs_) : std::nullopt;
}

bool KnownListMatcher::HasKernelPredicate(const SuspectedBug& suspected_match) const {
  return suspected_match.evidence != SuspectedBug::Evidence::kKey &&
         IsKernelPredicate(known_bugs_[suspected_match.bug_index]
                               .entry.predicates[suspected_match.predicate_index]);
}

bool KnownListMatcher::IsListedAndUnfixed(const std::string& title) const {
  const auto record = std::ranges::find(records_, title, &KnownBugRecord::title);
  return std::ranges::contains(known_list_.entries, title, &KnownEntry::pattern) &&
         (record == records_.end() || record->status != KnownBugStatus::kSeemsFixed);
}

ListMatch KnownListMatcher::MatchFailure(const StoredFinding& finding) const {
  for (const StoredFinding* part : ListWithVariants(finding)) {
    const FindingRecord& record = part->record;
    if (known_list_.HasBug(GetTitledFailure(record.title, record.failure, record.signature)))
      return ListMatch::kKnown;
  }
  const std::optional<SuspectedBug> suspected_match =
      FindSuspect(finding.scenario_text, finding.record.failure);
  if (!suspected_match || suspected_match->evidence == SuspectedBug::Evidence::kKey)
    return ListMatch::kNone;
  const KnownBug& bug = known_bugs_[suspected_match->bug_index];
  // The predicate of a host command decides only if the entry or the finding offers no more.
  const bool has_only_predicate = !bug.entry.scenario || finding.record.signature.keys.empty();
  return bug.IsSkipped() || (has_only_predicate && !HasKernelPredicate(*suspected_match))
             ? ListMatch::kKnown
             : ListMatch::kNone;
}

ListMatch KnownListMatcher::MatchFailure(const StoredPendingFailure& pending_failure) const {
  using enum SuspectedBug::Evidence;
  const PendingRecord& record = pending_failure.record;
  if (known_list_.HasBug({record.title, GetFailureIdentity(record.failure)}))
    return ListMatch::kKnown;
  const std::optional<SuspectedBug> suspected_match =
      FindSuspect(pending_failure.scenario_text, record.failure);
  if (suspected_match &&
      (suspected_match->evidence == kConclusive || suspected_match->evidence == kKey))
    return ListMatch::kKnown;
  const bool has_listed_trigger =
      suspected_match &&
      (suspected_match->evidence == kStatement || !HasKernelPredicate(*suspected_match)) &&
      IsListedAndUnfixed(known_bugs_[suspected_match->bug_index].entry.pattern);
  return has_listed_trigger || IsListedAndUnfixed(record.suspected_bug) ? ListMatch::kResemblance
                                                                        : ListMatch::kNone;
}

void PrintKnownBugs(const std::vector<KnownBugRecord>& records) {
  constexpr size_t kMaxPrintedPredicateCount = 5;
  std::vector<std::pair<uint64_t, std::string>> predicates_by_count;
  for (const KnownBugRecord& record : records) {
    for (const auto& [predicate, count] : record.avoided_counts) {
      if (count > 0) predicates_by_count.emplace_back(count, predicate);
    }
  }
  std::ranges::sort(predicates_by_count, std::greater());
  if (!predicates_by_count.empty()) {
    PrintLine(std::format(
        "{} of known bugs suppressed statements or kernels{}:",
        FormatCount(predicates_by_count.size(), "predicate"),
        predicates_by_count.size() > kMaxPrintedPredicateCount ? " (the report lists all)" : ""));
  }
  for (const auto& [count, predicate] :
       predicates_by_count | std::views::take(kMaxPrintedPredicateCount))
    PrintLine(std::format("  {:>11}  {}", FormatGroupedInteger(count), predicate));
  for (const KnownBugRecord& record : records) {
    if (record.status == KnownBugStatus::kSeemsFixed) PrintLine("Seems fixed: " + record.title);
  }
}

}  // namespace clobber
