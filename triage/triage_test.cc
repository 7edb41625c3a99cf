#include "triage/triage.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reduce/reduction_oracle.h"
#include "reduce/retarget.h"
#include "reference/plan.h"
#include "scenario/text.h"
#include "triage/testing.h"

namespace clobber {
namespace {

using ::testing::HasSubstr;

constexpr char kLargeScenario[] = R"(
  queue q out_of_order profiling
  buffer a size=4096 backing=use data=random(3)
  sub_buffer s a offset=1024 size=2048
  buffer b size=3000 backing=alloc_copy data=edges(int, 4)
  image i type=2d_array order=RG channel=SNORM_INT16 size=9,7,3 row_pitch=40 data=random(5)
  image j type=3d order=RG channel=SNORM_INT16 size=9,7,5 data=random(6)
  write b offset=8 size=100 data=count(short) queue=q event=e1
  fill a offset=16 size=64 pattern_size=8 data=random(9) queue=q event=e2
  copy_rect s b source_origin=3,1 region=5,4,2 source_row_pitch=32 queue=q wait=e1,e2 event=e3
  barrier queue=q wait=e3
  finish queue=q
  fill_image i origin=1,2,1 region=3,3,2 color=between(float, 1, 0, 1)
  copy_image i j source_origin=1,1 target_origin=0,0,4 region=4,4,1
  image_to_buffer j b region=5,5,5 offset=64
  map m b offset=10 size=90 mode=read_write
  unmap m write=30 data=random(8)
  read_rect a origin=1,2 region=7,3 row_pitch=16 host_row_pitch=9
  release s
)";

struct TestCase {
  InjectedBug bug;
  const char* expected_title;
  const char* expected_predicate;
  const char* expected_scenario;
};

TEST(Triage, ProducesReducedScenarioTitleAndPredicate) {
  const TestCase cases[] = {
      {{"fill_image [channel=UNORM_INT8|SNORM_INT16]"},
       "wrong-result: fill_image (normalized channel)",
       "fill_image [channel=UNORM_INT8|SNORM_INT16]",
       "image image channel=UNORM_INT8\n fill_image image color=float(0)\n read_image image\n "
       "stop"},
      {{"copy_rect [sub_buffer]",
        FailureKind::kCrash,
        {"?? (libc.so.6+0x1)", "?? (libx.so+0x2)", "x_copy (libx.so+0x3)"}},
       "crash: copy_rect (sub_buffer) in x_copy",
       "copy_rect [sub_buffer]",
       "buffer buffer1 size=1\n sub_buffer sub_buffer buffer1\n buffer buffer2 size=1\n"
       "copy_rect sub_buffer buffer2\n stop"},
      {{"copy_image [order=R|RG]"},
       "wrong-result: copy_image (order=R)",
       "copy_image [order=R|RG]",
       "image image1 order=R\n image image2 order=R\n copy_image image1 image2\n read_image "
       "image1\n stop"},
      {{"image_to_buffer [type=3d|2d_array]"},
       "wrong-result: image_to_buffer (type=3d)",
       "image_to_buffer [type=3d|2d_array]",
       "buffer buffer size=4\n image image type=3d\n image_to_buffer image buffer\n read buffer\n "
       "stop"},
      {{"image [row_pitch]"},
       "wrong-result: image (row_pitch)",
       "image [row_pitch]",
       "image image row_pitch=4\n read_image image\n stop"},
      {{"read_image [type=3d]"},
       "wrong-result: read_image (type=3d)",
       "read_image [type=3d]",
       "image image type=3d\n read_image image\n stop"},
      {{"barrier [out_of_order] [wait]", FailureKind::kHang},
       "hang: barrier (out_of_order, wait)",
       "barrier [queue] [wait=1+] [out_of_order]",
       "queue queue out_of_order\n marker event=event\n barrier queue=queue wait=event\n stop"},
      {{.predicate_text = "fill [pattern_size]", .failure_period = 20},
       "wrong-result: fill (pattern_size)",
       "fill [pattern_size=2+]",
       "buffer buffer size=2\n fill buffer pattern_size=2\n read buffer\n stop"},
      {{"fill [pattern_size=8+]"},
       "wrong-result: fill (pattern_size)",
       "fill [pattern_size=8+]",
       "buffer buffer size=8\n fill buffer pattern_size=8\n read buffer\n stop"},
      {{"fill_image [channel=UNORM_INT8|SNORM_INT16] [fractional color]"},
       "wrong-result: fill_image (fractional color, normalized channel)",
       "fill_image [channel=UNORM_INT8|SNORM_INT16] [fractional color]",
       "image image channel=UNORM_INT8\n fill_image image color=float(0.44435918)\n read_image "
       "image\n stop"},
      // A predicate that matches every write is too broad, so none is produced.
      {{"write"},
       "wrong-result: write",
       "",
       "buffer buffer size=1\n write buffer\n read buffer\n stop"},
  };
  for (const TestCase& test_case : cases) {
    SCOPED_TRACE(test_case.bug.predicate_text);
    FakeDriver driver({test_case.bug});
    const TriageResult result = driver.RunAndTriageScenario(kLargeScenario);
    const auto* finding = std::get_if<Finding>(&result);
    ASSERT_NE(finding, nullptr);
    EXPECT_EQ(finding->title, test_case.expected_title);
    EXPECT_EQ(PrintPredicate(finding->predicate), test_case.expected_predicate);
    EXPECT_EQ(PrintScenario(finding->scenario),
              PrintScenario(ParseTestScenario(test_case.expected_scenario)));
    EXPECT_GT(finding->reproduction_count, 0);
    if (test_case.bug.kind != FailureKind::kWrongResult) {
      EXPECT_LE(driver.failure_count, 20);
    }
  }
}

TEST(Triage, DistinguishesKnownBugFromNewBug) {
  constexpr char kKnownList[] = R"(
    fail a
      when migrate
    fail wrong-result: b
      when fill_image [order=R]
    fail c
      when copy_rect [sub_buffer])";
  const InjectedBug known_bug{"copy_rect [sub_buffer]", FailureKind::kCrash};
  EXPECT_EQ(std::get<KnownBugMatch>(
                FakeDriver({known_bug}).RunAndTriageScenario(kLargeScenario, kKnownList))
                .bug_index,
            2);

