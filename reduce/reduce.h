// Minimizes and simplifies a failing scenario.
#ifndef CLOBBER_REDUCE_REDUCE_H_
#define CLOBBER_REDUCE_REDUCE_H_

#include "reduce/reduction_oracle.h"

namespace clobber {

// The result is oracle.GetBestCase(). It contains the failing read, if any, as an explicit
// statement and ends with `stop`.
void ReduceScenario(ReductionOracle& oracle);

// The first steps of ReduceScenario(): keeps only the launch that wrote the wrong data, and its
// kernel. Costs about one build.
void IsolateFailingKernel(ReductionOracle& oracle);

}  // namespace clobber

#endif  // CLOBBER_REDUCE_REDUCE_H_
