// Identifiers reserved by OpenCL C and its implementations.
#ifndef CLOBBER_CLC_RESERVED_H_
#define CLOBBER_CLC_RESERVED_H_

#include "absl/strings/string_view.h"

namespace clobber::clc {

// Returns true if `name` is a keyword, type or macro, and so is reserved in every scope.
bool IsReservedWord(absl::string_view name);
// Returns true if `name` is a built-in function, supported or not, and so is reserved at program
// scope.
bool IsReservedFunction(absl::string_view name);

}  // namespace clobber::clc

#endif  // CLOBBER_CLC_RESERVED_H_
