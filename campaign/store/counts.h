// Campaign counters. Each enum name is a key of summary.json; see docs/findings.md.
#ifndef CLOBBER_CAMPAIGN_STORE_COUNTS_H_
#define CLOBBER_CAMPAIGN_STORE_COUNTS_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/enum_names.h"

namespace clobber {

enum class Counter : uint8_t {
  kScenarios,
  kCommands,
  kLaunches,
  kKernels,
  kRejected,
  kSkipped,
  kInconclusive,
  kAvoided,
  kFailures,
  kKnownFailures,
  kWorkers,
  kInternalErrors,
};
constexpr auto GetEnumNames(Counter) {
  return MakeEnumNames("scenarios", "commands", "launches", "kernels", "rejected", "skipped",
                       "inconclusive", "avoided", "failures", "known_failures", "workers",
                       "internal_errors");
}

template <class CounterValue>
struct CounterArray {
  std::array<CounterValue, kEnumCount<Counter>> values{};

  CounterValue& operator[](Counter counter) { return values[static_cast<size_t>(counter)]; }
  const CounterValue& operator[](Counter counter) const {
    return values[static_cast<size_t>(counter)];
  }
  CounterArray& operator+=(const CounterArray& other) {
    for (const Counter counter : GetEnumValues<Counter>()) (*this)[counter] += other[counter];
    return *this;
  }
};
using CounterValues = CounterArray<uint64_t>;

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_STORE_COUNTS_H_
