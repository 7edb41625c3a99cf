#include "driver/executor.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <latch>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/format.h"
#include "driver/calls/translator.h"
#include "driver/run/driver_backend.h"
#include "scenario/feature_groups.h"

namespace clobber {
namespace calls {
namespace {

// One execution of one script.
class ScriptExecution {
 public:
  ScriptExecution(const Script& script, absl::Duration timeout, ExecutionProgress& progress,
                  std::deque<ThreadMemory>& thread_memories, CallbackRegistry& callbacks)
      : script_(script),
        deadline_(absl::Now() + timeout),
        monitor_(progress, deadline_),
        thread_memories_(thread_memories),
        callbacks_(callbacks) {}

  // Returns true if every registered callback was called.
  bool ExecuteScript(Context& context) {
    ThreadState& main_thread = CreateThreadState(nullptr);
    ExecuteStatements(main_thread, context, 0, script_.statements.size(), /*owns_context=*/true);
    const bool are_callbacks_complete = WaitForCallbacks();
    if (std::optional<Failure> failure = callbacks_.FindFailure()) {
      monitor_.StopExecution(failure->statement_index,
                             {.outcome = Outcome::kFail, .failure = *failure});
    }
    return are_callbacks_complete;
  }

  Observation CollectObservation() {
    Observation observation = monitor_.TakeObservation();
    observation.measured_seconds = measured_duration_.count();
    observation.completion_seconds = completion_duration_.count();
    for (const ThreadState& thread_state : thread_states_) {
      const ThreadResults& results = thread_state.results;
      observation.verdict.command_count += results.command_count;
      observation.verdict.launch_count += results.launch_count;
      observation.max_commands_in_flight =
          std::max(observation.max_commands_in_flight, results.max_in_flight_count);
      if (!monitor_.IsStopped())
        observation.read_results.insert(observation.read_results.end(),
                                        results.read_results.begin(), results.read_results.end());
    }
    if (thread_states_.size() > 1)
      std::ranges::sort(observation.read_results, {}, &ReadResult::statement_index);
    return observation;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // The state of the main thread or of one `thread` block.
  struct ThreadState {
    ObjectScope scope;
    ThreadMemory& memory;
    bool is_secondary_thread;
    ThreadResults results;
  };

  bool WaitForCallbacks() {
    constexpr absl::Duration kShortCallbackTimeout = absl::Milliseconds(20);
    ExecutionProgress& progress = monitor_.GetProgress();
    const uint64_t timeout_ms = progress.callback_timeout_ms;
    const absl::Duration timeout = progress.use_short_timeout ? kShortCallbackTimeout
                                   : timeout_ms > 0           ? absl::Milliseconds(timeout_ms)
                                                              : kDefaultCallbackTimeout;
    const bool are_callbacks_complete = callbacks_.WaitForCallbacks(timeout, [&] {
      progress.is_awaiting_callbacks = true;
      monitor_.RecordCallStart(script_.statements.size() - 1, "a wait for callbacks");
    });
    progress.is_awaiting_callbacks.store(false, std::memory_order_relaxed);
    return are_callbacks_complete;
  }

  // Threads that do not run concurrently share the ThreadMemory at `memory_index`.
  ThreadState& CreateThreadState(ObjectScope* outer_scope, size_t memory_index = 0) {
    if (memory_index == thread_memories_.size()) thread_memories_.emplace_back();
    return thread_states_.emplace_back(ObjectScope(outer_scope), thread_memories_[memory_index],
                                       memory_index != 0);
  }

  void ExecuteStatements(ThreadState& thread_state, Context& context, size_t begin_index,
                         size_t end_index, bool owns_context) {
    DriverBackend backend(context, monitor_, callbacks_, thread_state.memory, thread_state.results,
                          thread_state.is_secondary_thread);
    StatementTranslator translator(script_, context.GetContextObjects(), thread_state.scope,
                                   backend);
    const auto execute_statement = [&](size_t statement_index, std::optional<uint64_t> iteration) {
      if (deadline_ != absl::InfiniteFuture() && absl::Now() > deadline_) {
        monitor_.StopExecution(
            statement_index, {Outcome::kInconclusive,
                              std::format("the scenario timeout expired before statement {} of {}",
                                          statement_index + 1, script_.statements.size())});
      }
      if (monitor_.IsStopped()) return;
      backend.SetPosition(statement_index, iteration);
      translator.TranslateStatement(statement_index);
    };
    for (size_t statement_index = begin_index; statement_index < end_index && !monitor_.IsStopped();
         ++statement_index) {
      const Statement& statement = script_.statements[statement_index];
      if (statement.IsCommand<Thread>()) {
        measurement_start_ = Clock::now();
        statement_index = RunThreads(thread_state.scope, context, statement_index);
      } else if (const Repeat* repeat = statement.GetCommand<Repeat>()) {
        const size_t first_body_index = statement_index + 1;
        statement_index = FindBlockEnd(script_, statement_index);
        for (uint64_t iteration = 0; iteration < repeat->iteration_count && !monitor_.IsStopped();
             ++iteration) {
          for (size_t body_index = first_body_index; body_index < statement_index; ++body_index)
            execute_statement(body_index, iteration);
          if (iteration == 0 && !thread_state.is_secondary_thread)
            measurement_start_ = Clock::now();
        }
      } else {
        execute_statement(statement_index, std::nullopt);
        if (statement.IsCommand<Finish>() && !thread_state.is_secondary_thread &&
            statement_index < script_.explicit_statement_count) {
          measured_duration_ = Clock::now() - measurement_start_;
        }
      }
    }
    if (!thread_state.is_secondary_thread) completion_duration_ = Clock::now() - measurement_start_;
    if (!owns_context) return;
    if (monitor_.IsStopped()) translator.DrainCommands();
    if (!thread_state.is_secondary_thread) monitor_.GetQueueProgressMonitor().ReleaseEvents();
    translator.ReleaseAllObjects();
  }

  void ExecuteInOwnContext(ThreadState& thread_state, const Context& outer_context,
                           size_t begin_index, size_t end_index) {
    const auto report_call = [&](const char* call_name) {
      monitor_.RecordCallStart(begin_index - 1, call_name);
    };
    auto* device = static_cast<cl_device_id>(outer_context.GetContextObjects().devices[0].handle);
    ValueOrVerdict<std::unique_ptr<Context>> context =
        Context::CreateContext({device}, report_call);
    if (Verdict* verdict = std::get_if<Verdict>(&context))
      return monitor_.StopExecution(begin_index - 1, std::move(*verdict));
    ExecuteStatements(thread_state, *std::get<0>(context), begin_index, end_index,
                      /*owns_context=*/true);
    report_call("clReleaseContext");
  }

  // Runs the `thread` blocks that start at `statement_index`, and returns the index of their
  // `join`.
  size_t RunThreads(ObjectScope& outer_scope, Context& context, size_t statement_index) {
    std::vector<size_t> start_indices;
    for (; statement_index < script_.statements.size() &&
           script_.statements[statement_index].IsCommand<Thread>();
         statement_index = FindBlockEnd(script_, statement_index)) {
      start_indices.push_back(statement_index);
    }
    const size_t first_thread_index = thread_states_.size();
    std::latch start_latch(static_cast<ptrdiff_t>(start_indices.size()));
    std::vector<std::jthread> threads;
    for (const size_t start_index : start_indices) {
      ThreadState& thread_state = CreateThreadState(&outer_scope, threads.size() + 1);
      threads.emplace_back([this, &start_latch, &thread_state, &context, start_index] {
        const size_t end_index = FindBlockEnd(script_, start_index);
        start_latch.arrive_and_wait();
        if (script_.statements[start_index].GetCommand<Thread>()->has_own_context) {
          ExecuteInOwnContext(thread_state, context, start_index + 1, end_index);
        } else {
          ExecuteStatements(thread_state, context, start_index + 1, end_index,
                            /*owns_context=*/false);
        }
      });
    }
    threads.clear();
    for (size_t i = first_thread_index; i < thread_states_.size(); ++i)
      outer_scope.AdoptObjects(thread_states_[i].scope);
    return statement_index;
  }

  const Script& script_;
  const absl::Time deadline_;
  ExecutionMonitor monitor_;
  std::deque<ThreadMemory>& thread_memories_;
  CallbackRegistry& callbacks_;
  std::deque<ThreadState> thread_states_;
  Clock::time_point measurement_start_ = Clock::now();
  std::chrono::duration<double> measured_duration_{};
  std::chrono::duration<double> completion_duration_{};
};

class DriverExecutor final : public Executor {
 public:
  DriverExecutor(const Device& device, ExecutionProgress& progress)
      : devices_{device.id}, selection_(*device.selection), progress_(progress) {
    devices_.insert(devices_.end(), device.compatible_devices.begin(),
                    device.compatible_devices.end());
    contexts_.resize(devices_.size());
  }

