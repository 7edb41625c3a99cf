// Checks the queries whose results can be derived from a script.
#include "clc/operations.h"
#include "driver/calls/info_query_checker.h"
#include "driver/calls/translator.h"

namespace clobber::calls {
namespace {

void CheckQueueQueries(CallBackend& backend, const Object& queue,
                       const ContextObjects& context_objects) {
  const InfoQueryChecker checker{backend, CL_FUNCTION(clGetCommandQueueInfo), queue,
                                 "Command-Queues"};
  checker.ExpectPointer(CL_CONSTANT(CL_QUEUE_CONTEXT), &context_objects.context);
  checker.ExpectPointer(CL_CONSTANT(CL_QUEUE_DEVICE), &context_objects.devices[queue.size]);
  checker.ExpectValue(CL_CONSTANT(CL_QUEUE_PROPERTIES), sizeof(cl_bitfield),
                      MakeQueueFlags(queue.flags));
  checker.ExpectResultSize(sizeof(cl_uint), {CL_CONSTANT(CL_QUEUE_REFERENCE_COUNT)});
  const InfoQueryChecker context_checker{backend, CL_FUNCTION(clGetContextInfo),
                                         context_objects.context, "Contexts"};
  context_checker.ExpectUint(CL_CONSTANT(CL_CONTEXT_NUM_DEVICES), context_objects.devices.size());
  context_checker.ExpectResultSize(sizeof(cl_uint), {CL_CONSTANT(CL_CONTEXT_REFERENCE_COUNT)});
  if (context_objects.devices.size() == 1)
    context_checker.ExpectPointer(CL_CONSTANT(CL_CONTEXT_DEVICES), &context_objects.devices[0]);
  CheckDeviceQueries(backend, context_objects.devices[queue.size],
                     queue.declaration->call_variant == CallVariant::kProperties ? 200 : 120);
}

void CheckProgramQueries(CallBackend& backend, const Object& program,
                         const ContextObjects& context_objects) {
  static constexpr char kSpecSection[] = "Program Object Queries";
  const InfoQueryChecker checker{backend, CL_FUNCTION(clGetProgramInfo), program, kSpecSection};
  const std::vector<clc::Kernel>& kernels = program.program->source->kernels;
  checker.ExpectPointer(CL_CONSTANT(CL_PROGRAM_CONTEXT), &context_objects.context);
  checker.ExpectUint(CL_CONSTANT(CL_PROGRAM_NUM_DEVICES), context_objects.devices.size());
  checker.ExpectSize(CL_CONSTANT(CL_PROGRAM_NUM_KERNELS), kernels.size());
  if (kernels.size() == 1)
    checker.ExpectString(CL_CONSTANT(CL_PROGRAM_KERNEL_NAMES), kernels[0].name.GetCString());
  const InfoQueryChecker build_checker{backend, CL_FUNCTION(clGetProgramBuildInfo), program,
                                       kSpecSection, &context_objects.devices[0]};
  build_checker.ExpectUint(CL_CONSTANT(CL_PROGRAM_BUILD_STATUS), CL_CONSTANT(CL_BUILD_SUCCESS));
  build_checker.ExpectUint(CL_CONSTANT(CL_PROGRAM_BINARY_TYPE),
                           CL_CONSTANT(CL_PROGRAM_BINARY_TYPE_EXECUTABLE));
  checker.ExpectResultSize(sizeof(cl_uint), {CL_CONSTANT(CL_PROGRAM_REFERENCE_COUNT)});
  if (context_objects.devices.size() == 1)
    checker.ExpectPointer(CL_CONSTANT(CL_PROGRAM_DEVICES), &context_objects.devices[0]);
  if (program.program->build_method != BuildMethod::kSource &&
      program.program->build_method != BuildMethod::kSplitSource)
    return;
  checker.ExpectString(CL_CONSTANT(CL_PROGRAM_SOURCE), program.program->source->text.c_str());
  build_checker.ExpectString(CL_CONSTANT(CL_PROGRAM_BUILD_OPTIONS),
                             GetDriverOptions(*program.program).c_str());
}

void CheckKernelArgumentQueries(const InfoQueryChecker& checker, const clc::Parameter& parameter) {
  constexpr ApiConstant kPrivateQualifier = CL_CONSTANT(CL_KERNEL_ARG_ADDRESS_PRIVATE);
  constexpr ApiConstant kGlobalQualifier = CL_CONSTANT(CL_KERNEL_ARG_ADDRESS_GLOBAL);
  constexpr ApiConstant kAddressQualifiers[] = {kPrivateQualifier,
                                                kGlobalQualifier,
                                                CL_CONSTANT(CL_KERNEL_ARG_ADDRESS_CONSTANT),
                                                CL_CONSTANT(CL_KERNEL_ARG_ADDRESS_LOCAL),
                                                kGlobalQualifier,
                                                kPrivateQualifier};
  constexpr ApiConstant kAccessQualifiers[] = {CL_CONSTANT(CL_KERNEL_ARG_ACCESS_READ_WRITE),
                                               CL_CONSTANT(CL_KERNEL_ARG_ACCESS_READ_ONLY),
                                               CL_CONSTANT(CL_KERNEL_ARG_ACCESS_WRITE_ONLY)};
  checker.ExpectUint(CL_CONSTANT(CL_KERNEL_ARG_ADDRESS_QUALIFIER),
                     kAddressQualifiers[static_cast<size_t>(parameter.kind)]);
  checker.ExpectUint(CL_CONSTANT(CL_KERNEL_ARG_ACCESS_QUALIFIER),
                     parameter.kind == clc::Parameter::Kind::kImage
                         ? kAccessQualifiers[static_cast<size_t>(parameter.access)]
                         : CL_CONSTANT(CL_KERNEL_ARG_ACCESS_NONE));
  checker.ExpectString(CL_CONSTANT(CL_KERNEL_ARG_NAME), parameter.name.GetCString());
  if (parameter.kind >= clc::Parameter::Kind::kImage) return;
  static constexpr ApiConstant kTypeQualifiers[] = {CL_CONSTANT(CL_KERNEL_ARG_TYPE_CONST),
                                                    CL_CONSTANT(CL_KERNEL_ARG_TYPE_RESTRICT),
                                                    CL_CONSTANT(CL_KERNEL_ARG_TYPE_VOLATILE)};
  const cl_bitfield qualifiers =
      (parameter.access == Access::kReadOnly ? CL_KERNEL_ARG_TYPE_CONST : 0) |
      (parameter.is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
      (parameter.is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
  checker.ExpectValue(CL_CONSTANT(CL_KERNEL_ARG_TYPE_QUALIFIER), sizeof(cl_bitfield),
                      BitfieldOperand{qualifiers, kTypeQualifiers});
  if (!parameter.type || parameter.has_typedef_name) return;
  const char* const pointer_suffix = parameter.kind == clc::Parameter::Kind::kValue ? "" : "*";
  checker.ExpectString(CL_CONSTANT(CL_KERNEL_ARG_TYPE_NAME),
                       (clc::FormatValueType(*parameter.type) + pointer_suffix).c_str());
}

void CheckKernelQueries(CallBackend& backend, const Object& kernel,
                        const ContextObjects& context_objects, ObjectScope& scope) {
  static constexpr char kSpecSection[] = "Kernel Object Queries";
  const clc::Kernel& function = *kernel.function;
  const InfoQueryChecker checker{backend, CL_FUNCTION(clGetKernelInfo), kernel, kSpecSection};
  checker.ExpectString(CL_CONSTANT(CL_KERNEL_FUNCTION_NAME), function.name.GetCString());
  checker.ExpectUint(CL_CONSTANT(CL_KERNEL_NUM_ARGS), function.parameters.size());
  checker.ExpectPointer(CL_CONSTANT(CL_KERNEL_CONTEXT), &context_objects.context);
  checker.ExpectParent(CL_CONSTANT(CL_KERNEL_PROGRAM), scope);
  checker.ExpectResultSize(sizeof(cl_uint), {CL_CONSTANT(CL_KERNEL_REFERENCE_COUNT)});
  const InfoQueryChecker work_group_checker{backend, CL_FUNCTION(clGetKernelWorkGroupInfo), kernel,
                                            kSpecSection, &context_objects.devices[0]};
  work_group_checker.ExpectResultSize(sizeof(size_t),
                                      {CL_CONSTANT(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)});
  work_group_checker.ExpectResultSize(sizeof(cl_ulong), {CL_CONSTANT(CL_KERNEL_LOCAL_MEM_SIZE),
                                                         CL_CONSTANT(CL_KERNEL_PRIVATE_MEM_SIZE)});
  work_group_checker.ExpectValue(CL_CONSTANT(CL_KERNEL_COMPILE_WORK_GROUP_SIZE), 3 * sizeof(size_t),
                                 SizeArray{function.required_local_size.value_or(Size3{})});
  if (!kernel.program->has_argument_info || kernel.program->build_method != BuildMethod::kSource)
    return;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    CheckKernelArgumentQueries({backend, CL_FUNCTION(clGetKernelArgInfo), kernel, kSpecSection, i},
                               function.parameters[i]);
  }
}

void CheckMemoryQueries(CallBackend& backend, const Object& memory,
                        const ContextObjects& context_objects, ObjectScope& scope,
                        std::optional<MemoryOffset> host_address) {
  const InfoQueryChecker checker{backend, CL_FUNCTION(clGetMemObjectInfo), memory,
                                 "Memory Object Queries"};
  const auto* sub_buffer = memory.declaration->GetCommand<DeclareSubBuffer>();
  checker.ExpectUint(CL_CONSTANT(CL_MEM_TYPE), memory.image ? GetApiConstant(memory.image->type)
                                                            : CL_CONSTANT(CL_MEM_OBJECT_BUFFER));
  checker.ExpectPointer(CL_CONSTANT(CL_MEM_CONTEXT), &context_objects.context);
  checker.ExpectResultSize(sizeof(cl_uint),
                           {CL_CONSTANT(CL_MEM_MAP_COUNT), CL_CONSTANT(CL_MEM_REFERENCE_COUNT)});
  checker.ExpectSize(CL_CONSTANT(CL_MEM_OFFSET), sub_buffer ? sub_buffer->offset : 0);
  checker.ExpectParent(CL_CONSTANT(CL_MEM_ASSOCIATED_MEMOBJECT), scope);
  if (!memory.image) checker.ExpectSize(CL_CONSTANT(CL_MEM_SIZE), memory.size);
  if (memory.declaration->call_variant == CallVariant::kProperties) {
    checker.ExpectValue(CL_CONSTANT(CL_MEM_PROPERTIES), sizeof(cl_mem_properties), kZero);
    checker.ExpectUint(CL_CONSTANT(CL_MEM_USES_SVM_POINTER), CL_CONSTANT(CL_FALSE));
  }
  if (memory.parent.name.empty()) {
    // A driver may report CL_MEM_READ_WRITE when that flag was only implied.
    const bool is_access_implied = memory.declaration->call_variant == CallVariant::kImpliedAccess;
    checker.ExpectValue(CL_CONSTANT(CL_MEM_FLAGS), sizeof(cl_mem_flags),
                        MakeMemoryFlags(memory.flags),
                        ~cl_mem_flags{is_access_implied ? CL_MEM_READ_WRITE : 0u});
  } else if (sub_buffer) {
    // Of a sub-buffer's inherited flags, only the access qualifiers are specified to be returned.
    const cl_mem_flags guaranteed_flags =
        memory.flags & ~(CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR);
    checker.ExpectValue(CL_CONSTANT(CL_MEM_FLAGS), sizeof(cl_mem_flags),
                        MakeMemoryFlags(guaranteed_flags), guaranteed_flags);
  }
  if (host_address) {
    checker.ExpectPointer(CL_CONSTANT(CL_MEM_HOST_PTR), *host_address);
  } else if (!(memory.flags & CL_MEM_USE_HOST_PTR)) {
    checker.ExpectPointer(CL_CONSTANT(CL_MEM_HOST_PTR), nullptr);
  }
}

void CheckImageQueries(CallBackend& backend, const Object& image, ObjectScope& scope) {
  const InfoQueryChecker checker{backend, CL_FUNCTION(clGetImageInfo), image,
                                 "Image Object Queries"};
  const cl_image_desc descriptor = MakeImageDescriptor(*image.image);
  checker.ExpectValue(CL_CONSTANT(CL_IMAGE_FORMAT), sizeof(cl_image_format),
                      FormatOperand{image.image->GetFormat()});
  checker.ExpectSize(CL_CONSTANT(CL_IMAGE_ELEMENT_SIZE), GetTexelSize(image.image->GetFormat()));
  checker.ExpectSize(CL_CONSTANT(CL_IMAGE_WIDTH), descriptor.image_width);
  checker.ExpectSize(CL_CONSTANT(CL_IMAGE_HEIGHT), descriptor.image_height);
  checker.ExpectSize(CL_CONSTANT(CL_IMAGE_DEPTH), descriptor.image_depth);
  checker.ExpectSize(CL_CONSTANT(CL_IMAGE_ARRAY_SIZE), descriptor.image_array_size);
  checker.ExpectParent(CL_CONSTANT(CL_IMAGE_BUFFER), scope);
  checker.ExpectResultSize(sizeof(size_t),
                           {CL_CONSTANT(CL_IMAGE_ROW_PITCH), CL_CONSTANT(CL_IMAGE_SLICE_PITCH)});
  checker.ExpectUint(CL_CONSTANT(CL_IMAGE_NUM_MIP_LEVELS), kZero);
  checker.ExpectUint(CL_CONSTANT(CL_IMAGE_NUM_SAMPLES), kZero);
}

void CheckSamplerQueries(CallBackend& backend, const Object& sampler,
                         const ContextObjects& context_objects) {
  const InfoQueryChecker checker{backend, CL_FUNCTION(clGetSamplerInfo), sampler,
                                 "Sampler Object Queries"};
  const DeclareSampler& declaration = *sampler.declaration->GetCommand<DeclareSampler>();
  checker.ExpectPointer(CL_CONSTANT(CL_SAMPLER_CONTEXT), &context_objects.context);
  checker.ExpectResultSize(sizeof(cl_uint), {CL_CONSTANT(CL_SAMPLER_REFERENCE_COUNT)});
  checker.ExpectUint(CL_CONSTANT(CL_SAMPLER_NORMALIZED_COORDS),
                     GetApiConstant(declaration.is_normalized));
  checker.ExpectUint(CL_CONSTANT(CL_SAMPLER_ADDRESSING_MODE),
                     GetApiConstant(declaration.addressing));
  checker.ExpectUint(CL_CONSTANT(CL_SAMPLER_FILTER_MODE), GetApiConstant(declaration.filter));
}

void CheckEventQueries(CallBackend& backend, const Object& event,
                       const ContextObjects& context_objects, ObjectScope& scope) {
  const InfoQueryChecker checker{backend, CL_FUNCTION(clGetEventInfo), event, "Event Objects"};
  checker.ExpectPointer(CL_CONSTANT(CL_EVENT_CONTEXT), &context_objects.context);
  checker.ExpectResultSize(sizeof(cl_uint), {CL_CONSTANT(CL_EVENT_REFERENCE_COUNT)});
  if (event.command_type.name)
    checker.ExpectUint(CL_CONSTANT(CL_EVENT_COMMAND_TYPE), event.command_type);
  constexpr ApiConstant kQueueParameter = CL_CONSTANT(CL_EVENT_COMMAND_QUEUE);
  if (event.declaration->IsCommand<DeclareUserEvent>()) {
    checker.ExpectPointer(kQueueParameter, nullptr);
    checker.ExpectUint(CL_CONSTANT(CL_EVENT_COMMAND_EXECUTION_STATUS),
                       event.is_pending ? CL_CONSTANT(CL_SUBMITTED) : CL_CONSTANT(CL_COMPLETE));
  } else if (event.parent.name.empty()) {
    checker.ExpectPointer(kQueueParameter, &context_objects.queue);
  } else if (const Object* queue = scope.ResolveLink(event.parent);
             queue && GetReferenceCounter(*queue) > 0) {
    checker.ExpectPointer(kQueueParameter, queue);
  }
}

}  // namespace

std::optional<MemoryOffset> StatementTranslator::GetHostAddress(const Object& memory,
                                                                uint64_t offset) {
  if (!(memory.flags & CL_MEM_USE_HOST_PTR)) return std::nullopt;
  if (memory.parent.name.empty()) return MemoryOffset{&memory, offset};
  const auto* sub_buffer = memory.declaration->GetCommand<DeclareSubBuffer>();
  const Object* parent = scope_.ResolveLink(memory.parent);
  if (!sub_buffer || !parent) return std::nullopt;
  return MemoryOffset{parent, sub_buffer->offset + offset};
}

void StatementTranslator::IssueInvalidQuery(const Object& object) {
  static const Data& placeholder_data = *new Data;
  const auto issue_query = [&](const ApiFunction& function, ApiConstant parameter) {
    IssueCall(function,
              {MakeObjectOperand(object), MakeFlagsOperand(parameter),
               MakeSizeOperand(sizeof(cl_context)),
               HostMemory{HostMemory::Usage::kTransient, sizeof(cl_context), &placeholder_data},
               nullptr});
  };
  switch (object.kind) {
    case ObjectKind::kQueue:
      return issue_query(CL_FUNCTION(clGetCommandQueueInfo), CL_CONSTANT(CL_QUEUE_CONTEXT));
    case ObjectKind::kProgram:
      return issue_query(CL_FUNCTION(clGetProgramInfo), CL_CONSTANT(CL_PROGRAM_CONTEXT));
    case ObjectKind::kKernel:
      return issue_query(CL_FUNCTION(clGetKernelInfo), CL_CONSTANT(CL_KERNEL_CONTEXT));
    case ObjectKind::kSampler:
      return issue_query(CL_FUNCTION(clGetSamplerInfo), CL_CONSTANT(CL_SAMPLER_CONTEXT));
    case ObjectKind::kEvent:
      return issue_query(CL_FUNCTION(clGetEventInfo), CL_CONSTANT(CL_EVENT_CONTEXT));
    case ObjectKind::kImage:
      return issue_query(CL_FUNCTION(clGetImageInfo), CL_CONSTANT(CL_IMAGE_WIDTH));
    default:
      return issue_query(CL_FUNCTION(clGetMemObjectInfo), CL_CONSTANT(CL_MEM_CONTEXT));
  }
}

void StatementTranslator::TranslateCommand(const Query& command) {
  const Object& object = GetObject(command.object);
  if (expected_error_) return IssueInvalidQuery(object);
  switch (object.kind) {
    case ObjectKind::kQueue:
      return CheckQueueQueries(backend_, object, context_objects_);
    case ObjectKind::kProgram:
      return CheckProgramQueries(backend_, object, context_objects_);
    case ObjectKind::kKernel:
      return CheckKernelQueries(backend_, object, context_objects_, scope_);
    case ObjectKind::kSampler:
      return CheckSamplerQueries(backend_, object, context_objects_);
    case ObjectKind::kEvent:
      return CheckEventQueries(backend_, object, context_objects_, scope_);
    default:
      CheckMemoryQueries(backend_, object, context_objects_, scope_, GetHostAddress(object, 0));
      if (object.image) CheckImageQueries(backend_, object, scope_);
  }
}

}  // namespace clobber::calls
