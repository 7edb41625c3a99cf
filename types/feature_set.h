// Features describe what a statement or a kernel does. Fuzzing feedback counts them, a title lists
// those that reduction could not remove, and known-bug avoidance rejects those of a known bug.
#ifndef CLOBBER_TYPES_FEATURE_SET_H_
#define CLOBBER_TYPES_FEATURE_SET_H_

#include <algorithm>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "base/name.h"

namespace clobber {

// For example {"order", "RG"}, {"mad_sat", "int vector"} or {"barrier", ""}. Keys and values appear
// in titles and known lists, so they must be readable, stable across releases, and free of sizes
// and seeds.
struct Feature {
  Name key;
  Name value;
  friend bool operator==(Feature, Feature) = default;
};

// Returns the feature value for `number`, which is rounded down to a power of two, such as "64+".
Name GetMagnitudeName(uint64_t number);
bool IsMagnitudeName(Name value);
// Returns true if `expected` is empty, equals `value`, or is a magnitude smaller than the magnitude
// `value`.
bool MatchesFeatureValue(Name value, Name expected);

// A small set of features, in insertion order.
class FeatureSet {
 public:
  void AddFeature(Name key, Name value = {}) {
    if (HasFeature({key, value})) return;
    features_.push_back({key, value});
    key_mask_ |= GetKeyBit(key);
  }
  void AddFeatures(const FeatureSet& other_features) {
    for (const Feature feature : other_features) AddFeature(feature.key, feature.value);
  }
  bool HasFeature(Feature feature) const {
    return (key_mask_ & GetKeyBit(feature.key)) != 0 && std::find(begin(), end(), feature) != end();
  }
  void ClearFeatures() {
    features_.erase(features_.begin(), features_.end());
    key_mask_ = 0;
  }
  // Returns the union of GetKeyBit() over all keys. Keys can share a bit, so the mask can only
  // prove that a key is absent.
  uint64_t GetKeyMask() const { return key_mask_; }
  static uint64_t GetKeyBit(Name key) { return uint64_t{1} << (key.GetFingerprint() >> 26); }
  size_t size() const { return features_.size(); }
  const Feature* begin() const { return features_.data(); }
  const Feature* end() const { return features_.data() + features_.size(); }

 private:
  absl::InlinedVector<Feature, 8> features_;
  uint64_t key_mask_ = 0;
};

}  // namespace clobber

#endif  // CLOBBER_TYPES_FEATURE_SET_H_
