// The options and the reporting interface of a fuzzing or stress campaign.
#ifndef CLOBBER_CHECK_CAMPAIGN_H_
#define CLOBBER_CHECK_CAMPAIGN_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "scenario/predicate.h"
#include "types/feature_set.h"
#include "types/verdict.h"

namespace clobber {

struct CampaignOptions {
  uint64_t seed = 0;
  absl::Time deadline = absl::InfiniteFuture();
  uint64_t memory_budget = uint64_t{256} << 20;  // bytes for one scenario's memory objects
  bool use_short_launches = false;               // for a GPU, which may drive a display
  bool has_spare_core = false;                   // the machine has a spare core for each worker
  std::string seed_corpus_directory;             // contains one subdirectory per target
  std::map<std::string, double> elapsed_seconds_by_target;  // accumulated by previous workers
};

// The process that runs the campaign. All methods are called from one thread and must be cheap.
class CampaignHost {
 public:
  virtual ~CampaignHost() = default;

  // Returns the predicates for known-bug avoidance. Called before each scenario. Any element may
  // change between calls, and the span stays valid until the next call.
  virtual absl::Span<const Predicate> GetKnownBugPredicates() = 0;
  // Reports that a statement was omitted because it matched the predicate at `predicate_index`.
  virtual void ReportAvoidedStatement(size_t predicate_index) = 0;
  // Reports that the model rejected a whole scenario.
  virtual void ReportRejectedScenario() = 0;

  // Reports that an attempt of `source`, a target or profile, produced no scenario.
  virtual void ReportEmptyAttempt(absl::string_view /*source*/, absl::string_view /*reason*/) {}

  // Called just before the driver executes the scenario. `source` is its target or profile.
  virtual void ReportScenarioStart(absl::string_view source, absl::string_view scenario_text) = 0;
  virtual void ReportScenarioVerdict(absl::string_view scenario_text, const Verdict& verdict) = 0;

  // Reports that this process checked a launch of the kernel `fingerprint` for the first time.
  virtual void ReportNewKernel(uint64_t fingerprint) = 0;
  // Reports that this process checked `command` with `feature` for the first time.
  virtual void ReportNewFeature(Name command, Feature feature) = 0;
  // Reports a metric for the summary, such as the achieved overlap. The maximum `value` for each
  // `name` is kept.
  virtual void ReportMeasurement(absl::string_view name, double value) = 0;
};

}  // namespace clobber

#endif  // CLOBBER_CHECK_CAMPAIGN_H_
