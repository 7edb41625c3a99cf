#include "fuzzers/standalone.h"

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "fuzzers/abort.h"
#include "fuzzers/find_device.h"
#include "fuzzers/fuzzer.h"
#include "fuzzers/standalone_environment.h"
#include "fuzzers/testability.h"
#include "generate/device_support.h"
#include "scenario/text.h"
#include "triage/known.h"
#include "triage/triage.h"
#include "triage/warning.h"

namespace clobber {
namespace {

// ClusterFuzz's timeout is 25 seconds per input.
constexpr absl::Duration kTriageTimeout = absl::Seconds(12);

template <class T>
T GetValueOrExit(absl::StatusOr<T> result) {
  if (result.ok()) return *std::move(result);
  std::cerr << "clobber: " << result.status().message() << "\n";
  std::_Exit(2);
}

// Every failure aborts with the same stack trace. libFuzzer deduplicates by the first DEDUP_TOKEN.
// ClusterFuzz deduplicates by the first 80 characters of the failed check's message, and compares
// them exactly if they contain FuzzerHash=. ClusterFuzz masks numbers, except those followed by a
// letter.
[[noreturn]] void AbortWithFailure(const std::string& title, const Scenario& scenario,
                                   const Failure& failure) {
  std::cerr << "DEDUP_TOKEN: " << title << "\n\n"
            << PrintScenario(scenario) << "\n"
            << DescribeFailure(failure) << "\n"
            << absl::StrCat("[FATAL:clobber(0)] Check failed: FuzzerHash=",
                            absl::Hex(Name(title).GetFingerprint(), absl::kZeroPad8), "h ", title,
                            "\n");
  std::abort();
}

// Replays scenarios in the current process, because a standalone binary has no workers.
class InProcessReplayer : public Replayer {
 public:
  explicit InProcessReplayer(Checker& checker) : checker_(checker) {}

  Verdict ReplayScenario(const Scenario& scenario, ProcessPolicy, int round_count) override {
    Verdict verdict;
    while (round_count-- > 0 && verdict.outcome == Outcome::kPass && !IsStopRequested())
      verdict = checker_.CheckScenario(scenario);
    return verdict;
  }
  bool IsStopRequested() override { return absl::Now() > deadline_; }

 private:
  Checker& checker_;
  absl::Time deadline_ = absl::Now() + kTriageTimeout;
};

// A crash or a stray write would end this process, so no listed trigger may run, even in triage.
std::vector<KnownBug> MakeForbiddenBugs(const KnownList& known_list) {
  std::vector<KnownBug> known_bugs = MakeKnownBugs(known_list);
  for (KnownBug& bug : known_bugs) {
    if (bug.entry.expected_outcome != ExpectedOutcome::kExpectedSkip)
      bug.entry.expected_outcome = ExpectedOutcome::kSkip;
  }
  return known_bugs;
}

class StandaloneHost : public CampaignHost {
 public:
  explicit StandaloneHost(const StandaloneEnvironment& environment)
      : known_list_(GetValueOrExit(LoadKnownList(environment.known_list_path))),
        known_bugs_(MakeForbiddenBugs(known_list_)),
        known_predicates_(known_list_.GetPredicates()),
        checker_(GetValueOrExit(Checker::CreateChecker(
            GetValueOrExit(FindDevice(environment.driver, environment.device)), progress_))) {}

  Checker& GetChecker() { return checker_; }

  absl::Span<const Predicate> GetKnownBugPredicates() override { return known_predicates_; }
  void ReportScenarioVerdict(absl::string_view text, const Verdict& verdict) override {
    if (verdict.outcome == Outcome::kFail) ReportFailure({*ParseScenario(text), verdict.failure});
    if (verdict.failure.is_warning && warning_symptoms_.insert(verdict.failure.symptom).second)
      std::cerr << "clobber: " << MakeWarningTitle(verdict.failure) << "\n"
                << DescribeFailure(verdict.failure);
  }
  void ReportAvoidedStatement(size_t) override {}
  void ReportRejectedScenario() override {}
  void ReportScenarioStart(absl::string_view, absl::string_view) override {}
  void ReportNewKernel(uint64_t) override {}
  void ReportNewFeature(Name, Feature) override {}
  void ReportMeasurement(absl::string_view, double) override {}

