// Prints the stalls of one worker slot as they occur, and saves the scenarios that show them.
#ifndef CLOBBER_CAMPAIGN_RUN_STALL_REPORTER_H_
#define CLOBBER_CAMPAIGN_RUN_STALL_REPORTER_H_

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "base/files.h"
#include "campaign/run/stall_detector.h"
#include "campaign/worker/protocol.h"
#include "campaign/worker/shared_memory.h"

namespace clobber {

class StallReporter {
 public:
  StallReporter(const CampaignJob& job, const Path& output_directory)
      : source_names_(GetSourceNames(job)), stalled_directory_(output_directory / "stalled") {}

  // Takes the attempt counts from `shared_memory`. `elapsed_time` is the time that the worker has
  // run since the previous call.
  absl::Status SampleWorker(WorkerSharedMemory& shared_memory, absl::Duration elapsed_time);
  void RecordReport(const ReportMessage& report);
  // A crash or hang is a verdict too.
  void RecordDriverFailure(const std::string& source);

  // Returns an error if a target or profile checked scenarios, stopped, and has not resumed.
  absl::Status RequireNoStoppedSource() const;
  // Returns the targets or profiles that have checked at least one scenario.
  std::vector<std::string> GetCheckedSources() const;

 private:
  std::string DescribeSourceStall(const StallDetector::Stall& stall) const;
  absl::Status PrintStall(const std::string& description, const std::string& source,
                          absl::string_view scenario_text) const;

  const std::vector<std::string> source_names_;
  const Path stalled_directory_;
  StallDetector detector_;
  std::map<std::string, UncheckedScenario> unchecked_scenarios_;  // the latest of each source
};

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_RUN_STALL_REPORTER_H_
