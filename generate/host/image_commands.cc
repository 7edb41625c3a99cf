// Image commands.
#include <algorithm>

#include "generate/host/actions.h"
#include "generate/host/objects.h"

namespace clobber {
namespace {

Size3 GetImageExtent(const OptionalMemory& image) {
  return ReplaceZerosWithOnes((*image)->image->size);
}

Size3 DrawImageRegion(const Size3& extent, Random& random) {
  if (random.DrawOneIn(4)) return extent;
  return {random.DrawBoundaryBiased(1, extent[0]), random.DrawBoundaryBiased(1, extent[1]),
          random.DrawBoundaryBiased(1, extent[2])};
}

Size3 DrawImageOrigin(const Size3& extent, const Size3& region, Random& random) {
  return {random.DrawBoundaryBiased(0, extent[0] - region[0]),
          random.DrawBoundaryBiased(0, extent[1] - region[1]),
          random.DrawBoundaryBiased(0, extent[2] - region[2])};
}

// Enqueues a command on a region of a random image. `set_fields` sets the remaining fields, given
// the emitter, the command and the image's declaration.
template <class CommandType, class FieldSetter>
bool EnqueueImageRangeCommand(CommandEmitter& emitter, FieldSetter set_fields) {
  const OptionalMemory image = PickOrCreateImage(emitter);
  if (!image) return false;
  CommandType command;
  command.image = image->object->name;
  command.region = DrawImageRegion(GetImageExtent(image), emitter.random);
  command.origin = DrawImageOrigin(GetImageExtent(image), command.region, emitter.random);
  set_fields(emitter, command, *(*image)->image);
  return emitter.EnqueueCommand(std::move(command));
}

void ChooseHostLayout(CommandEmitter& emitter, ImageTransfer& transfer, const DeclareImage& image) {
  // The pitches of a transfer have no alignment requirement.
  const uint64_t unit_size = emitter.random.DrawOneIn(4) ? 1 : GetTexelSize(image.GetFormat());
  uint64_t row_size = transfer.region[0] * GetTexelSize(image.GetFormat());
  if (emitter.random.DrawOneIn(2))
    transfer.row_pitch = row_size += unit_size * DrawPadding(emitter.random, 3);
  if (GetAxisCount(image.type) == 3 && emitter.random.DrawOneIn(2)) {
    transfer.slice_pitch =
        row_size * transfer.region[1] +
        emitter.random.PickElement({unit_size, row_size}) * emitter.random.DrawBelow(3);
  }
  transfer.is_blocking = emitter.random.DrawWithPercent(emitter.swarm_config.blocking_percent);
}

void ChooseBufferRange(CommandEmitter& emitter, ImageBufferCopy& copy_command,
                       const DeclareImage& image) {
  const uint64_t byte_count = MakeImageRegion(image, copy_command.region, 0, 0).GetByteCount();
  const OptionalMemory buffer = PickOrCreateBuffer(emitter, byte_count);
  if (!buffer) return;
  copy_command.buffer = buffer->object->name;
  const uint64_t unit_size = emitter.random.DrawOneIn(4) ? 1 : GetTexelSize(image.GetFormat());
  copy_command.offset =
      unit_size * emitter.random.DrawBoundaryBiased(0, ((*buffer)->size - byte_count) / unit_size);
}

}  // namespace

void AddReadImage(CommandEmitter& emitter) {
  EnqueueImageRangeCommand<ReadImage>(emitter, ChooseHostLayout);
}

void AddWriteImage(CommandEmitter& emitter) {
  EnqueueImageRangeCommand<WriteImage>(
      emitter, [](CommandEmitter& emitter, WriteImage& write_command, const DeclareImage& image) {
        ChooseHostLayout(emitter, write_command, image);
        write_command.data = DrawTexelData(image.GetFormat(), emitter.random);
      });
}

void AddFillImage(CommandEmitter& emitter) {
  EnqueueImageRangeCommand<FillImage>(
      emitter, [](CommandEmitter& emitter, FillImage& fill_command, const DeclareImage& image) {
        fill_command.color = DrawColorData(GetColorType(image.channel_type), emitter.random);
      });
}

void AddCopyImage(CommandEmitter& emitter) {
  OptionalMemory source = PickOrCreateImage(emitter);
  if (!source) return;
  const ImageConstraints same_format_constraints{.format = (*source)->image->GetFormat()};
  OptionalMemory target = emitter.random.DrawOneIn(2)
                              ? CreateImage(emitter, same_format_constraints)
                              : PickOrCreateImage(emitter, same_format_constraints);
  if (!target) return;
  if (emitter.random.DrawOneIn(2)) std::swap(source, target);
  const Size3 source_extent = GetImageExtent(source), target_extent = GetImageExtent(target);
  const Size3 region = DrawImageRegion(
      {std::min(source_extent[0], target_extent[0]), std::min(source_extent[1], target_extent[1]),
       std::min(source_extent[2], target_extent[2])},
      emitter.random);
  emitter.EnqueueCommand(CopyImage{{},
                                   source->object->name,
                                   target->object->name,
                                   DrawImageOrigin(source_extent, region, emitter.random),
                                   DrawImageOrigin(target_extent, region, emitter.random),
                                   region});
}

void AddCopyImageToBuffer(CommandEmitter& emitter) {
  EnqueueImageRangeCommand<CopyImageToBuffer>(emitter, ChooseBufferRange);
}

void AddCopyBufferToImage(CommandEmitter& emitter) {
  EnqueueImageRangeCommand<CopyBufferToImage>(emitter, ChooseBufferRange);
}

void AddMapImage(CommandEmitter& emitter) {
  const bool is_mapped = EnqueueImageRangeCommand<MapImage>(
      emitter, [](CommandEmitter& emitter, MapImage& map_command, const DeclareImage&) {
        map_command.name = emitter.builder.AllocateName('m');
        map_command.mode = emitter.random.DrawEnumerator<MapMode>();
        map_command.is_async = emitter.random.DrawOneIn(2);
      });
  if (is_mapped && !emitter.random.DrawOneIn(3)) AddUnmap(emitter);
}

}  // namespace clobber
