#include "triage/known_bug.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "reduce/feature_roles.h"
#include "reduce/reduction_oracle.h"
#include "scenario/text.h"

namespace clobber {
namespace {

bool HasClauseKey(const Predicate& predicate, Name key) {
  return std::ranges::any_of(predicate.patterns, [key](const Pattern& pattern) {
    return std::ranges::contains(pattern.clauses, key, &Clause::key);
  });
}

bool HasOrderingClause(const Predicate& predicate) {
  return std::ranges::any_of(predicate.patterns, [](const Pattern& pattern) {
    return std::ranges::any_of(pattern.clauses, [](const Clause& clause) {
      return GetFeatureRole({clause.key}) == FeatureRole::kOrdering;
    });
  });
}

// The types and common constructs beside a rare feature differ between occurrences of one bug.
Predicate RelaxKernelPredicate(Predicate predicate) {
  if (!IsKernelPredicate(predicate) || GetRareFeatureKeys(predicate).empty()) return predicate;
  for (Pattern& pattern : predicate.patterns) {
    std::erase_if(pattern.clauses, [](const Clause& clause) {
      return IsCommonConstruct({clause.key, clause.values[0]});
    });
    for (Clause& clause : pattern.clauses) {
      if (IsTypeFeature({clause.key, clause.values[0]})) clause.values = {Name()};
    }
  }
  return predicate;
}

std::optional<SuspectedBug::Evidence> WeighEvidence(const ExecutionPlan& plan,
                                                    const Failure& failure,
                                                    std::optional<size_t> blamed_index,
                                                    const KnownBug& bug, const Predicate& predicate,
                                                    bool has_shared_key) {
  using enum SuspectedBug::Evidence;
  const TriggerCost cost = GetTriggerCost(bug, predicate);
  if (cost != TriggerCost::kForbidden && !CanCauseFailure(bug, predicate, failure))
    return std::nullopt;
  const Predicate tested_predicate =
      cost == TriggerCost::kKernel ? RelaxKernelPredicate(predicate) : predicate;
  if (!FindPredicateMatch(plan, {&tested_predicate, 1})) return std::nullopt;
  if (has_shared_key) return kConclusive;
  if (FindPredicateMatch(plan, {&tested_predicate, 1},
                         [&](size_t index) { return index == blamed_index; })) {
    // Each replay would cost a process, and the bug hides any other in the same statement anyway.
    const bool is_same_kind = bug.kind.value_or(failure.kind) == failure.kind;
    return cost == TriggerCost::kForbidden || (cost == TriggerCost::kProcess && is_same_kind &&
                                               failure.kind != FailureKind::kWrongResult)
               ? kConclusive
               : kStatement;
  }
  return kScenario;
}

}  // namespace

std::optional<std::string> KnownBug::FindSharedKey(const Signature& signature,
                                                   const Failure& failure) const {
  if (is_listed && !entry.ExpectsFailure(GetFailureIdentity(failure))) return std::nullopt;
  return signature.FindSharedKey(entry.signature);
}

std::vector<KnownBug> MakeKnownBugs(const KnownList& known_list) {
  std::vector<KnownBug> known_bugs;
  for (const KnownEntry& entry : known_list.entries)
    known_bugs.push_back({entry, entry.GetExpectedKind()});
  return known_bugs;
}

TriggerCost GetTriggerCost(const KnownBug& bug, const Predicate& predicate) {
  if (bug.IsSkipped()) return TriggerCost::kForbidden;
  // An invalid call that is accepted may corrupt memory, and a missing callback costs a timeout.
  if (!bug.kind || bug.IsFlaky() || bug.kind == FailureKind::kCrash ||
      bug.kind == FailureKind::kHang || bug.kind == FailureKind::kLeak ||
      HasClauseKey(predicate, "invalid"_name) || absl::EndsWith(bug.entry.pattern, "not called"))
    return TriggerCost::kProcess;
  return bug.kind == FailureKind::kWrongResult && IsKernelPredicate(predicate)
             ? TriggerCost::kKernel
             : TriggerCost::kCommand;
}

bool IsKernelPredicate(const Predicate& predicate) {
  return !predicate.patterns.empty() && !HasOrderingClause(predicate) &&
         !HasClauseKey(predicate, "invalid"_name) &&
         std::ranges::all_of(predicate.patterns, [](const Pattern& pattern) {
           return pattern.command == "launch"_name || pattern.command == "kernel"_name ||
                  pattern.command == "program"_name;
         });
}

std::vector<Name> GetRareFeatureKeys(const Predicate& predicate) {
  std::vector<Name> keys;
  for (const Pattern& pattern : predicate.patterns) {
    for (const Clause& clause : pattern.clauses) {
      if (IsRareFeature({clause.key, clause.values[0]})) keys.push_back(clause.key);
    }
  }
  return keys;
}

bool CanCauseFailure(const KnownBug& bug, const Predicate& predicate, const Failure& failure) {
  if (bug.entry.ExpectsFailure(GetFailureIdentity(failure))) return true;
  if (!bug.kind) return false;
  if (!bug.is_listed && bug.kind == FailureKind::kCrash && failure.kind == FailureKind::kCrash)
    return true;
  if (IsKernelPredicate(predicate)) return false;
  const auto is_data_or_order = [](FailureKind kind) {
    return kind == FailureKind::kWrongResult || kind == FailureKind::kWrongOrder;
  };
  if (bug.is_listed)
    return HasOrderingClause(predicate) && is_data_or_order(*bug.kind) &&
           is_data_or_order(failure.kind);
  const auto is_corruption_symptom = [&](FailureKind kind) {
    return is_data_or_order(kind) || kind == FailureKind::kCrash;
  };
  return is_corruption_symptom(failure.kind) &&
         (is_corruption_symptom(*bug.kind) || HasClauseKey(predicate, "invalid"_name));
}

std::optional<size_t> FindBlamedStatement(const ExecutionPlan& plan, const Failure& failure) {
  const std::vector<Statement>& statements = plan.script.statements;
  if (failure.statement_index >= statements.size()) return std::nullopt;
  if (!failure.element) return failure.statement_index;
  for (size_t index = failure.statement_index + 1; index-- > 0;) {
    if (!statements[index].IsCommand<DeclareProgram>() &&
        PrintStatement(statements[index]) == failure.element->last_writer)
      return index;
  }
  return std::nullopt;
}

Signature MakeFailureSignature(const Failure& failure, const ExecutionPlan& plan) {
  const std::optional<size_t> blamed_index = FindBlamedStatement(plan, failure);
  return MakeFailureSignature(failure, blamed_index ? plan.features[*blamed_index] : FeatureSet());
}

std::optional<SuspectedBug> FindSuspectedBug(const ExecutionPlan& plan, const Failure& failure,
                                             absl::Span<const KnownBug> known_bugs) {
  const std::optional<size_t> blamed_index = FindBlamedStatement(plan, failure);
  const Signature signature = MakeFailureSignature(failure, plan);
  std::optional<SuspectedBug> best_suspect;
  const auto consider_suspect = [&best_suspect](const SuspectedBug& suspected_match) {
    if (!best_suspect || suspected_match.evidence > best_suspect->evidence)
      best_suspect = suspected_match;
  };
  for (size_t bug_index = 0; bug_index < known_bugs.size(); ++bug_index) {
    const KnownBug& bug = known_bugs[bug_index];
    const bool has_shared_key = bug.FindSharedKey(signature, failure).has_value();
    if (has_shared_key) consider_suspect({bug_index, 0, SuspectedBug::Evidence::kKey});
    for (size_t i = 0; i < bug.entry.predicates.size(); ++i) {
      if (const auto evidence = WeighEvidence(plan, failure, blamed_index, bug,
                                              bug.entry.predicates[i], has_shared_key))
        consider_suspect({bug_index, i, *evidence});
    }
  }
  return best_suspect;
}

}  // namespace clobber
