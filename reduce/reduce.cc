#include "reduce/reduce.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "reduce/reduce_data.h"
#include "reduce/reduce_programs.h"
#include "reduce/scenario_edits.h"
#include "reduce/simplify.h"
#include "scenario/fields.h"
#include "scenario/text.h"

namespace clobber {
namespace {

bool TryAcceptRepairedCandidate(ReductionOracle& oracle, Scenario candidate) {
  constexpr int kMaxRepairs = 8;
  const std::optional<Scenario> repaired_scenario =
      RemoveRejectedStatements(std::move(candidate), oracle.GetDevice(), kMaxRepairs);
  return repaired_scenario && oracle.TryAcceptCandidate(*repaired_scenario);
}

// Most bugs require only one command, so try the likeliest commands individually, each with only
// the objects that it uses.
void TrySingleCommandSlices(ReductionOracle& oracle) {
  constexpr size_t kMaxSliceCount = 200;
  const FailingCase initial_case = oracle.GetBestCase();
  const Scenario full_scenario = ExpandLaunchArguments(initial_case.scenario);
  const size_t prefix_length =
      std::min(initial_case.failure.statement_index + 1, full_scenario.statements.size());
  std::vector<std::vector<size_t>> slices;
  for (size_t i = prefix_length; i-- > 0 && slices.size() < kMaxSliceCount;) {
    const bool is_writer =
        initial_case.failure.element && initial_case.failure.element->last_writer ==
                                            PrintStatement(initial_case.scenario.statements[i]);
    if (is_writer || i + 1 == prefix_length || oracle.IsFailureExpensive()) slices.push_back({i});
    if (is_writer) slices.push_back({i, prefix_length - 1});
  }
  for (const std::vector<size_t>& indices : slices) {
    if (oracle.TryAcceptCandidate(SliceScenario(full_scenario, indices))) return;
  }
}

// Whether declarations are deleted like other statements, or together with their last use.
enum class DeclarationPolicy : uint8_t { kDelete, kDeleteWhenUnused };

// Deletes from the end, so that uses are removed before their declarations.
void DeleteStatements(ReductionOracle& oracle,
                      DeclarationPolicy policy = DeclarationPolicy::kDelete) {
  const bool delete_when_unused = policy == DeclarationPolicy::kDeleteWhenUnused;
  std::vector<int> lines;
  for (const Statement& statement : oracle.GetBestScenario().statements) {
    if (!delete_when_unused || statement.GetCommand<EnqueuedCommand>() ||
        GetDeclaredName(statement).empty())
      lines.push_back(statement.line_number);
  }
  for (size_t batch_size = lines.size(); !lines.empty() && !oracle.IsTimeExpired();) {
    const absl::flat_hash_set<int> deleted_lines(lines.end() - batch_size, lines.end());
    const Scenario& scenario = oracle.GetBestScenario();
    const Scenario candidate = RemoveStatementsIf(scenario, [&](size_t index) {
      return deleted_lines.contains(scenario.statements[index].line_number);
    });
    if (!TryAcceptRepairedCandidate(
            oracle, delete_when_unused ? RemoveUnusedObjects(candidate) : candidate) &&
        batch_size > 1) {
      batch_size = oracle.ShrinkBatchSize(batch_size);
      continue;
    }
    lines.resize(lines.size() - batch_size);
    batch_size =
        oracle.IsFailureExpensive() ? lines.size() : std::min(lines.size(), 2 * batch_size);
  }
}

// Applies all reductions that require no rebuild, until a fixed point is reached.
void ReduceStatements(ReductionOracle& oracle) {
  for (const SimplificationScope scope :
       {SimplificationScope::kAllExceptData, SimplificationScope::kAll}) {
    for (Scenario previous_scenario;
         !oracle.IsTimeExpired() && previous_scenario != oracle.GetBestScenario();) {
      previous_scenario = oracle.GetBestScenario();
      DeleteStatements(oracle);
      SimplifyStatements(oracle, scope);
    }
  }
}

}  // namespace

void IsolateFailingKernel(ReductionOracle& oracle) {
  TrySingleCommandSlices(oracle);
  DeleteStatements(oracle);
  StripPrograms(oracle);
}

void ReduceScenario(ReductionOracle& oracle) {
  // The epilogue reads every object, so without `stop` the mismatch is reported in the first object
  // that contains wrong data.
  Scenario full_epilogue_scenario = oracle.GetBestScenario();
  std::erase_if(full_epilogue_scenario.statements,
                [](const Statement& statement) { return statement.IsCommand<Stop>(); });
  if (oracle.GetBestCase().failure.element) oracle.TryAcceptCandidate(full_epilogue_scenario);

  TrySingleCommandSlices(oracle);
  oracle.TryAcceptCandidate(ExpandLaunchArguments(oracle.GetBestScenario()));
  if (oracle.IsFailureExpensive()) DeleteStatements(oracle, DeclarationPolicy::kDeleteWhenUnused);
  DeleteStatements(oracle);
  oracle.AllowOtherWriters();
  StripPrograms(oracle);
  // With uniform inputs any work-item reproduces the failure, so no builds are spent on ranges that
  // are too small.
  if (!oracle.IsFailureExpensive() &&
      std::ranges::any_of(oracle.GetBestScenario().statements, &Statement::IsCommand<Launch>))
    ReduceInputData(oracle);
  ReduceStatements(oracle);
  ProgramReductionState reduction_state;
  // Smaller data and ranges enable further program reduction, and vice versa.
  for (int pass_index = 0; pass_index < 3; ++pass_index) {
    const bool has_program_changed = ReducePrograms(oracle, reduction_state);
    const Scenario previous_scenario = oracle.GetBestScenario();
    if (has_program_changed) ReduceStatements(oracle);
    if (ReduceData(oracle)) ReduceStatements(oracle);
    if (oracle.GetBestScenario() == previous_scenario) break;
  }

  if (oracle.TrySwitchToCrash()) ReduceStatements(oracle);

  // A failure that requires no read does not require the epilogue.
  Scenario truncated_scenario = oracle.GetBestScenario();
  truncated_scenario.statements.push_back({Stop{}});
  AssignLineNumbers(truncated_scenario);
  if (!oracle.TryAcceptCandidate(truncated_scenario) &&
      oracle.TryAcceptCandidate(ExpandEpilogue(oracle.GetBestCase().plan))) {
    ReduceStatements(oracle);
  }
}

}  // namespace clobber
