// The CampaignHost implementation that runs in a worker process.
#ifndef CLOBBER_CAMPAIGN_WORKER_HOST_H_
#define CLOBBER_CAMPAIGN_WORKER_HOST_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "campaign/worker/connection.h"
#include "campaign/worker/protocol.h"
#include "campaign/worker/shared_memory.h"
#include "check/campaign.h"

namespace clobber {

// Blocks until the supervisor's next message arrives. Returns nullopt if `connection` is closed.
template <class Message>
std::optional<Message> ReceiveMessage(Connection& connection) {
  while (!connection.IsClosed()) {
    if (const auto line = connection.ReceiveLine(absl::Hours(1)))
      return ParseJson<Message>(*line).value();
  }
  return std::nullopt;
}

class WorkerHost : public CampaignHost {
 public:
  WorkerHost(const CampaignJob& job, Connection& connection, WorkerSharedMemory& shared_memory)
      : connection_(connection),
        shared_memory_(shared_memory),
        journal_file_(job.journal_file),
        source_names_(GetSourceNames(job)),
        known_predicates_(job.known_predicates) {}

  absl::Span<const Predicate> GetKnownBugPredicates() override;
  void ReportAvoidedStatement(size_t predicate_index) override;
  void ReportRejectedScenario() override { ++shared_memory_.counts[Counter::kRejected]; }
  void ReportEmptyAttempt(absl::string_view source, absl::string_view reason) override;
  void ReportScenarioStart(absl::string_view source, absl::string_view text) override;
  void ReportScenarioVerdict(absl::string_view text, const Verdict& verdict) override;
  void ReportNewKernel(uint64_t fingerprint) override {
    pending_report_.kernel_fingerprints.push_back(fingerprint);
  }
  void ReportNewFeature(Name command, Feature feature) override;
  void ReportMeasurement(absl::string_view name, double value) override;

  // Sends `pending_report_` unless it is empty.
  void FlushReport();

 private:
  void SendReportAndPause();
  size_t FindSourceIndex(absl::string_view source) const;
  void CountUncheckedAttempt(size_t source_index, absl::string_view reason, absl::string_view text);

  Connection& connection_;
  WorkerSharedMemory& shared_memory_;
  const std::string journal_file_;
  const std::vector<std::string> source_names_;
  size_t current_source_index_ = 0;
  std::array<uint64_t, kMaxSourceCount> consecutive_unchecked_counts_{};
  std::vector<Predicate> known_predicates_;
  std::optional<std::vector<Predicate>>
      received_predicates_;  // moved to `known_predicates_` on the campaign's next query
  ReportMessage pending_report_;
  std::map<std::string, uint64_t> warning_hit_counts_;  // keyed by symptom
  std::map<std::string, double> measure_maximums_;
  bool has_started_ = false;
};

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_WORKER_HOST_H_
