// Limits the time that a driver spends compiling new programs and, on some drivers, new launch
// geometries. Scenarios that need no compilation add credit, and those that need it consume credit.
#ifndef CLOBBER_GENERATE_COMPILE_BUDGET_H_
#define CLOBBER_GENERATE_COMPILE_BUDGET_H_

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "scenario/commands.h"

namespace clobber {

// The launch properties on which a driver may specialize a kernel.
struct LaunchGeometry {
  Size3 local_size{};
  Size3 global_size{};  // set only if the driver chooses the local size
  bool has_offset = false;

  static LaunchGeometry CreateFromLaunch(const Launch& launch) {
    return {launch.local_size, launch.local_size == Size3{} ? launch.global_size : Size3{},
            launch.global_offset != Size3{}};
  }
  friend bool operator==(const LaunchGeometry&, const LaunchGeometry&) = default;
};

class CompileBudget {
 public:
  // The compilations that one scenario causes.
  struct CompileCounts {
    int build_count = 0;
    int geometry_count = 0;
    int extra_geometry_count = 0;  // geometries other than a kernel's first
  };

  // At most `compile_percent` percent of the time is spent compiling.
  CompileBudget(int compile_percent, std::function<bool(const DeclareProgram&)> is_built)
      : compile_percent_(compile_percent), is_built_(std::move(is_built)) {}

  // Postpones the first build until other scenarios have run for `delay`.
  void PostponeFirstBuild(absl::Duration delay) { build_credit_ -= delay * compile_percent_ / 100; }

  bool CanBuildProgram() const {
    return compile_counts_.build_count == 0 && build_credit_ >= absl::ZeroDuration();
  }
  bool IsProgramBuilt(const DeclareProgram& program) const { return is_built_(program); }
  // The first geometry of a kernel is always within the budget, as is any geometry in a scenario
  // that builds. `kernel_fingerprint` is KernelObject::fingerprint.
  bool IsWithinBudget(uint64_t kernel_fingerprint, const LaunchGeometry& geometry) const;
  absl::Span<const LaunchGeometry> GetCompiledGeometries(uint64_t kernel_fingerprint) const;

  // Record a build or geometry of the current scenario. RecordGeometry() returns true if the kernel
  // is new.
  void RecordBuild() { ++compile_counts_.build_count; }
  bool RecordGeometry(uint64_t kernel_fingerprint, const LaunchGeometry& geometry);
  // Returns the counts of the current scenario and resets them for the next.
  CompileCounts TakeCompileCounts() { return std::exchange(compile_counts_, {}); }
  // Call this if the scenario reached the driver. `execution_time` spans from its first statement
  // to its verdict.
  void RecordExecutionTime(const CompileCounts& compile_counts, absl::Duration execution_time);
  // Call this if the generator produced nothing to execute. Only executed scenarios add credit, so
  // several such calls in a row cancel the debt: the target has no work that needs no build.
  void RecordEmptyScenario();

 private:
  int compile_percent_;
  std::function<bool(const DeclareProgram&)> is_built_;
  absl::flat_hash_map<uint64_t, std::vector<LaunchGeometry>> compiled_geometries_;
  absl::Duration build_credit_;
  absl::Duration geometry_credit_;
  absl::Duration baseline_time_;
  absl::Duration geometry_cost_ = absl::Milliseconds(20);
  CompileCounts compile_counts_;
  int consecutive_empty_scenario_count_ = 0;
};

}  // namespace clobber

#endif  // CLOBBER_GENERATE_COMPILE_BUDGET_H_
