// The rules for programs, kernel objects and launches.
#include <CL/cl.h>

#include <algorithm>
#include <limits>

#include "absl/functional/function_ref.h"
#include "base/format.h"
#include "base/overloaded.h"
#include "reference/host/arguments.h"
#include "reference/host/limits.h"
#include "reference/host/rules.h"
#include "reference/host/submission.h"
#include "reference/lenient_plan.h"
#include "types/error_condition.h"

namespace clobber {
namespace {

constexpr char kExecutingKernelsSection[] = "Executing Kernels";
constexpr char kKernelArgumentsSection[] = "Setting Kernel Arguments";

constexpr uint64_t kMinFeatureWorkItems = 1024;

// Threads may launch one kernel concurrently, but setting its arguments or cloning it requires
// exclusive access.
absl::Status CheckKernelThreadSafety(const ModelState& model_state, const KernelObject& kernel,
                                     bool is_mutation) {
  const int other_thread = kernel.last_user_thread == model_state.current_thread
                               ? kernel.previous_user_thread
                               : kernel.last_user_thread;
  if (!model_state.IsInThread() || other_thread <= model_state.joined_thread_count)
    return absl::OkStatus();
  if (!is_mutation && !kernel.is_mutated_by_last_user) return absl::OkStatus();
  return MakeUndefinedError(
      std::format("threads {} and {} both use a kernel object of function `{}`, and one of them "
                  "sets its arguments or clones it",
                  other_thread, model_state.current_thread, kernel.GetFunction().name),
      "Multiple Host Threads");
}

void RecordKernelUse(const ModelState& model_state, KernelObject& kernel, bool is_mutation) {
  if (kernel.last_user_thread != model_state.current_thread) {
    kernel.previous_user_thread =
        std::exchange(kernel.last_user_thread, model_state.current_thread);
    kernel.is_mutated_by_last_user = false;
  }
  kernel.is_mutated_by_last_user |= is_mutation;
}

absl::Status CheckArgumentsNotReleased(const KernelObject& kernel) {
  for (const BoundArgument& argument : kernel.arguments) {
    const ObjectPtr* object = std::get_if<ObjectPtr>(&argument);
    if (object && (*object)->reference_count == 0) {
      return MakeUndefinedError(
          std::format("kernel argument `{}` is released; expected a live object", (*object)->name),
          kKernelArgumentsSection);
    }
  }
  return absl::OkStatus();
}

absl::Status SetLaunchRange(ModelState& model_state, const Launch& command,
                            const KernelObject& kernel, KernelLaunch& launch) {
  launch.dimension_count = GetDimensionCount(command);
  launch.global_size = ReplaceZerosWithOnes(command.global_size);
  launch.global_offset = command.global_offset;
  const bool has_local_size = command.local_size != Size3{};
  bool is_uniform = true;
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_axis_used = axis < launch.dimension_count;
    if ((command.global_size[axis] != 0) != is_axis_used ||
        (has_local_size && (command.local_size[axis] != 0) != is_axis_used) ||
        (command.global_offset[axis] != 0 && !is_axis_used)) {
      return absl::InvalidArgumentError(std::format(
          "launch: global={}, local={} and offset={} must have the same number of dimensions",
          command.global_size, command.local_size, command.global_offset));
    }
    const uint64_t end =
        StridedRegion::MakeContiguousRegion(command.global_offset[axis], launch.global_size[axis])
            .GetEndOffset();
    if (end == std::numeric_limits<uint64_t>::max() || command.local_size[axis] > 1 << 20) {
      return MakeUndefinedError(
          std::format("launch: dimension {} has offset={}, global={}, local={}; offset + global "
                      "must fit in size_t and local must not exceed 2^20",
                      axis, command.global_offset[axis], launch.global_size[axis],
                      command.local_size[axis]),
          kExecutingKernelsSection);
    }
    if (end >> 31) model_state.features.AddFeature("huge ids"_name);
    if (end >> 32) RETURN_IF_ERROR(model_state.requirements.RequireLimit(Limit::kAddressBits, 64));
    is_uniform &= !has_local_size ||
                  launch.global_size[axis] % ReplaceZerosWithOnes(command.local_size)[axis] == 0;
  }
  const uint64_t work_item_count = StridedRegion{.extent = launch.global_size}.GetByteCount();
  if (work_item_count >= kMinFeatureWorkItems)
    model_state.features.AddFeature("size"_name, GetMagnitudeName(work_item_count));
  if (has_local_size) launch.local_size = ReplaceZerosWithOnes(command.local_size);
  if (command.global_offset == Size3{})
    model_state.validator.AcceptVariant(CallVariant::kZeroOffset);
  if (command.global_size == Launch().global_size && command.global_offset == Size3{} &&
      !has_local_size && model_state.validator.AcceptVariant(CallVariant::kLegacy)) {
    launch.local_size = launch.global_size;
  }
  if (launch.local_size)
    RETURN_IF_ERROR(model_state.requirements.RequireLocalSize(*launch.local_size));
  if (const std::optional<Size3>& required_local_size = kernel.GetFunction().required_local_size) {
    // OpenCL versions differ on whether a NULL local size defaults to the required size.
    if (!launch.local_size) {
      return MakeUndefinedError(
          std::format("launch: local= is missing; kernel `{}` requires the local size {}",
                      command.kernel, *required_local_size),
          kExecutingKernelsSection);
    }
    model_state.validator.AddErrorIf(launch.local_size != required_local_size,
                                     CL_INVALID_WORK_GROUP_SIZE,
                                     ErrorCondition::kRequiredLocalSizeMismatch);
  }
  if (is_uniform) return absl::OkStatus();
  model_state.features.AddFeature("non-uniform groups"_name);
  if (!kernel.program.needs_uniform_groups)
    return model_state.requirements.RequireLimit(Limit::kNonUniformGroups, 1);
  if (kernel.program.build_method == BuildMethod::kBinary) {
    return MakeUndefinedError(
        std::format("launch: local={} does not divide global={}, and non-uniform work-group "
                    "support is unspecified for a program with via=binary",
                    command.local_size, command.global_size),
        kExecutingKernelsSection);
  }
  model_state.validator.AddErrorIf(true, CL_INVALID_WORK_GROUP_SIZE,
                                   ErrorCondition::kIndivisibleGlobalSize);
  return absl::OkStatus();
}

// A memory object among a launch's arguments.
struct MemoryArgument {
  const MemoryObject* memory;
  const clc::Parameter* parameter;
  bool is_writable;
};
using MemoryArguments = absl::InlinedVector<MemoryArgument, 16>;

absl::Status CheckAliases(ModelState& model_state, const MemoryArguments& arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const MemoryArgument& a = arguments[i];
    for (size_t j = 0; j < i; ++j) {
      const MemoryArgument& b = arguments[j];
      if (a.memory->storage != b.memory->storage) continue;
      model_state.features.AddFeature(a.memory == b.memory ? "aliased arguments"_name
                                                           : "siblings"_name);
      if (a.memory != b.memory && HasConflict(a.memory->MakeAccessRange(a.is_writable),
                                              b.memory->MakeAccessRange(b.is_writable))) {
        return MakeUndefinedError(std::format("launch: the arguments of parameters `{}` and `{}` "
                                              "overlap, and at least one is writable",
                                              b.parameter->name, a.parameter->name),
                                  "Creating Buffer Objects");
      }
      // Constant memory and images may use caches that are not coherent with the kernel's writes.
      const bool has_different_access =
          a.parameter->kind != b.parameter->kind ||
          (a.memory->image && a.parameter->access != b.parameter->access);
      if (a.memory == b.memory && has_different_access && (a.is_writable || b.is_writable)) {
        return MakeUndefinedError(
            std::format(
                "launch: one memory object is bound to parameters `{}` and `{}`, which differ in "
                "address space or access qualifier, and at least one is writable",
                b.parameter->name, a.parameter->name),
            kKernelArgumentsSection);
      }
    }
  }
  return absl::OkStatus();
}

