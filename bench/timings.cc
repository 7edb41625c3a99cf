#include "bench/timings.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "base/format.h"
#include "base/status.h"

namespace clobber {
namespace {

constexpr size_t kMaxTimingsBytes = 64 << 20;
constexpr std::pair<const char*, double> kTimeUnits[] = {
    {"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"ns", 1}};

absl::Status AddRun(const nlohmann::json& run, Timings& timings) {
  if (run.value("run_type", "") == "aggregate") return absl::OkStatus();
  const std::string name = run.at("name");
  SampleSeries& series = timings.benchmarks[name];
  if (run.value("error_occurred", false)) {
    series.status = BenchmarkStatus::kFailed;
    series.failure_kind = run.value("failure_kind", "");
    series.reason =
        run.value("error_message", "error_occurred is true, but error_message is missing");
    return absl::OkStatus();
  }
  const std::string unit_name = run.at("time_unit");
  const auto* unit = std::ranges::find_if(
      kTimeUnits, [&unit_name](auto time_unit) { return unit_name == time_unit.first; });
  const double nanoseconds =
      unit == std::end(kTimeUnits) ? 0 : run.at("real_time").get<double>() * unit->second;
  if (nanoseconds <= 0 || !std::isfinite(nanoseconds)) {
    return absl::InvalidArgumentError(
        std::format("benchmark '{}' has real_time={} and time_unit='{}'; expected a positive "
                    "finite time in s, ms, us or ns",
                    name, run.value("real_time", 0.0), unit_name));
  }
  if (series.nanoseconds.size() == kMaxSamples) {
    return absl::InvalidArgumentError(
        std::format("benchmark '{}' exceeds the limit of {} repetitions", name, kMaxSamples));
  }
  series.nanoseconds.push_back(nanoseconds);
  for (const WorkUnit work_unit : GetEnumValues<WorkUnit>()) {
    if (const double throughput = run.value(std::string(GetEnumName(work_unit)), 0.0);
        throughput > 0)
      series.work = {work_unit, throughput * nanoseconds / 1e9};
  }
  return absl::OkStatus();
}

absl::Status AddUnmeasuredBenchmark(const nlohmann::json& entry, Timings& timings) {
  const std::string name = entry.at("name");
  const std::string status_name = entry.at("status");
  const std::optional<BenchmarkStatus> status = ParseEnum<BenchmarkStatus>(status_name);
  if (status != BenchmarkStatus::kSkipped && status != BenchmarkStatus::kInconclusive) {
    return absl::InvalidArgumentError(
        std::format("unmeasured benchmark '{}' has status='{}'; expected skipped or inconclusive",
                    name, status_name));
  }
  timings.benchmarks[name] = {.status = *status, .reason = entry.value("reason", "")};
  return absl::OkStatus();
}

}  // namespace

double SampleSeries::ComputeQuantile(double fraction) const {
  const double fractional_index = fraction * static_cast<double>(nanoseconds.size() - 1);
  const auto lower_index = static_cast<size_t>(fractional_index);
  return std::lerp(nanoseconds[lower_index],
                   nanoseconds[std::min(lower_index + 1, nanoseconds.size() - 1)],
                   fractional_index - std::floor(fractional_index));
}

absl::StatusOr<Timings> ParseTimings(absl::string_view json) {
  Timings timings;
  try {
    const auto document = nlohmann::json::parse(json.begin(), json.end());
    for (const auto& [key, value] : document.at("context").items()) {
      if (value.is_primitive())
        timings.context[key] = value.is_string() ? value.get<std::string>() : value.dump();
    }
    if (const std::string format_version = timings.GetContextValue("clobber_format");
        !format_version.empty() && format_version != kTimingsFormatVersion) {
      return absl::InvalidArgumentError(
          std::format("clobber_format={} requires a newer version of clobber; expected {}",
                      format_version, kTimingsFormatVersion));
    }
    for (const auto& run : document.at("benchmarks")) RETURN_IF_ERROR(AddRun(run, timings));
    for (const auto& entry : document.value("unmeasured", nlohmann::json::array()))
      RETURN_IF_ERROR(AddUnmeasuredBenchmark(entry, timings));
    timings.has_selection = document.contains("selected");
    for (const std::string& name : document.value("selected", std::vector<std::string>()))
      timings.benchmarks.try_emplace(name);
  } catch (const nlohmann::json::exception& error) {
    return absl::InvalidArgumentError(
        absl::StrCat("invalid `clobber bench` result file: ", error.what()));
  }
  for (auto& [name, series] : timings.benchmarks) {
    if (series.status != BenchmarkStatus::kOk) series.nanoseconds.clear();
    std::ranges::sort(series.nanoseconds);
  }
  return timings;
}

absl::StatusOr<Timings> ReadTimings(const Path& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file, kMaxTimingsBytes));
  absl::StatusOr<Timings> timings = ParseTimings(text);
  if (!timings.ok()) return PrefixErrorWithPath(file, timings.status());
  timings->file = file;
  return timings;
}

std::string SerializeToGithubBenchmarkJson(const Timings& timings) {
  auto entries = nlohmann::ordered_json::array();
  for (const auto& [name, series] : timings.benchmarks) {
    if (!series.HasTimes()) continue;
    entries.push_back(
        {{"name", name},
         {"unit", "ns"},
         {"value", series.ComputeMedian()},
         {"range",
          absl::StrFormat("± %.4g",
                          (series.ComputeQuantile(0.75) - series.ComputeQuantile(0.25)) / 2)},
         {"extra",
          timings.GetContextValue("device") + ", " + timings.GetContextValue("driver_version")}});
  }
  return entries.dump(2) + "\n";
}

std::string FormatDuration(double nanoseconds) {
  const auto* unit = std::find_if(
      std::begin(kTimeUnits), std::end(kTimeUnits) - 1,
      [nanoseconds](auto time_unit) { return nanoseconds >= 0.9995 * time_unit.second; });
  return absl::StrFormat("%.3g %s", nanoseconds / unit->second, unit->first);
}

std::string FormatThroughput(const SampleSeries& series) {
  if (!series.HasTimes() || series.work.count == 0) return "";
  constexpr const char* kPrefixes[] = {"", "k", "M", "G", "T"};
  double throughput = series.ComputeThroughput();
  size_t prefix_index = 0;
  for (; throughput >= 999.5 && prefix_index + 1 < std::size(kPrefixes); ++prefix_index)
    throughput /= 1000;
  return std::format("{:.3g} {}{}/s", throughput, kPrefixes[prefix_index],
                     series.work.unit == WorkUnit::kBytes ? "B" : "items");
}

}  // namespace clobber
