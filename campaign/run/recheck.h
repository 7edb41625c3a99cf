// Checks whether a finding or a pending failure still fails on a driver.
#ifndef CLOBBER_CAMPAIGN_RUN_RECHECK_H_
#define CLOBBER_CAMPAIGN_RUN_RECHECK_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "campaign/store/results.h"
#include "campaign/supervisor/runner.h"

namespace clobber {

enum class RecheckStatus : uint8_t { kFixed, kInconclusive, kFailing };
constexpr auto GetEnumNames(RecheckStatus) {
  return MakeEnumNames("fixed", "inconclusive", "failing");
}

struct RecheckResult {
  RecheckStatus status = RecheckStatus::kInconclusive;
  std::string reason;
};

// Returns the number of fresh processes that must pass for the probability of missing an unfixed
// bug to be below 1%.
int GetRequiredPassCount(const ReproductionStats& reproduction);

// Returns `kFailing` only for a failure that is the same as that of `finding`, and `kInconclusive`
// if the deadline of `runner` expires.
// A finding is `kFixed` only if each of its variants is.
absl::StatusOr<RecheckResult> RecheckFailure(const StoredFinding& finding, ScenarioRunner& runner);
// Like the above, and also replays the scenario after its history. A failure that triage could not
// reproduce is never `kFixed`. Replays a held failure too, so the caller must check for that state.
absl::StatusOr<RecheckResult> RecheckFailure(const StoredPendingFailure& pending_failure,
                                             ScenarioRunner& runner);

// Like RecheckFailure(), but `kFixed` if `finding` or any variant passes: that one is a regression.
absl::StatusOr<RecheckResult> RecheckOnBaseline(const StoredFinding& finding,
                                                ScenarioRunner& runner);
inline absl::StatusOr<RecheckResult> RecheckOnBaseline(const StoredPendingFailure& pending_failure,
                                                       ScenarioRunner& runner) {
  return RecheckFailure(pending_failure, runner);
}

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_RUN_RECHECK_H_
