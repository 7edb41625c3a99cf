// Executes one kernel launch on the memory of the reference model.
#ifndef CLOBBER_REFERENCE_KERNEL_INTERPRETER_H_
#define CLOBBER_REFERENCE_KERNEL_INTERPRETER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "clc/program.h"
#include "reference/bytes.h"
#include "reference/image/view.h"
#include "reference/values/value.h"
#include "types/capabilities.h"
#include "types/feature_set.h"

namespace clobber {

// A buffer or sub-buffer. Arguments that alias share `bytes`, which is null for a NULL pointer.
struct BufferView {
  Bytes* bytes = nullptr;
  size_t offset = 0;
  size_t size = 0;
  Access access = Access::kReadWrite;
};

struct LocalMemoryArgument {
  size_t size = 0;
};

// The span alternative holds the bytes of a by-value argument.
using KernelArgument = std::variant<absl::Span<const uint8_t>, BufferView, LocalMemoryArgument,
                                    ImageView, SamplerSettings>;

// The caller must have checked that `arguments` match the kernel's parameters and that the range is
// valid and non-empty. If `global_size` is not a multiple of `local_size`, work-groups are
// non-uniform.
struct KernelLaunch {
  const clc::Program* program = nullptr;
  size_t kernel_index = 0;  // an index into program->kernels
  absl::Span<const KernelArgument> arguments;
  int dimension_count = 1;
  Size3 global_offset{0, 0, 0};
  Size3 global_size{1, 1, 1};
  // If nullopt, the driver chooses the local size, and all values that depend on it are
  // unspecified.
  std::optional<Size3> local_size;
  FloatRules float_rules;
  LeniencySet leniencies;
  bool is_from_spirv = false;
  // Counts operations on one lane of one work-item. A launch that needs more fails with
  // MakeLimitError().
  uint64_t max_operation_count = uint64_t{1} << 32;
};

struct LaunchReport {
  FeatureSet features;  // run-time features that are not visible in the source
  uint64_t operation_count = 0;
  LeniencySet applicable_leniencies;
  // Set on undefined behavior: the linear index of the failing work-item, with dimension 0 varying
  // fastest.
  std::optional<uint64_t> undefined_item_index;
};

// On undefined behavior, returns an error that names the source line and leaves writable memory in
// an arbitrary state. Writes only through non-const global pointers and writable images. Adds the
// launch's local memory, constant memory, parameter size and address width to `requirements`.
absl::Status InterpretLaunch(const KernelLaunch& launch, RequirementCollector& requirements,
                             LaunchReport& report);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_KERNEL_INTERPRETER_H_
