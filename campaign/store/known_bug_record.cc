#include "campaign/store/known_bug_record.h"

#include <algorithm>

namespace clobber {

void MergeKnownBugRecord(const KnownBugRecord& new_record, std::vector<KnownBugRecord>& records) {
  const auto record = std::ranges::find(records, new_record.title, &KnownBugRecord::title);
  if (record == records.end()) return records.push_back(new_record);
  record->is_listed |= new_record.is_listed;
  record->status = std::max(record->status, new_record.status);
  record->hit_count += new_record.hit_count;
  for (const auto& [predicate, count] : new_record.avoided_counts)
    record->avoided_counts[predicate] += count;
  for (const ListedVariantRecord& variant : new_record.variants) {
    if (!std::ranges::contains(record->variants, variant.title, &ListedVariantRecord::title))
      record->variants.push_back(variant);
  }
}

}  // namespace clobber
