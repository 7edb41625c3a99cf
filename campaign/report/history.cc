#include "campaign/report/history.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/format.h"
#include "bench/comparison.h"
#include "campaign/report/markup.h"

namespace clobber {
namespace {

struct HistoryPoint {
  size_t run_index = 0;
  const SampleSeries* series = nullptr;
  ChangeKind change = ChangeKind::kUnchanged;  // relative to the previous point
};

// Returns the run's --label, or else its number.
std::string GetRunName(const std::vector<Timings>& history, size_t run_index) {
  const std::string label = history[run_index].GetContextValue(kLabelKey);
  return label.empty() ? absl::StrCat("run ", run_index + 1) : label;
}

// Compares each benchmark with the most recent earlier run that has times for it, so that a gap
// hides no change. Appends the run's points to `points_by_benchmark`, and returns its notes.
std::vector<std::string> AddRunToHistory(
    const std::vector<Timings>& history, size_t run_index,
    std::map<std::string, std::vector<HistoryPoint>>& points_by_benchmark) {
  const Timings& timings = history[run_index];
  std::map<size_t, Comparison> comparisons;  // by the index of the old run
  const auto get_comparison = [&](size_t old_run_index) -> const Comparison& {
    if (!comparisons.contains(old_run_index))
      comparisons[old_run_index] = CompareTimings(history[old_run_index], timings);
    return comparisons[old_run_index];
  };
  std::vector<std::string> notes;
  if (run_index > 0) notes = get_comparison(run_index - 1).context_mismatches;
  if (const std::string reason = timings.GetContextValue(kIncompleteKey); !reason.empty())
    notes.push_back("incomplete: " + reason);

  for (const auto& [name, series] : timings.benchmarks) {
    if (series.HasTimes()) {
      points_by_benchmark[name].push_back({run_index, &series});
    } else if (!points_by_benchmark.contains(name) && series.status != BenchmarkStatus::kOk &&
               series.status != BenchmarkStatus::kSkipped) {
      notes.push_back(std::format("{}: {}: {}", name, series.status, series.reason));
    }
  }
  for (auto& [name, points] : points_by_benchmark) {
    const size_t earlier_point_count =
        points.size() - (points.back().run_index == run_index ? 1 : 0);
    if (earlier_point_count == 0) continue;
    const auto& differences = get_comparison(points[earlier_point_count - 1].run_index).differences;
    const auto difference = std::ranges::find(differences, name, &BenchmarkDifference::name);
    if (difference == differences.end()) continue;
    if (difference->change <= ChangeKind::kFaster) {
      points.back().change = difference->change;
      notes.push_back(
          std::format("{}: {}, x{:.2f}", name, difference->change, difference->ratio.estimate));
    } else if (difference->LacksNewTimes()) {
      notes.push_back(std::format("{}: {}{}{}", name, difference->change,
                                  difference->reason.empty() ? "" : ": ", difference->reason));
    }
  }
  return notes;
}

// Returns the chart's summary of the newest run, which is never the time of an older run.
std::string DescribeLastRun(const std::string& benchmark_name, const Timings& timings) {
  const auto entry = timings.benchmarks.find(benchmark_name);
  if (entry != timings.benchmarks.end() && entry->second.status != BenchmarkStatus::kOk)
    return std::string(GetEnumName(entry->second.status));
  if (entry == timings.benchmarks.end() || !entry->second.HasTimes()) return "not measured";
  const std::string throughput = FormatThroughput(entry->second);
  return FormatDuration(entry->second.ComputeMedian()) +
         (throughput.empty() ? "" : ", " + throughput);
}

// Plots the median as a line and the interquartile range as a band, on a logarithmic scale.
std::string RenderHistoryChart(const std::string& benchmark_name,
                               const std::vector<HistoryPoint>& points,
                               const std::vector<Timings>& history) {
  const size_t run_count = history.size();
  double min_time = HUGE_VAL;
  double max_time = 0;
  for (const HistoryPoint& point : points) {
    min_time = std::min(min_time, point.series->ComputeQuantile(0.25) / 1.2);
    max_time = std::max(max_time, point.series->ComputeQuantile(0.75) * 1.2);
  }
  const auto compute_coordinates = [&](const HistoryPoint& point, double quantile) {
    return std::pair(300.0 * (point.run_index + 0.5) / run_count,
                     100 * std::log(max_time / point.series->ComputeQuantile(quantile)) /
                         std::log(max_time / min_time));
  };
  const auto format_coordinates = [](std::pair<double, double> coordinates) {
    return absl::StrFormat("%.1f %.1f", coordinates.first, coordinates.second);
  };
  std::vector<std::string> median_points;
  std::vector<std::string> quartile_band_points(2 * points.size());
  std::string change_markers;
  for (size_t i = 0; i < points.size(); ++i) {
    const HistoryPoint& point = points[i];
    const auto [x, y] = compute_coordinates(point, 0.5);
    median_points.push_back(format_coordinates({x, y}));
    quartile_band_points[i] = format_coordinates(compute_coordinates(point, 0.75));
    quartile_band_points[quartile_band_points.size() - 1 - i] =
        format_coordinates(compute_coordinates(point, 0.25));
    if (point.change > ChangeKind::kFaster) continue;
    absl::StrAppendFormat(
        &change_markers,
        R"(<circle class="%1$s" cx="%2$.1f" cy="%3$.1f" r="5"><title>%4$s: %1$s</title></circle>)",
        GetEnumName(point.change), x, y, EscapeMarkup(GetRunName(history, point.run_index)));
  }
  return absl::StrFormat(R"(<figure><svg role="img" aria-label="%1$s" viewBox="-4 -20 308 140">
<path class="axis" d="M0 0V100H300"/><path class="band" d="M%2$sZ"/><path class="line" stroke-linecap="round" d="M%3$sh0"/>%4$s
<text y="-6">%5$s</text><text y="115">%6$s</text><text x="300" y="115" text-anchor="end">last: %7$s</text>
</svg><figcaption>%1$s</figcaption></figure>
)",
                         EscapeMarkup(benchmark_name), absl::StrJoin(quartile_band_points, "L"),
                         absl::StrJoin(median_points, "L"), change_markers,
                         FormatDuration(max_time), FormatDuration(min_time),
                         DescribeLastRun(benchmark_name, history.back()));
}

}  // namespace

