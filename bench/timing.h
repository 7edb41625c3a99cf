// Times a scenario on a driver, in the calling process.
#ifndef CLOBBER_BENCH_TIMING_H_
#define CLOBBER_BENCH_TIMING_H_

#include <cstdint>

#include "check/checker.h"

namespace clobber {

// The variance between processes far exceeds the variance within one, so samples are short and
// numerous.
inline constexpr double kMinSampleSeconds = 0.015;

struct TimedVerdict {
  Verdict verdict;
  double seconds = 0;  // valid if the verdict is kPass
};

// For a built-in workload, whose iterations are idempotent. Runs each `repeat` block once as a
// warm-up and then `iteration_count` times, and checks the results against those expected of a
// single iteration. Returns the total time of the `iteration_count` iterations.
TimedVerdict TimeWorkloadScenario(Checker& checker, const Scenario& scenario,
                                  uint64_t iteration_count);

// For any scenario. Runs it unchanged, once as a warm-up and then for at least kMinSampleSeconds,
// and checks every run. Returns the mean time of one iteration, as docs/benchmarks.md defines it.
TimedVerdict TimeUserScenario(Checker& checker, const Scenario& scenario);

}  // namespace clobber

#endif  // CLOBBER_BENCH_TIMING_H_
