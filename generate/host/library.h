// A cache of the programs that a host-side target has generated, for reuse in later scenarios.
#ifndef CLOBBER_GENERATE_HOST_LIBRARY_H_
#define CLOBBER_GENERATE_HOST_LIBRARY_H_

#include <deque>
#include <optional>
#include <vector>

#include "generate/host/kernel_spec.h"
#include "generate/scenario_builder.h"
#include "generate/target.h"

namespace clobber {

class KernelLibrary {
 public:
  explicit KernelLibrary(Target target) : target_(target) {}

  // Returns a program of `builder` that comes from this library. May first declare a cached or
  // newly generated program.
  std::optional<TypedObject<ProgramObject>> PickOrCreateProgram(ScenarioBuilder& builder,
                                                                Random& random);
  // Returns null if `program` does not come from this library.
  const std::vector<KernelSpec>* FindKernelSpecs(const ProgramObject& program) const;

 private:
  struct ProgramEntry {
    DeclareProgram program;
    std::vector<KernelSpec> kernel_specs;  // one per kernel
  };
  void GenerateProgram(const ScenarioBuilder& builder, Random& random);

  Target target_;
  std::deque<ProgramEntry> entries_;
  int consecutive_failure_count_ = 0;  // attempts that generated no program
  int64_t backoff_request_count_ = 0;  // requests to skip before the next attempt
};

}  // namespace clobber

#endif  // CLOBBER_GENERATE_HOST_LIBRARY_H_