absl::Status RequireArgumentCounts(RequirementCollector& requirements,
                                   const clc::Kernel& function) {
  uint64_t image_counts[kEnumCount<Access>] = {}, sampler_count = 0;
  for (const clc::Parameter& parameter : function.parameters) {
    image_counts[static_cast<size_t>(parameter.access)] +=
        parameter.kind == clc::Parameter::Kind::kImage;
    sampler_count += parameter.kind == clc::Parameter::Kind::kSampler;
  }
  const auto [read_write_count, read_only_count, write_only_count] = image_counts;
  RETURN_IF_ERROR(requirements.RequireLimit(Limit::kReadImageArgumentCount, read_only_count));
  RETURN_IF_ERROR(requirements.RequireLimit(Limit::kWriteImageArgumentCount, write_only_count));
  RETURN_IF_ERROR(
      requirements.RequireLimit(Limit::kReadWriteImageArgumentCount,
                                read_write_count != 0 ? read_write_count + write_only_count : 0));
  return requirements.RequireLimit(Limit::kSamplerCount, sampler_count);
}

using KernelArguments = absl::InlinedVector<KernelArgument, 8>;

// Appends the current argument values of `kernel` to `arguments`, and its memory objects to
// `memory_arguments`. [Setting Kernel Arguments]
void SnapshotArguments(ModelState& model_state, const KernelObject& kernel,
                       KernelArguments& arguments, MemoryArguments& memory_arguments) {
  for (size_t i = 0; i < kernel.arguments.size(); ++i) {
    const clc::Parameter& parameter = kernel.GetFunction().parameters[i];
    const auto convert_object = [&](const ObjectPtr& object) -> KernelArgument {
      model_state.features.AddFeatures(object->features);
      if (const auto* sampler = object->GetIfType<SamplerObject>()) return sampler->sampling;
      const MemoryObject& memory = *object->GetIfType<MemoryObject>();
      memory_arguments.push_back({&memory, &parameter,
                                  parameter.kind != clc::Parameter::Kind::kConstant &&
                                      parameter.access != Access::kReadOnly &&
                                      memory.flags.access != Access::kReadOnly});
      if (memory.image) return memory.MakeImageView();
      return BufferView{&memory.storage->bytes, memory.offset, memory.size, memory.flags.access};
    };
    arguments.push_back(std::visit(
        Overloaded{[&](std::monostate) -> KernelArgument {
                     model_state.validator.AddErrorIf(true, CL_INVALID_KERNEL_ARGS,
                                                      ErrorCondition::kUnsetArgument);
                     return BufferView{};
                   },
                   [](const ValueBytes& bytes) -> KernelArgument { return absl::MakeSpan(bytes); },
                   [&](NullArgument) -> KernelArgument {
                     model_state.features.AddFeature("argument"_name, "null"_name);
                     return BufferView{};
                   },
                   [](LocalArgument local_argument) -> KernelArgument {
                     return LocalMemoryArgument{local_argument.size};
                   },
                   convert_object},
        kernel.arguments[i]));
  }
}

