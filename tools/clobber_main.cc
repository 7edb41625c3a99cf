// The command line. Defines every option and its help text.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/console.h"
#include "campaign/worker/serve.h"
#include "tools/commands/commands.h"
#include "tools/commands/option_values.h"

namespace clobber {
namespace {

using CommandHandler = absl::StatusOr<ExitStatus> (*)(const CommandOptions&);

// Adds options to one subcommand.
class SubcommandBuilder {
 public:
  SubcommandBuilder(CLI::App& app, CommandOptions& options) : app_(app), options_(options) {}

  // Calls `consume_value` for each argument of option `name`. An error status rejects the argument.
  template <class ValueConsumer>
  CLI::Option* AddOption(const std::string& name, const char* type_name,
                         const std::string& help_text, ValueConsumer consume_value) {
    const auto consume_values = [name, consume_value](const CLI::results_t& values) {
      for (const std::string& value : values) {
        if (const absl::Status status = consume_value(value); !status.ok()) {
          throw CLI::ValidationError(absl::StrCat(name, ": '", value, "' ", status.message()));
        }
      }
      return true;
    };
    return app_.add_option(name, consume_values, help_text)->type_name(type_name);
  }
  template <class T, class ValueParser>
  CLI::Option* AddValueOption(const std::string& name, const char* type_name,
                              const std::string& help_text, T& destination,
                              ValueParser parse_value) {
    return AddOption(name, type_name, help_text,
                     [&destination, parse_value](const std::string& text) {
                       const auto value = parse_value(text);
                       if (value.ok()) destination = *value;
                       return value.status();
                     });
  }
  template <class T>
  CLI::Option* AddTextOption(const std::string& name, const char* type_name,
                             const std::string& help_text, T& destination) {
    return AddValueOption(name, type_name, help_text, destination, ParseNonEmptyString);
  }
  template <class T, class ValueParser>
  CLI::Option* AddListOption(const char* name, const std::string& help_text,
                             std::vector<T>& destination, ValueParser parse_value) {
    return AddOption(name, "", help_text,
                     [&destination, parse_value](const std::string& text) {
                       const auto value = parse_value(text);
                       if (value.ok()) destination.emplace_back(*value);
                       return value.status();
                     })
        ->expected(1, -1)
        ->allow_extra_args();
  }
  template <NamedEnum Enum>
  void AddEnumListOption(const char* name, std::vector<Enum>& destination) {
    AddListOption(name, "Any of " + absl::StrJoin(GetEnumNames(Enum{}), ", ") + " (default: all)",
                  destination, ParseEnumOption<Enum>);
  }
  void AddFlag(const char* name, const char* help_text, bool& destination) {
    app_.add_flag(name, destination, help_text);
  }

