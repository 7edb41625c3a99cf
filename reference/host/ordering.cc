#include "reference/host/ordering.h"

namespace clobber {

bool VectorClock::ContainsHistory(const VectorClock& other_clock) const {
  for (uint32_t chain_index = 0; chain_index < other_clock.positions_.size(); ++chain_index) {
    const uint32_t position = other_clock.positions_[chain_index];
    if (position != 0 && !ContainsHistory(Timestamp{chain_index, position})) return false;
  }
  return true;
}

void VectorClock::MergeHistory(Timestamp timestamp) {
  if (positions_.size() <= timestamp.chain_index) positions_.resize(timestamp.chain_index + 1);
  positions_[timestamp.chain_index] =
      std::max(positions_[timestamp.chain_index], timestamp.position);
}

void VectorClock::MergeHistory(const VectorClock& other_clock) {
  const size_t chain_count = other_clock.positions_.size();
  if (positions_.size() < chain_count) positions_.resize(chain_count);
  uint32_t* const own_positions = positions_.data();
  const uint32_t* const other_positions = other_clock.positions_.data();
  for (size_t chain_index = 0; chain_index < chain_count; ++chain_index)
    own_positions[chain_index] = std::max(own_positions[chain_index], other_positions[chain_index]);
}

Timestamp ChainDecomposition::AppendTimestamp(const VectorClock& predecessors) {
  uint32_t chain_index = 0;
  while (chain_index < chain_lengths_.size() &&
         !predecessors.ContainsHistory(Timestamp{chain_index, chain_lengths_[chain_index]}))
    ++chain_index;
  if (chain_index == chain_lengths_.size()) chain_lengths_.push_back(0);
  return {chain_index, ++chain_lengths_[chain_index]};
}

std::optional<Timestamp> HazardTracker::FindRace(AccessRange access,
                                                 const VectorClock& predecessors) const {
  for (auto record = records_.rbegin(); record != records_.rend(); ++record) {
    if (HasConflict(access, record->access) && !predecessors.ContainsHistory(record->timestamp))
      return record->timestamp;
  }
  return std::nullopt;
}

void HazardTracker::RecordAccess(AccessRange access, Timestamp timestamp,
                                 const VectorClock& predecessors) {
  // Any access that would race with a superseded record also races with the new record.
  const auto is_superseded = [&](const AccessRecord& record) {
    return access.begin <= record.access.begin && record.access.end <= access.end &&
           (access.is_write || !record.access.is_write) &&
           predecessors.ContainsHistory(record.timestamp);
  };
  records_.erase(std::remove_if(records_.begin(), records_.end(), is_superseded), records_.end());
  records_.push_back({access, timestamp});
}

}  // namespace clobber
