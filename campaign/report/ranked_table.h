// The last screen of `fuzz`, `stress` and `merge`.
#ifndef CLOBBER_CAMPAIGN_REPORT_RANKED_TABLE_H_
#define CLOBBER_CAMPAIGN_REPORT_RANKED_TABLE_H_

#include <cstddef>
#include <string>
#include <vector>

#include "base/files.h"
#include "campaign/store/ranking.h"

namespace clobber {

inline constexpr size_t kMaxTableRowCount = 12;
inline constexpr size_t kMaxTableWidth = 100;

struct TableOptions {
  Path output_directory;
  Severity min_failing_severity = Severity::kLow;
  // The options that select the run's device, each after a space and quoted for a shell.
  std::string device_arguments;
};

// Returns the counts of `results`, which are sorted, and a table of the first `kMaxTableRowCount`.
// The last line is a shell command, and the only one that may exceed `kMaxTableWidth`.
std::string FormatRankedTable(const std::vector<RankedResult>& results,
                              const TableOptions& options);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_REPORT_RANKED_TABLE_H_