std::vector<bool> FindChangedBytes(const Bytes& original_bytes, const MemoryObject& memory) {
  std::vector<bool> changed_mask(original_bytes.size());
  for (size_t i = 0; i < changed_mask.size(); ++i) {
    changed_mask[i] = original_bytes.data()[i] != memory.storage->bytes.data()[memory.offset + i];
  }
  return changed_mask;
}

absl::Status InterpretWithLeniencies(ModelState& model_state, KernelLaunch& launch,
                                     LeniencySet leniencies) {
  launch.leniencies = leniencies;
  model_state.launch_report = {};
  return InterpretLaunch(launch, model_state.requirements, model_state.launch_report);
}

// For a scenario builder. Rejects a launch in which a lenient value decides an address or a branch,
// because a driver could then crash or hang without being wrong.
absl::Status InterpretGeneratedLaunch(ModelState& model_state, KernelLaunch& launch,
                                      absl::FunctionRef<void()> restore_memory) {
  const LeniencySet leniencies =
      kArbitraryValueLeniencies &
      GetLenienciesForVersion(model_state.requirements.GetDevice().capabilities.version);
  RETURN_IF_ERROR(InterpretWithLeniencies(model_state, launch, leniencies));
  if ((model_state.launch_report.applicable_leniencies & leniencies).empty())
    return absl::OkStatus();
  restore_memory();
  return InterpretWithLeniencies(model_state, launch, {});
}

