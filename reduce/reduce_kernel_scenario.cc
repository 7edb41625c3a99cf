#include "reduce/reduce_kernel_scenario.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "reduce/scenario_edits.h"
#include "reference/plan.h"
#include "scenario/fields.h"

namespace clobber {
namespace {

constexpr uint64_t kMaxRecordedBytes = 1 << 16;

// An element that is not known exactly takes one of its permitted values.
Data MakeDataLiteral(const Bytes& bytes, Scalar type) {
  std::vector<uint64_t> values(bytes.size() / GetSize(type));
  for (size_t i = 0; i < values.size(); ++i) {
    std::memcpy(&values[i], bytes.data() + i * GetSize(type), GetSize(type));
  }
  return Data::MakeLiteral(type, values);
}

bool UsesKernel(const Scenario& scenario, size_t statement_index, size_t program_index,
                Name function_name) {
  const std::optional<size_t> declaration_index = FindKernelDeclaration(
      scenario, statement_index, GetKernelName(scenario.statements[statement_index]));
  const auto* kernel = declaration_index
                           ? scenario.statements[*declaration_index].GetCommand<DeclareKernel>()
                           : nullptr;
  return kernel && kernel->function == function_name &&
         FindDeclaration(scenario, *declaration_index, kernel->program) == program_index;
}

std::optional<Scenario> AddRecordedBuffers(Scenario scenario, size_t program_index,
                                           const ProgramEdit& edit, const DeviceModel& device) {
  std::vector<Statement>& statements = scenario.statements;
  const std::vector<clc::Parameter>& parameters =
      std::ranges::find(edit.program->kernels, edit.kernel, &clc::Kernel::name)->parameters;
  const auto parameter_index = static_cast<uint32_t>(parameters.size() - 1);
  std::vector<size_t> buffer_indices;
  for (size_t i = program_index; i < statements.size(); ++i) {
    auto* launch = statements[i].GetCommand<Launch>();
    if (!launch || !UsesKernel(scenario, i, program_index, edit.kernel)) continue;
    const uint64_t element_count =
        std::min(launch->global_offset[0], kMaxRecordedBytes) + launch->global_size[0];
    if (element_count > kMaxRecordedBytes / parameters[parameter_index].size) return std::nullopt;
    const Name name(absl::StrCat("recorded", statements[i].line_number, "_", parameter_index));
    launch->arguments.push_back({parameter_index, name});
    DeclareBuffer buffer{.name = name, .size = element_count * parameters[parameter_index].size};
    buffer.data = Data::MakeLiteral(Scalar::kUchar, {0});
    statements.insert(statements.begin() + i, Statement{buffer});
    buffer_indices.push_back(i++);
  }
  AssignLineNumbers(scenario);
  Scenario recording_scenario = scenario;
  recording_scenario.statements[program_index].GetCommand<DeclareProgram>()->source =
      edit.recording_program;
  std::erase_if(recording_scenario.statements,
                [](const Statement& statement) { return statement.IsCommand<Stop>(); });
  const absl::StatusOr<ExecutionPlan> plan = MakePlan(recording_scenario, device);
  if (!plan.ok()) return std::nullopt;
  for (const size_t i : buffer_indices) {
    auto& buffer = *statements[i].GetCommand<DeclareBuffer>();
    const auto expectation =
        std::ranges::find(plan->expectations, buffer.name, &Expectation::object_name);
    if (expectation == plan->expectations.end()) return std::nullopt;
    buffer.data = MakeDataLiteral(expectation->bytes, parameters[parameter_index].type->scalar);
  }
  return scenario;
}

}  // namespace

std::optional<Scenario> ApplyProgramEdit(Scenario scenario, size_t program_index,
                                         const ProgramEdit& edit, const DeviceModel& device) {
  scenario.statements[program_index].GetCommand<DeclareProgram>()->source = edit.program;
  if (edit.recording_program)
    return AddRecordedBuffers(std::move(scenario), program_index, edit, device);
  const std::vector<int>& removed_indices = edit.removed_parameters;
  for (size_t i = program_index; i < scenario.statements.size(); ++i) {
    Arguments* arguments = GetArguments(scenario.statements[i]);
    if (!arguments || !UsesKernel(scenario, i, program_index, edit.kernel)) continue;
    std::erase_if(*arguments, [&](const Argument& argument) {
      return std::ranges::contains(removed_indices, static_cast<int>(argument.index));
    });
    for (Argument& argument : *arguments) {
      argument.index -= absl::c_lower_bound(removed_indices, static_cast<int>(argument.index)) -
                        removed_indices.begin();
    }
  }
  // Removes each `set` that has no remaining arguments.
  return RemoveStatementsIf(scenario, [](size_t) { return false; });
}

}  // namespace clobber
