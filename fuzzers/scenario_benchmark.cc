// Benchmarks each processing step of a fuzzed scenario, per statement and per target. "check" runs
// on the driver that CLOBBER_DRIVER specifies, with prebuilt programs.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "check/checker.h"
#include "check/compare.h"
#include "fuzzers/find_device.h"
#include "generate/mutate.h"
#include "generate/scenario_builder.h"
#include "scenario/text.h"

namespace clobber {
namespace {

Checker& GetSharedChecker() {
  static ExecutionProgress progress;
  const char* driver = std::getenv("CLOBBER_DRIVER");
  static Checker checker =
      Checker::CreateChecker(FindDevice(driver ? driver : "", "").value(), progress).value();
  return checker;
}

const DeviceModel& GetDeviceModel() { return GetSharedChecker().GetDevice().model; }

// A target's generator after its first program build, and 16 of its scenarios.
struct BenchmarkFixture {
  explicit BenchmarkFixture(Target target) : generator(MakeGenerator(target)) {
    for (int i = 0; i < 16; ++i) {
      ScenarioBuilder builder = MakeScenarioBuilder();
      generator->ExtendScenario(builder, random);
      scenarios.push_back({{builder.GetStatements().begin(), builder.GetStatements().end()}});
      texts.push_back(PrintScenario(scenarios.back()));
      compile_budget.RecordExecutionTime(compile_budget.TakeCompileCounts(), absl::Seconds(1));
      is_built = true;
    }
  }
  ScenarioBuilder MakeScenarioBuilder() {
    return {GetDeviceModel(), {.compile_budget = &compile_budget}};
  }

  Random random{1};
  bool is_built = false;
  CompileBudget compile_budget{0, [this](const DeclareProgram&) { return is_built; }};
  std::unique_ptr<Generator> generator;
  std::vector<Scenario> scenarios;
  std::vector<std::string> texts;
};

// `run_step` takes a scenario index and returns the number of statements that it processed.
template <class StepFunction>
void MeasureTimePerStatement(benchmark::State& state, const BenchmarkFixture& fixture,
                             StepFunction run_step) {
  size_t statement_count = 0, round_index = 0;
  for (auto _ : state) statement_count += run_step(round_index++ % fixture.scenarios.size());
  state.SetItemsProcessed(static_cast<int64_t>(statement_count));
}

void BenchmarkGeneration(benchmark::State& state, BenchmarkFixture& fixture) {
  MeasureTimePerStatement(state, fixture, [&](size_t) {
    ScenarioBuilder builder = fixture.MakeScenarioBuilder();
    fixture.generator->ExtendScenario(builder, fixture.random);
    return builder.FinishScenario()->script.statements.size();
  });
}

void BenchmarkMutation(benchmark::State& state, BenchmarkFixture& fixture) {
  MeasureTimePerStatement(state, fixture, [&](size_t i) {
    ScenarioBuilder builder = fixture.MakeScenarioBuilder();
    MutateScenario(fixture.scenarios[i], *fixture.generator, builder, fixture.random);
    return builder.FinishScenario()->script.statements.size();
  });
}

void BenchmarkParsing(benchmark::State& state, BenchmarkFixture& fixture) {
  MeasureTimePerStatement(
      state, fixture, [&](size_t i) { return ParseScenario(fixture.texts[i])->statements.size(); });
}

void BenchmarkPrinting(benchmark::State& state, BenchmarkFixture& fixture) {
  MeasureTimePerStatement(state, fixture, [&](size_t i) {
    benchmark::DoNotOptimize(PrintScenario(fixture.scenarios[i]));
    return fixture.scenarios[i].statements.size();
  });
}

void BenchmarkModel(benchmark::State& state, BenchmarkFixture& fixture) {
  MeasureTimePerStatement(state, fixture, [&](size_t i) {
    return MakePlan(fixture.scenarios[i], GetDeviceModel())->script.statements.size();
  });
}

void BenchmarkChecker(benchmark::State& state, BenchmarkFixture& fixture) {
  for (const Scenario& scenario : fixture.scenarios) GetSharedChecker().CheckScenario(scenario);
  MeasureTimePerStatement(state, fixture, [&](size_t i) {
    return GetSharedChecker().CheckScenario(fixture.scenarios[i]).command_count;
  });
}

void BenchmarkComparison(benchmark::State& state) {
  const ExecutionPlan plan = *MakePlan(
      *ParseScenario(absl::StrCat("clobber 1\nbuffer a size=", state.range(), " data=random(1)\n")),
      GetDeviceModel());
  GetSharedChecker().CheckScenario(plan);
  for (auto _ : state)
    benchmark::DoNotOptimize(FindMismatch(plan, GetSharedChecker().GetObservation().read_results));
  state.SetBytesProcessed(state.iterations() * state.range());
}
BENCHMARK(BenchmarkComparison)->Name("compare")->Arg(256)->Arg(16 << 20);

const bool kIsRegistered = [] {
  const std::pair<const char*, void (*)(benchmark::State&, BenchmarkFixture&)> steps[] = {
      {"generate", BenchmarkGeneration}, {"mutate", BenchmarkMutation},
      {"parse", BenchmarkParsing},       {"print", BenchmarkPrinting},
      {"model", BenchmarkModel},         {"check", BenchmarkChecker}};
  for (const auto& [name, run_step] : steps) {
    for (const Target target : GetEnumValues<Target>()) {
      // A driver bug would abort the benchmark, and Target::kArgs triggers the fewest.
      if (run_step == BenchmarkChecker && target != Target::kArgs) continue;
      benchmark::RegisterBenchmark(absl::StrCat(name, "/", GetEnumName(target)).c_str(),
                                   [run_step, target](benchmark::State& state) {
                                     BenchmarkFixture fixture(target);
                                     run_step(state, fixture);
                                   })
          ->UseRealTime();
    }
  }
  return true;
}();

}  // namespace
}  // namespace clobber
