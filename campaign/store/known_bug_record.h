// What a campaign observed of each known bug: the `known_bugs` key of summary.json.
#ifndef CLOBBER_CAMPAIGN_STORE_KNOWN_BUG_RECORD_H_
#define CLOBBER_CAMPAIGN_STORE_KNOWN_BUG_RECORD_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/enum_names.h"

namespace clobber {

// In merged results, the highest enumerator takes precedence.
enum class KnownBugStatus : uint8_t {
  kUnchecked,
  kSeemsFixed,  // its scenario passes, and no failure was attributed to it
  kFailing,
};
constexpr auto GetEnumNames(KnownBugStatus) {
  return MakeEnumNames("unchecked", "seems-fixed", "failing");
}

// A failure with another title that triage attributed to a listed bug.
struct ListedVariantRecord {
  std::string title;
  std::string reason;
  std::string scenario_text;
};

struct KnownBugRecord {
  std::string title;       // the pattern of a list entry, or the title of a finding
  bool is_listed = false;  // false for a finding
  KnownBugStatus status = KnownBugStatus::kUnchecked;
  uint64_t hit_count = 0;
  // The number of statements and kernels that each predicate suppressed.
  std::map<std::string, uint64_t> avoided_counts;
  std::vector<ListedVariantRecord> variants;
};

// Adds `new_record` to the element of `records` that has its title, or appends it.
void MergeKnownBugRecord(const KnownBugRecord& new_record, std::vector<KnownBugRecord>& records);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_STORE_KNOWN_BUG_RECORD_H_
