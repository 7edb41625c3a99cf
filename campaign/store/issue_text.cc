#include "campaign/store/issue_text.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/console.h"
#include "base/format.h"
#include "base/system.h"
#include "campaign/store/markdown.h"
#include "campaign/store/shell_word.h"
#include "driver/calls/translator.h"
#include "scenario/data.h"
#include "scenario/text.h"
#include "triage/opencl_names.h"
#include "triage/specification_links.h"

namespace clobber {
namespace {

// The blocks total about a third of the 65,536 characters that GitHub allows in an issue.
constexpr size_t kMaxKernelBytes = 8000;
constexpr size_t kMaxBlockBytes = 2400;
constexpr size_t kMaxTitleTermCount = 4;
constexpr size_t kMaxListItemCount = 6;
constexpr size_t kMaxIssueFileBytes = 1 << 20;
constexpr char kChecksumPrefix[] =
    "<!-- clobber does not overwrite this file after an edit. Checksum: ";

std::string FormatChecksumLine(absl::string_view text) {
  uint64_t checksum = 0;
  for (const unsigned char byte : text) checksum = MixSeed(checksum, byte);
  return std::format("{}{:016x} -->\n", kChecksumPrefix, checksum);
}

std::string JoinTitleTerms(const std::vector<std::string>& terms) {
  const auto formatted_terms =
      terms | std::views::take(kMaxTitleTermCount) |
      std::views::transform([](const std::string& term) { return FormatInlineText(term); }) |
      std::ranges::to<std::vector>();
  return absl::StrJoin(formatted_terms, ", ");
}

std::string FormatIssueTitle(const Failure& failure, const OpenClTerms& terms) {
  const std::string functions = JoinTitleTerms(terms.api_functions);
  const std::string builtins = JoinTitleTerms(terms.builtin_functions);
  const std::string symptom = FormatInlineText(failure.symptom);
  const std::string location = functions.empty() ? "" : " in " + functions;
  const std::string kernel_note = builtins.empty() ? "" : " with " + builtins;
  std::string title;
  if (failure.kind == FailureKind::kCrash) {
    title = absl::StrCat("Crash", location, kernel_note, ": ", symptom);
  } else if (failure.kind == FailureKind::kHang) {
    title = absl::StrCat("Hang", location, kernel_note);
  } else if (failure.kind == FailureKind::kLeak) {
    title = absl::StrCat("Leak", location, ": ", symptom);
  } else if (failure.kind == FailureKind::kBuildFailure) {
    title = absl::StrCat("A valid program", kernel_note, " does not build", location);
  } else if (failure.category == SymptomCategory::kWrongQueryResult) {
    title = "Wrong value of " + FormatInlineText(failure.query_parameter.GetText());
  } else if (!failure.api_function.empty() && !failure.is_warning) {
    title = absl::StrCat(symptom, terms.has_invalid_call ? "" : " for a valid call", kernel_note);
  } else if (failure.symptom.empty()) {
    const std::string& subject = builtins.empty() ? functions : builtins;
    title = absl::StrCat("Wrong result", subject.empty() ? "" : " from ", subject);
  } else {
    title = absl::StrCat(functions.empty() ? "OpenCL" : functions, kernel_note, ": ", symptom);
  }
  const std::string conditions = JoinTitleTerms(terms.conditions);
  if (terms.has_invalid_call)
    return absl::StrCat(title, " (invalid call", conditions.empty() ? "" : ": ", conditions, ")");
  return conditions.empty() ? title : absl::StrCat(title, " (", conditions, ")");
}

// Returns an empty string if `value` is empty.
std::string FormatListItem(absl::string_view label, absl::string_view value) {
  return value.empty() ? "" : absl::StrCat("- ", label, ": ", FormatCodeSpan(value), "\n");
}

std::string FormatOptionalBlock(absl::string_view label, absl::string_view text) {
  return text.empty() ? ""
                      : absl::StrCat(label, ":\n\n", FormatCodeBlock(text, "text", kMaxBlockBytes));
}

std::string FormatDriverSection(const FindingRecord& record) {
  const DeviceIdentity& device = record.machine.device;
  std::string text = absl::StrCat(
      "## Driver\n\n", FormatListItem("Platform", device.platform),
      FormatListItem("Platform version", device.platform_version),
      FormatListItem("Device", device.name), FormatListItem("Device version", device.version),
      FormatListItem("Driver version", device.driver_version),
      FormatListItem("Library", Path(device.library).filename().string()),
      FormatListItem("Build ID", device.build_id), FormatListItem("System", record.machine.os),
      "\n");
  if (!record.evidence)
    return text + "The driver's environment variables and output were not recorded.\n\n";
  std::string assignments;
  for (const auto& [name, value] : record.evidence->environment)
    absl::StrAppend(&assignments, name, "=", QuoteShellWord(value), "\n");
  return absl::StrCat(
      text,
      assignments.empty() ? "No known environment variable of a driver or loader was set.\n\n" : "",
      FormatOptionalBlock("Environment variables of the driver and the loader", assignments),
      FormatOptionalBlock("What the driver printed, from the start of the process",
                          record.evidence->driver_output));
}

std::string FormatKernelSection(const Scenario& scenario) {
  std::string sources;
  for (const Statement& statement : scenario.statements) {
    const auto* program = statement.GetCommand<DeclareProgram>();
    if (!program) continue;
    const std::string options = calls::GetDriverOptions(*program);
    absl::StrAppend(&sources, sources.empty() ? "" : "\n",
                    options.empty() ? "" : "// Build options: " + options + "\n",
                    program->source->text);
  }
  return sources.empty() ? "" : "## Kernel\n\n" + FormatCodeBlock(sources, "c", kMaxKernelBytes);
}

absl::string_view DescribeExpectedBehavior(const Failure& failure, bool has_invalid_call) {
  if (failure.kind == FailureKind::kBuildFailure) return "The program builds.";
  if (failure.kind == FailureKind::kLeak)
    return "Resource usage stays constant when the calls are repeated.";
  if (failure.kind == FailureKind::kCrash || failure.kind == FailureKind::kHang)
    return has_invalid_call ? "The invalid call returns an error code, and has no effect."
                            : "All calls return, and all commands complete.";
  if (failure.category == SymptomCategory::kUnexpectedStatus)
    return failure.invalid_call == InvalidCall::kNone
               ? "The call returns `CL_SUCCESS`."
               : "The call returns the error code that the specification lists.";
  return "The behavior that the rule below requires.";
}

std::string FormatResultSection(const Failure& failure, bool has_invalid_call) {
  std::string text = "## Expected and actual\n\n";
  if (const std::optional<WrongElement>& element = failure.element) {
    absl::StrAppend(
        &text, FormatListItem("Expected", element->expected),
        FormatListItem("Actual", element->actual),
        FormatListItem("First wrong element", element->object + ", " + element->location),
        FormatListItem("Written by", element->last_writer),
        FormatListItem("Symptom", failure.symptom));
  } else {
    absl::StrAppend(
        &text, "- Expected: ", DescribeExpectedBehavior(failure, has_invalid_call), "\n",
        FormatListItem("Actual", failure.symptom.empty() ? GetEnumName(failure.kind)
                                                         : absl::string_view(failure.symptom)));
  }
  return absl::StrCat(text, FormatListItem("Observed at", failure.command), "\n",
                      FormatOptionalBlock("Details", failure.detail),
                      FormatOptionalBlock("Build log", failure.build_log),
                      FormatOptionalBlock("Stack", absl::StrJoin(failure.stack, "\n")));
}

absl::string_view DescribeExperimentOutcome(ExperimentOutcome outcome) {
  switch (outcome) {
    case ExperimentOutcome::kPasses:
      return "**passes**";
    case ExperimentOutcome::kFails:
      return "still fails";
    case ExperimentOutcome::kFailsDifferently:
      return "fails in another way";
    case ExperimentOutcome::kNotApplicable:
      return "not tested, because no such variation is valid";
    case ExperimentOutcome::kNotRun:
      break;
  }
  return "not tested, because the time expired or the driver gave no result";
}

std::string FormatExperimentsSection(const std::optional<FindingEvidence>& evidence) {
  if (!evidence || evidence->experiments.empty()) return "";
  std::string text = "## Variations\n\n";
  for (const Experiment& experiment : evidence->experiments | std::views::take(kMaxListItemCount))
    absl::StrAppend(&text, "- The same test ", FormatInlineText(experiment.change), ": ",
                    DescribeExperimentOutcome(experiment.outcome), "\n");
  return text + "\n";
}

std::string FormatRuleSection(const Failure& failure, const OpenClTerms& terms) {
  const CitedRule rule = ParseCitedRule(failure.rule);
  std::vector<std::string> links;
  const auto add_links = [&links](const std::vector<std::string>& names,
                                  std::optional<std::string> (*find_url)(absl::string_view)) {
    for (const std::string& name : names | std::views::take(kMaxListItemCount)) {
      const std::optional<std::string> url = find_url(name);
      const std::string link =
          url ? std::format("- [{}]({})\n", name, *url) : FormatListItem("Section", name);
      if (!std::ranges::contains(links, link)) links.push_back(link);
    }
  };
  add_links(terms.builtin_sections, FindSectionUrl);
  add_links(rule.sections, FindSectionUrl);
  add_links(terms.api_functions, FindApiFunctionUrl);
  if (links.empty()) add_links({"Valid Usage and Undefined Behavior"}, FindSectionUrl);
  return absl::StrCat(
      "## Specification\n\n",
      failure.is_warning
          ? "The version that the device reports does not clearly forbid this behavior.\n\n"
          : "",
      rule.requirement.empty() ? "" : "Rule: " + FormatInlineText(rule.requirement) + "\n\n",
      absl::StrJoin(links, ""), "\n");
}

std::string FormatReproductionSection(const StoredFinding& finding) {
  const FindingRecord& record = finding.record;
  const ReproductionStats& reproduction = record.reproduction;
  return std::format(
      "## To reproduce\n\nIt failed in {} of {} fresh processes{}. `repro.c` depends only on "
      "OpenCL, and exits with 0 if "
      "the driver passes:\n\n```sh\ncc repro.c -lOpenCL -lm -lpthread -o repro\n./repro  # "
      "optional argument: the device index\n```\n\n"
      "<details><summary>The same test as a clobber scenario</summary>\n\n{}</details>\n\nFound by "
      "clobber {} as {}.\n\n",
      reproduction.reproduced_count, reproduction.attempt_count,
      reproduction.round_count > 1
          ? ", each of which ran it up to " + FormatCount(reproduction.round_count, "time")
          : "",
      FormatCodeBlock(finding.scenario_text, "text", kMaxBlockBytes),
      FormatCodeSpan(record.machine.clobber_version), FormatCodeSpan(record.title));
}

}  // namespace

std::string FormatIssueText(const StoredFinding& finding) {
  const FindingRecord& record = finding.record;
  const Scenario scenario = ParseScenario(finding.scenario_text).value_or(Scenario());
  const OpenClTerms terms = FindOpenClTerms(record.failure, scenario);
  const std::string text = absl::StrCat(
      "# ", FormatIssueTitle(record.failure, terms), "\n\n", FormatDriverSection(record),
      FormatKernelSection(scenario), FormatResultSection(record.failure, terms.has_invalid_call),
      FormatExperimentsSection(record.evidence), FormatRuleSection(record.failure, terms),
      FormatReproductionSection(finding));
  return text + FormatChecksumLine(text);
}

bool IsGeneratedIssueFile(const Path& file) {
  if (file.filename() != kIssueFile) return false;
  const std::string text = ReadFile(file, kMaxIssueFileBytes).value_or("");
  const size_t checksum_index = text.rfind(kChecksumPrefix);
  return checksum_index != text.npos &&
         text.substr(checksum_index) == FormatChecksumLine(text.substr(0, checksum_index));
}

bool NeedsIssueFile(const StoredFinding& finding) {
  const Path issue_file = finding.directory / kIssueFile;
  if (finding.directory.empty() || !IsExistingPath(issue_file)) return true;
  return ReadFile(finding.directory / kScenarioFile, kMaxScenarioBytes).value_or("") !=
             finding.scenario_text &&
         IsGeneratedIssueFile(issue_file);
}

}  // namespace clobber
