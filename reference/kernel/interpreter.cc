#include "reference/kernel/interpreter.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/format.h"
#include "base/status.h"
#include "clc/constants.h"
#include "reference/kernel/async_copies.h"
#include "reference/kernel/simt_interpreter.h"
#include "reference/values/lanes.h"

namespace clobber::interpreter {
namespace {

// Documented limits; see docs/kernels.md.
constexpr uint64_t kMaxLaunchItems = uint64_t{1} << 30;
constexpr uint64_t kMaxGroupItems = 1 << 14;
constexpr uint64_t kMaxGroupMemory = 64 << 20;

// Large enough to amortize the tree traversal, and small enough to fit in the L2 cache.
constexpr size_t kMaxBatchItems = 1024;
constexpr size_t kMaxBatchMemory = 256 << 10;

// A few milliseconds of interpretation, so that short launches do not pay for the static bound.
constexpr uint64_t kOperationsBeforeBoundCheck = 1 << 22;

bool IsConstantInMemory(const clc::Variable* variable) {
  return variable->GetAddressSpace() == clc::AddressSpace::kConstant && variable->is_in_memory;
}

// Returns the product of the extents in `size`, saturated at kMaxLaunchItems + 1.
uint64_t CountItemsSaturated(const Size3& size) {
  uint64_t item_count = 1;
  for (const uint64_t extent : size) {
    item_count = std::min(item_count * std::min(extent, kMaxLaunchItems + 1), kMaxLaunchItems + 1);
  }
  return item_count;
}

// [__constant (or constant); Setting Kernel Arguments]
absl::Status AddArgumentRequirements(const KernelLaunch& launch, const clc::Function& kernel,
                                     RequirementCollector& requirements) {
  uint64_t parameter_size = 0;
  uint64_t constant_count = 0;
  uint64_t constant_size = 0;
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const clc::Type& type = kernel.parameters[i]->type;
    const size_t size = type.IsOpaque() ? sizeof(uint64_t) : clc::GetSize(type);
    const size_t alignment = type.IsOpaque() ? size : clc::GetAlignment(type);
    parameter_size = (parameter_size + alignment - 1) / alignment * alignment + size;
    if (!type.IsPointer() || type.inner_type->qualifiers.space != clc::AddressSpace::kConstant)
      continue;
    ++constant_count;
    constant_size += std::get<BufferView>(launch.arguments[i]).size;
  }
  for (const clc::Variable* variable : kernel.reachability.static_variables) {
    if (!IsConstantInMemory(variable)) continue;
    ++constant_count;
    constant_size += clc::GetSize(variable->type);
  }
  RETURN_IF_ERROR(requirements.RequireLimit(Limit::kParameterSize, parameter_size));
  if (constant_count == 0) return absl::OkStatus();
  RETURN_IF_ERROR(requirements.RequireLimit(Limit::kConstantArgumentCount, constant_count));
  return requirements.RequireLimit(Limit::kConstantBufferSize, constant_size);
}

}  // namespace

void Interpreter::InitializeConstants(const clc::Function& kernel) {
  if (std::ranges::none_of(kernel.reachability.static_variables, IsConstantInMemory) ||
      !bindings_.BindConstants(kernel)) {
    return;
  }
  const Arena::Frame frame(batch_.arena);
  batch_.first_item_index = batch_.item_count = 0;
  batch_.AdvanceToNextBatch(BatchPartitioning::kAnyItems, 1);
  // Initialization is excluded from `operation_count`, so that the count does not depend on whether
  // the constants were cached.
  const uint64_t saved_operation_count = batch_.report->operation_count;
  for (const clc::Variable* variable : kernel.reachability.static_variables) {
    if (IsConstantInMemory(variable))
      InitializeObject(GetVariableLvalue(*variable), *variable->initializer);
  }
  batch_.report->operation_count = saved_operation_count;
  // A cached value must not depend on the leniencies of this launch.
  if (!batch_.HasFailed() && evaluation_.leniency.applicable.empty())
    bindings_.CacheConstants(kernel);
}

void Interpreter::PassArgument(const clc::Variable& parameter, size_t argument_index) {
  const KernelArgument& argument = batch_.launch->arguments[argument_index];
  const auto* bytes = std::get_if<absl::Span<const uint8_t>>(&argument);
  batch_.source_extent = parameter.extent;
  if (parameter.type.IsAggregate()) {
    memory_.FillAggregate(CreateVariable(parameter).value, parameter.type, bytes->data());
    return FinishInitialization(parameter);
  }
  const Value value = batch_.AllocateValue(GetValueType(parameter.type));
  const auto* buffer = std::get_if<BufferView>(&argument);
  if (bytes) {
    const size_t size = GetSize(value.type.scalar);
    for (int i = 0; i < value.type.width; ++i) {
      uint64_t bits = 0;
      std::memcpy(&bits, bytes->data() + i * size, size);
      Value lane_value = SliceLanes(value, i);
      SetEncoding(lane_value, 0, bits);
      for (size_t item_index = 1; item_index < lane_value.item_count; ++item_index)
        CopyLane(lane_value, 0, lane_value, item_index);
    }
  } else if (const auto* sampling = std::get_if<SamplerSettings>(&argument)) {
    FillInteger(value, clc::EncodeSampling(*sampling));
  } else if (!parameter.type.IsPointer() || (buffer && !buffer->bytes)) {
    FillInteger(value, buffer ? 0 : argument_index);
  } else {
    const AllocatedObject& object = memory_.objects.GetPointeeObject(parameter);
    memory_.objects.MakePointer(object, value);
    const size_t alignment = clc::GetAlignment(*parameter.type.inner_type);
    if (alignment > object.alignment) {
      memory_.objects.RequireSpaceAndAlignment(value, clc::AddressSpace::kUnnamed, alignment);
    }
  }
  if (parameter.is_in_memory) return DefineVariable(parameter, value);
  registers_[parameter.index] = {value, batch_.AllocateValue(value.type), true};
}