  // Reducing the channel order to R would match the known bug.
  FakeDriver driver({{"fill_image [order=R]"}, {"fill_image [order=RG] [origin]"}});
  EXPECT_EQ(std::get<Finding>(driver.RunAndTriageScenario(kLargeScenario, kKnownList)).title,
            "wrong-result: fill_image (order=RG, origin)");
}

TEST(Triage, SeparatesObjectsOfCopyUnlessBugRequiresOne) {
  constexpr char kSelfCopy[] =
      "buffer a size=64\n sub_buffer s a\n copy s s size=4 target_offset=8";
  for (const auto& [predicate_text, expected_title] :
       {std::pair("copy [sub_buffer]", "crash: copy (sub_buffer)"),
        std::pair("copy [one object]", "crash: copy (one object, target_offset)")}) {
    FakeDriver driver({{predicate_text, FailureKind::kCrash}});
    EXPECT_EQ(std::get<Finding>(driver.RunAndTriageScenario(kSelfCopy)).title, expected_title);
  }
}

TEST(Triage, ReplacesVectorStoreByAssignment) {
  FakeDriver driver({{"launch [rotate]"}});
  const Finding finding = std::get<Finding>(driver.RunAndTriageScenario(R"(
    program p {
      kernel void f(global uint* out, uint4 v) { vstore4(rotate(v, v), 1, out); }
    }
    kernel k p.f
    buffer out size=64
    launch k(out, uint(1, 2, 3, 4)))"));
  EXPECT_EQ(finding.title, "wrong-result: launch (rotate)") << PrintScenario(finding.scenario);
}

TEST(Triage, PreservesOriginalFailure) {
  FakeDriver driver({{"fill [offset]"}, {"read_rect"}});
  EXPECT_THAT(std::get<Finding>(driver.RunAndTriageScenario(kLargeScenario)).title,
              HasSubstr("fill (offset"));
}

TEST(Triage, AttributesCrashToEarlierScenario) {
  const std::vector<std::string> stack = {"malloc (libc.so.6+0x1)", "x_marker (libx.so+0x2)"};
  FakeDriver driver({{"fill [pattern_size]", FailureKind::kCrash, stack, 1, true}});
  const Scenario passing_scenario = ParseTestScenario("buffer a size=8\n read a");
  UntriagedFailure untriaged_failure{ParseTestScenario("buffer a size=8\n marker"),
                                     {.kind = FailureKind::kCrash, .stack = stack}};
  EXPECT_TRUE(std::holds_alternative<NotReproduced>(
      TriageFailure(untriaged_failure, DeviceModel::GetUnboundedModel(), {}, driver)));

  untriaged_failure.history = {passing_scenario, ParseTestScenario(kLargeScenario),
                               passing_scenario, passing_scenario};
  const Finding finding = std::get<Finding>(
      TriageFailure(untriaged_failure, DeviceModel::GetUnboundedModel(), {}, driver));
  EXPECT_EQ(PrintScenario(finding.scenario),
            PrintScenario(ParseTestScenario(
                "buffer buffer size=2\n fill buffer pattern_size=2\n marker\n stop")));
  EXPECT_EQ(finding.title, "crash: fill (pattern_size)");
}

TEST(Triage, ResumesAfterTimeout) {
  FakeDriver driver({{"fill_image [channel=UNORM_INT8|SNORM_INT16]"}});
  driver.max_run_count = 6;
  const UntriagedFailure remaining_failure =
      std::get<TriageTimedOut>(driver.RunAndTriageScenario(kLargeScenario)).untriaged_failure;
  EXPECT_LT(remaining_failure.scenario.statements.size(), 5);
  driver.max_run_count = 1000;
  EXPECT_EQ(std::get<Finding>(
                TriageFailure(remaining_failure, DeviceModel::GetUnboundedModel(), {}, driver))
                .title,
            "wrong-result: fill_image (normalized channel)");
}

TEST(Triage, ReducesKernelImagesAndArguments) {
  FakeDriver driver({{"launch [order=R] [filter=nearest] [normalized]"}});
  const Finding finding = std::get<Finding>(driver.RunAndTriageScenario(R"(
    program p {
      kernel void other(global int* out) { out[0] = 7; }
      kernel void look(int unused, read_only image3d_t from, sampler_t how, global float4* out) {
        size_t i = get_global_id(0);
        out[i] = read_imagef(from, how, (float4)(0.1f, 0.1f, 0.1f, 0.0f));
      }
    }
    kernel k p.look
    image i type=3d order=R channel=FLOAT size=2,2,2 data=between(float, 1, 0, 1)
    sampler s normalized addressing=repeat
    buffer out size=256
    set k(int(3), i, s)
    clone c k
    launch c(3=out) global=16 local=4)"));
  EXPECT_EQ(finding.title, "wrong-result: launch (normalized, order=R)")
      << PrintScenario(finding.scenario);
  EXPECT_THAT(PrintScenario(finding.scenario), HasSubstr("image image order=R\n"));
  EXPECT_THAT(PrintScenario(finding.scenario), testing::Not(HasSubstr("unused")));
}

TEST(Triage, PreservesFractionalLayerWhenRetargetingArray) {
  const ProgramSource source = *clc::ParseProgram(R"(
    kernel void f(global uint4* out, read_only image2d_array_t from, sampler_t how, float4 at) {
      *out = read_imageui(from, how, at);
    })");
  EXPECT_THAT(RetargetProgram(*source, {ImageType::k2dArray, Scalar::kUint},
                              {ImageType::k1dArray, Scalar::kUint})
                  ->text,
              HasSubstr("(float2)(at.s0, at.s2)"));
}

TEST(Triage, BatchesLowRiskEdits) {
  std::string body;
  for (int i = 1; i <= 12; ++i) absl::StrAppend(&body, "out[", i, "] = (out[", i, "] + 1u) * 3u;");
  FakeDriver driver({{"launch [rotate]"}});
  const Finding finding = std::get<Finding>(driver.RunAndTriageScenario(
      absl::StrCat("program p { kernel void f(global uint* out) { out[0] = rotate(out[0], 3u);",
                   body, "} }\nkernel k p.f\nbuffer out size=64\nlaunch k(out)")));
  EXPECT_EQ(finding.title, "wrong-result: launch (rotate)");
  EXPECT_THAT(PrintScenario(finding.scenario), testing::Not(HasSubstr("* 3u")));
  EXPECT_LE(driver.built_sources.size(), 8);
}

TEST(Triage, RevertsFailedSpeculativeEdit) {
  FakeDriver driver({{"launch [operator *] [operator ^]"}});
  const Finding finding = std::get<Finding>(driver.RunAndTriageScenario(R"(
    program p {
      kernel void f(global uint* out) {
        out[0] = out[0] ^ out[4];
        out[1] = out[1] + 7u;
        out[2] = out[2] * out[5];
        out[3] = out[3] - 9u;
      }
    }
    kernel k p.f
    buffer out size=64 data=random(1)
    launch k(out))"));
  EXPECT_EQ(finding.title, "wrong-result: launch (operator *, operator ^)")
      << PrintScenario(finding.scenario);
}

TEST(Triage, PrefersCrashForOutOfBoundsAccess) {
  FakeDriver driver(
      {{"fill [pattern_size] [object size=1024+]"}, {"fill [pattern_size]", FailureKind::kCrash}});
  EXPECT_EQ(
      std::get<Finding>(driver.RunAndTriageScenario("buffer a size=4096\nfill a pattern_size=2"))
          .title,
      "crash: fill (pattern_size)");
}

TEST(Triage, AttributesIntermittentCrashToRelease) {
  FakeDriver driver({{"copy [sub_buffer]; release [sub_buffer]", FailureKind::kCrash, {}, 12}});
  const Finding finding = std::get<Finding>(driver.RunAndTriageScenario(
      "buffer a size=512\nbuffer b size=512\nsub_buffer s a\ncopy s b\nrelease s"));
  EXPECT_EQ(finding.title, "crash: release (sub_buffer)");
}

TEST(Triage, RejectsEditThatCreatesInfiniteLoop) {
  FakeDriver driver({{"launch [loop] [rotate]"}});
  const Finding finding = std::get<Finding>(driver.RunAndTriageScenario(R"(
    program p {
      kernel void f(global uint* out) {
        for (uint i = 0; i != 3u; i++) out[0] = rotate(out[0], i) * 5u;
      }
    }
    kernel k p.f
    buffer out size=256
    launch k(out))"));
  EXPECT_EQ(finding.title, "wrong-result: launch (rotate)");
  EXPECT_EQ(PrintPredicate(finding.predicate), "launch [rotate] [loop]");
}

TEST(Triage, TitlesInvalidCallByViolatedRule) {
  FakeDriver driver({{"read [invalid=fields]", FailureKind::kWrongStatus}});
  EXPECT_EQ(std::get<Finding>(driver.RunAndTriageScenario(
                                  "buffer a size=9\n read a offset=4 size=8 invalid=fields"))
                .title,
            "wrong-status: read (the range is outside the buffer)");
}

TEST(Triage, UsesOneTitleForIncompleteBlockingWrites) {
  // A `finish` hides the bug.
  class NonBlockingWriteDriver : public FakeDriver {
    using FakeDriver::FakeDriver;
    Verdict ReplayScenario(const Scenario& scenario, ProcessPolicy process_policy,
                           int round_count) override {
      if (std::ranges::any_of(scenario.statements, &Statement::IsCommand<Finish>)) return {};
      return FakeDriver::ReplayScenario(scenario, process_policy, round_count);
    }
  };
  constexpr char kBlockingWriteScenario[] = "buffer a size=8\n write a blocking\n read a";
  NonBlockingWriteDriver non_blocking_driver({{"write [blocking]"}});
  EXPECT_EQ(
      std::get<Finding>(non_blocking_driver.RunAndTriageScenario(kBlockingWriteScenario)).title,
      "wrong-result: a blocking write returns before it is complete");
  FakeDriver wrong_result_driver({{"write [blocking]"}});
  EXPECT_EQ(
      std::get<Finding>(wrong_result_driver.RunAndTriageScenario(kBlockingWriteScenario)).title,
      "wrong-result: write (blocking)");
}

TEST(Triage, PreservesThreadsRequiredByRace) {
  FakeDriver driver({{"sampler [thread]; sampler [thread]", FailureKind::kCrash, {}, 5}});
  const Finding finding = std::get<Finding>(driver.RunAndTriageScenario(R"(
    thread own_context
      repeat 50
        buffer a size=8
        sampler s filter=linear
        release s
        release a
      end
    thread
      buffer b size=8
      sampler t
    join
    read b)"));
  EXPECT_EQ(finding.title, "crash: sampler (thread)") << PrintScenario(finding.scenario);
  EXPECT_GT(finding.round_count, 1);
}

}  // namespace
}  // namespace clobber
