#include "generate/host/kernel_source_builder.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"

namespace clobber {

std::string FormatValueType(ValueType type) {
  return type.width == 1 ? std::string(GetEnumName(type.scalar))
                         : absl::StrCat(GetEnumName(type.scalar), type.width);
}

std::string KernelSourceBuilder::AddParameter(absl::string_view type, char prefix,
                                              const ParameterUsage& usage) {
  std::string name = absl::StrCat(std::string(1, prefix), parameters_.size());
  parameters_.push_back(absl::StrCat(type, " ", name));
  kernel_spec.parameters.push_back(usage);
  return name;
}

std::string KernelSourceBuilder::AddOutput(ValueType type) {
  output_types_.push_back(type);
  return absl::StrCat("out[i].m", output_types_.size() - 1);
}

// The struct has no padding, because a store may modify padding and the model would have to track
// that.
std::string KernelSourceBuilder::DefineOutputs() {
  if (output_types_.size() == 1) {
    absl::StrReplaceAll({{"out[i].m0", "out[i]"}}, &body_);
    return FormatValueType(output_types_[0]);
  }
  AddDefinition("typedef struct {");
  size_t size = 0, alignment = 0;
  for (size_t member_size = GetSize({Scalar::kLong, 16}); member_size > 0; member_size /= 2) {
    for (size_t i = 0; i < output_types_.size(); ++i) {
      if (GetSize(output_types_[i]) != member_size) continue;
      AddDefinition(FormatValueType(output_types_[i]), " m", i, ";");
      size += member_size;
      alignment = std::max(alignment, member_size);
    }
  }
  if (size % alignment != 0) AddDefinition("uchar rest[", alignment - size % alignment, "];");
  std::string type = AllocateName('o');
  AddDefinition("} ", type, ";");
  return type;
}

KernelSpec KernelSourceBuilder::FinishKernel(size_t output_parameter_index) {
  if (!output_types_.empty()) {
    const std::string type = DefineOutputs();
    output_parameter_index = std::min(output_parameter_index, parameters_.size());
    parameters_.insert(parameters_.begin() + output_parameter_index,
                       absl::StrCat("global ", type, "* out"));
    kernel_spec.parameters.insert(kernel_spec.parameters.begin() + output_parameter_index,
                                  {ParameterUsage::Role::kOutput});
  }
  std::string index_expression;
  for (int axis = kernel_spec.dimension_count - 1; axis >= 0; --axis) {
    if (!index_expression.empty())
      index_expression = absl::Substitute("($0) * get_global_size($1) + ", index_expression, axis);
    absl::SubstituteAndAppend(&index_expression, "get_global_id($0)", axis);
    if (kernel_spec.has_offset_support)
      absl::SubstituteAndAppend(&index_expression, " - get_global_offset($0)", axis);
  }
  kernel_spec.source = absl::StrCat(definitions_, "kernel void ", kernel_name_, "(",
                                    absl::StrJoin(parameters_, ", "),
                                    ") {\nsize_t i = ", index_expression, ";\n", body_, "}\n");
  return std::move(kernel_spec);
}

}  // namespace clobber
