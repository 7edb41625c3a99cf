// Assembles the source of a KernelSpec. The kernel stores its outputs in one struct per work-item.
#ifndef CLOBBER_GENERATE_HOST_KERNEL_SOURCE_BUILDER_H_
#define CLOBBER_GENERATE_HOST_KERNEL_SOURCE_BUILDER_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "generate/host/kernel_spec.h"

namespace clobber {

class KernelSourceBuilder {
 public:
  explicit KernelSourceBuilder(const KernelRequest& request) : kernel_name_(request.name) {}

  // Returns the name of the new parameter. In the kernel body, `i` is the linear work-item index.
  std::string AddParameter(absl::string_view type, char prefix, const ParameterUsage& usage = {});
  // Adds an output of `type` and returns its lvalue expression.
  std::string AddOutput(ValueType type);
  void StoreOutput(ValueType type, absl::string_view value) {
    AddLine(AddOutput(type), " = ", value, ";");
  }
  // Returns a name for a type or constant that is unique across kernels.
  std::string AllocateName(char prefix) {
    return absl::StrCat(kernel_name_, "_", std::string(1, prefix), name_count_++);
  }

  template <class... Parts>
  void AddLine(const Parts&... parts) {
    absl::StrAppend(&body_, parts..., "\n");
  }
  template <class... Parts>
  void AddDefinition(const Parts&... parts) {
    absl::StrAppend(&definitions_, parts..., "\n");
  }

  // Inserts the output parameter at `output_parameter_index`.
  KernelSpec FinishKernel(size_t output_parameter_index = 0);

  KernelSpec kernel_spec;

 private:
  std::string DefineOutputs();

  std::string kernel_name_;
  int name_count_ = 0;
  std::string definitions_;
  std::vector<std::string> parameters_;
  std::vector<ValueType> output_types_;
  std::string body_;
};

std::string FormatValueType(ValueType type);

}  // namespace clobber

#endif  // CLOBBER_GENERATE_HOST_KERNEL_SOURCE_BUILDER_H_
