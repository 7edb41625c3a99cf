#include "campaign/worker/stacks.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "absl/debugging/symbolize.h"
#include "absl/strings/match.h"
#include "fuzzers/abort.h"

using PthreadCreateFunction = int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);

// The linker defines the bounds of the executable's code. A sanitizer may define an interceptor for
// pthread_create.
extern "C" const char __executable_start[], etext[];
extern "C" [[gnu::weak]] PthreadCreateFunction __interceptor_pthread_create;

namespace clobber {
namespace {

StackTraces* recorded_stacks = nullptr;
thread_local bool is_driver_thread = false;

bool IsClobberCode(const void* code_address) {
  return code_address >= __executable_start && code_address < etext;
}

// An alternate signal stack, so that the handlers can run after a stack overflow.
class SignalStack {
 public:
  SignalStack()
      : memory_(mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                     0)) {
    const stack_t stack = {.ss_sp = memory_, .ss_size = kStackBytes};
    if (memory_ != MAP_FAILED) sigaltstack(&stack, nullptr);
  }
  ~SignalStack() {
    const stack_t disabled_stack = {.ss_flags = SS_DISABLE};
    sigaltstack(&disabled_stack, nullptr);
    munmap(memory_, kStackBytes);
  }

  static void InstallForCurrentThread() { thread_local const SignalStack stack; }

 private:
  static constexpr size_t kStackBytes = 256 << 10;
  void* memory_;
};

struct CodeLocation {
  const char* library = "??";
  uintptr_t offset = 0;
};

CodeLocation GetCodeLocation(const void* code_address) {
  Dl_info symbol_info = {};
  if (dladdr(code_address, &symbol_info) == 0) return {};
  const char* last_slash = std::strrchr(symbol_info.dli_fname, '/');
  return {last_slash ? last_slash + 1 : symbol_info.dli_fname,
          static_cast<uintptr_t>(static_cast<const char*>(code_address) -
                                 static_cast<char*>(symbol_info.dli_fbase))};
}

bool IsDriverCode(const void* code_address) {
  if (IsClobberCode(code_address)) return false;
  const char* library = GetCodeLocation(code_address).library;
  return std::ranges::none_of(
      std::array{"libc.so", "libm.so", "libpthread.so", "libgcc_s.so", "ld-linux", "linux-vdso"},
      [&](const char* system_library) { return absl::StartsWith(library, system_library); });
}

// Does not allocate, because the heap may be corrupt. Omits the 3 innermost frames: this function,
// its caller, and the signal trampoline or the C library's handler loop in exit().
[[gnu::noinline]] void RecordStack(ThreadStack& stack) {
  constexpr int kMaxRecordedFrames = 32;
  void* frames[256];
  int end_index = backtrace(frames, std::size(frames));
  // A signal handler in the driver, such as LLVM's, may have re-raised the signal.
  void** const outer_signal_frame =
      std::find(frames + 3, frames + std::max(end_index, 3), frames[2]);
  const int skipped_frame_count = outer_signal_frame < frames + end_index
                                      ? static_cast<int>(outer_signal_frame - frames) + 1
                                      : 3;
  int driver_end_index = end_index;
  while (driver_end_index > skipped_frame_count && !IsDriverCode(frames[driver_end_index - 1]))
    --driver_end_index;
  stack.is_driver_thread = is_driver_thread;
  stack.has_driver_frame = driver_end_index > skipped_frame_count;
  if (stack.has_driver_frame) end_index = driver_end_index;

  size_t used_bytes = 0;
  for (int i = skipped_frame_count;
       i < std::min(end_index, skipped_frame_count + kMaxRecordedFrames); ++i) {
    // A return address may point to the first instruction of the next function.
    const char* code_address = static_cast<char*>(frames[i]) - (i == skipped_frame_count ? 0 : 1);
    char function_name[160];
    const CodeLocation location = GetCodeLocation(code_address);
    used_bytes += std::snprintf(
        stack.frames + used_bytes, sizeof(stack.frames) - used_bytes, "%s (%.60s+0x%zx)\n",
        absl::Symbolize(code_address, function_name, sizeof(function_name)) ? function_name : "??",
        location.library, location.offset);
  }
  stack.is_complete = true;
}

void HandleFatalSignal(int signal) {
  int expected_signal = 0;
  if (!recorded_stacks->fatal_signal.compare_exchange_strong(expected_signal, signal)) {
    while (true) pause();  // the thread that crashed first terminates the process
  }
  RecordStack(recorded_stacks->exit_stack);
  _exit(EXIT_FAILURE);
}

void HandleStackSignal(int) {
  const int saved_errno = errno;
  const uint32_t stack_index = recorded_stacks->requested_stack_count++;
  if (stack_index < recorded_stacks->thread_stacks.size())
    RecordStack(recorded_stacks->thread_stacks[stack_index]);
  errno = saved_errno;
}

void HandleProcessExit(int status, void*) {
  ThreadStack& stack = recorded_stacks->exit_stack;
  RecordStack(stack);
  if (stack.has_driver_frame || stack.is_driver_thread) _exit(status);
}

void InstallSignalHandler(int signal, void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  sigfillset(&action.sa_mask);
  action.sa_handler = handler;
  sigaction(signal, &action, nullptr);
}

struct ThreadStartArguments {
  void* (*routine)(void*);
  void* argument;
};

void* RunThreadWithSignalStack(void* raw_arguments) {
  const ThreadStartArguments start_arguments =
      *std::unique_ptr<ThreadStartArguments>(static_cast<ThreadStartArguments*>(raw_arguments));
  is_driver_thread = !IsClobberCode(reinterpret_cast<void*>(start_arguments.routine));
  SignalStack::InstallForCurrentThread();
  return start_arguments.routine(start_arguments.argument);
}

}  // namespace

void InstallStackRecorder(StackTraces& stacks) {
  recorded_stacks = &stacks;
  // The first call to backtrace() loads the unwinder, which is unsafe in a signal handler.
  void* frame = nullptr;
  backtrace(&frame, 1);
  SignalStack::InstallForCurrentThread();

  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS})
    InstallSignalHandler(signal, HandleFatalSignal);
  SaveAbortHandler();
  InstallSignalHandler(kStackSignal, HandleStackSignal);
}

void InstallDriverExitHandler() { on_exit(HandleProcessExit, nullptr); }

}  // namespace clobber

// Interposes the C library's pthread_create, so that driver threads also get an alternate signal
// stack.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                              void* (*routine)(void*), void* argument) {
  static PthreadCreateFunction* const create_thread =
      __interceptor_pthread_create
          ? __interceptor_pthread_create
          : reinterpret_cast<PthreadCreateFunction*>(dlsym(RTLD_NEXT, "pthread_create"));
  if (clobber::recorded_stacks == nullptr)
    return create_thread(thread, attributes, routine, argument);
  auto* start_arguments = new (std::nothrow) clobber::ThreadStartArguments{routine, argument};
  if (start_arguments == nullptr) return EAGAIN;
  const int error =
      create_thread(thread, attributes, clobber::RunThreadWithSignalStack, start_arguments);
  if (error != 0) delete start_arguments;
  return error;
}
