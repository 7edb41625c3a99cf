#include "triage/signature.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "reduce/symptoms.h"
#include "triage/known.h"

namespace clobber {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::vector<std::string> GetCrashKeys(std::vector<std::string> stack,
                                      const char* symptom = "SIGSEGV", const char* detail = "") {
  return MakeFailureSignature({.kind = FailureKind::kCrash,
                               .symptom = symptom,
                               .detail = detail,
                               .stack = std::move(stack)},
                              FeatureSet())
      .keys;
}

TEST(Signature, UsesInnermostDriverFrames) {
  EXPECT_THAT(GetCrashKeys({"memcpy (libc.so.6+0x1)", "copy (libx.so+0x2)", "?? (libx.so+0x3)",
                            "run::h0123456789abcdef (libx.so+0x4)", "caller (libx.so+0x5)"}),
              ElementsAre("frames: SIGSEGV in copy < libx.so+0x3 < run"));
  EXPECT_THAT(GetCrashKeys({"free (libc.so.6+0x1)", "release (libx.so+0x2)"}), IsEmpty());
  EXPECT_THAT(GetCrashKeys({"kernel_f (f.so+0x1)", "run (libx.so+0x2)"}), IsEmpty());
  EXPECT_THAT(GetCrashKeys({}), IsEmpty());
}

TEST(Signature, SeparatesAbortsByMessage) {
  const auto get_keys = [](const char* output) {
    return GetCrashKeys({"abort (libc.so.6+0x1)", "rust_panic (libx.so+0x2)"}, "SIGABRT", output);
  };
  EXPECT_EQ(get_keys("thread 'a' panicked at x.rs:1"),
            get_keys("log\nthread 'b' panicked at x.rs:1"));
  EXPECT_NE(get_keys("thread 'a' panicked at x.rs:1"), get_keys("thread 'a' panicked at y.rs:7"));
}

TEST(Signature, GroupsInvalidCallsByFunctionAndValidCallsByErrorCode) {
  Failure failure{.kind = FailureKind::kWrongStatus,
                  .symptom = "clCreateImage returns CL_INVALID_VALUE",
                  .category = SymptomCategory::kUnexpectedStatus,
                  .api_function = "clCreateImage"_name};
  EXPECT_THAT(MakeFailureSignature(failure, FeatureSet()).keys,
              ElementsAre("status: clCreateImage returns CL_INVALID_VALUE"));
  failure.invalid_call = InvalidCall::kInvalidFields;
  EXPECT_THAT(MakeFailureSignature(failure, FeatureSet()).keys,
              ElementsAre("invalid call: wrong-status in clCreateImage"));
}

TEST(Signature, UsesOnlySpecificRules) {
  Failure failure{.kind = FailureKind::kWrongOrder, .symptom = "profiling times are out of order"};
  EXPECT_THAT(MakeFailureSignature(failure, FeatureSet()).keys,
              ElementsAre("rule: profiling times are out of order"));
  failure.blamed_command.keyword = "held"_name;
  EXPECT_THAT(MakeFailureSignature(failure, FeatureSet()).keys, IsEmpty());
}

TEST(Signature, NormalizesBuildLogs) {
  for (const auto& [log, expected_text] : std::vector<std::pair<const char*, const char*>>{
           {"error: /tmp/a9/t.cl:1:35 <Spelling=/usr/b.h:591:21>: initializer is not constant\n"
            "Device cpu failed to build the program",
            "initializer is not constant"},
           {"x.cl:2:1: warning: unused\r\ninput.cl:7:3: Error: cannot assign to 'v12' of "
            "'float4'\r\n",
            "cannot assign to of"},
           {"1:2:3: error: call to 'prefetch' is ambiguous", "call to prefetch is ambiguous"},
           {"Error(s) while linking:\nCannot find symbol foo at 0x7ffe12",
            "Error(s) while linking: Cannot find symbol foo at"},
           {" \n", ""}}) {
    EXPECT_EQ(NormalizeBuildLog(log), expected_text) << log;
  }
}

TEST(Signature, KeysFromArbitraryDriverTextSurviveKnownList) {
  const std::vector<std::string> fragments = {"error:", "'",          "\n",  "\r", " ", "(lib",
                                              " (",     ")",          "::h", "#",  "|", "\xff",
                                              "fail",   "Assertion ", "/",   "7"};
  std::mt19937 random(1);
  const auto draw_text = [&] {
    std::string text;
    for (uint32_t count = random() % 12; count > 0; --count)
      text += fragments[random() % fragments.size()];
    return text;
  };
  for (int i = 0; i < 2000; ++i) {
    const Failure failure{.kind = i % 2 ? FailureKind::kCrash : FailureKind::kBuildFailure,
                          .symptom = draw_text(),
                          .detail = draw_text(),
                          .build_log = draw_text(),
                          .stack = {draw_text(), draw_text()}};
    const KnownEntry entry{.pattern = "a",
                           .signature = MakeFailureSignature(failure, FeatureSet())};
    EXPECT_THAT(ParseKnownList(PrintKnownEntry(entry)).value().entries, ElementsAre(entry)) << i;
  }
}

}  // namespace
}  // namespace clobber
