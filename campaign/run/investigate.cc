#include "campaign/run/investigate.h"

#include <stdexcept>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/console.h"
#include "base/format.h"
#include "base/overloaded.h"
#include "base/status.h"
#include "campaign/supervisor/runner.h"
#include "reduce/crash_site.h"
#include "scenario/scenario_file.h"
#include "scenario/text.h"
#include "triage/experiments.h"
#include "triage/severity.h"
#include "triage/warning.h"

namespace clobber {
namespace {

// A flaky finding needs more rounds than triage used to reproduce reliably in a single process.
int GetReliableRoundCount(const ReproductionStats& reproduction) {
  return reproduction.round_count * (IsAlwaysReproduced(reproduction) ? 1 : 8);
}

absl::StatusOr<InvestigationResult> MakeStoredFinding(const Finding& finding,
                                                      const PendingRecord& pending_record,
                                                      const WorkerConfig& worker_config,
                                                      WorkerReplayer& replayer) {
  const ReproductionStats reproduction = {finding.round_count, finding.attempt_count,
                                          finding.reproduction_count};
  FindingEvidence evidence = {GetDriverEnvironment(), replayer.GetFailureOutput(finding.scenario)};
  // A variant adds little to the experiments of its finding, and a warning passes every replay.
  if (!finding.variant_of && !finding.failure.is_warning) {
    evidence.experiments = RunCompilerExperiments(finding.scenario, finding.failure,
                                                  GetReliableRoundCount(reproduction),
                                                  worker_config.device->model, replayer);
  }
  // If the device was lost during triage, every replay failed and the reduced scenario is
  // meaningless.
  const absl::Status probe_status = ScenarioRunner(worker_config).ProbeDevice();
  if (!absl::IsCancelled(probe_status)) RETURN_IF_ERROR(probe_status);
  StoredFinding stored_finding = {
      .record = {.title = finding.title,
                 .kind = finding.failure.kind,
                 .origin = pending_record.origin,
                 .hit_count = pending_record.hit_count,
                 .reproduction = reproduction,
                 .machine = GetMachineInfo(worker_config),
                 .failure = finding.failure,
                 .signature = finding.signature,
                 .severity = ClassifySeverity(finding.failure, finding.scenario),
                 .evidence = std::move(evidence)},
      .scenario_text = PrintScenario(finding.scenario)};
  stored_finding.scenario_text +=
      FormatRoundsComment(GetReliableRoundCount(stored_finding.record.reproduction));
  if (!finding.predicate.patterns.empty()) stored_finding.record.predicates = {finding.predicate};
  ASSIGN_OR_RETURN(
      stored_finding.reproducer_source,
      ExportReproducer(finding.scenario,
                       MakeExportNotes(stored_finding.record, worker_config.device->model)));
  return TriagedFinding{std::move(stored_finding), finding.variant_of};
}

bool IsKernelFailure(const Failure& failure) {
  const Name keyword = failure.blamed_command.keyword;
  return keyword == "launch"_name || keyword == "program"_name;
}

// After an out-of-bounds write, the crash site is arbitrary.
bool IsMemoryCorruption(const Failure& failure) {
  return failure.kind == FailureKind::kCrash && !GetCrashSite(failure);
}

}  // namespace

absl::StatusOr<InvestigationResult> InvestigateFailure(const StoredPendingFailure& pending_failure,
                                                       const WorkerConfig& worker_config,
                                                       KnownBugSource get_known_bugs,
                                                       absl::Time deadline) {
  absl::StatusOr<Scenario> scenario = ParseScenario(pending_failure.scenario_text);
  // Parsing fails if the driver overwrote the worker's copy of the scenario, or the file was
  // edited.
  if (!scenario.ok()) return NotReproduced{};
  UntriagedFailure untriaged_failure = {*std::move(scenario), pending_failure.record.failure};
  for (const std::string& scenario_text : pending_failure.history) {
    if (auto earlier_scenario = ParseScenario(scenario_text); earlier_scenario.ok())
      untriaged_failure.history.push_back(*std::move(earlier_scenario));
  }
  WorkerReplayer replayer(worker_config, deadline);
  TriageResult triage_result = TriageTimedOut{untriaged_failure};
  try {
    const DeviceModel& device = worker_config.device->model;
    if (untriaged_failure.failure.is_warning) {
      std::vector<Predicate> known_predicates;
      for (const KnownBug& bug : get_known_bugs())
        known_predicates.append_range(bug.entry.predicates);
      triage_result = TriageWarning(untriaged_failure, device, known_predicates, replayer);
      if (const auto* remainder = std::get_if<TriageTimedOut>(&triage_result))
        untriaged_failure = remainder->untriaged_failure;
    }
    if (!untriaged_failure.failure.is_warning)
      triage_result = TriageFailure(untriaged_failure, device, get_known_bugs, replayer);
    if (auto* finding = std::get_if<Finding>(&triage_result)) DowngradeSpirvStructFinding(*finding);
  } catch (const std::logic_error& error) {
    // A bug in a reduction pass must neither lose `pending_failure` nor abort the campaign.
    PrintWarning(std::format("internal error while reducing {}: {}",
                             pending_failure.directory.string(), error.what()));
  }
  if (!absl::IsCancelled(replayer.GetStatus())) RETURN_IF_ERROR(replayer.GetStatus());

  using Result = absl::StatusOr<InvestigationResult>;
  return std::visit(Overloaded{[&](const Finding& finding) {
                                 return MakeStoredFinding(finding, pending_failure.record,
                                                          worker_config, replayer);
                               },
                               [&](const TriageTimedOut& timed_out) -> Result {
                                 StoredPendingFailure reduced_failure = pending_failure;
                                 reduced_failure.scenario_text =
                                     PrintScenario(timed_out.untriaged_failure.scenario);
                                 reduced_failure.record.failure =
                                     timed_out.untriaged_failure.failure;
                                 if (timed_out.untriaged_failure.history.empty())
                                   reduced_failure.history.clear();
                                 return reduced_failure;
                               },
                               [](const auto& other_result) -> Result { return other_result; }},
                    triage_result);
}

ExportOptions MakeExportNotes(const FindingRecord& finding, std::optional<DeviceModel> device) {
  return {finding.title, finding.failure, std::move(device),
          GetReliableRoundCount(finding.reproduction)};
}

bool IsTimeoutFailure(const Failure& failure) {
  return failure.kind == FailureKind::kHang ||
         failure.category == SymptomCategory::kMissingCallback;
}

bool IsSlowToReduce(const Failure& failure) {
  const bool is_status_failure =
      failure.kind == FailureKind::kWrongStatus || failure.invalid_call != InvalidCall::kNone;
  return (IsKernelFailure(failure) && !is_status_failure) || IsMemoryCorruption(failure) ||
         IsTimeoutFailure(failure) || failure.kind == FailureKind::kLeak;
}

std::string MakeProvisionalTitle(const Failure& failure, absl::string_view source) {
  if (failure.is_warning) return MakeWarningTitle(failure);
  if (IsMemoryCorruption(failure)) return "crash: damaged heap (unreduced)";
  const std::string crash_site =
      failure.kind == FailureKind::kCrash ? GetCrashSite(failure).value_or("") : "";
  const absl::string_view command_name = failure.blamed_command.keyword.GetText();
  std::string title = absl::StrCat(GetEnumName(failure.kind), ":");
  // Commands execute asynchronously, so the crash site is more precise than the last command.
  if (crash_site.empty() && !command_name.empty()) absl::StrAppend(&title, " ", command_name);
  if (!failure.symptom.empty())
    absl::StrAppend(&title, title.back() == ':' ? " " : ": ", failure.symptom);
  // Host command bugs are common to all targets, but kernels are specific to `source`.
  return absl::StrCat(title, crash_site.empty() ? "" : " in ", crash_site, " (unreduced",
                      IsKernelFailure(failure) ? absl::StrCat(", from ", source) : "", ")");
}

MachineInfo GetMachineInfo(const WorkerConfig& worker_config) {
  return {std::string(GetClobberVersion()), DescribeOperatingSystem(),
          worker_config.device->identity};
}

}  // namespace clobber
