// Writes the result file of `clobber bench`, in Google Benchmark's JSON format. bench/timings.h
// reads it.
#ifndef CLOBBER_BENCH_RESULT_FILE_H_
#define CLOBBER_BENCH_RESULT_FILE_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "bench/timings.h"

namespace clobber {

struct BenchmarkSample {
  uint64_t iteration_count = 1;
  double seconds = 0;  // of all iterations
};

// All that a run has recorded for one benchmark.
struct BenchmarkRecord {
  std::string name;
  WorkAmount work;
  std::vector<BenchmarkSample> samples;  // one per process, in order of collection
  BenchmarkStatus status = BenchmarkStatus::kOk;
  std::string reason;        // empty for kOk
  std::string failure_kind;  // for kFailed
};

// The file's `context` contains `context_values`, the date and a description of the host.
std::string SerializeResultFile(const std::vector<BenchmarkRecord>& records,
                                const std::map<std::string, std::string>& context_values);

}  // namespace clobber

#endif  // CLOBBER_BENCH_RESULT_FILE_H_
