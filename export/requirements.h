// Generates the device capability checks that a reproducer runs first.
#ifndef CLOBBER_EXPORT_REQUIREMENTS_H_
#define CLOBBER_EXPORT_REQUIREMENTS_H_

#include "export/code.h"
#include "reference/plan.h"

namespace clobber::repro {

struct RequirementChecks {
  CodeBuffer device_checks;
  CodeBuffer context_checks;
  int header_version =
      120;  // the OpenCL header version that these checks and the script's calls need
};

// `plan` must be the plan of `scenario` on `device`.
RequirementChecks GenerateRequirementChecks(const Scenario& scenario, const DeviceModel& device,
                                            const ExecutionPlan& plan);

}  // namespace clobber::repro

#endif  // CLOBBER_EXPORT_REQUIREMENTS_H_
