// Builds a scenario incrementally. The model validates each statement as it is added, so a
// generator may try any statement: one that is undefined or matches a known bug is rejected without
// side effects.
#ifndef CLOBBER_GENERATE_SCENARIO_BUILDER_H_
#define CLOBBER_GENERATE_SCENARIO_BUILDER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "generate/compile_budget.h"
#include "generate/random.h"
#include "reference/host/model.h"
#include "scenario/feature_selection.h"
#include "scenario/predicate.h"
#include "scenario/scenario.h"

namespace clobber {

class FeatureCounts;

struct ScenarioBuilderOptions {
  absl::Span<const Predicate> known_bugs;
  CompileBudget* compile_budget = nullptr;  // if null, compilation is unlimited
  // See ModelOptions. These defaults limit a scenario to tens of milliseconds.
  uint64_t max_bytes = uint64_t{16} << 20;
  uint64_t max_work = uint64_t{32} << 20;
  // The builder rejects excluded statements, and generators favor the focus.
  const FeatureSelection* selection = &FeatureSelection::GetDefault();
  // If not null, kernels are chosen for features that are rare in it, and then counted in it.
  FeatureCounts* kernel_feature_counts = nullptr;
  // The generators of host commands start no further action at this statement count.
  size_t max_host_statement_count = SIZE_MAX;
};

class ScenarioBuilder {
 public:
  // The reason for the rejection of the last statement.
  enum class RejectionReason : uint8_t {
    kNone,
    kInvalid,      // undefined, malformed or over a limit; see GetStatus()
    kUnsupported,  // the device does not support the statement
    kKnownBug,     // see ScenarioBuilderOptions::known_bugs
    kExcluded,     // see ScenarioBuilderOptions::selection
    kOverBudget,   // a build or launch geometry that exceeds the compile budget
  };

  ScenarioBuilder(const DeviceModel& device, const ScenarioBuilderOptions& options);

  // Returns true if the statement is accepted.
  bool AddStatement(Statement statement) { return TryAppendStatement(statement); }
  bool AddStatement(Command command) { return AddStatement(Statement{std::move(command)}); }
  // Like AddStatement(), but moves from `statement` only if it is accepted.
  bool TryAppendStatement(Statement& statement);
  RejectionReason GetRejectionReason() const { return rejection_reason_; }
  const absl::Status& GetStatus() const { return status_; }

  // Returns an unused object name that consists of `prefix` and a number.
  Name AllocateName(char prefix);

  // Returns a random live object of type T that satisfies `predicate`, or nullopt if there is none.
  template <class T, class ObjectPredicate>
  std::optional<TypedObject<T>> PickObject(Random& random, ObjectPredicate predicate) const {
    // The first draw usually satisfies `predicate`. The result is uniform in either case.
    const absl::Span<const Object* const> live_objects = GetModelState().GetLiveObjects<T>();
    const size_t first_index = random.DrawBelow(live_objects.size());
    const auto is_eligible = [&](const Object* object) {
      return GetModelState().IsObjectVisible(*object) && predicate(*object->GetIfType<T>());
    };
    if (live_objects.empty()) return std::nullopt;
    if (is_eligible(live_objects[first_index]))
      return GetObject<T>(live_objects[first_index]->name);
    absl::InlinedVector<const Object*, 64> eligible_objects;
    for (size_t i = 0; i < live_objects.size(); ++i) {
      if (i != first_index && is_eligible(live_objects[i]))
        eligible_objects.push_back(live_objects[i]);
    }
    return eligible_objects.empty()
               ? std::nullopt
               : std::optional(GetObject<T>(random.PickElement(eligible_objects)->name));
  }
  template <class T>
  std::optional<TypedObject<T>> PickObject(Random& random) const {
    return PickObject<T>(random, [](const T&) { return true; });
  }
  // Returns the live object `name`, which must have type T.
  template <class T>
  TypedObject<T> GetObject(Name name) const {
    return {*GetModelState().LookUpObject(name)};
  }

  // Returns true if the compile budget permits a program that the driver has not built yet.
  bool CanBuildProgram() const {
    return !options_.compile_budget || options_.compile_budget->CanBuildProgram();
  }
  // Returns true if every build or launch of `kernel` would match a known bug. Only the build
  // options of `program` are used, so it need not contain `kernel` yet.
  bool MatchesKnownBug(const DeclareProgram& program, const clc::Kernel& kernel) const;
  // Returns the launch geometries for which `kernel` needs no further compilation.
  absl::Span<const LaunchGeometry> GetCompiledGeometries(Name kernel) const;
  // Returns true if launching `kernel` with `geometry` is within the compile budget. If false,
  // `GetCompiledGeometries(kernel)` is not empty.
  bool IsWithinBudget(Name kernel, const LaunchGeometry& geometry) const;

  const DeviceModel& GetDevice() const { return GetModelState().requirements.GetDevice(); }
  const ScenarioBuilderOptions& GetOptions() const { return options_; }
  // The `launch` member of the result describes the last launch, even a rejected one.
  const ModelState& GetModelState() const { return model_.GetState(); }
  absl::Span<const Statement> GetStatements() const {
    return GetModelState().plan.script.statements;
  }
  // Returns one index into ScenarioBuilderOptions::known_bugs per statement or kernel rejected as a
  // known bug.
  const std::vector<size_t>& GetAvoidedBugIndices() const { return avoided_bug_indices_; }
  // Returns the fingerprints of the kernels whose first launch is in this scenario.
  const std::vector<uint64_t>& GetNewKernelFingerprints() const { return new_kernel_fingerprints_; }

  // Completes the scenario. If the epilogue would match a known bug, removes the object that causes
  // the match. Returns Aborted if the epilogue needs an excluded command.
  absl::StatusOr<ExecutionPlan> FinishScenario();

 private:
  bool IsStatementWithinBudget(const Statement& statement) const;
  void ChargeCompileBudget(const Statement& statement);

  ScenarioBuilderOptions options_;
  Model model_;
  RejectionReason rejection_reason_ = RejectionReason::kNone;
  absl::Status status_;
  std::array<uint32_t, 26> next_name_suffixes_{};
  mutable std::vector<size_t> avoided_bug_indices_;  // a statistic, which const queries add to
  std::vector<uint64_t> new_kernel_fingerprints_;
};

}  // namespace clobber

#endif  // CLOBBER_GENERATE_SCENARIO_BUILDER_H_
