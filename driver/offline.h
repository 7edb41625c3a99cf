// Compiles a program to SPIR-V with clang and llvm-spirv, independently of any driver.
#ifndef CLOBBER_DRIVER_OFFLINE_H_
#define CLOBBER_DRIVER_OFFLINE_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "scenario/commands.h"

namespace clobber {

struct OfflineModule {
  std::string source;
  std::string command;  // the equivalent shell command
  std::string spirv;
};

// Returns MakeUnsupportedError() with the reason if the offline compiler is not in PATH, or cannot
// compile for a device whose CL_DEVICE_ADDRESS_BITS is `address_bits`.
absl::Status CheckOfflineCompiler(uint64_t address_bits);

// Compiles `program` for BuildMethod::kSpirv or BuildMethod::kCxx. Returns MakeUnsupportedError()
// if the compiler is not installed. Any other error is a compiler failure and includes its standard
// error output.
absl::StatusOr<OfflineModule> CompileOfflineModule(const DeclareProgram& program);

}  // namespace clobber

#endif  // CLOBBER_DRIVER_OFFLINE_H_
