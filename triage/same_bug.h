// Experiments that decide whether a failure is a known bug. See docs/triage.md.
#ifndef CLOBBER_TRIAGE_SAME_BUG_H_
#define CLOBBER_TRIAGE_SAME_BUG_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "reduce/reduction_oracle.h"
#include "reduce/replayer.h"
#include "triage/known_bug.h"
#include "triage/triage.h"

namespace clobber {

class BugComparator {
 public:
  // `known_bugs` may grow between calls.
  BugComparator(const DeviceModel& device, const std::vector<KnownBug>& known_bugs,
                Replayer& replayer)
      : device_(device), known_bugs_(known_bugs), replayer_(replayer) {}

  // Neutralizes in the oracle's best case each built-in function that has a known bug. Returns that
  // bug if the failure disappears. Otherwise the oracle keeps the neutralized scenario.
  std::optional<size_t> FindBugByNeutralizing(ReductionOracle& oracle);

  // Returns the known bug that `finding` is a variant of. `oracle` has the finding's reduced case.
  std::optional<VariantOf> FindSameBug(const Finding& finding, const ReductionOracle& oracle,
                                       const std::vector<size_t>& trigger_indices);
  // Returns a bug of the current campaign whose scenario matches the predicate of `finding`.
  std::optional<VariantOf> FindSpecialCase(const Finding& finding) const;

 private:
  enum class ResponseComparison : uint8_t {
    kDifferent,       // a change makes only one of two scenarios pass
    kSameWorkaround,  // a change to the compilation makes both pass
    kInconclusive,
  };

  std::optional<Failure> ReplayIfPermitted(const Scenario& scenario, int round_count);
  // Returns the failure of the bug's own scenario, which must exist. The result is cached.
  const std::optional<Failure>& ReplayKnownBug(size_t bug_index);
  // Returns true if experiments show that the wrong data of a kernel is not caused by the bug,
  // although both may have the same features.
  bool IsDifferentMiscompile(size_t bug_index, const FailingCase& failing_case, int round_count);

  // Applies the same changes to `scenario` and to that of `bug`, and replays both.
  ResponseComparison CompareResponses(const KnownBug& bug, const Scenario& scenario);
  // Returns true if `finding` needs only common constructs besides the bug's features, and the same
  // changes make both pass.
  bool HasSameWorkaround(size_t bug_index, const Finding& finding,
                         const std::vector<Name>& required_keys);

  std::optional<VariantOf> FindBugWithSameTrigger(const Finding& finding,
                                                  const ReductionOracle& oracle,
                                                  const std::vector<Name>& required_keys);
  std::optional<VariantOf> FindBugBySwapping(const Finding& finding, const ReductionOracle& oracle,
                                             const std::vector<Name>& required_keys);
  std::optional<ExecutionPlan> MakeBugPlan(const KnownBug& bug) const;
  // Returns true if the predicates or the scenario of `bug` have a feature for each of `keys`.
  bool HasAllFeatureKeys(const KnownBug& bug, const std::vector<Name>& keys) const;

  const DeviceModel& device_;
  const std::vector<KnownBug>& known_bugs_;
  Replayer& replayer_;
  std::map<size_t, std::optional<Failure>> failures_by_bug_index_;
};

// Numbers the title of a new `finding`, as in "TITLE (2)", if experiments have separated it from a
// known bug with the same title or key. Later comparisons of titles and keys then need no driver.
void MakeFindingDistinct(absl::Span<const KnownBug> known_bugs, Finding& finding);

// Returns true if `plan` matches a predicate of a `skip` entry, and so must not run.
bool IsForbiddenPlan(const ExecutionPlan& plan, absl::Span<const KnownBug> known_bugs);

}  // namespace clobber

#endif  // CLOBBER_TRIAGE_SAME_BUG_H_
