// Packs many kernels into one program, because a build costs more than all their launches.
#ifndef CLOBBER_GENERATE_KERNEL_BATCH_H_
#define CLOBBER_GENERATE_KERNEL_BATCH_H_

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "generate/kernel/launch.h"
#include "generate/kernel/source.h"
#include "generate/scenario_builder.h"

namespace clobber::kernels {

// A kernel and the parameters of a launch that the model accepted.
struct BatchEntry {
  KernelSource source;
  LaunchParameters launch_parameters;
};

struct KernelBatch {
  DeclareProgram program;  // unnamed
  std::vector<BatchEntry> entries;
};

// Sets build options and a build method that `capabilities` supports in `program`, and returns the
// resulting dialect.
Dialect DrawBuildOptions(const Capabilities& capabilities, Random& random, DeclareProgram& program);

// Runs `source` on the model only, with the build options of `program`. Returns an error if no
// attempted launch is defined, the device does not support the kernel, or it matches a known bug.
absl::StatusOr<LaunchParameters> ValidateKernel(const ScenarioBuilder& builder,
                                                DeclareProgram program, const KernelSource& source,
                                                Random& random);

// Returns the batch of `entries`, with the build options of `program_template`.
KernelBatch PackKernels(DeclareProgram program_template, std::vector<BatchEntry> entries);

// If `profile` is nullopt, draws a separate profile for each kernel.
std::optional<KernelBatch> DrawBatch(const ScenarioBuilder& builder,
                                     std::optional<WeightProfile> profile, Random& random);

}  // namespace clobber::kernels

#endif  // CLOBBER_GENERATE_KERNEL_BATCH_H_
