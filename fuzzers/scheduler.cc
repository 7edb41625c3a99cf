#include "fuzzers/scheduler.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace clobber {
namespace {

struct TargetBudget {
  double time_share;  // if all targets find new features at the same rate
  int compile_percent;
  // A new worker builds no program during this delay. Otherwise builds would consume all the time
  // when easily triggered bugs crash workers repeatedly.
  int initial_build_delay_ms = 0;
};
// Nearly half of all bugs are compiler bugs, and each attempt to trigger one costs a build.
constexpr TargetBudget kBudgets[kEnumCount<Target>] = {
    {0.20, 50, 150},  // image
    {0.08, 12},       // args
    {0.07, 80},       // unary
    {0.08, 85},       // constant
    {0.15, 5, 400},   // commands
    {0.35, 90},       // kernel
    {0.07, 8, 300},   // api
};

constexpr double kDecaySeconds = 20;
constexpr double kMaxRuntimeLead = 0.2;
constexpr double kMaxInheritedRuntimeLead = 30;

}  // namespace

CompileBudget MakeCompileBudget(Target target,
                                std::function<bool(const DeclareProgram&)> is_built) {
  const TargetBudget& budget = kBudgets[std::to_underlying(target)];
  CompileBudget compile_budget(budget.compile_percent, std::move(is_built));
  compile_budget.PostponeFirstBuild(absl::Milliseconds(budget.initial_build_delay_ms));
  return compile_budget;
}

TargetScheduler::TargetScheduler(absl::Span<const Target> targets,
                                 const std::map<std::string, double>& seconds_by_target,
                                 Random& random) {
  for (const Target target : targets) {
    const auto seconds_entry = seconds_by_target.find(std::string(GetEnumName(target)));
    const TargetBudget& budget = kBudgets[std::to_underlying(target)];
    // Targets that can run without builds start first. Jitter gives each worker a different order.
    const double initial_runtime = (budget.initial_build_delay_ms == 0 ? 1 : 0) +
                                   static_cast<double>(random.DrawBelow(1000)) / 1000;
    target_stats_.push_back(
        {target, initial_runtime + (seconds_entry == seconds_by_target.end()
                                        ? 0
                                        : seconds_entry->second / budget.time_share)});
  }
  const double min_runtime = FindMostStarvedTarget().virtual_runtime;
  for (TargetStats& stats : target_stats_)
    stats.virtual_runtime = std::min(stats.virtual_runtime - min_runtime, kMaxInheritedRuntimeLead);
}

const TargetScheduler::TargetStats& TargetScheduler::FindMostStarvedTarget() const {
  return *std::ranges::min_element(target_stats_, {}, &TargetStats::virtual_runtime);
}

Target TargetScheduler::SelectNextTarget() const { return FindMostStarvedTarget().target; }

bool TargetScheduler::CanRunTarget(Target target) const {
  const auto stats = std::ranges::find(target_stats_, target, &TargetStats::target);
  return stats != target_stats_.end() &&
         stats->virtual_runtime <= FindMostStarvedTarget().virtual_runtime + kMaxRuntimeLead;
}

void TargetScheduler::RecordExecution(Target target, absl::Duration duration,
                                      size_t new_feature_count) {
  TargetStats& stats = *std::ranges::find(target_stats_, target, &TargetStats::target);
  const double seconds = absl::ToDoubleSeconds(duration),
               decay_factor = std::exp(-seconds / kDecaySeconds);
  stats.recent_feature_count =
      stats.recent_feature_count * decay_factor + static_cast<double>(new_feature_count);
  stats.recent_seconds = stats.recent_seconds * decay_factor + seconds;
  // Every target keeps at least its base share: a bug may require specific values but no new
  // feature.
  const auto get_feature_rate = [](const TargetStats& other_stats) {
    return other_stats.recent_feature_count / other_stats.recent_seconds;
  };
  const double max_feature_rate =
      get_feature_rate(*std::ranges::max_element(target_stats_, {}, get_feature_rate));
  const double share_multiplier =
      1 + (max_feature_rate > 0 ? get_feature_rate(stats) / max_feature_rate : 0);
  stats.virtual_runtime +=
      seconds / (kBudgets[std::to_underlying(target)].time_share * share_multiplier);
}

}  // namespace clobber
