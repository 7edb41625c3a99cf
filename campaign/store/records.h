// The records in the JSON files of an output directory. docs/findings.md describes each key.
#ifndef CLOBBER_CAMPAIGN_STORE_RECORDS_H_
#define CLOBBER_CAMPAIGN_STORE_RECORDS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "campaign/store/counts.h"
#include "campaign/store/evidence.h"
#include "campaign/store/known_bug_record.h"
#include "driver/device.h"
#include "scenario/predicate.h"
#include "triage/severity.h"
#include "triage/signature.h"
#include "types/verdict.h"

namespace clobber {

inline constexpr int kRecordFormat = 1;

struct FailureOrigin {
  double first_seen_seconds = 0;
  std::string source;  // target or profile name
  uint64_t seed = 0;
};

// `reproduced_count` of `attempt_count` fresh processes failed. Each ran the scenario up to
// `round_count` times.
struct ReproductionStats {
  int round_count = 1;
  int attempt_count = 0;
  int reproduced_count = 0;
};

struct MachineInfo {
  std::string clobber_version;
  std::string os;
  DeviceIdentity device;
};

struct VariantLink {
  std::string title;
  std::string reason;         // the evidence that the variant is the finding's bug
  std::string scenario_path;  // relative to the finding's directory; empty until saved
};

// finding.json, and variant.json, which has no variants
struct FindingRecord {
  int format_version = 0;
  std::string title;
  FailureKind kind = FailureKind::kWrongResult;
  FailureOrigin origin;
  uint64_t hit_count = 1;  // includes the hits of the variants
  ReproductionStats reproduction;
  std::vector<Predicate> predicates;
  MachineInfo machine;
  Failure failure;
  Signature signature;
  std::vector<VariantLink> variants;
  // Older records have neither. Read the severity with GetSeverity(), which includes the variants.
  std::optional<Severity> severity;
  std::optional<FindingEvidence> evidence;
};

enum class PendingState : uint8_t {
  kWaiting,
  kNotReproduced,
  kHeld,  // was on a GPU when its run terminated, so a replay may crash the machine
};
constexpr auto GetEnumNames(PendingState) {
  return MakeEnumNames("waiting", "not-reproduced", "held");
}

// pending.json
struct PendingRecord {
  int format_version = 0;
  std::string title;  // provisional until triage completes; similar failures share it
  PendingState state = PendingState::kWaiting;
  int triage_slice_count = 0;
  bool is_in_driver =
      true;  // false if the worker exited between scenarios, which does not count as new
  FailureOrigin origin;
  uint64_t hit_count = 1;
  Failure failure;
  std::string
      suspected_bug;  // title of the known bug whose predicate the failing statement matches
  std::optional<Severity> severity;  // derived from `failure` when the record is saved
};

// The end reasons of a run without an error. Any other nonempty reason is an error message.
inline constexpr char kFinishedEndReason[] = "finished";
inline constexpr char kInterruptedEndReason[] = "interrupted";

struct RunRecord {
  std::string command;
  std::string start_time;
  uint64_t seed = 0;
  int job_count = 1;
  std::string end_reason;  // empty if the run is in progress or was killed
};

struct ProgressSample {
  double seconds = 0;
  uint64_t command_count = 0;
  uint64_t feature_count = 0;
  uint64_t finding_count = 0;
};

// summary.json
struct CampaignSummary {
  int format_version = 0;
  double seconds = 0;
  double fuzz_seconds = 0;
  CounterValues counts;
  uint64_t finding_count = 0;
  uint64_t warning_count = 0;
  uint64_t pending_count = 0;
  std::map<std::string, double> measures;
  MachineInfo machine;
  std::vector<RunRecord> runs;
  std::vector<ProgressSample> progress;
  std::vector<KnownBugRecord> known_bugs;
  std::vector<DeviceIdentity> devices;  // one for each distinct driver build and device
  std::vector<std::string> errors;      // of the runs that ended in an error and were not resumed
};

// Returns "COMMAND", "COMMAND KEY" or "COMMAND KEY=VALUE".
inline std::string FormatFeatureName(Name command, Feature feature) {
  return absl::StrCat(command.GetText(), feature.key.empty() ? "" : " ", feature.key.GetText(),
                      feature.value.empty() ? "" : "=", feature.value.GetText());
}

// coverage.json
struct Coverage {
  int format_version = 0;
  std::set<std::string> features;
  std::set<uint64_t> kernel_fingerprints;
  std::vector<DeviceIdentity> devices;  // identifies the driver if summary.json is lost
};

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_STORE_RECORDS_H_