void Interpreter::RunBatches(const clc::Function& kernel) {
  const KernelLaunch& launch = *batch_.launch;
  const bool needs_whole_groups =
      kernel.is_synchronizing || (bindings_.GetLocalMemorySize() > 0 && launch.local_size);
  const uint64_t granule_item_count =
      needs_whole_groups ? CountItemsSaturated(launch.local_size.value_or(launch.global_size)) : 1;
  const uint64_t granule_memory_size =
      kernel.reachability.private_size * granule_item_count + bindings_.GetLocalMemorySize();
  if (granule_item_count > kMaxGroupItems || granule_memory_size > kMaxGroupMemory) {
    batch_.status = MakeLimitError(
        std::format("work-group has {} work-items and {} bytes of private and local memory; "
                    "expected at most {} work-items and {} bytes",
                    granule_item_count, granule_memory_size, kMaxGroupItems, kMaxGroupMemory));
    return;
  }
  const size_t max_item_count =
      std::min(kMaxBatchItems, kMaxBatchMemory / (granule_memory_size + 1) * granule_item_count);
  InitializeConstants(kernel);
  batch_.first_item_index = batch_.item_count = batch_.next_group_index = 0;
  while (!batch_.HasFailed() &&
         batch_.first_item_index + batch_.item_count < CountItemsSaturated(launch.global_size)) {
    const LifetimeScope scope(*this);
    batch_.AdvanceToNextBatch(
        needs_whole_groups ? BatchPartitioning::kWholeGroups : BatchPartitioning::kAnyItems,
        max_item_count);
    batch_.CountWork(batch_.item_count);
    bindings_.BeginBatch(kernel);
    for (size_t i = 0; i < kernel.parameters.size(); ++i) PassArgument(*kernel.parameters[i], i);
    ExecuteFunction(kernel, {});
    RequireCopiesComplete(batch_, memory_);
  }
}

absl::Status Interpreter::ExecuteLaunch(const KernelLaunch& launch,
                                        RequirementCollector& requirements, LaunchReport& report) {
  const clc::TranslationUnit& unit = *launch.program->unit;
  const clc::Function& kernel = *unit.kernels[launch.kernel_index];
  if (CountItemsSaturated(launch.global_size) > kMaxLaunchItems) {
    return MakeLimitError(std::format(
        "launch has global size {}x{}x{}; expected at most {} work-items", launch.global_size[0],
        launch.global_size[1], launch.global_size[2], kMaxLaunchItems));
  }
  RETURN_IF_ERROR(AddArgumentRequirements(launch, kernel, requirements));
  batch_.launch = &launch;
  batch_.report = &report;
  batch_.operation_checkpoint = std::min(launch.max_operation_count, kOperationsBeforeBoundCheck);
  memory_.objects.ReserveSlots(unit);
  registers_.resize(std::max(registers_.size(), unit.variables.size()));
  evaluation_ = {.float_rules = launch.float_rules,
                 .leniency = {.enabled = launch.leniencies},
                 .saturates_non_finite = !launch.is_from_spirv,
                 .features = &report.features};
  needs_64_bit_addresses_ = false;
  do {
    bindings_.RestoreWritableMemory();
    needs_retry_ = false;
    batch_.status = bindings_.BindKernel(kernel);
    if (!batch_.HasFailed() && bindings_.GetLocalMemorySize() > 0) {
      batch_.status =
          requirements.RequireLimit(Limit::kLocalMemorySize, bindings_.GetLocalMemorySize());
    }
    if (batch_.HasFailed()) break;
    if (kernel.reachability.has_atomic_result_use) bindings_.SaveWritableMemory();
    RunBatches(kernel);
  } while (needs_retry_ && kernel.reachability.has_atomic_result_use && !batch_.HasFailed());
  bindings_.EndLaunch();
  batch_.arena.TrimChunks();
  report.applicable_leniencies |= evaluation_.leniency.applicable;
  RETURN_IF_ERROR(batch_.status);
  return needs_64_bit_addresses_ ? requirements.RequireLimit(Limit::kAddressBits, 64)
                                 : absl::OkStatus();
}

}  // namespace clobber::interpreter

namespace clobber {

absl::Status InterpretLaunch(const KernelLaunch& launch, RequirementCollector& requirements,
                             LaunchReport& report) {
  thread_local std::unique_ptr<interpreter::Interpreter> thread_interpreter;
  // If the launch throws std::bad_alloc, the interpreter is destroyed with its partial state.
  std::unique_ptr<interpreter::Interpreter> launch_interpreter = std::move(thread_interpreter);
  if (!launch_interpreter || launch_interpreter->IsNearEpochOverflow())
    launch_interpreter = std::make_unique<interpreter::Interpreter>();
  absl::Status status = launch_interpreter->ExecuteLaunch(launch, requirements, report);
  thread_interpreter = std::move(launch_interpreter);
  return status;
}

}  // namespace clobber
