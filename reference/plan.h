// The model's result for a whole scenario: the script to execute and the expected data.
#ifndef CLOBBER_REFERENCE_PLAN_H_
#define CLOBBER_REFERENCE_PLAN_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "reference/bytes.h"
#include "reference/leniency.h"
#include "scenario/layout.h"
#include "scenario/predicate.h"
#include "scenario/scenario.h"
#include "scenario/script.h"
#include "types/capabilities.h"

namespace clobber {

// The expected data of one read, or of the mapping that one unmap ends.
struct Expectation {
  size_t statement_index = 0;
  Name object_name;
  Bytes bytes;  // without padding
  StridedRegion
      host_box;  // destination of a read, relative to its host pointer; packed for a mapping
  // For messages: the type of the last write, the location of `bytes` in the object, and for an
  // image its format and the region's origin.
  Scalar type = Scalar::kUchar;
  StridedRegion source_box;
  std::optional<ImageFormat> format;
  Size3 origin{};
};

struct ExecutionPlan {
  Script script;
  std::vector<Expectation> expectations;  // in statement order
  // The features that predicates match, for each statement of the script: those of its own fields
  // (reference/host/statement_features.h), those that the model recorded while applying it, and
  // those inherited from the objects that it uses.
  std::vector<FeatureSet> features;
  // The leniencies under which `expectations` would permit more.
  LeniencySet applicable_leniencies;
  // The statement index of each invalid call whose error only later OpenCL versions list.
  std::vector<std::pair<size_t, Leniency>> lenient_errors;
  uint64_t work_step_count = 0;  // in the units of DeviceModel::max_work
};

// Returns the errors described in base/status.h. The message starts with "LINE: ", except for
// an unsupported-feature error.
absl::StatusOr<ExecutionPlan> MakePlan(const Scenario& scenario, const DeviceModel& device);

// The statement that last wrote byte `offset` of an expectation, and the specification rule that
// defines the value.
struct Provenance {
  size_t statement_index = 0;
  std::string rule;
};
Provenance TraceLastWriter(const ExecutionPlan& plan, const DeviceModel& device,
                           const Expectation& expectation, uint64_t offset);

// Returns the index of the first element of `predicates` that matches `scenario`.
std::optional<size_t> FindFirstMatchingPredicate(const Scenario& scenario,
                                                 const DeviceModel& device,
                                                 absl::Span<const Predicate> predicates);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_PLAN_H_
