#include "generate/kernel/launch.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "generate/data.h"
#include "scenario/layout.h"

namespace clobber::kernels {
namespace {

uint64_t GetWorkItemCount(const Size3& size) {
  return StridedRegion{.extent = ReplaceZerosWithOnes(size)}.GetByteCount();
}

Data DrawRangeData(Scalar type, ValueRange range, Random& random) {
  if (IsFloat(type)) return DrawFloatRangeData(type, range.low, range.high, random);
  return Data::MakeRange(type, DrawSeed(random), range.low, range.high);
}

Data DrawData(const InputSpec& input, size_t element_count, bool use_small_values, Random& random) {
  const Scalar type = input.scalar;
  const ValueRange range = input.range & ValueRange::GetTypeRange(type);
  const ValueRange small_range =
      range & (use_small_values ? ValueRange{1, 9}
                                : random.PickElement<ValueRange>({{-4, 4}, {-100, 100}}));
  if (!small_range.empty() && (use_small_values || random.DrawOneIn(4)))
    return DrawRangeData(type, small_range, random);
  if (type == Scalar::kHalf || (element_count > 1 && !random.DrawOneIn(4))) {
    return range.CoversType(type) ? Data::MakeEdgeValues(type, DrawSeed(random))
                                  : DrawRangeData(type, range, random);
  }
  // Value lists of different prime lengths produce every combination of their values.
  std::vector<uint64_t> values(
      std::min<size_t>(element_count, random.PickElement({3, 5, 7, 11, 13})));
  for (uint64_t& value : values) value = DrawNumber(type, range, random);
  return Data::MakeLiteral(type, values);
}

// Returns the data that `parameter` points to, or its value.
Data DrawParameterData(const clc::Parameter& parameter, const InputSpec& input, size_t size,
                       bool use_small_values, Random& random) {
  if (input.is_output) return {};
  if (parameter.type)
    return DrawData(input, size / GetSize(input.scalar), use_small_values, random);
  // Bytes in [1, 63] form finite, normal numbers in members of any type.
  if (use_small_values) return Data::MakeRange(Scalar::kUchar, DrawSeed(random), 1, 63);
  return Data::MakeRandom(DrawSeed(random));
}

std::optional<DeclareImage> DrawImageDeclaration(const clc::Parameter& parameter,
                                                 const InputSpec& input, uint64_t work_item_count,
                                                 const Capabilities& capabilities, Random& random) {
  std::optional<FormatUsage> selected_format;
  uint64_t match_count = 0;
  for (const FormatUsage& format_usage : capabilities.formats) {
    if (format_usage.type == parameter.image_type && format_usage.access == parameter.access &&
        GetColorType(format_usage.format.type) == input.scalar &&
        format_usage.format.order < ChannelOrder::kDepth && random.DrawOneIn(++match_count)) {
      selected_format = format_usage;
    }
  }
  if (!selected_format) return std::nullopt;
  constexpr uint64_t kRowTexelCount = kMinImageExtent * kMinImageExtent;
  if (!input.is_output) work_item_count = random.DrawBetween(1, 8) * kRowTexelCount;
  const uint64_t row_count =
      std::max<uint64_t>((work_item_count + kRowTexelCount - 1) / kRowTexelCount, kMinImageExtent);
  const Size3 sizes[] = {{row_count * kRowTexelCount},
                         {kRowTexelCount, row_count},
                         {kMinImageExtent, kMinImageExtent, row_count}};
  DeclareImage image;
  image.access = parameter.access;
  image.type = selected_format->type;
  image.order = selected_format->format.order;
  image.channel_type = selected_format->format.type;
  image.size = sizes[GetAxisCount(image.type) - 1];
  if (input.is_output) return image;
  // Filtering infinities and NaNs is undefined.
  image.data = image.channel_type == ChannelType::kFloat
                   ? DrawRangeData(Scalar::kFloat, {-9, 9}, random)
               : image.channel_type == ChannelType::kHalfFloat
                   ? DrawRangeData(Scalar::kHalf, {-9, 9}, random)
                   : Data::MakeRandom(DrawSeed(random));
  return image;
}

template <class Declaration>
std::optional<Argument> DeclareArgumentObject(ScenarioBuilder& builder, char prefix,
                                              Declaration declaration) {
  const Name name = declaration.name = builder.AllocateName(prefix);
  if (!builder.AddStatement(std::move(declaration))) return std::nullopt;
  return Argument{.value = name};
}

std::optional<Argument> DrawArgument(ScenarioBuilder& builder, const clc::Parameter& parameter,
                                     const InputSpec& input, uint64_t work_item_count,
                                     bool use_small_values, Random& random) {
  using enum clc::Parameter::Kind;
  const uint64_t size =
      parameter.size * (work_item_count * input.elements_per_work_item + input.extra_element_count);
  switch (parameter.kind) {
    case kValue:
      return Argument{
          .value = DrawParameterData(parameter, input, parameter.size, use_small_values, random)};
    case kLocal:
      return Argument{.value = LocalArgument{size}};
    case kSampler: {
      const auto [is_normalized, addressing, filter] = input.sampling;
      return DeclareArgumentObject(builder, 's',
                                   DeclareSampler{{}, is_normalized, addressing, filter});
    }
    case kImage: {
      const auto image = DrawImageDeclaration(parameter, input, work_item_count,
                                              builder.GetDevice().capabilities, random);
      return image ? DeclareArgumentObject(builder, 'm', *image) : std::nullopt;
    }
    default:
      return DeclareArgumentObject(
          builder, 'b',
          DeclareBuffer{
              .size = size,
              .data = DrawParameterData(parameter, input, size, use_small_values, random)});
  }
}

void DrawNdRange(const GeometryConstraints& geometry, Size3 local_size, bool needs_uniform_groups,
                 Random& random, Launch& launch) {
  launch.local_size = launch.global_size = local_size;
  // Dozens of work-items cover most pairs of edge values.
  uint64_t max_group_count = geometry.is_expensive ? 1
                                                   : random.PickElement({128, 256, kMaxWorkItems}) /
                                                         GetWorkItemCount(local_size);
  for (int axis = 0; axis < geometry.dimension_count; ++axis) {
    const uint64_t group_count = random.DrawBetween(std::min<uint64_t>(max_group_count, 2),
                                                    std::min<uint64_t>(max_group_count, 8));
    max_group_count /= group_count;
    launch.global_size[axis] *= group_count;
    if (!needs_uniform_groups && random.DrawOneIn(4))
      launch.global_size[axis] -= random.DrawBelow(local_size[axis]);
    if (geometry.offset_kind == OffsetKind::kNone) continue;
    launch.global_offset[axis] = random.DrawBoundaryBiased(1, kMaxSmallOffset);
    if (geometry.offset_kind == OffsetKind::kHuge && (axis == 0 || random.DrawOneIn(2))) {
      launch.global_offset[axis] =
          (uint64_t{1} << random.PickElement({31, 32, 32, 33, 48, 62})) - random.DrawBelow(99);
    }
  }
}

}  // namespace

bool AddLaunch(ScenarioBuilder& builder, Name kernel, const KernelSource& source,
               LaunchParameters launch_parameters) {
  Random random(launch_parameters.seed);
  const TypedObject<KernelObject> object = builder.GetObject<KernelObject>(kernel);
  const clc::Kernel& function = object->GetFunction();
  const GeometryConstraints& geometry = source.geometry;
  const Capabilities& capabilities = builder.GetDevice().capabilities;
  const bool needs_uniform_groups = object->program.needs_uniform_groups ||
                                    !capabilities[Limit::kNonUniformGroups] ||
                                    function.required_local_size;
  Launch launch;
  launch.kernel = kernel;
  DrawNdRange(geometry, geometry.local_size, needs_uniform_groups, random, launch);
  if (launch_parameters.max_new_group_size != 0 && !function.required_local_size &&
      !geometry.is_expensive) {
    Launch alternative_launch = launch;
    DrawNdRange(geometry,
                DrawLocalSize(geometry.dimension_count, launch_parameters.max_new_group_size,
                              capabilities, random),
                needs_uniform_groups, random, alternative_launch);
    if (!geometry.needs_local_size && random.DrawOneIn(2)) alternative_launch.local_size = {};
    const CompileBudget* compile_budget = builder.GetOptions().compile_budget;
    if (!compile_budget ||
        compile_budget->IsWithinBudget(object->fingerprint,
                                       LaunchGeometry::CreateFromLaunch(alternative_launch)))
      launch = alternative_launch;
  }
  for (uint32_t parameter_index = 0; parameter_index < source.inputs.size(); ++parameter_index) {
    std::optional<Argument> argument = DrawArgument(
        builder, function.parameters[parameter_index], source.inputs[parameter_index],
        GetWorkItemCount(launch.global_size), launch_parameters.use_small_values, random);
    if (!argument) return false;
    argument->index = parameter_index;
    launch.arguments.push_back(*std::move(argument));
  }
  return builder.AddStatement(std::move(launch));
}

}  // namespace clobber::kernels
