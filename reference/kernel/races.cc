#include "reference/kernel/races.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace clobber::interpreter {
namespace {

constexpr uint32_t kMultipleGroups = ~uint32_t{0};
constexpr uint32_t kNoWorkItem = kMultipleGroups - 1;
constexpr int kMaxGranuleShift = 7;

[[gnu::cold]] void ReportDataRace(Batch& batch, size_t item_index, MemoryFence fence,
                                  AccessKind access_kind, size_t size) {
  constexpr const char* kAccessNames[] = {"read", "write", "atomic operation"};
  constexpr const char* kMemoryNames[] = {"local", "global", "image"};
  batch.ReportFormattedFailure(
      item_index, "Memory Consistency Model for OpenCL 1.x",
      "{} of size={} is unordered with a conflicting access: data race in {} memory",
      kAccessNames[static_cast<size_t>(access_kind)], size,
      kMemoryNames[static_cast<size_t>(fence)]);
}

}  // namespace

struct AccessHistory::Accessor {
  AccessStamp stamp;        // recorded for its accesses
  uint32_t own_id;          // stamps with this id are ordered without a barrier
  uint32_t group_first_id;  // the lowest `accessor_id` of its work-group
  uint32_t group_id_count;
  uint32_t epoch;
  uint32_t first_epoch;

  bool IsInSameGroup(AccessStamp other_stamp) const {
    return other_stamp.accessor_id - group_first_id < group_id_count;
  }
  bool IsOrderedAfter(AccessStamp other_stamp) const {
    return other_stamp.epoch < first_epoch || other_stamp.accessor_id == own_id ||
           (IsInSameGroup(other_stamp) && other_stamp.epoch < epoch);
  }
};

void AccessHistory::ResetHistory(size_t size, MemoryFence fence, uint32_t epoch) {
  size_ = size;
  granule_shift_ = kMaxGranuleShift;
  fence_ = fence;
  first_epoch_ = epoch;
  for (ShadowArray& shadow_array : shadow_arrays_) shadow_array.is_used = false;
}

void AccessHistory::TrimShadowMemory() {
  constexpr size_t kMaxRetainedStamps = 1 << 20;
  for (ShadowArray& shadow_array : shadow_arrays_) {
    if (shadow_array.capacity > kMaxRetainedStamps) shadow_array = {};
  }
}

void AccessHistory::ReserveStamps(ShadowArray& shadow_array) const {
  shadow_array.is_used = true;
  if (shadow_array.capacity > size_ >> granule_shift_) return;
  shadow_array.capacity = (size_ >> granule_shift_) + 1;
  shadow_array.stamps.reset(
      static_cast<AccessStamp*>(std::calloc(shadow_array.capacity, sizeof(AccessStamp))));
}

void AccessHistory::PrepareShadowMemory(AccessKind access_kind, uint64_t boundary_bits) {
  const int shift_reduction = granule_shift_ - std::countr_zero(boundary_bits);
  if (shift_reduction > 0) {
    const size_t granule_count = size_ >> granule_shift_;
    granule_shift_ -= shift_reduction;
    for (ShadowArray& shadow_array : shadow_arrays_) {
      if (!shadow_array.is_used) continue;
      const ShadowArray coarse_array = std::exchange(shadow_array, {});
      ReserveStamps(shadow_array);
      for (size_t i = 0; i < granule_count; ++i) {
        if (coarse_array.stamps[i].epoch < first_epoch_) continue;
        std::fill_n(&shadow_array.stamps[i << shift_reduction], 1 << shift_reduction,
                    coarse_array.stamps[i]);
      }
    }
  }
  ReserveStamps(shadow_arrays_[static_cast<size_t>(access_kind)]);
}

AccessHistory::Accessor AccessHistory::MakeAccessor(const Batch& batch,
                                                    const WorkGroup& group) const {
  const uint32_t epoch = group.barrier_epochs[static_cast<size_t>(fence_)];
  return {.stamp = {0, epoch},
          .own_id = kNoWorkItem,
          .group_first_id = static_cast<uint32_t>(2 * (batch.first_item_index + group.begin_index)),
          .group_id_count = static_cast<uint32_t>(2 * (group.end_index - group.begin_index)),
          .epoch = epoch,
          .first_epoch = first_epoch_};
}

