#include "campaign/run/recheck.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/format.h"
#include "base/status.h"
#include "triage/failure_identity.h"

namespace clobber {

namespace {

// The failure rate of a pending failure is unknown. It may be a race, so it runs in several rounds.
constexpr ReproductionStats kPendingReproduction = {16, 1, 1};

// Runs `history` and then `job` in one fresh process.
absl::StatusOr<Verdict> ReplayAfterHistory(const CheckJob& job,
                                           absl::Span<const std::string> history,
                                           ScenarioRunner& runner) {
  runner.StopWorker();
  for (const std::string& scenario_text : history) {
    absl::StatusOr<Verdict> verdict =
        runner.CheckScenario({scenario_text}, Replayer::ProcessPolicy::kAny);
    if (!verdict.ok() || IsFatalToWorker(*verdict)) return verdict;
  }
  return runner.CheckScenario(job, Replayer::ProcessPolicy::kAny);
}

absl::StatusOr<RecheckResult> RecheckScenario(const std::string& scenario_text,
                                              absl::Span<const std::string> history,
                                              const FailureIdentity& expected_failure,
                                              bool is_warning,
                                              const ReproductionStats& reproduction,
                                              ScenarioRunner& runner) {
  const int required_pass_count = GetRequiredPassCount(reproduction);
  RecheckResult result = {RecheckStatus::kFixed,
                          std::format("passed in {} fresh processes", required_pass_count)};
  for (int attempt_number = 1; attempt_number <= required_pass_count; ++attempt_number) {
    const absl::StatusOr<Verdict> verdict = ReplayAfterHistory(
        {scenario_text, reproduction.round_count},
        attempt_number == required_pass_count ? history : absl::Span<const std::string>(), runner);
    if (absl::IsCancelled(verdict.status())) {
      return RecheckResult{
          .reason = std::format("--time expired or interrupted after {} of {} required processes",
                                attempt_number - 1, required_pass_count)};
    }
    if (absl::IsAborted(verdict.status()))
      return RecheckResult{.reason = std::string(verdict.status().message())};
    RETURN_IF_ERROR(verdict.status());
    const bool has_expected_warning = is_warning && verdict->failure.is_warning;
    if (verdict->outcome == Outcome::kPass && !has_expected_warning) {
      if (verdict->failure.is_warning && attempt_number == required_pass_count)
        absl::StrAppend(&result.reason, "; a warning remains: ", verdict->failure.symptom);
      continue;
    }
    if (verdict->outcome != Outcome::kFail && !has_expected_warning) {
      return RecheckResult{.reason =
                               absl::StrCat(GetEnumName(verdict->outcome), ": ", verdict->reason)};
    }
    if (IsFatalToWorker(*verdict)) {
      if (const absl::Status probe_status = runner.ProbeDevice(); !absl::IsCancelled(probe_status))
        RETURN_IF_ERROR(probe_status);
    }
    const Failure& failure = verdict->failure;
    const FailurePattern expected_pattern = MakeFailurePattern(expected_failure);
    const FailureIdentity actual_failure = GetFailureIdentity(failure);
    if (IsSameFailure(expected_pattern, actual_failure))
      return RecheckResult{RecheckStatus::kFailing, DescribeFailure(failure)};
    result = {.reason =
                  std::format("the failure is `{}`; expected `{}`\n{}",
                              PrintFailurePattern(MakeFailurePattern(actual_failure)),
                              PrintFailurePattern(expected_pattern), DescribeFailure(failure))};
  }
  return result;
}

absl::StatusOr<RecheckResult> RecheckWithoutVariants(const StoredFinding& finding,
                                                     ScenarioRunner& runner) {
  const FindingRecord& record = finding.record;
  return RecheckScenario(finding.scenario_text, {},
                         GetFindingIdentity(record.title, record.failure),
                         record.failure.is_warning, record.reproduction, runner);
}

}  // namespace

int GetRequiredPassCount(const ReproductionStats& reproduction) {
  // Laplace's rule of succession: 2 failures in 2 attempts do not imply a failure rate of 1.
  const int failure_count = std::max(0, reproduction.reproduced_count);
  const double failure_rate =
      (failure_count + 1.0) / (std::max(failure_count, reproduction.attempt_count) + 2.0);
  return static_cast<int>(std::min(1e6, std::ceil(std::log(0.01) / std::log1p(-failure_rate))));
}

absl::StatusOr<RecheckResult> RecheckFailure(const StoredFinding& finding, ScenarioRunner& runner) {
  ASSIGN_OR_RETURN(RecheckResult result, RecheckWithoutVariants(finding, runner));
  for (const StoredFinding& variant : finding.variants) {
    if (result.status == RecheckStatus::kFailing) break;
    ASSIGN_OR_RETURN(const RecheckResult variant_result, RecheckWithoutVariants(variant, runner));
    if (variant_result.status > result.status) {
      result = {variant_result.status,
                std::format("in the variant {}\n{}", variant.record.title, variant_result.reason)};
    }
  }
  return result;
}

absl::StatusOr<RecheckResult> RecheckOnBaseline(const StoredFinding& finding,
                                                ScenarioRunner& runner) {
  ASSIGN_OR_RETURN(RecheckResult result, RecheckWithoutVariants(finding, runner));
  for (const StoredFinding& variant : finding.variants) {
    if (result.status == RecheckStatus::kFixed) break;
    ASSIGN_OR_RETURN(RecheckResult variant_result, RecheckWithoutVariants(variant, runner));
    if (variant_result.status == RecheckStatus::kFixed) result = std::move(variant_result);
  }
  return result;
}

absl::StatusOr<RecheckResult> RecheckFailure(const StoredPendingFailure& pending_failure,
                                             ScenarioRunner& runner) {
  ASSIGN_OR_RETURN(
      RecheckResult result,
      RecheckScenario(pending_failure.scenario_text, pending_failure.history,
                      GetFailureIdentity(pending_failure.record.failure),
                      IsPendingWarning(pending_failure), kPendingReproduction, runner));
  if (result.status == RecheckStatus::kFixed &&
      pending_failure.record.state == PendingState::kNotReproduced) {
    return RecheckResult{.reason = result.reason +
                                   ", but it did not reproduce on the original driver either"};
  }
  return result;
}

}  // namespace clobber
