// Compares the bytes that a driver returned with the model's expectations.
#ifndef CLOBBER_CHECK_COMPARE_H_
#define CLOBBER_CHECK_COMPARE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "driver/executor.h"
#include "reference/plan.h"

namespace clobber {

struct Mismatch {
  const Expectation* expectation = nullptr;
  std::vector<uint8_t> actual_bytes;  // same layout as expectation->bytes
  uint64_t offset = 0;                // of the first wrong element in `actual_bytes`
  // A modified host byte outside the region, reported only if no element is wrong. Its `offset` is
  // relative to the host pointer.
  struct OutOfRegionWrite {
    int64_t offset;
    uint8_t value;
  };
  std::optional<OutOfRegionWrite> out_of_region_write;
};

// Returns the first mismatch, if any. `read_results` must have an entry for each expectation.
std::optional<Mismatch> FindMismatch(const ExecutionPlan& plan,
                                     absl::Span<const ReadResult> read_results);

}  // namespace clobber

#endif  // CLOBBER_CHECK_COMPARE_H_