inline bool AccessHistory::TryRecordAccess(const Accessor& accessor, AccessKind access_kind,
                                           uint64_t offset, size_t size) {
  const size_t begin_granule = offset >> granule_shift_;
  const size_t end_granule = (offset + size) >> granule_shift_;
  for (const AccessKind other_kind : {AccessKind::kRead, AccessKind::kWrite, AccessKind::kAtomic}) {
    const ShadowArray& shadow_array = shadow_arrays_[static_cast<size_t>(other_kind)];
    if (!shadow_array.is_used || other_kind == access_kind) continue;
    for (size_t i = begin_granule; i < end_granule; ++i) {
      if (!accessor.IsOrderedAfter(shadow_array.stamps[i])) return false;
    }
  }
  AccessStamp* const stamps = shadow_arrays_[static_cast<size_t>(access_kind)].stamps.get();
  for (size_t i = begin_granule; i < end_granule; ++i) {
    if (accessor.IsOrderedAfter(stamps[i])) {
      stamps[i] = accessor.stamp;
    } else if (access_kind == AccessKind::kWrite) {
      return false;
    } else {
      stamps[i] = {accessor.IsInSameGroup(stamps[i]) ? stamps[i].accessor_id | 1 : kMultipleGroups,
                   accessor.epoch};
    }
  }
  return true;
}

void AccessHistory::RecordAccesses(Batch& batch, AccessKind access_kind, const uint64_t* offsets,
                                   size_t size) {
  const uint8_t* const active_mask = batch.active_mask;
  uint64_t boundary_bits = size;
  for (size_t i = 0; i < batch.item_count; ++i)
    boundary_bits |= offsets[i] & -uint64_t{active_mask[i]};
  PrepareShadowMemory(access_kind, boundary_bits);
  // A work-item needs a fence even to read a texel that it wrote. [Reading and Writing to the Same
  // Image in a Kernel]
  const bool is_ordered_after_self =
      fence_ != MemoryFence::kImage || access_kind == AccessKind::kWrite;
  // The common case: memory that is only written, one granule per access, by a single work-item.
  const bool use_fast_path = access_kind == AccessKind::kWrite && size >> granule_shift_ == 1 &&
                             std::ranges::count_if(shadow_arrays_, &ShadowArray::is_used) == 1;
  AccessStamp* const write_stamps =
      shadow_arrays_[static_cast<size_t>(AccessKind::kWrite)].stamps.get();
  const int granule_shift = granule_shift_;
  const uint32_t first_item_index = batch.first_item_index;
  for (const WorkGroup& group : batch.groups) {
    Accessor accessor = MakeAccessor(batch, group);
    for (size_t i = group.begin_index; i < group.end_index; ++i) {
      if (!active_mask[i]) continue;
      const AccessStamp stamp{static_cast<uint32_t>(2 * (first_item_index + i)), accessor.epoch};
      if (use_fast_path && write_stamps[offsets[i] >> granule_shift].epoch < accessor.first_epoch) {
        write_stamps[offsets[i] >> granule_shift] = stamp;
        continue;
      }
      accessor.stamp = stamp;
      if (is_ordered_after_self) accessor.own_id = accessor.stamp.accessor_id;
      if (!TryRecordAccess(accessor, access_kind, offsets[i], size))
        return ReportDataRace(batch, i, fence_, access_kind, size);
    }
  }
}

void AccessHistory::RecordCopy(Batch& batch, const WorkGroup& group, AccessKind access_kind,
                               uint64_t offset, size_t size) {
  PrepareShadowMemory(access_kind, offset | size);
  Accessor accessor = MakeAccessor(batch, group);
  accessor.stamp = {accessor.group_first_id | 1, first_epoch_};
  if (!TryRecordAccess(accessor, access_kind, offset, size))
    ReportDataRace(batch, group.begin_index, fence_, access_kind, size);
}

bool AccessHistory::IsContended(uint64_t offset) const {
  return shadow_arrays_[static_cast<size_t>(AccessKind::kAtomic)]
             .stamps[offset >> granule_shift_]
             .accessor_id &
         1;
}

}  // namespace clobber::interpreter
