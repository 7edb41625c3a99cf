#include "stress/leaks.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "check/leak_check.h"
#include "stress/workload_templates.h"

namespace clobber {
namespace {

// kMinIterations detects a leak of 4 KiB per iteration, and kMaxIterations one of 16 bytes.
constexpr uint64_t kMinIterations = 64;
constexpr uint64_t kMaxIterations = 8192;
constexpr absl::Duration kCheckDuration = absl::Milliseconds(200);

// Growth is a leak if it exceeds the duration and check count below, or reaches kMaxCacheBytes.
constexpr absl::Duration kMaxCacheFillDuration = absl::Seconds(4);
constexpr int kMinCheckCount = 4;
constexpr int64_t kMaxCacheBytes = int64_t{512} << 20;

std::string GetLeakCheckText(size_t check_index) {
  // A program is rebuilt only inside a `repeat` or a thread.
  const std::string extra_checks[] = {"thread own_context; join",
                                      absl::StrCat("repeat 1", kHashProgram, "release tools; end")};
  const absl::Span<const WorkloadTemplate> workload_templates = GetWorkloadTemplates();
  check_index %= std::size(extra_checks) + workload_templates.size();
  if (check_index < std::size(extra_checks)) return extra_checks[check_index];
  const WorkloadTemplate& workload_template =
      workload_templates[check_index - std::size(extra_checks)];
  return absl::StrCat(workload_template.shared_setup, "\n", workload_template.worker_setup, "\n",
                      workload_template.iteration_body);
}

int64_t GetResidentBytes() {
  return MeasureResourceUsage()[std::to_underlying(ResourceMetric::kResidentBytes)];
}

}  // namespace

std::vector<Statement> GetLeakCheckStatements(size_t check_index) {
  return InstantiateTemplate(GetLeakCheckText(check_index));
}

void CheckForLeak(StressSession& session, size_t check_index) {
  const auto prepare_job = [&](uint64_t iteration_count) {
    return session.PrepareJob(Profile::kChurn, [&](ScenarioBuilder& builder) {
      return TryAppendStatements(builder, GetLeakCheckStatements(check_index)) &&
             builder.AddStatement(Stop{iteration_count});
    });
  };
  const std::optional<StressSession::Job> single_iteration_job = prepare_job(0);
  // Run twice, because the first run may include build time.
  for (int run_index = 0; run_index < 2; ++run_index) {
    if (!single_iteration_job || session.RunJob(*single_iteration_job).outcome != Outcome::kPass)
      return;
  }
  const uint64_t iteration_count =
      std::clamp<uint64_t>(kCheckDuration / (session.GetDriverTime() + absl::Microseconds(1)),
                           kMinIterations, kMaxIterations);
  if (iteration_count * session.GetDriverTime() > session.GetRemainingTime() / 4) return;
  const std::optional<StressSession::Job> job =
      prepare_job(iteration_count / kIntervalCount * kIntervalCount);
  if (!job) return;

  const absl::Time start_time = absl::Now();
  const int64_t initial_resident_bytes = GetResidentBytes();
  bool is_inconclusive = true;
  for (int check_count = 1; is_inconclusive && session.GetRemainingTime() > absl::ZeroDuration();
       ++check_count) {
    is_inconclusive = false;
    session.RunJob(*job, [&](const Failure& failure) {
      // File descriptors and threads are exhausted long before memory is.
      const bool is_duration_sufficient = absl::Now() - start_time > kMaxCacheFillDuration ||
                                          failure.category != SymptomCategory::kMemoryGrowth;
      is_inconclusive = failure.kind == FailureKind::kLeak &&
                        (check_count < kMinCheckCount || !is_duration_sufficient) &&
                        GetResidentBytes() - initial_resident_bytes < kMaxCacheBytes;
      return !is_inconclusive;
    });
  }
}

}  // namespace clobber
