// Converts a failure into a finding: confirms it, reduces it, and compares it with known bugs.
#ifndef CLOBBER_TRIAGE_TRIAGE_H_
#define CLOBBER_TRIAGE_TRIAGE_H_

#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "reduce/replayer.h"
#include "scenario/predicate.h"
#include "scenario/scenario.h"
#include "triage/known_bug.h"
#include "triage/signature.h"
#include "types/capabilities.h"
#include "types/verdict.h"

namespace clobber {

struct UntriagedFailure {
  Scenario scenario;
  Failure failure;
  std::vector<Scenario> history;  // scenarios that the worker ran earlier, oldest first
};

struct VariantOf {
  size_t bug_index = 0;  // in the known bugs
  std::string reason;
};

struct Finding {
  Scenario scenario;
  Failure failure;
  std::string title;
  Signature signature;
  std::optional<VariantOf> variant_of;  // nullopt for a new bug
  // Matches `scenario`. Another finding with the same title may have a different predicate.
  Predicate predicate;
  // `reproduction_count` of `attempt_count` fresh processes failed, each running `scenario` up to
  // `round_count` times.
  int round_count = 1;
  int attempt_count = 0;
  int reproduction_count = 0;
};

// The failure has the trigger of the known bug `bug_index`, and was not reduced.
struct KnownBugMatch {
  size_t bug_index = 0;
};
// The failure did not reproduce, either alone or after its history.
struct NotReproduced {};
// The time expired. Triage can resume from the partly reduced `untriaged_failure`.
struct TriageTimedOut {
  UntriagedFailure untriaged_failure;
};
using TriageResult = std::variant<Finding, KnownBugMatch, NotReproduced, TriageTimedOut>;

TriageResult TriageFailure(const UntriagedFailure& untriaged_failure, const DeviceModel& device,
                           const std::vector<KnownBug>& known_bugs, Replayer& replayer);

// Returns the known bugs. Concurrent triage may append to them between calls.
using KnownBugSource = absl::FunctionRef<std::vector<KnownBug>()>;
TriageResult TriageFailure(const UntriagedFailure& untriaged_failure, const DeviceModel& device,
                           KnownBugSource get_known_bugs, Replayer& replayer);

}  // namespace clobber

#endif  // CLOBBER_TRIAGE_TRIAGE_H_
