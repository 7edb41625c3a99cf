#include "bench/workloads.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace clobber {
namespace {

using WorkloadSuite = std::vector<Workload>;

constexpr char kArgumentKernels[] = R"(program p {
  typedef struct { uint a[16]; } Record;
  kernel void put(global uint* out, uint x) { out[get_global_id(0)] = x + get_global_id(0); }
  kernel void each(global uint* out, uint x, uint4 v, Record r, global const uint* in, local uint* l) {
    l[0] = x + v.w + r.a[11];
    out[0] = l[0] + (in ? in[1] : 5);
  }
}
buffer out size=256
buffer in size=256 data=random(1)
kernel put p.put
kernel each p.each
set put(out, uint(1))
set each(out, uint(1), uint(2), uint(3), in, local(4))
)";

constexpr char kImageKernels[] = R"(program q {
  kernel void sample(read_only image2d_t image, sampler_t sampler, global float4* out) {
    size_t x = get_global_id(0), y = get_global_id(1);
    out[y * 64 + x] = read_imagef(image, sampler, (float2)(x + 0.75f, y + 0.75f));
  }
}
image picture size=64,64 channel=UNORM_INT8 data=random(1)
image other size=64,64 channel=UNORM_INT8 data=random(2)
sampler nearest addressing=clamp_to_edge
sampler linear addressing=clamp_to_edge filter=linear
buffer texels size=65536
kernel sample q.sample
set sample(picture, nearest, texels)
)";

// A tree reduction in local memory, with a barrier inside a loop.
constexpr char kReductionKernel[] = R"(program p {
  kernel void reduce(global const uint* in, global uint* out) {
    local uint sums[32];
    size_t i = get_local_id(0);
    sums[i] = in[get_global_id(0)];
    for (size_t stride = 16; stride > 0; stride /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (i < stride) sums[i] += sums[i + stride];
    }
    if (i == 0) out[get_group_id(0)] = sums[0];
  }
}
buffer in size=65536 data=random(1)
buffer out size=2048
kernel reduce p.reduce
set reduce(in, out)
)";

constexpr char kLaunchSample[] = "launch sample global=64,64 local=16,4";
constexpr char kLaunchPut[] = "launch put global=64 local=64";

void AddArgumentWorkloads(WorkloadSuite& suite) {
  for (const auto& [kind, argument] : {std::pair("scalar", "1=uint(7)"),
                                       {"vector", "2=count(uint)"},
                                       {"struct", "3=count(uint)"},
                                       {"buffer", "4=in"},
                                       {"null", "4=null"},
                                       {"local", "5=local(64)"}}) {
    suite.push_back({absl::StrCat("set_argument/", kind), kArgumentKernels,
                     absl::StrCat("set each(", argument, ")"), "launch each local=1"});
  }
  suite.push_back({"set_argument/image", kImageKernels, "set sample(other)", kLaunchSample});
  suite.push_back({"set_argument/sampler", kImageKernels, "set sample(1=linear)", kLaunchSample});
}

void AddLaunchWorkloads(WorkloadSuite& suite) {
  suite.push_back({"launch/latency", kArgumentKernels, absl::StrCat(kLaunchPut, "\nfinish")});
  suite.push_back({"launch/pipelined", kArgumentKernels, kLaunchPut});
  suite.push_back(
      {"launch/two_with_new_values", kArgumentKernels,
       absl::StrFormat("set put(1=uint(2))\n%1$s\nset put(1=uint(3))\n%1$s", kLaunchPut)});
  suite.push_back({"launch/two_with_new_buffers", kArgumentKernels,
                   absl::StrFormat("set put(in)\n%1$s\nset put(out)\n%1$s", kLaunchPut)});
}

