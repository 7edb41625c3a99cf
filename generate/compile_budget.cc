#include "generate/compile_budget.h"

#include <algorithm>

#include "absl/algorithm/container.h"

namespace clobber {
namespace {

constexpr size_t kMaxTrackedKernels = 20'000;
constexpr size_t kMaxTrackedGeometries = 32;  // per kernel
// Accumulated credit is spent in a burst of builds, during which nothing else is tested.
constexpr absl::Duration kMaxCredit = absl::Milliseconds(500);
// Extra geometries of existing kernels get 1 / kGeometryBudgetDivisor of the compile budget.
constexpr int kGeometryBudgetDivisor = 4;
// If a new geometry costs less than this, the driver does not specialize kernels on geometry.
constexpr absl::Duration kMinGeometryCompileTime = absl::Microseconds(200);
// An occasional empty scenario, such as a mutant whose statements were all rejected, keeps the
// debt.
constexpr int kMaxConsecutiveEmptyScenarios = 8;

}  // namespace

absl::Span<const LaunchGeometry> CompileBudget::GetCompiledGeometries(
    uint64_t kernel_fingerprint) const {
  const auto entry = compiled_geometries_.find(kernel_fingerprint);
  return entry == compiled_geometries_.end() ? absl::Span<const LaunchGeometry>() : entry->second;
}

bool CompileBudget::IsWithinBudget(uint64_t kernel_fingerprint,
                                   const LaunchGeometry& geometry) const {
  if (geometry_cost_ < kMinGeometryCompileTime) return true;
  const absl::Span<const LaunchGeometry> geometries = GetCompiledGeometries(kernel_fingerprint);
  if (geometries.empty() || absl::c_linear_search(geometries, geometry)) return true;
  return compile_counts_.build_count == 0 &&
         geometry_credit_ >= compile_counts_.extra_geometry_count * geometry_cost_;
}

bool CompileBudget::RecordGeometry(uint64_t kernel_fingerprint, const LaunchGeometry& geometry) {
  if (compiled_geometries_.size() > kMaxTrackedKernels) compiled_geometries_.clear();
  std::vector<LaunchGeometry>& geometries = compiled_geometries_[kernel_fingerprint];
  if (absl::c_linear_search(geometries, geometry)) return false;
  ++compile_counts_.geometry_count;
  const bool is_first_geometry = geometries.empty();
  compile_counts_.extra_geometry_count += !is_first_geometry;
  if (geometries.size() == kMaxTrackedGeometries) geometries.pop_back();
  geometries.push_back(geometry);
  return is_first_geometry;
}

void CompileBudget::RecordEmptyScenario() {
  if (++consecutive_empty_scenario_count_ < kMaxConsecutiveEmptyScenarios) return;
  consecutive_empty_scenario_count_ = 0;
  build_credit_ = std::max(build_credit_, absl::ZeroDuration());
}

void CompileBudget::RecordExecutionTime(const CompileCounts& compile_counts,
                                        absl::Duration execution_time) {
  consecutive_empty_scenario_count_ = 0;
  if (compile_counts.build_count == 0 && compile_counts.geometry_count == 0)
    baseline_time_ += (execution_time - baseline_time_) / 8;
  if (compile_counts.build_count == 0 && compile_counts.geometry_count > 0) {
    const absl::Duration time_per_geometry =
        std::max(execution_time - baseline_time_, absl::ZeroDuration()) /
        compile_counts.geometry_count;
    geometry_cost_ += (time_per_geometry - geometry_cost_) / 4;
  }
  const bool has_compiled =
      compile_counts.build_count > 0 ||
      (compile_counts.geometry_count > 0 && geometry_cost_ >= kMinGeometryCompileTime);
  build_credit_ =
      std::min(build_credit_ + execution_time * (compile_percent_ - (has_compiled ? 100 : 0)) / 100,
               kMaxCredit);
  geometry_credit_ =
      std::min(geometry_credit_ + execution_time * compile_percent_ / 100 / kGeometryBudgetDivisor -
                   compile_counts.extra_geometry_count * geometry_cost_,
               kMaxCredit);
}

}  // namespace clobber
