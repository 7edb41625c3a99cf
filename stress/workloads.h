// Scenario generators for the stress profiles.
#ifndef CLOBBER_STRESS_WORKLOADS_H_
#define CLOBBER_STRESS_WORKLOADS_H_

#include <cstdint>

#include "generate/random.h"
#include "generate/scenario_builder.h"

namespace clobber {

struct Workload {
  ScenarioBuilder& builder;  // initially empty
  Random& random;
  int thread_count = 1;
  // Target duration of the scenario, in small commands.
  uint64_t command_budget = 0;
};

// queues.cc
void AddArgumentChanges(const Workload& workload);
void AddEventGraph(const Workload& workload);
void AddLargeTransfers(const Workload& workload);

// threads.cc
// Adds random buffer and image commands. Each thread uses only its own objects.
void AddFuzzingThreads(const Workload& workload);
void AddThreadWorkload(const Workload& workload);
void AddObjectChurn(const Workload& workload);
void AddConcurrentBuilds(const Workload& workload);

}  // namespace clobber

#endif  // CLOBBER_STRESS_WORKLOADS_H_
