// Tests the program reducer on the output of every generator.
#include <vector>

#include "generate/scenario_builder.h"
#include "generate/target.h"
#include "generate/testing.h"
#include "gtest/gtest.h"
#include "reduce/reduce_kernel.h"

namespace clobber {
namespace {

TEST(ReduceProgram, ReducesGeneratedKernelsWithRandomOracle) {
  const DeviceModel device = MakeTestDevice();
  int halved_program_count = 0;
  for (uint64_t seed = 0; seed < 42; ++seed) {
    Random random(seed);
    ScenarioBuilder builder(device, {});
    MakeGenerator(static_cast<Target>(seed % kEnumCount<Target>))->ExtendScenario(builder, random);
    for (const Statement& statement : builder.GetStatements()) {
      const auto* program = statement.GetCommand<DeclareProgram>();
      if (!program) continue;
      SCOPED_TRACE(program->source->text);
      std::vector<Name> used_kernels;
      if (!random.DrawOneIn(8))
        used_kernels.push_back(random.PickElement(program->source->kernels).name);
      size_t reduced_size = program->source->text.size();
      int candidate_count = 0;
      ReduceProgram(program->source, used_kernels, [&](const ProgramEdit& edit) {
        EXPECT_GE(edit.program->kernels.size(), used_kernels.size());
        if (++candidate_count > 1 && !random.DrawOneIn(6)) return EditDecision::kRejected;
        reduced_size = edit.program->text.size();
        return EditDecision::kAccepted;
      });
      halved_program_count += reduced_size < program->source->text.size() / 2;
      break;
    }
  }
  EXPECT_GE(halved_program_count, 35);
}

}  // namespace
}  // namespace clobber
