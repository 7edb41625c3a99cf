// Builds typed expressions from typed operands, and rejects those that are invalid in OpenCL C.
#ifndef CLOBBER_CLC_TYPING_H_
#define CLOBBER_CLC_TYPING_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "clc/syntax.h"

namespace clobber::clc {

constexpr bool IsShift(BinaryOperator op) {
  return op == BinaryOperator::kShiftLeft || op == BinaryOperator::kShiftRight;
}
constexpr bool IsComparison(BinaryOperator op) {
  return op >= BinaryOperator::kEqual && op <= BinaryOperator::kGreaterEqual;
}
constexpr bool IsLogicalOperator(BinaryOperator op) { return op >= BinaryOperator::kLogicalAnd; }
// Returns the precedence of `op`, from 1 for || to 10 for *.
constexpr int GetPrecedence(BinaryOperator op) {
  constexpr int kPrecedences[] = {9, 9, 10, 10, 10, 5, 3, 4, 8, 8, 6, 6, 7, 7, 7, 7, 2, 1};
  return kPrecedences[static_cast<size_t>(op)];
}

// Objects and subobjects.
absl::StatusOr<Expr> MakeVariable(const Variable& variable);
// Selects the record member or vector swizzle `name` of `base_object`.
absl::StatusOr<Expr> MakeSelection(Expr base_object, absl::string_view name);
absl::StatusOr<Expr> MakeIndex(Expr base, Expr index);
absl::StatusOr<Expr> MakeDereference(Expr pointer);
absl::StatusOr<Expr> MakeAddress(Expr object);
absl::StatusOr<Expr> MakeSizeof(const Type& type);
absl::StatusOr<Expr> MakeVectorLiteral(const Type& type, std::vector<Expr> components);

// Operators.
absl::StatusOr<Expr> MakeUnaryExpression(UnaryOperator op, Expr operand);
absl::StatusOr<Expr> MakeBinaryExpression(BinaryOperator op, Expr left, Expr right);
absl::StatusOr<Expr> MakeConditionalExpression(Expr condition, Expr true_branch, Expr false_branch);
absl::StatusOr<Expr> MakeCommaExpression(Expr left, Expr right);
absl::StatusOr<Expr> MakeAssignment(Expr target, Expr value);
absl::StatusOr<Expr> MakeCompoundAssignment(BinaryOperator op, Expr target, Expr value);
// `op` is kAdd for ++ and kSubtract for --.
absl::StatusOr<Expr> MakeIncrementOrDecrement(BinaryOperator op, Update::Form form, Expr target);
// Validates the condition of an if statement or a loop, which must be a scalar or a pointer.
absl::StatusOr<Expr> MakeCondition(Expr condition);

// Calls.
absl::StatusOr<Expr> MakeCall(const Function& callee, std::vector<Expr> arguments);
absl::StatusOr<Expr> MakeBuiltinCall(absl::string_view name, std::vector<Expr> arguments);

}  // namespace clobber::clc

#endif  // CLOBBER_CLC_TYPING_H_
