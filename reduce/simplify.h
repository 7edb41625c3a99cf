// Simplifies the objects, commands and fields of a failing scenario.
#ifndef CLOBBER_REDUCE_SIMPLIFY_H_
#define CLOBBER_REDUCE_SIMPLIFY_H_

#include "reduce/reduction_oracle.h"

namespace clobber {

// SimplifyStatements() runs one pass. It changes a program only for the type of an image parameter.
// Data is simplified last: once two objects have equal contents, other fields must be kept to
// distinguish them.
enum class SimplificationScope : uint8_t { kAllExceptData, kAll };
void SimplifyStatements(ReductionOracle& oracle, SimplificationScope scope);

}  // namespace clobber

#endif  // CLOBBER_REDUCE_SIMPLIFY_H_
