// Reads the results in an output directory. Safe to use while a run is writing to it.
#ifndef CLOBBER_CAMPAIGN_STORE_RESULTS_H_
#define CLOBBER_CAMPAIGN_STORE_RESULTS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/files.h"
#include "campaign/store/records.h"

namespace clobber {

inline constexpr char kSummaryFile[] = "summary.json";
inline constexpr char kCoverageFile[] = "coverage.json";
inline constexpr char kCorpusDirectory[] = "corpus";
inline constexpr char kFindingsDirectory[] = "findings";
inline constexpr char kWarningsDirectory[] = "warnings";
inline constexpr char kPendingDirectory[] = "pending";
inline constexpr char kScenarioFile[] = "scenario.clob";
inline constexpr char kReproducerFile[] = "repro.c";
inline constexpr char kFindingFile[] = "finding.json";
inline constexpr char kVariantsDirectory[] = "variants";
inline constexpr char kVariantFile[] = "variant.json";
inline constexpr char kPendingFile[] = "pending.json";
inline constexpr char kHistoryFile[] = "history.json";
inline constexpr char kJournalPrefix[] = "in-flight-";

struct StoredFinding {
  Path directory;  // empty until saved
  FindingRecord record;
  std::string scenario_text;
  std::string reproducer_source;
  std::vector<Path> duplicate_directories;  // of the stored findings that were merged into this one
  std::vector<StoredFinding> variants;      // parallel to `record.variants`
};

struct StoredPendingFailure {
  Path directory;  // empty until saved
  PendingRecord record;
  std::string scenario_text;
  std::vector<std::string> history;
};

inline bool IsPendingWarning(const StoredPendingFailure& pending_failure) {
  return pending_failure.record.failure.is_warning;
}

struct CampaignResults {
  CampaignSummary summary;
  Coverage coverage;
  std::vector<StoredFinding> findings;  // sorted by severity, then by `first_seen_seconds`
  std::vector<StoredFinding> warnings;  // likewise
  std::vector<StoredPendingFailure> pending_failures;
};

// Returns true if `directory` has a summary or any other result of a run.
bool IsOutputDirectory(const Path& directory);
// Returns NotFound unless IsOutputDirectory(directory). If summary.json is missing, the summary has
// no runs and no counts, and only the devices that the other files name.
absl::StatusOr<CampaignResults> ReadResults(const Path& directory);
// Merges the results in `directories`: groups the findings of each bug and sums the counters.
absl::StatusOr<CampaignResults> ReadMergedResults(const std::vector<Path>& directories);

// Returns the scenarios that were on the device when a run in `directory` was killed, as held
// pending failures. The `directory` member of each is the path of its in-flight-N.clob file.
absl::StatusOr<std::vector<StoredPendingFailure>> ReadInFlightScenarios(const Path& directory);

// Returns true if `a` and `b` are the same device on the same build of a driver.
bool IsSameDriverAndDevice(const DeviceIdentity& a, const DeviceIdentity& b);

// Return the finding, variant or pending failure that `scenario_file` belongs to, or nullopt if
// there is none.
absl::StatusOr<std::optional<StoredFinding>> ReadFindingForScenario(const Path& scenario_file);
absl::StatusOr<std::optional<StoredPendingFailure>> ReadPendingFailureForScenario(
    const Path& scenario_file);

void UpdateMeasureMaximum(const std::string& measure_name, double value, CampaignSummary& summary);

double GetFailureRatePerRound(const ReproductionStats& reproduction);
// Returns true if every fresh process failed in its first round.
bool IsAlwaysReproduced(const ReproductionStats& reproduction);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_STORE_RESULTS_H_
