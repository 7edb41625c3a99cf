#include "bench/result_file.h"

#include <unistd.h>

#include <array>
#include <bit>
#include <climits>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "base/system.h"

namespace clobber {
namespace {

using nlohmann::ordered_json;

// Returns the first line of `file` that starts with `prefix`, or an empty string.
std::string ReadSystemFileLine(const Path& file, const char* prefix = "") {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(prefix)) return line;
  }
  return "";
}

// Returns 0 if `text` does not start with an integer.
int64_t ParseLeadingInteger(const std::string& text) {
  return std::strtoll(text.c_str(), nullptr, 10);
}

ordered_json DescribeCaches(const Path& cpu_directory) {
  auto caches = ordered_json::array();
  for (const Path& directory : ListDirectory(cpu_directory / "cache")) {
    if (!directory.filename().string().starts_with("index")) continue;
    const std::string cpu_mask = ReadSystemFileLine(directory / "shared_cpu_map");
    int sharing_cpu_count = 0;
    for (const absl::string_view word : absl::StrSplit(cpu_mask, ','))
      sharing_cpu_count += std::popcount(std::strtoull(std::string(word).c_str(), nullptr, 16));
    caches.push_back({{"type", ReadSystemFileLine(directory / "type")},
                      {"level", ParseLeadingInteger(ReadSystemFileLine(directory / "level"))},
                      {"size", ParseLeadingInteger(ReadSystemFileLine(directory / "size")) * 1024},
                      {"num_sharing", sharing_cpu_count}});
  }
  return caches;
}

// Returns the context keys that Google Benchmark defines.
ordered_json DescribeHost() {
  const Path cpu_directory = "/sys/devices/system/cpu/cpu0";
  std::array<char, HOST_NAME_MAX + 1> host_name{};
  gethostname(host_name.data(), HOST_NAME_MAX);
  std::array<double, 3> load_averages{};
  getloadavg(load_averages.data(), load_averages.size());
  const std::string mhz_line = ReadSystemFileLine("/proc/cpuinfo", "cpu MHz");
  const int64_t max_khz =
      ParseLeadingInteger(ReadSystemFileLine(cpu_directory / "cpufreq/cpuinfo_max_freq"));
  const std::string governor = ReadSystemFileLine(cpu_directory / "cpufreq/scaling_governor");
  return {
      {"date", absl::FormatTime(absl::RFC3339_sec, absl::Now(), absl::LocalTimeZone())},
      {"host_name", host_name.data()},
      {"executable", "clobber"},
      {"num_cpus", sysconf(_SC_NPROCESSORS_ONLN)},
      {"mhz_per_cpu",
       max_khz > 0 ? max_khz / 1000 : ParseLeadingInteger(mhz_line.substr(mhz_line.find(':') + 1))},
      {"cpu_scaling_enabled", !governor.empty() && governor != "performance"},
      {"caches", DescribeCaches(cpu_directory)},
      {"load_avg", load_averages},
      {"library_build_type", "release"}};
}

// Appends one repetition for each sample of `record`, and one for its failure.
void AppendRepetitions(const BenchmarkRecord& record, size_t family_index, ordered_json& runs) {
  const size_t repetition_count =
      record.samples.size() + (record.status == BenchmarkStatus::kFailed ? 1 : 0);
  for (size_t index = 0; index < repetition_count; ++index) {
    const bool is_failure = index == record.samples.size();
    const double seconds =
        is_failure ? 0 : record.samples[index].seconds / record.samples[index].iteration_count;
    ordered_json run = {{"name", record.name},
                        {"family_index", family_index},
                        {"per_family_instance_index", 0},
                        {"run_name", record.name},
                        {"run_type", "iteration"},
                        {"repetitions", repetition_count},
                        {"repetition_index", index},
                        {"threads", 1},
                        {"iterations", is_failure ? 0 : record.samples[index].iteration_count},
                        {"real_time", seconds * 1e9},
                        {"cpu_time", seconds * 1e9},
                        {"time_unit", "ns"}};
    if (is_failure) {
      run["error_occurred"] = true;
      run["error_message"] = record.reason;
      run["failure_kind"] = record.failure_kind;
    } else if (record.work.count > 0) {
      run[std::string(GetEnumName(record.work.unit))] = record.work.count / seconds;
    }
    runs.push_back(std::move(run));
  }
}

}  // namespace

std::string SerializeResultFile(const std::vector<BenchmarkRecord>& records,
                                const std::map<std::string, std::string>& context_values) {
  ordered_json context = DescribeHost();
  context["clobber_format"] = kTimingsFormatVersion;
  context.update(context_values);
  auto runs = ordered_json::array();
  auto selected_names = ordered_json::array();
  auto unmeasured_benchmarks = ordered_json::array();
  for (const BenchmarkRecord& record : records) {
    AppendRepetitions(record, selected_names.size(), runs);
    selected_names.push_back(record.name);
    if (record.status == BenchmarkStatus::kOk || record.status == BenchmarkStatus::kFailed)
      continue;
    unmeasured_benchmarks.push_back({{"name", record.name},
                                     {"status", std::string(GetEnumName(record.status))},
                                     {"reason", record.reason}});
  }
  const ordered_json document = {{"context", context},
                                 {"benchmarks", runs},
                                 {"selected", selected_names},
                                 {"unmeasured", unmeasured_benchmarks}};
  return document.dump(2, ' ', false, ordered_json::error_handler_t::replace) + "\n";
}

}  // namespace clobber
