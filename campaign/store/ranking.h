// The order in which a campaign's results are shown, and which of them fail a gate.
#ifndef CLOBBER_CAMPAIGN_STORE_RANKING_H_
#define CLOBBER_CAMPAIGN_STORE_RANKING_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.h"
#include "base/files.h"
#include "campaign/store/results.h"
#include "triage/severity.h"

namespace clobber {

// Sets the severity of `finding` from its scenario, unless it has one.
void AssignSeverity(StoredFinding& finding);

// Returns the highest severity of `finding` and its variants.
Severity GetSeverity(const StoredFinding& finding);
// The result is provisional: see EstimateSeverity().
inline Severity GetSeverity(const StoredPendingFailure& pending_failure) {
  return EstimateSeverity(pending_failure.record.failure);
}

// Puts the most severe first, and otherwise keeps the order.
template <class StoredFailure>
void SortBySeverity(std::vector<StoredFailure>& stored_failures) {
  std::ranges::stable_sort(
      stored_failures, std::greater(),
      [](const StoredFailure& stored_failure) { return GetSeverity(stored_failure); });
}

// The labels that docs/ci.md defines.
enum class ResultLabel : uint8_t { kNew, kMaybeNew, kOld, kKnown, kMaybeKnown, kWarning };
constexpr auto GetEnumNames(ResultLabel) {
  return MakeEnumNames("new", "new?", "old", "known", "known?", "warn");
}

// A finding, a warning or a pending failure.
struct RankedResult {
  std::string title;
  Severity severity = Severity::kHigh;
  ResultLabel label = ResultLabel::kNew;
  std::optional<PendingState> pending_state;  // nullopt unless pending
  uint64_t hit_count = 0;
  Path directory;
  std::string description;
  size_t variant_count = 0;

  bool IsNew() const { return label == ResultLabel::kNew || label == ResultLabel::kMaybeNew; }
  bool FailsGate(Severity min_severity) const { return IsNew() && severity >= min_severity; }
};

// Puts new results first and warnings last. Within each of these groups, sorts by severity, and
// puts findings before pending failures.
void SortRankedResults(std::vector<RankedResult>& results);

size_t CountGateFailures(const std::vector<RankedResult>& results, Severity min_severity);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_STORE_RANKING_H_
