#include "reference/host/arguments.h"

#include <CL/cl.h>

#include <ranges>
#include <utility>

#include "base/format.h"
#include "types/error_condition.h"

namespace clobber {
namespace {

using ParameterKind = clc::Parameter::Kind;

absl::Status MakeArgumentMismatchError(const clc::Parameter& parameter,
                                       absl::string_view actual_argument) {
  constexpr absl::string_view kExpectedArguments[] = {
      "a value",  "a buffer or null", "a buffer or null", "a nonzero local memory size",
      "an image", "a sampler"};
  return MakeUndefinedError(
      std::format("the argument is {}; parameter `{}` requires {}", actual_argument, parameter.name,
                  kExpectedArguments[std::to_underlying(parameter.kind)]),
      "Setting Kernel Arguments");
}

absl::Status CheckImageArgument(ModelState& model_state, const clc::Parameter& parameter,
                                const MemoryObject& memory) {
  const DeclareImage& image = *memory.image;
  const Access access = memory.flags.access;
  if (image.type != parameter.image_type ||
      (image.order == ChannelOrder::kDepth) != parameter.is_depth_image ||
      (parameter.access == Access::kReadWrite && access != Access::kReadWrite)) {
    return MakeUndefinedError(
        std::format("image `{}` has type={}, depth={}, access={}; parameter `{}` requires "
                    "type={}, depth={}, access={}",
                    image.name, image.type, image.order == ChannelOrder::kDepth, access,
                    parameter.name, parameter.image_type, parameter.is_depth_image,
                    parameter.access),
        "Setting Kernel Arguments");
  }
  model_state.validator.AddErrorIf(access != Access::kReadWrite && access != parameter.access,
                                   CL_INVALID_ARG_VALUE, ErrorCondition::kImageAccessMismatch);
  if (parameter.access != Access::kReadOnly && image.order >= ChannelOrder::kSrgba) {
    RETURN_IF_ERROR(model_state.requirements.RequireExtension("cl_khr_srgb_image_writes"_name));
  }
  if (parameter.access != Access::kReadWrite) return absl::OkStatus();
  return model_state.requirements.RequireFormat({image.type, access, image.GetFormat(), true});
}

absl::StatusOr<BoundArgument> BindObject(ModelState& model_state, const clc::Parameter& parameter,
                                         Name name) {
  ASSIGN_OR_RETURN(ObjectPtr object, model_state.FindAnyObject(name));
  const MemoryObject* memory = object->GetIfType<MemoryObject>();
  if (parameter.kind == ParameterKind::kImage && memory && memory->image) {
    RETURN_IF_ERROR(CheckImageArgument(model_state, parameter, *memory));
  } else if (parameter.kind == ParameterKind::kGlobal ||
             parameter.kind == ParameterKind::kConstant) {
    if (!memory || memory->image)
      return MakeArgumentMismatchError(parameter, object->DescribeObject());
    if (memory->IsSvmAllocation() && model_state.validator.HasInvalidArgument()) {
      return MakeArgumentMismatchError(parameter, "an SVM allocation in a statement with invalid=");
    }
  } else if (parameter.kind != ParameterKind::kSampler || !object->GetIfType<SamplerObject>()) {
    return MakeArgumentMismatchError(parameter, object->DescribeObject());
  }
  return object;
}

absl::StatusOr<BoundArgument> BindArgument(ModelState& model_state, const clc::Parameter& parameter,
                                           const Argument& argument) {
  if (const auto* local_argument = std::get_if<LocalArgument>(&argument.value)) {
    if (parameter.kind != ParameterKind::kLocal || local_argument->size == 0) {
      return MakeArgumentMismatchError(
          parameter, std::format("local memory of {} bytes", local_argument->size));
    }
    return *local_argument;
  }
  model_state.validator.AcceptInvalidArgument(InvalidArgumentKind::kArgumentSize,
                                              {CL_INVALID_ARG_SIZE});
  if (const auto* data = std::get_if<Data>(&argument.value)) {
    if (parameter.kind != ParameterKind::kValue)
      return MakeArgumentMismatchError(parameter, "a value");
    ValueBytes bytes(parameter.size);
    data->FillBytes(absl::MakeSpan(bytes));
    return bytes;
  }
  if (const Name* name = std::get_if<Name>(&argument.value)) {
    return BindObject(model_state, parameter, *name);
  }
  // The specification lists no error for the size of a NULL argument.
  const bool is_pointer =
      parameter.kind == ParameterKind::kGlobal || parameter.kind == ParameterKind::kConstant;
  if (!is_pointer) return MakeArgumentMismatchError(parameter, "null");
  if (model_state.validator.HasInvalidArgument())
    return MakeArgumentMismatchError(parameter, "null in a statement with invalid=");
  model_state.validator.AcceptVariant(CallVariant::kNullHandle);
  return NullArgument{};
}

}  // namespace

ArgumentTransaction::~ArgumentTransaction() {
  for (auto& [index, previous_value] : std::views::reverse(previous_values_)) {
    kernel_.arguments[index] = std::move(previous_value);
  }
}

absl::Status ArgumentTransaction::SetKernelArguments(ModelState& model_state,
                                                     const Arguments& arguments) {
  const std::vector<clc::Parameter>& parameters = kernel_.GetFunction().parameters;
  for (const Argument& argument : arguments) {
    if (argument.index >= parameters.size()) {
      if (!std::holds_alternative<NullArgument>(argument.value)) {
        return absl::InvalidArgumentError(
            std::format("argument index {} is out of range [0, {}) for kernel function `{}`",
                        argument.index, parameters.size(), kernel_.GetFunction().name));
      }
      model_state.validator.AddErrorIf(true, CL_INVALID_ARG_INDEX,
                                       ErrorCondition::kArgumentIndexOutOfRange);
      continue;
    }
    ASSIGN_OR_RETURN(BoundArgument value,
                     BindArgument(model_state, parameters[argument.index], argument));
    previous_values_.emplace_back(
        argument.index, std::exchange(kernel_.arguments[argument.index], std::move(value)));
  }
  return absl::OkStatus();
}

}  // namespace clobber
