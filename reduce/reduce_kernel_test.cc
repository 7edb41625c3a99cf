#include "reduce/reduce_kernel.h"

#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reduce/reduce_kernel_rules.h"
#include "reduce/reduce_kernel_scenario.h"
#include "reference/plan.h"
#include "scenario/text.h"

namespace clobber {
namespace {

constexpr char kLargeProgram[] = R"(
  typedef struct __attribute__((packed)) { char pad; int4 lanes; short other; } Record;
  typedef ulong Wide;
  constant int squares[4] = {0, 1, 4, 9};
  static inline int4 helper(int4 value, int unused) {
    int4 twice = value + value;
    return mad_sat(twice, (int4)(-1, 2, 3, 4), value.wzyx);
  }
  kernel void other(global int* a) { a[0] = popcount(a[1]); }
  __attribute__((reqd_work_group_size(4, 1, 1)))
  kernel void used(global volatile int* restrict result, global const float* data, Wide count) {
    uint item = get_global_id(0) - get_global_offset(0);
    local int scratch[4];
    Record record = {1, (int4)(item), 3};
    for (Wide n = 0; n < count; n++) {
      switch (n & 3) {
        case 0: record.other++; break;
        case 1: if (data[item] > 0) record.lanes = helper(record.lanes, squares[n]); else continue;
        default: scratch[get_local_id(0)] = convert_int_sat_rte(sqrt(data[item]) * 2);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    result[item] = record.lanes.y ^ (record.other * scratch[0]);
  })";

struct ReductionResult {
  std::string text;
  int edit_count = 0;
};

// Simulates a failure that occurs if the source contains all of `required_substrings`.
ReductionResult ReduceWithRequiredSubstrings(const std::vector<std::string>& required_substrings,
                                             const std::vector<Name>& used_kernel_names) {
  ReductionResult reduction;
  ReduceProgram(*clc::ParseProgram(kLargeProgram), used_kernel_names, [&](const ProgramEdit& edit) {
    ++reduction.edit_count;
    const std::string& text = edit.program->text;
    const auto contains_substring = [&](const std::string& substring) {
      return absl::StrContains(text, substring);
    };
    if (!absl::c_all_of(required_substrings, contains_substring)) return EditDecision::kRejected;
    reduction.text = text;
    return EditDecision::kAccepted;
  });
  return reduction;
}

TEST(ReduceProgram, KeepsRequiredCodeWithinEditLimit) {
  const std::pair<std::vector<std::string>, std::string> cases[] = {
      {{}, "kernel void used(void) {\n}\n"},
      {{"mad_sat"}, "kernel void used(void) {\n  uint x = 0;\n  x = mad_sat(0u, 0u, x);\n}\n"},
      {{"_sat_rte"},
       "kernel void used(global int* out) {\n  out[0] = convert_int_sat_rte(1.0f);\n}\n"},
      {{"barrier"}, "kernel void used(void) {\n  barrier(CLK_LOCAL_MEM_FENCE);\n}\n"},
      {{"packed"},
       "typedef struct __attribute__((packed)) {\n  uint m;\n} T;\n"
       "kernel void used(void) {\n  T s = {0};\n  s.m = s.m;\n}\n"},
  };
  for (const auto& [required_substrings, expected] : cases) {
    const ReductionResult reduction =
        ReduceWithRequiredSubstrings(required_substrings, {"used"_name});
    EXPECT_EQ(reduction.text, expected);
    EXPECT_LT(reduction.edit_count, 60);
  }
}

TEST(ReduceProgram, RemovesAnyKernelIfNoneIsUsed) {
  EXPECT_EQ(ReduceWithRequiredSubstrings({"popcount"}, {}).text,
            "kernel void other(global uint* out) {\n  out[0] = popcount(1u);\n}\n");
}

TEST(ReduceProgram, WidensThreeLaneVectorsToFour) {
  const auto program =
      *clc::ParseProgram("kernel void k(global int3* v) { *v = (int3)(1, 2, 3); }");
  std::vector<std::string> texts;
  for (const source_rules::Edit& edit : source_rules::SimplifyTypes(*program->unit)) {
    texts.push_back(ApplySplices(program->text, {0, static_cast<uint32_t>(program->text.size())},
                                 edit.splices));
  }
  EXPECT_THAT(texts, testing::Contains(testing::HasSubstr("(int4)(1, 2, 3, 0)")));
}

TEST(ReduceProgram, StopsOnStopDecision) {
  int edit_count = 0;
  ReduceProgram(*clc::ParseProgram(kLargeProgram), {}, [&](const ProgramEdit&) {
    return ++edit_count < 3 ? EditDecision::kRejected : EditDecision::kStop;
  });
  EXPECT_EQ(edit_count, 3);
}

TEST(ReduceProgram, ReplacesOperandsWithRecordedValues) {
  Scenario scenario = *ParseScenario(R"(clobber 1
    program p {
      kernel void k(int unused, global int* out, global float* in) {
        out[get_global_id(0)] = convert_int_sat(sqrt(in[get_global_id(0)] - 2));
      }
    }
    kernel k p.k
    buffer out size=8
    buffer in size=8 data=float(6, 1)
    launch k(int(0), out, in) global=2
  )");
  const DeviceModel& device = DeviceModel::GetUnboundedModel();
  ReduceProgram(scenario.statements[0].GetCommand<DeclareProgram>()->source, {"k"_name},
                [&](const ProgramEdit& edit) {
                  const auto edited_scenario = ApplyProgramEdit(scenario, 0, edit, device);
                  const auto plan = MakePlan(edited_scenario.value_or(Scenario{}), device);
                  const auto has_nan_feature = [](const FeatureSet& features) {
                    return features.HasFeature({"convert_sat"_name, "NaN"_name});
                  };
                  if (!plan.ok() || absl::c_none_of(plan->features, has_nan_feature))
                    return EditDecision::kRejected;
                  scenario = *edited_scenario;
                  return EditDecision::kAccepted;
                });
  EXPECT_THAT(PrintScenario(scenario),
              testing::HasSubstr("= convert_uint_sat(in[get_global_id(0)]);"));
  EXPECT_THAT(PrintScenario(scenario), testing::HasSubstr("launch k(out, recorded"));
}

}  // namespace
}  // namespace clobber
