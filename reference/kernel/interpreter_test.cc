#include "reference/kernel/interpreter.h"

#include <deque>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace clobber {
namespace {

using ::testing::HasSubstr;

// The kernel's parameters are `out`, `in` and `alias`, which aliases `out`. Each buffer initially
// holds the ints 0 to 1023. In `body`, `i` is the global id and `l` is the local id.
struct KernelCase {
  std::string body;
  std::string expected;  // the leading ints of `out` (? if unspecified), or an error substring
  std::string preamble = "";
  uint64_t global_size = 4;
  uint64_t local_size = 2;  // 0 lets the driver choose
};

std::string FormatInts(const Bytes& bytes, size_t int_count) {
  std::vector<std::string> int_values;
  for (size_t i = 0; i < int_count; ++i) {
    const Element element = bytes.GetElement(4 * i, 4);
    int_values.push_back(element.kind == Element::Kind::kExact
                             ? absl::StrCat(static_cast<int32_t>(element.low))
                         : element.kind == Element::Kind::kUnspecified ? "?"
                                                                       : "~");
  }
  return absl::StrJoin(int_values, " ");
}

Bytes MakeSequentialInts() {
  std::vector<int32_t> int_values(1024);
  std::iota(int_values.begin(), int_values.end(), 0);
  const auto* first_byte = reinterpret_cast<const uint8_t*>(int_values.data());
  return Bytes({first_byte, first_byte + 4 * int_values.size()});
}

struct TestLaunch {
  explicit TestLaunch(const std::string& source) {
    const auto parse_result = clc::ParseProgram(source);
    EXPECT_TRUE(parse_result.ok()) << parse_result.status();
    program = parse_result.ok() ? *parse_result : *clc::ParseProgram("kernel void k() {}");
    launch.program = program.get();
    launch.max_operation_count = 1 << 20;
  }
  absl::Status RunKernel(const std::vector<KernelArgument>& arguments) {
    launch.arguments = arguments;
    return InterpretLaunch(launch, requirements, report);
  }

