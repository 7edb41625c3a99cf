#include "clc/program.h"

#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "clc/syntax.h"
#include "gtest/gtest.h"

namespace clobber::clc {
namespace {

// A program in canonical format that uses most language constructs.
constexpr absl::string_view kSampleProgram = R"(#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef struct __attribute__((packed)) {
  char c;
  int3 v __attribute__((aligned(4)));
  short a[2][3];
} S;
union U {
  uint i;
  float f;
};
struct Node {
  constant struct Node* next;
  int value;
};
typedef int Row[3];
constant struct Node last = {0, -1};
constant struct Node first = {&last, INT_MIN};
constant int table[4] = {1, 2, 1 << 4};
constant int* constant pointers[2] = {&table[1], table + 2};
const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
static S twice(S s, int* restrict count) {
  *count += 2;
  s.v.xz *= 2;
  return s;
}
__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void tour(global int4* out, constant float* in, local volatile uint* shared, S s,
    read_only image2d_t image, write_only image1d_array_t layers, global half* halves) {
  local int cells[4];
  size_t i = get_global_id(0);
  int n = 0;
  Row rows[2] = {{1, 2, 3}, {0}};
  int (*row)[3] = rows;
  int* p = &n;
  int** q = &p;
  union U u = {0x3f800000u};
  S zero = {0};
  bool b = p != 0 && (!q || n < 1);
  s = b ? twice(s, *q) : zero;
  for (int j = 0, k = 3; j < k; j++, k--) n += row[0][j] - (-k) * (j & (k | 1));
  while ((n -= 1)) {
    if (n == 7) continue;
    if (n > 9) {
      break;
    } else if (n % 2) {
      n = -(-n);
    } else {
      (void)(n++, --n);
    }
  }
  do {
    cells[get_local_id(0)] = (int)(u.f * 0x1.8p3f + in[i] / 2.5);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  } while (0);
  switch (s.c) {
    case -1:
    case sizeof(S):
      atomic_add(shared, 1);
      break;
    default:
      return;
  }
  out[i] = (int4)(s.v.lo, *pointers[1], first.next->value) << 2;
  out[i].s31 = out[i].even > 0 ? ((int4)(n)).hi : 5;
  float4 color = read_imagef(image, nearest, (int2)(n, 0));
  write_imagef(layers, (int2)(i, get_image_array_size(layers) - 1), fmin(color, INFINITY));
  vstore_half4_rtz(vload4(0, in), i, halves);
}
)";

std::string ParseAndPrintSource(absl::string_view source) {
  const auto program = ParseProgram(source);
  return program.ok() ? (*program)->text : std::string(program.status().message());
}

std::string WrapInKernel(absl::string_view body) {
  return absl::StrCat("kernel void k(global int* p, int i, int4 v, char4 c, float f) {\n  ", body,
                      "\n}\n");
}

TEST(ParseProgram, PreservesCanonicalSource) {
  const std::string text = absl::StrReplaceAll(kSampleProgram, {{"(-k)", "-k"}});
  EXPECT_EQ(ParseAndPrintSource(kSampleProgram), text);
  EXPECT_EQ(ParseProgram(kSampleProgram)->get(), ParseProgram(text)->get());
  EXPECT_EQ(ParseAndPrintSource("\xef\xbb\xbf" +
                                absl::StrReplaceAll(kSampleProgram, {{"\n", " \r\n\r\n"}})),
            text);
}

TEST(ParseProgram, NormalizesSource) {
  const std::pair<const char*, const char*> cases[] = {
      {"i = ((i) + (1 * 2));", "i = i + 1 * 2;"},
      {"i = i - (i - 1) - (2);", "i = i - (i - 1) - 2;"},
      {"i = i & 1 | i << 2 + 1;", "i = (i & 1) | (i << (2 + 1));"},
      {"i = !i == 1 || i && 2;", "i = (!i) == 1 || (i && 2);"},
      {"i = - - i + + + i;", "i = -(-i) + +(+i);"},
      {"v = (int4)i; /* all lanes */", "v = (int4)(i);"},
      {"__global const unsigned int *q = NULL;", "global const uint* q = 0;"},
      {"int a = 1, b[] = {1, 2,};", "int a = 1;\n  int b[2] = {1, 2};"},
      {"if (i) { ; i = sizeof c; } // one", "if (i) i = sizeof(char4);"},
      {"switch (i) { case 1: ; }", "switch (i) {\n    case 1:\n      break;\n  }"},
  };
  for (const auto& [source, expected] : cases)
    EXPECT_EQ(ParseAndPrintSource(WrapInKernel(source)), WrapInKernel(expected));
}

