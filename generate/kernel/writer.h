// The state of a kernel under generation, and the helpers that all grammar rules share. Expressions
// are generated top-down, with parentheses that the printer later removes.
#ifndef CLOBBER_GENERATE_KERNEL_WRITER_H_
#define CLOBBER_GENERATE_KERNEL_WRITER_H_

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "clc/operations.h"
#include "clc/type.h"
#include "generate/kernel/source.h"

namespace clobber::kernels {

// The required type, value range and maximum depth of an expression.
struct ExpressionConstraints {
  ValueType type;
  ValueRange range;
  int depth = 0;  // remaining levels of nested operations

  bool IsUnbounded() const { return range.CoversType(type.scalar); }
  // Returns true if a value of any type in `other_range` can be converted to satisfy these
  // constraints.
  bool AcceptsRange(ValueRange other_range) const {
    return IsUnbounded() || range.ContainsRange(other_range);
  }
  ExpressionConstraints MakeOperandConstraints(ValueType operand_type,
                                               ValueRange operand_range = {}) const {
    return {operand_type, operand_range, depth - 1};
  }
};

// An object that a work-item can access without a data race, such as v1, p2[i], tile3[l] or (*q4).
struct Object {
  std::string text;
  clc::Type type;
  clc::AddressSpace space = clc::AddressSpace::kPrivate;
  ValueRange range;  // of every number in the object
  bool is_writable = false;
  bool is_uniform = false;          // equal across a work-group
  bool needs_output_store = false;  // stored to an output buffer at the end of its block
  int block_depth = 0;              // negative once out of scope
  // The indices of the last statement that used the object and the last whose expression modified
  // it.
  int last_use_statement = -1;
  int last_write_statement = -1;
};

// The state of the function under generation.
struct FunctionState {
  enum class LoopKind : uint8_t { kNone, kDivergent, kConvergent };

  std::optional<ValueType> return_type;  // nullopt in the kernel function
  std::deque<Object> objects;
  int block_depth = 0;
  int statement_index = 0;
  bool needs_uniform_values = false;     // only uniform values may be used
  bool is_convergent = true;             // all or none of a work-group reach this point
  bool has_divergent_return = false;     // some work-items may have returned
  LoopKind loop_kind = LoopKind::kNone;  // of the innermost loop
  bool is_in_convergent_loop = false;    // true if any enclosing loop is convergent

  bool IsKernel() const { return !return_type; }
  bool CanSynchronizeGroup() const { return is_convergent && !has_divergent_return; }
};

// Overrides the value of a variable for the lifetime of this object.
template <class T>
class ScopedOverride {
 public:
  ScopedOverride(T& variable, const T& value)
      : variable_(variable), saved_value_(std::exchange(variable, value)) {}
  ScopedOverride(const ScopedOverride&) = delete;
  ScopedOverride& operator=(const ScopedOverride&) = delete;
  ~ScopedOverride() { variable_ = std::move(saved_value_); }

 private:
  T& variable_;
  T saved_value_;
};

class KernelWriter {
 public:
  KernelWriter(int kernel_index, const Dialect& dialect, const GrammarWeights& weights,
               Random& random);
  KernelSource FinishKernel();

  // ---- Types. Each kernel prefers a few types, so that its variables can be combined.
  Scalar DrawAnyScalar();
  Scalar DrawPreferredScalar();
  Scalar DrawPreferredInteger();
  int DrawAnyWidth();
  ValueType DrawPreferredType();
  void SetPreferredType(ValueType type);

  // ---- Expressions.
  std::string GenerateExpression(ExpressionConstraints constraints);
  // Returns an expression of up to the maximum depth, for use as the value of a statement.
  std::string GenerateValue(ValueType type, ValueRange range = {});
  // Returns a scalar integer expression in `range`, which must be small.
  std::string GenerateSmallInteger(ValueRange range, int depth = 1);
  std::string GenerateCondition();
  // Converts `text` to `constraints.type`. `constraints` must accept `range`.
  std::string ConvertExpression(std::string text, ValueType type, ValueRange range,
                                const ExpressionConstraints& constraints);
  // Returns a swizzle such as ".s31" or ".hi". If `needs_distinct_lanes`, `lane_count` must not
  // exceed `width`.
  std::string GenerateSwizzle(int width, int lane_count, bool needs_distinct_lanes = false);

  // ---- Statements.
  std::string GenerateStatement();
  // Returns a block in braces. `generate_start` generates its first statements and may declare
  // objects.
  std::string GenerateBlock(absl::FunctionRef<std::string()> generate_start);
  std::string GenerateBlock();
  // Returns a statement that stores `value` to a new output buffer.
  std::string GenerateOutputStore(const clc::Type& type, absl::string_view value);

  // ---- Names.
  std::string AllocateLocalName(absl::string_view prefix);
  std::string AllocateProgramName(absl::string_view prefix);
  // Adds a kernel parameter and returns its name.
  std::string AddParameter(absl::string_view type, absl::string_view prefix,
                           const InputSpec& input);
  std::string AddPointerParameter(const clc::Type& pointee_type, clc::Qualifiers qualifiers,
                                  absl::string_view prefix, const InputSpec& input);
  // Declare `object` in the current block and at function scope, respectively.
  Object& DeclareObject(Object object);
  Object& DeclareOutermostObject(Object object);
  // Returns a random object in scope that satisfies `predicate`, or null if there is none. Marks it
  // as used by the current statement.
  Object* PickObject(absl::FunctionRef<bool(const Object&)> predicate);

  // ---- The work-item. Its linear index in the NDRange is always named i.
  std::string GetLocalIndex();
  std::string GetGroupSize();

  const Dialect& dialect;
  const GrammarWeights& weights;
  Random& random;
  FunctionState function_state;
  GeometryConstraints geometry;
  Scalar index_type = Scalar::kUint;
  std::string definitions;  // emitted before the kernel
  std::string prologue;     // emitted at the start of the kernel body
  std::deque<clc::Record> records;

 private:
  std::string GeneratePendingOutputStores();

  int kernel_index_;
  int name_count_ = 0;
  int operation_count_ = 0;
  bool has_local_index_ = false;
  std::vector<Scalar> preferred_scalars_;
  std::vector<int> preferred_widths_;
  std::vector<std::string> parameters_;
  std::vector<InputSpec> inputs_;
};

}  // namespace clobber::kernels

#endif  // CLOBBER_GENERATE_KERNEL_WRITER_H_
