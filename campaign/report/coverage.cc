#include "campaign/report/coverage.h"

#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "campaign/report/markup.h"
#include "scenario/feature_registry.h"
#include "scenario/fields.h"

namespace clobber {
namespace {

std::vector<std::string> FindUncoveredOptions(const CommandSpec& spec, const Coverage& coverage) {
  std::vector<std::string> uncovered_options;
  for (const Feature option : ListOptionFeatures(spec)) {
    const std::string feature_name = FormatFeatureName(spec.keyword, option);
    if (!coverage.features.contains(feature_name))
      uncovered_options.push_back(feature_name.substr(spec.keyword.GetText().size() + 1));
  }
  return uncovered_options;
}

}  // namespace

std::string RenderCoverageTable(const Coverage& coverage) {
  std::string rows_html;
  std::vector<absl::string_view> uncovered_statements;
  for (const CommandSpec& spec : GetCommandSpecs()) {
    const std::string keyword(spec.keyword.GetText());
    if (!coverage.features.contains(keyword)) {
      uncovered_statements.push_back(spec.keyword.GetText());
      continue;
    }
    std::vector<std::string> covered_features;
    for (auto feature_iterator = coverage.features.lower_bound(keyword + " ");
         feature_iterator != coverage.features.end() &&
         absl::StartsWith(*feature_iterator, keyword + " ");
         ++feature_iterator) {
      covered_features.push_back(feature_iterator->substr(keyword.size() + 1));
    }
    const std::string covered_html =
        covered_features.empty()
            ? "yes"
            : absl::StrFormat("<details><summary>%s</summary>%s</details>",
                              FormatCount(covered_features.size(), "feature"),
                              EscapeMarkup(absl::StrJoin(covered_features, ", ")));
    absl::StrAppendFormat(&rows_html, "<tr><td><code>%s</code><td>%s<td class=\"missed\">%s\n",
                          keyword, covered_html,
                          EscapeMarkup(absl::StrJoin(FindUncoveredOptions(spec, coverage), ", ")));
  }
  return absl::StrFormat(
      "<p>Statements that were never executed: <span class=\"missed\">%s</span>\n"
      "<table class=\"coverage\"><tr><th>Statement<th>Covered<th>Not covered\n%s</table>\n",
      uncovered_statements.empty() ? "none" : absl::StrJoin(uncovered_statements, ", "), rows_html);
}

}  // namespace clobber
