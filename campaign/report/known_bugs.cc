#include "campaign/report/known_bugs.h"

#include "absl/strings/str_cat.h"
#include "base/console.h"
#include "campaign/report/markup.h"

namespace clobber {

std::string RenderKnownBugsSection(const std::vector<KnownBugRecord>& records) {
  if (records.empty()) return "";
  std::string html =
      "<h2>Known bugs</h2>\n<table><tr><th>Bug<th>Source<th>Status<th>Hits"
      "<th>Statements and kernels suppressed, by predicate\n";
  for (const KnownBugRecord& record : records) {
    absl::StrAppend(&html, "<tr><td>", EscapeMarkup(record.title));
    for (const ListedVariantRecord& variant : record.variants) {
      absl::StrAppend(&html, "<details><summary>", EscapeMarkup(variant.title), " (",
                      EscapeMarkup(variant.reason), ")</summary><pre class=\"code\">",
                      EscapeMarkup(variant.scenario_text), "</pre></details>");
    }
    absl::StrAppend(&html, "<td>", record.is_listed ? "list" : "finding", "<td>",
                    GetEnumName(record.status), "<td class=number>",
                    FormatGroupedInteger(record.hit_count), "<td>");
    for (const auto& [predicate, count] : record.avoided_counts) {
      absl::StrAppend(&html, "<div>", FormatGroupedInteger(count), ": <code>",
                      EscapeMarkup(predicate), "</code></div>");
    }
    html += "\n";
  }
  return html + "</table>\n";
}

}  // namespace clobber
