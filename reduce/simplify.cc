#include "reduce/simplify.h"

#include <optional>
#include <utility>
#include <vector>

#include "reduce/candidates.h"
#include "reduce/scenario_edits.h"

namespace clobber {
namespace {

// A simplification target: one component of `field`, or the whole statement if `field` is null.
struct EditSite {
  int line = 0;
  size_t command_index = 0;  // detects that the statement was since replaced by another command
  const Field* field = nullptr;
  size_t component_index = 0;
};

// Returns the sites in reverse order, because an object can shrink only after its uses have.
std::vector<EditSite> CollectEditSites(const Scenario& scenario) {
  std::vector<EditSite> sites;
  for (size_t i = scenario.statements.size(); i-- > 0;) {
    const Statement& statement = scenario.statements[i];
    // With fewer iterations, a cache that is still filling would be mistaken for the leak.
    if (statement.IsCommand<Stop>() && statement.GetCommand<Stop>()->leak_check_iterations != 0)
      continue;
    sites.push_back({statement.line_number, statement.command.index()});
    const std::vector<Field>& fields = GetCommandSpec(statement).fields;
    for (auto field = fields.rbegin(); field != fields.rend(); ++field) {
      if (HasDefaultValue(*field, statement)) continue;
      for (size_t component_index = CountFieldComponents(statement, *field);
           component_index-- > 0;) {
        sites.push_back(
            {statement.line_number, statement.command.index(), &*field, component_index});
      }
    }
  }
  return sites;
}

bool IsDataSite(const EditSite& site) {
  return site.field && (site.field->key == "data"_name || site.field->key == "arguments"_name);
}

bool EnumerateSiteCandidates(const EditSite& site, const Scenario& scenario,
                             const DeviceModel& device, CandidateCallback try_candidate) {
  const std::optional<size_t> index = FindStatementByLine(scenario, site.line);
  if (!index || scenario.statements[*index].command.index() != site.command_index) return false;
  if (!site.field) return EnumerateReplacementCandidates(scenario, *index, device, try_candidate);
  return site.component_index < CountFieldComponents(scenario.statements[*index], *site.field) &&
         EnumerateValueCandidates(scenario, *index, *site.field, site.component_index,
                                  try_candidate);
}

// Applies the simplest candidate at consecutive sites from `first_index` and accepts the longest
// prefix that still fails. Returns the index of the first site that was not accepted.
size_t SimplifySiteBatch(ReductionOracle& oracle, const std::vector<EditSite>& sites,
                         size_t first_index) {
  constexpr size_t kMaxSteps = 48;
  std::vector<std::pair<size_t, Scenario>> steps;
  size_t end_index = first_index;
  for (; end_index < sites.size() && steps.size() < kMaxSteps && !oracle.IsTimeExpired();
       ++end_index) {
    const Scenario base_scenario = steps.empty() ? oracle.GetBestScenario() : steps.back().second;
    EnumerateSiteCandidates(
        sites[end_index], base_scenario, oracle.GetDevice(), [&](const Scenario& candidate) {
          if (candidate == base_scenario || !oracle.MakeCandidatePlan(candidate)) return false;
          steps.emplace_back(end_index, candidate);
          return true;
        });
  }
  size_t accepted_count = steps.size();
  while (accepted_count > 0 && !oracle.TryAcceptCandidate(steps[accepted_count - 1].second))
    --accepted_count;
  return accepted_count < steps.size() ? steps[accepted_count].first : end_index;
}

}  // namespace

void SimplifyStatements(ReductionOracle& oracle, SimplificationScope scope) {
  std::vector<EditSite> sites = CollectEditSites(oracle.GetBestScenario());
  std::erase_if(sites, [scope](const EditSite& site) {
    // The default data is not a simple color, so colors are left to ReduceData().
    const Name key = site.field ? site.field->key : Name();
    return key == "color"_name ||
           (scope == SimplificationScope::kAllExceptData && key == "data"_name);
  });
  for (size_t i = 0; i < sites.size() && !oracle.IsTimeExpired(); ++i) {
    if (oracle.IsFailureExpensive()) i = SimplifySiteBatch(oracle, sites, i);
    if (i == sites.size()) return;
    EnumerateSiteCandidates(sites[i], Scenario(oracle.GetBestScenario()), oracle.GetDevice(),
                            [&](const Scenario& candidate) {
                              return IsDataSite(sites[i])
                                         ? oracle.TryAcceptWithoutExtraFeatures(candidate)
                                         : oracle.TryAcceptCandidate(candidate);
                            });
  }
}

}  // namespace clobber
