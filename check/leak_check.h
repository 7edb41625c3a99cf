// Detects leaks: monotonic growth of this process's resource usage over identical iterations.
#ifndef CLOBBER_CHECK_LEAK_CHECK_H_
#define CLOBBER_CHECK_LEAK_CHECK_H_

#include <array>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "base/enum_names.h"
#include "types/verdict.h"

namespace clobber {

// Heap usage is exact. Resident memory is coarse, but includes a driver's custom allocators.
enum class ResourceMetric : uint8_t { kHeapBytes, kResidentBytes, kDescriptorCount, kThreadCount };
constexpr auto GetEnumNames(ResourceMetric) {
  return MakeEnumNames("bytes of heap", "resident bytes", "descriptors", "threads");
}
using ResourceUsage = std::array<int64_t, kEnumCount<ResourceMetric>>;

// The iterations are divided into kIntervalCount intervals, of which the first kWarmUpIntervalCount
// warm up the driver. A metric leaks if it grows by at least kMinLeakGrowth in every other
// interval.
inline constexpr int kIntervalCount = 8;
inline constexpr int kWarmUpIntervalCount = 2;
inline constexpr ResourceUsage kMinLeakGrowth = {16 << 10, 256 << 10, 1, 1};

ResourceUsage MeasureResourceUsage();

// Returns the verdict of the first iteration that does not pass; otherwise a leak failure or a
// pass. Returns early once every metric has had an interval with growth below kMinLeakGrowth.
Verdict CheckForLeaks(uint64_t iteration_count, absl::FunctionRef<Verdict()> run_iteration,
                      absl::FunctionRef<ResourceUsage()> measure_usage = MeasureResourceUsage);

}  // namespace clobber

#endif  // CLOBBER_CHECK_LEAK_CHECK_H_
