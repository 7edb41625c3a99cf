// Runs triage on worker processes, converting from and to the records of an output directory.
#ifndef CLOBBER_CAMPAIGN_RUN_INVESTIGATE_H_
#define CLOBBER_CAMPAIGN_RUN_INVESTIGATE_H_

#include <optional>
#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "campaign/store/results.h"
#include "campaign/supervisor/worker.h"
#include "export/export.h"
#include "triage/triage.h"

namespace clobber {

struct TriagedFinding {
  StoredFinding finding;
  std::optional<VariantOf> variant_of;  // nullopt for a new bug
};

// A StoredPendingFailure is the partially reduced result of a triage that timed out.
using InvestigationResult =
    std::variant<TriagedFinding, KnownBugMatch, NotReproduced, StoredPendingFailure>;

absl::StatusOr<InvestigationResult> InvestigateFailure(const StoredPendingFailure& pending_failure,
                                                       const WorkerConfig& worker_config,
                                                       KnownBugSource get_known_bugs,
                                                       absl::Time deadline);

ExportOptions MakeExportNotes(const FindingRecord& finding, std::optional<DeviceModel> device);

// Returns true if replaying `failure` requires builds, fresh processes or timeouts.
bool IsSlowToReduce(const Failure& failure);
// Returns true if `failure` is detected only by a timeout: a hang or a missing callback.
bool IsTimeoutFailure(const Failure& failure);
// Returns the title of `failure` before reduction. `source` is the target or profile name.
std::string MakeProvisionalTitle(const Failure& failure, absl::string_view source);

MachineInfo GetMachineInfo(const WorkerConfig& worker_config);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_RUN_INVESTIGATE_H_
