// Buffer commands, and the commands that also apply to images: unmap and migrate.
#include <algorithm>

#include "generate/data.h"
#include "generate/host/actions.h"
#include "generate/host/objects.h"

namespace clobber {
namespace {

// Returns a command on a range of a random buffer, with offset and size in multiples of
// `unit_size`. The buffer name is empty if no buffer is available.
template <class CommandType>
CommandType DrawBufferRangeCommand(CommandEmitter& emitter, uint64_t unit_size = 1) {
  CommandType command;
  const OptionalMemory buffer = PickOrCreateBuffer(emitter, unit_size);
  if (!buffer) return command;
  command.buffer = buffer->object->name;
  const uint64_t unit_count = (*buffer)->size / unit_size;
  if ((*buffer)->size % unit_size == 0 && emitter.random.DrawOneIn(4)) return command;
  const uint64_t first_unit_index = emitter.random.DrawBoundaryBiased(0, unit_count - 1);
  command.offset = first_unit_index * unit_size;
  command.size = emitter.random.DrawBoundaryBiased(1, unit_count - first_unit_index) * unit_size;
  return command;
}

Size3 DrawRectRegion(uint64_t byte_count, Random& random) {
  const uint64_t scale = byte_count >= 4096 || random.DrawOneIn(16) ? 64 : 1;
  const uint64_t slice_count = random.DrawBoundaryBiased(1, std::min(byte_count, 4 * scale));
  const uint64_t row_count =
      random.DrawBoundaryBiased(1, std::min(byte_count / slice_count, 8 * scale));
  return {random.DrawBoundaryBiased(1, std::min(byte_count / slice_count / row_count, 70 * scale)),
          row_count, slice_count};
}

struct RectLayout {
  Size3 origin{};
  uint64_t row_pitch = 0;
  uint64_t slice_pitch = 0;

