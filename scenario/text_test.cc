#include "scenario/text.h"

#include <random>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace clobber {
namespace {

// In the printer's canonical format.
constexpr absl::string_view kSampleScenario = R"(clobber 1
program p standard=CL1.2 unoptimized {
  kernel void f(global int* p, int v) {
    *p = v;
  }
}
kernel k p.f
queue q out_of_order
buffer a size=64 backing=use data=edges(float, 7)
sub_buffer s a size=4 access=read_only
image i type=2d_array order=sRGBA channel=UNORM_INT8 size=2,3,4 data=between(half, 1, -0.5, 2)
user_event u
launch k(a, int(-3)) global=4,2 local=2,1 offset=0,9 queue=q wait=u event=e
set k(1=random(5), 0=null, local(16))
fill a pattern_size=8 data=float(nan, -inf, 1e-45, 0x7fc00001) invalid=null_pointer
thread own_context
  repeat 3
    marker event=m form=legacy
  end
join
stop
)";

TEST(ScenarioText, RoundTripsCanonicalText) {
  const absl::StatusOr<Scenario> scenario = ParseScenario(kSampleScenario);
  ASSERT_TRUE(scenario.ok()) << scenario.status();
  EXPECT_EQ(PrintScenario(*scenario), kSampleScenario);
}

TEST(ScenarioText, AcceptsEncodingWhitespaceAndCaseVariants) {
  for (const std::string& text : {
           absl::StrCat("\xef\xbb\xbf", kSampleScenario),
           absl::StrReplaceAll(kSampleScenario, {{"\n", "\r\n"}}),
           absl::StrReplaceAll(kSampleScenario, {{"\n", " \t\n\n  "}, {"=", " = "}, {",", " , "}}),
           absl::StrReplaceAll(kSampleScenario,
                               {{"launch", "LAUNCH"}, {"size=", "Size="}, {"sRGBA", "srgba"}}),
           absl::StrCat("# A comment.\n", kSampleScenario.substr(0, kSampleScenario.size() - 1),
                        " # Another."),
       }) {
    EXPECT_EQ(ParseScenario(text), ParseScenario(kSampleScenario)) << text;
  }
}

TEST(ScenarioText, ReportsLineNumberAndCause) {
  const std::pair<std::string, const char*> test_cases[] = {
      {"", "1: "},
      {std::string("\x7f"
                   "ELF\0\0",
                   6),
       "1: "},
      {"clobber 2\nmarker\n", "1: "},
      {"clobber 1\n\nbufer a\n", "3: unknown statement keyword `bufer`"},
      {"clobber 1\nbuffer a sise=1\n", "2: `buffer` has no field `sise`"},
      {"clobber 1\nbuffer a size=1 size=2\n", "2: duplicate field `size`"},
      {"clobber 1\nbuffer a size=18446744073709551616\n", "2: expected an integer"},
      {"clobber 1\nbuffer a data=char(128)\n", "2: expected a value of type char"},
      {"clobber 1\nprogram p {\nkernel void f() {\n  x;\n}\n}\n", "4: "},
      {"clobber 1\nprogram p {\n", "2: unterminated program source"},
      {std::string(kMaxScenarioBytes + 1, ' '), "1: "},
  };
  for (const auto& [text, expected_prefix] : test_cases) {
    EXPECT_THAT(std::string(ParseScenario(text).status().message()),
                testing::StartsWith(expected_prefix))
        << text.substr(0, 80);
  }
}

// Every mutated text that still parses must round-trip through the printer.
TEST(ScenarioText, RoundTripsMutatedText) {
  std::mt19937 random(1);
  int parsed_count = 0;
  for (int round_index = 0; round_index < 20'000; ++round_index) {
    std::string text(kSampleScenario);
    for (uint32_t edit_count = 1 + random() % 3; edit_count > 0; --edit_count) {
      const std::string replacement = random() % 8
                                          ? text.substr(random() % text.size(), random() % 9)
                                          : std::string(1, static_cast<char>(random()));
      text.replace(random() % text.size(), random() % 6, replacement);
    }
    const absl::StatusOr<Scenario> scenario = ParseScenario(text);
    if (!scenario.ok()) continue;
    ++parsed_count;
    ASSERT_EQ(ParseScenario(PrintScenario(*scenario)), scenario) << text;
  }
  EXPECT_GT(parsed_count, 200);
}

}  // namespace
}  // namespace clobber
