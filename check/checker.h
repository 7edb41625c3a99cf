// Executes a scenario on the model and on a driver, in this process, and returns the verdict.
#ifndef CLOBBER_CHECK_CHECKER_H_
#define CLOBBER_CHECK_CHECKER_H_

#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "driver/device.h"
#include "driver/executor.h"
#include "reference/plan.h"
#include "scenario/scenario.h"
#include "types/verdict.h"

namespace clobber {

class Checker {
 public:
  static absl::StatusOr<Checker> CreateChecker(const Device& device, ExecutionProgress& progress);

  // A verdict with a warning has the outcome kPass, and the warning in `failure`.
  Verdict CheckScenario(const Scenario& scenario);
  // Checks an existing `plan`. `is_compiled` means that the driver has already compiled all of its
  // programs.
  Verdict CheckScenario(const ExecutionPlan& plan, bool is_compiled = false);

  // Sets the timeout of each subsequent scenario. Some drivers take time quadratic in the queue
  // length.
  void SetTimeout(absl::Duration timeout) { timeout_ = timeout; }
  // For benchmarks, whose timings would otherwise include the poisoning.
  void DisableHeapPoisoning() { use_heap_poisoning_ = false; }

  const Device& GetDevice() const { return device_; }
  const Executor& GetExecutor() const { return *executor_; }
  // Returns the observation of the last check that reached the driver.
  const Observation& GetObservation() const { return observation_; }

 private:
  Checker(Device device, ExecutionProgress& progress, std::unique_ptr<Executor> executor)
      : device_(std::move(device)), progress_(&progress), executor_(std::move(executor)) {}

  // Runs `script`, without comparing the data that it reads.
  Verdict RunScript(const Script& script);
  // Classifies a resource error, which may take further executions.
  Verdict CheckPlanOnce(const ExecutionPlan& plan);
  Verdict ExecuteAndCompare(const ExecutionPlan& plan);

  Device device_;
  ExecutionProgress* progress_;
  std::unique_ptr<Executor> executor_;
  Observation observation_;
  bool use_heap_poisoning_ = true;
  absl::Duration timeout_ = absl::InfiniteDuration();
};

// Returns the verdict for a scenario for which MakePlan() failed with `status`.
Verdict MakeVerdictFromPlanError(const absl::Status& status);

}  // namespace clobber

#endif  // CLOBBER_CHECK_CHECKER_H_
