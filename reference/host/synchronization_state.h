// The current thread's view of the queues and of the completed commands.
#ifndef CLOBBER_REFERENCE_HOST_SYNCHRONIZATION_STATE_H_
#define CLOBBER_REFERENCE_HOST_SYNCHRONIZATION_STATE_H_

#include <cstddef>
#include <vector>

#include "reference/host/ordering.h"

namespace clobber {

struct QueueState {
  bool is_out_of_order = false;
  VectorClock barrier_clock;   // happens before each new command
  VectorClock enqueued_clock;  // all enqueued commands and their predecessors
  VectorClock flushed_clock;   // `enqueued_clock` at the last flush
  // True if another queue waits for an unflushed command of this queue. [Flush and Finish]
  bool needs_flush = false;

  void MarkCommandsFlushed() {
    flushed_clock = enqueued_clock;
    needs_flush = false;
  }
};

struct SynchronizationState {
  VectorClock completed_clock;
  std::vector<QueueState> queues{1};
  size_t default_queue_index = 0;

  // Merges the final state of another thread into this state.
  void MergeThreadState(const SynchronizationState& other_state) {
    completed_clock.MergeHistory(other_state.completed_clock);
    for (size_t i = 0; i < other_state.queues.size(); ++i) {
      if (i == queues.size()) queues.push_back(other_state.queues[i]);
      queues[i].barrier_clock.MergeHistory(other_state.queues[i].barrier_clock);
      queues[i].enqueued_clock.MergeHistory(other_state.queues[i].enqueued_clock);
      queues[i].flushed_clock.MergeHistory(other_state.queues[i].flushed_clock);
    }
  }
};

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_HOST_SYNCHRONIZATION_STATE_H_
