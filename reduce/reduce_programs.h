// Reduces the programs of a failing scenario with a minimal number of builds.
#ifndef CLOBBER_REDUCE_REDUCE_PROGRAMS_H_
#define CLOBBER_REDUCE_REDUCE_PROGRAMS_H_

#include <cstddef>
#include <vector>

#include "reduce/reduction_oracle.h"

namespace clobber {

// Removes unused kernels, build options and inline samplers in a single build.
void StripPrograms(ReductionOracle& oracle);

// Results of earlier builds for one bug, kept between reduction passes.
struct ProgramReductionState {
  // An edit after which the failure no longer reproduced.
  struct RejectedEdit {
    FeatureSet removed_features;
    bool preserves_expected_value;  // the expected value of the wrong element was unchanged
  };
  std::vector<RejectedEdit> rejected_edits;
  size_t edits_per_build = 16;
};

// Returns true if any program changed.
bool ReducePrograms(ReductionOracle& oracle, ProgramReductionState& reduction_state);

// Runs a few simpler programs that still match `predicate` but lack a feature of the best case,
// such as its operand type. Their results become trials of `oracle`, and the best case is
// unchanged.
void TestSimilarPrograms(ReductionOracle& oracle, const Predicate& predicate);

}  // namespace clobber

#endif  // CLOBBER_REDUCE_REDUCE_PROGRAMS_H_
