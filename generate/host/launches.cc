// Kernel objects, their arguments and their launches.
#include <algorithm>

#include "generate/host/actions.h"
#include "generate/host/argument_binder.h"

namespace clobber {
namespace {

constexpr size_t kTypicalParameterCount = 8;
constexpr uint64_t kLargeLaunchSize = 1 << 17;  // work-items

using OptionalKernel = std::optional<TypedObject<KernelObject>>;

OptionalKernel CreateKernelObject(CommandEmitter& emitter) {
  const auto program = emitter.library.PickOrCreateProgram(emitter.builder, emitter.random);
  if (!program) return std::nullopt;
  // The cost of a launch is roughly proportional to the parameter count of its kernel.
  const std::vector<clc::Kernel>& functions = (*program)->source->kernels;
  const clc::Kernel* function = &emitter.random.PickElement(functions);
  while (emitter.random.DrawBelow(function->parameters.size()) >= kTypicalParameterCount)
    function = &emitter.random.PickElement(functions);
  const Name name = emitter.builder.AllocateName('k');
  if (!emitter.AddCommand(DeclareKernel{name, program->object->name, function->name}))
    return std::nullopt;
  return emitter.builder.GetObject<KernelObject>(name);
}

OptionalKernel PickOrCreateKernel(CommandEmitter& emitter) {
  const OptionalKernel kernel = emitter.builder.PickObject<KernelObject>(
      emitter.random, [&emitter](const KernelObject& candidate) {
        return emitter.random.DrawBelow(candidate.arguments.size()) < kTypicalParameterCount &&
               emitter.library.FindKernelSpecs(candidate.program);
      });
  return kernel ? kernel : CreateKernelObject(emitter);
}

const KernelSpec& GetKernelSpec(const CommandEmitter& emitter, const KernelObject& kernel) {
  return (*emitter.library.FindKernelSpecs(kernel.program))[kernel.function_index];
}

LaunchGeometry DrawLaunchGeometry(CommandEmitter& emitter, const KernelSpec& kernel_spec,
                                  bool is_large) {
  LaunchGeometry geometry{.has_offset =
                              kernel_spec.has_offset_support && !emitter.random.DrawOneIn(3)};
  const bool has_local_size = kernel_spec.needs_local_size || !emitter.random.DrawOneIn(4);
  uint64_t max_group_size = std::min<uint64_t>(emitter.GetCapabilities()[Limit::kWorkGroupSize],
                                               is_large                      ? 1024
                                               : emitter.random.DrawOneIn(4) ? 64
                                                                             : 16);
  if (kernel_spec.needs_distinct_texels) max_group_size = emitter.random.PickElement({1, 1, 4, 16});
  for (int axis = 0; axis < kernel_spec.dimension_count; ++axis) {
    max_group_size /= (has_local_size ? geometry.local_size : geometry.global_size)[axis] =
        emitter.random.DrawBoundaryBiased(1, max_group_size);
  }
  return geometry;
}

void ChooseNdRange(CommandEmitter& emitter, const KernelSpec& kernel_spec, Launch& launch) {
  const bool is_large = !kernel_spec.needs_distinct_texels &&
                        emitter.random.DrawWithPercent(emitter.swarm_config.large_object_percent) &&
                        emitter.random.DrawOneIn(24);
  LaunchGeometry geometry = DrawLaunchGeometry(emitter, kernel_spec, is_large);
  if (!emitter.builder.IsWithinBudget(launch.kernel, geometry))
    geometry = emitter.random.PickElement(emitter.builder.GetCompiledGeometries(launch.kernel));
  launch.local_size = geometry.local_size;
  launch.global_size = geometry.global_size;
  uint64_t max_group_count =
      geometry.local_size[0] * ReplaceZerosWithOnes(geometry.local_size)[1] < 4 ? 12 : 3;
  if (is_large)
    max_group_count =
        kLargeLaunchSize /
        StridedRegion{.extent = ReplaceZerosWithOnes(geometry.local_size)}.GetByteCount();
  for (int axis = 0; axis < 3 && geometry.local_size[axis] != 0; ++axis) {
    const uint64_t group_count = emitter.random.DrawBoundaryBiased(1, max_group_count);
    max_group_count /= group_count;
    launch.global_size[axis] = group_count * geometry.local_size[axis];
  }
  if (!geometry.has_offset) return;
  for (int axis = 0; axis < GetDimensionCount(launch); ++axis) {
    launch.global_offset[axis] = emitter.random.DrawBoundaryBiased(
        axis == 0, emitter.random.DrawOneIn(8) ? uint64_t{1} << 40 : 100);
  }
}

}  // namespace

void AddKernel(CommandEmitter& emitter) { CreateKernelObject(emitter); }

void AddKernelClone(CommandEmitter& emitter) {
  if (const OptionalKernel kernel = PickOrCreateKernel(emitter))
    emitter.AddCommand(CloneKernel{emitter.builder.AllocateName('k'), kernel->object->name});
}

void AddSetArguments(CommandEmitter& emitter) {
  const OptionalKernel kernel = PickOrCreateKernel(emitter);
  if (!kernel) return;
  Launch launch{.kernel = kernel->object->name};
  ChooseNdRange(emitter, GetKernelSpec(emitter, **kernel), launch);
  const Arguments arguments =
      ArgumentBinder(emitter, **kernel, GetKernelSpec(emitter, **kernel), launch)
          .DrawArgumentSubset();
  if (!arguments.empty()) emitter.AddCommand(SetArguments{launch.kernel, arguments});
}

void AddLaunch(CommandEmitter& emitter) {
  const OptionalKernel kernel = PickOrCreateKernel(emitter);
  if (!kernel) return;
  Launch launch{.kernel = kernel->object->name};
  ChooseNdRange(emitter, GetKernelSpec(emitter, **kernel), launch);
  std::optional<Arguments> arguments =
      ArgumentBinder(emitter, **kernel, GetKernelSpec(emitter, **kernel), launch)
          .DrawLaunchArguments();
  if (!arguments) return;
  // An invalid launch sets no arguments, so a separate statement must set them first.
  if (emitter.swarm_config.invalid_call_percent > 0 && !arguments->empty() &&
      emitter.random.DrawOneIn(2)) {
    emitter.AddCommand(SetArguments{launch.kernel, *std::move(arguments)});
  } else {
    launch.arguments = *std::move(arguments);
  }
  emitter.EnqueueCommand(std::move(launch));
}

}  // namespace clobber
