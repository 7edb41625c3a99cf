#include "campaign/worker/host.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

#include "absl/strings/str_format.h"
#include "base/files.h"
#include "campaign/store/records.h"

namespace clobber {

absl::Span<const Predicate> WorkerHost::GetKnownBugPredicates() {
  if (shared_memory_.pause_requested) SendReportAndPause();
  if (received_predicates_) known_predicates_ = *std::exchange(received_predicates_, std::nullopt);
  return known_predicates_;
}

void WorkerHost::ReportAvoidedStatement(size_t predicate_index) {
  ++shared_memory_.counts[Counter::kAvoided];
  if (predicate_index < kMaxCountedPredicates) ++shared_memory_.avoided_counts[predicate_index];
}

size_t WorkerHost::FindSourceIndex(absl::string_view source) const {
  static_assert(kEnumCount<Target> + kEnumCount<Profile> < kMaxSourceCount);
  return std::find(source_names_.begin(), source_names_.end(), source) - source_names_.begin();
}

void WorkerHost::CountUncheckedAttempt(size_t source_index, absl::string_view reason,
                                       absl::string_view text) {
  // Less than the count at which the supervisor reports a stall.
  constexpr uint64_t kExampleAttemptNumber = 32;
  ++shared_memory_.attempt_counts[source_index].unchecked_count;
  if (++consecutive_unchecked_counts_[source_index] != kExampleAttemptNumber) return;
  pending_report_.unchecked_scenarios.push_back(
      {source_names_.at(source_index), std::string(reason), std::string(text)});
  FlushReport();
}

void WorkerHost::ReportEmptyAttempt(absl::string_view source, absl::string_view reason) {
  CountUncheckedAttempt(FindSourceIndex(source), reason, "");
}

void WorkerHost::ReportScenarioStart(absl::string_view source, absl::string_view text) {
  // Registered here, after libFuzzer's exit handler, so that it runs before that handler.
  if (!std::exchange(has_started_, true)) InstallDriverExitHandler();
  FlushReport();
  if (!journal_file_.empty()) {
    if (const absl::Status write_status = WriteFile(journal_file_, text); !write_status.ok()) {
      connection_.SendMessage(ReportMessage{.error_message = std::string(write_status.message())});
      std::_Exit(EXIT_FAILURE);
    }
  }
  absl::SNPrintF(shared_memory_.source_name, sizeof(shared_memory_.source_name), "%s", source);
  shared_memory_.recent_scenarios.AddScenario(text);
  current_source_index_ = FindSourceIndex(source);
}

void WorkerHost::ReportScenarioVerdict(absl::string_view text, const Verdict& verdict) {
  shared_memory_.EndScenario();
  switch (verdict.outcome) {
    case Outcome::kPass:
    case Outcome::kFail:
      ++shared_memory_.counts[Counter::kScenarios];
      shared_memory_.counts[Counter::kCommands] += verdict.command_count;
      shared_memory_.counts[Counter::kLaunches] += verdict.launch_count;
      break;
    case Outcome::kSkip:
      ++shared_memory_.counts[Counter::kSkipped];
      break;
    case Outcome::kRejected:
      ReportRejectedScenario();
      break;
    case Outcome::kInconclusive:
      ++shared_memory_.counts[Counter::kInconclusive];
      break;
  }
  if (verdict.outcome == Outcome::kFail ||
      (verdict.outcome == Outcome::kPass && verdict.command_count > 0)) {
    AttemptCounts& attempt_counts = shared_memory_.attempt_counts[current_source_index_];
    attempt_counts.unchecked_count.store(0, std::memory_order_relaxed);
    ++attempt_counts.checked_count;
    consecutive_unchecked_counts_[current_source_index_] = 0;
  } else {
    CountUncheckedAttempt(current_source_index_, verdict.reason, text);
  }
  if (verdict.outcome != Outcome::kFail && !verdict.failure.is_warning) return;
  // Warnings are not avoided, so most hits are only counted, without a pause.
  if (verdict.failure.is_warning &&
      !std::has_single_bit(++warning_hit_counts_[verdict.failure.symptom])) {
    pending_report_.failure = Failure{.symptom = verdict.failure.symptom, .is_warning = true};
    return connection_.SendMessage(std::exchange(pending_report_, {}));
  }
  if (shared_memory_.recent_scenarios.GetNewestScenario() != text)
    shared_memory_.recent_scenarios.AddScenario(text);
  pending_report_.failure = verdict.failure;
  SendReportAndPause();
}

void WorkerHost::ReportNewFeature(Name command, Feature feature) {
  pending_report_.features.push_back(FormatFeatureName(command, feature));
}

void WorkerHost::ReportMeasurement(absl::string_view name, double value) {
  if (!std::isfinite(value)) return;  // JSON cannot represent NaN or infinity
  const auto [maximum_entry, is_first_value] = measure_maximums_.emplace(name, value);
  if (is_first_value || value > maximum_entry->second)
    pending_report_.measures[maximum_entry->first] = maximum_entry->second = value;
}

void WorkerHost::FlushReport() {
  if (pending_report_.is_paused || !pending_report_.kernel_fingerprints.empty() ||
      !pending_report_.features.empty() || !pending_report_.measures.empty() ||
      !pending_report_.unchecked_scenarios.empty()) {
    connection_.SendMessage(std::exchange(pending_report_, {}));
  }
}

void WorkerHost::SendReportAndPause() {
  pending_report_.is_paused = true;
  FlushReport();
  std::optional<ResumeMessage> resume_message = ReceiveMessage<ResumeMessage>(connection_);
  // libFuzzer would treat exit() as a crash and write an artifact.
  if (!resume_message) std::_Exit(EXIT_SUCCESS);
  if (!resume_message->new_predicates.empty())
    received_predicates_ = std::move(resume_message->new_predicates);
}

}  // namespace clobber
