// Identifies the location of a driver crash by a name that is stable across runs.
#ifndef CLOBBER_REDUCE_CRASH_SITE_H_
#define CLOBBER_REDUCE_CRASH_SITE_H_

#include <optional>
#include <string>
#include <vector>

#include "types/verdict.h"

namespace clobber {

// Returns the innermost named driver function in `failure.stack`, or an empty string if there is
// none or the crash is in a kernel. Returns nullopt for a crash in the allocator, whose stack does
// not identify the code that corrupted the heap.
std::optional<std::string> GetCrashSite(const Failure& failure);

// Returns the driver's frames of `failure.stack`, innermost first. A frame is a function name, or
// a location in one build of the driver if it has no readable name. The result is empty for a crash
// in the allocator or in a kernel.
std::vector<std::string> GetFaultingFrames(const Failure& failure);

}  // namespace clobber

#endif  // CLOBBER_REDUCE_CRASH_SITE_H_