std::string RenderHistoryPage(const std::vector<Timings>& history) {
  std::map<std::string, std::vector<HistoryPoint>> points_by_benchmark;
  std::string rows_html;
  for (size_t run_index = 0; run_index < history.size(); ++run_index) {
    const Timings& timings = history[run_index];
    std::vector<std::string> notes = AddRunToHistory(history, run_index, points_by_benchmark);
    for (std::string& note : notes) note = EscapeMarkup(note);
    absl::StrAppendFormat(
        &rows_html, "<tr><td class=number>%d<td>%s<td>%s<td class=number>%s<td>%s<td>%s\n",
        run_index + 1, EscapeMarkup(timings.GetContextValue(kLabelKey)),
        EscapeMarkup(timings.file.string()), EscapeMarkup(timings.GetContextValue("date")),
        EscapeMarkup(timings.GetContextValue("driver_version")), absl::StrJoin(notes, "<br>"));
  }
  std::string figures_html;
  for (const auto& [benchmark_name, points] : points_by_benchmark)
    figures_html += RenderHistoryChart(benchmark_name, points, history);
  return absl::StrCat(
      kPageHead, "<p>", EscapeMarkup(history.back().GetContextValue("device")),
      "\n<h2>Runs and changes</h2>\n<table><tr><th><th>Label<th>File<th>Date<th>Driver<th>Change "
      "from "
      "previous run\n",
      rows_html,
      "</table>\n<h2>Time per iteration</h2>\n<p>Median and interquartile range over processes. "
      "A red dot marks a slowdown, a green dot a speedup.\n<div class=\"row\">\n",
      figures_html, "</div>\n</html>\n");
}

}  // namespace clobber