void AddEventWorkloads(WorkloadSuite& suite) {
  for (const std::string kind : {"in_order", "out_of_order"}) {
    const std::string setup =
        absl::StrCat(kArgumentKernels, "queue q ", kind == "in_order" ? "" : kind,
                     "\nmarker queue=q event=e\nflush queue=q");
    const auto add_workload = [&](const char* name, const std::string& iteration_body) {
      suite.push_back({absl::StrCat("events/", kind, "/", name), setup + "\n", iteration_body,
                       "finish queue=q"});
    };
    add_workload("chained_launch", absl::StrCat(kLaunchPut, " queue=q wait=e event=e"));
    // On some drivers the cost of these commands grows with the number of pending commands, so
    // their count is fixed.
    const auto repeat_16_times = [](const std::string& lines) {
      return absl::StrJoin(std::vector(16, lines), "") + "finish queue=q";
    };
    add_workload("16_markers", repeat_16_times("marker queue=q event=m\n"));
    add_workload("16_barriers",
                 repeat_16_times(absl::StrCat(kLaunchPut, " queue=q\nbarrier queue=q\n")));
    add_workload("wait", "marker queue=q event=m\nwait m");
    add_workload("user_event",
                 "user_event u\nmarker queue=q wait=u event=m\nsignal u\nwait m\nrelease u");
  }
}

void AddObjectWorkloads(WorkloadSuite& suite) {
  const auto add_workload = [&suite](const char* kind, const char* setup, const char* declaration) {
    suite.push_back(
        {absl::StrCat("create/", kind), setup, absl::StrCat(declaration, "\nrelease o")});
  };
  add_workload("buffer", "", "buffer o size=4096 backing=none");
  add_workload("buffer_with_data", "", "buffer o size=4096");
  add_workload("sub_buffer", "buffer b size=4096", "sub_buffer o b size=128");
  add_workload("image", "", "image o size=32,32 backing=none");
  add_workload("sampler", "", "sampler o");
  add_workload("queue", "", "queue o");
  add_workload("user_event", "", "user_event o\nsignal o");
  add_workload("kernel", kArgumentKernels, "kernel o p.each");
  add_workload("clone", kArgumentKernels, "clone o each");
}

void AddTransferWorkloads(WorkloadSuite& suite) {
  for (const auto& [size_label, side_length] :
       {std::pair("4KiB", 32), {"256KiB", 256}, {"4MiB", 1024}}) {
    const uint64_t byte_count = uint64_t{4} * side_length * side_length;
    const auto add_workload = [&](const char* name, const std::string& setup,
                                  const char* iteration_body) {
      suite.push_back({.name = absl::StrCat(name, "/", size_label),
                       .setup = setup,
                       .iteration_body = iteration_body,
                       .work = {WorkUnit::kBytes, static_cast<double>(byte_count)}});
    };
    const std::string buffer = absl::StrCat("buffer a size=", byte_count, " data=random(1)\n");
    add_workload("buffer/write", buffer, "write a data=random(2)\nfinish");
    add_workload("buffer/read", buffer, "read a\nfinish");
    add_workload("buffer/copy", absl::StrCat(buffer, "buffer b size=", byte_count),
                 "copy a b\nfinish");
    add_workload("buffer/fill", buffer, "fill a pattern_size=4 data=random(2)\nfinish");
    add_workload("buffer/map", buffer, "map m a mode=read_write\nunmap m\nfinish");
    const std::string image =
        absl::StrCat("image a size=", side_length, ",", side_length, " data=random(1)\n");
    add_workload("image/write", image, "write_image a data=random(2)\nfinish");
    add_workload("image/read", image, "read_image a\nfinish");
    add_workload("image/fill", image, "fill_image a color=uint(1, 2, 3, 4)\nfinish");
    add_workload("image/map", image, "map_image m a mode=read_write\nunmap m\nfinish");
  }
}

void AddKernelWorkloads(WorkloadSuite& suite) {
  for (const char* filter : {"nearest", "linear"}) {
    suite.push_back({.name = absl::StrCat("kernel/sample_", filter),
                     .setup = absl::StrCat(kImageKernels, "set sample(1=", filter, ")"),
                     .iteration_body = kLaunchSample,
                     .work = {WorkUnit::kWorkItems, 64 * 64}});
  }
  const std::string setup = R"(program p {
  constant uint table[16] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};
  kernel void unary(global const uint4* in, global uint4* out) {
    size_t i = get_global_id(0);
    uint4 v = in[i], old = v.x & 1 ? v++ : --v;
    out[i] = -old ^ ~v;
  }
  kernel void look_up(global const uint4* in, global uint4* out) {
    size_t i = get_global_id(0);
    uint4 v = in[i] & 15;
    out[i] = (uint4)(table[v.x], table[v.y], table[v.z], table[v.w]);
  }
}
buffer in size=524288 data=random(1)
buffer out size=524288
)";
  for (const auto& [name, function] :
       {std::pair("unary", "unary"), {"constant_table", "look_up"}}) {
    suite.push_back({.name = absl::StrCat("kernel/", name),
                     .setup = absl::StrCat(setup, "kernel k p.", function, "\nset k(in, out)"),
                     .iteration_body = "launch k global=32768 local=64",
                     .work = {WorkUnit::kWorkItems, 32768}});
  }
  suite.push_back({.name = "kernel/barrier_reduction",
                   .setup = kReductionKernel,
                   .iteration_body = "launch reduce global=16384 local=32",
                   .work = {WorkUnit::kWorkItems, 16384}});
}

