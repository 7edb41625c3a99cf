// The rule for each command. Each overload validates first, and modifies `model_state` only if it
// returns OK.
#ifndef CLOBBER_REFERENCE_HOST_RULES_H_
#define CLOBBER_REFERENCE_HOST_RULES_H_

#include "absl/status/status.h"
#include "reference/host/model_state.h"
#include "scenario/commands.h"

namespace clobber {

// create.cc
absl::Status ApplyCommand(ModelState& model_state, const DeclareQueue& command);
absl::Status ApplyCommand(ModelState& model_state, const DeclareBuffer& command);
absl::Status ApplyCommand(ModelState& model_state, const DeclareSubBuffer& command);
absl::Status ApplyCommand(ModelState& model_state, const DeclareImage& command);
absl::Status ApplyCommand(ModelState& model_state, const DeclareSampler& command);

// kernels.cc
absl::Status ApplyCommand(ModelState& model_state, const DeclareProgram& command);
absl::Status ApplyCommand(ModelState& model_state, const DeclareKernel& command);
absl::Status ApplyCommand(ModelState& model_state, const CloneKernel& command);
absl::Status ApplyCommand(ModelState& model_state, const SetArguments& command);
absl::Status ApplyCommand(ModelState& model_state, const Launch& command);

// transfers.cc
absl::Status ApplyCommand(ModelState& model_state, const Read& command);
absl::Status ApplyCommand(ModelState& model_state, const Write& command);
absl::Status ApplyCommand(ModelState& model_state, const Fill& command);
absl::Status ApplyCommand(ModelState& model_state, const Copy& command);
absl::Status ApplyCommand(ModelState& model_state, const ReadRect& command);
absl::Status ApplyCommand(ModelState& model_state, const WriteRect& command);
absl::Status ApplyCommand(ModelState& model_state, const CopyRect& command);
absl::Status ApplyCommand(ModelState& model_state, const ReadImage& command);
absl::Status ApplyCommand(ModelState& model_state, const WriteImage& command);
absl::Status ApplyCommand(ModelState& model_state, const FillImage& command);
absl::Status ApplyCommand(ModelState& model_state, const CopyImage& command);
absl::Status ApplyCommand(ModelState& model_state, const CopyImageToBuffer& command);
absl::Status ApplyCommand(ModelState& model_state, const CopyBufferToImage& command);

// mappings.cc
absl::Status ApplyCommand(ModelState& model_state, const Map& command);
absl::Status ApplyCommand(ModelState& model_state, const MapImage& command);
absl::Status ApplyCommand(ModelState& model_state, const Unmap& command);
absl::Status ApplyCommand(ModelState& model_state, const Migrate& command);

// events.cc
absl::Status ApplyCommand(ModelState& model_state, const DeclareUserEvent& command);
absl::Status ApplyCommand(ModelState& model_state, const Signal& command);
absl::Status ApplyCommand(ModelState& model_state, const Marker& command);
absl::Status ApplyCommand(ModelState& model_state, const Barrier& command);
absl::Status ApplyCommand(ModelState& model_state, const Flush& command);
absl::Status ApplyCommand(ModelState& model_state, const Finish& command);
absl::Status ApplyCommand(ModelState& model_state, const Wait& command);
absl::Status ApplyCommand(ModelState& model_state, const AssertBlocked& command);

// lifetimes.cc
absl::Status ApplyCommand(ModelState& model_state, const Retain& command);
absl::Status ApplyCommand(ModelState& model_state, const Release& command);
absl::Status ApplyCommand(ModelState& model_state, const Callback& command);
absl::Status ApplyCommand(ModelState& model_state, const DestructorCallback& command);
absl::Status ApplyCommand(ModelState& model_state, const Query& command);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_HOST_RULES_H_
