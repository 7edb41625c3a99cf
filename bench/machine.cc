#include "bench/machine.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

namespace clobber {
namespace {

// Sorting has a mix of branches, loads and stores similar to that of driver code.
void SortRandomValues(uint64_t iteration_count) {
  std::vector<uint32_t> values(256, 1);
  for (uint64_t i = 0; i < iteration_count; ++i) {
    for (uint32_t& value : values) value = values.back() = values.back() * 1664525 + 1013904223;
    std::ranges::sort(values);
  }
  [[maybe_unused]] const volatile uint32_t result_sink = values[0];
}

void SortValuesOnTwoCores(uint64_t iteration_count) {
  const std::jthread second_thread(SortRandomValues, iteration_count);
  SortRandomValues(iteration_count);
}

// A hypervisor migrates virtual CPUs between host cores. The resulting inter-core latency can
// double the launch time for minutes, and does not affect threads that share no data.
void ExchangeCounterBetweenCores(uint64_t iteration_count) {
  constexpr int kSpinsPerYield = 1024;
  // Without computation between exchanges, inter-core latency would affect this benchmark far more
  // than it affects a driver, and would mask regressions.
  constexpr int kStepsPerExchange = 80;
  std::atomic<uint64_t> shared_counter = 0;
  const auto exchange_counter = [&](uint64_t first_value) {
    for (uint64_t expected_value = first_value; expected_value < 2 * iteration_count;
         expected_value += 2) {
      for (uint64_t spin_count = 1; shared_counter != expected_value; ++spin_count) {
        if (spin_count % kSpinsPerYield == 0) std::this_thread::yield();
      }
      volatile uint64_t value_sink = expected_value;
      uint64_t value = value_sink;
      for (int step = 0; step < kStepsPerExchange; ++step) value = value * value + 1;
      value_sink = value;
      ++shared_counter;
    }
  };
  const std::jthread second_thread(exchange_counter, 1);
  exchange_counter(0);
}

void CopyMemory(uint64_t iteration_count) {
  static std::vector<uint8_t>& buffer = *new std::vector<uint8_t>(8 << 20);
  const auto midpoint = buffer.begin() + std::ssize(buffer) / 2;
  for (uint64_t i = 0; i < iteration_count; ++i) std::copy(buffer.begin(), midpoint, midpoint);
}

ControlBenchmark MakeControlBenchmark(const char* name, void (*workload)(uint64_t)) {
  return {
      .name = std::string(kMachinePrefix) + name,
      .measure_seconds = [workload](uint64_t iteration_count) {
        workload(1);
        const auto start_time = std::chrono::steady_clock::now();
        workload(iteration_count);
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_time).count();
      }};
}

}  // namespace

std::vector<ControlBenchmark> MakeControlBenchmarks() {
  return {MakeControlBenchmark("compute", SortRandomValues),
          MakeControlBenchmark("compute_on_two_cores", SortValuesOnTwoCores),
          MakeControlBenchmark("between_cores", ExchangeCounterBetweenCores),
          MakeControlBenchmark("memory", CopyMemory)};
}

}  // namespace clobber
