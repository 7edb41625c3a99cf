// The parameters that distinguish the targets image, args, commands and api. weights.cc defines
// their values.
#ifndef CLOBBER_GENERATE_HOST_SWARM_CONFIG_H_
#define CLOBBER_GENERATE_HOST_SWARM_CONFIG_H_

#include <vector>

#include "generate/random.h"
#include "generate/target.h"

namespace clobber {

class CommandEmitter;

// Each `*_percent` member is the probability of the case in its comment.
struct SwarmConfig {
  int access_flag_percent = 0;   // a memory object has an access flag
  int backing_percent = 0;       // a memory object is not backed by a copy of host memory
  int svm_percent = 0;           // a buffer is an SVM allocation, regardless of `backing_percent`
  int view_percent = 0;          // a memory object shares the storage of another
  int large_object_percent = 0;  // a memory object is large, or long on one axis
  int new_output_percent = 0;    // a launch writes a new buffer that nothing overwrites
  int rebind_percent = 0;        // a launch sets an argument that is already valid
  int extra_queue_percent = 0;   // the scenario starts with one more queue
  int event_percent = 0;         // a command has an event
  int user_event_wait_percent = 0;  // a command waits for an unset user event, if any
  int redundant_wait_percent = 0;   // a command waits for events that it does not need
  int blocking_percent = 0;
  int call_variant_percent = 0;  // a call uses a non-default CallVariant
  int invalid_call_percent = 0;  // an invalid call precedes a valid one

  int step_count = 0;
  std::vector<void (*)(CommandEmitter&)> actions;
  std::vector<int> action_weights;  // one per action
};

// Returns the configuration of one scenario: that of `target`, with some features disabled and
// others made more frequent.
SwarmConfig DrawSwarmConfig(Target target, Random& random);

}  // namespace clobber

#endif  // CLOBBER_GENERATE_HOST_SWARM_CONFIG_H_
