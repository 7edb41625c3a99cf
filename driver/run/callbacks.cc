#include "driver/run/callbacks.h"

#include <cstdlib>
#include <thread>

#include "absl/time/clock.h"

namespace clobber::calls {
namespace {

constexpr char kWrongStatusSymptom[] = "a callback gets another status than its own";

void RecordInvocation(CallbackRecord& record, void* object_handle, const char* symptom) {
  const bool is_first_call = record.call_count++ == 0;
  if (object_handle != record.object_handle) symptom = "a callback gets another object";
  if (!is_first_call) symptom = "a callback is called twice";
  if (is_first_call && record.release_function) {
    const auto handle = reinterpret_cast<uintptr_t>(record.handle_to_release);
    if (record.release_function->invoke_function(&handle) != CL_SUCCESS)
      symptom = "a release in a callback fails";
  }
  const char* no_symptom = nullptr;
  record.symptom.compare_exchange_strong(no_symptom, symptom);
  record.is_complete = true;
}

void CL_CALLBACK HandleEventCallback(cl_event event, cl_int status, void* user_data) {
  CallbackRecord& record = *static_cast<CallbackRecord*>(user_data);
  const bool is_expected_status = status == static_cast<cl_int>(record.state.value);
  if (!is_expected_status) record.wrong_status = status;
  RecordInvocation(record, event, is_expected_status ? nullptr : kWrongStatusSymptom);
}

void CL_CALLBACK HandleDestructorCallback(cl_mem memory, void* user_data) {
  CallbackRecord& record = *static_cast<CallbackRecord*>(user_data);
  const CallbackRecord* predecessor = record.predecessor;
  const bool is_in_order = !predecessor || predecessor->call_count > 0;
  RecordInvocation(record, memory,
                   is_in_order ? nullptr : "destructor callbacks are called in the wrong order");
}

void CL_CALLBACK FreeHostMemory(cl_mem, void* memory) { std::free(memory); }

}  // namespace

void* CallbackRegistry::GetCallbackFunction(CallbackKind callback_kind) {
  return callback_kind == CallbackKind::kEvent ? reinterpret_cast<void*>(HandleEventCallback)
         : callback_kind == CallbackKind::kDestructor
             ? reinterpret_cast<void*>(HandleDestructorCallback)
             : reinterpret_cast<void*>(FreeHostMemory);
}

CallbackRecord& CallbackRegistry::CreateRecord(const CallbackData& callback_data,
                                               size_t statement_index) {
  const std::lock_guard lock(mutex_);
  CallbackRecord& record = records_.emplace_back();
  record.record_index = static_cast<int>(records_.size()) - 1;
  record.statement_index = statement_index;
  record.object_handle = callback_data.object->handle;
  record.state = callback_data.state;
  if (callback_data.object_to_release) {
    record.release_function = &GetReleaseFunction(callback_data.object_to_release->kind);
    record.handle_to_release = callback_data.object_to_release->handle;
  }
  return record;
}

void CallbackRegistry::MarkCallbackRegistered(CallbackRecord& record, Object& object) {
  const std::lock_guard lock(mutex_);
  record.is_registered = true;
  if (object.kind == ObjectKind::kEvent) return;
  if (object.last_destructor_index >= 0)
    records_[object.last_destructor_index].predecessor = &record;
  object.last_destructor_index = record.record_index;
}

bool CallbackRegistry::HasBeenCalled(int record_index) {
  const std::lock_guard lock(mutex_);
  return records_[record_index].call_count > 0;
}

bool CallbackRegistry::WaitForCallbacks(absl::Duration timeout,
                                        absl::FunctionRef<void()> report_progress) {
  // Counts sleeps instead of elapsed time, so that the timeout grows with system load.
  constexpr int kMaxYields = 100;
  constexpr absl::Duration kShortSleep = absl::Microseconds(200),
                           kLongSleep = absl::Milliseconds(5);
  int yield_count = 0;
  absl::Duration slept_time;
  for (const CallbackRecord& record : records_) {
    while (record.is_registered && !record.is_complete) {
      if (slept_time >= timeout) return false;
      report_progress();
      if (++yield_count <= kMaxYields) {
        std::this_thread::yield();
        continue;
      }
      const absl::Duration sleep_time = slept_time < 10 * kLongSleep ? kShortSleep : kLongSleep;
      absl::SleepFor(sleep_time);
      slept_time += sleep_time;
    }
  }
  return true;
}

std::optional<Failure> CallbackRegistry::FindFailure() const {
  for (const CallbackRecord& record : records_) {
    const bool is_event_callback = record.state.name != nullptr;
    const char* symptom = record.symptom;
    const bool is_missing = record.is_registered && !record.is_complete;
    if (is_missing) {
      symptom =
          is_event_callback ? "a callback is not called" : "a destructor callback is not called";
    }
    if (!symptom) continue;
    return Failure{
        .kind = FailureKind::kWrongStatus,
        .statement_index = record.statement_index,
        .symptom = symptom,
        .rule = is_event_callback ? "Each callback is called once, with its event and the status "
                                    "that it was registered for. [Event Objects]"
                                  : kDestructorRule,
        .category = is_missing ? SymptomCategory::kMissingCallback : SymptomCategory::kOther,
        .error_code = symptom == kWrongStatusSymptom ? std::optional(record.wrong_status.load())
                                                     : std::nullopt};
  }
  return std::nullopt;
}

}  // namespace clobber::calls
