#include "campaign/report/ranked_table.h"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/console.h"
#include "base/format.h"
#include "campaign/store/issue_text.h"
#include "campaign/store/shell_word.h"

namespace clobber {
namespace {

// Returns a text such as "3 findings (1 high, 2 low)", for the results that `is_counted` accepts.
template <class ResultFilter>
std::string FormatSeverityCounts(const std::vector<RankedResult>& results, absl::string_view noun,
                                 ResultFilter is_counted) {
  std::vector<std::string> parts;
  for (const Severity severity : GetEnumValues<Severity>() | std::views::reverse) {
    const auto count = std::ranges::count_if(results, [&](const RankedResult& result) {
      return is_counted(result) && result.severity == severity;
    });
    if (count > 0) parts.push_back(absl::StrCat(count, " ", GetEnumName(severity)));
  }
  return absl::StrCat(FormatCount(std::ranges::count_if(results, is_counted), noun),
                      parts.empty() ? "" : " (" + absl::StrJoin(parts, ", ") + ")");
}

std::string FormatCountsLine(const std::vector<RankedResult>& results) {
  const auto is_warning = [](const RankedResult& result) {
    return result.label == ResultLabel::kWarning;
  };
  std::string line = FormatSeverityCounts(results, "finding", [&](const RankedResult& result) {
    return !result.pending_state && !is_warning(result);
  });
  if (const auto count = std::ranges::count_if(results, [&](const RankedResult& result) {
        return result.pending_state && !is_warning(result);
      }))
    absl::StrAppend(&line, ", ", FormatCount(count, "pending failure"));
  if (const auto count = std::ranges::count_if(results, is_warning))
    absl::StrAppend(&line, ", ", FormatCount(count, "warning"));
  return absl::StrCat(line, "; ", std::ranges::count_if(results, &RankedResult::IsNew), " new");
}

// Combines the pending failures that would have the same row.
std::vector<RankedResult> GroupPendingFailures(const std::vector<RankedResult>& results) {
  const auto get_row_key = [](const RankedResult& result) {
    return std::tie(result.title, result.severity, result.label, result.pending_state);
  };
  std::vector<RankedResult> rows;
  for (const RankedResult& result : results) {
    const auto row = result.pending_state
                         ? std::ranges::find(rows, get_row_key(result), get_row_key)
                         : rows.end();
    if (row == rows.end()) {
      rows.push_back(result);
    } else {
      row->hit_count += result.hit_count;
    }
  }
  return rows;
}

std::string FormatTableRow(const RankedResult& result) {
  const std::string severity =
      result.label == ResultLabel::kWarning
          ? "-"
          : absl::StrCat(GetEnumName(result.severity), result.pending_state ? "?" : "");
  const std::string suffix =
      result.pending_state       ? absl::StrCat(": ", GetEnumName(*result.pending_state))
      : result.variant_count > 0 ? ", " + FormatCount(result.variant_count, "variant")
                                 : "";
  std::string row = std::format("  {:<8} {:>7}  {:<6} {}", severity,
                                FormatGroupedInteger(result.hit_count), GetEnumName(result.label),
                                absl::StrReplaceAll(result.title, {{"\n", " "}, {"\t", " "}}));
  if (row.size() + suffix.size() > kMaxTableWidth)
    row = row.substr(0, kMaxTableWidth - suffix.size() - 3) + "...";
  return absl::StrCat(row, suffix, "\n");
}

// A relative path that starts with a hyphen would be an option.
std::string QuotePathArgument(const Path& path) {
  return QuoteShellWord(path.string().starts_with('-') ? "./" + path.string() : path.string());
}

std::string FormatNextStep(const std::vector<RankedResult>& results, const TableOptions& options) {
  const auto first_new_finding = std::ranges::find_if(results, [&](const RankedResult& result) {
    return result.FailsGate(options.min_failing_severity) && !result.pending_state;
  });
  if (first_new_finding != results.end())
    return "Next, read the most severe new finding:\n  cat " +
           QuotePathArgument(first_new_finding->directory / kIssueFile);
  // The replay of a held failure may crash the machine.
  const auto first_waiting_failure = std::ranges::find_if(results, [&](const RankedResult& result) {
    return result.FailsGate(options.min_failing_severity) &&
           result.pending_state == PendingState::kWaiting;
  });
  if (first_waiting_failure != results.end()) {
    return absl::StrCat("Next, reduce the most severe pending failure:\n  clobber reduce ",
                        QuotePathArgument(first_waiting_failure->directory / kScenarioFile),
                        options.device_arguments);
  }
  return "Next, write the report, with all results and the coverage:\n  clobber report " +
         QuotePathArgument(options.output_directory);
}

}  // namespace

std::string FormatRankedTable(const std::vector<RankedResult>& results,
                              const TableOptions& options) {
  std::string text = FormatCountsLine(results) + "\n";
  if (!results.empty()) text += "  severity    hits  label  title\n";
  const std::vector<RankedResult> rows = GroupPendingFailures(results);
  for (const RankedResult& row : rows | std::views::take(kMaxTableRowCount))
    text += FormatTableRow(row);
  if (const auto omitted_rows = rows | std::views::drop(kMaxTableRowCount); !omitted_rows.empty()) {
    text +=
        std::format("  and {} more, {} of them new; `clobber report` lists all\n",
                    omitted_rows.size(), std::ranges::count_if(omitted_rows, &RankedResult::IsNew));
  }
  const auto is_ignored = [&](const RankedResult& result) {
    return result.IsNew() && !result.FailsGate(options.min_failing_severity);
  };
  if (std::ranges::any_of(results, is_ignored)) {
    text += std::format("--fail-on {} ignores {}.\n", GetEnumName(options.min_failing_severity),
                        FormatSeverityCounts(results, "new result", is_ignored));
  }
  return text + FormatNextStep(results, options);
}

}  // namespace clobber
