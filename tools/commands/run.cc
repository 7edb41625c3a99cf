#include <algorithm>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/console.h"
#include "base/format.h"
#include "base/status.h"
#include "campaign/report/test_results.h"
#include "campaign/store/ranking.h"
#include "campaign/store/results.h"
#include "campaign/supervisor/runner.h"
#include "scenario/scenario_file.h"
#include "scenario/text.h"
#include "tools/commands/common.h"
#include "triage/known.h"
#include "triage/known_editor.h"
#include "triage/severity.h"

namespace clobber {
namespace {

struct TestCase {
  std::string name;
  CheckJob job;
  ScenarioExpectations expectations;
  bool may_be_skipped = true;
  std::optional<std::pair<FailurePattern, Severity>>
      stored_severity;                            // if it is a finding's scenario
  ScenarioExpectations output_list_expectations;  // of the list that --write-known updates
};

absl::StatusOr<TestCase> LoadTestCase(const Path& file, const KnownList& known_list,
                                      const KnownList& output_list, int repeat_count) {
  ASSIGN_OR_RETURN(const ScenarioFile scenario_file, ReadScenarioFile(file));
  TestCase test_case = {
      .name = file.lexically_normal(),
      .job = {scenario_file.text, std::max(repeat_count, scenario_file.round_count)}};
  ASSIGN_OR_RETURN(const std::optional<StoredFinding> finding, ReadFindingForScenario(file));
  std::optional<TitledFailure> titled_failure;
  if (finding) {
    const FindingRecord& record = finding->record;
    test_case.job.round_count =
        std::max(test_case.job.round_count, record.reproduction.round_count);
    test_case.stored_severity = {
        MakeFailurePattern(GetFindingIdentity(record.title, record.failure)),
        GetSeverity(*finding)};
    titled_failure = GetTitledFailure(record.title, record.failure);
  }
  test_case.expectations =
      known_list.FindExpectations(test_case.name, scenario_file.scenario, titled_failure);
  test_case.may_be_skipped = !known_list.forbids_other_skips ||
                             test_case.expectations.HasOutcome(ExpectedOutcome::kExpectedSkip);
  test_case.output_list_expectations =
      output_list.FindExpectations(test_case.name, scenario_file.scenario, titled_failure);
  return test_case;
}

// Returns true if `expectations` excuse `failure`. Updates `result` in either case.
bool ApplyKnownEntries(const ScenarioExpectations& expectations, const FailureIdentity& failure,
                       TestResult& result) {
  const ScenarioExpectations::Expectation* expectation = expectations.FindExpectation(failure);
  if (expectation == nullptr) {
    for (const ScenarioExpectations::Expectation& other_expectation : expectations.expectations) {
      for (const FailurePattern& pattern : other_expectation.failures) {
        absl::StrAppend(&result.message, "The --known list expects a different failure: ",
                        PrintFailurePattern(pattern), "\n");
      }
    }
    return false;
  }
  result.status = expectation->outcome == ExpectedOutcome::kFlake ? TestStatus::kKnownFlake
                                                                  : TestStatus::kExpectedFail;
  if (expectation->failures.empty() &&
      (failure.kind == FailureKind::kCrash || failure.kind == FailureKind::kHang)) {
    PrintWarning(std::format(
        "{}: a {} is excused by a --known entry that accepts any failure; add the line `{} {}` to "
        "the entry, or update the list with --write-known",
        result.name, GetEnumName(failure.kind), kExpectKeyword,
        PrintFailurePattern(MakeFailurePattern(failure))));
  }
  return true;
}

TestStatus GetTestStatus(const Verdict& verdict) {
  switch (verdict.outcome) {
    case Outcome::kPass:
      return verdict.warnings.empty() ? TestStatus::kPass : TestStatus::kWarn;
    case Outcome::kSkip:
      return TestStatus::kSkip;
    case Outcome::kInconclusive:
    case Outcome::kRejected:
      return TestStatus::kMissing;
    case Outcome::kFail:
      break;
  }
  return verdict.failure.kind == FailureKind::kCrash  ? TestStatus::kCrash
         : verdict.failure.kind == FailureKind::kHang ? TestStatus::kTimeout
                                                      : TestStatus::kFail;
}

// Runs test cases on one worker.
class TestCaseRunner {
 public:
  TestCaseRunner(const WorkerConfig& worker_config,
                 const std::optional<WorkerConfig>& baseline_config, Severity min_failing_severity)
      : runner_(worker_config), min_failing_severity_(min_failing_severity) {
    if (baseline_config) baseline_runner_.emplace(*baseline_config);
  }

