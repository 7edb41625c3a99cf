// The workloads of `clobber bench`: scenarios in which a `repeat` block contains one iteration.
#ifndef CLOBBER_BENCH_WORKLOADS_H_
#define CLOBBER_BENCH_WORKLOADS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.h"
#include "bench/timings.h"

namespace clobber {

struct Workload {
  std::string name;
  std::string setup;
  std::string iteration_body;  // idempotent: repeating it leaves memory unchanged
  std::string epilogue;        // makes observable any effects that are not visible in memory
  WorkAmount work;
  // Each thread has its own copy of `thread_setup` and `iteration_body`, with `$` replaced by the
  // thread index.
  int thread_count = 0;
  std::string thread_setup;
  // If true, `iteration_body` runs once, with `@` replaced by a salt that defeats driver caches.
  bool is_build_benchmark = false;
  // Set for a user's scenario, which has no other fields except `name`.
  Path scenario_path;
  std::string scenario_text;

  bool IsUserScenario() const { return !scenario_path.empty(); }
};

std::vector<Workload> MakeWorkloads();

std::string GenerateScenarioText(const Workload& workload, uint32_t salt);

}  // namespace clobber

#endif  // CLOBBER_BENCH_WORKLOADS_H_