// For the replay of a launch that is valid without leniencies.
void InterpretLenientLaunch(ModelState& model_state, KernelLaunch& launch,
                            const MemoryArguments& writable_arguments, bool has_spirv_struct) {
  const LeniencySet leniencies = model_state.options.leniencies;
  const bool has_unspecified_argument =
      has_spirv_struct && leniencies.HasLeniency(Leniency::kSpirvStructArgument);
  if (!has_unspecified_argument && InterpretWithLeniencies(model_state, launch, leniencies).ok())
    return;
  model_state.launch_report = {};
  for (const MemoryArgument& argument : writable_arguments)
    argument.memory->storage->bytes.SetUnspecifiedBytes(argument.memory->offset,
                                                        argument.memory->size);
}

absl::Status InterpretLaunch(ModelState& model_state, KernelLaunch& launch,
                             MemoryArguments& memory_arguments) {
  memory_arguments.erase(
      std::remove_if(memory_arguments.begin(), memory_arguments.end(),
                     [](const MemoryArgument& argument) { return !argument.is_writable; }),
      memory_arguments.end());
  absl::InlinedVector<Bytes, 4> original_contents;
  if (model_state.options.use_rollback || model_state.options.trace_query) {
    for (const auto& [memory, parameter, is_writable] : memory_arguments) {
      original_contents.push_back(memory->storage->bytes.CopySlice(memory->offset, memory->size));
    }
  }
  launch.float_rules = model_state.requirements.GetDevice().float_rules;

  launch.max_operation_count =
      model_state.options.max_work - model_state.total_work - model_state.statement_work;
  const auto restore_memory = [&] {
    for (size_t i = 0; i < memory_arguments.size(); ++i) {
      const MemoryObject& memory = *memory_arguments[i].memory;
      memory.storage->bytes.CopyBytes(memory.offset, original_contents[i], 0, memory.size);
    }
  };
  const bool has_spirv_struct =
      launch.is_from_spirv && HasStructParameter(launch.program->kernels[launch.kernel_index]);
  absl::Status status;
  if (!model_state.options.leniencies.empty()) {
    InterpretLenientLaunch(model_state, launch, memory_arguments, has_spirv_struct);
  } else {
    status = model_state.options.use_rollback
                 ? InterpretGeneratedLaunch(model_state, launch, restore_memory)
                 : InterpretWithLeniencies(model_state, launch, {});
  }
  model_state.features.AddFeatures(model_state.launch_report.features);
  if (status.ok()) status = model_state.ChargeBudget(0, model_state.launch_report.operation_count);
  if (status.ok()) status = model_state.RejectIfKnownBug();
  if (!status.ok()) {
    if (model_state.options.use_rollback) restore_memory();
    return status;
  }
  for (size_t i = 0; i < memory_arguments.size(); ++i) {
    const MemoryObject& memory = *memory_arguments[i].memory;
    const std::optional<ValueType>& type = memory_arguments[i].parameter->type;
    model_state.RecordWrite(
        *memory.storage, StridedRegion::MakeContiguousRegion(memory.offset, memory.size),
        type && !memory.image ? type->scalar : Scalar::kUchar,
        model_state.options.trace_query ? FindChangedBytes(original_contents[i], memory)
                                        : std::vector<bool>());
  }
  model_state.plan.applicable_leniencies |= model_state.launch_report.applicable_leniencies;
  if (has_spirv_struct)
    model_state.plan.applicable_leniencies.AddLeniency(Leniency::kSpirvStructArgument);
  return status;
}

}  // namespace