  Bytes output = MakeSequentialInts();
  Bytes input = MakeSequentialInts();
  BufferView output_view{&output, 0, output.size()};
  std::shared_ptr<const clc::Program> program;
  KernelLaunch launch;
  RequirementCollector requirements{DeviceModel::GetUnboundedModel()};
  LaunchReport report;
};

// Runs each of `cases` twice, because the second launch reuses the scratch memory of the first.
void CheckKernelCases(bool is_defined, const std::vector<KernelCase>& cases) {
  for (size_t run_index = 0; run_index < 2 * cases.size(); ++run_index) {
    const KernelCase& test_case = cases[run_index / 2];
    SCOPED_TRACE(test_case.preamble + test_case.body);
    TestLaunch test_launch(
        test_case.preamble +
        "kernel void k(global int* out, global const int* in, global int* alias) {"
        "int i = get_global_id(0), l = get_local_id(0);" +
        test_case.body + "}");
    test_launch.launch.global_size[0] = test_case.global_size;
    if (test_case.local_size) test_launch.launch.local_size = {test_case.local_size, 1, 1};
    const absl::Status status = test_launch.RunKernel(
        {test_launch.output_view, BufferView{&test_launch.input, 0, test_launch.input.size()},
         test_launch.output_view});
    EXPECT_EQ(status.ok(), is_defined) << status;
    if (!is_defined) {
      EXPECT_THAT(std::string(status.message()), HasSubstr(test_case.expected));
      continue;
    }
    EXPECT_EQ(FormatInts(test_launch.output, std::ranges::count(test_case.expected, ' ') + 1),
              test_case.expected);
  }
}
void ExpectResults(const std::vector<KernelCase>& cases) { CheckKernelCases(true, cases); }
void ExpectRejections(const std::vector<KernelCase>& cases) { CheckKernelCases(false, cases); }

constexpr char kPairType[] = "typedef struct { char c; int n; } Pair;";
const std::string kLocalBarrier = "barrier(CLK_LOCAL_MEM_FENCE);";

TEST(Interpreter, EvaluatesExpressions) {
  ExpectResults({
      {"out[i] = in[i + 1] * 3;", "3 6 9 12 4"},
      {"int x = i; int y = x++; out[i] = 10 * y + ++x;", "2 13 24 35"},
      {"uchar c = 254; c += i; out[i] = c;", "254 255 0 1"},
      {"char c = 125 + l; c += 2; out[i] = c;", "127 -128 127 -128"},
      {"out[i] = 6 / i;", "? 6 3 2"},
      {"bool b = i; b += 1; out[i] = b + (bool)(0.5f * i);", "1 2 2 2"},
      {"int n = 0; out[i] = i > 1 && ++n; out[i] += 10 * n;", "0 0 11 11"},
      {"out[i] = !i || 7 % i;", "1 0 1 1"},
      {"out[i] = i ? 7 % i : -1;", "-1 0 1 1"},
      {"out[i] = 6 / i ? 1 : 2;", "? 1 1 1"},
      {"out[i] = 6 / i && 0;", "0 0 0 0"},
      {"int x; out[i] = (x = i, x + 1);", "1 2 3 4"},
      {"int4 v = (int4)(i, (int2)(5), 7); v.yx = v.xy; out[i] = v.y * 10 + v.lo.x;", "5 15 25 35"},
      {"int2 v = (int2)(i, 1); v.yx = v; out[i] = 10 * v.x + v.y;", "10 11 12 13"},
      {"int2 v; v.y = i; v.y++; out[i] = v.y;", "1 2 3 4"},
      {"int2 v = (int2)(i, 3) > 1 ? (int2)(7) : 8; out[i] = v.x + v.y;", "15 15 14 14"},
      {"out[i] = mad_sat(2, -i, 5) + sizeof(short3);", "13 11 9 7"},
  });
  ExpectRejections({
      {"out[i] = INT_MAX - 1 + i;", "signed overflow, by work-item 2 in `INT_MAX - 1 + i`"},
      {"int x = INT_MIN; x--;", "signed overflow"},
      {"out[i] = 7 % i;", "remainder by zero"},
      {"int x; if (i) x = 1; out[i] = x;", "uninitialized variable, by work-item 0"},
      {"int2 v; v.x = 1; out[i] = v.y;", "uninitialized variable"},
      {"if (6 / i) out[i] = 1;", "depends on an unspecified value"},
      {"out[6 / i] = 1;", "depends on an unspecified value"},
      {"6 / i && out[i]++;", "depends on an unspecified value"},
  });
}

// [Floating-point Macros and Pragmas]
TEST(Interpreter, FusesOnlyProductsInSums) {
  const std::string declaration = "float x = 1.000244140625f + i; ";
  ExpectResults({
      {declaration + "out[i] = as_int(x * x);", "1065357312"},
      {declaration + "out[i] = as_int(x * x - 1);", "?"},
      {declaration + "out[i] = as_int(as_float(x * x) - 1);", "?"},
      {declaration + "out[i] = as_int(convert_float(x * x) - 1);", "?"},
      {declaration + "out[i] = as_int(((float2)(x) * x).y - 1);", "?"},
      {declaration + "out[i] = as_int(x * x) - 1;", "1065357311"},
      {declaration + "float y = -1; y += -(x * -x); out[i] = as_int(y);", "?"},
  });
}

TEST(Interpreter, RejectsUnsequencedAccesses) {
  const std::string increment_function = "int bump(int* p) { return ++*p; }";
  ExpectResults({
      {"int x = i, y = 1; out[i] = x++ + y++;", "1 2 3 4"},
      {"out[2 * i] = alias[2 * i + 1]++;", "1 2 3 4"},
      {"int x = i, y = 0; out[i] = bump(&x) + bump(&y);", "2 3 4 5", increment_function},
      {"int x = 1; out[i] = f(x++) + f(i);", "1 2 3 4",
       "int f(int n) { int a[1] = {n}; return a[0]; }"},
  });
  ExpectRejections({
      {"int x = 0; out[i] = x++ + x;", "unsequenced operands"},
      {"out[i] = i++;", "unsequenced operands"},
      {"int x = 0; x = x++;", "unsequenced operands"},
      {"out[i] = alias[i]++;", "unsequenced operands"},
      {"int x = 0; out[i] = bump(&x) + x;", "unsequenced operands", increment_function},
      {"int x = 0; int a[2] = {x, x++};", "unsequenced operands"},
      {"l = out[i] + f();", "unsequenced operands",
       "int f() { barrier(CLK_GLOBAL_MEM_FENCE); return 1; }"},
  });
}

TEST(Interpreter, ExecutesControlFlow) {
  ExpectResults({
      {"if (i == 1) return; if (l) out[i] = 7; else out[i] = 8;", "8 1 8 7"},
      {"int s = 0; for (int n = 0; n < 9; n++) { if (n == 1) continue; if (n > i) break; s += n; }"
       "out[i] = s;",
       "0 0 2 5"},
      {"int n = 0; do n += 2; while (n < i); out[i] = n;", "2 2 2 4"},
      {"int n = i, s = 0; switch (n) { case 1: s += 1; n = 2; default: s += 10; break;"
       "case 2: s += 100; case 3: s += 1000; } out[i] = s;",
       "10 11 1100 1000"},
      {"while (1) { switch (out[i]++) { case 0: case 1: continue; case 2: break; default: return; }"
       "out[i] += 10; }",
       "14 14 14 4"},
      {"out[i] = f(i) + f(1);", "2 4 6 8",
       "int f(int n) { for (int k = 0;; k++) if (k == n) return 2 * k; }"},
      {"out[0] = 0; for (int n = 0; n < 1000; n++) out[0] += n;", "499500", "", 1, 1},
  });
  ExpectRejections({
      {"out[i] = f(i);", "without returning", "int f(int n) { if (n) return 1; }"},
      {"while (1) {}", "exceeds the 1048576 that remain"},
      {"for (int n = 0; n < 2; n++) { int x; if (n) out[i] = x; x = 1; }", "uninitialized"},
  });
}

TEST(Interpreter, ChecksArraysAndPointers) {
  ExpectResults({
      {"int a[2][2] = {{1, 2}, {3}}; out[i] = a[i / 2][l];", "1 2 3 0"},
      {"int x = 1, y = 2; int* p = l ? &x : &y; *p += 10; out[i] = *p + x;", "13 22 13 22"},
      {"global int* p = out + 4; p -= i + 1; *p = p - out + 10;", "10 11 12 13"},
      {"int x = i; int* a[2] = {&x}; out[i] = a[l] ? *a[l] : -1;", "0 -1 2 -1"},
      {"int a[2]; out[i] = (&a[2] > a) + (a + l == &a[1]) + (out == 0);", "1 2 1 2"},
      {"int x, y; out[i] = &x + l == &y;", "0 ? 0 ?"},
      {"out[i] = *p[l] + t[i];", "12 11 14 12",
       "constant int t[] = {5, 6, 7, 7}; constant int* constant p[] = {&t[2], t};"},
      {"out[i] = 0; ((global uchar*)out)[4 * i + 1] = i;", "0 256 512 768"},
      {"if (i < 2) vstore3(vload3(1, in + i), i, out);", "3 4 5 4 5 6 6"},
      {"if (!i) { ((global int3*)out)[0] = 7; ((global int2*)out)[2].y = 8; }", "7 7 7 ? 4 8 6"},
      {"short h[2]; vstore_half(1.5f * i, 0, (global half*)(out + 8 + i));"
       "out[i] = 2 * vload_half(2 * i, (global half*)(out + 8));",
       "0 3 6 9"},
  });
  ExpectRejections({
      {"out[1021 + i] = 1;", "passes the end of its array, by work-item 3"},
      {"out[i - 1] = 1;", "arithmetic is out of bounds"},
      {"out[i + 0x4000000000000000l] = 1;", "arithmetic is out of bounds"},
      {"int a[2][2] = {0}; out[i] = a[0][2 * l];", "end of its array"},
      {"int a[2][2] = {0}; int* p = a[0]; out[i] = p[i];", "arithmetic is out of bounds"},
      {"int a[2]; a[0] = 1; out[i] = a[l];", "uninitialized memory, by work-item 1"},
      {"global int* p = 0; *p = 1;", "NULL pointer"},
      {"int* p; { int x = 1; p = &x; } out[i] = *p;", "dangling pointer"},
      {"int* p = f(); f(); out[i] = *p;", "dangling pointer", "int* f() { int x = 1; return &x; }"},
      {"int x, y; out[i] = &x < &y;", "different objects"},
      {"((global int*)in)[i] = 1;", "const or read-only"},
      {"const int x = 1; *(int*)&x = 2;", "const or read-only"},
      {"*(global int2*)(out + i) = 1;", "misaligned, by work-item 1"},
      {"char a[8]; *(int*)a = 1;", "misaligned"},
      {"out[i] = 1; l = ((global float*)out)[i];", "incompatible with the effective type"},
      {"float x = 1; out[i] = *(int*)&x;", "incompatible with the effective type"},
      {"f(out + i, alias + i);", "restrict", "void f(global int* restrict a, global int* b) {}"},
  });
}

TEST(Interpreter, ChecksStructsAndUnions) {
  const std::string union_type = "typedef union { int n; uchar b[4]; short s; } Word;";
  ExpectResults({
      {"Pair a = {1, i}, b = a; b.n++; out[i] = (l ? a : b).n + a.c;", "2 2 4 4", kPairType},
      {"Pair a = {1, i}; out[i] = f(f(a)).n + a.n;", "2 4 6 8",
       std::string(kPairType) + "Pair f(Pair p) { p.n++; return p; }"},
      {"Pair a; a.n = i; Pair b = a; out[i] = b.n;", "0 1 2 3", kPairType},
      {"Word w = {0x100}; w.b[0] = i; out[i] = w.n;", "256 257 258 259", union_type},
      {"Word w = {0}; w.s = 1; out[i] = l ? w.n : w.b[0];", "1 ? 1 ?", union_type},
      {"struct S s = {1, i}; s.n++; out[i] = s.n + sizeof(s);", "6 7 8 9",
       "struct __attribute__((packed)) S { char c; int n; };"},
  });
  ExpectRejections({
      {"Pair a; a.n = i; Pair b = a; out[i] = b.c;", "uninitialized memory", kPairType},
      {"Word w; int* p = &w.n; w.s = 1; *p = 2;", "incompatible with the effective type",
       union_type},
      {"struct S s; int* p = &s.n;", "misaligned",
       "struct __attribute__((packed)) S { char c; int n; };"},
  });
}

TEST(Interpreter, EvaluatesWorkItemFunctions) {
  ExpectResults({
      {"out[i] = 100 * get_group_id(0) + 10 * get_local_size(0) + l;", "20 21 120 121 210", "", 5},
      {"out[i] = get_num_groups(i) + 10 * get_global_id(i + 1);", "2 1 1 1"},
      {"out[i] = get_enqueued_local_size(0) + get_local_linear_id();", "2 3 2", "", 3},
      {"out[i] = get_local_size(i);", "? 1 1 1", "", 4, 0},
      {"if (i >= 996) out[i - 996] = get_group_id(0);", "99 99 99 99", "", 1000, 10},
  });
  TestLaunch test_launch(
      "kernel void k(global int* out) {"
      "out[get_global_linear_id()] = get_global_id(1) - get_global_offset(1) + 10 * "
      "get_work_dim(); }");
  test_launch.launch.dimension_count = 2;
  test_launch.launch.global_size = {2, 2, 1};
  test_launch.launch.global_offset = {5, uint64_t{1} << 32, 0};
  ASSERT_TRUE(test_launch.RunKernel({test_launch.output_view}).ok());
  EXPECT_EQ(FormatInts(test_launch.output, 4), "20 20 21 21");
  EXPECT_EQ(test_launch.requirements.GetRequirements()[Limit::kAddressBits], 64);
}

TEST(Interpreter, ChecksBarriersAndDetectsRaces) {
  const std::string local_store = "local int s[2]; s[l] = i;";
  ExpectResults({
      {local_store + kLocalBarrier + "out[i] = s[1 - l];", "1 0 3 2"},
      {local_store + "if (i < 2) {" + kLocalBarrier + "out[i] = s[0] + 7; }", "7 7 2 3"},
      {"int x = out[i ^ 1]; barrier(CLK_GLOBAL_MEM_FENCE); alias[i] = x;", "1 0 3 2"},
      {"out[i] = out[500] + out[i];", "500 501", "", 400, 0},
      {local_store + kLocalBarrier + "out[i] = s[1 - l];", "1 0 3 2", "", 400},
  });
  ExpectRejections({
      {"out[0] = 1;", "race in global memory"},
      {"out[i] = alias[i + 1];", "race in global memory"},
      {"out[i % 300] = 1;", "race in global memory, by work-item 300", "", 400},
      {"out[i] = 1; if (i == 3) ((global char*)out)[1] = 2;", "race in global memory"},
      {"global int2* v = (global int2*)out + i / 2; if (l) (*v).x = 1; else (*v).y = 1;", "race"},
      {"int x = out[i ^ 1];" + kLocalBarrier + "out[i] = x;", "race in global memory"},
      {"int x = out[0]; barrier(CLK_GLOBAL_MEM_FENCE); if (i == 3) out[0] = x;", "race"},
      {"int x = out[i ^ 1]; barrier(CLK_GLOBAL_MEM_FENCE); out[i] = x;", "race", "", 4, 0},
      {local_store + "out[i] = s[1 - l];", "race in local memory"},
      {local_store + kLocalBarrier + "s[l] = s[1 - l];", "race in local memory"},
      {"local int s; if (!i) s = 1;" + kLocalBarrier + "out[i] = s;", "uninitialized"},
      {"if (l)" + kLocalBarrier, "only part of a work-group"},
      {"if (i == 3) return;" + kLocalBarrier, "only part of a work-group"},
      {"for (int n = 0; n <= l; n++)" + kLocalBarrier, "only part of a work-group"},
      {"local int s[4]; s[i] = 1;", "without a local size", "", 4, 0},
  });
}

TEST(Interpreter, ExecutesAtomics) {
  ExpectResults({
      {"atomic_add(out, i); atomic_inc(out); atomic_max(out + 1, i);", "10 3"},
      {"out[i + 4] = atomic_xchg(out + i, 9);", "9 9 9 9 0 1 2 3"},
      {"out[i + 1] = atomic_inc(out);", "4 ? ? ? ?"},
      {"if (i == 0 || i == 399) out[1 + !i] = atomic_inc(out);", "2 ? ?", "", 400},
      {"if (l) atomic_add(out, 1); else atomic_or(out, 1); atomic_cmpxchg(out + 1, 1, i);", "? ?"},
      {"local int s; if (!l) s = 0;" + kLocalBarrier + "atomic_add(&s, i);" + kLocalBarrier +
           "atomic_or(&s, 8);" + kLocalBarrier + "out[i] = s;",
       "9 9 13 13"},
  });
  ExpectRejections({
      {"atomic_inc(out); out[i + 1] = out[0];", "race"},
      {"if (!i) out[0] = 0; atomic_inc(out);", "race"},
      {"out[atomic_inc(out) & 1] = 1;", "depends on an unspecified value"},
  });
}

TEST(Interpreter, ExecutesWorkGroupFunctionsAndAsyncCopies) {
  const std::string async_copy =
      "local int s[2]; event_t e = async_work_group_strided_copy(s, in + 9 + i - l, 2, 3, 0);";
  ExpectResults({
      {"out[i] = work_group_reduce_add(i) + 10 * work_group_broadcast(i, 1);", "11 11 35 35"},
      {"out[i] = work_group_scan_exclusive_max(i);", "-2147483648 0 -2147483648 2"},
      {"out[i] = work_group_scan_inclusive_add(i);", "0 1 2 5"},
      {"out[i] = work_group_all(i);", "0 0 ? ?"},
      {"out[i] = work_group_any(i == 3) != 0;", "0 0 1 1"},
      {async_copy + "wait_group_events(1, &e); out[i] = s[l];", "9 12 11 14"},
      {"local int s[2]; s[l] = -i;" + kLocalBarrier +
           "event_t e = async_work_group_copy(out + i - l, s, 2, 0); wait_group_events(1, &e);",
       "0 -1 -2 -3 4"},
  });
  ExpectRejections({
      {"work_group_broadcast(i, l);", "argument is not uniform"},
      {"work_group_broadcast(i, 2);", "out of range for work_dim=1"},
      {"work_group_reduce_add(INT_MAX);", "signed overflow"},
      {async_copy, "returns with a pending async copy"},
      {async_copy + kLocalBarrier + "out[i] = s[l];", "overlaps a pending async copy"},
      {"local int s[2]; s[l] = 1; event_t e = async_work_group_copy(out + i - l, s, 2, 0);",
       "race"},
  });
}

TEST(Interpreter, CopiesByValueArgumentsPerWorkItem) {
  TestLaunch test_launch(std::string(kPairType) +
                         "kernel void k(global Pair* out, Pair p, short2 v, global int* none) {"
                         "p.n += get_global_id(0) + v.y + !none; out[get_global_id(0)] = p; }");
  test_launch.launch.global_size[0] = 2;
  const uint8_t pair_bytes[] = {1, 0, 0, 0, 10, 0, 0, 0};
  const uint8_t vector_bytes[] = {0, 0, 0xfe, 0xff};
  ASSERT_TRUE(
      test_launch.RunKernel({test_launch.output_view, pair_bytes, vector_bytes, BufferView{}})
          .ok());
  EXPECT_EQ(FormatInts(test_launch.output, 5), "? 9 ? 10 4");
}

TEST(Interpreter, EnforcesMemoryFlagsAndSubBufferBounds) {
  TestLaunch test_launch("kernel void k(global int* a, global int* b) { a[0] = b[1]; }");
  const auto run_kernel = [&](BufferView first_buffer, BufferView second_buffer) {
    return test_launch.RunKernel({first_buffer, second_buffer}).ToString();
  };
  EXPECT_EQ(run_kernel({&test_launch.output, 0, 8}, {&test_launch.output, 128, 8}), "OK");
  EXPECT_EQ(FormatInts(test_launch.output, 1), "33");
  EXPECT_THAT(run_kernel({&test_launch.output, 0, 8}, {&test_launch.output, 128, 4}),
              HasSubstr("end of its array"));
  EXPECT_THAT(run_kernel(test_launch.output_view, {&test_launch.output, 128, 8}),
              HasSubstr("different buffers"));
  EXPECT_THAT(run_kernel({&test_launch.input, 0, 8, Access::kReadOnly}, test_launch.output_view),
              HasSubstr("read-only"));
  EXPECT_THAT(run_kernel(test_launch.output_view, {&test_launch.input, 0, 8, Access::kWriteOnly}),
              HasSubstr("write-only"));
}

TEST(Interpreter, ReadsAndWritesImages) {
  const auto run_kernel = [](const std::string& access, const std::string& body) {
    TestLaunch test_launch(
        "constant sampler_t s = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | "
        "CLK_FILTER_NEAREST;"
        "kernel void k(" +
        access + " image1d_t to, image1d_t from) { int i = get_global_id(0);" + body + "}");
    test_launch.launch.global_size[0] = 4;
    const auto make_image_view = [](Bytes& bytes) {
      return ImageView{&bytes,         0,
                       ImageType::k1d, {ChannelOrder::kR, ChannelType::kSignedInt32},
                       {4, 1, 1},      {4, 16, 16}};
    };
    const absl::Status status = test_launch.RunKernel(
        {make_image_view(test_launch.output), make_image_view(test_launch.input)});
    return status.ok() ? FormatInts(test_launch.output, 4) : status.ToString();
  };
  EXPECT_EQ(run_kernel("write_only",
                       "write_imagei(to, i, read_imagei(from, s, i + 1) + get_image_width(to));"),
            "5 6 7 4");
  EXPECT_EQ(run_kernel("read_write", "write_imagei(to, i, 2 * read_imagei(to, i));"), "0 2 4 6");
  EXPECT_THAT(run_kernel("write_only", "write_imagei(to, i + 1, (int4)(0));"),
              HasSubstr("outside"));
  EXPECT_THAT(run_kernel("write_only", "write_imagei(to, 0, (int4)(0));"), HasSubstr("race"));
  EXPECT_THAT(run_kernel("write_only", "read_imagef(from, i);"), HasSubstr("image's channel"));
  EXPECT_THAT(run_kernel("read_write", "write_imagei(to, i, (int4)(0)); read_imagei(to, i);"),
              HasSubstr("race"));
}

TEST(Interpreter, ReportsLaunchRequirements) {
  TestLaunch test_launch(
      "constant int t[3] = {0};"
      "kernel void k(constant int* c, local int* l) { local int s[32]; s[0] = t[0]; }");
  test_launch.launch.local_size = {1, 1, 1};
  ASSERT_TRUE(
      test_launch.RunKernel({BufferView{&test_launch.input, 0, 100}, LocalMemoryArgument{256}})
          .ok());
  EXPECT_EQ(test_launch.requirements.GetRequirements()[Limit::kLocalMemorySize], 384);
  EXPECT_EQ(test_launch.requirements.GetRequirements()[Limit::kConstantBufferSize], 112);
  EXPECT_EQ(test_launch.requirements.GetRequirements()[Limit::kConstantArgumentCount], 2);
  EXPECT_EQ(test_launch.requirements.GetRequirements()[Limit::kAddressBits], 0);
}

}  // namespace
}  // namespace clobber
