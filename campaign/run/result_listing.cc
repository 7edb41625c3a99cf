#include "campaign/run/result_listing.h"

#include <string>

#include "absl/strings/str_format.h"
#include "base/console.h"
#include "base/format.h"
#include "campaign/run/known_bug_listing.h"
#include "campaign/run/recheck.h"
#include "stress/stress.h"

namespace clobber {
namespace {

// Assigns the labels that docs/ci.md defines.
class FailureLabeler {
 public:
  FailureLabeler(const KnownListMatcher& list_matcher,
                 std::optional<ScenarioRunner>& baseline_runner)
      : list_matcher_(list_matcher), baseline_runner_(baseline_runner) {}

  template <class StoredFailure>
  RankedResult LabelFailure(const StoredFailure& stored_failure, bool is_replayable) {
    return {.title = stored_failure.record.title,
            .severity = GetSeverity(stored_failure),
            .label = SelectLabel(stored_failure, is_replayable),
            .hit_count = stored_failure.record.hit_count,
            .directory = stored_failure.directory,
            .description = DescribeFailure(stored_failure.record.failure)};
  }
  // Returns the first error of the baseline, which is not used after it.
  const absl::Status& GetStatus() const { return status_; }

 private:
  template <class StoredFailure>
  ResultLabel SelectLabel(const StoredFailure& stored_failure, bool is_replayable) {
    if (stored_failure.record.failure.is_warning) return ResultLabel::kWarning;
    if (const ListMatch match = list_matcher_.MatchFailure(stored_failure);
        match != ListMatch::kNone)
      return match == ListMatch::kKnown ? ResultLabel::kKnown : ResultLabel::kMaybeKnown;
    if (!baseline_runner_) return ResultLabel::kNew;
    if (!is_replayable || !status_.ok()) return ResultLabel::kMaybeNew;
    const absl::StatusOr<RecheckResult> result =
        RecheckOnBaseline(stored_failure, *baseline_runner_);
    status_ = result.status();
    if (result.ok() && result->status == RecheckStatus::kFailing) return ResultLabel::kOld;
    return result.ok() && result->status == RecheckStatus::kFixed ? ResultLabel::kNew
                                                                  : ResultLabel::kMaybeNew;
  }

  const KnownListMatcher& list_matcher_;
  std::optional<ScenarioRunner>& baseline_runner_;
  absl::Status status_;
};

void PrintMeasures(const CampaignSummary& summary) {
  for (const auto& [name, value] : summary.measures) {
    const bool has_slowdown = name == "slowdown" && value >= kSlowdownThreshold;
    PrintLine(absl::StrFormat("%s: %.7g%s", name, value,
                              has_slowdown ? " (throughput decreases with worker uptime)" : ""));
  }
}

}  // namespace

void PrintCampaignSummary(const CampaignResults& results) {
  PrintMeasures(results.summary);
  PrintKnownBugs(results.summary.known_bugs);
  for (const StoredPendingFailure& pending_failure : results.pending_failures) {
    if (pending_failure.record.is_in_driver) continue;
    PrintWarning(std::format(
        "{}: worker failed outside the driver (possibly an internal error in clobber)\n{}",
        pending_failure.directory.string(),
        IndentLines(DescribeFailure(pending_failure.record.failure))));
  }
}

absl::Status RankCampaignResults(CampaignResults results, const KnownList& known_list,
                                 const DeviceModel& device,
                                 std::optional<ScenarioRunner>& baseline_runner,
                                 std::vector<RankedResult>& ranked_results) {
  // If the baseline's time expires, the most severe failures have been replayed.
  SortBySeverity(results.findings);
  SortBySeverity(results.pending_failures);
  const KnownListMatcher list_matcher(known_list, device, results.summary.known_bugs);
  FailureLabeler labeler(list_matcher, baseline_runner);
  for (const std::vector<StoredFinding>* findings : {&results.findings, &results.warnings}) {
    for (const StoredFinding& finding : *findings)
      ranked_results.emplace_back(labeler.LabelFailure(finding, true)).variant_count =
          finding.variants.size();
  }
  for (const StoredPendingFailure& pending_failure : results.pending_failures) {
    const PendingRecord& record = pending_failure.record;
    if (!record.is_in_driver) continue;
    ranked_results
        .emplace_back(labeler.LabelFailure(pending_failure, record.state != PendingState::kHeld))
        .pending_state = record.state;
  }
  SortRankedResults(ranked_results);
  return labeler.GetStatus();
}

}  // namespace clobber
