#include "check/resource_errors.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "base/format.h"
#include "driver/calls/call.h"
#include "driver/run/monitor.h"
#include "scenario/text.h"

namespace clobber {
namespace {

constexpr char kBrokenContextRule[] =
    "Valid commands leave their context usable. A resource error reports a failure to allocate "
    "what one call requires. [Error Codes]";
constexpr char kPersistentErrorRule[] =
    "A resource error reports a failure to allocate what the call requires; a working device has "
    "the resources for a small scenario. [Error Codes]";

bool HasProgram(const ExecutionPlan& plan) {
  return std::ranges::any_of(plan.script.statements, [](const Statement& statement) {
    return statement.IsCommand<DeclareProgram>();
  });
}

// Returns the verdict of the first probe that shows a broken context, if any.
std::optional<Verdict> FindProbeError(const ExecutionPlan& plan,
                                      absl::FunctionRef<Verdict(const Scenario&)> run_probe) {
  Verdict verdict = run_probe(GetTransferProbe());
  if (verdict.outcome == Outcome::kSkip) verdict = run_probe(GetReadProbe());
  if (verdict.outcome != Outcome::kPass) return verdict;
  if (!HasProgram(plan)) return std::nullopt;
  verdict = run_probe(GetLaunchProbe());
  return verdict.is_resource_error ? std::optional(std::move(verdict)) : std::nullopt;
}

Verdict MakeFailingVerdict(Verdict error_verdict, std::string detail, const char* rule) {
  error_verdict.outcome = Outcome::kFail;
  error_verdict.is_resource_error = false;
  error_verdict.reason.clear();
  error_verdict.failure.detail = std::move(detail);
  error_verdict.failure.rule = rule;
  return error_verdict;
}

Verdict MakeBrokenContextVerdict(Verdict error_verdict, const Verdict& probe_verdict) {
  Failure& failure = error_verdict.failure;
  if (!IsResourceFailure(failure)) {
    // A probe that fails in another way also fails the next scenario, with its own symptom.
    if (!IsResourceFailure(probe_verdict.failure)) return error_verdict;
    failure.error_code = probe_verdict.failure.error_code;
  }
  // A fault is asynchronous, so the call that reports it is not part of the symptom.
  failure.kind = FailureKind::kWrongStatus;
  failure.symptom = "a broken context returns " + calls::GetStatusName(*failure.error_code);
  failure.category = SymptomCategory::kUnexpectedStatus;
  failure.api_function = failure.query_parameter = Name();
  std::string detail =
      std::format("{}; afterwards the probe scenario has outcome {} in the same context: {}{}",
                  error_verdict.reason, GetEnumName(probe_verdict.outcome), probe_verdict.reason,
                  probe_verdict.outcome == Outcome::kFail ? probe_verdict.failure.symptom : "");
  return MakeFailingVerdict(std::move(error_verdict), std::move(detail), kBrokenContextRule);
}

// Returns false if the specification permits the error whatever the size of the scenario.
bool IsForbiddenInSmallScenario(const Failure& failure) {
  // An invalid call may meet several error conditions, such as a size that is both invalid and too
  // large to allocate. `api_function` is empty for CL_MAP_FAILURE and for clSVMAlloc.
  return failure.invalid_call == InvalidCall::kNone && failure.api_function != Name();
}

}  // namespace

const Scenario& GetTransferProbe() {
  static const Scenario& transfer_probe =
      *new Scenario(*ParseScenario("clobber 1\n"
                                   "buffer a size=64 data=count(uint)\n"
                                   "buffer b size=64\n"
                                   "copy a b\n"));
  return transfer_probe;
}

const Scenario& GetReadProbe() {
  static const Scenario& read_probe =
      *new Scenario(*ParseScenario("clobber 1\nbuffer a size=64 data=count(uint)\n"));
  return read_probe;
}

const Scenario& GetLaunchProbe() {
  static const Scenario& launch_probe = *new Scenario(
      *ParseScenario("clobber 1\n"
                     "program p { kernel void probe(global uint* out) { *out = 1; } }\n"
                     "kernel k p.probe\n"
                     "buffer a size=4\n"
                     "launch k(a)\n"));
  return launch_probe;
}

bool IsLargeScenario(const ExecutionPlan& plan) {
  // A GPU may be shared with other processes, and its registers and local memory limit a launch
  // [Executing Kernels], so these bounds are far below the minimum limits of the full profile.
  constexpr std::pair<Limit, uint64_t> kMaxSmallRequirements[] = {
      {Limit::kAllocationSize, 4 << 20},
      {Limit::kLocalMemorySize, 8 << 10},
      {Limit::kConstantBufferSize, 16 << 10},
      {Limit::kWorkGroupSize, 64}};
  constexpr size_t kMaxSmallStatementCount = 1000;
  constexpr uint64_t kMaxSmallStepCount = 1 << 24;
  const Script& script = plan.script;
  return script.statements.size() > kMaxSmallStatementCount ||
         plan.work_step_count > kMaxSmallStepCount ||
         std::ranges::any_of(kMaxSmallRequirements,
                             [&script](const auto& bound) {
                               return script.requirements[bound.first] > bound.second;
                             }) ||
         std::ranges::any_of(script.statements, [](const Statement& statement) {
           return statement.IsCommand<Repeat>() || statement.IsCommand<Thread>();
         });
}

Verdict ClassifyResourceError(const ExecutionPlan& plan, Verdict error_verdict,
                              absl::FunctionRef<Verdict(const Scenario&)> run_probe,
                              absl::FunctionRef<Verdict()> replay_plan) {
  // Two replays, so that a brief shortage of memory on the machine is not reported.
  constexpr int kReplayCount = 2;
  for (int replay_count = 0;; ++replay_count) {
    if (const std::optional<Verdict> probe_error = FindProbeError(plan, run_probe))
      return MakeBrokenContextVerdict(std::move(error_verdict), *probe_error);
    if (IsLargeScenario(plan) || !IsForbiddenInSmallScenario(error_verdict.failure))
      return error_verdict;
    if (replay_count == kReplayCount) break;
    Verdict replay_verdict = replay_plan();
    if (replay_verdict.outcome == Outcome::kFail) return replay_verdict;
    // An error in another call suggests a shortage that does not depend on the scenario.
    if (!replay_verdict.is_resource_error || replay_verdict.reason != error_verdict.reason)
      return error_verdict;
  }
  return MakeFailingVerdict(
      std::move(error_verdict),
      std::format("the scenario is small and the context still works, but the error occurs in {0} "
                  "of {0} executions",
                  kReplayCount + 1),
      kPersistentErrorRule);
}

bool IsResourceFailure(const Failure& failure) {
  return failure.error_code && calls::IsResourceErrorCode(*failure.error_code);
}

}  // namespace clobber