 private:
  // Returns only if the failure is known, or is a warning.
  void ReportFailure(const UntriagedFailure& untriaged_failure) {
    InProcessReplayer replayer(checker_);
    TriageResult triage_result =
        TriageFailure(untriaged_failure, checker_.GetDevice().model, known_bugs_, replayer);
    auto* finding = std::get_if<Finding>(&triage_result);
    if (std::holds_alternative<KnownBugMatch>(triage_result)) return;
    if (finding) DowngradeSpirvStructFinding(*finding);
    if (finding && finding->failure.is_warning)
      return known_predicates_.push_back(finding->predicate);
    if (finding && finding->variant_of) {
      known_predicates_.push_back(finding->predicate);
      known_bugs_[finding->variant_of->bug_index].entry.predicates.push_back(finding->predicate);
      return;
    }
    if (finding) AbortWithFailure(finding->title, finding->scenario, finding->failure);
    const auto* timed_out_triage = std::get_if<TriageTimedOut>(&triage_result);
    const auto& [scenario, failure, history] =
        timed_out_triage ? timed_out_triage->untriaged_failure : untriaged_failure;
    AbortWithFailure(
        absl::StrCat(GetEnumName(failure.kind),
                     timed_out_triage ? ", not reduced: " : ", seen once: ",
                     failure.symptom.empty() ? std::string(failure.blamed_command.keyword.GetText())
                                             : failure.symptom),
        scenario, failure);
  }

  KnownList known_list_;
  std::vector<KnownBug> known_bugs_;
  std::vector<Predicate> known_predicates_;
  std::set<std::string> warning_symptoms_;
  ExecutionProgress progress_;
  Checker checker_;
};

Fuzzer* standalone_fuzzer = nullptr;

}  // namespace

void StartStandaloneFuzzer(Target target, int* argc, char*** argv) {
  static auto& arguments = *new std::vector<char*>(*argv, *argv + *argc + 1);
  CampaignOptions options{.seed = std::random_device()()};
  bool is_minimizing = false;
  for (int i = 1; i < *argc; ++i) {
    absl::string_view flag = arguments[i];
    is_minimizing |= absl::StartsWith(flag, "-minimize_crash");
    uint64_t seed = 0;
    if (absl::ConsumePrefix(&flag, "-seed=") && absl::SimpleAtoi(flag, &seed) && seed != 0)
      options.seed = seed;
  }
  // libFuzzer uses the last occurrence of a flag, so the defaults precede the user's flags.
  // Minimization requires -max_len=0.
  static auto& default_flags = *new std::vector<std::string>{
      "-mutate_depth=1", absl::StrCat("-max_len=", is_minimizing ? 0 : kMaxInputBytes)};
  for (std::string& flag : default_flags) arguments.insert(arguments.begin() + 1, flag.data());
  *argv = arguments.data();
  *argc = static_cast<int>(arguments.size()) - 1;

  // libFuzzer saves a crashing input only for signals that have no handler yet, so restore the
  // handlers that loading the driver replaces.
  std::map<int, struct sigaction> saved_handlers;
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGINT, SIGTERM})
    sigaction(signal, nullptr, &saved_handlers[signal]);
  static auto& host = *new StandaloneHost(GetValueOrExit(SetUpStandaloneEnvironment()));
  for (const auto& [signal, handler] : saved_handlers) sigaction(signal, &handler, nullptr);
  const Capabilities& capabilities = host.GetChecker().GetDevice().model.capabilities;
  if (const absl::Status status = CheckDeviceSupport(target, capabilities); !status.ok()) {
    std::cerr << absl::StrCat("clobber: cannot run target `", GetEnumName(target),
                              "`: ", status.message(), "\n");
    std::_Exit(2);
  }
  for (const std::string& line : DescribeUntestableFeatures(capabilities))
    std::cerr << line << "\n";
  options.use_short_launches = host.GetChecker().GetDevice().identity.type != "cpu";
  standalone_fuzzer = new Fuzzer({target}, "", options, host.GetChecker(), host);
}

int TestStandaloneInput(const uint8_t* data, size_t size) {
  static std::once_flag once_flag;
  std::call_once(once_flag, SaveAbortHandler);
  return standalone_fuzzer->TestInputBytes(data, size);
}

}  // namespace clobber
