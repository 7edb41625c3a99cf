// Templates for short, repeatable statement sequences. Together they create every object type and
// make nearly every API call. The churn, thread and leak workloads are built from them.
#ifndef CLOBBER_STRESS_WORKLOAD_TEMPLATES_H_
#define CLOBBER_STRESS_WORKLOAD_TEMPLATES_H_

#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "generate/scenario_builder.h"
#include "scenario/scenario.h"

namespace clobber {

// In each template text, `$` expands to the worker index and `#` to a size in bytes.
struct WorkloadTemplate {
  const char* shared_setup;  // executed once; its objects are used by all workers concurrently
  const char* worker_setup;  // executed once by each worker
  const char* iteration_body;
  int command_cost = 1;  // approximate time of one iteration, in small commands
};

absl::Span<const WorkloadTemplate> GetWorkloadTemplates();
// Favors the templates that use the focus of `selection`.
const WorkloadTemplate& DrawWorkloadTemplate(const FeatureSelection& selection, Random& random);

// The per-worker values that are substituted into a template.
struct TemplateBindings {
  int worker_index = 0;
  uint64_t size_bytes = 256;  // a multiple of 256
  Name queue;
};

// Substitutes `bindings` into `text` and parses it. `text` must be valid scenario syntax without
// the header line; "; " separates lines.
std::vector<Statement> InstantiateTemplate(absl::string_view text,
                                           const TemplateBindings& bindings = {});
// Returns true if `builder` accepted all of `statements`. Stops at the first rejection.
bool TryAppendStatements(ScenarioBuilder& builder, absl::Span<const Statement> statements);
// Appends `statements` in a `repeat` of `iteration_count` iterations. If they read data, unrolls at
// most 100 iterations instead.
void AppendIterations(ScenarioBuilder& builder, absl::Span<const Statement> statements,
                      uint64_t iteration_count);
// Returns true if the device supports `workload_template` and it matches no known bug.
bool CanRunTemplate(const ScenarioBuilder& builder, const WorkloadTemplate& workload_template);

// Declares the program `tools`. Its kernel `stir(values, n)` hashes `n` into each element, so the
// result depends on every launch and on the launch order.
inline constexpr char kHashProgram[] = R"(
  program tools {
    kernel void stir(global uint* values, uint n) {
      size_t i = get_global_id(0);
      values[i] = values[i] * 31u + n;
    }
  }
)";

}  // namespace clobber

#endif  // CLOBBER_STRESS_WORKLOAD_TEMPLATES_H_