// Some drivers compile at the first launch, so the timed section includes one launch.
void AddBuildWorkloads(WorkloadSuite& suite) {
  for (const int statement_count : {1, 100}) {
    std::string body;
    for (int i = 1; i < statement_count; ++i)
      absl::StrAppendFormat(&body, "x = x * %du + (x >> %d);\n", 2 * i + 1, i % 31);
    suite.push_back(
        {.name = absl::StrCat("build/statements:", statement_count),
         .setup = "program warm { kernel void f(global uint* out) { out[0] = 1; } }\n"
                  "buffer out size=256 data=random(1)",
         .iteration_body = absl::StrCat(
             "program p { kernel void f(global uint* out) {\nuint x = out[get_global_id(0)];\n",
             body,
             "out[get_global_id(0)] = x + @u; } }\nkernel k p.f\nlaunch k(out) global=64 local=64"),
         .is_build_benchmark = true});
  }
}

void AddThreadWorkloads(WorkloadSuite& suite) {
  for (const int thread_count : {1, 2, 4, 8}) {
    suite.push_back(
        {.name = absl::StrCat("threads/launch/", thread_count),
         .setup = absl::StrCat(kArgumentKernels, kLaunchPut),
         .iteration_body = "launch k$ global=64 local=64 queue=q$",
         .thread_count = thread_count,
         .thread_setup = "queue q$\nbuffer b$ size=256\nkernel k$ p.put\nset k$(b$, uint($))\n"});
    suite.push_back({.name = absl::StrCat("threads/create/", thread_count),
                     .iteration_body = "buffer o$ size=4096 backing=none\nrelease o$",
                     .thread_count = thread_count,
                     .thread_setup = "queue q$\n"});
  }
}

}  // namespace

std::vector<Workload> MakeWorkloads() {
  WorkloadSuite suite;
  for (const auto add_workloads :
       {AddArgumentWorkloads, AddLaunchWorkloads, AddEventWorkloads, AddObjectWorkloads,
        AddTransferWorkloads, AddKernelWorkloads, AddBuildWorkloads, AddThreadWorkloads}) {
    add_workloads(suite);
  }
  return suite;
}

std::string GenerateScenarioText(const Workload& workload, uint32_t salt) {
  if (workload.IsUserScenario()) return workload.scenario_text;
  std::string setup = workload.setup + "\n";
  std::string timed_section = absl::StrCat("repeat 1\n", workload.iteration_body, "\nend\n");
  if (workload.is_build_benchmark) {
    timed_section = absl::StrCat(
        "repeat 1\nend\n",
        absl::StrReplaceAll(workload.iteration_body, {{"@", absl::StrCat(salt)}}), "\n");
  } else if (workload.thread_count > 0) {
    const std::string thread_template =
        absl::StrCat("thread\n", std::exchange(timed_section, ""), "finish queue=q$\n");
    for (int i = 0; i < workload.thread_count; ++i) {
      setup += absl::StrReplaceAll(workload.thread_setup, {{"$", absl::StrCat(i)}});
      timed_section += absl::StrReplaceAll(thread_template, {{"$", absl::StrCat(i)}});
    }
    timed_section += "join\n";
  } else {
    setup += workload.iteration_body + "\n";  // a driver may compile at the first launch
  }
  return absl::StrCat("clobber 1\n", setup, "finish\n", timed_section, "finish\n",
                      workload.epilogue, "\n");
}

}  // namespace clobber
