// The in-memory form of a `clobber bench` result file, used by comparisons and reports.
#ifndef CLOBBER_BENCH_TIMINGS_H_
#define CLOBBER_BENCH_TIMINGS_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "base/enum_names.h"
#include "base/files.h"

namespace clobber {

inline constexpr size_t kMaxSamples = 64;
inline constexpr char kTimingsFormatVersion[] = "1";
// Context keys: the value of --label, and the reason why a run ended early.
inline constexpr char kLabelKey[] = "label";
inline constexpr char kIncompleteKey[] = "incomplete";

enum class BenchmarkStatus : uint8_t {
  kOk,
  kFailed,
  kSkipped,       // the device does not support it
  kInconclusive,  // its workers were killed, or the driver ran out of resources
};
constexpr auto GetEnumNames(BenchmarkStatus) {
  return MakeEnumNames("ok", "failed", "skipped", "inconclusive");
}

// The names are the JSON keys of the corresponding throughputs.
enum class WorkUnit : uint8_t { kBytes, kWorkItems };
constexpr auto GetEnumNames(WorkUnit) {
  return MakeEnumNames("bytes_per_second", "items_per_second");
}

// The work that one iteration performs. `count` is 0 if the benchmark has no throughput.
struct WorkAmount {
  WorkUnit unit = WorkUnit::kBytes;
  double count = 0;
};

struct SampleSeries {
  // The time per iteration in each process, sorted. Empty unless `status` is kOk.
  std::vector<double> nanoseconds;
  BenchmarkStatus status = BenchmarkStatus::kOk;
  std::string reason;        // for any other status than kOk
  std::string failure_kind;  // for kFailed, if the file records it
  WorkAmount work;

  bool HasTimes() const { return !nanoseconds.empty(); }
  // Returns the work units per second at the median time.
  double ComputeThroughput() const { return work.count * 1e9 / ComputeMedian(); }
  double ComputeQuantile(double fraction) const;
  double ComputeMedian() const { return ComputeQuantile(0.5); }
};

struct Timings {
  Path file;
  std::map<std::string, std::string> context;
  std::map<std::string, SampleSeries> benchmarks;
  // If true, `benchmarks` has an entry for each benchmark that the run selected, even without
  // times.
  bool has_selection = false;

  std::string GetContextValue(const std::string& key) const {
    return context.contains(key) ? context.at(key) : "";
  }
};

absl::StatusOr<Timings> ParseTimings(absl::string_view json);
absl::StatusOr<Timings> ReadTimings(const Path& file);

// Returns `timings` in the format of github-action-benchmark's `customSmallerIsBetter` tool.
std::string SerializeToGithubBenchmarkJson(const Timings& timings);

// Returns a string such as "1.25 us".
std::string FormatDuration(double nanoseconds);
// Returns a string such as "1.25 GB/s", or an empty string if `series` has no throughput.
std::string FormatThroughput(const SampleSeries& series);

}  // namespace clobber

#endif  // CLOBBER_BENCH_TIMINGS_H_