TEST(ParseProgram, RejectsInvalidStatements) {
  const std::pair<const char*, const char*> cases[] = {
      {"c + 1;", "operand types char4 and int have no common type"},
      {"v + 1u;", "operand types int4 and uint have no common type"},
      {"v = c;", "cannot convert char4 to int4"},
      {"i << v;", "cannot apply << to int and int4"},
      {"i += v;", "cannot apply += to int and int4"},
      {"f++;", "cannot apply ++ to float"},
      {"f % 2;", "cannot apply % to float and int"},
      {"f ? 1 : 2;", "condition of ?: has type float; expected an integer or pointer type"},
      {"c ? v : v;",
       "condition of ?: has type char4; expected the lane count and lane size of int4"},
      {"if (v) return;", "condition has type int4; expected a scalar or pointer"},
      {"v.xx = 1;", "assignment target of type int2 is not a modifiable lvalue"},
      {"v.s4;", "int4 has no member or swizzle 's4'"},
      {"v.xyz.hi;", "int3 has no member or swizzle 'hi'"},
      {"&v.x;", "operand of & (type int) is not an addressable variable, member or array element"},
      {"(int4)(1, 2);", "int4 literal has 2 lanes; expected 1 or 4"},
      {"local int* q = p;", "cannot convert global int* to local int*"},
      {"(constant int*)p;", "cannot cast global int* to constant int*"},
      {"local int x = 1;", "local variable 'x' must not have an initializer"},
      {"{ local int x; }",
       "local variable 'x' must be declared in the outermost block of a kernel"},
      {"constant int x = i;", "constant variable 'x' requires a constant initializer"},
      {"constant int x = 1 / 0;", "constant variable 'x' requires a constant initializer"},
      {"const int x = 1; x++;", "assignment target has read-only type private const int"},
      {"half h;", "variable 'h' has invalid type half"},
      {"int a[i];", "expected an integer constant in the range [1, 1048576]"},
      {"int a[1] = {1, 2};", "too many initializers for int[1]; expected at most 1"},
      {"int i;", "redefinition of 'i'"},
      {"int quad4;", "identifier 'quad4' is reserved"},
      {"break;", "'break' is not inside a loop or switch"},
      {"switch (i) { case 1: case 2 - 1: break; }", "duplicate case label with value 1"},
      {"k(p, i, v, c, f);", "recursive call to 'k' is not allowed in OpenCL C"},
      {"vstore4(c, 0, p);", "vstore4 has no overload for (char4, int, global int*)"},
      {"i = 18446744073709551616;",
       "numeric literal '18446744073709551616' is malformed or out of range for its type"},
      {"f = 1e39f;", "numeric literal '1e39f' is malformed or out of range for its type"},
      {"i = @;", "invalid character '@'"},
      {"i = j;", "undeclared identifier 'j'"},
  };
  for (const auto& [source, message] : cases) {
    EXPECT_EQ(ParseAndPrintSource(WrapInKernel(source)), absl::StrCat("2: ", message));
  }
}

TEST(ParseProgram, RejectsInvalidDefinitions) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "program is empty; expected at least one definition"},
      {"int x = 1;", "program-scope variable 'x' has address space private; expected constant"},
      {"kernel int k() {}", "function 'k' has invalid return type int"},
      {"kernel void step() {}", "identifier 'step' is reserved for a built-in function"},
      {"kernel void k(int* p) {}",
       "kernel 'k' has a parameter of type int*; expected a pointer to global, constant or local "
       "memory"},
      {"kernel void k(size_t n) {}",
       "kernel 'k' has a parameter of type size_t, whose layout is device-dependent"},
      {"__attribute__((packed)) kernel void k() {}",
       "attribute packed precedes the type; expected it after the declarator"},
      {"__attribute__((reqd_work_group_size(1, 1, 1))) void f() {}",
       "attribute reqd_work_group_size is allowed only before a kernel definition"},
      {"struct S { struct S s; };", "member 's' has invalid type struct S"},
      {"kernel void k() {", "expected '}', found end of input"},
      {"#define A 1",
       "unsupported directive '#define A 1'; expected '#pragma OPENCL EXTENSION name : enable'"},
  };
  for (const auto& [source, message] : cases) {
    EXPECT_EQ(ParseProgram(source, 7).status().message(), absl::StrCat("7: ", message));
  }
}

