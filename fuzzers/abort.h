// A driver's LLVM installs a SIGABRT handler that returns, after which the C library's abort()
// terminates the process without running any other handler.
#ifndef CLOBBER_FUZZERS_ABORT_H_
#define CLOBBER_FUZZERS_ABORT_H_

namespace clobber {

// Saves the current SIGABRT handler. Every later abort() reinstalls it before raising the signal.
void SaveAbortHandler();

}  // namespace clobber

#endif  // CLOBBER_FUZZERS_ABORT_H_
