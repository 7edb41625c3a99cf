// Divides the time among the targets, weighted by the rate at which each finds new features.
#ifndef CLOBBER_FUZZERS_SCHEDULER_H_
#define CLOBBER_FUZZERS_SCHEDULER_H_

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "absl/types/span.h"
#include "generate/compile_budget.h"
#include "generate/random.h"
#include "generate/target.h"

namespace clobber {

// Returns a budget that limits compile time to the percentage configured for `target`.
CompileBudget MakeCompileBudget(Target target, std::function<bool(const DeclareProgram&)> is_built);

class TargetScheduler {
 public:
  TargetScheduler(absl::Span<const Target> targets,
                  const std::map<std::string, double>& seconds_by_target, Random& random);

  // Returns the target with the smallest virtual runtime.
  Target SelectNextTarget() const;
  // Returns true if `target` is scheduled and its virtual runtime is close to the smallest one.
  bool CanRunTarget(Target target) const;
  void RecordExecution(Target target, absl::Duration duration, size_t new_feature_count);

 private:
  struct TargetStats {
    Target target;
    double virtual_runtime;  // sum of seconds, each divided by the time share then in effect
    // Both decay exponentially with the target's run time.
    double recent_feature_count = 0;
    double recent_seconds = 1;
  };
  const TargetStats& FindMostStarvedTarget() const;

  std::vector<TargetStats> target_stats_;
};

}  // namespace clobber

#endif  // CLOBBER_FUZZERS_SCHEDULER_H_
