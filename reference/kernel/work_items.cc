#include "reference/kernel/work_items.h"

#include <algorithm>
#include <optional>

#include "reference/kernel/sequencing.h"
#include "reference/values/lanes.h"

namespace clobber::interpreter {
namespace {

using clc::WorkItemQuery;

// `id` excludes the global offset. [Work-Item Functions]
std::optional<uint64_t> QueryAxis(const KernelLaunch& launch, WorkItemQuery query, size_t axis,
                                  uint64_t id) {
  using enum WorkItemQuery;
  const uint64_t global_size = launch.global_size[axis];
  if (query == kGlobalId) return launch.global_offset[axis] + id;
  if (query == kGlobalSize) return global_size;
  if (query == kGlobalOffset) return launch.global_offset[axis];
  // A driver may choose any local size, even one above the global size if work-groups can be
  // non-uniform.
  const bool is_unused_axis = axis >= static_cast<size_t>(launch.dimension_count);
  if (!launch.local_size && (global_size > 1 || (query == kEnqueuedLocalSize && !is_unused_axis)))
    return std::nullopt;
  const uint64_t local_size = launch.local_size ? (*launch.local_size)[axis] : 1;
  if (query == kLocalId) return id % local_size;
  if (query == kGroupId) return id / local_size;
  if (query == kNumGroups) return (global_size + local_size - 1) / local_size;
  return query == kLocalSize ? std::min(local_size, global_size - id / local_size * local_size)
                             : local_size;
}

std::optional<uint64_t> ComputeLinearId(const Batch& batch, WorkItemQuery query,
                                        size_t item_index) {
  const KernelLaunch& launch = *batch.launch;
  uint64_t linear_id = 0;
  for (const size_t axis : {2, 1, 0}) {
    const uint64_t id = batch.global_ids[axis][item_index];
    if (query == WorkItemQuery::kGlobalLinearId) {
      linear_id = linear_id * launch.global_size[axis] + id;
      continue;
    }
    const std::optional<uint64_t> local_size =
        QueryAxis(launch, WorkItemQuery::kLocalSize, axis, id);
    const std::optional<uint64_t> local_id = QueryAxis(launch, WorkItemQuery::kLocalId, axis, id);
    if (!local_size || !local_id) return std::nullopt;
    linear_id = linear_id * *local_size + *local_id;
  }
  return linear_id;
}

void BroadcastValue(Batch& batch, const WorkGroup& group, absl::Span<const Value> arguments,
                    Value& output) {
  uint64_t source_index = 0;
  bool is_in_group = arguments.size() > static_cast<size_t>(batch.launch->dimension_count);
  for (size_t axis = arguments.size() - 1; axis-- > 0;) {
    const uint64_t id = arguments[axis + 1].bits[group.begin_index];
    is_in_group &= id < group.size[axis];
    source_index = source_index * group.size[axis] + id;
  }
  if (!is_in_group) {
    return batch.ReportFormattedFailure(group.begin_index, "Work-group Collective Functions",
                                        "work_group_broadcast: local id with {} components is out "
                                        "of range for work_dim={} and work-group size {}x{}x{}",
                                        arguments.size() - 1, batch.launch->dimension_count,
                                        group.size[0], group.size[1], group.size[2]);
  }
  for (size_t i = group.begin_index; i < group.end_index; ++i)
    CopyLane(arguments[0], group.begin_index + source_index, output, i);
}

// work_group_all and work_group_any return an unspecified non-zero value for true.
void ComputeVote(const WorkGroup& group, const Value& votes, bool requires_all, bool is_condition,
                 Value& output) {
  std::optional<WideInteger> result = requires_all;
  for (size_t i = group.begin_index; i < group.end_index; ++i) {
    const std::optional<WideInteger> vote = GetInteger(votes, i);
    if (!vote) result = std::nullopt;
    if (vote && (*vote != 0) != requires_all) {
      result = !requires_all;
      break;
    }
  }
  if (result == 1 && !is_condition) result = std::nullopt;
  for (size_t i = group.begin_index; i < group.end_index; ++i) SetInteger(output, i, result);
}

// `terms` may be added in any order, so the sum of every subset must be representable.
bool CanSumOverflow(const WorkGroup& group, const Value& terms) {
  WideInteger positive_sum = 0;
  WideInteger negative_sum = 0;
  for (size_t i = group.begin_index; i < group.end_index; ++i) {
    const std::optional<WideInteger> term = GetInteger(terms, i);
    if (!term) return true;
    (*term > 0 ? positive_sum : negative_sum) += *term;
  }
  return !IsRepresentable(positive_sum, terms.type.scalar) ||
         !IsRepresentable(negative_sum, terms.type.scalar);
}

void ComputeScan(Batch& batch, const WorkGroup& group, const clc::BuiltinCall& call,
                 const Value& terms, Value& output) {
  const Scalar type = terms.type.scalar;
  const bool is_add = call.combine_operation == clc::CombineOperation::kAdd;
  const bool is_min = call.combine_operation == clc::CombineOperation::kMin;
  if (is_add && IsSignedInteger(type) && CanSumOverflow(group, terms)) {
    return batch.ReportFormattedFailure(
        group.begin_index, "C99 6.5",
        "a partial sum of the work-group may be out of range for type {}: signed overflow", type);
  }
  std::optional<WideInteger> accumulator =
      is_add ? 0 : WidenInteger(is_min ? GetMaxValue(type) : GetMinValue(type), type);
  for (size_t i = group.begin_index; i < group.end_index; ++i) {
    if (call.collective == clc::CollectiveOperation::kExclusive) SetInteger(output, i, accumulator);
    const std::optional<WideInteger> term = GetInteger(terms, i);
    if (!term) accumulator = std::nullopt;
    if (term && accumulator) {
      accumulator = is_add   ? *accumulator + *term
                    : is_min ? std::min(*accumulator, *term)
                             : std::max(*accumulator, *term);
    }
    if (call.collective == clc::CollectiveOperation::kInclusive) SetInteger(output, i, accumulator);
  }
  if (call.collective != clc::CollectiveOperation::kReduce) return;
  for (size_t i = group.begin_index; i < group.end_index; ++i) SetInteger(output, i, accumulator);
}

}  // namespace

void QueryWorkItems(Batch& batch, WorkItemQuery query, const Value* dimension, Value& output) {
  using enum WorkItemQuery;
  const KernelLaunch& launch = *batch.launch;
  if (query == kWorkDim) return FillInteger(output, launch.dimension_count);
  if (!dimension) {
    return batch.VisitActiveItems(
        [&](size_t i) { SetInteger(output, i, ComputeLinearId(batch, query, i)); });
  }
  if (!batch.RequireKnownValue(*dimension)) return;
  const uint64_t* const axes = dimension->bits;
  const uint64_t uniform_axis = axes[0];
  if (query == kGlobalId && uniform_axis < 3 &&
      std::equal(axes + 1, axes + output.item_count, axes)) {
    std::fill_n(output.definedness, output.item_count, Definedness::kKnown);
    std::transform(
        batch.global_ids[uniform_axis], batch.global_ids[uniform_axis] + output.item_count,
        output.bits,
        [offset = launch.global_offset[uniform_axis]](uint64_t id) { return offset + id; });
    return;
  }
  const bool is_size_query = query > kGroupId && query != kGlobalOffset;
  batch.VisitActiveItems([&](size_t i) {
    const uint64_t axis = axes[i];
    SetInteger(
        output, i,
        axis < 3 ? QueryAxis(launch, query, axis, batch.global_ids[axis][i]) : is_size_query);
  });
}

// [Synchronization Functions]
void VisitWholeGroups(Batch& batch, absl::Span<const Value> uniform_values,
                      absl::FunctionRef<void(WorkGroup&)> visitor) {
  for (const Value& value : uniform_values) batch.RequireKnownValue(value);
  for (WorkGroup& group : batch.groups) {
    const bool is_group_active = batch.active_mask[group.begin_index];
    for (size_t i = group.begin_index; i < group.end_index; ++i) {
      const auto is_divergent = [&](const Value& value) {
        return value.bits[i] != value.bits[group.begin_index];
      };
      if (batch.active_mask[i] != is_group_active) {
        batch.ReportFailure(
            i,
            "only part of a work-group reaches this call; expected all of its work-items or none",
            "Synchronization Functions");
      } else if (is_group_active && std::ranges::any_of(uniform_values, is_divergent)) {
        batch.ReportFailure(
            i,
            "argument is not uniform; expected the same value in all work-items of the work-group",
            "Synchronization Functions");
      }
    }
    if (is_group_active && !batch.HasFailed()) visitor(group);
  }
}

bool RequireLocalSize(Batch& batch) {
  if (!batch.launch->local_size) {
    batch.ReportFailure(
        batch.FindFirstActiveItem(),
        "work-group function is called in a launch without a local size; expected local=",
        "Executing Kernels");
  }
  return !batch.HasFailed();
}

void ExecuteBarrier(Batch& batch, uint64_t fence_flags) {
  // Without a local size, any two work-items may or may not share a work-group, so the barrier
  // orders nothing.
  if (!batch.launch->local_size) fence_flags = 0;
  if (fence_flags && batch.footprint) batch.footprint->AddEntry({.is_write = true});
  const uint32_t epoch = ++batch.latest_epoch;
  VisitWholeGroups(batch, {}, [&](WorkGroup& group) {
    for (size_t fence_index = 0; fence_index < group.barrier_epochs.size(); ++fence_index) {
      if (fence_flags >> fence_index & 1) group.barrier_epochs[fence_index] = epoch;
    }
  });
}

// [Work-group Collective Functions]
void ExecuteWorkGroupFunction(Batch& batch, const clc::BuiltinCall& call,
                              absl::Span<const Value> arguments, bool is_condition, Value& output) {
  if (!RequireLocalSize(batch)) return;
  VisitWholeGroups(batch, arguments.subspan(1), [&](const WorkGroup& group) {
    if (call.collective == clc::CollectiveOperation::kBroadcast) {
      BroadcastValue(batch, group, arguments, output);
    } else if (call.collective < clc::CollectiveOperation::kBroadcast) {
      ComputeVote(group, arguments[0], call.collective == clc::CollectiveOperation::kAll,
                  is_condition, output);
    } else {
      ComputeScan(batch, group, call, arguments[0], output);
    }
  });
}

}  // namespace clobber::interpreter
