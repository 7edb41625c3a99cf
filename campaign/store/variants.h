// Groups the findings of one bug: the first is the finding, and the others are its variants.
#ifndef CLOBBER_CAMPAIGN_STORE_VARIANTS_H_
#define CLOBBER_CAMPAIGN_STORE_VARIANTS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "campaign/store/results.h"
#include "triage/known.h"

namespace clobber {

// Adds `new_finding` and its variants to `finding`. One whose title is already present adds its
// hits, keys and predicates, and replaces the reproducer if the new one is smaller with a similar
// failure rate, or has a much higher failure rate.
void AddVariant(StoredFinding new_finding, const std::string& reason, StoredFinding& finding);

// Adds `new_finding` to the first finding in `results` with which it shares a title or a key, or
// else appends it. Returns that finding.
StoredFinding& AddFinding(StoredFinding new_finding, CampaignResults& results);

// Like AddFinding(), and also joins the findings that `new_finding` connects. Requires that no
// finding is saved to its current directory afterwards.
void MergeFinding(StoredFinding new_finding, CampaignResults& results);

// Requires that `results` has such a finding.
StoredFinding& GetFindingByTitle(const std::string& title, CampaignResults& results);

// Returns `finding`, followed by its variants.
std::vector<const StoredFinding*> ListWithVariants(const StoredFinding& finding);

// Returns the path of the scenario of a saved `variant`, relative to its finding's directory.
std::string GetVariantScenarioPath(const StoredFinding& variant);

// Returns the known-list entry for `finding` alone, without its variants.
absl::StatusOr<KnownEntry> MakeKnownEntry(const StoredFinding& finding);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_STORE_VARIANTS_H_
