// A driver's shared library.
#ifndef CLOBBER_DRIVER_LIBRARY_H_
#define CLOBBER_DRIVER_LIBRARY_H_

#include <string>

#include "absl/status/statusor.h"

namespace clobber {

struct LoadedLibrary {
  std::string path;
  std::string build_id;  // in hexadecimal; empty if the library has none
};

// Loads a library and never unloads it. `name` is a path, or a file name for the dynamic linker to
// search for.
absl::StatusOr<LoadedLibrary> LoadLibrary(const std::string& name);

}  // namespace clobber

#endif  // CLOBBER_DRIVER_LIBRARY_H_
