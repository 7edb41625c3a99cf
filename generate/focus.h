// Directs the generators toward the features of --focus, and away from those of --exclude.
#ifndef CLOBBER_GENERATE_FOCUS_H_
#define CLOBBER_GENERATE_FOCUS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "generate/random.h"
#include "generate/target.h"
#include "scenario/feature_selection.h"

namespace clobber {

struct SwarmConfig;

// Returns true if `target` generates batches of kernels, and few host commands.
constexpr bool IsCompilerTarget(Target target) {
  return target == Target::kUnary || target == Target::kConstant || target == Target::kKernel;
}

bool CanGenerateGroup(Target target, const FeatureGroup& group);

// Returns the elements of `targets` that can generate a scenario for `selection` on `device`. Fails
// if there is none, or if none of them generates one of the focused features.
absl::StatusOr<std::vector<Target>> SelectTargets(absl::Span<const Target> targets,
                                                  const FeatureSelection& selection,
                                                  const DeviceModel& device);

// Raises the weights of focused actions and options, and disables excluded actions.
void ApplySelectionToSwarm(const FeatureSelection& selection, SwarmConfig& swarm_config);

// Replaces build options of `program` that are excluded, or that the focus determines.
void ApplySelectionToProgram(const FeatureSelection& selection, const Capabilities& capabilities,
                             Random& random, DeclareProgram& program);

}  // namespace clobber

#endif  // CLOBBER_GENERATE_FOCUS_H_
