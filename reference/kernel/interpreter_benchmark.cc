// Measures the interpreter's overhead on a minimal launch, and its throughput on a large launch
// relative to a native loop.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <string>
#include <vector>

#include "reference/kernel/interpreter.h"
#include "scenario/data.h"

namespace clobber {
namespace {

void InterpretLaunchOrSkip(benchmark::State& state, const KernelLaunch& launch) {
  RequirementCollector requirements(DeviceModel::GetUnboundedModel());
  LaunchReport report;
  const absl::Status status = InterpretLaunch(launch, requirements, report);
  if (!status.ok()) state.SkipWithError(status.ToString().c_str());
}

void InterpretKernel(benchmark::State& state, const char* body) {
  const auto program = *clc::ParseProgram(
      std::string("kernel void k(global uint* out, global const uint* in, uint4 x) {") + body +
      "}");
  const auto item_count = static_cast<uint64_t>(state.range(0));
  Bytes output(Data::MakeRandom(1).GenerateBytes(4 * item_count));
  Bytes input(Data::MakeRandom(2).GenerateBytes(4 * item_count));
  const std::vector<uint8_t> vector_argument = Data::MakeRandom(3).GenerateBytes(16);
  const KernelArgument arguments[] = {BufferView{&output, 0, output.size()},
                                      BufferView{&input, 0, input.size()}, vector_argument};
  const KernelLaunch launch{.program = program.get(),
                            .arguments = arguments,
                            .global_size = {item_count, 1, 1},
                            .local_size = Size3{std::min<uint64_t>(item_count, 64), 1, 1}};
  for (auto _ : state) InterpretLaunchOrSkip(state, launch);
  state.SetItemsProcessed(state.iterations() * state.range(0));
}
BENCHMARK_CAPTURE(InterpretKernel, store, "size_t i = get_global_id(0); out[i] = in[i] + x.y;")
    ->Arg(1)
    ->Arg(64)
    ->Arg(4096);
BENCHMARK_CAPTURE(InterpretKernel, loop,
                  "uint s = in[get_global_id(0)]; for (uint n = 0; n < 100; n++) s = s * s + n;"
                  "out[get_global_id(0)] = s;")
    ->Arg(1)
    ->Arg(4096);
BENCHMARK_CAPTURE(InterpretKernel, barrier,
                  "local uint s[64]; uint l = get_local_id(0); s[l] = in[get_global_id(0)];"
                  "barrier(CLK_LOCAL_MEM_FENCE); out[get_global_id(0)] = s[63 - l]++;")
    ->Arg(4096);

constexpr size_t kImageSideLength = 512;
constexpr size_t kChannelCount = 4 * kImageSideLength * kImageSideLength;
using InputImages = std::array<Bytes, 7>;

void SumImagesNatively(const InputImages& images, std::vector<float>& sums) {
  for (size_t i = 0; i < kChannelCount; ++i) {
    float sum = 0;
    for (const Bytes& image : images) sum += static_cast<float>(image.data()[i]) / 255.0f;
    sums[i] = sum;
  }
  benchmark::DoNotOptimize(sums.data());
}

// Runs the kernel of corpus/seeds/images. The "ratio" counter is the time of the model, including
// the comparison with the native result, divided by the time of the native loop.
void BenchmarkImageSum(benchmark::State& state) {
  const auto program = *clc::ParseProgram(R"(
    kernel void sum(sampler_t sampler, image2d_t a, image2d_t b, image2d_t c, image2d_t d,
                    image2d_t e, image2d_t f, image2d_t g, global float4* out) {
      int2 at = (int2)(get_global_id(0), get_global_id(1));
      float4 total = read_imagef(a, sampler, at);
      total += read_imagef(b, sampler, at);
      total += read_imagef(c, sampler, at);
      total += read_imagef(d, sampler, at);
      total += read_imagef(e, sampler, at);
      total += read_imagef(f, sampler, at);
      total += read_imagef(g, sampler, at);
      out[at.y * get_image_width(a) + at.x] = total;
    })");
  InputImages images;
  std::vector<KernelArgument> arguments = {
      SamplerSettings{.addressing = AddressingMode::kClampToEdge}};
  for (Bytes& image : images) {
    image = Bytes(Data::MakeRandom(arguments.size()).GenerateBytes(kChannelCount));
    arguments.emplace_back(ImageView{.bytes = &image,
                                     .format = {ChannelOrder::kRgba, ChannelType::kUnormInt8},
                                     .size = {kImageSideLength, kImageSideLength, 1},
                                     .strides = {4, 4 * kImageSideLength, kChannelCount}});
  }
  std::vector<float> sums(kChannelCount);
  Bytes output(std::vector<uint8_t>(kChannelCount * sizeof(float)));
  arguments.emplace_back(BufferView{&output, 0, output.size()});
  const KernelLaunch launch{.program = program.get(),
                            .arguments = arguments,
                            .dimension_count = 2,
                            .global_size = {kImageSideLength, kImageSideLength, 1}};
  std::clock_t native_time = 0;
  std::clock_t model_time = 0;
  for (auto _ : state) {
    const std::clock_t start_time = std::clock();
    SumImagesNatively(images, sums);
    const std::clock_t native_end_time = std::clock();
    InterpretLaunchOrSkip(state, launch);
    if (output.FindFirstMismatch(0, reinterpret_cast<const uint8_t*>(sums.data()), output.size())) {
      state.SkipWithError("`sums` from the native loop differs from the model's expected output");
    }
    native_time += native_end_time - start_time;
    model_time += std::clock() - native_end_time;
  }
  state.counters["ratio"] = static_cast<double>(model_time) / static_cast<double>(native_time);
}
BENCHMARK(BenchmarkImageSum)->Name("SumOfSevenImages")->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace clobber