absl::Status ApplyCommand(ModelState& model_state, const DeclareProgram& command) {
  const int version = GetLanguageVersion(command.standard);
  RETURN_IF_ERROR(model_state.CheckNameUnused(command.name));
  RETURN_IF_ERROR(model_state.requirements.RequireCVersion(version));
  RETURN_IF_ERROR(clc::AddBuildRequirements(*command.source, version, model_state.requirements));
  if (IsOfflineBuild(command.build_method))
    RETURN_IF_ERROR(model_state.requirements.RequireFeature(&Capabilities::has_spirv, "SPIR-V"));
  if (NeedsLinker(command.build_method))
    RETURN_IF_ERROR(model_state.requirements.RequireFeature(&Capabilities::has_linker, "a linker"));
  // A compiler bug's predicate must match the features of a single kernel, unless it includes the
  // feature `several kernels`.
  const FeatureSet option_features = model_state.features;
  if (model_state.matcher.HasFinalPatternFor(model_state.command_name)) {
    for (const clc::Kernel& kernel : command.source->kernels)
      model_state.features.AddFeatures(kernel.features);
    if (command.source->kernels.size() > 1) model_state.features.AddFeature("several kernels"_name);
    if (model_state.matcher.FindCompletedPredicate(model_state.command_name, model_state.features,
                                                   "several kernels"_name))
      return model_state.RejectIfKnownBug();
    model_state.features = option_features;
    for (const clc::Kernel& kernel : command.source->kernels) {
      model_state.features.AddFeatures(kernel.features);
      RETURN_IF_ERROR(model_state.RejectIfKnownBug());
      model_state.features = option_features;
    }
  }
  RETURN_IF_ERROR(model_state.ValidateCall("Building Program Executables"));
  if (!model_state.options.use_rollback)
    model_state.features.AddFeatures(clc::CollectProgramFeatures(*command.source));
  uint64_t fingerprint = std::hash<std::string>()(command.source->text);
  for (const Feature option : model_state.inherited_features) {
    fingerprint = MixSeed(fingerprint + option.key.GetFingerprint(), option.value.GetFingerprint());
  }
  model_state.DeclareObject(command.name, ProgramObject{command.source, version < 200,
                                                        command.build_method, fingerprint});
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const DeclareKernel& command) {
  RETURN_IF_ERROR(model_state.CheckNameUnused(command.name));
  ASSIGN_OR_RETURN(const TypedObject<ProgramObject> program,
                   model_state.FindObject<ProgramObject>(command.program));
  const std::vector<clc::Kernel>& functions = program->source->kernels;
  const auto function = std::ranges::find(functions, command.function, &clc::Kernel::name);
  model_state.validator.AcceptVariant(CallVariant::kNullErrorCode);
  model_state.validator.AcceptVariant(CallVariant::kCreateAllKernels);
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullObject,
                                              {CL_INVALID_PROGRAM});
  model_state.validator.AddErrorIf(function == functions.end(), CL_INVALID_KERNEL_NAME,
                                   ErrorCondition::kUnknownKernelName);
  if (function != functions.end()) {
    RETURN_IF_ERROR(RequireArgumentCounts(model_state.requirements, *function));
    model_state.features.AddFeatures(function->features);
  }
  RETURN_IF_ERROR(model_state.ValidateCall("Creating Kernel Objects"));
  KernelObject kernel{*program, static_cast<size_t>(function - functions.begin())};
  kernel.arguments.resize(function->parameters.size());
  kernel.fingerprint = MixSeed(program->fingerprint, kernel.function_index);
  model_state.inherited_features.AddFeatures(program.object->features);
  model_state.inherited_features.AddFeatures(function->features);
  model_state.DeclareObject(command.name, std::move(kernel));
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const CloneKernel& command) {
  RETURN_IF_ERROR(model_state.CheckNameUnused(command.name));
  RETURN_IF_ERROR(model_state.requirements.RequireVersion(210));
  ASSIGN_OR_RETURN(const TypedObject<KernelObject> kernel,
                   model_state.FindObject<KernelObject>(command.kernel));
  RETURN_IF_ERROR(CheckKernelThreadSafety(model_state, *kernel, true));
  RETURN_IF_ERROR(CheckArgumentsNotReleased(*kernel));
  for (const BoundArgument& argument : kernel->arguments) {
    if (std::holds_alternative<NullArgument>(argument))
      model_state.features.AddFeature("argument"_name, "null"_name);
  }
  model_state.validator.AcceptVariant(CallVariant::kNullErrorCode);
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullObject,
                                              {CL_INVALID_KERNEL});
  RETURN_IF_ERROR(model_state.ValidateCall("Copying Kernel Objects"));
  RecordKernelUse(model_state, *kernel, true);
  model_state.inherited_features.AddFeatures(kernel.object->features);
  model_state.DeclareObject(command.name, KernelObject{kernel->program, kernel->function_index,
                                                       kernel->arguments, kernel->fingerprint});
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const SetArguments& command) {
  ASSIGN_OR_RETURN(const TypedObject<KernelObject> kernel,
                   model_state.FindObject<KernelObject>(command.kernel));
  if (command.arguments.empty() ||
      (model_state.validator.HasInvalidArgument() && command.arguments.size() > 1)) {
    return absl::InvalidArgumentError(
        std::format("set: got {} arguments; expected at least 1, and exactly 1 with invalid=",
                    command.arguments.size()));
  }
  RETURN_IF_ERROR(CheckKernelThreadSafety(model_state, *kernel, true));
  ArgumentTransaction transaction(*kernel);
  RETURN_IF_ERROR(transaction.SetKernelArguments(model_state, command.arguments));
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullObject,
                                              {CL_INVALID_KERNEL});
  // Even a call that returns an error is not thread-safe.
  RecordKernelUse(model_state, *kernel, true);
  RETURN_IF_ERROR(model_state.ValidateCall(kKernelArgumentsSection));
  transaction.CommitArguments();
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const Launch& command) {
  ASSIGN_OR_RETURN(const TypedObject<KernelObject> kernel,
                   model_state.FindObject<KernelObject>(command.kernel));
  const bool is_mutation = !command.arguments.empty();
  if (is_mutation && model_state.validator.HasInvalidArgument()) {
    return absl::InvalidArgumentError(std::format(
        "launch: got {} arguments; expected 0 with invalid=", command.arguments.size()));
  }
  RETURN_IF_ERROR(CheckKernelThreadSafety(model_state, *kernel, is_mutation));
  ArgumentTransaction transaction(*kernel);
  RETURN_IF_ERROR(transaction.SetKernelArguments(model_state, command.arguments));
  RETURN_IF_ERROR(CheckArgumentsNotReleased(*kernel));

  KernelArguments arguments;
  MemoryArguments memory_arguments;
  SnapshotArguments(model_state, *kernel, arguments, memory_arguments);
  RETURN_IF_ERROR(CheckAliases(model_state, memory_arguments));
  KernelLaunch launch{kernel->program.source.get(), kernel->function_index, arguments};
  launch.is_from_spirv = IsOfflineBuild(kernel->program.build_method);
  RETURN_IF_ERROR(SetLaunchRange(model_state, command, *kernel, launch));
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullObject,
                                              {CL_INVALID_KERNEL});
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kZeroDimensions,
                                              {CL_INVALID_WORK_DIMENSION});
  if (model_state.validator.HasInvalidArgument() && launch.local_size) {
    // The model does not know the kernel's maximum work-group size.
    model_state.validator.AddAlternativeError(CL_INVALID_WORK_GROUP_SIZE);
  }
  const bool is_empty_launch = model_state.validator.AcceptVariant(CallVariant::kEmptyRange);
  if (is_empty_launch) RETURN_IF_ERROR(model_state.requirements.RequireVersion(210));

  Submission submission(model_state, command);
  for (const MemoryArgument& argument : memory_arguments)
    submission.AddAccess(*argument.memory, argument.is_writable);
  RETURN_IF_ERROR(submission.ValidateCommand(kExecutingKernelsSection));
  if (!is_empty_launch) RETURN_IF_ERROR(InterpretLaunch(model_state, launch, memory_arguments));
  submission.CommitCommand();
  transaction.CommitArguments();
  RecordKernelUse(model_state, *kernel, is_mutation);
  return absl::OkStatus();
}

}  // namespace clobber
