// A bug from a known list or from the current campaign, and the evidence that ties a failure to it
// without a replay.
#ifndef CLOBBER_TRIAGE_KNOWN_BUG_H_
#define CLOBBER_TRIAGE_KNOWN_BUG_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "reference/plan.h"
#include "scenario/predicate.h"
#include "scenario/scenario.h"
#include "triage/known.h"
#include "triage/signature.h"
#include "types/verdict.h"

namespace clobber {

struct KnownBug {
  KnownEntry entry;
  std::optional<FailureKind> kind;  // nullopt if `entry` does not state it
  bool is_listed = true;            // false for a finding or variant of the current campaign

  bool IsSkipped() const { return entry.expected_outcome == ExpectedOutcome::kSkip; }
  // A key ties a failure to a listed bug only if the entry expects its kind and symptom.
  std::optional<std::string> FindSharedKey(const Signature& signature,
                                           const Failure& failure) const;
  bool IsFlaky() const { return entry.expected_outcome == ExpectedOutcome::kFlake; }
};

std::vector<KnownBug> MakeKnownBugs(const KnownList& known_list);

// What it costs to run a scenario that matches a predicate, in increasing order.
enum class TriggerCost : uint8_t {
  kKernel,   // wrong data from a kernel. Most kernels that match may pass.
  kCommand,  // a failed scenario or build. Most statements that match fail.
  kProcess,  // a process restart, a timeout, corrupted memory or many rounds
  kForbidden,
};
TriggerCost GetTriggerCost(const KnownBug& bug, const Predicate& predicate);

// Returns true if `predicate` describes only a kernel or its program.
bool IsKernelPredicate(const Predicate& predicate);
// Returns the keys of the rare features that `predicate` tests, such as a built-in function.
std::vector<Name> GetRareFeatureKeys(const Predicate& predicate);

// Returns true if one fault can cause both `failure` and that of `bug`. A race or an out-of-bounds
// access in a host command has many symptoms; a compiler bug has one.
bool CanCauseFailure(const KnownBug& bug, const Predicate& predicate, const Failure& failure);

// Returns the script index of the last writer of the wrong element, or of the failing statement.
std::optional<size_t> FindBlamedStatement(const ExecutionPlan& plan, const Failure& failure);
Signature MakeFailureSignature(const Failure& failure, const ExecutionPlan& plan);

struct SuspectedBug {
  enum class Evidence : uint8_t {
    kScenario,   // some statement of the scenario matches the predicate
    kKey,        // the signatures share a key, but the bug's predicates do not match
    kStatement,  // the statement at fault matches the predicate
    kConclusive,
  };
  size_t bug_index = 0;
  size_t predicate_index = 0;  // in the bug's entry; unspecified for kKey
  Evidence evidence = Evidence::kScenario;
};
// Returns the element of `known_bugs` with the strongest evidence for having caused `failure`.
std::optional<SuspectedBug> FindSuspectedBug(const ExecutionPlan& plan, const Failure& failure,
                                             absl::Span<const KnownBug> known_bugs);

}  // namespace clobber

#endif  // CLOBBER_TRIAGE_KNOWN_BUG_H_
