// The happens-before relation among commands, user events and the host. [Execution Model]
//
// Commands are partitioned into totally ordered chains. A command extends the first chain whose
// last command happens before it, so the chain count approximates the number of commands that may
// run concurrently. A vector clock stores, for each chain, the length of the prefix that happens
// before some point.
#ifndef CLOBBER_REFERENCE_HOST_ORDERING_H_
#define CLOBBER_REFERENCE_HOST_ORDERING_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"

namespace clobber {

// Identifies one command or user event.
struct Timestamp {
  uint32_t chain_index = 0;
  uint32_t position = 0;  // 1-based
  friend bool operator==(Timestamp, Timestamp) = default;
};

class VectorClock {
 public:
  bool ContainsHistory(Timestamp timestamp) const {
    return timestamp.chain_index < positions_.size() &&
           positions_[timestamp.chain_index] >= timestamp.position;
  }
  bool ContainsHistory(const VectorClock& other_clock) const;
  void MergeHistory(Timestamp timestamp);
  void MergeHistory(const VectorClock& other_clock);

 private:
  absl::InlinedVector<uint32_t, 22> positions_;
};

class ChainDecomposition {
 public:
  // Returns the timestamp of a new command or user event that happens after all of `predecessors`.
  Timestamp AppendTimestamp(const VectorClock& predecessors);
  size_t size() const { return chain_lengths_.size(); }

 private:
  std::vector<uint32_t> chain_lengths_;
};

// The commands that may still access one allocation, each with the byte range of the object that it
// uses: hazards are tracked per object, not per accessed range. [Memory Objects]
class HazardTracker {
 public:
  struct AccessRange {
    uint64_t begin = 0;
    uint64_t end = 0;
    bool is_write = false;
  };

  // Returns the latest command that `access` would race with, if any.
  std::optional<Timestamp> FindRace(AccessRange access, const VectorClock& predecessors) const;
  void RecordAccess(AccessRange access, Timestamp timestamp, const VectorClock& predecessors);

 private:
  struct AccessRecord {
    AccessRange access;
    Timestamp timestamp;
  };
  absl::InlinedVector<AccessRecord, 2> records_;
};

constexpr bool HasConflict(HazardTracker::AccessRange a, HazardTracker::AccessRange b) {
  return (a.is_write || b.is_write) && a.begin < b.end && b.begin < a.end;
}

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_HOST_ORDERING_H_
