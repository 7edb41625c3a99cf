#include "clc/syntax.h"

#include <algorithm>

namespace clobber::clc {

void ForEachStmt(const std::vector<Stmt>& body, absl::FunctionRef<void(const Stmt&)> visitor) {
  for (const Stmt& stmt : body) {
    visitor(stmt);
    ForEachStmt(stmt.init_statements, visitor);
    ForEachStmt(stmt.body, visitor);
    ForEachStmt(stmt.else_body, visitor);
  }
}

void ForEachExpr(const Expr& expr, absl::FunctionRef<void(const Expr&)> visitor) {
  visitor(expr);
  for (const Expr& operand : expr.operands) ForEachExpr(operand, visitor);
}

void ForEachExpr(const std::vector<Stmt>& body, absl::FunctionRef<void(const Expr&)> visitor) {
  ForEachStmt(body, [&](const Stmt& stmt) {
    if (stmt.variable && stmt.variable->initializer) {
      ForEachExpr(*stmt.variable->initializer, visitor);
    }
    if (stmt.expr) ForEachExpr(*stmt.expr, visitor);
    if (stmt.step) ForEachExpr(*stmt.step, visitor);
  });
}

const Expr& SkipImplicitConversions(const Expr& expr) {
  const bool is_implicit = expr.IsKind(Expr::Kind::kConvert) || expr.IsKind(Expr::Kind::kDecay);
  return is_implicit ? SkipImplicitConversions(expr.operands[0]) : expr;
}

const Expr& GetBaseObject(const Expr& expr) {
  const bool is_subobject = expr.IsKind(Expr::Kind::kMember) || expr.IsKind(Expr::Kind::kSwizzle) ||
                            (expr.IsKind(Expr::Kind::kIndex) && !expr.operands[0].type.IsPointer());
  return is_subobject ? GetBaseObject(expr.operands[0]) : expr;
}

int GetLineNumber(absl::string_view source, size_t offset) {
  return 1 + static_cast<int>(std::ranges::count(source.substr(0, offset), '\n'));
}

}  // namespace clobber::clc
