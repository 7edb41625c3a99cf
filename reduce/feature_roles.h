// Classifies the features and statements of a reduced scenario by their relevance to titles and
// predicates.
#ifndef CLOBBER_REDUCE_FEATURE_ROLES_H_
#define CLOBBER_REDUCE_FEATURE_ROLES_H_

#include "scenario/feature_registry.h"
#include "scenario/scenario.h"
#include "types/feature_set.h"

namespace clobber {

// Returns true if the value of `feature` is a type such as "int", "char3" or "float vector". A bug
// is seldom specific to one type.
bool IsTypeFeature(Feature feature);

// Returns the subset of `features` that characterizes the role of `statement` in a bug. If a rare
// feature is present, common constructs are omitted, as they differ between reductions.
FeatureSet SelectSignificantFeatures(const Statement& statement, const FeatureSet& features);

// Returns true for the commands that reduction substitutes when the command type is irrelevant.
bool IsPlaceholderCommand(const Statement& statement);
// Returns true for an invalid wait list, which all commands validate, often in shared driver code.
bool IsInvalidWaitListKind(InvalidArgumentKind invalid_argument);
// Returns true if `statement` reads an entire object with default options.
bool IsWholeObjectRead(const Statement& statement);
// Returns true if `statement` only synchronizes, and so can only expose an ordering bug.
bool IsSynchronizationCommand(const Statement& statement);

// Returns true for constructs that most kernels use, such as operators, loops and work-item IDs.
bool IsCommonConstruct(Feature feature);
// Returns true for a feature that few kernels have, such as most built-in functions.
bool IsRareFeature(Feature feature);

}  // namespace clobber

#endif  // CLOBBER_REDUCE_FEATURE_ROLES_H_
