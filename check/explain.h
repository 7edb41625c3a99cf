// Converts a mismatch to a failure description and difference images.
#ifndef CLOBBER_CHECK_EXPLAIN_H_
#define CLOBBER_CHECK_EXPLAIN_H_

#include "check/compare.h"
#include "reference/plan.h"
#include "types/verdict.h"

namespace clobber {

// Reruns the model to find the statement that wrote the wrong element.
Failure ExplainMismatch(const ExecutionPlan& plan, const DeviceModel& device,
                        const Mismatch& mismatch);

}  // namespace clobber

#endif  // CLOBBER_CHECK_EXPLAIN_H_
