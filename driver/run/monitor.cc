#include "driver/run/monitor.h"

#include <string>
#include <utility>

#include "base/format.h"

namespace clobber::calls {
namespace {

void UpdateMaximum(std::atomic<int>& maximum, int value) {
  int current_value = maximum.load(std::memory_order_relaxed);
  while (current_value < value &&
         !maximum.compare_exchange_weak(current_value, value, std::memory_order_relaxed)) {
  }
}

}  // namespace

bool IsResourceErrorCode(cl_int status) {
  return status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY ||
         status == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

Verdict MakeResourceErrorVerdict(Verdict verdict) {
  verdict.outcome = Outcome::kInconclusive;
  verdict.reason = verdict.failure.symptom;
  verdict.is_resource_error = true;
  return verdict;
}

Verdict MakeErrorVerdict(std::string_view function_name, cl_int status,
                         std::string_view query_parameter) {
  Verdict verdict = {
      .outcome = Outcome::kFail,
      .failure = {
          .kind = FailureKind::kWrongStatus,
          .symptom =
              std::format("{}{}{} returns {}", function_name, query_parameter.empty() ? "" : " of ",
                          query_parameter, GetStatusName(status)),
          .rule =
              "A call that meets none of its error conditions returns CL_SUCCESS. [Error Codes]",
          .category = SymptomCategory::kUnexpectedStatus,
          .api_function = Name(std::string(function_name)),
          .query_parameter = Name(std::string(query_parameter)),
          .error_code = status}};
  if (IsResourceErrorCode(status)) return MakeResourceErrorVerdict(std::move(verdict));
  return verdict;
}

void ExecutionMonitor::RecordCallStart(size_t statement_index, std::string_view call_name) {
  progress_.call_count.fetch_add(1, std::memory_order_relaxed);
  // Try-lock: threads must neither interleave their writes to `call_name` nor block here.
  if (call_name_lock_.test_and_set(std::memory_order_acquire)) return;
  progress_.statement_index.store(statement_index, std::memory_order_relaxed);
  progress_.call_name[call_name.copy(progress_.call_name, sizeof progress_.call_name - 1)] = '\0';
  call_name_lock_.clear(std::memory_order_release);
}

void ExecutionMonitor::RecordCallEntry(const ApiFunction& function) {
  UpdateMaximum(max_threads_in_calls_,
                active_thread_count_.fetch_add(1, std::memory_order_relaxed) + 1);
  UpdateMaximum(max_threads_in_same_function_,
                function.active_thread_count.fetch_add(1, std::memory_order_relaxed) + 1);
}

void ExecutionMonitor::RecordCallExit(const ApiFunction& function) {
  function.active_thread_count.fetch_sub(1, std::memory_order_relaxed);
  active_thread_count_.fetch_sub(1, std::memory_order_relaxed);
}

void ExecutionMonitor::StopExecution(size_t statement_index, Verdict verdict) {
  if (is_stopped_.exchange(true)) return;
  verdict_ = std::move(verdict);
  verdict_.failure.statement_index = statement_index;
}

Observation ExecutionMonitor::TakeObservation() {
  return {.verdict = std::move(verdict_),
          .max_threads_in_calls = std::max(1, max_threads_in_calls_.load()),
          .max_threads_in_same_function = std::max(1, max_threads_in_same_function_.load())};
}

}  // namespace clobber::calls
