// Long-running, multithreaded stress workloads for a worker process.
#ifndef CLOBBER_STRESS_STRESS_H_
#define CLOBBER_STRESS_STRESS_H_

#include <cstdint>

#include "absl/types/span.h"
#include "base/enum_names.h"
#include "check/campaign.h"
#include "check/checker.h"

namespace clobber {

enum class Profile : uint8_t { kArguments, kThreads, kEvents, kChurn, kBuilds, kTransfers };
constexpr auto GetEnumNames(Profile) {
  return MakeEnumNames("arguments", "threads", "events", "churn", "builds", "transfers");
}

// The measure "slowdown" is the duration of a fixed scenario late in a worker's lifetime divided by
// its initial duration. Values at or above this threshold indicate degraded throughput.
inline constexpr double kSlowdownThreshold = 2;

// Divides the time until `options.deadline` among `profiles`. Continues after a wrong result.
void RunStressCampaign(absl::Span<const Profile> profiles, int thread_count,
                       const CampaignOptions& options, Checker& checker, CampaignHost& host);

}  // namespace clobber

#endif  // CLOBBER_STRESS_STRESS_H_
