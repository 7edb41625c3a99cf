#include "reference/kernel/batch.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "base/format.h"
#include "base/status.h"
#include "reference/kernel/operation_bound.h"

namespace clobber::interpreter {
namespace {

uint64_t CountItems(const Size3& size) { return size[0] * size[1] * size[2]; }

// Appends the ids of `point_count` points of the box with `origin` and `size`, starting at the
// linear index `point_index`.
void AppendIds(Batch& batch, const Size3& origin, const Size3& size, uint64_t point_index,
               size_t point_count) {
  while (point_count > 0) {
    const uint64_t x = point_index % size[0];
    const uint64_t row_index = point_index / size[0];
    const size_t run_length = std::min<uint64_t>(point_count, size[0] - x);
    std::iota(batch.global_ids[0] + batch.item_count,
              batch.global_ids[0] + batch.item_count + run_length, origin[0] + x);
    std::fill_n(batch.global_ids[1] + batch.item_count, run_length,
                origin[1] + row_index % size[1]);
    std::fill_n(batch.global_ids[2] + batch.item_count, run_length,
                origin[2] + row_index / size[1]);
    batch.item_count += run_length;
    point_index += run_length;
    point_count -= run_length;
  }
}

void AppendGroup(Batch& batch, const Size3& local_size) {
  const Size3& global_size = batch.launch->global_size;
  WorkGroup group{.begin_index = batch.item_count};
  Size3 origin;
  uint64_t group_index = batch.next_group_index++;
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint64_t group_count = (global_size[axis] + local_size[axis] - 1) / local_size[axis];
    origin[axis] = group_index % group_count * local_size[axis];
    group.size[axis] = std::min(local_size[axis], global_size[axis] - origin[axis]);
    group_index /= group_count;
  }
  AppendIds(batch, origin, group.size, 0, CountItems(group.size));
  group.end_index = batch.item_count;
  batch.groups.push_back(group);
}

template <class T>
void BlendLanes(const T* source, T* destination, const uint8_t* active_mask, size_t item_count,
                size_t element_count) {
  for (size_t lane_offset = 0; lane_offset < element_count; lane_offset += item_count) {
    for (size_t i = 0; i < item_count; ++i) {
      const T new_value = source[lane_offset + i];
      const T old_value = destination[lane_offset + i];
      destination[lane_offset + i] = active_mask[i] ? new_value : old_value;
    }
  }
}

}  // namespace

void Batch::AdvanceToNextBatch(BatchPartitioning partitioning, size_t max_item_count) {
  first_item_index += std::exchange(item_count, 0);
  groups.clear();
  const uint64_t remaining_count = CountItems(launch->global_size) - first_item_index;
  const Size3 local_size = launch->local_size.value_or(launch->global_size);
  const uint64_t granularity =
      partitioning == BatchPartitioning::kWholeGroups ? CountItems(local_size) : 1;
  const size_t capacity = std::min(remaining_count, std::max(granularity, max_item_count));
  for (uint64_t*& axis_ids : global_ids) axis_ids = arena.AllocateArray<uint64_t>(capacity);
  if (partitioning == BatchPartitioning::kAnyItems) {
    AppendIds(*this, {}, launch->global_size, first_item_index, capacity);
    groups.push_back({.end_index = item_count});
  } else {
    while (item_count < remaining_count &&
           groups.size() < std::max<size_t>(max_item_count / granularity, 1)) {
      AppendGroup(*this, local_size);
    }
  }
  ++latest_epoch;
  for (WorkGroup& group : groups) group.barrier_epochs.fill(latest_epoch);
  active_mask = arena.AllocateArray<uint8_t>(item_count);
  std::fill_n(active_mask, item_count, 1);
}

void Batch::ReportFailure(size_t item_index, absl::string_view message, absl::string_view section) {
  if (HasFailed()) return;
  const Size3& global_size = launch->global_size;
  report->undefined_item_index =
      global_ids[0][item_index] +
      global_size[0] * (global_ids[1][item_index] + global_size[1] * global_ids[2][item_index]);
  const clc::TranslationUnit& unit = *launch->program->unit;
  constexpr size_t kMaxExcerptLength = 60;
  const absl::string_view source_text = unit.GetSourceText(source_extent);
  const absl::string_view excerpt =
      source_text.substr(0, std::min(source_text.find('\n'), kMaxExcerptLength));
  status = MakeUndefinedError(
      absl::StrCat(message, ", by work-item ", *report->undefined_item_index, " in `", excerpt,
                   excerpt == source_text ? "" : "...", "` on line ",
                   clc::GetLineNumber(unit.source, source_extent.begin), " of the program"),
      section);
}

void Batch::CountWork(size_t lane_count) {
  report->operation_count += std::max(lane_count, kMinLanesPerOperation);
  if (report->operation_count <= operation_checkpoint || HasFailed()) return;
  operation_checkpoint = launch->max_operation_count;
  status = CheckOperationLimit(*launch, report->operation_count);
}

bool Batch::RequireKnownValue(const Value& value) {
  return RequireCondition(
      [definedness = value.definedness](size_t i) { return definedness[i] == Definedness::kKnown; },
      "control flow or an address depends on an unspecified value; expected a known value",
      "C99 3.4.4");
}

void Batch::CopyActiveLanes(const Value& source, const Value& destination) const {
  if (IsFullyActive()) return CopyValue(source, destination);
  BlendLanes(source.definedness, destination.definedness, active_mask, item_count,
             destination.GetElementCount());
  if (destination.bits)
    return BlendLanes(source.bits, destination.bits, active_mask, item_count,
                      destination.GetElementCount());
  BlendLanes(source.low, destination.low, active_mask, item_count, destination.GetElementCount());
  BlendLanes(source.high, destination.high, active_mask, item_count, destination.GetElementCount());
}

Value SliceLanes(const Value& value, int first_lane, int lane_count) {
  const size_t lane_offset = first_lane * value.item_count;
  const auto offset_array = [&](auto* array) { return array ? array + lane_offset : nullptr; };
  return {{value.type.scalar, lane_count}, value.item_count,        offset_array(value.definedness),
          offset_array(value.bits),        offset_array(value.low), offset_array(value.high)};
}

void CopyValue(const Value& source, const Value& destination) {
  if (source.definedness == destination.definedness) return;
  std::copy_n(source.definedness, destination.GetElementCount(), destination.definedness);
  if (destination.bits) {
    std::copy_n(source.bits, destination.GetElementCount(), destination.bits);
  } else {
    std::copy_n(source.low, destination.GetElementCount(), destination.low);
    std::copy_n(source.high, destination.GetElementCount(), destination.high);
  }
}

void FillInteger(const Value& output, uint64_t bits) {
  std::fill_n(output.definedness, output.GetElementCount(), Definedness::kKnown);
  std::fill_n(output.bits, output.GetElementCount(), bits);
}

void FillFloat(const Value& output, double x) {
  std::fill_n(output.definedness, output.GetElementCount(), Definedness::kKnown);
  std::fill_n(output.low, output.GetElementCount(), x);
  std::fill_n(output.high, output.GetElementCount(), x);
}

}  // namespace clobber::interpreter
