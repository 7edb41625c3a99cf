// The results of `clobber run`, in the formats that CI systems read.
#ifndef CLOBBER_CAMPAIGN_REPORT_TEST_RESULTS_H_
#define CLOBBER_CAMPAIGN_REPORT_TEST_RESULTS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "triage/failure_identity.h"
#include "types/verdict.h"

namespace clobber {

// The statuses of Mesa's deqp-runner, with the same spellings.
enum class TestStatus : uint8_t {
  kPass,
  kWarn,
  kSkip,
  kExpectedFail,
  kKnownFlake,
  kFail,
  kCrash,
  kTimeout,
  kUnexpectedPass,
  kMissing,  // no verdict was produced
};
constexpr auto GetEnumNames(TestStatus) {
  return MakeEnumNames("Pass", "Warn", "Skip", "ExpectedFail", "KnownFlake", "Fail", "Crash",
                       "Timeout", "UnexpectedImprovement(Pass)", "Missing");
}
constexpr bool IsUnexpected(TestStatus status) { return status >= TestStatus::kFail; }

struct TestResult {
  std::string name;
  TestStatus status = TestStatus::kMissing;
  std::string message;
  std::optional<Outcome> outcome;  // independent of the known list's expectation
  FailureIdentity failure;         // valid if `outcome` is kFail
  double seconds = 0;
};

std::string FormatJUnitXml(absl::Span<const TestResult> results,
                           absl::string_view device_description);
std::string FormatResultsCsv(absl::Span<const TestResult> results);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_REPORT_TEST_RESULTS_H_