TEST(ParseProgram, RejectsSourceExceedingLimits) {
  std::string long_expression = "i";
  for (int i = 0; i < 50000; ++i) long_expression += " + i";
  EXPECT_EQ(ParseAndPrintSource(WrapInKernel(long_expression)),
            "2: expression and call depth exceeds the limit of 400");
  for (const char c : {'(', '{', '~'}) {
    EXPECT_EQ(ParseAndPrintSource(WrapInKernel(std::string(50000, c))),
              "2: nesting depth exceeds the limit of 100");
  }
  EXPECT_EQ(ParseAndPrintSource(std::string(kMaxSourceSize + 1, ' ')),
            "1: program size 1048577 exceeds the limit of 1048576 bytes");
}

TEST(ParseProgram, DescribesParameters) {
  const Kernel kernel = (*ParseProgram(kSampleProgram))->kernels.at(0);
  EXPECT_EQ(kernel.required_local_size, (Size3{4, 1, 1}));
  EXPECT_EQ(kernel.parameters[0].type, (ValueType{Scalar::kInt, 4}));
  EXPECT_EQ(kernel.parameters[1].access, Access::kReadOnly);
  EXPECT_EQ(kernel.parameters[2].kind, Parameter::Kind::kLocal);
  EXPECT_EQ(kernel.parameters[3].size, 4 + 16 + 12);
  EXPECT_EQ(kernel.parameters[3].alignment, 4);
  EXPECT_EQ(kernel.parameters[5].image_type, ImageType::k1dArray);
}

TEST(ParseProgram, CollectsOnlySignificantFeatures) {
  const std::pair<const char*, const char*> cases[] = {
      {"size_t n = get_global_id(0); p[2 * n + 1] = (uchar)p[n];", ""},
      {"int old = p[i]++; barrier(CLK_GLOBAL_MEM_FENCE); *p = old;", "postfix ++=global, barrier="},
      {"for (int j = 0; j < i; j++) p[j] = f;", "loop=, cast=float to int"},
      {"int4 w = mad_sat(v, v, v);", "mad_sat=int vector"},
  };
  for (const auto& [source, expected] : cases) {
    std::vector<std::string> feature_texts;
    for (const Feature feature : (*ParseProgram(WrapInKernel(source)))->kernels[0].features) {
      if (feature.key.GetText() == "vector argument") continue;
      feature_texts.push_back(absl::StrCat(feature.key.GetText(), "=", feature.value.GetText()));
    }
    EXPECT_EQ(absl::StrJoin(feature_texts, ", "), expected);
  }
}

TEST(AddBuildRequirements, CollectsVersionsAndFeatures) {
  const auto generic_pointer_program = *ParseProgram(WrapInKernel("int* q = p; *q = 1.5;"));
  RequirementCollector collector(DeviceModel::GetUnboundedModel());
  EXPECT_EQ(AddBuildRequirements(*generic_pointer_program, 120, collector).message(),
            "program requires -cl-std=CL2.0 or later, but is built as CL1.2");
  EXPECT_TRUE(AddBuildRequirements(*generic_pointer_program, 300, collector).ok());
  EXPECT_TRUE(collector.GetRequirements().HasExtension("cl_khr_fp64"_name));
  EXPECT_EQ(collector.GetRequirements()[Limit::kGenericAddressSpace], 1);
  EXPECT_LT(collector.GetRequirements()[Limit::kAddressBits], 64);
}

TEST(ParseProgram, RoundTripsMutatedSource) {
  const std::vector<std::string> words = absl::StrSplit(kSampleProgram, ' ');
  std::mt19937 random(1);
  int accepted_count = 0;
  for (int iteration = 0; iteration < 3000; ++iteration) {
    std::vector<std::string> mutated_words = words;
    std::string& word = mutated_words[random() % words.size()];
    word = words[random() % words.size()];
    if (iteration % 3 == 0 && !word.empty())
      word[random() % word.size()] = static_cast<char>(random());
    const auto program = ParseProgram(absl::StrJoin(mutated_words, " "));
    if (!program.ok()) continue;
    ++accepted_count;
    // The appended comment forces a cache miss.
    ASSERT_EQ(ParseAndPrintSource((*program)->text + "//"), (*program)->text)
        << "round " << iteration;
  }
  EXPECT_GT(accepted_count, 100);
}

}  // namespace
}  // namespace clobber::clc
