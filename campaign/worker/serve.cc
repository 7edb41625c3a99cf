#include "campaign/worker/serve.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <optional>
#include <utility>

#include "absl/time/clock.h"
#include "base/status.h"
#include "bench/timing.h"
#include "campaign/worker/host.h"
#include "check/checker.h"
#include "fuzzers/engine.h"
#include "scenario/text.h"

namespace clobber {
namespace {

void SetUpCrashHandling(WorkerSharedMemory& shared_memory) {
  prctl(PR_SET_NAME, "clobber worker");
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != shared_memory.supervisor_pid) std::_Exit(EXIT_FAILURE);
  // RLIMIT_CORE=0 does not prevent a dump that core_pattern pipes to a program, but RLIMIT_CORE=1
  // does [core(5)].
  const rlimit core_limit = {1, 1};
  setrlimit(RLIMIT_CORE, &core_limit);
  InstallStackRecorder(shared_memory.stacks);
}

absl::StatusOr<std::optional<Checker>> OpenDriver(const SetupMessage& setup_message,
                                                  WorkerSharedMemory& shared_memory,
                                                  ReadyMessage& ready_message) {
  ASSIGN_OR_RETURN(const std::vector<Device> devices, LoadDriver(setup_message.driver));
  if (!setup_message.device_index) {
    for (const Device& device : devices)
      ready_message.devices.push_back({device.identity, device.model});
    return std::nullopt;
  }
  ASSIGN_OR_RETURN(Device device, SelectDevice(devices, absl::StrCat(*setup_message.device_index)));
  // A worker opens one device, and uses it until the process exits.
  static FeatureSelection& selection = *new FeatureSelection;
  ASSIGN_OR_RETURN(selection, FeatureSelection::CreateFromNames(setup_message.focused_features,
                                                                setup_message.excluded_features));
  device.selection = &selection;
  return Checker::CreateChecker(device, shared_memory.progress);
}

Verdict RunCheckJob(const CheckJob& job, Checker& checker, WorkerSharedMemory& shared_memory) {
  const absl::StatusOr<Scenario> scenario = ParseScenario(job.scenario_text);
  if (!scenario.ok()) {
    return {.outcome = Outcome::kRejected, .reason = std::string(scenario.status().message())};
  }
  shared_memory.recent_scenarios.AddScenario(job.scenario_text);
  if (job.iteration_count) {
    const TimedVerdict result =
        job.is_user_benchmark ? TimeUserScenario(checker, *scenario)
                              : TimeWorkloadScenario(checker, *scenario, *job.iteration_count);
    shared_memory.timed_seconds = result.seconds;
    return result.verdict;
  }
  Verdict verdict = checker.CheckScenario(*scenario);
  if (job.round_count == 1 || verdict.outcome != Outcome::kPass) return verdict;
  const ExecutionPlan plan = MakePlan(*scenario, checker.GetDevice().model).value();
  for (int round_index = 1; round_index < job.round_count; ++round_index) {
    Verdict round_verdict = checker.CheckScenario(plan);
    if (round_verdict.outcome != Outcome::kPass) return round_verdict;
    if (round_verdict.failure.is_warning) verdict = std::move(round_verdict);
  }
  return verdict;
}

[[noreturn]] void RunCampaignJob(const CampaignJob& job, Checker& checker, Connection& connection,
                                 WorkerSharedMemory& shared_memory) {
  const CampaignOptions options = {
      .seed = job.seed,
      .deadline = job.time_limit_seconds ? absl::Now() + absl::Seconds(*job.time_limit_seconds)
                                         : absl::InfiniteFuture(),
      .memory_budget = job.memory_budget,
      .use_short_launches = job.use_short_launches,
      .has_spare_core = job.has_spare_core,
      .seed_corpus_directory = job.initial_corpus_directory,
      .elapsed_seconds_by_target = job.seconds_by_source};
  WorkerHost host(job, connection, shared_memory);
  if (!job.targets.empty()) RunFuzzer(job.targets, job.corpus_directory, options, checker, host);
  RunStressCampaign(job.profiles, job.thread_count, options, checker, host);
  host.FlushReport();
  std::exit(EXIT_SUCCESS);
}

}  // namespace

absl::Status ServeSupervisor(FileDescriptor socket, const FileDescriptor& shared_memory_file) {
  // A driver may spawn child processes, such as a linker, which must not inherit these descriptors.
  for (const int inherited_fd : {socket.GetFd(), shared_memory_file.GetFd()})
    fcntl(inherited_fd, F_SETFD, FD_CLOEXEC);
  ASSIGN_OR_RETURN(const SharedMemoryMapping shared_memory, MapSharedMemory(shared_memory_file));
  SetUpCrashHandling(*shared_memory);
  Connection connection(std::move(socket));

  const std::optional<SetupMessage> setup_message = ReceiveMessage<SetupMessage>(connection);
  if (!setup_message) return absl::OkStatus();
  ReadyMessage ready_message;
  auto checker = OpenDriver(*setup_message, *shared_memory, ready_message);
  ready_message.error_message = std::string(checker.status().message());
  InstallDriverExitHandler();
  connection.SendMessage(ready_message);
  if (!checker.ok() || !*checker) std::_Exit(EXIT_SUCCESS);

  shared_memory->EndScenario();
  while (const std::optional<JobMessage> job = ReceiveMessage<JobMessage>(connection)) {
    shared_memory->is_awaiting_job = false;
    if (job->campaign_job)
      RunCampaignJob(*job->campaign_job, **checker, connection, *shared_memory);
    const Verdict verdict = RunCheckJob(job->check_job.value(), **checker, *shared_memory);
    shared_memory->EndScenario();
    shared_memory->is_awaiting_job = true;
    connection.SendMessage(verdict);
  }
  std::exit(EXIT_SUCCESS);
}

}  // namespace clobber
