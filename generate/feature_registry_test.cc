// Tests the feature registry against the features that the model emits.
#include "scenario/feature_registry.h"

#include <algorithm>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/files.h"
#include "generate/scenario_builder.h"
#include "generate/target.h"
#include "generate/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "scenario/text.h"

namespace clobber {
namespace {

std::string FormatIdentifier(Feature feature) {
  return absl::StrCat(feature.key.GetText(), feature.value.empty() ? "" : "=",
                      feature.value.GetText());
}

TEST(FeatureRegistry, ContainsEveryEmittedFeature) {
  const DeviceModel device = MakeTestDevice();
  std::set<std::string> registered_features, unregistered_features;
  for (const Target target : GetEnumValues<Target>()) {
    const auto generator = MakeGenerator(target);
    for (uint64_t seed = 0; seed < 25; ++seed) {
      Random random(seed);
      ScenarioBuilder builder(device, {});
      generator->ExtendScenario(builder, random);
      const absl::StatusOr<ExecutionPlan> plan = builder.FinishScenario();
      ASSERT_TRUE(plan.ok()) << plan.status();
      for (const FeatureSet& features : plan->features) {
        for (const Feature feature : features) {
          const FeatureSpec* spec = FindFeatureSpec(feature);
          const bool is_registered =
              spec && (feature.key != "fault"_name || spec->identifier == feature);
          (is_registered ? registered_features : unregistered_features)
              .insert(FormatIdentifier(feature));
        }
      }
    }
  }
  EXPECT_THAT(unregistered_features, testing::IsEmpty());
  EXPECT_GT(registered_features.size(), 500);
}

// Users' files store the identifiers, so lines may be added to the golden file but never changed.
TEST(FeatureRegistry, MatchesGoldenIdentifiers) {
  const absl::StatusOr<std::string> text = ReadFile("scenario/feature_identifiers.txt", 1 << 20);
  ASSERT_TRUE(text.ok()) << text.status();
  std::set<std::string> removed_identifiers = absl::StrSplit(*text, '\n', absl::SkipEmpty());
  std::string missing_lines;
  for (const FeatureSpec& spec : GetFeatureSpecs()) {
    const std::string identifier = FormatIdentifier(spec.identifier);
    if (removed_identifiers.erase(identifier) == 0)
      absl::StrAppend(&missing_lines, identifier, "\n");
  }
  EXPECT_THAT(removed_identifiers, testing::IsEmpty());
  EXPECT_TRUE(missing_lines.empty()) << "append to scenario/feature_identifiers.txt:\n"
                                     << missing_lines;
}

TEST(FeatureRegistry, PrefersTheEntryOfAValueToThatOfItsKey) {
  EXPECT_EQ(GetFeatureSpec({"backing"_name, "svm"_name}).capability, OptionalCapability::kSvm);
  EXPECT_EQ(GetFeatureSpec({"backing"_name, "use"_name}).capability, OptionalCapability::kNone);
  EXPECT_EQ(GetFeatureRole({"backing"_name, "copy"_name}), FeatureRole::kIncidental);
  EXPECT_EQ(GetFeatureRole({"row_pitch"_name, "64+"_name}), FeatureRole::kLayout);
  EXPECT_EQ(FindFeatureSpec({"from a later release"_name}), nullptr);
  EXPECT_EQ(GetFeatureRole({"from a later release"_name}), FeatureRole::kEssential);
}

TEST(FeatureRegistry, FaultIdentifierIsIndependentOfTheMessage) {
  const absl::StatusOr<ExecutionPlan> plan =
      MakePlan(*ParseScenario("clobber 1\nbuffer a size=4\nread a offset=4 size=4 invalid=fields"),
               DeviceModel::GetUnboundedModel());
  ASSERT_TRUE(plan.ok()) << plan.status();
  EXPECT_TRUE(plan->features[1].HasFeature({"fault"_name, "the range is outside the buffer"_name}));
}

}  // namespace
}  // namespace clobber
