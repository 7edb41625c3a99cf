// Tests the verdicts and expected bytes of scenarios. The values come from the specification.
#include "reference/plan.h"

#include <CL/cl.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "scenario/text.h"

namespace clobber {
namespace {

using testing::HasSubstr;

// Statements in `text` are separated by " / ".
Scenario ParseTestScenario(absl::string_view text) {
  const absl::StatusOr<Scenario> scenario =
      ParseScenario(absl::StrCat("clobber 1\n", absl::StrReplaceAll(text, {{" / ", "\n"}}), "\n"));
  EXPECT_TRUE(scenario.ok()) << text << ": " << scenario.status();
  return scenario.value_or(Scenario());
}

absl::StatusOr<ExecutionPlan> MakeTestPlan(absl::string_view text) {
  return MakePlan(ParseTestScenario(text), DeviceModel::GetUnboundedModel());
}

// Formats each expectation as "name: 1 2 ?", where ? is an unspecified byte.
std::string FormatExpectations(absl::string_view text) {
  const absl::StatusOr<ExecutionPlan> plan = MakeTestPlan(text);
  if (!plan.ok()) return std::string(plan.status().message());
  std::vector<std::string> lines;
  for (const Expectation& expectation : plan->expectations) {
    std::string& line = lines.emplace_back(absl::StrCat(expectation.object_name.GetText(), ":"));
    for (size_t i = 0; i < expectation.bytes.size(); ++i) {
      absl::StrAppend(
          &line, " ",
          expectation.bytes.IsExactRange(i, 1) ? absl::StrCat(expectation.bytes.data()[i]) : "?");
    }
  }
  return absl::StrJoin(lines, "; ");
}

constexpr char kStoreKernelPrefix[] =
    "program p { kernel void f(global uchar* o, uchar v) { o[get_global_id(0)] = v; } } / kernel k "
    "p.f / ";
constexpr char kTwoQueuesPrefix[] = "buffer a size=1 / queue q / queue o out_of_order / ";

TEST(MakePlan, ComputesExpectedBytes) {
  const std::pair<std::string, const char*> cases[] = {
      {"buffer a size=4 data=count(uchar) / fill a offset=2 pattern_size=2 data=uchar(8, 9)",
       "a: 1 2 8 9"},
      {"buffer a size=3 backing=none / write a offset=1 size=1 data=uchar(7)", "a: ? 7 ?"},
      {"buffer a size=4 data=count(uchar) / copy a a size=2 target_offset=2", "a: 1 2 1 2"},
      {"buffer a size=9 data=count(uchar) / read_rect a origin=1,1 region=2,2 row_pitch=3 "
       "host_row_pitch=5 / stop",
       "a: 5 6 8 9"},
      {"buffer a size=4 data=count(uchar) / copy_rect a a region=1,2 source_row_pitch=2 "
       "target_row_pitch=2 "
       "target_origin=1",
       "a: 1 1 3 3"},
      {"buffer a size=130 data=count(uchar) / sub_buffer s a offset=128 / release a", "s: 129 130"},
      {"image i order=R size=2,2 row_pitch=3 data=count(uchar)", "i: 1 2 4 5"},
      {"image i type=1d_array order=R size=1,2 slice_pitch=3 data=count(uchar)", "i: 1 4"},
      {"image i order=BGRA size=1,1 / fill_image i color=uint(1, 2, 300, 4)", "i: 255 2 1 4"},
      {"buffer a size=3 data=count(uchar) / image i type=1d_buffer order=R size=2 buffer=a / "
       "fill_image i origin=1 color=uint(9)",
       "a: 1 9 3"},
      {"buffer a size=2 data=count(uchar) / map m a mode=write / unmap m write=1 data=uchar(7)",
       "a: 1 2; a: 7 2"},
      {"buffer a size=2 data=count(uchar) / map m a mode=invalidate / unmap m write=1 "
       "data=uchar(7)",
       "a: 7 ?"},
      {"buffer a size=1 / migrate a discard", "a: ?"},
      {"buffer a size=1 host_access=none data=uchar(3)", "z1: 3"},
      {absl::StrCat(kStoreKernelPrefix,
                    "buffer a size=1 / buffer b size=1 / launch k(a, uchar(1)) / clone c k / "
                    "set k(1=uchar(2)) / launch c(b) / launch k"),
       "a: 2; b: 1"},
      {"buffer a size=2 data=count(uchar) / buffer t size=1 / repeat 3 / copy a t size=1 / "
       "copy a a size=1 source_offset=1 / copy t a target_offset=1 / end / release t",
       "a: 2 1"},
      {"thread own_context / buffer a size=1 data=uchar(1) / read a blocking / thread / buffer b "
       "size=1 data=uchar(2)",
       "a: 1; b: 2"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(FormatExpectations(text), expected) << text;
}

TEST(MakePlan, AcceptsSynchronizedCommands) {
  for (const char* text : {
           "fill a queue=q / fill a queue=q",
           "read a queue=o / read a queue=q",
           "fill a queue=o event=e / read a queue=o wait=e",
           "fill a queue=o / barrier queue=o / read a queue=o",
           "fill a queue=o event=e / marker queue=o event=f / barrier queue=o wait=e / barrier "
           "queue=o wait=f / "
           "read a queue=o",
           "fill a queue=o / marker queue=o event=e / flush queue=o / read a wait=e blocking",
           "fill a queue=q / finish queue=q / read a",
           "user_event u / fill a wait=u event=e / held e / signal u / wait e / release a",
           "fill a queue=q event=e / release q",
           "thread / read a / thread / read a / join / fill a",
       }) {
    EXPECT_EQ(MakeTestPlan(absl::StrCat(kTwoQueuesPrefix, text)).status(), absl::OkStatus())
        << text;
  }
}

TEST(MakePlan, ReportsUndefinedBehavior) {
  const std::pair<std::string, const char*> cases[] = {
      {"fill a queue=o / read a queue=o blocking", "6: data race"},
      {"fill a queue=o / marker queue=o / read a queue=o", "data race"},
      {"fill a queue=q / flush queue=q / read a", "data race"},
      {"buffer b size=2 / fill b size=1 queue=q / fill b offset=1", "data race"},
      {"buffer b size=256 / sub_buffer s b offset=128 / fill s queue=q / read b size=1",
       "data race"},
      {"thread / fill a / thread / read a", "data race"},
      {"fill a queue=q event=e / read a wait=e blocking", "not flushed [Flush and Finish]"},
      {"user_event u / fill a wait=u / finish", "deadlock"},
      {"user_event u / marker wait=u queue=o / read a queue=o blocking",
       "may block out-of-order queue"},
      {"user_event u / marker wait=u / release a", "waits for an unset user event"},
      {"user_event u / release u", "last reference to unset user event `u`"},
      {"marker event=e / held e", "`e` does not depend on an unset user event"},
      {"map m a mode=write / read a", "is mapped"},
      {"map m a / fill a", "is mapped"},
      {"map m a async / unmap m", "has not waited"},
      {"read a offset=1 size=1", "range is outside the buffer's size"},
      {"release a / read a", "object `a` is not defined"},
      {"read a invalid=fields", "lists no error"},
      {"sampler s addressing=repeat", "requires normalized coordinates [Samplers]"},
      {absl::StrCat(kStoreKernelPrefix, "set k(a, uchar(1)) / release a / launch k"),
       "`a` is released"},
      {absl::StrCat(kStoreKernelPrefix, "launch k(a, uchar(1)) global=2"),
       "passes the end of its array"},
      {absl::StrCat(kStoreKernelPrefix, "thread / set k(1=uchar(1)) / thread / set k(1=uchar(2))"),
       "[Multiple Host Threads]"},
      {"repeat 2 / buffer b size=1 / end", "iteration 2"},
      {"repeat 2 / fill a", "no matching `end`"},
      {"repeat 99999999999 / fill a / end", "exceeds the limit"},
      {"buffer b size=99999999999", "exceeds the limit"},
      {"stop / fill a", "`fill` follows `stop`"},
  };
  for (const auto& [text, expected_message] : cases) {
    const absl::Status status = MakeTestPlan(absl::StrCat(kTwoQueuesPrefix, text)).status();
    EXPECT_THAT(std::string(status.message()), HasSubstr(expected_message)) << text;
  }
}

TEST(MakePlan, ListsErrorCodesOfInvalidCall) {
  const std::pair<const char*, std::vector<int32_t>> cases[] = {
      {"write a offset=4 size=1 invalid=fields", {CL_INVALID_VALUE}},
      {"copy a a size=2 target_offset=1 invalid=fields", {CL_MEM_COPY_OVERLAP}},
      {"fill a pattern_size=3 size=3 invalid=fields", {CL_INVALID_VALUE}},
      {"fill a invalid=null_in_list", {CL_INVALID_EVENT_WAIT_LIST}},
      {"sub_buffer s a offset=1 size=9 invalid=fields",
       {CL_INVALID_VALUE, CL_MISALIGNED_SUB_BUFFER_OFFSET}},
  };
  for (const auto& [text, expected_errors] : cases) {
    const std::string scenario_text = absl::StrCat("buffer a size=4 data=count(uchar) / ", text);
    EXPECT_EQ(FormatExpectations(scenario_text), "a: 1 2 3 4");
    EXPECT_EQ(MakeTestPlan(scenario_text)->script.expected_errors.at(1).error_codes,
              expected_errors)
        << text;
  }
}

TEST(MakePlan, SkipsUnsupportedFeatures) {
  DeviceModel device = DeviceModel::GetUnboundedModel();
  device.is_unbounded = device.capabilities.has_out_of_order = false;
  for (const char* text : {"queue q out_of_order", "image i size=1,1"}) {
    EXPECT_TRUE(IsUnsupportedError(MakePlan(ParseTestScenario(text), device).status())) << text;
  }
}

TEST(MakePlan, EpilogueCompletesPendingCommands) {
  const absl::StatusOr<ExecutionPlan> plan =
      MakeTestPlan("buffer a size=1 / queue q / user_event u / map m a async queue=q wait=u");
  std::vector<std::string> epilogue;
  for (size_t i = plan->script.explicit_statement_count; i < plan->script.statements.size(); ++i) {
    epilogue.push_back(PrintStatement(plan->script.statements[i]));
  }
  EXPECT_EQ(absl::StrJoin(epilogue, " / "),
            "signal u / finish queue=q / unmap m / read a / finish");
}

TEST(TraceLastWriter, FindsLastWriter) {
  const absl::StatusOr<ExecutionPlan> plan = MakeTestPlan(absl::StrCat(
      kStoreKernelPrefix,
      "buffer a size=3 / fill a size=2 data=uchar(1) / launch k(a, uchar(2)) global=1"));
  for (const uint64_t byte_offset : {0, 1}) {
    EXPECT_EQ(
        TraceLastWriter(*plan, DeviceModel::GetUnboundedModel(), plan->expectations[0], byte_offset)
            .statement_index,
        4 - byte_offset);
  }
}

TEST(FindFirstMatchingPredicate, MatchesOwnAndInheritedFeatures) {
  const std::vector<Predicate> predicates = {
      *ParsePredicate("fill [sub_buffer] [backing=use|alloc]"),
      *ParsePredicate("barrier [wait]; read")};
  const std::pair<const char*, std::optional<size_t>> cases[] = {
      {"buffer a size=1 backing=use / sub_buffer s a / fill s", 0},
      {"buffer a size=1 backing=use / fill a", std::nullopt},
      {"buffer a size=1 / marker event=e / barrier wait=e", 1},
      {"buffer a size=1 / marker event=e / barrier wait=e / stop", std::nullopt},
  };
  for (const auto& [text, expected_index] : cases) {
    EXPECT_EQ(FindFirstMatchingPredicate(ParseTestScenario(text), DeviceModel::GetUnboundedModel(),
                                         predicates),
              expected_index)
        << text;
  }
}

}  // namespace
}  // namespace clobber
