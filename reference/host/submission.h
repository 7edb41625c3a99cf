// One command being enqueued: its happens-before dependencies and its memory accesses.
#ifndef CLOBBER_REFERENCE_HOST_SUBMISSION_H_
#define CLOBBER_REFERENCE_HOST_SUBMISSION_H_

#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "reference/host/model_state.h"

namespace clobber {

class Submission {
 public:
  Submission(ModelState& model_state, const EnqueuedCommand& command)
      : model_state_(model_state), command_(command) {}

  Submission& AddRead(const MemoryObject& memory) { return AddAccess(memory, false); }
  Submission& AddWrite(const MemoryObject& memory) { return AddAccess(memory, true); }
  Submission& AddAccess(const MemoryObject& memory, bool is_write);
  // Adds the access of a map or unmap: it covers the whole allocation, and other mappings do not
  // conflict with it.
  Submission& AddMappingAccess(const MemoryObject& memory, bool is_write);
  Submission& SetBlocking(bool is_blocking);
  // Makes the command a marker or, if `is_barrier`, a barrier, which also blocks later commands.
  Submission& SetSyncPoint(bool is_barrier);

  // Validates the call, then checks it for races and deadlock. Has no side effects.
  absl::Status ValidateCommand(const char* section);
  // Returns the command's vector clock.
  const VectorClock& CommitCommand();

  absl::Status EnqueueCommand(const char* section) {
    RETURN_IF_ERROR(ValidateCommand(section));
    CommitCommand();
    return absl::OkStatus();
  }

 private:
  struct MemoryAccess {
    Storage* storage;
    HazardTracker::AccessRange range;
    bool is_mapping;
  };

  absl::Status CheckOrdering();
  absl::Status CheckEventName() const;
  absl::Status CheckMemoryAccesses() const;
  void InvalidateRacingStorage() const;

  ModelState& model_state_;
  const EnqueuedCommand& command_;
  absl::InlinedVector<MemoryAccess, 8> accesses_;
  bool is_blocking_ = false;
  bool is_sync_point_ = false;
  bool is_barrier_ = false;

  size_t queue_index_ = 0;
  absl::InlinedVector<EventObject*, 4> awaited_events_;
  VectorClock predecessors_;
};

// Returns OK if the host can wait for `clock` in a call that flushes `flushed_queue_indices`.
absl::Status CheckHostWait(const ModelState& model_state, const VectorClock& clock,
                           absl::Span<const size_t> flushed_queue_indices);
bool IsBlockedByUserEvent(const ModelState& model_state, const VectorClock& clock);

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_HOST_SUBMISSION_H_
