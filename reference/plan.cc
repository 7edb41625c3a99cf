#include "reference/plan.h"

#include <new>

#include "base/format.h"
#include "reference/host/model.h"

namespace clobber {
namespace {

absl::Status PrefixLineNumber(const absl::Status& status, int line_number) {
  if (IsUnsupportedError(status)) return status;
  return {status.code(), absl::StrCat(line_number, ": ", status.message())};
}

absl::StatusOr<ExecutionPlan> ApplyStatements(Model& model,
                                              absl::Span<const Statement> statements) {
  int line_number = 1;
  try {
    for (const Statement& statement : statements) {
      line_number = statement.line_number;
      const absl::Status status = model.AppendStatement(statement);
      if (!status.ok()) return PrefixLineNumber(status, line_number);
    }
    absl::StatusOr<ExecutionPlan> plan = model.FinishPlan();
    if (!plan.ok()) return PrefixLineNumber(plan.status(), line_number);
    return plan;
  } catch (const std::bad_alloc&) {
    const ModelState& model_state = model.GetState();
    return PrefixLineNumber(
        MakeLimitError(std::format("the model exceeds the memory limit of this process after {} "
                                   "bytes of objects and transfers",
                                   model_state.total_bytes + model_state.statement_bytes)),
        line_number);
  }
}

// Returns the specification rule for the bytes that `statement` writes.
std::string GetSpecificationRule(const Statement& statement) {
  if (statement.IsCommand<Launch>()) {
    return "A kernel computes what OpenCL C defines, with the arguments that were set when it was "
           "enqueued. [The OpenCL C Programming Language; Setting Kernel Arguments]";
  }
  if (statement.GetCommand<MemoryFlags>()) {
    return "A memory object retains its initial data until a command overwrites it. "
           "[Creating Buffer Objects; Creating Image Objects]";
  }
  if (statement.IsCommand<Fill>())
    return "A fill repeats its pattern over its range. [Filling Buffer Objects]";
  if (statement.IsCommand<FillImage>()) {
    return "A fill converts its color to the image's format, and stores it in each texel of its "
           "region. [Filling Image Objects; Conversion Rules]";
  }
  if (statement.IsCommand<Unmap>()) {
    return "Host writes through a mapping are visible in the memory object after the unmap. "
           "[Unmapping Mapped Memory Objects]";
  }
  return absl::StrCat("A transfer copies exactly the bytes of its region, unchanged. [",
                      statement.GetCommand<ImageBufferCopy>()
                          ? "Copying Between Image and Buffer Objects"
                      : statement.GetCommand<ImageRange>() || statement.IsCommand<CopyImage>()
                          ? "Reading, Writing and Copying Image Objects"
                          : "Reading, Writing and Copying Buffer Objects",
                      "]");
}

}  // namespace

absl::StatusOr<ExecutionPlan> MakePlan(const Scenario& scenario, const DeviceModel& device) {
  Model model(device, {.max_work = device.max_work});
  return ApplyStatements(model, scenario.statements);
}

Provenance TraceLastWriter(const ExecutionPlan& plan, const DeviceModel& device,
                           const Expectation& expectation, uint64_t offset) {
  Model model(device, {.trace_query = {{expectation.statement_index, offset}}});
  const absl::Span<const Statement> statements = plan.script.statements;
  for (const Statement& statement : statements.first(expectation.statement_index + 1))
    model.ReplayStatement(statement).IgnoreError();
  const size_t writer_index =
      model.GetState().traced_writer_index.value_or(expectation.statement_index);
  return {writer_index, GetSpecificationRule(statements[writer_index])};
}

std::optional<size_t> FindFirstMatchingPredicate(const Scenario& scenario,
                                                 const DeviceModel& device,
                                                 absl::Span<const Predicate> predicates) {
  Model model(device, {.known_bug_predicates = predicates});
  return ApplyStatements(model, scenario.statements).ok()
             ? std::nullopt
             : model.GetState().matched_predicate_index;
}

}  // namespace clobber
