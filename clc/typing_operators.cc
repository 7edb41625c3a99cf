// Type checking of operators. [Operators]
#include <utility>

#include "base/status.h"
#include "clc/constants.h"
#include "clc/conversions.h"
#include "clc/typing.h"

namespace clobber::clc {
namespace {

// The converted operand types and the result type of a binary operator.
struct OperatorTypes {
  Type left;
  Type right;
  Type result;
};

// Returns the result type of a comparison whose operands have type `operand`.
Type MakeComparisonResultType(const Type& operand) {
  if (!operand.IsVector()) return MakeNumberType(Scalar::kInt);
  return MakeNumberType(GetIntegerType(GetSize(operand.value.scalar), true), operand.value.width);
}

bool IsConditionType(const Type& type) { return type.IsScalar() || type.IsPointer(); }

absl::Status MakeInvalidOperandsError(absl::string_view op, const Expr& left, const Expr& right) {
  return MakeTypeError("cannot apply ", op, " to ", FormatType(RemoveQualifiers(left.type)),
                       " and ", FormatType(RemoveQualifiers(right.type)));
}

absl::StatusOr<OperatorTypes> ResolvePointerOperatorTypes(BinaryOperator op, const Expr& left,
                                                          const Expr& right) {
  using enum BinaryOperator;
  const Type& a = left.type;
  const Type& b = right.type;
  const Type& pointer = a.IsPointer() ? a : b;
  const bool has_complete_pointee = GetSize(*pointer.inner_type) > 0;
  if (has_complete_pointee &&
      ((op == kAdd && a.IsInteger()) || (op <= kSubtract && b.IsInteger()))) {
    return OperatorTypes{a, b, RemoveQualifiers(pointer)};
  }
  const bool has_same_pointee =
      a.IsPointer() && b.IsPointer() && IsSameType(*a.inner_type, *b.inner_type);
  if (op == kEqual || op == kNotEqual ||
      (has_same_pointee && has_complete_pointee && (op == kSubtract || IsComparison(op)))) {
    ASSIGN_OR_RETURN(const Type common_type, FindCommonPointerType(left, right));
    return OperatorTypes{
        common_type, common_type,
        op == kSubtract ? MakePtrdiffType() : MakeComparisonResultType(common_type)};
  }
  return MakeInvalidOperandsError(GetEnumName(op), left, right);
}

absl::StatusOr<OperatorTypes> ResolveOperatorTypes(BinaryOperator op, const Expr& left,
                                                   const Expr& right) {
  const Type& a = left.type;
  const Type& b = right.type;
  if (IsLogicalOperator(op) && IsConditionType(a) && IsConditionType(b))
    return OperatorTypes{a, b, MakeComparisonResultType(a)};
  if (a.IsPointer() || b.IsPointer()) return ResolvePointerOperatorTypes(op, left, right);
  const bool needs_integers = op >= BinaryOperator::kRemainder && op <= BinaryOperator::kShiftRight;
  if (needs_integers && !(a.HasIntegers() && b.HasIntegers())) {
    return MakeInvalidOperandsError(GetEnumName(op), left, right);
  }
  if (IsShift(op)) {
    if (b.IsVector() && b.value.width != a.value.width)
      return MakeInvalidOperandsError(GetEnumName(op), left, right);
    const Type shift_count_type =
        a.IsVector() ? MakeNumberType(b.value.scalar, a.value.width) : PromoteType(b);
    return OperatorTypes{PromoteType(a), shift_count_type, PromoteType(a)};
  }
  ASSIGN_OR_RETURN(const Type common_type, FindCommonNumberType(a, b));
  return OperatorTypes{
      common_type, common_type,
      op >= BinaryOperator::kEqual ? MakeComparisonResultType(common_type) : common_type};
}

absl::Status CheckModifiableLvalue(const Expr& target) {
  const Type& type = target.type;
  if (!target.is_lvalue || type.IsKind(Type::Kind::kArray) || GetSize(type) == 0 || type.IsHalf()) {
    return MakeTypeError("assignment target of type ", FormatType(RemoveQualifiers(type)),
                         " is not a modifiable lvalue");
  }
  if (type.qualifiers.is_const || type.qualifiers.space == AddressSpace::kConstant) {
    return MakeTypeError("assignment target has read-only type ", FormatType(type));
  }
  return absl::OkStatus();
}

Expr MakeModification(Expr::Kind kind, Expr target, Expr value) {
  Type type = RemoveQualifiers(target.type);
  Expr node = MakeNode(kind, std::move(type), std::move(target), std::move(value));
  node.has_side_effects = true;
  return node;
}

absl::StatusOr<Expr> MakeUpdate(BinaryOperator op, Update::Form form, Expr target, Expr value) {
  RETURN_IF_ERROR(CheckModifiableLvalue(target));
  ASSIGN_OR_RETURN(value, ConvertToOperand(std::move(value)));
  ASSIGN_OR_RETURN(const OperatorTypes types, ResolveOperatorTypes(op, target, value));
  if (value.type.IsPointer() || types.result.value.width != target.type.value.width) {
    return MakeInvalidOperandsError(absl::StrCat(GetEnumName(op), "="), target, value);
  }
  ASSIGN_OR_RETURN(value, ConvertToType(std::move(value), types.right));
  Expr node = MakeModification(Expr::Kind::kUpdate, std::move(target), std::move(value));
  node.detail = Update{op, form, types.left};
  return node;
}

// [Ternary Selection Operator]
absl::StatusOr<Type> ResolveConditionalType(const Type& condition, const Expr& true_branch,
                                            const Expr& false_branch) {
  const Type& a = true_branch.type;
  const Type& b = false_branch.type;
  if (condition.IsVector()) {
    // With a vector condition, scalar branches are not promoted, so their types must be equal.
    const bool has_scalar_branches = a.IsScalar() && b.IsScalar();
    if (has_scalar_branches && (!IsSameType(a, b) || a.is_address_sized))
      return MakeInvalidOperandsError("?:", true_branch, false_branch);
    ASSIGN_OR_RETURN(Type common_type, has_scalar_branches
                                           ? MakeNumberType(a.value.scalar, condition.value.width)
                                           : FindCommonNumberType(a, b));
    if (!IsSameType(MakeComparisonResultType(common_type), MakeComparisonResultType(condition))) {
      return MakeTypeError("condition of ?: has type ", FormatType(RemoveQualifiers(condition)),
                           "; expected the lane count and lane size of ", FormatType(common_type));
    }
    return common_type;
  }
  if (a.IsPointer() || b.IsPointer()) {
    if (a.IsPointer() && b.IsPointer() && !IsSameType(*a.inner_type, *b.inner_type)) {
      return MakeInvalidOperandsError("?:", true_branch, false_branch);
    }
    return FindCommonPointerType(true_branch, false_branch);
  }
  if (a.record && IsSameType(a, b)) return RemoveQualifiers(a);
  return FindCommonNumberType(a, b);
}

}  // namespace

absl::StatusOr<Expr> MakeUnaryExpression(UnaryOperator op, Expr operand) {
  ASSIGN_OR_RETURN(operand, ConvertToOperand(std::move(operand)));
  const Type& type = operand.type;
  const bool is_logical_not = op == UnaryOperator::kNot;
  if (op == UnaryOperator::kComplement
          ? !type.HasIntegers()
          : !type.IsArithmetic() && !(is_logical_not && type.IsPointer())) {
    return MakeTypeError("cannot apply ", GetEnumName(op), " to ",
                         FormatType(RemoveQualifiers(type)));
  }
  const Type promoted_type = type.IsPointer() ? MakeBoolType() : PromoteType(type);
  ASSIGN_OR_RETURN(operand, ConvertToType(std::move(operand), promoted_type));
  Expr node = MakeNode(Expr::Kind::kUnary,
                       is_logical_not ? MakeComparisonResultType(promoted_type) : promoted_type,
                       std::move(operand));
  node.detail = op;
  return node;
}

absl::StatusOr<Expr> MakeBinaryExpression(BinaryOperator op, Expr left, Expr right) {
  ASSIGN_OR_RETURN(left, ConvertToOperand(std::move(left)));
  ASSIGN_OR_RETURN(right, ConvertToOperand(std::move(right)));
  ASSIGN_OR_RETURN(const OperatorTypes types, ResolveOperatorTypes(op, left, right));
  ASSIGN_OR_RETURN(left, ConvertToType(std::move(left), types.left));
  ASSIGN_OR_RETURN(right, ConvertToType(std::move(right), types.right));
  Expr node = MakeNode(Expr::Kind::kBinary, types.result, std::move(left), std::move(right));
  node.detail = op;
  return node;
}

absl::StatusOr<Expr> MakeConditionalExpression(Expr condition, Expr true_branch,
                                               Expr false_branch) {
  ASSIGN_OR_RETURN(condition, ConvertToOperand(std::move(condition)));
  if (!condition.type.HasIntegers() && !condition.type.IsPointer()) {
    return MakeTypeError("condition of ?: has type ", FormatType(RemoveQualifiers(condition.type)),
                         "; expected an integer or pointer type");
  }
  ASSIGN_OR_RETURN(true_branch, ConvertToOperand(std::move(true_branch)));
  ASSIGN_OR_RETURN(false_branch, ConvertToOperand(std::move(false_branch)));
  ASSIGN_OR_RETURN(const Type type,
                   ResolveConditionalType(condition.type, true_branch, false_branch));
  ASSIGN_OR_RETURN(true_branch, ConvertToType(std::move(true_branch), type));
  ASSIGN_OR_RETURN(false_branch, ConvertToType(std::move(false_branch), type));
  return MakeNode(Expr::Kind::kConditional, type, std::move(condition), std::move(true_branch),
                  std::move(false_branch));
}

absl::StatusOr<Expr> MakeCommaExpression(Expr left, Expr right) {
  for (Expr* operand : {&left, &right}) {
    if (operand->type.IsOpaque()) return MakeInvalidOperandsError(",", left, right);
    if (operand->type.IsKind(Type::Kind::kVoid)) continue;
    ASSIGN_OR_RETURN(*operand, ConvertToOperand(std::move(*operand)));
  }
  Type type = RemoveQualifiers(right.type);
  return MakeNode(Expr::Kind::kComma, std::move(type), std::move(left), std::move(right));
}

absl::StatusOr<Expr> MakeAssignment(Expr target, Expr value) {
  RETURN_IF_ERROR(CheckModifiableLvalue(target));
  ASSIGN_OR_RETURN(value, ConvertToType(std::move(value), target.type));
  return MakeModification(Expr::Kind::kAssign, std::move(target), std::move(value));
}

absl::StatusOr<Expr> MakeCompoundAssignment(BinaryOperator op, Expr target, Expr value) {
  return MakeUpdate(op, Update::Form::kCompound, std::move(target), std::move(value));
}

// [Pre- and Post-Operators]
absl::StatusOr<Expr> MakeIncrementOrDecrement(BinaryOperator op, Update::Form form, Expr target) {
  const Type& type = target.type;
  if (!type.IsPointer() && (!type.HasIntegers() || type.IsKind(Type::Kind::kBool))) {
    return MakeTypeError("cannot apply ", GetEnumName(op), GetEnumName(op), " to ",
                         FormatType(RemoveQualifiers(type)));
  }
  Expr literal_one = MakeIntegerLiteral(
      "1", MakeNumberType(type.IsVector() ? type.value.scalar : Scalar::kInt), 1);
  return MakeUpdate(op, form, std::move(target), std::move(literal_one));
}

absl::StatusOr<Expr> MakeCondition(Expr condition) {
  ASSIGN_OR_RETURN(condition, ConvertToOperand(std::move(condition)));
  if (IsConditionType(condition.type)) return condition;
  return MakeTypeError("condition has type ", FormatType(RemoveQualifiers(condition.type)),
                       "; expected a scalar or pointer");
}

}  // namespace clobber::clc
