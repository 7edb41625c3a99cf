// The calls that create queues, memory objects and samplers.
#include "driver/calls/translator.h"

namespace clobber::calls {
namespace {

constexpr cl_mem_flags kDeviceAccessMask = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;

// Returns the access flags as a sub-buffer or buffer image passes them: defaults set no bit.
cl_mem_flags GetAccessFlags(const MemoryFlags& flags) {
  constexpr cl_mem_flags kDeviceAccessFlags[] = {0, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY};
  constexpr cl_mem_flags kHostAccessFlags[] = {0, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY,
                                               CL_MEM_HOST_NO_ACCESS};
  return kDeviceAccessFlags[static_cast<size_t>(flags.access)] |
         kHostAccessFlags[static_cast<size_t>(flags.host_access)];
}

}  // namespace

cl_mem_flags StatementTranslator::GetCreationFlags(const MemoryFlags& flags,
                                                   MemoryBacking backing) const {
  constexpr cl_mem_flags kBackingFlags[kEnumCount<MemoryBacking>] = {
      CL_MEM_COPY_HOST_PTR,
      CL_MEM_USE_HOST_PTR,
      CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
      0,
      CL_MEM_ALLOC_HOST_PTR,
      0};
  const bool is_access_explicit =
      flags.access == Access::kReadWrite && !HasCallVariant(CallVariant::kImpliedAccess);
  return (is_access_explicit ? CL_MEM_READ_WRITE : 0) | GetAccessFlags(flags) |
         kBackingFlags[static_cast<size_t>(backing)];
}

Operand StatementTranslator::MakePropertyList(const char* type_name,
                                              absl::Span<const ApiConstant> entries) const {
  return HasCallVariant(CallVariant::kNullProperties) ? Operand(nullptr)
                                                      : PropertyArray{type_name, entries};
}

BitfieldOperand MakeMemoryFlags(cl_mem_flags value) {
  static constexpr ApiConstant kBits[] = {
      CL_CONSTANT(CL_MEM_READ_WRITE),      CL_CONSTANT(CL_MEM_READ_ONLY),
      CL_CONSTANT(CL_MEM_WRITE_ONLY),      CL_CONSTANT(CL_MEM_USE_HOST_PTR),
      CL_CONSTANT(CL_MEM_ALLOC_HOST_PTR),  CL_CONSTANT(CL_MEM_COPY_HOST_PTR),
      CL_CONSTANT(CL_MEM_HOST_WRITE_ONLY), CL_CONSTANT(CL_MEM_HOST_READ_ONLY),
      CL_CONSTANT(CL_MEM_HOST_NO_ACCESS)};
  return {value, kBits};
}

BitfieldOperand MakeQueueFlags(cl_command_queue_properties value) {
  static constexpr ApiConstant kBits[] = {CL_CONSTANT(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
                                          CL_CONSTANT(CL_QUEUE_PROFILING_ENABLE)};
  return {value, kBits};
}

ApiConstant GetApiConstant(ImageType type) {
  constexpr ApiConstant kTypes[kEnumCount<ImageType>] = {
      CL_CONSTANT(CL_MEM_OBJECT_IMAGE2D),       CL_CONSTANT(CL_MEM_OBJECT_IMAGE1D),
      CL_CONSTANT(CL_MEM_OBJECT_IMAGE3D),       CL_CONSTANT(CL_MEM_OBJECT_IMAGE1D_ARRAY),
      CL_CONSTANT(CL_MEM_OBJECT_IMAGE2D_ARRAY), CL_CONSTANT(CL_MEM_OBJECT_IMAGE1D_BUFFER)};
  return kTypes[static_cast<size_t>(type)];
}

ApiConstant GetApiConstant(AddressingMode addressing) {
  constexpr ApiConstant kModes[kEnumCount<AddressingMode>] = {
      CL_CONSTANT(CL_ADDRESS_NONE), CL_CONSTANT(CL_ADDRESS_CLAMP_TO_EDGE),
      CL_CONSTANT(CL_ADDRESS_CLAMP), CL_CONSTANT(CL_ADDRESS_REPEAT),
      CL_CONSTANT(CL_ADDRESS_MIRRORED_REPEAT)};
  return kModes[static_cast<size_t>(addressing)];
}

ApiConstant GetApiConstant(FilterMode filter) {
  return filter == FilterMode::kLinear ? CL_CONSTANT(CL_FILTER_LINEAR)
                                       : CL_CONSTANT(CL_FILTER_NEAREST);
}

ApiConstant GetApiConstant(bool value) {
  return value ? CL_CONSTANT(CL_TRUE) : CL_CONSTANT(CL_FALSE);
}

cl_image_desc MakeImageDescriptor(const DeclareImage& image) {
  const Size3 size = ReplaceZerosWithOnes(image.size);
  const int axis_count = GetAxisCount(image.type);
  const int spatial_axis_count = axis_count - (IsImageArray(image.type) ? 1 : 0);
  return {.image_type = GetApiValue(image.type),
          .image_width = size[0],
          .image_height = spatial_axis_count > 1 ? size[1] : 0,
          .image_depth = spatial_axis_count > 2 ? size[2] : 0,
          .image_array_size = IsImageArray(image.type) ? size[axis_count - 1] : 0,
          .image_row_pitch = image.row_pitch,
          .image_slice_pitch = image.slice_pitch};
}

void StatementTranslator::TranslateCommand(const DeclareQueue& command) {
  Object queue = MakeObject(ObjectKind::kQueue, command.name);
  queue.size = command.device_index;
  queue.flags = (command.is_out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0) |
                (command.has_profiling ? CL_QUEUE_PROFILING_ENABLE : 0);
  const Object* device = &context_objects_.devices[command.device_index];
  if (!UsesPropertiesApi()) {
    CreateObject(queue, CL_FUNCTION(clCreateCommandQueue),
                 {MakeOwnerOperand(context_objects_.context), device,
                  MakeFlagsOperand(MakeQueueFlags(queue.flags))});
    return;
  }
  const ApiConstant entries[] = {
      CL_CONSTANT(CL_QUEUE_PROPERTIES),
      !command.has_profiling ? CL_CONSTANT(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
      : command.is_out_of_order
          ? CL_CONSTANT(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)
          : CL_CONSTANT(CL_QUEUE_PROFILING_ENABLE)};
  CreateObject(queue, CL_FUNCTION(clCreateCommandQueueWithProperties),
               {&context_objects_.context, device,
                MakePropertyList("cl_queue_properties", {entries, queue.flags ? 2u : 0u})});
}

Operand StatementTranslator::MakeInitialContents(MemoryBacking backing, const Data& data,
                                                 uint64_t size) const {
  if (!HasInitialData(backing)) return nullptr;
  return MakePointerOperand(HostMemory{backing == MemoryBacking::kUseHostPointer
                                           ? HostMemory::Usage::kBackingStore
                                           : HostMemory::Usage::kTransient,
                                       size, &data});
}

void StatementTranslator::CreateMemoryObject(Object memory, const ApiFunction& function,
                                             OperandList operands) {
  const Object* created_object = CreateObject(memory, function, operands);
  if (created_object && created_object->parent.name.empty() &&
      created_object->flags & CL_MEM_USE_HOST_PTR) {
    IssueCall(CL_FUNCTION(clSetMemObjectDestructorCallback),
              {created_object, CallbackKind::kFreeHostMemory, MemoryOffset{created_object}});
  }
}

void StatementTranslator::TranslateCommand(const DeclareBuffer& command) {
  Object buffer = MakeObject(ObjectKind::kBuffer, command.name);
  buffer.size = command.size;
  buffer.flags = GetCreationFlags(command, command.backing);
  const Operand flags = MakeFlagsOperand(MakeMemoryFlags(buffer.flags));
  if (command.backing == MemoryBacking::kSvm) {
    buffer.kind = ObjectKind::kSvm;
    if (backend_.IssueCall({CL_FUNCTION(clSVMAlloc),
                            {&context_objects_.context, flags, command.size, kZero},
                            &buffer})) {
      scope_.DeclareObject(buffer);
    }
    return;
  }
  const Operand initial_contents = MakeInitialContents(command.backing, command.data, command.size);
  if (UsesPropertiesApi()) {
    CreateMemoryObject(buffer, CL_FUNCTION(clCreateBufferWithProperties),
                       {&context_objects_.context, MakePropertyList("cl_mem_properties"), flags,
                        command.size, initial_contents});
  } else {
    CreateMemoryObject(buffer, CL_FUNCTION(clCreateBuffer),
                       {MakeOwnerOperand(context_objects_.context), flags,
                        MakeSizeOperand(command.size), initial_contents});
  }
}

Object StatementTranslator::MakeView(ObjectKind kind, Name name, const Object& buffer,
                                     const MemoryFlags& view_flags) const {
  constexpr cl_mem_flags kHostPointerMask = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR;
  Object view = MakeObject(kind, name);
  view.parent = buffer.GetLink();
  view.flags = GetAccessFlags(view_flags) |
               (buffer.flags & (kHostPointerMask |
                                (view_flags.access == Access::kReadWrite ? kDeviceAccessMask : 0)));
  return view;
}

void StatementTranslator::TranslateCommand(const DeclareSubBuffer& command) {
  const Object& parent = GetObject(command.parent);
  Object buffer = MakeView(ObjectKind::kBuffer, command.name, parent, command);
  buffer.size = ResolveSize(command.size, command.offset, parent.size);
  CreateObject(
      buffer, CL_FUNCTION(clCreateSubBuffer),
      {MakeObjectOperand(parent), MakeFlagsOperand(MakeMemoryFlags(GetAccessFlags(command))),
       CL_CONSTANT(CL_BUFFER_CREATE_TYPE_REGION),
       BufferRegion{command.offset,
                    HasInvalidArgument(InvalidArgumentKind::kZeroSize) ? 0 : buffer.size}});
}

void StatementTranslator::TranslateCommand(const DeclareImage& command) {
  const Object* buffer = command.buffer.empty() ? nullptr : &GetObject(command.buffer);
  Object image = buffer ? MakeView(ObjectKind::kImage, command.name, *buffer, command)
                        : MakeObject(ObjectKind::kImage, command.name);
  image.image = &command;
  if (!buffer) image.flags = GetCreationFlags(command, command.backing);
  const Operand context = MakeOwnerOperand(context_objects_.context);
  const Operand flags =
      MakeFlagsOperand(MakeMemoryFlags(buffer ? GetAccessFlags(command) : image.flags));
  const FormatOperand format{command.GetFormat()};
  const ImageDescriptor descriptor{&command, buffer};
  const Operand initial_contents =
      buffer ? nullptr
             : MakeInitialContents(command.backing, command.data,
                                   MakeStorageRegion(command).GetPaddedEndOffset());
  const auto [width, height, depth] = ReplaceZerosWithOnes(command.size);
  if (UsesPropertiesApi()) {
    CreateMemoryObject(image, CL_FUNCTION(clCreateImageWithProperties),
                       {context, MakePropertyList("cl_mem_properties"), flags, format, descriptor,
                        initial_contents});
  } else if (!HasCallVariant(CallVariant::kLegacy)) {
    CreateMemoryObject(image, CL_FUNCTION(clCreateImage),
                       {context, flags, format, descriptor, initial_contents});
  } else if (command.type == ImageType::k2d) {
    CreateMemoryObject(
        image, CL_FUNCTION(clCreateImage2D),
        {context, flags, format, width, height, command.row_pitch, initial_contents});
  } else {
    CreateMemoryObject(image, CL_FUNCTION(clCreateImage3D),
                       {context, flags, format, width, height, depth, command.row_pitch,
                        command.slice_pitch, initial_contents});
  }
}

void StatementTranslator::TranslateCommand(const DeclareSampler& command) {
  const Object sampler = MakeObject(ObjectKind::kSampler, command.name);
  const ApiConstant normalized_coordinates = GetApiConstant(command.is_normalized);
  const ApiConstant addressing = GetApiConstant(command.addressing);
  const ApiConstant filter = GetApiConstant(command.filter);
  if (!UsesPropertiesApi()) {
    CreateObject(sampler, CL_FUNCTION(clCreateSampler),
                 {MakeOwnerOperand(context_objects_.context), normalized_coordinates,
                  MakeFlagsOperand(addressing), MakeFlagsOperand(filter)});
    return;
  }
  absl::InlinedVector<ApiConstant, 6> entries;
  const auto add_property = [&entries](ApiConstant key, ApiConstant value, uint64_t default_value) {
    if (value.value != default_value) entries.insert(entries.end(), {key, value});
  };
  add_property(CL_CONSTANT(CL_SAMPLER_NORMALIZED_COORDS), normalized_coordinates, CL_TRUE);
  add_property(CL_CONSTANT(CL_SAMPLER_ADDRESSING_MODE), addressing, CL_ADDRESS_CLAMP);
  add_property(CL_CONSTANT(CL_SAMPLER_FILTER_MODE), filter, CL_FILTER_NEAREST);
  CreateObject(sampler, CL_FUNCTION(clCreateSamplerWithProperties),
               {&context_objects_.context, MakePropertyList("cl_sampler_properties", entries)});
}

}  // namespace clobber::calls
