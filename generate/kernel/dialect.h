// The language features that the build options and the device make available to kernels.
#ifndef CLOBBER_GENERATE_KERNEL_DIALECT_H_
#define CLOBBER_GENERATE_KERNEL_DIALECT_H_

#include "absl/strings/string_view.h"
#include "types/capabilities.h"
#include "types/scalar.h"

namespace clobber::kernels {

struct Dialect {
  const Capabilities* capabilities = nullptr;
  int c_version = 120;
  // A built-in function, type or keyword that the kernel should use often, or empty.
  absl::string_view focus_word;

  bool HasScalarType(Scalar type) const {
    return GetSize(type) < 8 ||
           capabilities->HasExtension(IsFloat(type) ? "cl_khr_fp64"_name : "cles_khr_int64"_name);
  }
  // `feature` must be one that OpenCL C 2.0 introduced.
  bool HasFeature(Limit feature) const { return c_version >= 200 && (*capabilities)[feature] > 0; }
};

}  // namespace clobber::kernels

#endif  // CLOBBER_GENERATE_KERNEL_DIALECT_H_
