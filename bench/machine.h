// Control benchmarks that call no driver. They measure the machine's own drift between two runs.
#ifndef CLOBBER_BENCH_MACHINE_H_
#define CLOBBER_BENCH_MACHINE_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace clobber {

inline constexpr char kMachinePrefix[] = "machine/";

struct ControlBenchmark {
  std::string name;
  std::function<double(uint64_t iteration_count)> measure_seconds;
};

std::vector<ControlBenchmark> MakeControlBenchmarks();

}  // namespace clobber

#endif  // CLOBBER_BENCH_MACHINE_H_
