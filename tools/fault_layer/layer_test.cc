// Each fault has a scenario that passes without the fault and fails with it. This tests the checks
// of both the executor and the reproducers.
#include <csignal>
#include <cstdio>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "export/export.h"
#include "export/testing.h"
#include "gmock/gmock.h"

namespace clobber {
namespace {

using testing::HasSubstr;

struct FaultTestCase {
  const char* fault;
  const char* statements;  // "|" is also a line separator
  int round_count = 1;
};

constexpr char kTestProgram[] = R"(program p {
  kernel void wide(global int4* out, int4 v) { *out = v; }
  kernel void ids(global uint* out) { out[get_global_id(1)] = get_global_id(2); }
  kernel void many(global short* out, int a, int b, int c, int d, int e, int f, int g, short v) { *out = v; }
  kernel void sample(global uint4* out, read_only image2d_t image, sampler_t s) { *out = read_imageui(image, s, (float2)(1.25f, 0.5f)); }
}
)";

// Each scenario starts with buffer `a`, which contains a counter sequence, and buffer `b`.
constexpr FaultTestCase kTestCases[] = {
    {"wide-argument", "kernel k p.wide|launch k(b, int(1, 2, 3, 4))"},
    {"fill-image-row", "image i size=2,2|fill_image i origin=0,1 color=uint(1)"},
    {"miscompile",
     "program q { kernel void f(global uint* v) { v[0] = rhadd(v[0], v[1]); } }|kernel k "
     "q.f|launch k(a)"},
    {"dropped-barrier",
     "program q { kernel void f(global uint* v) { size_t i = get_global_id(0); uint x = v[1 - i]; "
     "barrier(CLK_GLOBAL_MEM_FENCE); v[i] = x; } }|kernel k q.f|launch k(a) global=2 local=2"},
    {"dropped-wait",
     "user_event u|user_event v|signal u|fill b wait=u,v event=e|flush|repeat 300|held e|end"},
    {"weak-barrier",
     "queue q out_of_order|user_event u|barrier queue=q wait=u|fill b queue=q event=e|flush "
     "queue=q|repeat 300|held e|end"},
    {"early-end", "queue q profiling|copy a b queue=q event=e|wait e"},
    {"refused-fill", "fill a pattern_size=128"},
    {"wrong-error", "read a size=999 invalid=fields"},
    {"lost-callback", "fill a event=e|callback e state=running"},
    {"early-destructor", "sub_buffer s a offset=128|on_destroy s"},
    {"wrong-query", "sampler s|query s"},
    {"rejected-source",
     "program q { kernel void f(global uint* v) { switch (*v) { case 1: *v = 2; } } }"},
    {"compiler-crash", "program q { kernel void f(global uint* v) { *v = popcount(*v); } }"},
    {"copy-crash", "copy a a target_offset=8 size=4"},
    {"shared-crash", "read_rect a region=2,2,2 row_pitch=4 slice_pitch=16"},
    {"migrate-hang", "migrate a,b"},
    {"rare", "fill a pattern_size=8", 50},
    {"aged", "fill a pattern_size=2", 500},
    {"race",
     "thread|queue q|repeat 200|fill a queue=q|end|thread|queue r|repeat 200|fill b "
     "queue=r|end|join",
     100'000},
    {"read-offset", "read a offset=3 size=4"},
    {"write-size", "write a size=65 blocking"},
    {"fill-pattern", "fill b offset=32 pattern_size=32 data=count(uint)"},
    {"copy-offset", "sub_buffer s b|copy a s target_offset=4 size=4"},
    {"read-rect-pitch", "read_rect a region=2,2,2 host_slice_pitch=8"},
    {"write-rect-origin", "write_rect b region=2,2 host_origin=0,0,1 data=count(uchar)"},
    {"copy-rect-origin", "copy_rect a b target_origin=0,1 region=2,2,2"},
    {"read-image-pitch", "image i type=2d_array size=1,2,1|read_image i row_pitch=8"},
    {"write-image-layer", "image i type=1d_array size=1,2|write_image i origin=0,1 data=uint(1)"},
    {"copy-image-depth",
     "image i type=3d size=1,1,2 data=uint(1)|image j type=3d size=1,1,2|copy_image i j"},
    {"image-to-buffer-offset",
     "image i size=1,1 order=R channel=UNSIGNED_INT16|image_to_buffer i a offset=2"},
    {"buffer-to-image-origin", "image i type=3d size=2,1,2|buffer_to_image a i origin=1,0,1"},
    {"fill-image-color", "image i size=1,1 channel=SIGNED_INT16|fill_image i color=int(-1)"},
    {"map-offset", "buffer c size=8 backing=alloc_copy data=count(int)|map m c offset=4"},
    {"map-image-origin", "image i size=2,2 data=count(uint)|map_image m i origin=1,0 async"},
    {"sub-buffer-origin", "sub_buffer s a offset=128 access=read_only|read s"},
    {"image-slice-pitch", "image i type=3d size=1,1,2 slice_pitch=8 data=count(uint)"},
    {"sampler-mode",
     "image i size=2,1 data=count(uint)|sampler s normalized addressing=mirrored_repeat|kernel k "
     "p.sample|launch k(b, i, s)"},
    {"launch-offset", "kernel k p.ids|launch k(b) global=1,1,1 offset=0,0,5"},
    {"launch-rows", "kernel k p.ids|launch k(b) global=1,3"},
    {"late-argument",
     "kernel k p.many|launch k(b, int(0), int(0), int(0), int(0), int(0), int(0), int(0), "
     "short(7))"},
    {"unmap-wait",
     "queue q out_of_order|map m a|user_event u|unmap m queue=q wait=u event=e|flush "
     "queue=q|repeat 300|held e|end"},
    // The fill takes longer than a scheduler time slice, so the host runs ahead even on one core.
    {"early-read", "buffer c size=48000000|fill c|read_rect a region=2,2 blocking|release c", 100},
    {"long-wait-list",
     "marker event=e|user_event u|barrier wait=e,e,e,e,u event=f|flush|repeat 300|held f|end"},
    {"migrate-crash", "sub_buffer s a|migrate s to_host"},
    {"marker-hang", "marker event=e|marker event=f|marker event=g|marker wait=e,f,g"},
    {"leak-buffer", "stop steady=128"},
    {"leak-sub-buffer", "sub_buffer s a|stop steady=128"},
    {"leak-image", "image i size=1,1|stop steady=128"},
    {"leak-sampler", "sampler s|stop steady=128"},
    {"leak-event", "marker event=e|stop steady=128"},
    {"leak-user-event", "user_event u|stop steady=128"},
    {"leak-kernel", "kernel k p.ids|stop steady=128"},
    {"leak-queue", "queue q|stop steady=128"},
    {"leak-context", "thread own_context|join|stop steady=128"},
    {"leak-descriptor", "sampler s|stop steady=16"},
};

Scenario MakeScenario(const FaultTestCase& test_case) {
  const bool needs_program = absl::StrContains(test_case.statements, " p.");
  return ParseTestScenario(absl::StrCat(needs_program ? kTestProgram : "",
                                        "buffer a size=256 data=count(uint)\nbuffer b size=256\n",
                                        absl::StrReplaceAll(test_case.statements, {{"|", "\n"}})));
}

void EnableFault(const char* fault) {
  setenv("OPENCL_LAYERS", FAULT_LAYER, 1);
  setenv("CLOBBER_FAULT", fault, 1);
}

// Returns the fields {name, kind, description} of each fault.
std::vector<std::vector<std::string>> ListFaults() {
  const ProcessResult child_result = RunInChildProcess([] {
    EnableFault("list");
    GetTestChecker();
    return 1;
  });
  EXPECT_EQ(child_result.exit_status, 0);
  std::vector<std::vector<std::string>> faults;
  for (const absl::string_view line : absl::StrSplit(child_result.output, '\n', absl::SkipEmpty()))
    faults.push_back(absl::StrSplit(line, '\t'));
  return faults;
}

std::string GetFailureKind(const FaultTestCase& test_case) {
  static const auto& faults = *new auto(ListFaults());
  for (const std::vector<std::string>& fault : faults) {
    if (fault[0] == test_case.fault) return fault[1];
  }
  return "unlisted";
}

TEST(FaultLayer, PassesAllScenariosWithoutFault) {
  const ProcessResult child_result = RunInChildProcess([] {
    EnableFault("");
    int failure_count = 0;
    for (const FaultTestCase& test_case : kTestCases) {
      const Verdict verdict = GetTestChecker().CheckScenario(MakeScenario(test_case));
      if (verdict.outcome == Outcome::kPass) continue;
      std::printf("%s: %s%s\n", test_case.fault, verdict.reason.c_str(),
                  DescribeFailure(verdict.failure).c_str());
      ++failure_count;
    }
    return failure_count;
  });
  EXPECT_EQ(child_result.exit_status, 0) << child_result.output;
}

TEST(FaultLayer, RejectsUnknownFaultName) {
  const ProcessResult child_result = RunInChildProcess([] {
    EnableFault("leak-bufer");
    GetTestChecker();
    return 0;
  });
  EXPECT_EQ(child_result.exit_status, 2);
  EXPECT_THAT(child_result.output, HasSubstr("unknown fault 'leak-bufer'"));
}

class FaultTest : public testing::TestWithParam<FaultTestCase> {};

TEST_P(FaultTest, FailsScenarioAndReproducer) {
  const FaultTestCase& test_case = GetParam();
  const Scenario scenario = MakeScenario(test_case);
  const std::string kind = GetFailureKind(test_case);
  const bool is_fatal = kind == "crash" || kind == "hang";
  const ProcessResult checker_result = RunInChildProcess([&] {
    EnableFault(test_case.fault);
    Checker& checker = GetTestChecker();
    if (kind == "hang") alarm(600);  // BlockForever() shortens it
    Verdict verdict;
    for (int round_index = 0;
         round_index < test_case.round_count && verdict.outcome == Outcome::kPass; ++round_index)
      verdict = checker.CheckScenario(scenario);
    if (verdict.outcome != Outcome::kFail || GetEnumName(verdict.failure.kind) != kind) {
      std::printf("%s %s", GetEnumName(verdict.outcome).data(),
                  DescribeFailure(verdict.failure).c_str());
      return 1;
    }
    std::fputs(ExportReproducer(scenario, {test_case.fault, verdict.failure,
                                           checker.GetDevice().model, test_case.round_count})
                   .value()
                   .c_str(),
               stdout);
    return 0;
  });
  if (is_fatal) {
    EXPECT_GT(checker_result.exit_status, 128);
    EXPECT_EQ(checker_result.exit_status == 128 + SIGALRM, kind == "hang");
    const Reproducer reproducer(ExportReproducer(scenario).value());
    const ProcessResult reproducer_result =
        reproducer.RunExecutable([&test_case] { EnableFault(test_case.fault); });
    EXPECT_EQ(reproducer_result.exit_status, checker_result.exit_status);
    for (const std::string& output : {checker_result.output, reproducer_result.output}) {
      EXPECT_EQ(output.contains("the call blocks forever"), kind == "hang") << output;
    }
    EXPECT_EQ(reproducer.RunExecutable().exit_status, 0);
    return;
  }
  ASSERT_EQ(checker_result.exit_status, 0) << checker_result.output;
  // A failed build writes output before the reproducer's source.
  const std::string reproducer_source =
      checker_result.output.substr(checker_result.output.find("/* "));
  const ProcessResult child_result =
      Reproducer(reproducer_source).RunExecutable([&test_case] { EnableFault(test_case.fault); });
  EXPECT_EQ(child_result.exit_status, 1) << reproducer_source;
  EXPECT_THAT(child_result.output, HasSubstr("FAIL: "));
}

INSTANTIATE_TEST_SUITE_P(All, FaultTest, testing::ValuesIn(kTestCases), [](const auto& param_info) {
  return absl::StrReplaceAll(param_info.param.fault, {{"-", "_"}});
});

TEST(FaultLayer, SkipsScenariosAndReproducersUnderMasks) {
  const FaultTestCase kMaskTestCases[] = {
      {"no-images", "image i size=1,1"},
      {"no-int64", "program q { kernel void f(global long* v) { *v = 1; } }"},
      {"embedded", "image i size=4000,1"}};
  for (const FaultTestCase& test_case : kMaskTestCases) {
    const Scenario scenario = MakeScenario(test_case);
    const auto enable_fault = [&test_case] { EnableFault(test_case.fault); };
    const ProcessResult child_result = RunInChildProcess([&] {
      enable_fault();
      return static_cast<int>(GetTestChecker().CheckScenario(scenario).outcome);
    });
    EXPECT_EQ(child_result.exit_status, static_cast<int>(Outcome::kSkip)) << test_case.fault;
    const Reproducer reproducer(ExportReproducer(scenario).value());
    EXPECT_EQ(reproducer.RunExecutable(enable_fault).exit_status, 77) << test_case.fault;
    EXPECT_EQ(reproducer.RunExecutable().exit_status, 0) << test_case.fault;
  }
}

}  // namespace
}  // namespace clobber