  // On error, `result` contains the partial result.
  absl::Status RunTestCase(const TestCase& test_case, TestResult& result) {
    const ScenarioExpectations& expectations = test_case.expectations;
    if (expectations.HasOutcome(ExpectedOutcome::kSkip)) {
      result = {test_case.name, TestStatus::kSkip, "matches a `skip` entry in the --known list"};
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(const Verdict verdict,
                     runner_.CheckScenario(test_case.job, Replayer::ProcessPolicy::kAny));
    result = {.name = test_case.name,
              .status = GetTestStatus(verdict),
              .message = verdict.reason + absl::StrJoin(verdict.warnings, "\n"),
              .outcome = verdict.outcome};
    switch (verdict.outcome) {
      case Outcome::kRejected:
        return absl::AbortedError(
            PrefixErrorWithPath(test_case.name, absl::AbortedError(verdict.reason)).message());
      case Outcome::kFail: {
        result.message =
            absl::StrCat(GetEnumName(verdict.failure.kind), "\n", DescribeFailure(verdict.failure));
        result.failure = GetFailureIdentity(verdict.failure);
        const bool is_known = ApplyKnownEntries(expectations, result.failure, result);
        // Restarts the worker, so that state corrupted by this scenario cannot fail the next one.
        runner_.StopWorker();
        if (IsFatalToWorker(verdict)) RETURN_IF_ERROR(runner_.ProbeDevice());
        if (is_known) return absl::OkStatus();
        RETURN_IF_ERROR(CompareWithBaseline(test_case, result));
        return ApplySeverityThreshold(test_case, verdict.failure, result);
      }
      case Outcome::kPass:
        // A list may predate the rule that makes the failure a warning.
        if (!verdict.failure.is_warning && expectations.HasOutcome(ExpectedOutcome::kFail) &&
            !expectations.HasOutcome(ExpectedOutcome::kFlake)) {
          result.status = TestStatus::kUnexpectedPass;
          result.message =
              "the scenario passed, but matches a `fail` entry in the --known list; remove the "
              "entry";
        }
        return absl::OkStatus();
      default:
        if (expectations.HasOutcome(ExpectedOutcome::kExpectedSkip))
          result.status = TestStatus::kSkip;
        if (!test_case.may_be_skipped) {
          result.status = TestStatus::kFail;
          result.message +=
              "\nNew skip: the scenario has no `expected-skip` entry in the --known list.";
        }
        return CompareWithBaseline(test_case, result);
    }
  }

 private:
  absl::StatusOr<Severity> DetermineSeverity(const TestCase& test_case, const Failure& failure) {
    if (test_case.stored_severity &&
        IsSameFailure(test_case.stored_severity->first, GetFailureIdentity(failure)))
      return test_case.stored_severity->second;
    ASSIGN_OR_RETURN(Scenario scenario, ParseScenario(test_case.job.scenario_text));
    return MeasureSeverity(failure, std::move(scenario), [&](const Scenario& candidate) {
      absl::StatusOr<Verdict> verdict = runner_.CheckScenario(
          {PrintScenario(candidate), test_case.job.round_count}, Replayer::ProcessPolicy::kAny);
      runner_.StopWorker();
      return verdict;
    });
  }

  absl::Status ApplySeverityThreshold(const TestCase& test_case, const Failure& failure,
                                      TestResult& result) {
    if (min_failing_severity_ == Severity::kLow || !IsUnexpected(result.status))
      return absl::OkStatus();
    ASSIGN_OR_RETURN(const Severity severity, DetermineSeverity(test_case, failure));
    if (severity < min_failing_severity_) {
      result.status = TestStatus::kWarn;
      result.message += std::format("\nThe severity is {}, which --fail-on {} ignores.", severity,
                                    min_failing_severity_);
    } else if (severity > EstimateSeverity(failure)) {
      result.message +=
          "\nThe scenario does not pass without its invalid calls and failing queries either.";
    }
    return absl::OkStatus();
  }

  absl::Status CompareWithBaseline(const TestCase& test_case, TestResult& result) {
    if (!baseline_runner_) return absl::OkStatus();
    ASSIGN_OR_RETURN(
        const Verdict baseline_verdict,
        baseline_runner_->CheckScenario(test_case.job, Replayer::ProcessPolicy::kFresh));
    if (result.outcome == Outcome::kFail && baseline_verdict.outcome == Outcome::kFail) {
      const FailurePattern baseline_failure =
          MakeFailurePattern(GetFailureIdentity(baseline_verdict.failure));
      if (IsSameFailure(baseline_failure, result.failure)) {
        result.status = TestStatus::kExpectedFail;
        result.message += "The scenario also fails on the baseline.";
      } else {
        absl::StrAppend(&result.message, "Regression: the baseline has a different failure: ",
                        PrintFailurePattern(baseline_failure), ".");
      }
    } else if (result.outcome == Outcome::kFail) {
      absl::StrAppend(&result.message, "Regression: the outcome on the baseline is ",
                      GetEnumName(baseline_verdict.outcome), ".");
    } else if (baseline_verdict.outcome == Outcome::kPass) {
      result.status = TestStatus::kFail;
      result.message +=
          "\nRegression: the scenario is skipped on this driver, but passes on the baseline.";
    }
    return absl::OkStatus();
  }

  ScenarioRunner runner_;
  const Severity min_failing_severity_;
  std::optional<ScenarioRunner> baseline_runner_;
};

void PrintTestResult(const TestResult& result) {
  const bool is_text_omitted = result.status == TestStatus::kExpectedFail || result.message.empty();
  PrintLine(absl::StrFormat("%-5s %s%s", GetEnumName(result.status), result.name,
                            is_text_omitted ? "" : "\n" + IndentLines(result.message)));
}

// Elements of `test_cases` that are not executed keep the status `Missing`.
absl::Status RunTestCases(const std::vector<TestCase>& test_cases,
                          const WorkerConfig& worker_config,
                          const std::optional<WorkerConfig>& baseline_config, int job_count,
                          Severity min_failing_severity, std::vector<TestResult>& results) {
  std::mutex mutex;
  size_t next_index = 0;
  absl::Status status;
  const auto run_worker_loop = [&] {
    TestCaseRunner test_runner(worker_config, baseline_config, min_failing_severity);
    for (std::unique_lock lock(mutex); next_index < test_cases.size() && status.ok();) {
      const size_t i = next_index++;
      SetStatusLine(
          absl::StrCat(next_index, "/", test_cases.size(), " ", SanitizeText(test_cases[i].name)));
      lock.unlock();
      const absl::Time start_time = GetMonotonicTime();
      const absl::Status run_status = test_runner.RunTestCase(test_cases[i], results[i]);
      results[i].seconds = absl::ToDoubleSeconds(GetMonotonicTime() - start_time);
      if (absl::IsAborted(run_status)) results[i].message = std::string(run_status.message());
      if (!absl::IsCancelled(run_status)) PrintTestResult(results[i]);
      lock.lock();
      if (!absl::IsAborted(run_status)) status.Update(run_status);
    }
  };
  std::vector<std::jthread> threads;
  while (threads.size() < std::min<size_t>(job_count, test_cases.size()))
    threads.emplace_back(run_worker_loop);
  threads.clear();
  SetStatusLine("");
  return status;
}

absl::Status WriteKnownList(const Path& file, const std::string& initial_text,
                            const std::vector<TestCase>& test_cases,
                            const std::vector<TestResult>& results, const DeviceIdentity& device) {
  std::vector<ScenarioOutcome> outcomes;
  for (size_t i = 0; i < results.size(); ++i) {
    const TestResult& result = results[i];
    if (!result.outcome || result.outcome == Outcome::kRejected) continue;
    outcomes.push_back({result.name,
                        result.outcome == Outcome::kInconclusive ? Outcome::kSkip : *result.outcome,
                        result.failure, test_cases[i].output_list_expectations});
  }
  ASSIGN_OR_RETURN(const std::string text,
                   RecordScenarioOutcomes(initial_text, FormatKnownListHeader({device}), outcomes));
  return WriteOutput(file, text);
}

absl::StatusOr<ExitStatus> SummarizeTestResults(const std::vector<TestResult>& results) {
  std::map<TestStatus, size_t> counts_by_status;
  for (const TestResult& result : results) ++counts_by_status[result.status];
  PrintLine(absl::StrJoin(counts_by_status, ", ", [](std::string* text, const auto& status_count) {
    absl::StrAppend(text, GetEnumName(status_count.first), ": ", status_count.second);
  }));
  if (counts_by_status.contains(TestStatus::kMissing)) {
    return absl::InvalidArgumentError(std::format("{} of {} produced no verdict (status Missing)",
                                                  counts_by_status[TestStatus::kMissing],
                                                  FormatCount(results.size(), "scenario")));
  }
  if (std::ranges::any_of(results, IsUnexpected, &TestResult::status))
    return ExitStatus::kNewFailure;
  if (counts_by_status[TestStatus::kSkip] == results.size()) {
    return absl::FailedPreconditionError(
        std::format("nothing was checked: {0} of {0} scenarios were skipped", results.size()));
  }
  return ExitStatus::kSuccess;
}

}  // namespace

absl::StatusOr<ExitStatus> ExecuteRunCommand(const CommandOptions& options) {
  ASSIGN_OR_RETURN(const KnownList known_list, LoadKnownList(options.known_list_path));
  std::string output_list_text;
  if (!options.known_list_output_path.empty()) {
    ASSIGN_OR_RETURN(output_list_text, ReadKnownListToUpdate(options.known_list_output_path,
                                                             options.known_list_path));
  }
  ASSIGN_OR_RETURN(const KnownList output_list, ParseKnownList(output_list_text));
  ASSIGN_OR_RETURN(const std::vector<Path> files, CollectScenarioFiles(options.input_paths));
  std::vector<TestCase> test_cases;
  std::vector<TestResult> results;
  for (size_t i = options.shard.shard_number - 1; i < files.size();
       i += options.shard.shard_count) {
    ASSIGN_OR_RETURN(test_cases.emplace_back(),
                     LoadTestCase(files[i], known_list, output_list, options.repeat_count));
    results.push_back(
        {test_cases.back().name, TestStatus::kMissing, "the scenario was not executed"});
  }
  if (test_cases.empty()) {
    return absl::InvalidArgumentError(std::format(
        "--shard={}/{} selects no scenario: the shard number exceeds the scenario count {}",
        options.shard.shard_number, options.shard.shard_count, files.size()));
  }
  ASSIGN_OR_RETURN(const WorkerConfig worker_config, SelectWorkerConfig(options.device_options));
  ASSIGN_OR_RETURN(const std::optional<WorkerConfig> baseline_config,
                   SelectBaselineConfig(options, worker_config));
  PrintLine("Running on " + DescribeDevice(worker_config.device->identity));
  absl::Status status =
      RunTestCases(test_cases, worker_config, baseline_config, GetJobCount(options, worker_config),
                   options.min_failing_severity, results);

  if (!options.junit_path.empty()) {
    status.Update(
        WriteOutput(options.junit_path,
                    FormatJUnitXml(results, DescribeDevice(worker_config.device->identity))));
  }
  if (!options.csv_path.empty())
    status.Update(WriteOutput(options.csv_path, FormatResultsCsv(results)));
  if (!options.known_list_output_path.empty() && status.ok()) {
    status = WriteKnownList(options.known_list_output_path, output_list_text, test_cases, results,
                            worker_config.device->identity);
  }
  absl::StatusOr<ExitStatus> exit_status = SummarizeTestResults(results);
  return status.ok() ? exit_status : status;
}

}  // namespace clobber
