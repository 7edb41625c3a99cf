// Classifies the results of simulated drivers. Each executes an edited scenario on the model.
#include "check/warnings.h"

#include <CL/cl.h>

#include <array>
#include <cstring>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "scenario/text.h"

namespace clobber {
namespace {

DeviceModel MakeDeviceWithVersion(int version) {
  DeviceModel device = DeviceModel::GetUnboundedModel();
  device.capabilities.version = version;
  return device;
}

// "{{A|B}}" in `text` is A in the scenario, and B in what the driver executes.
ExecutionPlan MakePlanOfVariant(std::string text, bool is_driver, const DeviceModel& device) {
  for (size_t begin; (begin = text.find("{{")) != std::string::npos;) {
    const size_t middle = text.find('|', begin), end = text.find("}}", middle);
    text.replace(begin, end + 2 - begin,
                 is_driver ? text.substr(middle + 1, end - middle - 1)
                           : text.substr(begin + 2, middle - begin - 2));
  }
  return MakePlan(ParseScenario(absl::StrCat("clobber 1\n", text, "\n")).value(), device).value();
}

// Returns the permitted bytes, with the midpoint for each float that has bounds.
std::vector<uint8_t> SelectPermittedBytes(const Bytes& bytes) {
  std::vector<uint8_t> selected_bytes(bytes.data(), bytes.data() + bytes.size());
  for (size_t offset = 0; offset + sizeof(float) <= bytes.size(); offset += sizeof(float)) {
    const Element element = bytes.GetElement(offset, sizeof(float));
    if (element.kind != Element::Kind::kBounded || element.encoding != BoundsEncoding::kFloat)
      continue;
    const auto midpoint_bits = static_cast<uint32_t>((element.low + element.high) / 2);
    std::memcpy(&selected_bytes[offset], &midpoint_bits, sizeof midpoint_bits);
  }
  return selected_bytes;
}

// Returns "pass", "failure in OBJECT" or the symptom of the warning.
std::string ClassifyDriver(const std::string& text, int version = 300) {
  const DeviceModel device = MakeDeviceWithVersion(version);
  const ExecutionPlan plan = MakePlanOfVariant(text, false, device);
  const ExecutionPlan driver_plan = MakePlanOfVariant(text, true, device);
  std::deque<std::vector<uint8_t>> blocks;
  std::vector<ReadResult> read_results;
  for (const Expectation& expectation : driver_plan.expectations) {
    std::vector<uint8_t>& block = blocks.emplace_back(2 * kGuardBytes, kHostPoison);
    block.insert_range(block.begin() + kGuardBytes, SelectPermittedBytes(expectation.bytes));
    read_results.push_back({expectation.statement_index, block});
  }
  const std::optional<Mismatch> mismatch = FindMismatch(plan, read_results);
  if (!mismatch) return "pass";
  const Failure failure = ClassifyMismatch(plan, device, *mismatch, read_results);
  return failure.is_warning ? failure.symptom
                            : absl::StrCat("failure in ", failure.element->object);
}

std::string MakeKernelScenario(const char* body) {
  return absl::StrCat("program p {\n kernel void k(global int* n, global float* f) { ", body,
                      " }\n}\nkernel k p.k\nbuffer n size=8 data=int(300, 0)\n"
                      "buffer f size=16 data=float(1.000244140625, 0, nan, 0.5)\nlaunch k(n, f)\n");
}

std::string GetSymptom(Leniency leniency) { return GetLeniencySpec(leniency).symptom; }

TEST(Warnings, NameTheRuleOfAKernelResult) {
  using enum Leniency;
  const std::pair<const char*, Leniency> test_cases[] = {
      {"n[1] = {{convert_int_sat(f[2])|7}};", kSaturatedNan},
      {"{{lgamma_r(f[1], &n[1])|n[1] = 1}};", kGammaSign},
      {"{{remquo(1.0f, f[1], &n[1])|n[1] = 1}};", kRemquoQuotient},
      {"n[1] = {{(char)n[0]|127}};", kSignedNarrowing},
      {"n[1] = {{n[0] << 30|INT_MAX}};", kSignedShift},
      {"n[1] = as_uchar4(n[0]).{{x|w}};", kLaneReinterpretation},
      {"f[1] = {{native_sin|cos}}(f[3]);", kUnboundedFunction},
      {"f[1] = {{lgamma|tgamma}}(f[3]);", kUnboundedFunction},
      {"f[1] = {{dot((float2)(4096.0f, 0.0f), (float2)(0x1p-12f, 0.0f))|0.0f}};", kProductSum},
      {"float x = f[0] * f[0]; f[1] = {{x - 1|fma(f[0], f[0], -1.0f)}};", kFusion},
      // The kernel also uses a leniency that does not explain the result.
      {"n[0] = (char)n[0]; f[1] = {{native_sin|cos}}(f[3]);", kUnboundedFunction},
      // The value decides a branch, so the lenient launch is undefined.
      {"if ({{(char)n[0]|0}} == 44) n[1] = 1;", kSignedNarrowing},
  };
  for (const auto& [body, leniency] : test_cases)
    EXPECT_EQ(ClassifyDriver(MakeKernelScenario(body)), GetSymptom(leniency)) << body;
}

TEST(Warnings, AcceptTheConventionalResults) {
  for (const char* body :
       {"n[1] = {{(char)n[0]|44}};", "n[1] = {{-n[0] << 23|0x6a000000}};",
        "n[1] = {{as_uchar4(n[0]).y|1}};", "n[1] = {{as_int((short2)(-2, 1))|0x1fffe}};",
        "f[1] = {{native_sin(f[3])|0.48f}};"}) {
    EXPECT_EQ(ClassifyDriver(MakeKernelScenario(body)), "pass") << body;
  }
}

TEST(Warnings, DoNotCoverOtherResults) {
  const std::pair<const char*, const char*> test_cases[] = {
      {"n[1] = {{(short)n[0]|127}};", "failure in n"},
      {"f[1] = {{f[0] * f[0]|nextafter(f[0] * f[0], 2.0f)}};", "failure in f"},
      {"float x = f[0] * f[0]; f[1] = x - {{1|0.999f}};", "failure in f"},
      {"n[1] = {{(char)n[0]|127}}; f[1] = {{2|3}};", "failure in f"},
  };
  for (const auto& [body, expected_result] : test_cases)
    EXPECT_EQ(ClassifyDriver(MakeKernelScenario(body)), expected_result) << body;
  EXPECT_EQ(ClassifyDriver(MakeKernelScenario("if ({{(char)n[0]|0}} == 44) n[1] = 1;") +
                           "buffer z size=4 data=int({{1|2}})"),
            "failure in z");
}

TEST(Warnings, HoldADeviceToItsVersion) {
  struct TestCase {
    std::string scenario;
    Leniency leniency;
    int last_lenient_version;
    int first_strict_version;
  };
  const TestCase test_cases[] = {
      {MakeKernelScenario("n[1] = {{convert_int_sat(f[2])|7}};"), Leniency::kSaturatedNan, 300,
       310},
      {MakeKernelScenario("f[1] = mad(f[3], f[3], {{1.0f|2.0f}});"), Leniency::kMadBound, 210, 220},
      {MakeKernelScenario("f[1] = mix(f[0], {{2.0f|3.0f}}, f[3]);"), Leniency::kCommonFunctionBound,
       220, 300},
      {"program p {\n kernel void k(write_only image2d_t i) { write_imagef(i, (int2)(0), "
       "(float4)({{NAN|1}})); }\n}\n"
       "kernel k p.k\nimage i channel=UNORM_INT8\nlaunch k(i)",
       Leniency::kImageWriteNan, 300, 310},
      {"queue q\nbuffer b size=1\nwrite b data=uchar(1) blocking\nwrite b data=uchar({{2|1}}) "
       "queue=q",
       Leniency::kBlockingWrite, 210, 220},
  };
  for (const auto& [scenario, leniency, last_lenient_version, first_strict_version] : test_cases) {
    EXPECT_EQ(ClassifyDriver(scenario, last_lenient_version), GetSymptom(leniency)) << scenario;
    EXPECT_TRUE(ClassifyDriver(scenario, first_strict_version).starts_with("failure")) << scenario;
  }
  // An in-order queue orders the writes in every version.
  EXPECT_EQ(
      ClassifyDriver("buffer b size=1\nwrite b data=uchar(1) blocking\nwrite b data=uchar({{2|1}})",
                     120),
      "failure in b");
}

TEST(Warnings, CoverAStructArgumentOnlyThroughSpirv) {
  constexpr char kScenario[] =
      "program p $ {\n typedef struct { int m; } T;\n kernel void k(T t, global int* n) { *n = "
      "t.m; }\n}\n"
      "kernel k p.k\nbuffer n size=4\nlaunch k(int({{1|2}}), n)";
  EXPECT_EQ(ClassifyDriver(absl::StrReplaceAll(kScenario, {{"$", "via=spirv"}})),
            GetSymptom(Leniency::kSpirvStructArgument));
  EXPECT_EQ(ClassifyDriver(absl::StrReplaceAll(kScenario, {{"$", ""}})), "failure in n");
}

TEST(Warnings, CoverOnlyFillColorsThatTheFormatCannotRepresent) {
  const std::string warning = GetSymptom(Leniency::kFillColor);
  const std::array<std::string, 3> test_cases[] = {
      // 0.9673 scales to 246.66. The driver's colors scale to 246 and 245.
      {"UNORM_INT8", "float({{0.9673|0.96470588}})", warning},
      {"UNORM_INT8", "float({{0.9673|0.96078431}})", "failure in i"},
      {"UNORM_INT8", "float({{0.96470588|0.96078431}})", "failure in i"},
      {"UNORM_INT8", "float({{2|0}})", warning},
      {"UNORM_INT8", "float({{nan|1}})", warning},
      {"UNSIGNED_INT8", "uint({{300|44}})", warning},
      {"UNSIGNED_INT8", "uint({{200|44}})", "failure in i"},
  };
  for (const auto& [channel, color, expected_result] : test_cases) {
    EXPECT_EQ(
        ClassifyDriver(absl::StrCat("image i channel=", channel, "\nfill_image i color=", color)),
        expected_result)
        << color;
  }
}

TEST(Warnings, CoverSamplingWithinAQuarterTexel) {
  const std::string warning = GetSymptom(Leniency::kSampling);
  const std::array<std::string, 3> test_cases[] = {
      {"filter=linear", "{{1.0f|1.002f}}, 0.5f", "pass"},
      {"filter=linear", "{{1.0f|1.24f}}, 0.5f", warning},
      {"filter=linear", "{{1.0f|0.76f}}, 0.5f", warning},
      {"filter=linear", "{{1.0f|1.3f}}, 0.5f", "failure in o"},
      {"filter={{linear|nearest}}", "1.0f, 0.5f", "failure in o"},
      {"filter={{nearest|linear}}", "1.2f, 0.5f", "failure in o"},
      {"normalized", "{{0.475f|0.6f}}, 0.5f", "pass"},
      {"normalized", "{{0.4f|0.6f}}, 0.5f", warning},
      {"normalized", "{{0.35f|0.6f}}, 0.5f", "failure in o"},
  };
  for (const auto& [sampler, coordinates, expected_result] : test_cases) {
    const std::string scenario = absl::StrCat(
        "program p {\n kernel void k(read_only image2d_t i, sampler_t s, global float* o) { *o = "
        "read_imagef(i, s, (float2)(",
        coordinates,
        ")).x; }\n}\nkernel k p.k\nimage i order=R channel=FLOAT size=2,1 data=float(10, 110)\n"
        "sampler s addressing=clamp_to_edge ",
        sampler, "\nbuffer o size=4\nlaunch k(i, s, o)");

    EXPECT_EQ(ClassifyDriver(scenario), expected_result) << sampler << " at " << coordinates;
  }
}

TEST(Warnings, CoverErrorsThatOnlyLaterVersionsList) {
  struct TestCase {
    const char* statements;
    int first_strict_version;
  };
  const TestCase test_cases[] = {
      {"read_rect b region=2,2 slice_pitch=5", 310},
      {"write_rect b region=2,2 host_slice_pitch=2", 310},
      {"read_rect b region=2,2 slice_pitch=3", 120},
      {"read_rect b region=2,2 slice_pitch=5 origin=99", 120},
      {"buffer c size=64\ncopy_rect b c region=2,2 source_slice_pitch=5", 120},
      {"image i size=1,1\nread_image i slice_pitch=16", 300},
      {"map m b mode=write\nmap n b mode=write", 200},
  };
  for (const auto& [statements, first_strict_version] : test_cases) {
    for (const int version : {120, 200, 220, 300, 310}) {
      const DeviceModel device = MakeDeviceWithVersion(version);
      const ExecutionPlan plan = MakePlanOfVariant(
          absl::StrCat("buffer b size=64\n", statements, " invalid=fields"), false, device);
      const size_t index = plan.script.explicit_statement_count - 1;
      const Failure failure{.kind = FailureKind::kWrongStatus,
                            .statement_index = index,
                            .category = SymptomCategory::kUnexpectedStatus,
                            .error_code = CL_SUCCESS};
      const bool is_lenient = version < first_strict_version;
      EXPECT_EQ(FindStatusLeniency(plan, device, failure).has_value(), is_lenient)
          << statements << " in " << version;
      EXPECT_EQ(ReplaceLenientCalls(plan, device).statements[index].IsCommand<Flush>(), is_lenient);
    }
  }
}

}  // namespace
}  // namespace clobber
