#include "reference/host/model.h"

#include <utility>

#include "base/format.h"
#include "reference/host/rules.h"
#include "reference/host/statement_features.h"
#include "scenario/fields.h"

namespace clobber {
namespace {

constexpr char kHostThreadsSection[] = "Multiple Host Threads";
constexpr int kMaxConcurrentThreads = 256;
constexpr uint64_t kMaxRepeatedStatements = 4'000'000;

absl::Status CheckRemainingWork(const ModelState& model_state, uint64_t work_per_iteration,
                                uint64_t iteration_count) {
  const uint64_t max_work = model_state.options.max_work;
  if (iteration_count == 0 ||
      work_per_iteration <= (max_work - model_state.total_work) / iteration_count)
    return absl::OkStatus();
  return MakeLimitError(std::format(
      "{} more iterations of {} work steps exceed the limit of {} for a scenario's commands",
      iteration_count, work_per_iteration, max_work));
}

}  // namespace

Model::Model(const DeviceModel& device, const ModelOptions& options)
    : model_state_(device, options) {
  constexpr size_t kTypicalStatementCount =
      256;  // statements are expensive to move on reallocation
  if (!options.use_rollback) return;
  model_state_.plan.script.statements.reserve(kTypicalStatementCount);
  model_state_.plan.features.reserve(kTypicalStatementCount);
  model_state_.plan.expectations.reserve(kTypicalStatementCount / 4);
}

template <class CommandType>
absl::Status Model::DispatchCommand(const CommandType& command) {
  return ApplyCommand(model_state_, command);
}

absl::Status Model::ApplyStatement(const Statement& statement, size_t statement_index) {
  model_state_.BeginStatement(statement, statement_index);
  if (model_state_.IsInThread()) model_state_.features.AddFeature("thread"_name);
  AddFieldFeatures(statement, model_state_.features, model_state_.inherited_features);
  absl::Status status = std::visit([this](const auto& command) { return DispatchCommand(command); },
                                   statement.command);
  if (!status.ok() && !model_state_.validator.GetExpectedError()) return status;
  model_state_.total_bytes += std::exchange(model_state_.statement_bytes, 0);
  model_state_.total_work += std::exchange(model_state_.statement_work, 0);
  return absl::OkStatus();
}

absl::Status Model::TryAppendStatement(Statement& statement) {
  model_state_.matched_predicate_index.reset();
  model_state_.racing_command.reset();
  RETURN_IF_ERROR(fatal_status_);
  if (is_stopped_) {
    return absl::InvalidArgumentError(
        std::format("`{}` follows `stop`, which must be the last statement",
                    GetCommandSpec(statement).keyword));
  }
  Script& script = model_state_.plan.script;
  RETURN_IF_ERROR(ApplyStatement(statement, script.statements.size()));
  if (std::optional<ExpectedError>& expected_error = model_state_.validator.GetExpectedError()) {
    script.expected_errors[script.statements.size()] = *std::move(expected_error);
  }
  model_state_.matcher.ConsumeStatement(model_state_.command_name, model_state_.features);
  // A copy would allocate whenever an earlier statement has grown the set beyond its inline
  // capacity.
  model_state_.plan.features.emplace_back().AddFeatures(model_state_.features);
  script.statements.push_back(std::move(statement));
  return absl::OkStatus();
}

absl::Status Model::CheckThreadEnd() const {
  if (model_state_.is_in_repeat)
    return absl::InvalidArgumentError("`repeat` has no matching `end`");
  if (!model_state_.has_own_context) return absl::OkStatus();
  const SynchronizationState& timeline = model_state_.sync_state;
  bool has_pending_work = false;
  for (size_t queue_index = timeline.default_queue_index; queue_index < timeline.queues.size();
       ++queue_index) {
    has_pending_work |=
        !timeline.completed_clock.ContainsHistory(timeline.queues[queue_index].enqueued_clock);
  }
  for (const ObjectPtr& object : model_state_.live_objects) {
    has_pending_work |=
        object->creator_thread == model_state_.current_thread && object->GetIfType<MappingObject>();
  }
  if (!has_pending_work) return absl::OkStatus();
  return absl::InvalidArgumentError(
      std::format("thread {} with own_context ends with a live mapping or a pending command; "
                  "expected `unmap` and a host wait first",
                  model_state_.current_thread));
}

void Model::EndThread() {
  while (model_state_.has_own_context && !model_state_.live_objects.empty() &&
         model_state_.live_objects.back()->creator_thread == model_state_.current_thread) {
    model_state_.RemoveObject(*ObjectPtr(model_state_.live_objects.back()));
  }
  state_at_join_.MergeThreadState(model_state_.sync_state);
}

absl::Status Model::DispatchCommand(const Thread& command) {
  RETURN_IF_ERROR(CheckThreadEnd());
  if (thread_count_ - model_state_.joined_thread_count == kMaxConcurrentThreads) {
    return MakeLimitError(
        std::format("`thread` exceeds the limit of {} concurrent threads", kMaxConcurrentThreads));
  }
  if (!model_state_.unset_user_events.empty()) {
    return MakeUndefinedError(std::format("`thread` starts while user event `{}` is unset",
                                          model_state_.unset_user_events.front()->name),
                              "Event Objects");
  }
  for (const QueueState& queue : model_state_.sync_state.queues) {
    if (queue.needs_flush) {
      return MakeUndefinedError(
          "`thread` starts while a command waits for an event of a queue that is not flushed",
          "Flush and Finish");
    }
  }
  RETURN_IF_ERROR(model_state_.ValidateCall(kHostThreadsSection));
  if (model_state_.IsInThread()) {
    EndThread();
  } else {
    state_at_fork_ = state_at_join_ = model_state_.sync_state;
  }
  SynchronizationState& timeline = model_state_.sync_state;
  timeline = state_at_fork_;
  timeline.queues.resize(
      state_at_join_.queues.size());  // keeps queue indices unique across threads
  if (command.has_own_context) {
    timeline.default_queue_index = timeline.queues.size();
    timeline.queues.emplace_back();
  }
  model_state_.current_thread = ++thread_count_;
  model_state_.has_own_context = command.has_own_context;
  return absl::OkStatus();
}

absl::Status Model::DispatchCommand(const Join&) {
  if (!model_state_.IsInThread())
    return absl::InvalidArgumentError("`join` has no preceding `thread`");
  RETURN_IF_ERROR(CheckThreadEnd());
  RETURN_IF_ERROR(model_state_.ValidateCall(kHostThreadsSection));
  EndThread();
  model_state_.sync_state = state_at_join_;
  model_state_.joined_thread_count = thread_count_;
  model_state_.current_thread = 0;
  model_state_.has_own_context = false;
  model_state_.thread_by_name.clear();
  return absl::OkStatus();
}

absl::Status Model::DispatchCommand(const Repeat& command) {
  if (model_state_.is_in_repeat)
    return absl::InvalidArgumentError("`repeat` is not allowed inside `repeat`");
  if (command.iteration_count == 0)
    return absl::InvalidArgumentError("repeat: the iteration count is 0; expected at least 1");
  RETURN_IF_ERROR(model_state_.ValidateCall(""));
  model_state_.is_in_repeat = true;
  repeat_index_ = model_state_.statement_index;
  return absl::OkStatus();
}

absl::Status Model::DispatchCommand(const End&) {
  if (!model_state_.is_in_repeat)
    return absl::InvalidArgumentError("`end` has no matching `repeat`");
  const std::vector<Statement>& statements = model_state_.plan.script.statements;
  const uint64_t remaining_iterations =
      statements[repeat_index_].GetCommand<Repeat>()->iteration_count - 1;
  const size_t end_index = statements.size(), statements_per_iteration = end_index - repeat_index_;
  if (remaining_iterations >
      (kMaxRepeatedStatements - repeated_statement_count_) / statements_per_iteration) {
    return MakeLimitError(
        std::format("repeat: {} iterations of {} statements exceeds the limit of {} repeated "
                    "statements per scenario",
                    remaining_iterations + 1, statements_per_iteration, kMaxRepeatedStatements));
  }
  RETURN_IF_ERROR(model_state_.ValidateCall(""));
  repeated_statement_count_ += remaining_iterations * statements_per_iteration;
  for (uint64_t iteration = 0; iteration < remaining_iterations; ++iteration) {
    for (size_t i = repeat_index_ + 1; i < end_index; ++i) {
      const uint64_t previous_work = model_state_.total_work;
      absl::Status status = ApplyStatement(statements[i], i);
      // A transfer costs the same in every iteration, but a launch depends on its data.
      if (status.ok() && iteration == 0 && !statements[i].IsCommand<Launch>()) {
        status = CheckRemainingWork(model_state_, model_state_.total_work - previous_work,
                                    remaining_iterations - 1);
      }
      if (status.ok()) continue;
      fatal_status_ = {status.code(),
                       std::format("repeat iteration {}, statement `{}`: {}", iteration + 2,
                                   model_state_.command_name, status.message())};
      return fatal_status_;
    }
  }
  model_state_.is_in_repeat = false;
  model_state_.BeginStatement(Statement{End{}}, end_index);
  return absl::OkStatus();
}

absl::Status Model::DispatchCommand(const Stop&) {
  if (model_state_.IsInThread() || model_state_.is_in_repeat) {
    return absl::InvalidArgumentError(std::format("`stop` is not allowed inside `{}`",
                                                  model_state_.is_in_repeat ? "repeat" : "thread"));
  }
  RETURN_IF_ERROR(model_state_.ValidateCall(""));
  is_stopped_ = true;
  return absl::OkStatus();
}

}  // namespace clobber
