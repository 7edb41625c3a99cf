// The calls for programs, kernel objects and launches.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/overloaded.h"
#include "driver/calls/translator.h"
#include "driver/info.h"

namespace clobber::calls {

namespace {

// Equivalent to clCreateKernel, but uses clCreateKernelsInProgram and releases the other kernels.
cl_kernel CreateKernelByEnumeration(cl_program program, const char* name, cl_int* error) {
  cl_uint kernel_count = 0;
  *error = clCreateKernelsInProgram(program, 0, nullptr, &kernel_count);
  std::vector<cl_kernel> kernels(kernel_count);
  if (*error == CL_SUCCESS)
    *error = clCreateKernelsInProgram(program, kernel_count, kernels.data(), nullptr);
  if (*error != CL_SUCCESS) return nullptr;
  cl_kernel matching_kernel = nullptr;
  for (cl_kernel kernel : kernels) {
    if (QueryInfoString(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME) == name) {
      matching_kernel = kernel;
    } else {
      clReleaseKernel(kernel);
    }
  }
  return matching_kernel;
}
constinit ApiFunction kernel_enumeration_function{
    "clCreateKernelsInProgram", ApiFunction::ReturnKind::kPointer,
    FunctionInvoker<CreateKernelByEnumeration>::InvokeFunction, "create_kernel_by_enumeration"};

}  // namespace

std::string GetDriverSource(const DeclareProgram& program) {
  if (program.build_method != BuildMethod::kRebuild) return program.source->text;
  return absl::StrCat("#if CLOBBER_STAGE == 2\n", program.source->text,
                      "#else\nkernel void first_stage(void) {}\n#endif\n");
}

std::string GetDriverOptions(const DeclareProgram& program) {
  std::vector<std::string> options;
  if (IsOfflineBuild(program.build_method)) {
    // Matches the default of the source's OpenCL C version. [Executing Kernels]
    if (program.standard < LanguageStandard::kCl20)
      options.emplace_back("-cl-uniform-work-group-size");
  } else if (program.standard != LanguageStandard::kDefault) {
    options.push_back(absl::StrCat("-cl-std=", GetEnumName(program.standard)));
  }
  if (program.build_method == BuildMethod::kRebuild) options.emplace_back("-DCLOBBER_STAGE=2");
  if (program.is_unoptimized) options.emplace_back("-cl-opt-disable");
  if (program.has_argument_info) options.emplace_back("-cl-kernel-arg-info");
  return absl::StrJoin(options, " ");
}

void StatementTranslator::TranslateCommand(const DeclareProgram& command) {
  Object program = MakeObject(ObjectKind::kProgram, command.name);
  program.program = &command;
  if (backend_.BuildProgram(program)) scope_.DeclareObject(program);
}

void StatementTranslator::TranslateCommand(const DeclareKernel& command) {
  const Object& program = GetObject(command.program);
  const std::vector<clc::Kernel>& functions = program.program->source->kernels;
  Object kernel = MakeObject(ObjectKind::kKernel, command.name);
  kernel.parent = program.GetLink();
  kernel.program = program.program;
  kernel.function =
      std::to_address(std::ranges::find(functions, command.function, &clc::Kernel::name));
  CreateObject(kernel,
               HasCallVariant(CallVariant::kCreateAllKernels) ? kernel_enumeration_function
                                                              : CL_FUNCTION(clCreateKernel),
               {MakeObjectOperand(program), command.function.GetCString()});
}

void StatementTranslator::TranslateCommand(const CloneKernel& command) {
  const Object& source_kernel = GetObject(command.kernel);
  Object clone = MakeObject(ObjectKind::kKernel, command.name);
  clone.parent = source_kernel.parent;
  clone.program = source_kernel.program;
  clone.function = source_kernel.function;
  CreateObject(clone, CL_FUNCTION(clCloneKernel), {MakeObjectOperand(source_kernel)});
}

bool StatementTranslator::SetKernelArgument(const Object& kernel, const Argument& argument) {
  const uint64_t argument_index = argument.index;
  const uint64_t extra_size = HasInvalidArgument(InvalidArgumentKind::kArgumentSize) ? 1 : 0;
  const auto set_argument = [&](const Operand& size, const Operand& value) {
    return IssueCall(CL_FUNCTION(clSetKernelArg),
                     {MakeObjectOperand(kernel), argument_index, size, MakePointerOperand(value)});
  };
  const auto set_object_argument = [&](Name name) {
    const Object& object = GetObject(name);
    if (object.kind == ObjectKind::kSvm) {
      return IssueCall(CL_FUNCTION(clSetKernelArgSVMPointer), {&kernel, argument_index, &object});
    }
    const ApiConstant size = object.kind == ObjectKind::kSampler ? CL_CONSTANT(sizeof(cl_sampler))
                                                                 : CL_CONSTANT(sizeof(cl_mem));
    return set_argument(extra_size ? Operand(size.value + extra_size) : size,
                        HandleAddress{&object});
  };
  return std::visit(
      Overloaded{
          set_object_argument,
          [&](const Data& data) {
            const uint64_t size = kernel.function->parameters[argument_index].size + extra_size;
            return set_argument(size, HostMemory{HostMemory::Usage::kTransient, size, &data});
          },
          [&](NullArgument) {
            const Object* const null_object = nullptr;
            return set_argument(CL_CONSTANT(sizeof(cl_mem)),
                                HasCallVariant(CallVariant::kNullHandle)
                                    ? Operand(HandleArray{ObjectKind::kBuffer, {&null_object, 1}})
                                    : nullptr);
          },
          [&](LocalArgument local_argument) { return set_argument(local_argument.size, nullptr); }},
      argument.value);
}

void StatementTranslator::TranslateCommand(const SetArguments& command) {
  const Object& kernel = GetObject(command.kernel);
  for (const Argument& argument : command.arguments) SetKernelArgument(kernel, argument);
}

void StatementTranslator::TranslateCommand(const Launch& command) {
  const Object& kernel = GetObject(command.kernel);
  for (const Argument& argument : command.arguments) {
    if (!SetKernelArgument(kernel, argument)) return;
  }
  if (HasCallVariant(CallVariant::kLegacy)) {
    EnqueueCommand(command, CL_CONSTANT(CL_COMMAND_TASK), CL_FUNCTION(clEnqueueTask), {&kernel});
    return;
  }
  const Size3 local_size = ReplaceZerosWithOnes(command.local_size);
  const uint64_t work_item_count = local_size[0] * local_size[1] * local_size[2];
  const Object& device = context_objects_.devices[GetQueue(command.queue).size];
  if (work_item_count > 1 && !expected_error_ &&
      !backend_.CheckWorkGroupSize(kernel, device, work_item_count))
    return;

  const int dimension_count = GetDimensionCount(command);
  const auto make_sizes_or_null = [dimension_count](const Size3& sizes, bool is_required) {
    return is_required || sizes != Size3{} ? Operand(SizeArray{sizes, dimension_count}) : nullptr;
  };
  Size3 global_size = command.global_size;
  if (HasCallVariant(CallVariant::kEmptyRange)) global_size[0] = 0;
  // An empty launch is "similar to an enqueued marker", so its command type is unspecified.
  EnqueueCommand(
      command,
      HasCallVariant(CallVariant::kEmptyRange) ? ApiConstant()
                                               : CL_CONSTANT(CL_COMMAND_NDRANGE_KERNEL),
      CL_FUNCTION(clEnqueueNDRangeKernel),
      {MakeObjectOperand(kernel),
       static_cast<uint64_t>(
           HasInvalidArgument(InvalidArgumentKind::kZeroDimensions) ? 0 : dimension_count),
       make_sizes_or_null(command.global_offset, HasCallVariant(CallVariant::kZeroOffset)),
       make_sizes_or_null(global_size, true), make_sizes_or_null(command.local_size, false)});
}

}  // namespace clobber::calls
