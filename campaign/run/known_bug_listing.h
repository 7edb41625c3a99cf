// Relates stored results to a known list without a driver, and prints what the list suppressed.
#ifndef CLOBBER_CAMPAIGN_RUN_KNOWN_BUG_LISTING_H_
#define CLOBBER_CAMPAIGN_RUN_KNOWN_BUG_LISTING_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "campaign/store/results.h"
#include "triage/known.h"
#include "triage/known_bug.h"

namespace clobber {

enum class ListMatch : uint8_t {
  kNone,
  kResemblance,  // an untriaged failure has the trigger and the symptom of a listed bug
  kKnown,
};

class KnownListMatcher {
 public:
  KnownListMatcher(const KnownList& known_list, const DeviceModel& device,
                   const std::vector<KnownBugRecord>& records)
      : known_list_(known_list),
        known_bugs_(MakeKnownBugs(known_list)),
        device_(device),
        records_(records) {}

  ListMatch MatchFailure(const StoredFinding& finding) const;
  ListMatch MatchFailure(const StoredPendingFailure& pending_failure) const;

 private:
  std::optional<SuspectedBug> FindSuspect(const std::string& scenario_text,
                                          const Failure& failure) const;
  bool HasKernelPredicate(const SuspectedBug& suspected_match) const;
  // Returns true if an entry has the pattern `title`, and its bug does not seem fixed.
  bool IsListedAndUnfixed(const std::string& title) const;

  const KnownList& known_list_;
  const std::vector<KnownBug> known_bugs_;
  const DeviceModel& device_;
  const std::vector<KnownBugRecord>& records_;
};

// Prints the predicates that suppressed the most, and the listed bugs that seem fixed.
void PrintKnownBugs(const std::vector<KnownBugRecord>& records);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_RUN_KNOWN_BUG_LISTING_H_
