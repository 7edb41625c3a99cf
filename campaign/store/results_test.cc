#include "campaign/store/results.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "base/testing.h"
#include "campaign/store/output_directory.h"
#include "campaign/store/variants.h"

namespace clobber {
namespace {

StoredFinding MakeStoredFinding(const std::string& title, const std::string& scenario_text,
                                ReproductionStats reproduction = {1, 2, 2}) {
  return {.record = {.title = title, .hit_count = 3, .reproduction = reproduction},
          .scenario_text = scenario_text,
          .reproducer_source = "int"};
}

TEST(CampaignResults, KeepsSmallestReproducibleScenarioPerTitle) {
  CampaignResults results;
  AddFinding(MakeStoredFinding("a", "medium"), results);
  AddFinding(MakeStoredFinding("a", "the longest"), results);
  EXPECT_EQ(AddFinding(MakeStoredFinding("a", "tiny", {64, 5, 1}), results).scenario_text,
            "medium");
  EXPECT_EQ(AddFinding(MakeStoredFinding("a", "small"), results).scenario_text, "small");
  ASSERT_EQ(results.findings.size(), 1);
  EXPECT_EQ(results.findings[0].record.hit_count, 12);
}

TEST(CampaignResults, RoundTripsAndRejectsOtherFormatVersions) {
  const ScopedTestDirectory temporary_directory;
  const OutputDirectory output_directory =
      OutputDirectory::OpenLockedDirectory(temporary_directory.GetPath() / "out").value();
  EXPECT_FALSE(OutputDirectory::OpenLockedDirectory(output_directory.GetPath()).ok());
  CampaignResults results = {.findings = {MakeStoredFinding("crash: ../a++", "one"),
                                          MakeStoredFinding("crash: ../a--", "two")}};
  results.findings[0].record.failure = {.detail = "\xff",
                                        .image_diff = ImageDiff{.mismatch_mask = {0, 255}}};
  for (StoredFinding& finding : results.findings)
    ASSERT_TRUE(output_directory.SaveFailure(finding).ok());
  ASSERT_TRUE(output_directory.SaveSummary(results).ok());

  const CampaignResults loaded_results = ReadResults(output_directory.GetPath()).value();
  ASSERT_EQ(loaded_results.findings.size(), 2);
  EXPECT_EQ(loaded_results.findings[0].directory, output_directory.GetPath() / "findings/crash-a");
  EXPECT_EQ(loaded_results.findings[1].directory,
            output_directory.GetPath() / "findings/crash-a-2");
  EXPECT_THAT(loaded_results.findings[0].record.failure.image_diff->mismatch_mask,
              testing::ElementsAre(0, 255));

  ASSERT_TRUE(WriteFile(output_directory.GetPath() / kSummaryFile, R"({"format": 2})").ok());
  EXPECT_THAT(std::string(ReadResults(output_directory.GetPath()).status().message()),
              testing::HasSubstr("format=2 is not supported"));
}

}  // namespace
}  // namespace clobber
