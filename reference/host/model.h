// The reference model of the host API. It applies a scenario one statement at a time.
#ifndef CLOBBER_REFERENCE_HOST_MODEL_H_
#define CLOBBER_REFERENCE_HOST_MODEL_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/statusor.h"
#include "reference/host/model_state.h"
#include "reference/plan.h"

namespace clobber {

class Model {
 public:
  Model(const DeviceModel& device, const ModelOptions& options);

  // With `use_rollback`, a rejected statement changes no state. The exception is an `end` whose
  // later iterations fail: it cannot be rolled back, and all subsequent calls fail too.
  absl::Status AppendStatement(Statement statement) { return TryAppendStatement(statement); }
  // Moves from `statement` only if it is accepted.
  absl::Status TryAppendStatement(Statement& statement);
  // Applies a statement of a finished script. Its epilogue is replayed, not regenerated, because a
  // scenario builder may have omitted reads from it. `stop` is replaced with a flush, because no
  // statement may follow `stop`.
  absl::Status ReplayStatement(const Statement& statement) {
    return AppendStatement(statement.IsCommand<Stop>() ? Statement{Flush{}} : statement);
  }
  // Appends the epilogue and moves the plan out. A read that matches a known bug is omitted from
  // the epilogue.
  absl::StatusOr<ExecutionPlan> FinishPlan();
  // Returns the name of the object whose epilogue statement was rejected.
  Name GetEpilogueFailureObject() const { return epilogue_failure_object_; }

  const ModelState& GetState() const { return model_state_; }

 private:
  absl::Status ApplyStatement(const Statement& statement, size_t statement_index);

  template <class CommandType>
  absl::Status DispatchCommand(const CommandType& command);
  absl::Status DispatchCommand(const Thread& command);
  absl::Status DispatchCommand(const Join& command);
  absl::Status DispatchCommand(const Repeat& command);
  absl::Status DispatchCommand(const End& command);
  absl::Status DispatchCommand(const Stop& command);
  absl::Status CheckThreadEnd() const;
  void EndThread();

  // epilogue.cc
  absl::Status AppendEpilogueCommand(Name object_name, Command command);
  absl::Status DrainOtherQueues();
  absl::Status UnmapAllMappings();
  absl::Status ReadBackObject(const Object& object);

  ModelState model_state_;
  absl::Status fatal_status_;
  bool is_stopped_ = false;
  Name epilogue_failure_object_;

  int thread_count_ = 0;
  SynchronizationState state_at_fork_;
  SynchronizationState state_at_join_;

  size_t repeat_index_ = 0;  // the index of the open `repeat`
  uint64_t repeated_statement_count_ = 0;
};

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_HOST_MODEL_H_
