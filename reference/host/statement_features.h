// The features that a statement's own fields define.
#ifndef CLOBBER_REFERENCE_HOST_STATEMENT_FEATURES_H_
#define CLOBBER_REFERENCE_HOST_STATEMENT_FEATURES_H_

#include "scenario/scenario.h"
#include "types/feature_set.h"

namespace clobber {

// Adds a feature for each field with a non-default value: its key and, for an enum, the enum name.
// Sizes and data add none. An image's type and format, a sampler's modes and a map's mode always
// add one. `inherited_features` receives those that the declared object passes on to the statements
// that use it.
void AddFieldFeatures(const Statement& statement, FeatureSet& features,
                      FeatureSet& inherited_features);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_HOST_STATEMENT_FEATURES_H_
