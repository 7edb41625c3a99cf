// The registry of the features that the model emits. A feature's key and value are its identifier.
// Titles, known lists and coverage.json store identifiers, so an identifier never changes;
// scenario/feature_identifiers.txt pins them.
#ifndef CLOBBER_SCENARIO_FEATURE_REGISTRY_H_
#define CLOBBER_SCENARIO_FEATURE_REGISTRY_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "base/name.h"
#include "types/feature_set.h"
#include "types/optional_capability.h"

namespace clobber {

struct CommandSpec;

// The relevance of a feature to titles and predicates, in increasing order.
enum class FeatureRole : uint8_t {
  kIncidental,  // varies between reductions, so it is omitted from titles
  kLayout,      // an offset, an origin or a pitch
  kOrdering,    // ordering relative to other statements
  kEssential,
};

enum class FeatureRarity : uint8_t {
  kCommon,  // most kernels have it: operators, loops, work-item IDs
  kOrdinary,
  kRare,  // explains a failure better than the common features beside it
};

struct FeatureSpec {
  // An entry with an empty value describes each value of its key that has no entry of its own.
  Feature identifier;
  FeatureRole role = FeatureRole::kEssential;
  FeatureRarity rarity = FeatureRarity::kOrdinary;
  OptionalCapability capability = OptionalCapability::kNone;
  bool is_count = false;        // the value is a magnitude that counts items, not bytes
  bool is_default = false;      // the default value of an enum field
  bool is_corner_case = false;  // valid, but applications seldom do it
  Name title_key;               // replaces the key in a title
  Name title;                   // if not empty, replaces both the key and the value in a title
};

// Returns all entries, in a fixed order.
absl::Span<const FeatureSpec> GetFeatureSpecs();
// Returns the entry for the key and value of `feature`, else the entry for its key, else null.
const FeatureSpec* FindFeatureSpec(Feature feature);
// Like FindFeatureSpec(), but returns default properties for an unregistered feature, which a known
// list may contain.
FeatureSpec GetFeatureSpec(Feature feature);

inline FeatureRole GetFeatureRole(Feature feature) { return GetFeatureSpec(feature).role; }
// Returns true if `feature` is the default value of an enum field, such as an image's type.
inline bool IsDefaultFeature(Feature feature) { return GetFeatureSpec(feature).is_default; }
// Returns true if the entry of `feature` is a corner case, or its value is a special operand.
bool IsCornerCase(Feature feature);

// Returns the flags and non-default enum values that every `command` statement can have.
std::vector<Feature> ListOptionFeatures(const CommandSpec& command);

}  // namespace clobber

#endif  // CLOBBER_SCENARIO_FEATURE_REGISTRY_H_