  // Positions `region` at a random offset within `byte_count` bytes. The origin may exceed the row
  // pitch or slice pitch.
  void DrawOrigin(const Size3& region, uint64_t byte_count, Random& random) {
    const StridedRegion box = MakeRectRegion({}, region, row_pitch, slice_pitch);
    uint64_t offset = random.DrawBoundaryBiased(0, byte_count - box.GetEndOffset());
    origin[2] = random.DrawBoundaryBiased(0, offset / box.slice_stride);
    offset -= origin[2] * box.slice_stride;
    origin[1] = random.DrawBoundaryBiased(0, offset / box.row_stride);
    origin[0] = offset - origin[1] * box.row_stride;
  }
};

RectLayout DrawRectLayout(const Size3& region, uint64_t byte_count, Random& random) {
  RectLayout layout;
  if (!random.DrawOneIn(4))
    layout.row_pitch =
        region[0] + random.DrawBoundaryBiased(
                        0, random.DrawOneIn(8) ? byte_count / region[1] : 2 * region[0] + 8);
  if (!random.DrawOneIn(3))
    layout.slice_pitch = std::max(layout.row_pitch, region[0]) * (region[1] + random.DrawBelow(4));
  if (MakeRectRegion({}, region, layout.row_pitch, layout.slice_pitch).GetEndOffset() > byte_count)
    layout = {};
  layout.DrawOrigin(region, byte_count, random);
  return layout;
}

template <class CommandType>
CommandType DrawRectCommand(CommandEmitter& emitter) {
  CommandType command;
  const OptionalMemory buffer = PickOrCreateBuffer(emitter);
  if (!buffer) return command;
  command.buffer = buffer->object->name;
  command.region = DrawRectRegion((*buffer)->size, emitter.random);
  const RectLayout buffer_layout = DrawRectLayout(command.region, (*buffer)->size, emitter.random);
  const RectLayout host_layout =
      DrawRectLayout(command.region, (*buffer)->size + 1024, emitter.random);
  command.origin = buffer_layout.origin;
  command.row_pitch = buffer_layout.row_pitch;
  command.slice_pitch = buffer_layout.slice_pitch;
  command.host_origin = host_layout.origin;
  command.host_row_pitch = host_layout.row_pitch;
  command.host_slice_pitch = host_layout.slice_pitch;
  command.is_blocking = emitter.random.DrawWithPercent(emitter.swarm_config.blocking_percent);
  return command;
}

}  // namespace

void AddRead(CommandEmitter& emitter) {
  auto read_command = DrawBufferRangeCommand<Read>(emitter);
  read_command.is_blocking = emitter.random.DrawWithPercent(emitter.swarm_config.blocking_percent);
  emitter.EnqueueCommand(std::move(read_command));
}

void AddWrite(CommandEmitter& emitter) {
  auto write_command = DrawBufferRangeCommand<Write>(emitter);
  write_command.is_blocking = emitter.random.DrawWithPercent(emitter.swarm_config.blocking_percent);
  write_command.data = DrawTransferData(emitter.random);
  emitter.EnqueueCommand(std::move(write_command));
}

void AddFill(CommandEmitter& emitter) {
  const uint64_t pattern_size = uint64_t{1} << emitter.random.DrawBelow(8);
  auto fill_command = DrawBufferRangeCommand<Fill>(emitter, pattern_size);
  fill_command.pattern_size = pattern_size;
  fill_command.data = DrawTransferData(emitter.random);
  emitter.EnqueueCommand(std::move(fill_command));
}

void AddCopy(CommandEmitter& emitter) {
  const OptionalMemory source = PickOrCreateBuffer(emitter), target = PickOrCreateBuffer(emitter);
  if (!source || !target) return;
  const uint64_t max_size = std::min((*source)->size, (*target)->size);
  const uint64_t size = emitter.random.DrawBoundaryBiased(
      1, source->object == target->object ? max_size / 2 : max_size);
  emitter.EnqueueCommand(Copy{{},
                              source->object->name,
                              target->object->name,
                              emitter.random.DrawBoundaryBiased(0, (*source)->size - size),
                              emitter.random.DrawBoundaryBiased(0, (*target)->size - size),
                              size});
}

void AddReadRect(CommandEmitter& emitter) {
  emitter.EnqueueCommand(DrawRectCommand<ReadRect>(emitter));
}

void AddWriteRect(CommandEmitter& emitter) {
  auto write_command = DrawRectCommand<WriteRect>(emitter);
  write_command.data = DrawTransferData(emitter.random);
  emitter.EnqueueCommand(std::move(write_command));
}

void AddCopyRect(CommandEmitter& emitter) {
  const OptionalMemory source = PickOrCreateBuffer(emitter), target = PickOrCreateBuffer(emitter);
  if (!source || !target) return;
  const Size3 region = DrawRectRegion(std::min((*source)->size, (*target)->size), emitter.random);
  const RectLayout source_layout = DrawRectLayout(region, (*source)->size, emitter.random);
  RectLayout target_layout = source_layout;
  if (source->object != target->object) {
    target_layout = DrawRectLayout(region, (*target)->size, emitter.random);
  } else if (emitter.random.DrawOneIn(2)) {
    target_layout.DrawOrigin(region, (*target)->size, emitter.random);
  } else {
    // Put the target adjacent to the source, where it may fit between the source's rows or slices.
    const uint64_t axis = emitter.random.DrawBelow(3);
    target_layout.origin[axis] += region[axis];
  }
  emitter.EnqueueCommand(CopyRect{{},
                                  source->object->name,
                                  target->object->name,
                                  source_layout.origin,
                                  target_layout.origin,
                                  region,
                                  source_layout.row_pitch,
                                  source_layout.slice_pitch,
                                  target_layout.row_pitch,
                                  target_layout.slice_pitch});
}

void AddMap(CommandEmitter& emitter) {
  auto map_command = DrawBufferRangeCommand<Map>(emitter);
  map_command.name = emitter.builder.AllocateName('m');
  map_command.mode = emitter.random.DrawEnumerator<MapMode>();
  map_command.is_async = !emitter.random.DrawOneIn(3);
  if (emitter.EnqueueCommand(std::move(map_command)) && emitter.random.DrawOneIn(3))
    AddUnmap(emitter);
}

void AddUnmap(CommandEmitter& emitter) {
  const auto mapping = emitter.builder.PickObject<MappingObject>(emitter.random);
  if (!mapping) return;
  emitter.WaitForClock((*mapping)->map_clock);
  Unmap unmap_command{{}, mapping->object->name};
  if ((*mapping)->IsWritable()) {
    const uint64_t byte_count = (*mapping)->box.GetByteCount();
    unmap_command.write_size =
        (*mapping)->mode == MapMode::kInvalidate || emitter.random.DrawOneIn(2)
            ? byte_count
            : emitter.random.DrawBoundaryBiased(0, byte_count);
    unmap_command.data = DrawTransferData(emitter.random);
  }
  emitter.EnqueueCommand(std::move(unmap_command));
}

void AddMigration(CommandEmitter& emitter) {
  Migrate migrate_command{.is_to_host = emitter.random.DrawOneIn(2),
                          .is_content_undefined = emitter.random.DrawOneIn(8)};
  for (int remaining_count = emitter.random.PickElement({1, 1, 2, 3}); remaining_count > 0;
       --remaining_count) {
    if (const OptionalMemory memory = emitter.builder.PickObject<MemoryObject>(emitter.random))
      migrate_command.objects.push_back(memory->object->name);
  }
  emitter.EnqueueCommand(std::move(migrate_command));
}

}  // namespace clobber
