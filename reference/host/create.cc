// The rules for creating queues, memory objects and samplers.
#include <CL/cl.h>

#include <numeric>

#include "base/format.h"
#include "reference/host/limits.h"
#include "reference/host/rules.h"
#include "types/error_condition.h"

namespace clobber {
namespace {

constexpr char kBufferCreationSection[] = "Creating Buffer Objects";
constexpr char kImageCreationSection[] = "Creating Image Objects";
constexpr char kImageDescriptorSection[] = "Image Descriptor";

// Performs the checks common to all calls that create an object in a context. `properties_version`
// is the OpenCL version that added the call with a property list.
absl::Status BeginObjectCreation(ModelState& model_state, Name name, int properties_version,
                                 bool has_no_properties = true) {
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullOwner,
                                              {CL_INVALID_CONTEXT});
  model_state.validator.AcceptVariant(CallVariant::kNullErrorCode);
  if (model_state.validator.AcceptVariant(CallVariant::kProperties) ||
      (has_no_properties && model_state.validator.AcceptVariant(CallVariant::kNullProperties))) {
    RETURN_IF_ERROR(model_state.requirements.RequireVersion(properties_version));
  }
  return model_state.CheckNameUnused(name);
}

void AcceptInvalidHostPointer(CallValidator& validator, MemoryBacking backing) {
  validator.AcceptInvalidArgument(InvalidArgumentKind::kInvalidFlags,
                                  {CL_INVALID_VALUE, CL_INVALID_HOST_PTR});
  if (HasInitialData(backing))
    validator.AcceptInvalidArgument(InvalidArgumentKind::kNullPointer, {CL_INVALID_HOST_PTR});
}

// Returns a memory object that shares the storage of `parent`.
MemoryObject MakeMemoryView(ModelState& model_state, const TypedObject<MemoryObject>& parent,
                            const MemoryFlags& view_flags) {
  model_state.inherited_features.AddFeatures(parent.object->features);
  const MemoryFlags& parent_flags = parent->flags;
  MemoryObject view{parent->storage, parent->offset, parent->size, parent_flags, parent.object};
  if (view_flags.access != Access::kReadWrite) view.flags.access = view_flags.access;
  if (view_flags.host_access != HostAccess::kReadWrite)
    view.flags.host_access = view_flags.host_access;
  const bool has_wider_access =
      parent_flags.access != Access::kReadWrite && view.flags.access != parent_flags.access;
  const bool has_wider_host_access = parent_flags.host_access != HostAccess::kReadWrite &&
                                     view.flags.host_access != parent_flags.host_access &&
                                     view.flags.host_access != HostAccess::kNone;
  model_state.validator.AddErrorIf(has_wider_access || has_wider_host_access, CL_INVALID_VALUE,
                                   ErrorCondition::kWiderSubBufferFlags);
  return view;
}

// `host_box` is the location of the object's bytes in `data`.
MemoryObject AllocateMemoryObject(ModelState& model_state, const MemoryFlags& flags,
                                  MemoryBacking backing, const Data& data,
                                  const StridedRegion& host_box) {
  MemoryObject memory{std::make_shared<Storage>(), 0, host_box.GetByteCount(), flags};
  Storage& storage = *memory.storage;
  storage.backing = backing;
  if (!HasInitialData(backing)) {
    storage.bytes = Bytes::MakeUnspecified(memory.size);
  } else if (host_box.GetEndOffset() == memory.size) {
    storage.bytes = Bytes(data.GenerateBytes(memory.size));
  } else {
    storage.bytes = Bytes(std::vector<uint8_t>(memory.size));
    storage.bytes.CopyBytes(host_box.MakePackedRegion(),
                            Bytes(data.GenerateBytes(host_box.GetEndOffset())), host_box);
  }
  model_state.RecordWrite(storage, StridedRegion::MakeContiguousRegion(0, memory.size),
                          data.GetDisplayType());
  return memory;
}

absl::Status ReserveMemory(ModelState& model_state, uint64_t byte_count) {
  constexpr uint64_t kMinFeatureBytes = 4096;
  if (byte_count >= kMinFeatureBytes) {
    model_state.features.AddFeature("object size"_name, GetMagnitudeName(byte_count));
    model_state.inherited_features.AddFeature("object size"_name, GetMagnitudeName(byte_count));
  }
  RETURN_IF_ERROR(model_state.ChargeBudget(byte_count, byte_count));
  return model_state.requirements.RequireLimit(Limit::kAllocationSize, byte_count);
}

absl::Status RequireImageSize(RequirementCollector& requirements, const DeclareImage& image) {
  const Size3 size = ReplaceZerosWithOnes(image.size);
  for (int axis = 0; axis < 3; ++axis) {
    if (axis < GetAxisCount(image.type)) {
      RETURN_IF_ERROR(requirements.RequireLimit(GetImageSizeLimit(image.type, axis), size[axis]));
    } else if (size[axis] > 1) {
      return absl::InvalidArgumentError(
          std::format("image: size[{}]={} must be 1 or omitted, because type={} has {} dimensions",
                      axis, size[axis], image.type, GetAxisCount(image.type)));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckImagePitches(const DeclareImage& image) {
  const uint64_t texel_size = GetTexelSize(image.GetFormat());
  const Size3 size = ReplaceZerosWithOnes(image.size);
  const bool has_rows =
      image.buffer.empty() ? HasInitialData(image.backing) : image.type == ImageType::k2d;
  const bool has_slices = has_rows && (IsImageArray(image.type) || image.type == ImageType::k3d);
  if ((image.row_pitch != 0 && !has_rows) || (image.slice_pitch != 0 && !has_slices)) {
    return MakeUndefinedError(
        std::format("image: {} must be 0 for type={} with {}",
                    has_rows || image.row_pitch == 0
                        ? std::format("slice_pitch={}", image.slice_pitch)
                        : std::format("row_pitch={}", image.row_pitch),
                    image.type,
                    image.buffer.empty() ? std::format("backing={}", image.backing)
                                         : std::format("buffer={}", image.buffer)),
        kImageDescriptorSection);
  }
  const uint64_t row_pitch = image.row_pitch != 0 ? image.row_pitch : size[0] * texel_size;
  if (row_pitch / texel_size < size[0] || row_pitch % texel_size != 0) {
    return MakeUndefinedError(
        std::format("image: row_pitch={} must be a multiple of the texel size {} and at least {}",
                    row_pitch, texel_size, size[0] * texel_size),
        kImageDescriptorSection);
  }
  const uint64_t row_count = image.type == ImageType::k1dArray ? 1 : size[1];
  if (image.slice_pitch != 0 &&
      (image.slice_pitch / row_pitch < row_count || image.slice_pitch % row_pitch != 0)) {
    return MakeUndefinedError(
        std::format(
            "image: slice_pitch={} must be a multiple of the row pitch {} and cover {} rows",
            image.slice_pitch, row_pitch, row_count),
        kImageDescriptorSection);
  }
  return absl::OkStatus();
}

absl::StatusOr<MemoryObject> MakeImageFromBuffer(ModelState& model_state,
                                                 const DeclareImage& image) {
  ASSIGN_OR_RETURN(const TypedObject<MemoryObject> buffer, model_state.FindBuffer(image.buffer));
  MemoryObject memory = MakeMemoryView(model_state, buffer, image);
  memory.texel_box = MakeStorageRegion(image);
  if (buffer->IsSvmAllocation() ||
      (image.type != ImageType::k2d && image.type != ImageType::k1dBuffer) ||
      memory.texel_box.GetPaddedEndOffset() > buffer->size) {
    return MakeUndefinedError(
        std::format("image: type={} with {} bytes cannot use buffer `{}` (size={}, backing={}); "
                    "expected type=2d or 1d_buffer and a large enough non-SVM buffer",
                    image.type, memory.texel_box.GetPaddedEndOffset(), image.buffer, buffer->size,
                    buffer->storage->backing),
        kImageDescriptorSection);
  }
  memory.texel_box.offset = buffer->offset;
  if (image.type == ImageType::k1dBuffer) return memory;
  const uint64_t texel_size = GetTexelSize(image.GetFormat());
  const uint64_t address = buffer->storage->backing == MemoryBacking::kUseHostPointer
                               ? std::gcd(kHostAlignment, buffer->offset)
                               : buffer->offset;
  if (address % texel_size != 0) {
    return MakeUndefinedError(
        std::format("image: buffer `{}` at offset {} is not aligned to the texel size {}",
                    image.buffer, buffer->offset, texel_size),
        kImageDescriptorSection);
  }
  RETURN_IF_ERROR(model_state.requirements.RequireExtension("cl_khr_image2d_from_buffer"_name));
  RETURN_IF_ERROR(model_state.requirements.RequireAlignment(
      &Capabilities::image_pitch_alignment, memory.texel_box.row_stride / texel_size,
      "an image pitch, in texels,"));
  RETURN_IF_ERROR(model_state.requirements.RequireAlignment(&Capabilities::image_address_alignment,
                                                            address / texel_size,
                                                            "an image address, in texels,"));
  return memory;
}

}  // namespace

absl::Status ApplyCommand(ModelState& model_state, const DeclareQueue& command) {
  RETURN_IF_ERROR(BeginObjectCreation(model_state, command.name, 200,
                                      !command.is_out_of_order && !command.has_profiling));
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kInvalidFlags,
                                              {CL_INVALID_VALUE, CL_INVALID_QUEUE_PROPERTIES});
  model_state.validator.AcceptInvalidArgument(
      InvalidArgumentKind::kNullOwner, {CL_INVALID_DEVICE});  // the device is not in a NULL context
  if (command.is_out_of_order) {
    RETURN_IF_ERROR(model_state.requirements.RequireFeature(&Capabilities::has_out_of_order,
                                                            "out-of-order queues"));
  }
  if (command.device_index != 0) {
    if (model_state.has_own_context) {
      return absl::InvalidArgumentError(std::format(
          "queue: device={} must be 0 in a thread with own_context", command.device_index));
    }
    RETURN_IF_ERROR(model_state.requirements.RequireDevices(
        static_cast<int>(std::min<uint64_t>(command.device_index, 64)) + 1));
  }
  RETURN_IF_ERROR(model_state.ValidateCall("Command-Queues"));
  model_state.DeclareObject(command.name, QueueObject{model_state.sync_state.queues.size()});
  model_state.sync_state.queues.push_back({.is_out_of_order = command.is_out_of_order});
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const DeclareBuffer& command) {
  if (command.backing == MemoryBacking::kSvm) {
    if (command.size == 0 || command.host_access != HostAccess::kReadWrite) {
      return MakeUndefinedError(
          std::format("buffer: backing=svm has size={} and host_access={}; expected a "
                      "nonzero size and host_access=read_write",
                      command.size, command.host_access),
          "Shared Virtual Memory");
    }
    RETURN_IF_ERROR(model_state.CheckNameUnused(command.name));
    RETURN_IF_ERROR(model_state.requirements.RequireFeature(&Capabilities::has_coarse_svm,
                                                            "coarse-grained SVM"));
  } else {
    RETURN_IF_ERROR(BeginObjectCreation(model_state, command.name, 300));
    AcceptInvalidHostPointer(model_state.validator, command.backing);
    if (command.access == Access::kReadWrite)
      model_state.validator.AcceptVariant(CallVariant::kImpliedAccess);
    model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kZeroSize,
                                                {CL_INVALID_BUFFER_SIZE});
    if (command.size == 0)
      return MakeUndefinedError("buffer: size=0; expected at least 1", kBufferCreationSection);
  }
  RETURN_IF_ERROR(ReserveMemory(model_state, command.size));
  RETURN_IF_ERROR(model_state.ValidateCall(kBufferCreationSection));
  model_state.DeclareObject(
      command.name, AllocateMemoryObject(model_state, command, command.backing, command.data,
                                         StridedRegion::MakeContiguousRegion(0, command.size)));
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const DeclareSubBuffer& command) {
  // The minimum alignment of any device: the size of int16. [Querying Devices]
  constexpr uint64_t kMinAlignment = 64;
  RETURN_IF_ERROR(model_state.CheckNameUnused(command.name));
  ASSIGN_OR_RETURN(const TypedObject<MemoryObject> parent, model_state.FindBuffer(command.parent));
  if (parent->IsSvmAllocation()) {
    return MakeUndefinedError(
        std::format("sub_buffer: parent `{}` is an SVM allocation; expected a buffer",
                    command.parent),
        kBufferCreationSection);
  }
  MemoryObject view = MakeMemoryView(model_state, parent, command);
  view.offset += command.offset;
  view.size = ResolveSize(command.size, command.offset, parent->size);
  CallValidator& validator = model_state.validator;
  validator.AcceptVariant(CallVariant::kNullErrorCode);
  validator.AcceptInvalidArgument(InvalidArgumentKind::kNullObject, {CL_INVALID_MEM_OBJECT});
  validator.AcceptInvalidArgument(InvalidArgumentKind::kInvalidFlags, {CL_INVALID_VALUE});
  // An empty region also satisfies the specification's "not valid" condition.
  validator.AcceptInvalidArgument(InvalidArgumentKind::kZeroSize,
                                  {CL_INVALID_BUFFER_SIZE, CL_INVALID_VALUE});
  validator.AddErrorIf(parent->parent != nullptr, CL_INVALID_MEM_OBJECT,
                       ErrorCondition::kNestedSubBuffer);
  validator.AddErrorIf(
      StridedRegion::MakeContiguousRegion(command.offset, view.size).GetEndOffset() >
              parent->size ||
          view.size == 0,
      CL_INVALID_VALUE, ErrorCondition::kRegionOutsideParent);
  validator.AddErrorIf(view.size == 0, CL_INVALID_BUFFER_SIZE, ErrorCondition::kZeroSubBufferSize);
  const bool is_misaligned = command.offset % kMinAlignment != 0;
  validator.AddErrorIf(is_misaligned, CL_MISALIGNED_SUB_BUFFER_OFFSET,
                       ErrorCondition::kMisalignedSubBuffer);
  if (!is_misaligned) {
    RETURN_IF_ERROR(model_state.requirements.RequireAlignment(
        &Capabilities::sub_buffer_alignment, command.offset, "a sub-buffer offset"));
  }
  RETURN_IF_ERROR(model_state.ValidateCall(kBufferCreationSection));
  model_state.DeclareObject(command.name, std::move(view));
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const DeclareImage& command) {
  RETURN_IF_ERROR(BeginObjectCreation(model_state, command.name, 300));
  RETURN_IF_ERROR(model_state.requirements.RequireLimit(Limit::kImageSupport, 1));
  if (GetTexelSize(command.GetFormat()) == 0) {
    return MakeUndefinedError(std::format("image: order={} is incompatible with channel={}",
                                          command.order, command.GetFormat().type),
                              "Image Format Descriptor");
  }
  if (command.order == ChannelOrder::kDepth && command.type != ImageType::k2d &&
      command.type != ImageType::k2dArray) {
    return MakeUndefinedError(
        std::format("image: order=DEPTH has type={}; expected 2d or 2d_array", command.type),
        "Image Format Descriptor");
  }
  RETURN_IF_ERROR(RequireImageSize(model_state.requirements, command));
  RETURN_IF_ERROR(CheckImagePitches(command));
  MemoryObject memory{.flags = command};
  if (!command.buffer.empty()) {
    ASSIGN_OR_RETURN(memory, MakeImageFromBuffer(model_state, command));
  } else if (command.type == ImageType::k1dBuffer || command.backing == MemoryBacking::kSvm) {
    return MakeUndefinedError(command.backing == MemoryBacking::kSvm
                                  ? "image: backing=svm is valid only for buffers"
                                  : "image: type=1d_buffer requires buffer=",
                              kImageDescriptorSection);
  } else {
    if (command.type == ImageType::k2d || (command.type == ImageType::k3d && command.size[2] > 1)) {
      model_state.validator.AcceptVariant(CallVariant::kLegacy);
    }
    if (command.access == Access::kReadWrite)
      model_state.validator.AcceptVariant(CallVariant::kImpliedAccess);
    // With a NULL host pointer, a nonzero pitch would also make the descriptor invalid.
    if (command.row_pitch == 0 && command.slice_pitch == 0) {
      AcceptInvalidHostPointer(model_state.validator, command.backing);
    }
    RETURN_IF_ERROR(ReserveMemory(model_state, MakeStorageRegion(command).GetPaddedEndOffset()));
  }
  RETURN_IF_ERROR(model_state.requirements.RequireFormat(
      {command.type, memory.flags.access, command.GetFormat()}));
  RETURN_IF_ERROR(model_state.ValidateCall(kImageCreationSection));
  if (command.buffer.empty()) {
    memory = AllocateMemoryObject(model_state, command, command.backing, command.data,
                                  MakeStorageRegion(command));
    memory.texel_box = MakeStorageRegion(command).MakePackedRegion();
  }
  memory.image = std::make_unique<DeclareImage>(command);
  model_state.DeclareObject(command.name, std::move(memory));
  return absl::OkStatus();
}

absl::Status ApplyCommand(ModelState& model_state, const DeclareSampler& command) {
  const SamplerSettings sampling{command.is_normalized, command.addressing, command.filter};
  RETURN_IF_ERROR(BeginObjectCreation(
      model_state, command.name, 200,
      sampling == SamplerSettings{true, AddressingMode::kClamp, FilterMode::kNearest}));
  RETURN_IF_ERROR(model_state.requirements.RequireLimit(Limit::kImageSupport, 1));
  // An invalid context also has no device that supports images.
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kNullOwner,
                                              {CL_INVALID_OPERATION});
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kInvalidFlags,
                                              {CL_INVALID_VALUE});
  if (command.addressing >= AddressingMode::kRepeat && !command.is_normalized) {
    return MakeUndefinedError(
        std::format("sampler: addressing={} requires normalized coordinates", command.addressing),
        "Samplers");
  }
  RETURN_IF_ERROR(model_state.ValidateCall("Creating Sampler Objects"));
  model_state.DeclareObject(command.name, SamplerObject{sampling});
  return absl::OkStatus();
}

}  // namespace clobber
