// Adds statements to a ScenarioBuilder according to a SwarmConfig. A command gets a queue and only
// the dependencies that it needs: it starts with none and gains one per race that the model
// reports.
#ifndef CLOBBER_GENERATE_HOST_COMMAND_EMITTER_H_
#define CLOBBER_GENERATE_HOST_COMMAND_EMITTER_H_

#include <optional>

#include "generate/host/library.h"
#include "generate/host/swarm_config.h"
#include "generate/random.h"
#include "generate/scenario_builder.h"

namespace clobber {

class CommandEmitter {
 public:
  CommandEmitter(ScenarioBuilder& builder, Random& random, const SwarmConfig& swarm_config,
                 KernelLibrary& library)
      : builder(builder), random(random), swarm_config(swarm_config), library(library) {}

  // Both return true if the statement was added.
  bool AddCommand(Command command);
  bool EnqueueCommand(Command command);

  // Makes the host wait until every command in `clock` is complete.
  void WaitForClock(const VectorClock& clock);
  void FlushPendingQueues();
  // An empty name denotes the default queue.
  Name PickQueue();
  void AddRandomEvents(NameList& events);

  const ModelState& GetModelState() const { return builder.GetModelState(); }
  const Capabilities& GetCapabilities() const { return builder.GetDevice().capabilities; }

  ScenarioBuilder& builder;
  Random& random;
  const SwarmConfig& swarm_config;
  KernelLibrary& library;

 private:
  bool TryAppendStatement(Statement& statement);
  void AddInvalidVariant(const Statement& statement);
  bool AddDependency(Timestamp predecessor, EnqueuedCommand& command);
  std::optional<Name> FindQueueCoveringClock(const VectorClock& clock);
};

}  // namespace clobber

#endif  // CLOBBER_GENERATE_HOST_COMMAND_EMITTER_H_
