// The macros and functions that a reproducer may need.
#ifndef CLOBBER_EXPORT_HELPERS_H_
#define CLOBBER_EXPORT_HELPERS_H_

#include <string>

#include "export/code.h"

namespace clobber::repro {

// Returns the #include lines and helper definitions that `code` uses, directly or transitively.
std::string GeneratePreamble(const CodeBuffer& code);

}  // namespace clobber::repro

#endif  // CLOBBER_EXPORT_HELPERS_H_
