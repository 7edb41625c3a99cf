#include "check/leak_check.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/format.h"

namespace clobber {
namespace {

int64_t CountDirectoryEntries(const char* directory) {
  std::error_code error;
  return std::distance(std::filesystem::directory_iterator(directory, error), {});
}

Failure MakeLeakFailure(ResourceMetric metric, int64_t growth, uint64_t iteration_count) {
  const bool is_memory_metric = metric <= ResourceMetric::kResidentBytes;
  return {.kind = FailureKind::kLeak,
          .symptom = is_memory_metric ? "memory grows"
                                      : absl::StrFormat("%s pile up", GetEnumName(metric)),
          .detail = std::format("{} grew by {} over {} identical iterations ({:.1f} per iteration)",
                                metric, growth, iteration_count,
                                static_cast<double>(growth) / iteration_count),
          .rule =
              "An object is deleted once its reference count is zero and no command uses it. "
              "[Glossary: Reference Count]",
          .category =
              is_memory_metric ? SymptomCategory::kMemoryGrowth : SymptomCategory::kHandleGrowth};
}

}  // namespace

ResourceUsage MeasureResourceUsage() {
  // Without trimming, a leak could reuse pages that the heap has freed but retained.
  malloc_trim(0);
  const struct mallinfo2 heap_info = mallinfo2();
  int64_t total_pages = 0, resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return {static_cast<int64_t>(heap_info.uordblks + heap_info.hblkhd),
          resident_pages * getpagesize(), CountDirectoryEntries("/proc/self/fd"),
          CountDirectoryEntries("/proc/self/task")};
}

Verdict CheckForLeaks(uint64_t iteration_count, absl::FunctionRef<Verdict()> run_iteration,
                      absl::FunctionRef<ResourceUsage()> measure_usage) {
  const uint64_t iterations_per_interval = std::max<uint64_t>(iteration_count / kIntervalCount, 1);
  constexpr std::array kMetrics = GetEnumValues<ResourceMetric>();
  std::vector<ResourceMetric> growing_metrics(kMetrics.begin(), kMetrics.end());
  Verdict total_verdict;
  ResourceUsage baseline_usage{}, latest_usage{};
  for (int interval = 1; interval <= kIntervalCount; ++interval) {
    for (uint64_t i = 0; i < iterations_per_interval; ++i) {
      Verdict verdict = run_iteration();
      total_verdict.command_count = verdict.command_count += total_verdict.command_count;
      total_verdict.launch_count = verdict.launch_count += total_verdict.launch_count;
      if (verdict.outcome != Outcome::kPass) return verdict;
      if (verdict.failure.is_warning) total_verdict = std::move(verdict);
    }
    if (interval < kWarmUpIntervalCount) continue;
    const ResourceUsage previous_usage = std::exchange(latest_usage, measure_usage());
    if (interval == kWarmUpIntervalCount) {
      baseline_usage = latest_usage;
      continue;
    }
    std::erase_if(growing_metrics, [&](ResourceMetric metric) {
      const auto metric_index = static_cast<size_t>(metric);
      return latest_usage[metric_index] - previous_usage[metric_index] <
             kMinLeakGrowth[metric_index];
    });
    if (growing_metrics.empty()) return total_verdict;
  }
  // A leaked thread or descriptor also leaks memory, so it is reported in preference to memory.
  const ResourceMetric metric = growing_metrics.back() > ResourceMetric::kResidentBytes
                                    ? growing_metrics.back()
                                    : growing_metrics.front();
  const auto metric_index = static_cast<size_t>(metric);
  total_verdict.outcome = Outcome::kFail;
  total_verdict.warnings.clear();
  total_verdict.failure =
      MakeLeakFailure(metric, latest_usage[metric_index] - baseline_usage[metric_index],
                      iterations_per_interval * (kIntervalCount - kWarmUpIntervalCount));
  return total_verdict;
}

}  // namespace clobber
