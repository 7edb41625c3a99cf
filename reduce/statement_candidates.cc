// Reduction candidates that replace an object or command with a simpler one.
#include <cstddef>
#include <cstring>
#include <format>
#include <utility>

#include "reduce/candidates.h"
#include "reduce/feature_roles.h"
#include "reduce/scenario_edits.h"
#include "scenario/layout.h"

namespace clobber {
namespace {

// Removes the declaration at `index` and replaces later uses of its object by `replacement_name`.
Scenario ReplaceObject(Scenario scenario, size_t index, Name replacement_name) {
  const Name name = GetDeclaredName(scenario.statements[index]);
  for (size_t i = index + 1; i < scenario.statements.size(); ++i) {
    Statement& statement = scenario.statements[i];
    if (GetDeclaredName(statement) == name) break;
    if (statement.IsCommand<Release>() || statement.IsCommand<Retain>()) continue;
    VisitNames(statement, Field::Role::kReference, [&](Name& used_name) {
      used_name = used_name == name ? replacement_name : used_name;
    });
  }
  return RemoveStatement(scenario, index);
}

Scenario ReplaceCommand(Scenario scenario, size_t index, Command command) {
  Statement& statement = scenario.statements[index];
  statement = {.command = std::move(command), .line_number = statement.line_number};
  return scenario;
}

bool EnumerateSubBufferCandidates(const Scenario& scenario, size_t index,
                                  CandidateCallback try_candidate) {
  const auto& sub_buffer = *scenario.statements[index].GetCommand<DeclareSubBuffer>();
  const std::optional<size_t> declaration_index =
      FindDeclaration(scenario, index, sub_buffer.parent);
  const auto* parent = declaration_index
                           ? scenario.statements[*declaration_index].GetCommand<DeclareBuffer>()
                           : nullptr;
  if (!parent) return false;
  DeclareBuffer buffer = *parent;
  buffer.name = sub_buffer.name;
  buffer.size = ResolveSize(sub_buffer.size, sub_buffer.offset, parent->size);
  return try_candidate(ReplaceCommand(scenario, index, buffer)) ||
         try_candidate(ReplaceObject(scenario, index, sub_buffer.parent));
}

// Replaces the source or the target of a copy within one object by a separate object. Otherwise
// reduction could not remove the offsets that keep the two regions disjoint.
template <class CopyCommand>
bool EnumerateSeparateObjectCandidates(const Scenario& scenario, size_t index,
                                       CandidateCallback try_candidate) {
  const auto* copy = scenario.statements[index].GetCommand<CopyCommand>();
  if (!copy || copy->source != copy->target) return false;
  const std::optional<size_t> declaration_index = FindDeclaration(scenario, index, copy->source);
  if (!declaration_index) return false;
  const Name new_name(std::format("operand_of_line_{}", scenario.statements[index].line_number));
  Statement declaration = scenario.statements[*declaration_index];
  declaration.line_number = 0;
  VisitNames(declaration, Field::Role::kDeclaration, [&](Name& name) { name = new_name; });

  for (const auto operand : {&CopyCommand::source, &CopyCommand::target}) {
    Scenario candidate = scenario;
    candidate.statements[index].GetCommand<CopyCommand>()->*operand = new_name;
    candidate.statements.insert(
        candidate.statements.begin() + static_cast<ptrdiff_t>(*declaration_index), declaration);
    AssignLineNumbers(candidate);
    // A second sub-buffer of the same range would overlap the first.
    if (declaration.IsCommand<DeclareSubBuffer>()
            ? EnumerateSubBufferCandidates(candidate, *declaration_index, try_candidate)
            : try_candidate(candidate)) {
      return true;
    }
  }
  return false;
}

// Removes the command at `index` and initializes the memory objects with its result.
bool EnumerateInitialDataCandidates(const Scenario& scenario, size_t index,
                                    const DeviceModel& device, CandidateCallback try_candidate) {
  constexpr size_t kMaxBytes = 16 << 10;
  Scenario prefix_scenario = scenario;
  prefix_scenario.statements.resize(index + 1);
  const absl::StatusOr<ExecutionPlan> plan = MakePlan(prefix_scenario, device);
  if (!plan.ok()) return false;
  Scenario candidate = scenario;
  for (const Expectation& expectation : plan->expectations) {
    const std::optional<size_t> declaration_index =
        FindDeclaration(scenario, index, expectation.object_name);
    if (!declaration_index || expectation.statement_index <= index ||
        expectation.bytes.size() > kMaxBytes)
      continue;
    const auto set_initial_data = [&expectation](auto& object) {
      const std::vector<uint8_t> bytes(expectation.bytes.data(),
                                       expectation.bytes.data() + expectation.bytes.size());
      if (object.data.GenerateBytes(bytes.size()) == bytes) return;
      const Scalar type =
          bytes.size() % GetSize(expectation.type) == 0 ? expectation.type : Scalar::kUchar;
      std::vector<uint64_t> values(bytes.size() / GetSize(type));
      for (size_t i = 0; i < values.size(); ++i) {
        std::memcpy(&values[i], &bytes[i * GetSize(type)], GetSize(type));
      }
      object.data = Data::MakeLiteral(type, values);
      if (!HasInitialData(object.backing)) object.backing = MemoryBacking::kCopyHostPointer;
    };
    if (auto* buffer = candidate.statements[*declaration_index].GetCommand<DeclareBuffer>())
      set_initial_data(*buffer);
    auto* image = candidate.statements[*declaration_index].GetCommand<DeclareImage>();
    if (image && image->buffer.empty()) {
      image->row_pitch = image->slice_pitch = 0;
      set_initial_data(*image);
    }
  }
  return candidate != scenario && try_candidate(RemoveStatement(candidate, index));
}

bool EnumerateLaunchCandidates(const Scenario& scenario, size_t index,
                               CandidateCallback try_candidate) {
  Launch launch = *scenario.statements[index].GetCommand<Launch>();
  if (try_candidate(ReplaceCommand(scenario, index, SetArguments{launch.kernel, launch.arguments})))
    return true;
  const int last_dimension = GetDimensionCount(launch) - 1;
  if (last_dimension > 0) {
    launch.global_size[last_dimension] = launch.local_size[last_dimension] =
        launch.global_offset[last_dimension] = 0;
    if (try_candidate(ReplaceCommand(scenario, index, launch))) return true;
  }
  // Use a single work-group, whose size shrinks with the global size.
  launch = *scenario.statements[index].GetCommand<Launch>();
  if (launch.local_size == Size3{}) return false;
  for (uint64_t size = 1; size < launch.local_size[0]; size *= 2) {
    Launch smaller_launch = launch;
    smaller_launch.global_size[0] = smaller_launch.local_size[0] = size;
    if (try_candidate(ReplaceCommand(scenario, index, smaller_launch))) return true;
  }
  return false;
}

// A command that matters only for ordering, or only as a write, is replaced by a marker or a write.
bool EnumerateCommandCandidates(const Scenario& scenario, size_t index,
                                CandidateCallback try_candidate) {
  const Statement& statement = scenario.statements[index];
  const EnqueuedCommand& ordering = *statement.GetCommand<EnqueuedCommand>();
  if (statement.IsCommand<Marker>()) return false;
  if (try_candidate(ReplaceCommand(scenario, index, Marker{ordering}))) return true;
  if (const auto* read = statement.GetCommand<ReadRect>()) {
    return try_candidate(
        ReplaceCommand(scenario, index, Read{{ordering, read->buffer}, read->is_blocking}));
  }
  if (IsPlaceholderCommand(statement)) return false;
  bool is_accepted = false;
  VisitNames(statement, Field::Role::kReference, [&](Name name) {
    const Write write{{ordering, name}, false, Data::MakeRandom(index)};
    const WriteImage write_image{{{ordering, name}}, Data::MakeRandom(index)};
    is_accepted = is_accepted || try_candidate(ReplaceCommand(scenario, index, write)) ||
                  try_candidate(ReplaceCommand(scenario, index, write_image));
  });
  return is_accepted;
}

}  // namespace

bool EnumerateReplacementCandidates(const Scenario& scenario, size_t index,
                                    const DeviceModel& device, CandidateCallback try_candidate) {
  const Statement& statement = scenario.statements[index];
  if (statement.IsCommand<DeclareSubBuffer>())
    return EnumerateSubBufferCandidates(scenario, index, try_candidate);
  if (statement.IsCommand<DeclareProgram>())
    return EnumerateSamplerArgumentCandidates(scenario, index, try_candidate);
  if (const auto* clone = statement.GetCommand<CloneKernel>()) {
    return try_candidate(ReplaceObject(scenario, index, clone->kernel));
  }
  if (const auto* image = statement.GetCommand<DeclareImage>()) {
    return image->GetFormat() != ImageFormat{} &&
           EnumerateImageCandidates(scenario, index, image->type, {}, try_candidate);
  }
  if (IsInvalidWaitListKind(statement.invalid_argument) && !statement.IsCommand<Marker>()) {
    Scenario candidate = scenario;
    candidate.statements[index].command = Marker{*statement.GetCommand<EnqueuedCommand>()};
    return try_candidate(candidate);
  }
  if (!statement.GetCommand<EnqueuedCommand>() ||
      statement.invalid_argument != InvalidArgumentKind::kNone)
    return false;
  return EnumerateInitialDataCandidates(scenario, index, device, try_candidate) ||
         (statement.IsCommand<Launch>() &&
          EnumerateLaunchCandidates(scenario, index, try_candidate)) ||
         EnumerateCommandCandidates(scenario, index, try_candidate) ||
         EnumerateSeparateObjectCandidates<Copy>(scenario, index, try_candidate) ||
         EnumerateSeparateObjectCandidates<CopyRect>(scenario, index, try_candidate) ||
         EnumerateSeparateObjectCandidates<CopyImage>(scenario, index, try_candidate);
}

}  // namespace clobber
