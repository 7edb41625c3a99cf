// Prints a scenario's data as C arrays.
#ifndef CLOBBER_EXPORT_DATA_H_
#define CLOBBER_EXPORT_DATA_H_

#include <cstdint>
#include <string>

#include "driver/calls/call.h"
#include "export/code.h"

namespace clobber::repro {

// Larger arrays are allocated on the heap, to avoid the linker's size limit.
inline constexpr uint64_t kMaxStaticArraySize = uint64_t{16} << 20;

// Declares the array `name` and initializes it with `memory.data`. Returns the pointer expression
// to pass to the call.
std::string DeclareDataArray(const std::string& name, const calls::HostMemory& memory,
                             CodeBuffer& code);

}  // namespace clobber::repro

#endif  // CLOBBER_EXPORT_DATA_H_
