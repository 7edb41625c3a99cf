// The edge counters of an instrumented driver. libFuzzer tracks them too, but does not report which
// input covered a new edge, which the on-disk corpus needs.
#ifndef CLOBBER_FUZZERS_EDGE_COVERAGE_H_
#define CLOBBER_FUZZERS_EDGE_COVERAGE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"

namespace clobber {

class EdgeCoverage {
 public:
  // Locates the counters of all currently loaded shared libraries.
  EdgeCoverage();

  // Returns the indices of the counters that are nonzero for the first time. libFuzzer clears the
  // counters before each input.
  std::vector<size_t> CollectNewEdges();

 private:
  std::vector<absl::Span<const uint8_t>> library_counters_;
  std::vector<uint8_t> seen_edges_;
};

}  // namespace clobber

#endif  // CLOBBER_FUZZERS_EDGE_COVERAGE_H_
