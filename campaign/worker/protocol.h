// The protocol between the supervisor and a worker: one JSON message per line, over a socket.
//
//   SetupMessage ->, <- ReadyMessage     loads the driver; without `device_index`, then exits
//   JobMessage ->, <- Verdict            any number of check jobs
//   JobMessage ->, <- ReportMessage...   at most one campaign; the worker exits at its deadline
//
// After a ReportMessage with `is_paused`, the worker blocks until it receives a ResumeMessage, so
// the newest scenario in its shared memory is the one that failed. High-frequency data uses that
// shared memory instead of messages, and survives a crash: see campaign/worker/shared_memory.h.
#ifndef CLOBBER_CAMPAIGN_WORKER_PROTOCOL_H_
#define CLOBBER_CAMPAIGN_WORKER_PROTOCOL_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "driver/device.h"
#include "generate/target.h"
#include "scenario/predicate.h"
#include "stress/stress.h"
#include "types/verdict.h"

namespace clobber {

// A worker's command line is `clobber worker SOCKET_FD SHARED_MEMORY_FD`. Both descriptors are
// inherited.
inline constexpr char kWorkerCommand[] = "worker";

struct SetupMessage {
  InstalledDriver driver;
  std::optional<int> device_index;
  std::vector<std::string> focused_features;
  std::vector<std::string> excluded_features;
};

struct DeviceDescription {
  DeviceIdentity identity;
  DeviceModel model;
};

struct ReadyMessage {
  std::string error_message;
  std::vector<DeviceDescription> devices;  // empty if a device was opened
};

struct CheckJob {
  std::string scenario_text;
  int round_count = 1;  // stops at the first round that does not pass
  std::optional<uint64_t>
      iteration_count;             // set for a benchmark; the time is returned in shared memory
  bool is_user_benchmark = false;  // times the scenario unchanged, and ignores `iteration_count`
};

// Fuzzes `targets`, or runs the stress `profiles` if `targets` is empty.
struct CampaignJob {
  std::vector<Target> targets;
  std::vector<Profile> profiles;
  int thread_count = 1;
  std::string corpus_directory;
  std::string journal_file;  // if set, each scenario is written to this file before it runs
  uint64_t seed = 0;
  std::optional<double> time_limit_seconds;
  uint64_t memory_budget = 0;
  bool use_short_launches = false;
  bool has_spare_core = false;
  std::string initial_corpus_directory;
  std::map<std::string, double> seconds_by_source;
  std::vector<Predicate> known_predicates;
};

// Returns the names of the targets or profiles of `job`.
std::vector<std::string> GetSourceNames(const CampaignJob& job);

struct JobMessage {
  std::optional<CheckJob> check_job;
  std::optional<CampaignJob> campaign_job;
};

// An example from a long sequence of attempts that checked nothing.
struct UncheckedScenario {
  std::string source;
  std::string reason;
  std::string scenario_text;  // empty if the attempt produced no scenario
};

// The changes since the previous report.
struct ReportMessage {
  std::string error_message;  // a fatal worker error that the driver did not cause
  bool is_paused = false;
  std::optional<Failure> failure;
  std::vector<uint64_t> kernel_fingerprints;
  std::vector<std::string> features;
  std::map<std::string, double> measures;
  std::vector<UncheckedScenario> unchecked_scenarios;
};

struct ResumeMessage {
  std::vector<Predicate> new_predicates;  // if not empty, replaces the known predicates
};

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_WORKER_PROTOCOL_H_
