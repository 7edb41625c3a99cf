#include "campaign/store/ranking.h"

#include <tuple>
#include <utility>

#include "scenario/text.h"

namespace clobber {

void AssignSeverity(StoredFinding& finding) {
  FindingRecord& record = finding.record;
  if (!record.severity)
    record.severity =
        ClassifySeverity(record.failure, ParseScenario(finding.scenario_text).value_or(Scenario()));
}

Severity GetSeverity(const StoredFinding& finding) {
  Severity severity = finding.record.severity.value_or(EstimateSeverity(finding.record.failure));
  for (const StoredFinding& variant : finding.variants)
    severity = std::max(severity, GetSeverity(variant));
  return severity;
}

void SortRankedResults(std::vector<RankedResult>& results) {
  std::ranges::stable_sort(results, {}, [](const RankedResult& result) {
    return std::tuple(!result.IsNew(), result.label == ResultLabel::kWarning,
                      -std::to_underlying(result.severity), result.pending_state.has_value());
  });
}

size_t CountGateFailures(const std::vector<RankedResult>& results, Severity min_severity) {
  return std::ranges::count_if(results, [min_severity](const RankedResult& result) {
    return result.FailsGate(min_severity);
  });
}

}  // namespace clobber
