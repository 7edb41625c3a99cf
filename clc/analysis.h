// Analyses of a complete syntax tree.
#ifndef CLOBBER_CLC_ANALYSIS_H_
#define CLOBBER_CLC_ANALYSIS_H_

#include "clc/syntax.h"
#include "types/feature_set.h"

namespace clobber::clc {

ProgramRequirements CollectRequirements(const TranslationUnit& unit);
Reachability ComputeReachability(const Function& kernel);
// Returns the features of `kernel`, whose `reachability` must be set, or of the whole `unit`.
FeatureSet CollectFeatures(const Function& kernel);
FeatureSet CollectFeatures(const TranslationUnit& unit);

// Returns the alias class of `type`. Accesses of different classes must not overlap, except that
// class 0 (character types) may alias any class. A vector has the class of its lanes, and
// signedness is ignored. [Aliasing Rules]
inline uint8_t GetAliasClass(Scalar type) {
  return GetSize(type) == 1 ? 0 : GetSize(type) + (IsFloat(type) ? 1 : 0);
}

}  // namespace clobber::clc

#endif  // CLOBBER_CLC_ANALYSIS_H_
