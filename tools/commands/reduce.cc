// `clobber reduce` and `clobber export`.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/console.h"
#include "base/format.h"
#include "base/status.h"
#include "campaign/run/investigate.h"
#include "campaign/supervisor/runner.h"
#include "scenario/scenario_file.h"
#include "scenario/text.h"
#include "tools/commands/common.h"
#include "tools/commands/exit_on_interrupt.h"
#include "triage/known.h"

namespace clobber {
namespace {

std::string FormatAsComment(absl::string_view text) {
  return absl::StrCat(
      "# ", absl::StrReplaceAll(SanitizeText(absl::StripSuffix(text, "\n")), {{"\n", "\n# "}}),
      "\n");
}

// Returns the failure to triage, if any. A stored failure or finding is returned even if it passes
// here, because it may be flaky or depend on its history.
absl::StatusOr<std::optional<StoredPendingFailure>> RunInitialCheck(
    const Path& file, const ScenarioFile& scenario_file, ScenarioRunner& runner) {
  const std::string& scenario_text = scenario_file.text;
  ASSIGN_OR_RETURN(std::optional<StoredPendingFailure> pending_failure,
                   ReadPendingFailureForScenario(file));
  ASSIGN_OR_RETURN(const std::optional<StoredFinding> finding, ReadFindingForScenario(file));
  if (finding)
    pending_failure = {.record = {.failure = finding->record.failure},
                       .scenario_text = scenario_text};
  const int round_count =
      std::max(scenario_file.round_count, finding ? finding->record.reproduction.round_count : 16);
  ASSIGN_OR_RETURN(const Verdict verdict, runner.CheckScenario({scenario_text, round_count},
                                                               Replayer::ProcessPolicy::kFresh));
  const bool has_warning = verdict.failure.is_warning;
  if (verdict.outcome == Outcome::kPass && (!has_warning || pending_failure))
    return pending_failure;
  if (verdict.outcome != Outcome::kFail && !has_warning)
    return PrefixErrorWithPath(file, absl::InvalidArgumentError(verdict.reason));
  if (IsFatalToWorker(verdict)) RETURN_IF_ERROR(runner.ProbeDevice());
  return StoredPendingFailure{.record = {.failure = verdict.failure},
                              .scenario_text = scenario_text};
}

}  // namespace

absl::StatusOr<ExitStatus> ExecuteReduceCommand(const CommandOptions& options) {
  const absl::Time deadline = GetMonotonicTime() + options.time_limit;
  const Path& file = options.input_paths.front();
  ASSIGN_OR_RETURN(const KnownList known_list, LoadKnownList(options.known_list_path));
  ASSIGN_OR_RETURN(const ScenarioFile scenario_file, ReadScenarioFile(file));
  ASSIGN_OR_RETURN(const WorkerConfig worker_config, SelectWorkerConfig(options.device_options));
  ScenarioRunner runner(worker_config, deadline);
  ASSIGN_OR_RETURN(const std::optional<StoredPendingFailure> pending_failure,
                   RunInitialCheck(file, scenario_file, runner));
  runner.StopWorker();
  InvestigationResult outcome = NotReproduced{};
  std::vector<KnownBug> known_bugs = MakeKnownBugs(known_list);
  if (pending_failure) {
    ASSIGN_OR_RETURN(outcome, InvestigateFailure(
                                  *pending_failure, worker_config,
                                  [&known_bugs] { return known_bugs; }, deadline));
  }

  if (const auto* triaged_finding = std::get_if<TriagedFinding>(&outcome)) {
    const FindingRecord& record = triaged_finding->finding.record;
    RETURN_IF_ERROR(WriteOutput(options.output_path, FormatAsComment(record.title) +
                                                         triaged_finding->finding.scenario_text));
    PrintToStderr(absl::StrCat(record.title, "\n", IndentLines(DescribeFailure(record.failure))));
    return record.failure.is_warning || triaged_finding->variant_of ? ExitStatus::kSuccess
                                                                    : ExitStatus::kNewFailure;
  }
  if (const auto* reduced_failure = std::get_if<StoredPendingFailure>(&outcome)) {
    RETURN_IF_ERROR(WriteOutput(options.output_path, FormatAsComment("Not fully reduced.") +
                                                         reduced_failure->scenario_text));
    PrintWarning(
        std::format("reduction of {} stopped before completion (--time={}); run `clobber reduce` "
                    "on the output to continue",
                    file.string(), absl::FormatDuration(options.time_limit)));
    return IsPendingWarning(*reduced_failure) ? ExitStatus::kSuccess : ExitStatus::kNewFailure;
  }
  if (const auto* known_match = std::get_if<KnownBugMatch>(&outcome)) {
    PrintWarning(std::format("{}: the failure has the trigger of the known bug: {}", file.string(),
                             known_bugs[known_match->bug_index].entry.pattern));
    return ExitStatus::kSuccess;
  }
  return PrefixErrorWithPath(
      file, absl::FailedPreconditionError(std::format(
                "nothing to reduce: {} on {}; expected a failing scenario",
                pending_failure ? "the failure does not reproduce" : "the scenario passes",
                DescribeDevice(worker_config.device->identity))));
}

absl::StatusOr<ExitStatus> ExecuteExportCommand(const CommandOptions& options) {
  const Path& file = options.input_paths.front();
  ASSIGN_OR_RETURN(const ScenarioFile scenario_file, ReadScenarioFile(file));
  ASSIGN_OR_RETURN(const std::optional<StoredFinding> finding, ReadFindingForScenario(file));
  std::optional<DeviceModel> device;
  if (!options.device_options.driver_selector.empty() ||
      !options.device_options.device_selector.empty()) {
    ASSIGN_OR_RETURN(const WorkerConfig worker_config, SelectWorkerConfig(options.device_options));
    device = worker_config.device->model;
  }
  const absl::StatusOr<std::string> c_source = [&] {
    const ScopedExitOnInterrupt exit_on_interrupt;
    return ExportReproducer(
        scenario_file.scenario,
        finding ? MakeExportNotes(finding->record, device)
                : ExportOptions{.device = device, .round_count = scenario_file.round_count});
  }();
  if (!c_source.ok()) return PrefixErrorWithPath(file, c_source.status());
  RETURN_IF_ERROR(WriteOutput(options.output_path, *c_source));
  return ExitStatus::kSuccess;
}

}  // namespace clobber
