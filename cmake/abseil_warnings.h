// GCC includes this before each source file. absl::InlinedVector copies its whole inline buffer,
// including the unused elements, which GCC reports wherever that code is inlined.
#include <cstdint>
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#include "absl/container/inlined_vector.h"
#pragma GCC diagnostic pop
