#include "tools/commands/exit_on_interrupt.h"

#include <chrono>
#include <cstdlib>
#include <stop_token>

#include "base/console.h"
#include "base/system.h"
#include "tools/commands/commands.h"

namespace clobber {

ScopedExitOnInterrupt::ScopedExitOnInterrupt()
    : polling_thread_([](const std::stop_token& stop_token) {
        while (!IsInterrupted()) {
          if (stop_token.stop_requested()) return;
          std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
        PrintWarning("interrupted");
        std::_Exit(static_cast<int>(ExitStatus::kError));
      }) {}

}  // namespace clobber
