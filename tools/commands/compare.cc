// `clobber compare`.
#include "tools/commands/compare.h"

#include <map>
#include <string>

#include "base/console.h"
#include "base/format.h"
#include "base/status.h"
#include "bench/comparison_output.h"
#include "bench/machine.h"
#include "bench/selection.h"
#include "tools/commands/common.h"

namespace clobber {

ChangeThreshold GetChangeThreshold(const CommandOptions& options) {
  return {options.threshold_percent.value_or(ChangeThreshold().percent)};
}

absl::StatusOr<Comparison> CompareAndPrint(const CommandOptions& options, const Timings& old_run,
                                           const Timings& new_run) {
  Comparison comparison = CompareTimings(old_run, new_run, GetChangeThreshold(options));
  EstimateRequiredSampleCounts(comparison);
  for (const std::string& mismatch : comparison.context_mismatches) PrintWarning(mismatch);
  const auto format_comparison = options.use_json       ? FormatComparisonAsJson
                                 : options.use_markdown ? FormatComparisonAsMarkdown
                                                        : FormatComparisonAsText;
  RETURN_IF_ERROR(WriteOutput({}, SanitizeText(format_comparison(comparison)) + "\n"));
  return comparison;
}

absl::StatusOr<ExitStatus> GetComparisonExitStatus(const Comparison& comparison) {
  if (comparison.HasRegression()) return ExitStatus::kNewFailure;
  RETURN_IF_ERROR(comparison.CheckCompleteness());
  return ExitStatus::kSuccess;
}

absl::StatusOr<ExitStatus> ExecuteCompareCommand(const CommandOptions& options) {
  if (options.input_paths.size() != 2)
    return absl::InvalidArgumentError(
        std::format("compare: got {}; expected 2 (the old and the new result)",
                    FormatCount(options.input_paths.size(), "input file")));
  if (options.use_json && options.use_markdown)
    return absl::InvalidArgumentError("--json and --markdown are both set; expected at most one");
  ASSIGN_OR_RETURN(const NameFilter is_selected, CompileNameFilter(options.filter_regex));
  ASSIGN_OR_RETURN(Timings old_run, ReadTimings(options.input_paths[0]));
  ASSIGN_OR_RETURN(Timings new_run, ReadTimings(options.input_paths[1]));
  for (Timings* run : {&old_run, &new_run}) {
    std::erase_if(run->benchmarks, [&](const auto& entry) {
      return !entry.first.starts_with(kMachinePrefix) && !is_selected(entry.first);
    });
  }
  ASSIGN_OR_RETURN(const Comparison comparison, CompareAndPrint(options, old_run, new_run));
  return GetComparisonExitStatus(comparison);
}

}  // namespace clobber
