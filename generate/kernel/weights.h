// The frequencies of the grammar rules.
#ifndef CLOBBER_GENERATE_KERNEL_WEIGHTS_H_
#define CLOBBER_GENERATE_KERNEL_WEIGHTS_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.h"
#include "generate/random.h"
#include "scenario/commands.h"

namespace clobber::kernels {

class KernelWriter;
struct ExpressionConstraints;

// nullopt if a rule is not applicable in the current context.
using OptionalText = std::optional<std::string>;
using ExpressionRule = OptionalText (*)(KernelWriter&, const ExpressionConstraints&);
using StatementRule = OptionalText (*)(KernelWriter&);

// A column of the weight tables, which determines the dominant constructs of a kernel.
enum class WeightProfile : uint8_t {
  kMixed,
  kIds,
  kCalls,
  kControl,
  kGroups,
  kMemory,
  kUnary,
  kConstant,
};
constexpr auto GetEnumNames(WeightProfile) {
  return MakeEnumNames("mixed", "ids", "calls", "control", "groups", "memory", "unary", "constant");
}
LanguageStandard DrawStandard(Random& random);
BuildMethod DrawBuildMethod(Random& random);
// Returns a profile for the `kernel` target.
WeightProfile DrawWeightProfile(Random& random);

// Generator parameters other than rule weights.
enum class TuningParameter : uint8_t {
  kMaxStatements,  // in a kernel's outermost block
  kMaxDepth,       // of an expression
  kMaxOperations,  // per kernel; further expressions are leaves
  kLeafPercent,
  kVectorPercent,
  kFloatPercent,
  kNon32BitPercent,  // of integer types whose size is not 32 bits
  kGeometryPercent,  // of kernels with several dimensions; also of those with offsets
  kUniformPercent,   // of branches and loops that are uniform across a work-group
  kRecordPercent,    // of new writable arguments that are structs
};

class GrammarWeights {
 public:
  // Swarm testing: some rule combinations occur only when competing rules are disabled. Each of
  // `swarm_seeds` selects a set of rules to disable.
  GrammarWeights(WeightProfile profile, std::array<uint64_t, 2> swarm_seeds);

  int operator[](TuningParameter parameter) const;
  ExpressionRule DrawLeaf(Random& random) const;
  ExpressionRule DrawOperation(Random& random) const;
  StatementRule DrawStatement(Random& random) const;

 private:
  WeightProfile profile_;
  std::vector<int> leaf_weights_;
  std::vector<int> operation_weights_;
  std::vector<int> statement_weights_;
};

}  // namespace clobber::kernels

#endif  // CLOBBER_GENERATE_KERNEL_WEIGHTS_H_
