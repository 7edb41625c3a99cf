// The type conversion rules of the kernel language, and the syntax nodes that represent
// conversions.
#ifndef CLOBBER_CLC_CONVERSIONS_H_
#define CLOBBER_CLC_CONVERSIONS_H_

#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "clc/syntax.h"

namespace clobber::clc {

template <class... Parts>
absl::Status MakeTypeError(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// Returns a node whose extent, depth and side effects are derived from `operands`.
Expr MakeNodeFromOperands(Expr::Kind kind, Type type, std::vector<Expr> operands);
template <class... Operands>
Expr MakeNode(Expr::Kind kind, Type type, Operands&&... operands) {
  std::vector<Expr> operand_list;
  operand_list.reserve(sizeof...(operands));
  (operand_list.push_back(std::forward<Operands>(operands)), ...);
  return MakeNodeFromOperands(kind, std::move(type), std::move(operand_list));
}

// Converts `expr` to an operand: an array decays to a pointer, and void and half are rejected.
absl::StatusOr<Expr> ConvertToOperand(Expr expr);
// Converts `expr` to `type` as if by assignment. [Implicit Conversions]
absl::StatusOr<Expr> ConvertToType(Expr expr, const Type& type);
// [Explicit Casts]
absl::StatusOr<Expr> CastToType(Expr expr, const Type& type);

// Promotes scalars narrower than int to int. Vector types are unchanged.
Type PromoteType(const Type& type);
// Returns the common type of the numeric types `a` and `b`. [Usual Arithmetic Conversions]
absl::StatusOr<Type> FindCommonNumberType(const Type& a, const Type& b);
// Returns the common type of two pointers, or of a pointer and a literal 0.
absl::StatusOr<Type> FindCommonPointerType(const Expr& a, const Expr& b);

}  // namespace clobber::clc

#endif  // CLOBBER_CLC_CONVERSIONS_H_
