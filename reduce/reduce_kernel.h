// Shrinks the source of a program while a predicate holds.
#ifndef CLOBBER_REDUCE_REDUCE_KERNEL_H_
#define CLOBBER_REDUCE_REDUCE_KERNEL_H_

#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "base/name.h"
#include "clc/program.h"

namespace clobber {

struct ProgramEdit {
  std::shared_ptr<const clc::Program> program;
  Name kernel;
  std::vector<int> removed_parameters;  // original indices in `kernel`, ascending; usually empty
  // If set, `kernel` has an additional last parameter in both programs. In `program` it must point
  // to the values that `recording_program` writes through it, one per get_global_id(0).
  std::shared_ptr<const clc::Program> recording_program;
};

enum class EditDecision { kAccepted, kRejected, kStop };

// Passes successively smaller programs to `evaluate_edit` and continues from each accepted one,
// until no candidate remains or it returns kStop. Every candidate compiles, but may have undefined
// behavior. The kernels in `used_kernel_names` are kept with their names; if it is empty, as after
// a failed build, any kernel may be removed.
void ReduceProgram(std::shared_ptr<const clc::Program> program,
                   absl::Span<const Name> used_kernel_names,
                   absl::FunctionRef<EditDecision(const ProgramEdit&)> evaluate_edit);

}  // namespace clobber

#endif  // CLOBBER_REDUCE_REDUCE_KERNEL_H_
