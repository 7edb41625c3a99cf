// Setting kernel arguments. [Setting Kernel Arguments]
#ifndef CLOBBER_REFERENCE_HOST_ARGUMENTS_H_
#define CLOBBER_REFERENCE_HOST_ARGUMENTS_H_

#include <cstdint>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "reference/host/model_state.h"

namespace clobber {

// Sets a kernel's arguments. The destructor rolls them back unless CommitArguments() was called.
class ArgumentTransaction {
 public:
  explicit ArgumentTransaction(KernelObject& kernel) : kernel_(kernel) {}
  ArgumentTransaction(const ArgumentTransaction&) = delete;
  ArgumentTransaction& operator=(const ArgumentTransaction&) = delete;
  ~ArgumentTransaction();

  // Records errors that the specification lists in `model_state.validator`.
  absl::Status SetKernelArguments(ModelState& model_state, const Arguments& arguments);
  void CommitArguments() { previous_values_.clear(); }

 private:
  KernelObject& kernel_;
  absl::InlinedVector<std::pair<uint32_t, BoundArgument>, 16> previous_values_;
};

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_HOST_ARGUMENTS_H_
