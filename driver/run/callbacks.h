// Records the callbacks that one script registers, and validates their invocations.
#ifndef CLOBBER_DRIVER_RUN_CALLBACKS_H_
#define CLOBBER_DRIVER_RUN_CALLBACKS_H_

#include <CL/cl.h>

#include <atomic>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "driver/calls/call.h"
#include "types/verdict.h"

namespace clobber::calls {

inline constexpr char kDestructorRule[] =
    "Each destructor callback is called once, the last registered first, when the object is "
    "deleted. [Retaining and Releasing Memory Objects]";

// The user data of one callback.
struct CallbackRecord {
  int record_index = 0;
  size_t statement_index = 0;
  void* object_handle = nullptr;
  ApiConstant state;  // its name is null for a destructor callback
  const ApiFunction* release_function = nullptr;
  void* handle_to_release = nullptr;
  bool is_registered = false;
  std::atomic<const CallbackRecord*> predecessor = nullptr;

  // The first violation detected in an invocation of this callback, or null.
  std::atomic<const char*> symptom = nullptr;
  std::atomic<int32_t> wrong_status = 0;  // passed to an event callback instead of `state`
  std::atomic<int> call_count = 0;
  std::atomic<bool> is_complete = false;
};

class CallbackRegistry {
 public:
  static void* GetCallbackFunction(CallbackKind callback_kind);

  // These three methods are thread-safe.
  CallbackRecord& CreateRecord(const CallbackData& callback_data, size_t statement_index);
  void MarkCallbackRegistered(CallbackRecord& record, Object& object);
  bool HasBeenCalled(int record_index);

  // Waits at least `timeout` for outstanding callbacks. Returns true if all were called. Call only
  // after all objects are released.
  bool WaitForCallbacks(absl::Duration timeout, absl::FunctionRef<void()> report_progress);
  std::optional<Failure> FindFailure() const;

 private:
  std::mutex mutex_;
  std::deque<CallbackRecord> records_;
};

}  // namespace clobber::calls

#endif  // CLOBBER_DRIVER_RUN_CALLBACKS_H_
