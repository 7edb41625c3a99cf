#include "campaign/report/page.h"

#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "campaign/report/chart.h"
#include "campaign/report/coverage.h"
#include "campaign/report/image_diff.h"
#include "campaign/report/known_bugs.h"
#include "campaign/report/markup.h"
#include "campaign/store/ranking.h"
#include "campaign/supervisor/devices.h"

namespace clobber {
namespace {

// Longer listings are truncated. The full text is in the output directory.
constexpr size_t kMaxListingBytes = 64 << 10;

std::string RenderListing(absl::string_view text, absl::string_view css_class = "code") {
  return absl::StrFormat("<pre class=\"%s\">%s%s</pre>\n", css_class,
                         EscapeMarkup(text.substr(0, kMaxListingBytes)),
                         text.size() > kMaxListingBytes ? "\n[truncated]" : "");
}

std::string RenderDefinitionList(
    const std::vector<std::pair<const char*, std::string>>& definitions) {
  std::string html = "<dl>\n";
  for (const auto& [name, value] : definitions) {
    if (!value.empty()) absl::StrAppend(&html, "<dt>", name, "<dd>", EscapeMarkup(value), "\n");
  }
  return html + "</dl>\n";
}

std::string FormatFirstSeenTime(const FailureOrigin& origin) {
  return FormatClockTime(absl::Seconds(origin.first_seen_seconds));
}

std::string FormatReproductionRate(const ReproductionStats& reproduction) {
  return absl::StrCat(
      reproduction.reproduced_count, " of ", reproduction.attempt_count,
      reproduction.round_count > 1 ? ", in " + FormatCount(reproduction.round_count, "round") : "");
}

std::string RenderOverview(const CampaignResults& results) {
  const CampaignSummary& summary = results.summary;
  std::string html;
  for (const DeviceIdentity& device : summary.devices)
    absl::StrAppend(&html, "<p>", EscapeMarkup(DescribeDevice(device)), "\n");
  html += "<div class=\"row figures\">\n";
  for (const auto& [formatted_value, name] : std::vector<std::pair<std::string, const char*>>{
           {FormatGroupedInteger(results.findings.size()), "findings"},
           {FormatGroupedInteger(results.warnings.size()), "warnings"},
           {FormatGroupedInteger(results.pending_failures.size()), "pending"},
           {FormatClockTime(absl::Seconds(summary.seconds)), "run time"},
           {FormatGroupedInteger(summary.counts[Counter::kScenarios]), "scenarios"},
           {FormatGroupedInteger(summary.counts[Counter::kCommands]), "commands"},
           {FormatGroupedInteger(summary.counts[Counter::kLaunches]), "launches"},
           {FormatGroupedInteger(results.coverage.kernel_fingerprints.size()), "kernels"}}) {
    absl::StrAppend(&html, "<div><b>", formatted_value, "</b><span>", name, "</span></div>\n");
  }
  return html + "</div>\n";
}

std::string RenderFinding(const StoredFinding& finding, size_t finding_number) {
  const FindingRecord& record = finding.record;
  std::string html = absl::StrFormat("<section id=\"finding-%1$d\"><h3>%1$d. %2$s</h3>\n%3$s",
                                     finding_number, EscapeMarkup(record.title),
                                     RenderListing(DescribeFailure(record.failure), "prose"));
  if (record.failure.image_diff) {
    absl::StrAppend(&html, "<div class=\"row\">", RenderImageDiff(*record.failure.image_diff),
                    "</div>\n");
  }
  const auto append_predicate = [](std::string* text, const Predicate& predicate) {
    *text += PrintPredicate(predicate);
  };
  absl::StrAppend(
      &html, RenderListing(finding.scenario_text),
      RenderDefinitionList(
          {{"Device", DescribeDevice(record.machine.device)},
           {"Found by", absl::StrCat(record.origin.source, ", seed ", record.origin.seed)},
           {"Avoidance predicates", absl::StrJoin(record.predicates, "  or  ", append_predicate)},
           {"Signature", absl::StrJoin(record.signature.keys, "  or  ")},
           {"Directory", finding.directory.string()}}));
  for (size_t i = 0; i < finding.variants.size(); ++i) {
    const StoredFinding& variant = finding.variants[i];
    absl::StrAppendFormat(&html, "<details><summary>Variant: %s</summary>%s%s%s</details>\n",
                          EscapeMarkup(variant.record.title),
                          RenderListing(DescribeFailure(variant.record.failure), "prose"),
                          RenderListing(variant.scenario_text),
                          RenderDefinitionList({{"Same bug because", record.variants[i].reason},
                                                {"Directory", variant.directory.string()}}));
  }
  absl::StrAppendFormat(
      &html,
      "<details><summary>repro.c, %s (<a download=\"repro.c\" "
      "href=\"data:text/plain;base64,%s\">save</a>)</summary>%s</details></section>\n",
      FormatCount(std::ranges::count(finding.reproducer_source, '\n'), "line"),
      absl::Base64Escape(finding.reproducer_source), RenderListing(finding.reproducer_source));
  return html;
}

// `findings` are numbered from `first_number`.
std::string RenderFindingsSection(const char* heading, const std::vector<StoredFinding>& findings,
                                  size_t first_number) {
  if (findings.empty()) return absl::StrCat("<h2>", heading, "</h2>\n<p>None.\n");
  std::string rows_html;
  std::string sections_html;
  for (size_t i = 0; i < findings.size(); ++i) {
    const FindingRecord& record = findings[i].record;
    absl::StrAppendFormat(
        &rows_html,
        "<tr><td class=number>%1$d<td>%6$s<td><a href=\"#finding-%1$d\">%2$s</a>"
        "<td class=number>%3$s<td class=number>%4$s<td class=number>%5$s\n",
        first_number + i, EscapeMarkup(record.title), FormatFirstSeenTime(record.origin),
        FormatGroupedInteger(record.hit_count), FormatReproductionRate(record.reproduction),
        GetEnumName(GetSeverity(findings[i])));
    sections_html += RenderFinding(findings[i], first_number + i);
  }
  return absl::StrCat(
      "<h2>", heading,
      "</h2>\n<table><tr><th><th>Severity<th>Title<th>First seen<th>Hits<th>Reproduced\n",
      rows_html, "</table>\n", sections_html);
}

std::string RenderPendingSection(const std::vector<StoredPendingFailure>& pending_failures) {
  if (pending_failures.empty()) return "";
  std::string html =
      "<h2>Pending</h2>\n<p>These failures are not yet reduced, or did not reproduce.\n";
  for (const StoredPendingFailure& pending_failure : pending_failures) {
    const PendingRecord& record = pending_failure.record;
    absl::StrAppendFormat(
        &html, "<details><summary>%s: %s, %s, provisionally %s</summary>%s%s</details>\n",
        EscapeMarkup(record.title), GetEnumName(record.state), FormatCount(record.hit_count, "hit"),
        GetEnumName(GetSeverity(pending_failure)),
        RenderListing(DescribeFailure(record.failure), "prose"),
        RenderDefinitionList({{"Directory", pending_failure.directory.string()}}));
  }
  return html;
}

std::string RenderRunsSection(const CampaignSummary& summary) {
  std::string html =
      "<h2>Runs</h2>\n<table><tr><th>Started<th>Command<th>Seed<th>Workers<th>Status\n";
  for (const RunRecord& run : summary.runs) {
    absl::StrAppendFormat(
        &html, "<tr><td class=number>%s<td>%s<td class=number>%d<td>%d<td>%s\n",
        EscapeMarkup(run.start_time), EscapeMarkup(run.command), run.seed, run.job_count,
        run.end_reason.empty() ? "still running, or killed" : EscapeMarkup(run.end_reason));
  }
  html += "</table>\n";
  for (const DeviceIdentity& device : summary.devices) {
    html += RenderDefinitionList({{"Device", DescribeDevice(device)},
                                  {"Device version", device.version},
                                  {"Driver library", device.library},
                                  {"Driver build ID", device.build_id}});
  }
  return html + RenderDefinitionList({{"Measurements", absl::StrJoin(summary.measures, ", ",
                                                                     absl::PairFormatter(": "))},
                                      {"System", summary.machine.os},
                                      {"clobber", summary.machine.clobber_version}});
}

}  // namespace

std::string RenderReportPage(const CampaignResults& results) {
  const std::vector<ProgressSample>& samples = results.summary.progress;
  return absl::StrCat(
      kPageHead, RenderOverview(results), "<div class=\"row\">\n",
      RenderProgressChart("findings", samples, &ProgressSample::finding_count),
      RenderProgressChart("features covered", samples, &ProgressSample::feature_count),
      RenderProgressChart("commands checked", samples, &ProgressSample::command_count), "</div>\n",
      RenderFindingsSection("Findings", results.findings, 1),
      results.warnings.empty()
          ? ""
          : RenderFindingsSection("Warnings", results.warnings, results.findings.size() + 1),
      RenderPendingSection(results.pending_failures),
      RenderKnownBugsSection(results.summary.known_bugs), "<h2>Coverage</h2>\n",
      RenderCoverageTable(results.coverage), RenderRunsSection(results.summary), "</html>\n");
}

}  // namespace clobber
