// Resumes a campaign from an existing output directory.
#ifndef CLOBBER_CAMPAIGN_RUN_RESUME_H_
#define CLOBBER_CAMPAIGN_RUN_RESUME_H_

#include "absl/status/statusor.h"
#include "campaign/store/output_directory.h"
#include "campaign/supervisor/worker.h"

namespace clobber {

// Returns the results in `output_directory`, with `run_record` appended to their runs. Fails if
// they come from a different or an unidentified driver or device. The in-flight scenarios of a
// killed run become held pending failures.
absl::StatusOr<CampaignResults> LoadResultsForResume(const OutputDirectory& output_directory,
                                                     const WorkerConfig& worker_config,
                                                     RunRecord run_record);

// Returns the file to which the worker of `slot_index` writes each scenario before running it on a
// GPU.
Path GetJournalPath(const OutputDirectory& output_directory, int slot_index);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_RUN_RESUME_H_
