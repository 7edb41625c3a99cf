// Reduces generated data to the few values that a failure requires.
#ifndef CLOBBER_REDUCE_REDUCE_DATA_H_
#define CLOBBER_REDUCE_REDUCE_DATA_H_

#include "reduce/reduction_oracle.h"

namespace clobber {

// Replaces each generated stream and long literal with a short literal if the failure persists.
// Returns true if the scenario changed.
bool ReduceData(ReductionOracle& oracle);
// Like ReduceData(), but only for buffer declarations and kernel arguments.
bool ReduceInputData(ReductionOracle& oracle);

}  // namespace clobber

#endif  // CLOBBER_REDUCE_REDUCE_DATA_H_