  ValueOrVerdict<Context*> GetOrCreateContext(size_t device_count) {
    std::unique_ptr<Context>& context = contexts_[device_count - 1];
    if (context) return context.get();
    ExecutionMonitor monitor(progress_);
    ValueOrVerdict<std::unique_ptr<Context>> new_context = Context::CreateContext(
        {devices_.data(), devices_.data() + device_count},
        [&monitor](const char* call_name) { monitor.RecordCallStart(0, call_name); });
    if (Verdict* verdict = std::get_if<Verdict>(&new_context)) return std::move(*verdict);
    context = std::get<0>(std::move(new_context));
    return context.get();
  }

  Observation RunScript(const Script& script, absl::Duration timeout) override {
    // Every scenario reaches the driver through this function, so this check alone makes an
    // exclusion absolute. The checks in the generators only avoid wasted work.
    if (const FeatureGroup* group = selection_.FindExcludedGroup(script.statements))
      return {{Outcome::kSkip,
               std::format("the scenario uses '{}', which --exclude names", group->name)}};
    ValueOrVerdict<Context*> context = GetOrCreateContext(script.requirements.device_count);
    if (Verdict* verdict = std::get_if<Verdict>(&context)) return {std::move(*verdict)};
    for (ThreadMemory& memory : thread_memories_) memory.script_arena.ResetAllocations();
    // Keep the previous records alive: a duplicate callback may arrive after its script has ended.
    previous_callbacks_ = std::exchange(callbacks_, std::make_unique<CallbackRegistry>());
    ScriptExecution execution(script, timeout, progress_, thread_memories_, *callbacks_);
    if (!execution.ExecuteScript(*std::get<Context*>(context)))
      overdue_callbacks_.push_back(std::move(callbacks_));
    return execution.CollectObservation();
  }

