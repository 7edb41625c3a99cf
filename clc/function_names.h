// The names of the supported built-in functions, and what those names imply.
#ifndef CLOBBER_CLC_FUNCTION_NAMES_H_
#define CLOBBER_CLC_FUNCTION_NAMES_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "clc/builtins.h"

namespace clobber::clc {

// Returns each name that FindBuiltin() accepts, sorted.
std::vector<std::string> ListBuiltinNames();

// Returns the built-in `name` without its vector width: vload, convert_int_sat.
std::string RemoveVectorWidth(absl::string_view name);

// Returns true if the 64-bit atomic for `operation` belongs to cl_khr_int64_extended_atomics.
bool IsExtendedAtomic(CombineOperation operation);

}  // namespace clobber::clc

#endif  // CLOBBER_CLC_FUNCTION_NAMES_H_
