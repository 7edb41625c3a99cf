#include "generate/host/objects.h"

#include <algorithm>

#include "generate/data.h"
#include "generate/host/actions.h"
#include "reference/host/limits.h"

namespace clobber {
namespace {

MemoryFlags DrawMemoryFlags(CommandEmitter& emitter, KernelAccess kernel_access) {
  MemoryFlags flags;
  if (emitter.random.DrawWithPercent(emitter.swarm_config.access_flag_percent))
    flags.access = kernel_access.value_or(emitter.random.DrawEnumerator<Access>());
  if (emitter.random.DrawWithPercent(emitter.swarm_config.access_flag_percent / 2))
    flags.host_access = emitter.random.DrawEnumerator<HostAccess>();
  return flags;
}

MemoryBacking DrawBacking(CommandEmitter& emitter, bool is_svm_allowed) {
  using enum MemoryBacking;
  const int svm_percent = emitter.swarm_config.svm_percent;
  if (is_svm_allowed && svm_percent > 0 && emitter.random.DrawWithPercent(svm_percent)) return kSvm;
  if (!emitter.random.DrawWithPercent(emitter.swarm_config.backing_percent))
    return kCopyHostPointer;
  return emitter.random.PickElement(
      {kUseHostPointer, kUseHostPointer, kAllocCopy, kNone, kAlloc, is_svm_allowed ? kSvm : kNone});
}

template <class CommandType>
OptionalMemory DeclareMemoryObject(CommandEmitter& emitter, CommandType command) {
  const Name name = command.name;
  if (!emitter.AddCommand(std::move(command))) return std::nullopt;
  return emitter.builder.GetObject<MemoryObject>(name);
}

// Usually enqueues a write of `data` to `memory`, which was created without initial data.
template <class WriteCommand>
void InitializeMemory(CommandEmitter& emitter, Name WriteCommand::* name_member,
                      const OptionalMemory& memory, const Data& data) {
  if (!memory || emitter.random.DrawOneIn(8)) return;
  WriteCommand write_command;
  write_command.*name_member = memory->object->name;
  write_command.data = data;
  emitter.EnqueueCommand(std::move(write_command));
}

OptionalMemory CreateRootBuffer(CommandEmitter& emitter, uint64_t size, const Data& data,
                                KernelAccess kernel_access, bool is_svm_allowed) {
  DeclareBuffer buffer{
      DrawMemoryFlags(emitter, kernel_access), emitter.builder.AllocateName('b'), size,
      DrawBacking(emitter, is_svm_allowed && emitter.GetCapabilities().has_coarse_svm), data};
  if (HasInitialData(buffer.backing)) return DeclareMemoryObject(emitter, std::move(buffer));
  buffer.data = {};
  buffer.host_access = HostAccess::kReadWrite;
  OptionalMemory memory = DeclareMemoryObject(emitter, std::move(buffer));
  InitializeMemory<Write>(emitter, &Write::buffer, memory, data);
  return memory;
}

OptionalMemory CreateSubBuffer(CommandEmitter& emitter, const OptionalMemory& parent, uint64_t size,
                               KernelAccess kernel_access) {
  if (!parent) return std::nullopt;
  const uint64_t alignment = std::max<uint64_t>(emitter.GetCapabilities().sub_buffer_alignment, 64);
  const uint64_t offset =
      alignment * emitter.random.DrawBoundaryBiased(0, ((*parent)->size - size) / alignment);
  return DeclareMemoryObject(emitter, DeclareSubBuffer{DrawMemoryFlags(emitter, kernel_access),
                                                       emitter.builder.AllocateName('b'),
                                                       parent->object->name, offset, size});
}

OptionalMemory CreateSubBufferWithParent(CommandEmitter& emitter, uint64_t size, const Data& data,
                                         KernelAccess kernel_access) {
  const uint64_t extra_size =
      emitter.random.DrawBoundaryBiased(0, 4 * emitter.GetCapabilities().sub_buffer_alignment);
  return CreateSubBuffer(emitter,
                         CreateRootBuffer(emitter, size + extra_size, data, kernel_access, false),
                         size, kernel_access);
}

// With too few objects, all commands form one dependency chain and overwrite each other's results.
bool NeedsNewObject(CommandEmitter& emitter) {
  return emitter.random.DrawOneIn(2 + emitter.builder.GetStatements().size() / 2);
}

uint64_t DrawBufferSize(CommandEmitter& emitter) {
  if (emitter.random.DrawWithPercent(emitter.swarm_config.large_object_percent))
    return emitter.random.DrawBoundaryBiased(4096,
                                             emitter.random.DrawOneIn(16) ? 5 << 20 : 300 << 10);
  return emitter.random.DrawOneIn(4) ? emitter.random.DrawBoundaryBiased(1, 256)
                                     : emitter.random.DrawBetween(256, 1536);
}

Size3 DrawImageSize(CommandEmitter& emitter, ImageType type, uint64_t texel_size) {
  const int axis_count = GetAxisCount(type);
  Size3 size{};
  for (int axis = 0; axis < axis_count; ++axis)
    size[axis] = emitter.random.DrawBoundaryBiased(1, axis_count == 1   ? 70
                                                      : axis_count == 2 ? 18
                                                                        : 7);
  if (!emitter.random.DrawWithPercent(emitter.swarm_config.large_object_percent)) return size;
  if (axis_count > 1 && emitter.random.DrawOneIn(3)) {
    for (int axis = 0; axis < axis_count; ++axis)
      size[axis] = emitter.random.DrawBoundaryBiased(8, axis_count == 2 ? 260 : 40);
    return size;
  }
  const int long_axis = static_cast<int>(emitter.random.DrawBelow(axis_count));
  uint64_t byte_count = texel_size;
  for (int axis = 0; axis < axis_count; ++axis) {
    if (axis != long_axis) byte_count *= size[axis] = emitter.random.DrawBetween(1, 2);
  }
  size[long_axis] = emitter.random.DrawBoundaryBiased(
      32, std::min(emitter.GetCapabilities()[GetImageSizeLimit(type, long_axis)],
                   emitter.builder.GetOptions().max_bytes / 8 / byte_count));
  return size;
}

void SetBufferBacking(CommandEmitter& emitter, DeclareImage& image, KernelAccess kernel_access) {
  if (image.type == ImageType::k2d) {
    const uint64_t pitch_alignment =
        std::max<uint64_t>(emitter.GetCapabilities().image_pitch_alignment, 1);
    const uint64_t row_texel_count =
        ((image.size[0] + pitch_alignment - 1) / pitch_alignment + emitter.random.DrawBelow(2)) *
        pitch_alignment;
    if (row_texel_count != image.size[0])
      image.row_pitch = row_texel_count * GetTexelSize(image.GetFormat());
  }
  const uint64_t size =
      MakeStorageRegion(image).GetPaddedEndOffset() + emitter.random.PickElement({0, 0, 1, 64});
  const Data data = DrawTexelData(image.GetFormat(), emitter.random);
  const OptionalMemory buffer =
      emitter.random.DrawOneIn(4)   ? PickOrCreateBuffer(emitter, size, kernel_access)
      : emitter.random.DrawOneIn(3) ? CreateSubBufferWithParent(emitter, size, data, kernel_access)
                                    : CreateRootBuffer(emitter, size, data, kernel_access, false);
  if (buffer) image.buffer = buffer->object->name;
}

void SetHostBacking(CommandEmitter& emitter, DeclareImage& image) {
  image.backing = DrawBacking(emitter, false);
  if (!HasInitialData(image.backing)) {
    image.host_access = HostAccess::kReadWrite;
    return;
  }
  image.data = DrawTexelData(image.GetFormat(), emitter.random);
  const uint64_t row_size =
      (image.size[0] + DrawPadding(emitter.random, 3)) * GetTexelSize(image.GetFormat());
  if (emitter.random.DrawOneIn(3)) image.row_pitch = row_size;
  if ((IsImageArray(image.type) || image.type == ImageType::k3d) && emitter.random.DrawOneIn(3)) {
    const uint64_t row_count = image.type == ImageType::k1dArray ? 1 : image.size[1];
    image.slice_pitch =
        (image.row_pitch ? row_size : image.size[0] * GetTexelSize(image.GetFormat())) *
        (row_count + emitter.random.DrawBelow(3));
  }
}

}  // namespace

OptionalMemory CreateBuffer(CommandEmitter& emitter, uint64_t size, const Data& data,
                            KernelAccess kernel_access) {
  return emitter.random.DrawWithPercent(emitter.swarm_config.view_percent)
             ? CreateSubBufferWithParent(emitter, size, data, kernel_access)
             : CreateRootBuffer(emitter, size, data, kernel_access, true);
}

OptionalMemory PickOrCreateBuffer(CommandEmitter& emitter, uint64_t size,
                                  KernelAccess kernel_access) {
  const OptionalMemory existing_object =
      NeedsNewObject(emitter)
          ? OptionalMemory()
          : emitter.builder.PickObject<MemoryObject>(
                emitter.random, [&](const MemoryObject& candidate) {
                  return !candidate.image && candidate.size >= size &&
                         IsAccessPermitted(candidate.flags.access, kernel_access) &&
                         (candidate.storage->mappings.empty() || emitter.random.DrawOneIn(4));
                });
  return existing_object ? existing_object
                         : CreateBuffer(emitter, std::max(size, DrawBufferSize(emitter)),
                                        DrawTransferData(emitter.random), kernel_access);
}

void AddBuffer(CommandEmitter& emitter) {
  const auto is_root = [](const MemoryObject& candidate) {
    return !candidate.image && !candidate.parent && !candidate.IsSvmAllocation();
  };
  const OptionalMemory parent =
      emitter.random.DrawWithPercent(emitter.swarm_config.view_percent)
          ? emitter.builder.PickObject<MemoryObject>(emitter.random, is_root)
          : OptionalMemory();
  if (parent) {
    CreateSubBuffer(emitter, parent, emitter.random.DrawBoundaryBiased(1, (*parent)->size), {});
  } else {
    CreateBuffer(emitter, DrawBufferSize(emitter), DrawTransferData(emitter.random));
  }
}

bool ImageConstraints::MatchesImage(ImageType image_type, ImageFormat image_format,
                                    Access access_flag) const {
  const bool is_depth = image_format.order == ChannelOrder::kDepth;
  return image_type == type.value_or(image_type) && image_format == format.value_or(image_format) &&
         (!color_type || GetColorType(image_format.type) == *color_type) &&
         is_depth == is_depth_image.value_or(is_depth) &&
         IsAccessPermitted(access_flag, kernel_access);
}

OptionalMemory CreateImage(CommandEmitter& emitter, const ImageConstraints& constraints) {
  const std::vector<FormatUsage>& formats = emitter.GetCapabilities().formats;
  if (formats.empty()) return std::nullopt;
  const bool has_access_flag =
      emitter.random.DrawWithPercent(emitter.swarm_config.access_flag_percent);
  const FormatUsage* selected_format = nullptr;
  for (int attempt_count = 0; attempt_count < 2000 && !selected_format; ++attempt_count) {
    const FormatUsage& candidate = emitter.random.PickElement(formats);
    // Some formats support only one access mode.
    const bool is_access_allowed =
        has_access_flag || candidate.access == Access::kReadWrite || emitter.random.DrawOneIn(16);
    if (is_access_allowed &&
        constraints.MatchesImage(candidate.type, candidate.format, candidate.access) &&
        (candidate.is_kernel_read_write || constraints.kernel_access != Access::kReadWrite)) {
      selected_format = &candidate;
    }
  }
  if (!selected_format) return std::nullopt;
  DeclareImage image{DrawMemoryFlags(emitter, {}), emitter.builder.AllocateName('i'),
                     selected_format->type, selected_format->format.order,
                     selected_format->format.type};
  image.access = selected_format->access;
  image.size = DrawImageSize(emitter, image.type, GetTexelSize(image.GetFormat()));
  while (StridedRegion{.extent = ReplaceZerosWithOnes(image.size)}.GetByteCount() <
         constraints.min_texel_count) {
    image.size[emitter.random.DrawBelow(GetAxisCount(image.type))] +=
        emitter.random.DrawBetween(1, 4);
  }
  if (image.type == ImageType::k1dBuffer ||
      (image.type == ImageType::k2d &&
       emitter.random.DrawWithPercent(emitter.swarm_config.view_percent) &&
       emitter.GetCapabilities().HasExtension("cl_khr_image2d_from_buffer"_name))) {
    SetBufferBacking(emitter, image, image.access);
  } else {
    SetHostBacking(emitter, image);
  }
  const bool is_uninitialized = !HasInitialData(image.backing);
  OptionalMemory memory = DeclareMemoryObject(emitter, std::move(image));
  if (is_uninitialized)
    InitializeMemory<WriteImage>(emitter, &WriteImage::image, memory,
                                 DrawTexelData(selected_format->format, emitter.random));
  return memory;
}

OptionalMemory PickOrCreateImage(CommandEmitter& emitter, const ImageConstraints& constraints) {
  const OptionalMemory existing_object =
      NeedsNewObject(emitter)
          ? OptionalMemory()
          : emitter.builder.PickObject<MemoryObject>(
                emitter.random, [&](const MemoryObject& candidate) {
                  return candidate.image &&
                         constraints.MatchesImage(candidate.image->type,
                                                  candidate.image->GetFormat(),
                                                  candidate.flags.access) &&
                         candidate.texel_box.GetByteCount() >=
                             constraints.min_texel_count *
                                 GetTexelSize(candidate.image->GetFormat()) &&
                         (candidate.storage->mappings.empty() || emitter.random.DrawOneIn(4));
                });
  return existing_object ? existing_object : CreateImage(emitter, constraints);
}

void AddImage(CommandEmitter& emitter) { CreateImage(emitter, {}); }

uint64_t DrawPadding(Random& random, uint64_t typical_max) {
  return random.DrawOneIn(16) ? random.DrawBoundaryBiased(typical_max, 300)
                              : random.DrawBetween(0, typical_max);
}

Data DrawTexelData(ImageFormat format, Random& random) {
  if (format.type != ChannelType::kFloat && format.type != ChannelType::kHalfFloat)
    return DrawTransferData(random);
  // Filtering is undefined for non-finite values.
  const Scalar type = format.type == ChannelType::kFloat ? Scalar::kFloat : Scalar::kHalf;
  return random.DrawOneIn(4) ? Data::MakeEdgeValues(type, DrawSeed(random))
                             : DrawFloatRangeData(type, -2, 2, random);
}

Data DrawColorData(Scalar type, Random& random) {
  if (random.DrawOneIn(4)) {
    // 0 and 1 convert exactly, which avoids known conversion bugs in drivers.
    std::vector<uint64_t> values(5);
    for (uint64_t& value : values)
      value = random.DrawBelow(2) * (IsFloat(type) ? EncodeFloat(type, 1) : 1);
    return Data::MakeLiteral(type, values);
  }
  if (random.DrawOneIn(3)) return Data::MakeEdgeValues(type, DrawSeed(random));
  if (type == Scalar::kFloat)
    return DrawFloatRangeData(type, random.PickElement({0.0, -1.25}),
                              random.PickElement({1.0, 1.25}), random);
  const uint64_t max_value = random.PickElement({100, 300, 70'000});
  return Data::MakeRange(type, DrawSeed(random), type == Scalar::kInt ? -max_value : 0, max_value);
}

SamplerSettings DrawSampling(const SamplerSettings& max_sampling, Random& random) {
  SamplerSettings sampling{max_sampling.is_normalized && random.DrawOneIn(2)};
  sampling.addressing =
      static_cast<AddressingMode>(random.DrawBelow(sampling.is_normalized ? 5 : 3));
  if (max_sampling.filter == FilterMode::kLinear)
    sampling.filter = random.DrawEnumerator<FilterMode>();
  return sampling;
}

std::optional<TypedObject<SamplerObject>> PickOrCreateSampler(CommandEmitter& emitter,
                                                              const SamplerSettings& max_sampling) {
  auto existing_object = emitter.builder.PickObject<SamplerObject>(
      emitter.random, [&max_sampling](const SamplerObject& candidate) {
        return candidate.sampling.is_normalized <= max_sampling.is_normalized &&
               candidate.sampling.filter <= max_sampling.filter;
      });
  if (existing_object && emitter.random.DrawOneIn(2)) return existing_object;
  const Name name = emitter.builder.AllocateName('s');
  const SamplerSettings sampling = DrawSampling(max_sampling, emitter.random);
  if (!emitter.AddCommand(
          DeclareSampler{name, sampling.is_normalized, sampling.addressing, sampling.filter}))
    return existing_object;
  return emitter.builder.GetObject<SamplerObject>(name);
}

void AddSampler(CommandEmitter& emitter) {
  PickOrCreateSampler(emitter, {true, AddressingMode::kNone, FilterMode::kLinear});
}

}  // namespace clobber
