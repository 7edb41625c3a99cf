// Collects the samples of a benchmark run. One round takes one sample of each benchmark, in a fresh
// worker process.
#ifndef CLOBBER_BENCH_SAMPLER_H_
#define CLOBBER_BENCH_SAMPLER_H_

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "bench/comparison.h"
#include "bench/machine.h"
#include "bench/result_file.h"
#include "bench/timing.h"
#include "bench/workloads.h"

namespace clobber {

// Runs workloads on one driver, in a worker process.
class WorkloadRunner {
 public:
  virtual ~WorkloadRunner() = default;
  // Errors are those of ScenarioRunner: Aborted affects only this call.
  virtual absl::StatusOr<TimedVerdict> RunWorkload(const Workload& workload,
                                                   uint64_t iteration_count) = 0;
  virtual absl::Status ProbeDevice() = 0;
  // The next call of RunWorkload() starts a new worker.
  virtual void StopWorker() = 0;
};

// The records of one driver. They remain valid after any error.
class BenchmarkSampler {
 public:
  BenchmarkSampler(WorkloadRunner& runner, std::vector<Workload> workloads,
                   std::vector<ControlBenchmark> controls);

  // Samples the controls, and each workload in `names` whose status is still kOk. An error means
  // that no further round is possible.
  absl::Status RunRound(const std::set<std::string>& names);

  std::set<std::string> GetWorkloadNames() const;
  // Returns the records of the workloads, followed by those of the controls.
  const std::vector<BenchmarkRecord>& GetRecords() const { return records_; }
  std::span<const BenchmarkRecord> GetWorkloadRecords() const {
    return std::span(records_).first(workloads_.size());
  }

 private:
  absl::Status SampleWorkload(const Workload& workload, BenchmarkRecord& record);

  WorkloadRunner& runner_;
  std::vector<Workload> workloads_;
  std::vector<ControlBenchmark> controls_;
  std::vector<BenchmarkRecord> records_;
};

// Runs `round_count` rounds of each of `samplers`, in alternating order. If there are two, the
// baseline and the new driver, then doubles the round count, up to kMaxSamples, for the benchmarks
// that are too noisy under `threshold`. Calls `finish_round` after each round, with the completed
// and the planned round count.
absl::Status CollectSamples(const std::vector<BenchmarkSampler*>& samplers, size_t round_count,
                            ChangeThreshold threshold,
                            absl::FunctionRef<absl::Status(size_t, size_t)> finish_round);

}  // namespace clobber

#endif  // CLOBBER_BENCH_SAMPLER_H_
