// Checks that the files in tests/golden/ are read whole and written back unchanged.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>
#include <string>

#include "absl/strings/str_split.h"
#include "base/testing.h"
#include "bench/result_file.h"
#include "bench/timings.h"
#include "campaign/store/output_directory.h"
#include "campaign/store/results.h"
#include "scenario/scenario_file.h"
#include "scenario/text.h"
#include "triage/known.h"

namespace clobber {
namespace {

Path GetGoldenPath(const Path& relative_path) { return "tests/golden" / relative_path; }

std::string ReadWholeFile(const Path& file) { return ReadFile(file, size_t{1} << 20).value(); }

// Removes from `actual` the object keys that `golden` lacks, at every depth.
void RemoveAddedKeys(const nlohmann::ordered_json& golden, nlohmann::ordered_json& actual) {
  if (golden.is_array() && actual.is_array() && golden.size() == actual.size()) {
    for (size_t i = 0; i < golden.size(); ++i) RemoveAddedKeys(golden[i], actual[i]);
  } else if (golden.is_object() && actual.is_object()) {
    for (auto member = actual.begin(); member != actual.end();) {
      if (golden.contains(member.key())) {
        RemoveAddedKeys(golden[member.key()], *member);
        ++member;
      } else {
        member = actual.erase(member);
      }
    }
  }
}

// Returns the contents of `actual_file`, without the JSON keys that `golden_file` lacks.
std::string ReadFileWithoutAddedKeys(const Path& golden_file, const Path& actual_file) {
  if (golden_file.extension() != ".json") return ReadWholeFile(actual_file);
  auto actual = nlohmann::ordered_json::parse(ReadWholeFile(actual_file));
  RemoveAddedKeys(nlohmann::ordered_json::parse(ReadWholeFile(golden_file)), actual);
  return actual.dump(golden_file.filename() == kCoverageFile ? -1 : 2) + "\n";
}

TEST(GoldenFiles, ScenariosArePrintedUnchanged) {
  size_t file_count = 0;
  std::set<size_t> command_indices;
  for (const Path& file : std::filesystem::recursive_directory_iterator(GetGoldenPath(""))) {
    if (file.extension() != ".clob") continue;
    ++file_count;
    const ScenarioFile scenario_file = ReadScenarioFile(file).value();
    // The fuzzer appends a comment, which the printer omits.
    EXPECT_EQ(PrintScenario(scenario_file.scenario),
              scenario_file.text.substr(0, scenario_file.text.rfind("# target: ")))
        << file;
    for (const Statement& statement : scenario_file.scenario.statements)
      command_indices.insert(statement.command.index());
  }
  EXPECT_EQ(file_count, 13);
  EXPECT_EQ(command_indices.size(), 45) << "clobber 0.1.0 has 45 statement keywords";
}

TEST(GoldenFiles, OutputDirectoryIsWrittenBackUnchanged) {
  const Path golden_directory = GetGoldenPath("output");
  CampaignResults results = ReadResults(golden_directory).value();
  const ScopedTestDirectory temporary_directory;
  const OutputDirectory copy =
      OutputDirectory::OpenLockedDirectory(temporary_directory.GetPath()).value();
  const auto save_failures = [&copy](auto& stored_failures) {
    for (auto& stored_failure : stored_failures) {
      stored_failure.directory.clear();
      ASSERT_TRUE(copy.SaveFailure(stored_failure).ok());
    }
  };
  save_failures(results.findings);
  save_failures(results.pending_failures);
  ASSERT_TRUE(copy.SaveSummary(results).ok());

  size_t file_count = 0;
  for (const Path& file : std::filesystem::recursive_directory_iterator(golden_directory)) {
    if (IsDirectory(file) || file.parent_path().filename() == kCorpusDirectory) continue;
    ++file_count;
    EXPECT_EQ(
        ReadFileWithoutAddedKeys(file, copy.GetPath() / file.lexically_relative(golden_directory)),
        ReadWholeFile(file))
        << file;
  }
  EXPECT_EQ(file_count, 20);
}

TEST(GoldenFiles, KnownListIsPrintedUnchanged) {
  const std::string golden_text = ReadWholeFile(GetGoldenPath("known.txt"));
  std::string expected_text;
  for (const absl::string_view line : absl::StrSplit(golden_text, '\n', absl::SkipEmpty())) {
    if (line[0] != '#') expected_text += std::string(line) + "\n";
  }
  const KnownList list = ParseKnownList(golden_text).value();
  std::string printed_text;
  for (const KnownEntry& entry : list.entries) printed_text += PrintKnownEntry(entry);
  EXPECT_EQ(printed_text, expected_text);
}

TEST(GoldenFiles, BenchmarkResultIsReadWholeAndWrittenBack) {
  const std::string golden_text = ReadWholeFile(GetGoldenPath("bench.json"));
  const Timings timings = ParseTimings(golden_text).value();
  EXPECT_EQ(timings.GetContextValue("driver_version"), "3.1+debian");
  EXPECT_EQ(timings.benchmarks.size(), 5);
  for (const auto& [name, series] : timings.benchmarks) {
    EXPECT_EQ(series.nanoseconds.size(), 6) << name;
  }
  EXPECT_THAT(timings.benchmarks.at("machine/compute").nanoseconds, testing::Contains(26380.378));

  std::vector<BenchmarkRecord> records;
  for (const auto& [name, series] : timings.benchmarks) {
    BenchmarkRecord& record = records.emplace_back(BenchmarkRecord{.name = name});
    for (const double nanoseconds : series.nanoseconds) {
      record.samples.push_back({.seconds = nanoseconds * 1e-9});
    }
  }
  const Timings written_timings =
      ParseTimings(SerializeResultFile(records, timings.context)).value();
  EXPECT_EQ(written_timings.context, timings.context);
  for (const auto& [name, series] : timings.benchmarks) {
    EXPECT_THAT(written_timings.benchmarks.at(name).nanoseconds,
                testing::Pointwise(testing::DoubleEq(), series.nanoseconds));
  }
}

}  // namespace
}  // namespace clobber
