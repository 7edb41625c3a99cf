#include "campaign/store/variants.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "base/testing.h"
#include "campaign/store/output_directory.h"

namespace clobber {
namespace {

using ::testing::ElementsAre;

StoredFinding MakeKeyedFinding(const std::string& title, std::vector<std::string> keys) {
  return {.record = {.title = title,
                     .hit_count = 2,
                     .reproduction = {1, 2, 2},
                     .signature = {std::move(keys)}},
          .scenario_text = "clobber 1\n# " + title + "\n",
          .reproducer_source = "int"};
}

std::vector<std::string> ListPartTitles(const StoredFinding& finding) {
  std::vector<std::string> titles;
  for (const StoredFinding* part : ListWithVariants(finding)) titles.push_back(part->record.title);
  return titles;
}

TEST(Variants, JoinsFindingsThatAnyKeyConnects) {
  CampaignResults results;
  MergeFinding(MakeKeyedFinding("a", {"1"}), results);
  MergeFinding(MakeKeyedFinding("b", {"2"}), results);
  MergeFinding(MakeKeyedFinding("c", {"2", "3"}), results);
  MergeFinding(MakeKeyedFinding("other", {"4"}), results);
  EXPECT_EQ(results.findings.size(), 3U);
  MergeFinding(MakeKeyedFinding("d", {"3", "1"}), results);
  MergeFinding(MakeKeyedFinding("c", {}), results);
  ASSERT_EQ(results.findings.size(), 2U);
  const StoredFinding& finding = results.findings[0];
  EXPECT_THAT(ListPartTitles(finding), ElementsAre("a", "d", "b", "c"));
  EXPECT_EQ(finding.record.hit_count, 10U);
  EXPECT_EQ(finding.variants[1].record.hit_count, 2U);
  EXPECT_EQ(finding.variants[2].record.hit_count, 4U);
  EXPECT_EQ(finding.record.variants[0].reason, "same 1");
}

TEST(Variants, AreSavedAndReadWithTheirScenarios) {
  const ScopedTestDirectory temporary_directory;
  const OutputDirectory output_directory =
      OutputDirectory::OpenLockedDirectory(temporary_directory.GetPath()).value();
  CampaignResults results;
  for (const char* title : {"crash: a", "crash: ../b+", "crash: ../b-"})
    ASSERT_TRUE(
        output_directory.SaveFailure(AddFinding(MakeKeyedFinding(title, {"k"}), results)).ok());
  ASSERT_TRUE(output_directory.SaveSummary(results).ok());

  const CampaignResults loaded_results = ReadResults(output_directory.GetPath()).value();
  ASSERT_EQ(loaded_results.findings.size(), 1U);
  const StoredFinding& finding = loaded_results.findings[0];
  EXPECT_THAT(ListPartTitles(finding), ElementsAre("crash: a", "crash: ../b+", "crash: ../b-"));
  EXPECT_THAT(finding.record.signature.keys, ElementsAre("k"));
  EXPECT_EQ(finding.record.variants[1].scenario_path, "variants/crash-b-2/scenario.clob");
  const Path scenario_file = finding.directory / finding.record.variants[1].scenario_path;
  EXPECT_EQ(ReadFindingForScenario(scenario_file).value()->scenario_text,
            "clobber 1\n# crash: ../b-\n");

  // A user may delete a variant, or a run may be killed before it updates finding.json.
  RemoveDirectoryTree(finding.variants[0].directory);
  EXPECT_THAT(ListPartTitles(ReadResults(output_directory.GetPath()).value().findings[0]),
              ElementsAre("crash: a", "crash: ../b-"));
}

}  // namespace
}  // namespace clobber
