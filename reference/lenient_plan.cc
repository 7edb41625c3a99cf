#include "reference/lenient_plan.h"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "reference/host/model.h"

namespace clobber {

bool HasStructParameter(const clc::Kernel& kernel) {
  return std::ranges::any_of(kernel.parameters, [](const clc::Parameter& parameter) {
    return parameter.kind == clc::Parameter::Kind::kValue && !parameter.type;
  });
}

LeniencySet GetRelevantLeniencies(const ExecutionPlan& plan, const DeviceModel& device) {
  return plan.applicable_leniencies & GetLenienciesForVersion(device.capabilities.version);
}

ExecutionPlan MakeLenientPlan(const ExecutionPlan& plan, const DeviceModel& device,
                              LeniencySet leniencies) {
  // The limits have been checked for `plan`, and do not apply to its epilogue.
  Model model(device,
              {.leniencies = leniencies, .max_bytes = std::numeric_limits<uint64_t>::max()});
  for (const Statement& statement : plan.script.statements) {
    if (model.ReplayStatement(statement).ok()) continue;
    // The host relies on a blocking write to complete an earlier command, such as a map.
    if (!leniencies.HasLeniency(Leniency::kBlockingWrite)) return plan;
    leniencies.RemoveLeniency(Leniency::kBlockingWrite);
    return MakeLenientPlan(plan, device, leniencies);
  }
  ExecutionPlan lenient_plan = model.GetState().plan;
  lenient_plan.script = plan.script;
  lenient_plan.work_step_count = plan.work_step_count;
  return lenient_plan;
}

}  // namespace clobber
