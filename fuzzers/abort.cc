#include "fuzzers/abort.h"

#include <dlfcn.h>

#include <csignal>
#include <cstdlib>
#include <optional>

namespace clobber {
namespace {

std::optional<struct sigaction> saved_abort_handler;

}  // namespace

void SaveAbortHandler() { sigaction(SIGABRT, nullptr, &saved_abort_handler.emplace()); }

}  // namespace clobber

extern "C" void abort() {
  if (clobber::saved_abort_handler) sigaction(SIGABRT, &*clobber::saved_abort_handler, nullptr);
  reinterpret_cast<void (*)()>(dlsym(RTLD_NEXT, "abort"))();
  __builtin_trap();
}
