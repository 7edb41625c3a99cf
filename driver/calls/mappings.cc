// The calls that map, unmap and migrate memory objects.
#include <algorithm>

#include "driver/calls/translator.h"

namespace clobber::calls {
namespace {

// Returns `mapping` with the members that are common to a mapping of a buffer and of an image.
Object InitializeMapping(Object mapping, const Object& memory, MapMode mode) {
  mapping.parent = memory.GetLink();
  mapping.flags = memory.flags;
  mapping.mode = mode;
  return mapping;
}

}  // namespace

Operand StatementTranslator::GetMapFlags(MapMode mode) const {
  constexpr ApiConstant kModes[kEnumCount<MapMode>] = {
      CL_CONSTANT(CL_MAP_READ), CL_CONSTANT(CL_MAP_WRITE), CL_CONSTANT(CL_MAP_READ | CL_MAP_WRITE),
      CL_CONSTANT(CL_MAP_WRITE_INVALIDATE_REGION)};
  return MakeFlagsOperand(kModes[static_cast<size_t>(mode)]);
}

void StatementTranslator::TranslateCommand(const Map& command) {
  const Object& buffer = GetObject(command.buffer);
  Object mapping =
      InitializeMapping(MakeObject(ObjectKind::kMapping, command.name), buffer, command.mode);
  mapping.size = ResolveSize(command.size, command.offset, buffer.size);
  const BlockingFlag blocking_flag{!command.is_async};
  if (buffer.kind == ObjectKind::kSvm) {
    backend_.AssignHandle(mapping, MemoryOffset{&buffer, command.offset});
    if (EnqueueCommand(command, CL_CONSTANT(CL_COMMAND_SVM_MAP), CL_FUNCTION(clEnqueueSVMMap),
                       {blocking_flag, GetMapFlags(command.mode), &mapping, mapping.size})) {
      scope_.DeclareObject(mapping);
    }
  } else if (EnqueueCommand(command, CL_CONSTANT(CL_COMMAND_MAP_BUFFER),
                            CL_FUNCTION(clEnqueueMapBuffer),
                            {MakeObjectOperand(buffer), blocking_flag, GetMapFlags(command.mode),
                             command.offset, MakeSizeOperand(mapping.size)},
                            &mapping)) {
    // DeclareObject() may overwrite the entry of `buffer.parent`, so it must run first.
    const Object& declared_mapping = scope_.DeclareObject(mapping);
    backend_.CheckMapping(declared_mapping, GetHostAddress(buffer, command.offset));
  }
}

void StatementTranslator::TranslateCommand(const MapImage& command) {
  const Object& image = GetObject(command.image);
  Object mapping =
      InitializeMapping(MakeObject(ObjectKind::kMapping, command.name), image, command.mode);
  mapping.image = image.image;
  mapping.region = ResolveImageRegion(*image.image, command.origin, command.region);
  mapping.size = GetMappingBox(mapping).GetByteCount();
  if (EnqueueCommand(
          command, CL_CONSTANT(CL_COMMAND_MAP_IMAGE), CL_FUNCTION(clEnqueueMapImage),
          {MakeObjectOperand(image), BlockingFlag{!command.is_async}, GetMapFlags(command.mode),
           SizeArray{command.origin}, MakeRegionOperand(mapping.region), OutputParameter::kRowPitch,
           ShouldRequestSlicePitch(mapping) ? Operand(OutputParameter::kSlicePitch) : nullptr},
          &mapping)) {
    backend_.CheckMapping(scope_.DeclareObject(mapping), std::nullopt);
  }
}

void StatementTranslator::EnqueueUnmap(const EnqueuedCommand& command, Object& mapping) {
  const Object& memory = GetObject(mapping.parent.name);
  const bool is_unmapped =
      memory.kind == ObjectKind::kSvm
          ? EnqueueCommand(command, CL_CONSTANT(CL_COMMAND_SVM_UNMAP),
                           CL_FUNCTION(clEnqueueSVMUnmap), {&mapping})
          : EnqueueCommand(command, CL_CONSTANT(CL_COMMAND_UNMAP_MEM_OBJECT),
                           CL_FUNCTION(clEnqueueUnmapMemObject),
                           {MakeObjectOperand(memory), MakePointerOperand(&mapping)});
  if (is_unmapped) mapping.reference_count = 0;
}

void StatementTranslator::TranslateCommand(const Unmap& command) {
  Object& mapping = GetObject(command.mapping);
  if (!expected_error_ && mapping.mode != MapMode::kInvalidate) backend_.ReadMapping(mapping);
  if (command.write_size != 0)
    backend_.WriteMapping(mapping, command.data, std::min(command.write_size, mapping.size));
  EnqueueUnmap(command, mapping);
}

void StatementTranslator::TranslateCommand(const Migrate& command) {
  static constexpr ApiConstant kBits[] = {CL_CONSTANT(CL_MIGRATE_MEM_OBJECT_HOST),
                                          CL_CONSTANT(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)};
  const BitfieldOperand flags{(command.is_to_host ? kBits[0].value : 0) |
                                  (command.is_content_undefined ? kBits[1].value : 0),
                              kBits};
  ObjectList objects = GetObjects(command.objects);
  if (objects[0]->kind == ObjectKind::kSvm) {
    // The event's command type is specified only since OpenCL 3.0.
    EnqueueCommand(command, {}, CL_FUNCTION(clEnqueueSVMMigrateMem),
                   {objects.size(), HandleArray{ObjectKind::kSvm, objects}, nullptr, flags});
    return;
  }
  if (HasInvalidArgument(InvalidArgumentKind::kNullObject)) objects[0] = nullptr;
  EnqueueCommand(command, CL_CONSTANT(CL_COMMAND_MIGRATE_MEM_OBJECTS),
                 CL_FUNCTION(clEnqueueMigrateMemObjects),
                 {MakeSizeOperand(objects.size()), HandleArray{ObjectKind::kBuffer, objects},
                  MakeFlagsOperand(flags)});
}

}  // namespace clobber::calls