  bool HasCachedProgram(const DeclareProgram& program) const override {
    return contexts_[0]->HasCachedProgram(program);
  }

 private:
  std::vector<cl_device_id> devices_;
  const FeatureSelection& selection_;
  ExecutionProgress& progress_;
  std::deque<ThreadMemory> thread_memories_;
  std::unique_ptr<CallbackRegistry> callbacks_;
  std::unique_ptr<CallbackRegistry> previous_callbacks_;
  std::vector<std::unique_ptr<CallbackRegistry>>
      overdue_callbacks_;                           // the driver may still call these
  std::vector<std::unique_ptr<Context>> contexts_;  // indexed by device count - 1
};

}  // namespace
}  // namespace calls

absl::StatusOr<std::unique_ptr<Executor>> Executor::CreateExecutor(const Device& device,
                                                                   ExecutionProgress& progress) {
  auto executor = std::make_unique<calls::DriverExecutor>(device, progress);
  const calls::ValueOrVerdict<calls::Context*> context = executor->GetOrCreateContext(1);
  if (const Verdict* verdict = std::get_if<Verdict>(&context)) {
    return absl::UnavailableError(absl::StrCat("failed to create a context and queue for device '",
                                               device.identity.name,
                                               "': ", verdict->failure.symptom));
  }
  return executor;
}

}  // namespace clobber
