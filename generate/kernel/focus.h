// Chooses the kernels of a batch: those with a focused feature, and in a suite those with the
// rarest features.
#ifndef CLOBBER_GENERATE_KERNEL_FOCUS_H_
#define CLOBBER_GENERATE_KERNEL_FOCUS_H_

#include <optional>

#include "absl/functional/function_ref.h"
#include "generate/kernel/source.h"
#include "generate/scenario_builder.h"

namespace clobber::kernels {

// Calls `generate_kernel` until a kernel suits `options`, and returns it. Returns nullopt if no
// kernel has a focused feature.
std::optional<KernelSource> SelectKernel(
    const ScenarioBuilderOptions& options, Dialect dialect, Random& random,
    absl::FunctionRef<KernelSource(const Dialect&)> generate_kernel);

// Returns a statement that is likely to contain `writer.dialect.focus_word`.
OptionalText GenerateFocusStatement(KernelWriter& writer);
// Returns a statement that calls the pure function `name`, or nullopt if it has no available
// overload. Defined in calls.cc.
OptionalText GenerateNamedCall(KernelWriter& writer, absl::string_view name);

}  // namespace clobber::kernels

#endif  // CLOBBER_GENERATE_KERNEL_FOCUS_H_
