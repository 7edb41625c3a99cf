#include "campaign/report/campaign_cases.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "base/console.h"
#include "base/format.h"

namespace clobber {
namespace {

TestResult MakeResultCase(const RankedResult& result, Severity min_failing_severity) {
  const bool is_warning = result.label == ResultLabel::kWarning;
  const char* const category = is_warning             ? "warning"
                               : result.pending_state ? "pending"
                                                      : "finding";
  return {
      .name = absl::StrCat(category, ": ", result.title),
      .status = result.FailsGate(min_failing_severity) ? TestStatus::kFail
                : result.IsNew() || is_warning         ? TestStatus::kWarn
                                                       : TestStatus::kExpectedFail,
      .message = std::format(
          "{}, {} severity{}, {}\n{}{}", GetEnumName(result.label), GetEnumName(result.severity),
          result.pending_state
              ? absl::StrCat(" (provisional), ", GetEnumName(*result.pending_state))
              : "",
          FormatCount(result.hit_count, "hit"), result.description, result.directory.string())};
}

}  // namespace

std::vector<TestResult> MakeCampaignCases(const CampaignOutcome& outcome,
                                          Severity min_failing_severity,
                                          const absl::Status& status) {
  std::vector<TestResult> cases;
  if (!status.ok()) cases.push_back({"run", TestStatus::kMissing, std::string(status.message())});
  // CI systems merge the cases that have one name.
  std::map<std::string, int> counts_by_name;
  for (const RankedResult& result : outcome.ranked_results) {
    std::string& name = cases.emplace_back(MakeResultCase(result, min_failing_severity)).name;
    if (const int count = ++counts_by_name[name]; count > 1)
      absl::StrAppend(&name, " (", count, ")");
  }
  for (const std::string& source : outcome.sources) {
    const bool is_checked = outcome.checked_sources.contains(source);
    cases.push_back({"target: " + source, is_checked ? TestStatus::kPass : TestStatus::kSkip,
                     is_checked ? "" : "no scenario was checked"});
  }
  return cases;
}

}  // namespace clobber
