#include "clc/conversions.h"

#include <algorithm>

#include "base/status.h"

namespace clobber::clc {
namespace {

bool IsLiteralZero(const Expr& expr) {
  return expr.IsKind(Expr::Kind::kLiteral) && expr.type.IsInteger() &&
         expr.GetDetail<Literal>().bits == 0;
}

// Floating-point types rank above integer types, and an unsigned type ranks above the signed type
// of the same size.
int GetConversionRank(Scalar type) {
  return (IsFloat(type) ? 32 : 0) + 2 * static_cast<int>(GetSize(type)) + !IsSignedInteger(type);
}

// A pointer without an address space qualifier can point to any address space except __constant.
bool ContainsAddressSpace(AddressSpace outer_space, AddressSpace inner_space) {
  return outer_space == inner_space ||
         (outer_space == AddressSpace::kUnnamed && inner_space != AddressSpace::kConstant);
}

// The model tracks the effective type of memory for numeric types, but not for records.
bool CanReinterpretType(const Type& source_type, const Type& target_type) {
  return IsPortable(source_type) && IsPortable(target_type) && !GetElementType(target_type).record;
}

bool CanConvertPointer(const Type& source_type, const Type& target_type) {
  const Qualifiers source_qualifiers = source_type.qualifiers;
  const Qualifiers target_qualifiers = target_type.qualifiers;
  if (!ContainsAddressSpace(target_qualifiers.space, source_qualifiers.space) ||
      source_qualifiers.is_const > target_qualifiers.is_const ||
      source_qualifiers.is_volatile > target_qualifiers.is_volatile ||
      source_qualifiers.is_restrict > target_qualifiers.is_restrict) {
    return false;
  }
  if (source_type.IsKind(Type::Kind::kVoid) || target_type.IsKind(Type::Kind::kVoid))
    return CanReinterpretType(source_type, target_type);
  // C99 6.7.3: the qualifiers of an array apply to its elements, so a conversion cannot add any.
  const bool has_same_qualifiers = source_qualifiers.is_const == target_qualifiers.is_const &&
                                   source_qualifiers.is_volatile == target_qualifiers.is_volatile;
  return IsSameType(source_type, target_type) &&
         (has_same_qualifiers || !target_type.IsKind(Type::Kind::kArray));
}

bool CanCastPointer(const Type& source_type, const Type& target_type) {
  const AddressSpace source_space = source_type.qualifiers.space;
  const AddressSpace target_space = target_type.qualifiers.space;
  return (ContainsAddressSpace(source_space, target_space) ||
          ContainsAddressSpace(target_space, source_space)) &&
         (IsSameType(source_type, target_type) || CanReinterpretType(source_type, target_type));
}

bool CanConvertImplicitly(const Expr& expr, const Type& target_type) {
  const Type& source_type = expr.type;
  if (target_type.IsPointer() && source_type.IsPointer())
    return CanConvertPointer(*source_type.inner_type, *target_type.inner_type);
  if (target_type.IsPointer() || target_type.IsKind(Type::Kind::kEvent)) return IsLiteralZero(expr);
  if (target_type.IsKind(Type::Kind::kBool))
    return source_type.IsScalar() || source_type.IsPointer();
  // Compilers disagree on whether true becomes 1 or -1 in a vector.
  if (target_type.IsVector() && source_type.IsKind(Type::Kind::kBool)) return false;
  return target_type.IsKind(Type::Kind::kNumber) && !target_type.IsHalf() && source_type.IsScalar();
}

}  // namespace

Expr MakeNodeFromOperands(Expr::Kind kind, Type type, std::vector<Expr> operands) {
  Expr node{.kind = kind, .type = std::move(type), .operands = std::move(operands)};
  for (const Expr& operand : node.operands) {
    node.has_side_effects |= operand.has_side_effects;
    node.is_synchronizing |= operand.is_synchronizing;
    node.depth = std::max(node.depth, operand.depth + 1);
  }
  node.operands_have_side_effects = node.has_side_effects;
  if (!node.operands.empty()) {
    node.extent = {node.operands.front().extent.begin, node.operands.back().extent.end};
  }
  return node;
}

absl::StatusOr<Expr> ConvertToOperand(Expr expr) {
  if (expr.type.IsKind(Type::Kind::kVoid))
    return MakeTypeError("operand has type void; expected a value");
  if (expr.type.IsHalf())
    return MakeTypeError("operand has type half, which only vload_half and vstore_half can access");
  if (!expr.type.IsKind(Type::Kind::kArray)) return expr;
  if (!expr.is_lvalue)
    return MakeTypeError("array operand of type ", FormatType(RemoveQualifiers(expr.type)),
                         " is a member of a temporary struct; expected an lvalue");
  Type pointer = MakePointerType(*expr.type.inner_type);
  return MakeNode(Expr::Kind::kDecay, std::move(pointer), std::move(expr));
}

absl::StatusOr<Expr> ConvertToType(Expr expr, const Type& type) {
  ASSIGN_OR_RETURN(expr, ConvertToOperand(std::move(expr)));
  if (IsSameType(expr.type, type)) return expr;
  if (!CanConvertImplicitly(expr, type)) {
    return MakeTypeError("cannot convert ", FormatType(RemoveQualifiers(expr.type)), " to ",
                         FormatType(RemoveQualifiers(type)));
  }
  // A small literal has the same value in every integer type, so the interpreter needs no
  // conversion node.
  if (expr.IsKind(Expr::Kind::kLiteral) && expr.type.IsInteger() && type.IsInteger() &&
      !type.IsKind(Type::Kind::kBool) &&
      expr.GetDetail<Literal>().bits <=
          std::min<uint64_t>(GetMaxValue(type.value.scalar), INT32_MAX) &&
      GetSize(expr.type) == 4) {
    expr.type = RemoveQualifiers(type);
    return expr;
  }
  return MakeNode(Expr::Kind::kConvert, RemoveQualifiers(type), std::move(expr));
}

absl::StatusOr<Expr> CastToType(Expr expr, const Type& type) {
  if (type.qualifiers.space != AddressSpace::kUnnamed)
    return MakeTypeError("cast type ", FormatType(type),
                         " must not have an address space qualifier");
  if (!type.IsKind(Type::Kind::kVoid) || !expr.type.IsKind(Type::Kind::kVoid)) {
    ASSIGN_OR_RETURN(expr, ConvertToOperand(std::move(expr)));
  }
  const bool is_pointer_cast = type.IsPointer() && expr.type.IsPointer();
  const bool is_allowed = type.IsKind(Type::Kind::kVoid) ||
                          (is_pointer_cast ? CanCastPointer(*expr.type.inner_type, *type.inner_type)
                                           : !type.IsOpaque() && CanConvertImplicitly(expr, type));
  if (!is_allowed)
    return MakeTypeError("cannot cast ", FormatType(RemoveQualifiers(expr.type)), " to ",
                         FormatType(type));
  return MakeNode(Expr::Kind::kCast, RemoveQualifiers(type), std::move(expr));
}

Type PromoteType(const Type& type) {
  if (type.IsScalar() && GetSize(type) < 4) return MakeNumberType(Scalar::kInt);
  Type unqualified_type = MakeNumberType(type.value);
  unqualified_type.is_address_sized = type.is_address_sized;
  return unqualified_type;
}

absl::StatusOr<Type> FindCommonNumberType(const Type& a, const Type& b) {
  if (a.IsScalar() && b.IsScalar()) {
    const Scalar left = PromoteType(a).value.scalar;
    const Scalar right = PromoteType(b).value.scalar;
    Type common_type =
        MakeNumberType(GetConversionRank(left) >= GetConversionRank(right) ? left : right);
    common_type.is_address_sized =
        common_type.HasIntegers() && (a.is_address_sized || b.is_address_sized);
    return common_type;
  }
  const Type& vector_type = a.IsVector() ? a : b;
  const Type& other_type = a.IsVector() ? b : a;
  const bool can_widen_scalar =
      other_type.IsScalar() &&
      GetConversionRank(other_type.value.scalar) <= GetConversionRank(vector_type.value.scalar);
  if (vector_type.IsVector() && (can_widen_scalar || IsSameType(a, b)))
    return MakeNumberType(vector_type.value);
  return MakeTypeError("operand types ", FormatType(RemoveQualifiers(a)), " and ",
                       FormatType(RemoveQualifiers(b)), " have no common type");
}

absl::StatusOr<Type> FindCommonPointerType(const Expr& a, const Expr& b) {
  if (a.type.IsPointer() && CanConvertImplicitly(b, a.type)) return RemoveQualifiers(a.type);
  if (b.type.IsPointer() && CanConvertImplicitly(a, b.type)) return RemoveQualifiers(b.type);
  return MakeTypeError("operand types ", FormatType(RemoveQualifiers(a.type)), " and ",
                       FormatType(RemoveQualifiers(b.type)), " have no common pointer type");
}

}  // namespace clobber::clc
