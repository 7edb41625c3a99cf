#include "reduce/reduce_kernel_rules.h"

namespace clobber::source_rules {

Splice MakeItemRemovalSplice(const std::vector<clc::Extent>& items, size_t index) {
  if (index > 0) return {{items[index - 1].end, items[index].end}};
  return {{items[0].begin, items.size() > 1 ? items[1].begin : items[0].end}};
}

void ForEachUnitExpr(const clc::TranslationUnit& unit,
                     absl::FunctionRef<void(const clc::Expr&)> visit) {
  for (const clc::Function& function : unit.functions) clc::ForEachExpr(function.body, visit);
  for (const clc::Variable& variable : unit.variables) {
    if (!variable.owner && variable.initializer) clc::ForEachExpr(*variable.initializer, visit);
  }
}

UseMap CollectUses(const clc::TranslationUnit& unit) {
  UseMap uses;
  ForEachUnitExpr(unit, [&](const clc::Expr& expr) {
    if (expr.IsKind(clc::Expr::Kind::kVariable)) uses[&expr.GetVariable()].push_back(&expr);
    if (expr.IsKind(clc::Expr::Kind::kMember)) uses[&expr.GetMember()].push_back(&expr);
    if (expr.IsKind(clc::Expr::Kind::kCall)) uses[&expr.GetCallee()].push_back(&expr);
  });
  return uses;
}

}  // namespace clobber::source_rules
