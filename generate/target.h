// The fuzz targets and the generator interface that each implements.
#ifndef CLOBBER_GENERATE_TARGET_H_
#define CLOBBER_GENERATE_TARGET_H_

#include <cstdint>
#include <memory>

#include "base/enum_names.h"

namespace clobber {

class ScenarioBuilder;
class Random;

enum class Target : uint8_t { kImage, kArgs, kUnary, kConstant, kCommands, kKernel, kApi };
constexpr auto GetEnumNames(Target) {
  return MakeEnumNames("image", "args", "unary", "constant", "commands", "kernel", "api");
}

// A generator lives as long as its process and may cache programs for reuse.
class Generator {
 public:
  virtual ~Generator() = default;

  // Adds a few dozen statements to `builder`, which is empty or holds a prefix of another scenario.
  virtual void ExtendScenario(ScenarioBuilder& builder, Random& random) = 0;
};

std::unique_ptr<Generator> MakeGenerator(Target target);

}  // namespace clobber

#endif  // CLOBBER_GENERATE_TARGET_H_
