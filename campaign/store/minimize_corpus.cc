#include "campaign/store/minimize_corpus.h"

#include <queue>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "base/system.h"
#include "fuzzers/feedback.h"
#include "reference/plan.h"
#include "scenario/fields.h"
#include "scenario/text.h"

namespace clobber {
namespace {

using FeatureFingerprints = absl::flat_hash_set<uint64_t>;

struct CorpusCandidate {
  Path file;
  size_t byte_count;
  FeatureFingerprints features;  // those still uncovered when the score was last computed

  double ComputeScore() const {
    // Each file costs a build, regardless of its size.
    constexpr size_t kPerFileOverheadBytes = 4096;
    return static_cast<double>(features.size()) /
           static_cast<double>(byte_count + kPerFileOverheadBytes);
  }
};

FeatureFingerprints CollectFeatureFingerprints(const ExecutionPlan& plan) {
  FeatureFingerprints features;
  for (size_t i = 0; i < plan.features.size(); ++i) {
    const Name keyword = GetCommandSpec(plan.script.statements[i]).keyword;
    features.insert(CommandFeature{keyword}.ComputeFingerprint());
    for (const Feature feature : plan.features[i])
      features.insert(CommandFeature{keyword, feature}.ComputeFingerprint());
  }
  return features;
}

}  // namespace

absl::StatusOr<std::vector<Path>> MinimizeCorpus(const std::vector<Path>& files) {
  std::vector<CorpusCandidate> candidates;
  std::vector<Path> unscored_files;  // the generic device model rejects these
  std::priority_queue<std::pair<double, size_t>> candidate_queue;
  for (const Path& file : files) {
    if (IsInterrupted()) return absl::CancelledError();
    const std::string scenario_text = ReadFile(file, kMaxScenarioBytes).value_or("");
    const absl::StatusOr<Scenario> scenario = ParseScenario(scenario_text);
    if (!scenario.ok()) continue;
    if (const absl::StatusOr<ExecutionPlan> plan =
            MakePlan(*scenario, DeviceModel::GetUnboundedModel());
        plan.ok()) {
      candidates.push_back({file, scenario_text.size(), CollectFeatureFingerprints(*plan)});
      candidate_queue.emplace(candidates.back().ComputeScore(), candidates.size() - 1);
    } else {
      unscored_files.push_back(file);
    }
  }
  std::vector<Path> selected_files;
  // Scores only decrease, so the top candidate is still the best if its score is unchanged.
  for (FeatureFingerprints covered_features; !candidate_queue.empty();) {
    const size_t candidate_index = candidate_queue.top().second;
    candidate_queue.pop();
    CorpusCandidate& top_candidate = candidates[candidate_index];
    if (absl::erase_if(top_candidate.features, [&covered_features](uint64_t fingerprint) {
          return covered_features.contains(fingerprint);
        }) == 0) {
      covered_features.insert(top_candidate.features.begin(), top_candidate.features.end());
      selected_files.push_back(top_candidate.file);
    } else if (!top_candidate.features.empty()) {
      candidate_queue.emplace(top_candidate.ComputeScore(), candidate_index);
    }
  }
  selected_files.insert(selected_files.end(), unscored_files.begin(), unscored_files.end());
  return selected_files;
}

}  // namespace clobber
