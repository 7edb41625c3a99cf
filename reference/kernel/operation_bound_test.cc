#include "reference/kernel/operation_bound.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reference/plan.h"
#include "scenario/text.h"

namespace clobber {
namespace {

// Returns the status of the model for `body`, in which `n` is 4,000,000 and `s` is a uint. The
// first loop makes the launch long enough for the static bound to be computed.
absl::Status PlanKernelBody(const std::string& body, const std::string& preamble = "") {
  const std::string text = absl::StrCat(
      "clobber 1\nprogram p {\n", preamble,
      "kernel void k(global uint* o, uint n) { uint s = 0u; while (s < 2000u) ++s;\n", body,
      "\no[get_global_id(0)] = s; }\n}\nkernel k p.k\nbuffer b size=4096\nlaunch k(b, "
      "uint(4000000)) global=1024\n");
  DeviceModel device = DeviceModel::GetUnboundedModel();
  device.max_work = 1 << 26;
  return MakePlan(ParseScenario(text).value(), device).status();
}

// Returns the operation count in a limit error.
double ParseOperationCount(const absl::Status& status) {
  const std::string message(status.message());
  const size_t offset = message.find("at least ");
  return offset == std::string::npos ? 0 : std::stod(message.substr(offset + 9));
}

TEST(OperationBound, RejectsLongLaunchesBeforeReachingTheLimit) {
  std::string call_tree = "uint f0(uint x) { return x + 1u; }\n";
  for (int depth = 1; depth <= 30; ++depth)
    absl::StrAppend(&call_tree, "uint f", depth, "(uint x) { x = f", depth - 1, "(x); return f",
                    depth - 1, "(x); }\n");
  for (const char* body : {
           "for (uint i = 0u; i < 4000000u; ++i) s += i;",
           "for (int i = 0; i <= 200; i++) for (int j = 200; j > 0; --j) for (uchar l = 0; l != "
           "200; l += 1) ++s;",
           "for (size_t i = 0; i < n; i += 2) { if (s == 5u) continue; ++s; }",
           "const int m = 4000000; for (int i = 0; i < m; ++i) switch (s) { case 1u: break; }",
           "s = f30(s);",
       }) {
    const absl::Status status = PlanKernelBody(body, call_tree);
    EXPECT_GT(ParseOperationCount(status), 1e9) << body << status;
  }
}

TEST(OperationBound, AcceptsLoopsThatEndEarlyOrDoNotRun) {
  for (const char* body : {
           "for (uint i = 0u; i < n; ++i) if (i == 3u) break;",
           "for (uint i = 0u; i < n; ++i) { for (;;) return; }",
           "for (uint i = 0u; i < n; ++i) i += 1000000u;",
           "for (uint i = 0u; i < n; ++i) { uint* p = &i; *p = n; }",
           "for (uint i = 0u; i < n; ++i) n = 3u;",
           "n = 3u; for (uint i = 0u; i < n; ++i) ++s;",
           "for (uint i = 0u; i < (uchar)n; ++i) ++s;",
           "for (uint i = 0u; i < n; i += 1000000u) ++s;",
           "for (uint i = 0u; i > n; ++i) ++s;",
           "for (uint i = 3u; i < n; --i) ++s;",
           "for (int i = 0; i < -4000000; ++i) ++s;",
           "if (s == 1u) for (uint i = 0u; i < n; ++i) ++s;",
           "if (s != 1u) return; for (uint i = 0u; i < n; ++i) ++s;",
           "for (int j = 0; j < 2; ++j) { if (s != 1u) continue; for (uint i = 0u; i < n; ++i) "
           "++s; }",
           "s = s == 1u ? spin() : s != 1u || spin();",
       }) {
    EXPECT_EQ(
        PlanKernelBody(
            body,
            "uint spin() { uint s = 0u; for (int i = 0; i < 4000000; ++i) ++s; return s; }\n"),
        absl::OkStatus())
        << body;
  }
}

TEST(OperationBound, AcceptsALaunchThatNeedsExactlyTheLimit) {
  const Scenario scenario = ParseScenario(
                                "clobber 1\nprogram p {\nkernel void k() { uint s = 0u; for (uint "
                                "i = 0u; i < 2000u; ++i) s += i + i; }\n}\n"
                                "kernel k p.k\nlaunch k() global=1024\n")
                                .value();
  DeviceModel device = DeviceModel::GetUnboundedModel();
  device.max_work = MakePlan(scenario, device).value().work_step_count;
  EXPECT_EQ(MakePlan(scenario, device).status(), absl::OkStatus());
  --device.max_work;
  EXPECT_TRUE(absl::IsOutOfRange(MakePlan(scenario, device).status()));
}

}  // namespace
}  // namespace clobber