  CLI::Option* AddInputList(const char* name, const char* help_text) {
    return AddListOption(name, help_text, options_.input_paths, ParseNonEmptyString)->required();
  }
  void AddInputFile(const char* help_text) {
    AddListOption("FILE", help_text, options_.input_paths, ParseNonEmptyString)
        ->required()
        ->expected(1)
        ->allow_extra_args(false);
  }
  CLI::Option* AddOutputOption(const char* type_name, const char* help_text) {
    return AddTextOption("-o,--out", type_name, help_text, options_.output_path);
  }
  void AddTimeOption(const char* default_time) {
    AddValueOption("--time", "TIME",
                   absl::StrCat("Wall time for the whole command (default: ", default_time, ")"),
                   options_.time_limit, ParseTimeOption);
    app_.preparse_callback([&time = options_.time_limit, default_time](size_t) {
      time = *ParseTimeOption(default_time);
    });
  }
  void AddJobsOption() {
    AddValueOption("-j,--jobs", "N",
                   "Number of parallel workers (default: one per core, or 1 on a GPU)",
                   options_.job_count, ParseWorkerCount);
  }
  void AddDeviceOptions() {
    DeviceOptions& device_options = options_.device_options;
    AddTextOption("--driver", "DRIVER",
                  "An .icd file, a driver library, or a substring of a platform name",
                  device_options.driver_selector)
        ->envname("CLOBBER_DRIVER");
    AddTextOption("--device", "DEVICE",
                  "A device index or a substring of a device name (default: the first CPU)",
                  device_options.device_selector);
    AddValueOption("--hang-time", "TIME",
                   "Timeout after which an OpenCL call is reported as a hang (default: 20s)",
                   device_options.hang_timeout, ParseTimeOption);
    AddFlag("-v,--verbose", "Show the output of the driver and libFuzzer",
            device_options.is_verbose);
  }
  void AddThresholdOption() {
    AddValueOption("--threshold", "PERCENT",
                   "Smallest change in time that counts as slower or faster (default: 15%)",
                   options_.threshold_percent, ParsePercentage);
  }
  void AddKnownListOption() {
    AddTextOption("--known", "FILE", "List of expected failures, flakes and skips",
                  options_.known_list_path);
  }
  void AddFailOnOption() {
    AddValueOption("--fail-on", "SEVERITY",
                   "Lowest severity that gives exit status 1: low, medium or high (default: low)",
                   options_.min_failing_severity, ParseEnumOption<Severity>);
  }
  void AddGateOptions() {
    AddTextOption("--junit", "FILE", "Write the results as JUnit XML", options_.junit_path);
    AddFailOnOption();
    AddKnownListOption();
    AddTextOption("--baseline", "DRIVER",
                  "Baseline driver; failures that also occur on it are not new",
                  options_.baseline_driver);
  }
  // Accepts comma-separated names, and may be repeated.
  void AddFeatureListOption(const char* name, const char* help_text,
                            std::vector<std::string>& destination) {
    AddOption(name, "FEATURE,...", help_text, [&destination](const std::string& text) {
      const std::vector<std::string> names = absl::StrSplit(text, ',', absl::SkipWhitespace());
      destination.insert(destination.end(), names.begin(), names.end());
      return names.empty() ? absl::InvalidArgumentError("is empty; expected feature names")
                           : absl::OkStatus();
    })->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
  void AddFeatureOptions() {
    AddFeatureListOption("--focus",
                         "Make each scenario use one of these features (see `clobber features`)",
                         options_.device_options.focused_features);
    AddFeatureListOption("--exclude", "Never send these features to the driver",
                         options_.device_options.excluded_features);
  }
  void AddCampaignOptions(const char* default_time) {
    AddTimeOption(default_time);
    AddValueOption("--seed", "N", "Seed of the random number generator (default: random)",
                   options_.seed, ParseSeed);
    AddOutputOption("DIR", "Output directory; an existing one is resumed (default: clobber-out)");
    AddValueOption("--memory", "SIZE",
                   "Memory budget per scenario (default: 256M, or a quarter of GPU memory)",
                   options_.memory_budget, ParseByteSize);
    AddFeatureOptions();
    AddDeviceOptions();
    AddGateOptions();
  }

 private:
  CLI::App& app_;
  CommandOptions& options_;
};

void DefineSubcommands(CLI::App& app, CommandOptions& options, CommandHandler& selected_handler) {
  const auto add_subcommand = [&](const char* name, const char* help_text, CommandHandler handler) {
    CLI::App* command = app.add_subcommand(name, help_text);
    command->callback([&selected_handler, handler] { selected_handler = handler; });
    return SubcommandBuilder(*command, options);
  };

  SubcommandBuilder devices_command =
      add_subcommand("devices", "List drivers and their devices", ExecuteDevicesCommand);
  devices_command.AddFlag("--json", "Print the devices as a JSON array", options.use_json);
  devices_command.AddDeviceOptions();

  SubcommandBuilder features_command = add_subcommand(
      "features", "List the names for --focus and --exclude", ExecuteFeaturesCommand);
  features_command.AddFlag("--json", "Print the features as a JSON array", options.use_json);

  SubcommandBuilder generate_command = add_subcommand(
      "generate", "Write a reproducible suite of scenarios for `run`", ExecuteGenerateCommand);
  generate_command.AddEnumListOption("TARGET", options.targets);
  generate_command
      .AddValueOption("--seed", "N", "Seed of the random number generator", options.seed, ParseSeed)
      ->required();
  generate_command
      .AddValueOption("--count", "N", "Number of scenarios", options.scenario_count,
                      ParseScenarioCount)
      ->required();
  generate_command.AddOutputOption("DIR", "Output directory; must be new or empty")->required();
  generate_command.AddFeatureOptions();
  generate_command.AddDeviceOptions();

  SubcommandBuilder run_command =
      add_subcommand("run", "Check scenarios on a driver", ExecuteRunCommand);
  run_command.AddInputList("FILE|DIR", "Scenario files, or directories to search recursively");
  run_command.AddTextOption("--csv", "FILE",
                            "Write the results in the format of deqp-runner's results.csv",
                            options.csv_path);
  run_command.AddTextOption("--write-known", "FILE", "Write the failures as a list for --known",
                            options.known_list_output_path);
  run_command.AddValueOption("--shard", "I/N", "Run every Nth scenario, starting with the Ith",
                             options.shard, ParseShard);
  run_command.AddValueOption("--repeat", "N",
                             "Run each scenario up to N times, to detect flaky failures",
                             options.repeat_count, ParseRoundCount);
  run_command.AddJobsOption();
  run_command.AddDeviceOptions();
  run_command.AddGateOptions();

  SubcommandBuilder fuzz_command =
      add_subcommand("fuzz", "Search for bugs with generated scenarios", ExecuteFuzzCommand);
  fuzz_command.AddEnumListOption("TARGET", options.targets);
  fuzz_command.AddJobsOption();
  fuzz_command.AddTextOption(
      "--corpus", "DIR",
      "Initial corpus, with one subdirectory per target (default: the bundled corpus)",
      options.corpus_directory);
  fuzz_command.AddCampaignOptions("10m");

  SubcommandBuilder stress_command = add_subcommand(
      "stress", "Search for races, hangs and leaks under load", ExecuteStressCommand);
  stress_command.AddEnumListOption("PROFILE", options.profiles);
  stress_command.AddValueOption(
      "--threads", "N", "Number of host threads (default: one per core, clamped to [4, 16])",
      options.thread_count, ParseWorkerCount);
  stress_command.AddCampaignOptions("8h");

  SubcommandBuilder reduce_command =
      add_subcommand("reduce", "Minimize a failing scenario and print it", ExecuteReduceCommand);
  reduce_command.AddInputFile("A scenario file or a libFuzzer artifact");
  reduce_command.AddOutputOption("FILE", "Output file (default: standard output)");
  reduce_command.AddTimeOption("10m");
  reduce_command.AddDeviceOptions();
  reduce_command.AddKnownListOption();

  SubcommandBuilder export_command =
      add_subcommand("export", "Print a scenario as a C program", ExecuteExportCommand);
  export_command.AddInputFile("A scenario file or a libFuzzer artifact");
  export_command.AddOutputOption("FILE", "Output file (default: standard output)");
  export_command.AddDeviceOptions();

  SubcommandBuilder known_command = add_subcommand(
      "known", "Print the findings of runs as a list for --known", ExecuteKnownCommand);
  known_command.AddInputList("DIR", "Output directories of runs");
  known_command.AddOutputOption("FILE", "Output file (default: standard output)");
  known_command.AddTextOption("--known", "FILE", "Existing list to extend",
                              options.known_list_path);

  SubcommandBuilder recheck_command =
      add_subcommand("recheck", "Check whether findings are fixed", ExecuteRecheckCommand);
  recheck_command.AddInputList("DIR",
                               "Output directories of runs, or directories of individual findings");
  recheck_command.AddFlag("--bisect", "Use the exit statuses of `git bisect run`",
                          options.use_bisect_statuses);
  recheck_command.AddTimeOption("10m");
  recheck_command.AddDeviceOptions();

  SubcommandBuilder bench_command =
      add_subcommand("bench", "Benchmark a driver", ExecuteBenchCommand);
  bench_command.AddInputList("FILE|DIR", "Scenarios to time (default: the built-in benchmarks)")
      ->required(false);
  bench_command.AddOutputOption(
      "FILE", "Output file, in Google Benchmark's JSON format (required without --list)");
  bench_command.AddFlag("--list", "Print the names of the selected benchmarks, and run none",
                        options.should_list_benchmarks);
  bench_command.AddTextOption("--label", "TEXT",
                              "Name of the result in comparisons and histories, such as a commit",
                              options.label);
  bench_command.AddTextOption(
      "--filter", "REGEX", "Run only the benchmarks whose names match REGEX", options.filter_regex);
  bench_command.AddValueOption("--processes", "N",
                               "Number of fresh processes that sample each benchmark (default: 15)",
                               options.process_count, ParseWorkerCount);
  bench_command.AddTextOption("--baseline", "DRIVER",
                              "Baseline driver to compare with, sampled alternately",
                              options.baseline_driver);
  bench_command.AddFlag("--bisect", "Use the exit statuses of `git bisect run`",
                        options.use_bisect_statuses);
  bench_command.AddThresholdOption();
  bench_command.AddDeviceOptions();

  SubcommandBuilder compare_command =
      add_subcommand("compare", "Compare two benchmark results", ExecuteCompareCommand);
  compare_command.AddInputList("FILE", "The old and the new result file of `clobber bench`")
      ->expected(2);
  compare_command.AddThresholdOption();
  compare_command.AddTextOption("--filter", "REGEX",
                                "Compare only the benchmarks whose names match REGEX",
                                options.filter_regex);
  compare_command.AddFlag("--json", "Print the comparison as JSON", options.use_json);
  compare_command.AddFlag("--markdown", "Print the comparison as a Markdown table",
                          options.use_markdown);

  SubcommandBuilder report_command = add_subcommand(
      "report", "Write an HTML report of runs or of a benchmark history", ExecuteReportCommand);
  report_command.AddInputList(
      "DIR|FILE", "Output directories of runs, or benchmark result files or directories");
  report_command.AddTextOption("--github", "FILE",
                               "Also write the newest result for github-action-benchmark",
                               options.github_json_path);
  report_command.AddOutputOption("FILE",
                                 "Output file (default: report.html in the first input directory)");

  SubcommandBuilder merge_command =
      add_subcommand("merge", "Merge runs: deduplicate findings by title and minimize the corpus",
                     ExecuteMergeCommand);
  merge_command.AddInputList("DIR", "Output directories of runs");
  merge_command.AddOutputOption("DIR", "Output directory; must be new or empty")->required();
  merge_command.AddKnownListOption();
  merge_command.AddFailOnOption();
}

int ReportExitStatus(const absl::StatusOr<ExitStatus>& exit_status, const CommandOptions& options) {
  if (exit_status.ok()) return static_cast<int>(*exit_status);
  PrintWarning(absl::IsCancelled(exit_status.status()) && IsInterrupted()
                   ? "interrupted"
                   : exit_status.status().message());
  return static_cast<int>(options.use_bisect_statuses ? ExitStatus::kBisectAbort
                                                      : ExitStatus::kError);
}

int RunCommandLine(int argc, char** argv) {
  CommandOptions options;
  if (argc == 4 && argv[1] == std::string(kWorkerCommand)) {
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // so that a crash loses no line of the driver's
    return ReportExitStatus(
        ServeSupervisor(FileDescriptor(std::atoi(argv[2])), FileDescriptor(std::atoi(argv[3]))),
        options);
  }
  CLI::App app("clobber fuzzes and stresses OpenCL drivers against a reference model.", "clobber");
  app.footer(
      "Exit status: 0 no new failure; 1 a new finding, failure or slowdown; 2 the command could "
      "not be completed.");
  app.set_version_flag("--version", absl::StrCat("clobber ", GetClobberVersion()));
  app.require_subcommand(0, 1);
  CommandHandler handler = nullptr;
  DefineSubcommands(app, options, handler);
  try {
    app.parse(argc, argv);
    if (handler == nullptr)
      return ReportExitStatus(
          absl::InvalidArgumentError("missing subcommand; expected one of those listed below\n" +
                                     app.help()),
          options);
    InstallSupervisorSignalHandlers();
    return ReportExitStatus(handler(options), options);
  } catch (const CLI::Success& help_request) {
    return app.exit(help_request);
  } catch (const CLI::ParseError& error) {
    return ReportExitStatus(absl::InvalidArgumentError(absl::StrCat(error.what(), "; see --help")),
                            options);
  } catch (const std::exception& error) {
    return ReportExitStatus(absl::InternalError(error.what()), options);
  }
}

}  // namespace
}  // namespace clobber

int main(int argc, char** argv) { return clobber::RunCommandLine(argc, argv); }
