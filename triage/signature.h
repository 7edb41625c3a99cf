// Identifies a bug by alternative keys. See docs/triage.md.
#ifndef CLOBBER_TRIAGE_SIGNATURE_H_
#define CLOBBER_TRIAGE_SIGNATURE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "types/feature_set.h"
#include "types/verdict.h"

namespace clobber {

// Two failures are one bug if any key coincides. A key is one line, "TYPE: VALUE", and is stored in
// finding.json and in known lists.
struct Signature {
  std::vector<std::string> keys;

  // Ignores a key that is already present.
  void AddKey(absl::string_view key);
  // Returns a key that `other` has too, ignoring letter case.
  std::optional<std::string> FindSharedKey(const Signature& other) const;
  friend bool operator==(const Signature&, const Signature&) = default;
};

// Returns the keys that need no reduction. `features` are those of the statement at fault.
Signature MakeFailureSignature(const Failure& failure, const FeatureSet& features);

// Returns the key for the minimal features of a bug. `title` excludes the crash site.
std::string MakeFeaturesKey(absl::string_view title);

}  // namespace clobber

#endif  // CLOBBER_TRIAGE_SIGNATURE_H_
