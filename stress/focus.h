// The stress workload for a focus that the profiles' own workloads do not use.
#ifndef CLOBBER_STRESS_FOCUS_H_
#define CLOBBER_STRESS_FOCUS_H_

#include <memory>
#include <optional>

#include "generate/kernel/batch.h"
#include "generate/target.h"
#include "stress/workloads.h"

namespace clobber {

class FocusedWorkloadGenerator {
 public:
  // Adds threads that use one of the focused features concurrently. The selection of
  // `workload.builder` must have a focus.
  void AddWorkload(const Workload& workload);

 private:
  void AddConcurrentLaunches(const Workload& workload);

  std::optional<kernels::KernelBatch> batch_;
  int batch_use_count_ = 0;
  std::unique_ptr<Generator> host_generator_;
};

}  // namespace clobber

#endif  // CLOBBER_STRESS_FOCUS_H_
