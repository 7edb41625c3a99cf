#include "tools/commands/campaign_sources.h"

#include <vector>

#include "absl/strings/str_join.h"
#include "base/console.h"
#include "base/format.h"
#include "base/status.h"
#include "fuzzers/testability.h"
#include "generate/device_support.h"
#include "stress/profile_support.h"

namespace clobber {

absl::StatusOr<std::vector<std::string>> RemoveUnsupportedSources(const Capabilities& capabilities,
                                                                  bool are_named,
                                                                  CampaignJob& job) {
  std::vector<std::string> reasons;
  const auto remove_unsupported = [&](const char* source_kind, auto& sources) {
    std::erase_if(sources, [&](auto source) {
      const absl::Status status = CheckDeviceSupport(source, capabilities);
      if (!status.ok())
        reasons.push_back(std::format("{} `{}`: {}", source_kind, source, status.message()));
      return !status.ok();
    });
  };
  remove_unsupported("target", job.targets);
  remove_unsupported("profile", job.profiles);
  if (are_named && !reasons.empty())
    return absl::FailedPreconditionError("cannot run " + absl::StrJoin(reasons, "; "));
  std::vector<std::string> lines = DescribeUntestableFeatures(capabilities);
  for (const std::string& reason : reasons) lines.push_back("not tested: " + reason);
  return lines;
}

absl::Status RequireCheckedSources(
    const CampaignJob& job, bool are_named,
    const std::vector<std::vector<std::string>>& checked_sources_by_slot) {
  std::vector<std::string> unchecked_sources = GetSourceNames(job);
  for (const std::vector<std::string>& checked_sources : checked_sources_by_slot) {
    for (const std::string& source : checked_sources) std::erase(unchecked_sources, source);
  }
  if (unchecked_sources.empty()) return absl::OkStatus();
  const std::string message = std::format(
      "nothing was checked for `{}`: the run was too short, or every scenario was excluded by a "
      "known bug, skipped or inconclusive",
      absl::StrJoin(unchecked_sources, "`, `"));
  if (are_named) return absl::FailedPreconditionError(message);
  PrintLine(message);
  return absl::OkStatus();
}

}  // namespace clobber
