// Translates a program to C++ for OpenCL.
#ifndef CLOBBER_CLC_CXX_H_
#define CLOBBER_CLC_CXX_H_

#include <string>

#include "clc/program.h"

namespace clobber::clc {

// Returns `program` as C++ for OpenCL. Kernels keep their names, parameters and semantics, with or
// without the generic address space. Stores use a class template and a reference, and helper
// functions become templates.
std::string PrintCxxSource(const Program& program);

}  // namespace clobber::clc

#endif  // CLOBBER_CLC_CXX_H_
