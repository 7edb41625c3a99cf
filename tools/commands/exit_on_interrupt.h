// Prompt termination during work that cannot poll IsInterrupted(), such as running the model.
#ifndef CLOBBER_TOOLS_COMMANDS_EXIT_ON_INTERRUPT_H_
#define CLOBBER_TOOLS_COMMANDS_EXIT_ON_INTERRUPT_H_

#include <thread>

namespace clobber {

// While an instance exists, an interrupt ends the process with ExitStatus::kError and runs no
// destructor. The process must have no worker and no partly written output during that time.
class ScopedExitOnInterrupt {
 public:
  ScopedExitOnInterrupt();

 private:
  std::jthread polling_thread_;
};

}  // namespace clobber

#endif  // CLOBBER_TOOLS_COMMANDS_EXIT_ON_INTERRUPT_H_
