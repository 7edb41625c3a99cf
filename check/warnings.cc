#include "check/warnings.h"

#include <CL/cl.h>

#include <algorithm>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "check/explain.h"
#include "reference/lenient_plan.h"

namespace clobber {
namespace {

// Returns the leniency under which `device` need not reject the call at `statement_index`.
std::optional<Leniency> FindErrorLeniency(const ExecutionPlan& plan, const DeviceModel& device,
                                          size_t statement_index) {
  for (const auto& [error_index, leniency] : plan.lenient_errors) {
    if (error_index == statement_index &&
        GetLenienciesForVersion(device.capabilities.version).HasLeniency(leniency))
      return leniency;
  }
  return std::nullopt;
}

bool AllowsLaterCallbackStatus(const DeviceModel& device) {
  return GetLenienciesForVersion(device.capabilities.version)
      .HasLeniency(Leniency::kCallbackStatus);
}

// Returns the first element of `leniencies` that alone permits the first wrong element, or else the
// first element.
Leniency SelectLeniency(const ExecutionPlan& plan, const DeviceModel& device,
                        const Mismatch& mismatch, LeniencySet leniencies) {
  std::vector<Leniency> candidates;
  for (int i = 0; i < kLeniencyCount; ++i) {
    if (leniencies.HasLeniency(static_cast<Leniency>(i)))
      candidates.push_back(static_cast<Leniency>(i));
  }
  if (candidates.size() == 1) return candidates.front();
  const size_t expectation_index = mismatch.expectation - plan.expectations.data();
  const size_t element_size = mismatch.expectation->bytes.GetElementExtent(mismatch.offset).second;
  for (const Leniency candidate : candidates) {
    const ExecutionPlan lenient_plan = MakeLenientPlan(plan, device, {candidate});
    const Bytes& bytes = lenient_plan.expectations[expectation_index].bytes;
    // An exact element has the extent of one byte, but its lenient counterpart may be bounded.
    const auto [start, size] = bytes.GetElementExtent(mismatch.offset);
    if (!bytes.FindFirstMismatch(start, &mismatch.actual_bytes[start],
                                 std::max(size, element_size)))
      return candidate;
  }
  return candidates.front();
}

}  // namespace

void ConvertToWarning(Leniency leniency, Failure& failure) {
  const LeniencySpec& spec = GetLeniencySpec(leniency);
  const bool needs_separator = !failure.symptom.empty() && !failure.detail.empty();
  failure.detail = absl::StrCat(failure.symptom, needs_separator ? ": " : "", failure.detail);
  failure.symptom = spec.symptom;
  failure.rule = spec.rule;
  failure.is_warning = true;
}

Failure ClassifyMismatch(const ExecutionPlan& plan, const DeviceModel& device,
                         const Mismatch& first_mismatch,
                         absl::Span<const ReadResult> read_results) {
  const LeniencySet leniencies = GetRelevantLeniencies(plan, device);
  if (leniencies.empty() || first_mismatch.out_of_region_write)
    return ExplainMismatch(plan, device, first_mismatch);
  // One leniency can make another applicable, so all are enabled.
  const ExecutionPlan lenient_plan =
      MakeLenientPlan(plan, device, GetLenienciesForVersion(device.capabilities.version));
  if (const std::optional<Mismatch> mismatch = FindMismatch(lenient_plan, read_results))
    return ExplainMismatch(lenient_plan, device, *mismatch);
  Failure failure = ExplainMismatch(plan, device, first_mismatch);
  ConvertToWarning(SelectLeniency(plan, device, first_mismatch, leniencies), failure);
  return failure;
}

std::optional<Leniency> FindStatusLeniency(const ExecutionPlan& plan, const DeviceModel& device,
                                           const Failure& failure) {
  if (failure.kind != FailureKind::kWrongStatus || !failure.error_code) return std::nullopt;
  if (failure.category == SymptomCategory::kUnexpectedStatus)
    return FindErrorLeniency(plan, device, failure.statement_index);
  const auto* callback = plan.script.statements[failure.statement_index].GetCommand<Callback>();
  // EventState has the values of the execution statuses, which decrease as a command progresses.
  const bool is_later_status = callback && *failure.error_code >= CL_COMPLETE &&
                               *failure.error_code < std::to_underlying(callback->state);
  if (is_later_status && AllowsLaterCallbackStatus(device)) return Leniency::kCallbackStatus;
  return std::nullopt;
}

Script ReplaceLenientCalls(const ExecutionPlan& plan, const DeviceModel& device) {
  Script script = plan.script;
  for (size_t i = 0; i < script.statements.size(); ++i) {
    Statement& statement = script.statements[i];
    // An invalid call has no effect on the model, and neither has a flush on its expectations.
    if (FindErrorLeniency(plan, device, i)) statement = {Flush{}};
    auto* callback = std::get_if<Callback>(&statement.command);
    if (callback && AllowsLaterCallbackStatus(device)) callback->state = EventState::kComplete;
  }
  return script;
}

}  // namespace clobber
