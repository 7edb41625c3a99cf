// The rules for mapping, unmapping and migrating memory objects.
#include <CL/cl.h>

#include <algorithm>

#include "base/format.h"
#include "reference/host/regions.h"
#include "reference/host/rules.h"
#include "reference/host/submission.h"
#include "types/error_condition.h"

namespace clobber {
namespace {

constexpr char kMappedRegionsSection[] = "Accessing Mapped Regions of a Memory Object";

absl::Status CheckOtherMappings(ModelState& model_state, const Region& region, bool is_write) {
  for (const Object* mapping_object : region.GetStorage().mappings) {
    const MappingObject& other_mapping = *mapping_object->GetIfType<MappingObject>();
    // SVM identifies a mapping only by its address.
    if (region.memory->IsSvmAllocation()) {
      return MakeUndefinedError(std::format("SVM allocation `{}` is already mapped as `{}`",
                                            region.memory.object->name, mapping_object->name),
                                kMappedRegionsSection);
    }
    if (model_state.validator.HasInvalidArgument() && model_state.validator.HasErrors()) {
      return MakeUndefinedError(std::format("the error code of an invalid map is ambiguous while "
                                            "mapping `{}` of the same memory exists",
                                            mapping_object->name),
                                kMappedRegionsSection);
    }
    if (!is_write && !other_mapping.IsWritable()) continue;
    const bool has_overlap =
        HasConflict({region.box.offset, region.box.GetEndOffset(), true},
                    {other_mapping.box.offset, other_mapping.box.GetEndOffset(), true});
    const bool is_specified_error =
        has_overlap && is_write && other_mapping.IsWritable() && !region.memory->image;
    if (other_mapping.memory != region.memory.object || (has_overlap && !is_specified_error)) {
      return MakeUndefinedError(
          std::format(
              "the memory of `{}` is already mapped as `{}`, and one of the mappings is writable",
              region.memory.object->name, mapping_object->name),
          kMappedRegionsSection);
    }
    model_state.validator.AddErrorIf(is_specified_error, CL_INVALID_OPERATION,
                                     ErrorCondition::kOverlappingWriteMappings,
                                     Leniency::kOverlappingMap);
    model_state.features.AddFeature("second mapping"_name);
  }
  return absl::OkStatus();
}

template <class CommandType>
absl::Status MapRegion(ModelState& model_state, const CommandType& command, const Region& region,
                       const char* section) {
  RETURN_IF_ERROR(model_state.CheckNameUnused(command.name));
  if (command.name == command.event) {
    return absl::InvalidArgumentError(
        std::format("map: the mapping name and event= are both `{}`", command.name));
  }
  if (model_state.is_in_repeat) {
    return absl::InvalidArgumentError(
        std::format("map: mapping `{}` is not allowed inside `repeat`", command.name));
  }
  const bool is_write = command.mode != MapMode::kRead;
  CallValidator& validator = model_state.validator;
  if (!region.memory->IsSvmAllocation()) validator.AcceptVariant(CallVariant::kNullErrorCode);
  validator.AcceptInvalidArgument(InvalidArgumentKind::kZeroSize, {CL_INVALID_VALUE});
  const bool has_all_flags =
      validator.AcceptInvalidArgument(InvalidArgumentKind::kInvalidFlags, {CL_INVALID_VALUE});
  CheckHostAccess(
      validator, *region.memory,
      has_all_flags || command.mode == MapMode::kRead || command.mode == MapMode::kReadWrite,
      has_all_flags || is_write);
  RETURN_IF_ERROR(CheckOtherMappings(model_state, region, is_write));
  RETURN_IF_ERROR(model_state.ChargeBudget(region.box.GetByteCount(), region.box.GetByteCount()));
  Submission submission(model_state, command);
  RETURN_IF_ERROR(submission.AddMappingAccess(*region.memory, is_write)
                      .SetBlocking(!command.is_async)
                      .ValidateCommand(section));
  const VectorClock& clock = submission.CommitCommand();
  model_state.inherited_features.AddFeatures(region.memory.object->features);
  const ObjectPtr& mapping = model_state.DeclareObject(
      command.name,
      MappingObject{region.memory.object, region.box, region.origin, command.mode, clock});
  region.GetStorage().mappings.push_back(mapping.get());
  return absl::OkStatus();
}

void DiscardContents(Storage& storage, const StridedRegion& box) {
  for (uint64_t row = 0; row < box.GetRowCount(); ++row) {
    storage.bytes.SetUnspecifiedBytes(box.GetRowOffset(row), box.extent[0]);
  }
}

}  // namespace

absl::Status ApplyCommand(ModelState& model_state, const Map& command) {
  ASSIGN_OR_RETURN(const Region region,
                   ResolveBufferRegion(model_state, command.buffer, command.offset, command.size));
  return MapRegion(model_state, command, region, "Mapping Buffer Objects");
}

absl::Status ApplyCommand(ModelState& model_state, const MapImage& command) {
  ASSIGN_OR_RETURN(const Region region,
                   ResolveImageRegion(model_state, command.image, command.origin, command.region));
  return MapRegion(model_state, command, region, "Mapping Image Objects");
}

absl::Status ApplyCommand(ModelState& model_state, const Unmap& command) {
  ASSIGN_OR_RETURN(const TypedObject<MappingObject> mapping,
                   model_state.FindObject<MappingObject>(command.mapping));
  const MemoryObject& memory = *mapping->memory->GetIfType<MemoryObject>();
  if (!model_state.sync_state.completed_clock.ContainsHistory(mapping->map_clock)) {
    return MakeUndefinedError(
        std::format("unmap: the host has not waited for the map command of `{}`", command.mapping),
        "Mapping Buffer Objects");
  }
  if (command.write_size != 0 &&
      (!mapping->IsWritable() || model_state.validator.HasInvalidArgument())) {
    return MakeUndefinedError(
        std::format("unmap: write={} requires a writable mapping and no invalid=; `{}` has mode={}",
                    command.write_size, command.mapping, mapping->mode),
        kMappedRegionsSection);
  }
  if (model_state.is_in_repeat ||
      (model_state.IsInThread() && mapping.object->creator_thread != model_state.current_thread)) {
    return absl::InvalidArgumentError(std::format(
        "unmap: mapping `{}` must be unmapped outside `repeat`, by the thread that created it",
        command.mapping));
  }
  if (!memory.IsSvmAllocation()) {
    model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullObject,
                                                {CL_INVALID_MEM_OBJECT, CL_INVALID_VALUE});
    model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullPointer,
                                                {CL_INVALID_VALUE});
  }
  RETURN_IF_ERROR(Submission(model_state, command)
                      .AddMappingAccess(memory, mapping->IsWritable())
                      .EnqueueCommand("Unmapping Mapped Memory Objects"));
  Storage& storage = *memory.storage;
  const StridedRegion& box = mapping->box;
  if (mapping->mode == MapMode::kInvalidate) {
    DiscardContents(storage, box);
  } else {
    model_state.AddExpectation(*mapping->memory, box, box.MakePackedRegion(), mapping->origin);
  }
  const std::vector<uint8_t> data =
      command.data.GenerateBytes(std::min(command.write_size, box.GetByteCount()));
  for (uint64_t written_bytes = 0; written_bytes < data.size(); written_bytes += box.extent[0]) {
    const StridedRegion row_box = StridedRegion::MakeContiguousRegion(
        box.GetByteOffset(written_bytes), std::min(box.extent[0], data.size() - written_bytes));
    storage.bytes.SetExactBytes(row_box.offset, &data[written_bytes], row_box.GetByteCount());
    model_state.RecordWrite(storage, row_box, command.data.GetDisplayType());
  }
  std::erase(storage.mappings, mapping.object.get());
  model_state.RemoveObject(*mapping.object);
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const Migrate& command) {
  static constexpr char kSection[] = "Migrating Memory Objects";
  Submission submission(model_state, command);
  std::vector<const MemoryObject*> memory_objects;
  for (const Name name : command.objects) {
    ASSIGN_OR_RETURN(const TypedObject<MemoryObject> memory,
                     model_state.FindObject<MemoryObject>(name));
    for (const MemoryObject* other_memory : memory_objects) {
      if (other_memory->IsSvmAllocation() != memory->IsSvmAllocation() ||
          other_memory->storage == memory->storage) {
        return MakeUndefinedError(
            std::format("migrate: `{}` {}", name,
                        other_memory->storage == memory->storage
                            ? "shares its allocation with an earlier object in the list"
                            : "makes the list mix SVM allocations and memory objects"),
            kSection);
      }
    }
    // The specification leaves any overlap with other commands on the object undefined.
    submission.AddWrite(*memory_objects.emplace_back(&*memory));
  }
  if (memory_objects.empty())
    return absl::InvalidArgumentError(
        "migrate: the object list is empty; expected at least 1 object");
  if (memory_objects[0]->IsSvmAllocation()) {
    RETURN_IF_ERROR(model_state.requirements.RequireVersion(210));
  } else {
    model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullObject,
                                                {CL_INVALID_MEM_OBJECT});
    model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kZeroSize, {CL_INVALID_VALUE});
    model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kInvalidFlags,
                                                {CL_INVALID_VALUE});
  }
  RETURN_IF_ERROR(submission.EnqueueCommand(kSection));
  for (const MemoryObject* memory : memory_objects) {
    if (command.is_content_undefined)
      DiscardContents(*memory->storage,
                      StridedRegion::MakeContiguousRegion(memory->offset, memory->size));
  }
  return absl::OkStatus();
}

}  // namespace clobber
