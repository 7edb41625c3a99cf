#include "bench/comparison_output.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "base/format.h"

namespace clobber {
namespace {

// Returns `text` as one line of literal Markdown, which is also valid in a table cell.
std::string EscapeMarkdownCell(std::string text) {
  absl::RemoveExtraAsciiWhitespace(&text);
  std::string escaped_text;
  for (size_t i = 0; i < text.size(); ++i) {
    // An underscore inside a word never delimits emphasis.
    const bool is_inner_underscore = text[i] == '_' && i > 0 && absl::ascii_isalnum(text[i - 1]) &&
                                     absl::ascii_isalnum(text[i + 1]);
    if (!is_inner_underscore && std::string_view("\\`*_[]<>|&~#$").contains(text[i]))
      escaped_text += '\\';
    escaped_text += absl::ascii_isspace(text[i]) ? ' ' : text[i];
  }
  return escaped_text;
}

std::string FormatRatio(const BenchmarkDifference& difference) {
  if (!difference.HasInterval()) return "";
  return std::format("x{:.2f} ({:.2f} to {:.2f})", difference.ratio.estimate,
                     difference.ratio.lower_bound, difference.ratio.upper_bound);
}

std::string FormatMedian(const SampleSeries& series) {
  return series.HasTimes() ? FormatDuration(series.ComputeMedian()) : "";
}

std::string FormatThroughputChange(const BenchmarkDifference& difference) {
  const std::string old_throughput = FormatThroughput(difference.old_series);
  const std::string new_throughput = FormatThroughput(difference.new_series);
  if (old_throughput.empty() || new_throughput.empty()) return "";
  return old_throughput + " -> " + new_throughput;
}

// Returns why `difference` has no verdict, or how many samples would give one.
std::string ExplainDifference(const BenchmarkDifference& difference) {
  if (!difference.NeedsMoreSamples()) return difference.reason;
  return difference.required_sample_count
             ? std::format("needs about {} processes", *difference.required_sample_count)
             : std::format("needs over {} processes, or less load on the machine", kMaxSamples);
}

std::string SummarizeComparison(const Comparison& comparison) {
  std::vector<std::string> count_labels;
  for (const ChangeKind change : GetEnumValues<ChangeKind>()) {
    if (const size_t count = comparison.CountChanges(change))
      count_labels.push_back(std::format("{} {}", count, change));
  }
  return std::format("{}. The control benchmarks drifted by x{:.2f} to x{:.2f}.",
                     count_labels.empty() ? "No benchmarks" : absl::StrJoin(count_labels, ", "),
                     comparison.min_drift_ratio, comparison.max_drift_ratio);
}

// Returns the differences in the order of ChangeKind, without those that were not selected.
std::vector<BenchmarkDifference> SortDifferencesByChange(const Comparison& comparison) {
  std::vector<BenchmarkDifference> differences = comparison.differences;
  std::erase_if(differences, [](const BenchmarkDifference& difference) {
    return difference.change == ChangeKind::kNotSelected;
  });
  std::ranges::stable_sort(differences, {}, &BenchmarkDifference::change);
  return differences;
}

nlohmann::ordered_json ConvertSeriesToJson(const SampleSeries& series) {
  if (!series.HasTimes()) return nullptr;
  nlohmann::ordered_json json = {{"median_ns", series.ComputeMedian()},
                                 {"samples", series.nanoseconds.size()}};
  if (series.work.count > 0)
    json[std::string(GetEnumName(series.work.unit))] = series.ComputeThroughput();
  return json;
}

}  // namespace

std::string FormatComparisonAsText(const Comparison& comparison) {
  std::string text;
  std::optional<ChangeKind> previous_change;
  for (const BenchmarkDifference& difference : SortDifferencesByChange(comparison)) {
    if (previous_change != difference.change)
      text +=
          std::format("{} {}:\n", comparison.CountChanges(difference.change), difference.change);
    previous_change = difference.change;
    std::string line = std::format("  {:<36}", difference.name);
    if (difference.HasInterval()) {
      line += std::format(" {:>8} -> {:>8}  {}", FormatMedian(difference.old_series),
                          FormatMedian(difference.new_series), FormatRatio(difference));
    }
    for (std::string column : {FormatThroughputChange(difference), ExplainDifference(difference)}) {
      absl::RemoveExtraAsciiWhitespace(&column);
      std::ranges::replace(column, '\n', ' ');
      if (!column.empty()) line += "  " + column;
    }
    text += std::format("{}\n", absl::StripTrailingAsciiWhitespace(line));
  }
  return text + SummarizeComparison(comparison);
}

std::string FormatComparisonAsMarkdown(const Comparison& comparison) {
  std::string text =
      std::format("**{}** compared with **{}**: {}\n\n", EscapeMarkdownCell(comparison.new_label),
                  EscapeMarkdownCell(comparison.old_label), SummarizeComparison(comparison));
  if (const absl::Status status = comparison.CheckCompleteness(); !status.ok())
    text += std::format("Error: {}\n\n", EscapeMarkdownCell(std::string(status.message())));
  for (const std::string& mismatch : comparison.context_mismatches)
    text += std::format("Warning: {}\n\n", EscapeMarkdownCell(mismatch));
  text +=
      "| Benchmark | Change | Old | New | Time ratio | Throughput | Note |\n"
      "|---|---|--:|--:|---|---|---|";
  for (const BenchmarkDifference& difference : SortDifferencesByChange(comparison)) {
    text += std::format("\n| {} | {} | {} | {} | {} | {} | {} |",
                        EscapeMarkdownCell(difference.name), difference.change,
                        FormatMedian(difference.old_series), FormatMedian(difference.new_series),
                        FormatRatio(difference), FormatThroughputChange(difference),
                        EscapeMarkdownCell(ExplainDifference(difference)));
  }
  return text;
}

std::string FormatComparisonAsJson(const Comparison& comparison) {
  using Json = nlohmann::ordered_json;
  Json entries = Json::array();
  for (const BenchmarkDifference& difference : comparison.differences) {
    Json entry = {{"name", difference.name},
                  {"change", std::string(GetEnumName(difference.change))},
                  {"old", ConvertSeriesToJson(difference.old_series)},
                  {"new", ConvertSeriesToJson(difference.new_series)}};
    if (difference.HasInterval()) {
      entry["ratio"] = {{"estimate", difference.ratio.estimate},
                        {"lower_bound", difference.ratio.lower_bound},
                        {"upper_bound", difference.ratio.upper_bound}};
    }
    if (difference.NeedsMoreSamples()) {
      entry["required_processes"] =
          difference.required_sample_count ? Json(*difference.required_sample_count) : Json();
    }
    if (!difference.reason.empty()) entry["reason"] = difference.reason;
    entries.push_back(std::move(entry));
  }
  const Json document = {
      {"old_label", comparison.old_label},
      {"new_label", comparison.new_label},
      {"threshold_percent", comparison.threshold.percent},
      {"regression", comparison.HasRegression()},
      {"complete", comparison.CheckCompleteness().ok()},
      {"drift", {{"min", comparison.min_drift_ratio}, {"max", comparison.max_drift_ratio}}},
      {"warnings", comparison.context_mismatches},
      {"benchmarks", entries}};
  return document.dump(2, ' ', true, Json::error_handler_t::replace);
}

}  // namespace clobber
