#include "generate/scenario_builder.h"

#include "absl/algorithm/container.h"
#include "reference/host/statement_features.h"
#include "scenario/fields.h"

namespace clobber {
namespace {

const KernelObject* FindLaunchedKernel(const ModelState& model_state, const Statement& statement) {
  const auto* launch = statement.GetCommand<Launch>();
  const ObjectPtr* object = launch ? model_state.LookUpObject(launch->kernel) : nullptr;
  return object ? (*object)->GetIfType<KernelObject>() : nullptr;
}

bool DeclaresName(const Statement& statement, Name name) {
  bool is_declared = false;
  VisitNames(statement, Field::Role::kDeclaration,
             [&](Name declared_name) { is_declared |= declared_name == name; });
  return is_declared;
}

absl::Status MakeExclusionError() {
  return absl::AbortedError("the statement uses a feature that --exclude names");
}

}  // namespace

ScenarioBuilder::ScenarioBuilder(const DeviceModel& device, const ScenarioBuilderOptions& options)
    : options_(options),
      model_(device, {.max_bytes = options.max_bytes,
                      .max_work = options.max_work,
                      .use_rollback = true,
                      .known_bug_predicates = options.known_bugs}) {}

bool ScenarioBuilder::IsStatementWithinBudget(const Statement& statement) const {
  if (const auto* program = statement.GetCommand<DeclareProgram>()) {
    return CanBuildProgram() || options_.compile_budget->IsProgramBuilt(*program);
  }
  const KernelObject* kernel = FindLaunchedKernel(GetModelState(), statement);
  return !kernel || options_.compile_budget->IsWithinBudget(
                        kernel->fingerprint,
                        LaunchGeometry::CreateFromLaunch(*statement.GetCommand<Launch>()));
}

void ScenarioBuilder::ChargeCompileBudget(const Statement& statement) {
  CompileBudget& compile_budget = *options_.compile_budget;
  const auto* program = statement.GetCommand<DeclareProgram>();
  if (program && !compile_budget.IsProgramBuilt(*program)) compile_budget.RecordBuild();
  const KernelObject* kernel = FindLaunchedKernel(GetModelState(), statement);
  if (kernel && statement.invalid_argument == InvalidArgumentKind::kNone &&
      compile_budget.RecordGeometry(
          kernel->fingerprint, LaunchGeometry::CreateFromLaunch(*statement.GetCommand<Launch>()))) {
    new_kernel_fingerprints_.push_back(kernel->fingerprint);
  }
}

bool ScenarioBuilder::TryAppendStatement(Statement& statement) {
  if (options_.selection->FindExcludedGroup(statement)) {
    rejection_reason_ = RejectionReason::kExcluded;
    status_ = MakeExclusionError();
    return false;
  }
  if (options_.compile_budget && !IsStatementWithinBudget(statement)) {
    rejection_reason_ = RejectionReason::kOverBudget;
    return false;
  }
  status_ = model_.TryAppendStatement(statement);
  if (status_.ok()) {
    rejection_reason_ = RejectionReason::kNone;
    if (options_.compile_budget) ChargeCompileBudget(GetStatements().back());
  } else if (GetModelState().matched_predicate_index) {
    rejection_reason_ = RejectionReason::kKnownBug;
    avoided_bug_indices_.push_back(*GetModelState().matched_predicate_index);
  } else {
    rejection_reason_ =
        IsUnsupportedError(status_) ? RejectionReason::kUnsupported : RejectionReason::kInvalid;
  }
  return status_.ok();
}

Name ScenarioBuilder::AllocateName(char prefix) {
  for (;;) {
    const Name name = Name::MakeNumberedName(prefix, next_name_suffixes_[prefix - 'a']++);
    if (!GetModelState().IsNameInUse(name)) return name;
  }
}

bool ScenarioBuilder::MatchesKnownBug(const DeclareProgram& program,
                                      const clc::Kernel& kernel) const {
  FeatureSet features, inherited_features;
  AddFieldFeatures(Statement{program}, features, inherited_features);
  features.AddFeatures(kernel.features);
  const auto matches_pattern = [&features](const Pattern& pattern) {
    return pattern.MatchesStatement("program"_name, features) ||
           pattern.MatchesStatement("kernel"_name, features) ||
           pattern.MatchesStatement("launch"_name, features);
  };
  const auto known_bug =
      absl::c_find_if(options_.known_bugs, [&matches_pattern](const Predicate& predicate) {
        return !predicate.patterns.empty() && absl::c_all_of(predicate.patterns, matches_pattern);
      });
  if (known_bug == options_.known_bugs.end()) return false;
  avoided_bug_indices_.push_back(known_bug - options_.known_bugs.begin());
  return true;
}

absl::Span<const LaunchGeometry> ScenarioBuilder::GetCompiledGeometries(Name kernel) const {
  if (!options_.compile_budget) return {};
  return options_.compile_budget->GetCompiledGeometries(
      GetObject<KernelObject>(kernel)->fingerprint);
}

bool ScenarioBuilder::IsWithinBudget(Name kernel, const LaunchGeometry& geometry) const {
  return !options_.compile_budget || options_.compile_budget->IsWithinBudget(
                                         GetObject<KernelObject>(kernel)->fingerprint, geometry);
}

absl::StatusOr<ExecutionPlan> ScenarioBuilder::FinishScenario() {
  const size_t original_statement_count = GetStatements().size();
  absl::StatusOr<ExecutionPlan> plan = model_.FinishPlan();
  if (plan.ok() && options_.selection->FindExcludedGroup(
                       absl::MakeSpan(plan->script.statements).subspan(original_statement_count)))
    return MakeExclusionError();
  if (plan.ok() || !GetModelState().matched_predicate_index) return plan;
  avoided_bug_indices_.push_back(*GetModelState().matched_predicate_index);
  ScenarioBuilderOptions options = options_;
  options.compile_budget = nullptr;
  ScenarioBuilder retry_builder(GetDevice(), options);
  for (const Statement& statement : GetStatements().first(original_statement_count)) {
    if (!DeclaresName(statement, model_.GetEpilogueFailureObject()))
      retry_builder.AddStatement(statement);
  }
  return retry_builder.GetStatements().size() < original_statement_count
             ? retry_builder.FinishScenario()
             : plan;
}

}  // namespace clobber
