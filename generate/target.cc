#include "generate/target.h"

#include "generate/focus.h"
#include "generate/host/actions.h"
#include "generate/host/command_emitter.h"
#include "generate/kernel/targets.h"

namespace clobber {
namespace {

class HostGenerator : public Generator {
 public:
  explicit HostGenerator(Target target) : target_(target), library_(target) {}

  void ExtendScenario(ScenarioBuilder& builder, Random& random) override {
    SwarmConfig swarm_config = DrawSwarmConfig(target_, random);
    ApplySelectionToSwarm(*builder.GetOptions().selection, swarm_config);
    CommandEmitter emitter(builder, random, swarm_config, library_);
    for (int remaining_queue_count = 4;
         remaining_queue_count > 0 && random.DrawWithPercent(swarm_config.extra_queue_percent);
         --remaining_queue_count)
      AddQueue(emitter);
    for (int step_index = 0; step_index < swarm_config.step_count; ++step_index) {
      if (builder.GetStatements().size() >= builder.GetOptions().max_host_statement_count) break;
      swarm_config.actions[random.DrawWeightedIndex(swarm_config.action_weights)](emitter);
    }
  }

 private:
  Target target_;
  KernelLibrary library_;
};

}  // namespace

std::unique_ptr<Generator> MakeGenerator(Target target) {
  if (target == Target::kUnary) return MakeUnaryGenerator();
  if (target == Target::kConstant) return MakeConstantGenerator();
  if (target == Target::kKernel) return MakeKernelGenerator();
  return std::make_unique<HostGenerator>(target);
}

}  // namespace clobber
