// Reduction rules for definitions, declarations and statements.
#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "clc/constants.h"
#include "reduce/reduce_kernel_rules.h"

namespace clobber::source_rules {
namespace {

using clc::Expr;
using clc::Extent;
using clc::Stmt;

void ForEachUnitStmt(const clc::TranslationUnit& unit, absl::FunctionRef<void(const Stmt&)> visit) {
  for (const clc::Function& function : unit.functions) clc::ForEachStmt(function.body, visit);
}

absl::string_view GetBlockText(const clc::TranslationUnit& unit, absl::Span<const Stmt> block) {
  return block.empty() ? ";"
                       : unit.GetSourceText({block.front().extent.begin, block.back().extent.end});
}

template <class Items, class Projection>
std::vector<Extent> CollectExtents(const Items& items, Projection get_extent) {
  std::vector<Extent> extents;
  for (const auto& item : items) extents.push_back(std::invoke(get_extent, item));
  return extents;
}

bool IsNoOp(const Stmt& stmt) {
  using enum Stmt::Kind;
  if ((stmt.expr && stmt.expr->has_side_effects) || stmt.IsKind(kReturn) ||
      stmt.IsKind(kDeclaration))
    return false;
  const auto is_no_op = [&](const Stmt& child_stmt) {
    return child_stmt.IsKind(kCase) || (child_stmt.IsKind(kBreak) && stmt.IsKind(kSwitch));
  };
  const bool is_removable_kind = stmt.IsKind(kExpression) || stmt.IsKind(kBlock) ||
                                 stmt.IsKind(kIf) || stmt.IsKind(kSwitch) || stmt.IsKind(kFor);
  return is_removable_kind && absl::c_all_of(stmt.body, is_no_op) && stmt.else_body.empty() &&
         (!stmt.IsKind(kFor) || stmt.init_statements.empty() || stmt.init_statements[0].variable);
}

// Returns the variable that `stmt` writes if that is its only effect, else null.
const clc::Variable* GetWrittenVariable(const Stmt& stmt) {
  if (!stmt.IsKind(Stmt::Kind::kExpression)) return nullptr;
  const Expr& expr = *stmt.expr;
  if ((!expr.IsKind(Expr::Kind::kAssign) && !expr.IsKind(Expr::Kind::kUpdate)) ||
      expr.operands_have_side_effects)
    return nullptr;
  const Expr& base_expr = clc::GetBaseObject(expr.operands[0]);
  return base_expr.IsKind(Expr::Kind::kVariable) ? &base_expr.GetVariable() : nullptr;
}

// Returns the text of `value` with its implicit conversion as an explicit cast.
std::string FormatValueExpr(const clc::TranslationUnit& unit, const Expr& value) {
  const bool needs_cast = value.IsKind(Expr::Kind::kConvert) || value.IsKind(Expr::Kind::kLiteral);
  const std::string cast = needs_cast ? absl::StrCat("(", clc::FormatType(value.type), ")") : "";
  return absl::StrCat("(", cast, "(", unit.GetSourceText(value.extent), "))");
}

// Inserts the callee's body before `enclosing_stmt` and replaces `call` with its return value.
Edit InlineCall(const clc::TranslationUnit& unit, const Stmt& enclosing_stmt, const Expr& call) {
  const clc::Function& callee = call.GetCallee();
  std::string parameter_declarations;
  for (size_t i = 0; i < callee.parameters.size(); ++i) {
    const clc::Variable& parameter = *callee.parameters[i];
    const absl::string_view argument = unit.GetSourceText(call.operands[i].extent);
    if (argument == parameter.name) continue;
    absl::StrAppend(&parameter_declarations, unit.GetSourceText(parameter.extent), " = ", argument,
                    ";");
  }
  absl::Span<const Stmt> body = callee.body;
  std::string result = "0";
  if (!body.empty() && body.back().IsKind(Stmt::Kind::kReturn)) {
    if (body.back().expr) result = FormatValueExpr(unit, *body.back().expr);
    body.remove_suffix(1);
  }
  return MakeReplacementEdit(
      enclosing_stmt.extent,
      absl::StrCat(parameter_declarations, GetBlockText(unit, body),
                   ApplySplices(unit.source, enclosing_stmt.extent, {{call.extent, result}})));
}

}  // namespace

Edits RemoveUnusedKernels(const clc::TranslationUnit& unit,
                          absl::Span<const Name> used_kernel_names) {
  Edits edits;
  for (const clc::Definition& definition : unit.definitions) {
    const auto* function = std::get_if<const clc::Function*>(&definition.node);
    if (function && (*function)->is_kernel &&
        !std::ranges::contains(used_kernel_names, Name((*function)->name))) {
      edits.push_back(MakeReplacementEdit(definition.extent, ""));
    }
  }
  return edits;
}

Edits RemoveDeadCode(const clc::TranslationUnit& unit) {
  Edits edits;
  absl::flat_hash_map<absl::string_view, int> token_counts;
  for (const clc::Token& token : clc::TokenizeSource(unit.source)) ++token_counts[token.text];
  for (const clc::Definition& definition : unit.definitions) {
    const auto is_unused = [&]<class T>(const T* entity) {
      if constexpr (std::is_same_v<T, clc::Record>) {
        return token_counts[entity->tag] == 1;
      } else if constexpr (std::is_same_v<T, clc::Function>) {
        return !entity->is_kernel && token_counts[entity->name] == 1;
      } else {
        return token_counts[entity->name] == 1;
      }
    };
    if (std::visit(is_unused, definition.node))
      edits.push_back(MakeReplacementEdit(definition.extent, ""));
  }
  UseMap uses = CollectUses(unit);
  absl::flat_hash_map<const clc::Variable*, size_t> write_counts;
  ForEachUnitStmt(unit, [&](const Stmt& stmt) { ++write_counts[GetWrittenVariable(stmt)]; });
  ForEachUnitStmt(unit, [&](const Stmt& stmt) {
    const clc::Variable* written_variable = GetWrittenVariable(stmt);
    const clc::Variable* declared_variable = stmt.variable;
    if (IsNoOp(stmt) ||
        (written_variable && write_counts[written_variable] == uses[written_variable].size()) ||
        (declared_variable && uses[declared_variable].empty() &&
         !(declared_variable->initializer && declared_variable->initializer->has_side_effects))) {
      edits.push_back(MakeReplacementEdit(stmt.extent, ";"));
    }
  });
  return edits;
}

// Edits are in reverse source order, so that uses are removed before definitions. A statement
// precedes its nested statements.
Edits RemoveStatements(const clc::TranslationUnit& unit) {
  std::vector<Extent> extents;
  UseMap uses = CollectUses(unit);
  for (const clc::Function& function : unit.functions) {
    clc::ForEachStmt(function.body, [&](const Stmt& stmt) {
      const bool is_required =
          (stmt.variable && !uses[stmt.variable].empty()) ||
          (&stmt == &function.body.back() && stmt.IsKind(Stmt::Kind::kReturn) && stmt.expr);
      if (!is_required && !stmt.IsKind(Stmt::Kind::kCase)) extents.push_back(stmt.extent);
    });
  }
  std::ranges::sort(extents, {},
                    [](Extent extent) { return std::pair(~extent.end, extent.begin); });
  Edits edits;
  for (const Extent extent : extents) edits.push_back(MakeReplacementEdit(extent, ";"));
  return edits;
}

Edits UnwrapStatements(const clc::TranslationUnit& unit) {
  Edits edits;
  ForEachUnitStmt(unit, [&](const Stmt& stmt) {
    const auto add_replacement = [&](absl::string_view text) {
      edits.push_back(MakeReplacementEdit(stmt.extent, text));
    };
    if (stmt.IsKind(Stmt::Kind::kSwitch)) {
      const std::vector<Stmt>& body = stmt.body;
      for (auto label = body.begin(); label != body.end(); ++label) {
        if (!label->IsKind(Stmt::Kind::kCase)) continue;
        const auto end = std::find_if(label + 1, body.end(), [](const Stmt& body_stmt) {
          return body_stmt.IsKind(Stmt::Kind::kCase) || body_stmt.IsKind(Stmt::Kind::kBreak);
        });
        if (end == label + 1) {
          edits.push_back(MakeReplacementEdit(label->extent, ""));
          continue;
        }
        const absl::string_view text =
            GetBlockText(unit, {&label[1], static_cast<size_t>(end - label - 1)});
        add_replacement(text);
        if (!label->expr) continue;
        add_replacement(absl::StrCat("if ((", unit.GetSourceText(stmt.expr->extent), ") == (",
                                     unit.GetSourceText(label->expr->extent), ")) {", text, "}"));
      }
      return;
    }
    if (!stmt.body.empty())
      add_replacement(
          absl::StrCat(GetBlockText(unit, stmt.init_statements), GetBlockText(unit, stmt.body)));
    if (!stmt.else_body.empty()) add_replacement(GetBlockText(unit, stmt.else_body));
    if (stmt.IsLoop() && stmt.expr) {
      add_replacement(absl::StrCat(GetBlockText(unit, stmt.init_statements), "if (",
                                   unit.GetSourceText(stmt.expr->extent), ") {",
                                   GetBlockText(unit, stmt.body), "}"));
    }
    // Keep only a condition or initializer that has side effects.
    const bool has_initializer = stmt.variable && stmt.variable->initializer;
    const Expr* value = has_initializer ? &*stmt.variable->initializer
                        : stmt.expr     ? &*stmt.expr
                                        : nullptr;
    if (value && value->has_side_effects && !stmt.IsKind(Stmt::Kind::kExpression)) {
      add_replacement(absl::StrCat(unit.GetSourceText(value->extent), ";"));
    }
  });
  return edits;
}

Edits InlineFunctions(const clc::TranslationUnit& unit) {
  Edits edits;
  ForEachUnitStmt(unit, [&](const Stmt& enclosing_stmt) {
    const std::optional<Expr>& value =
        enclosing_stmt.variable ? enclosing_stmt.variable->initializer : enclosing_stmt.expr;
    if (!value) return;
    clc::ForEachExpr(*value, [&](const Expr& expr) {
      if (expr.IsKind(Expr::Kind::kCall)) edits.push_back(InlineCall(unit, enclosing_stmt, expr));
    });
  });
  return edits;
}

// Propagates a stored value to the later expressions whose text equals that of the store's target.
Edits InlineVariables(const clc::TranslationUnit& unit) {
  Edits edits;
  const auto propagate_value = [&](const clc::Variable& variable, absl::string_view target_text,
                                   Extent store_extent, const Expr& value) {
    Edit edit;
    if (value.type.IsAggregate() && value.IsKind(Expr::Kind::kInitializerList)) return edit;
    ForEachUnitExpr(unit, [&](const Expr& expr) {
      const Expr& base_expr = clc::GetBaseObject(expr);
      if (expr.extent.begin >= store_extent.end && base_expr.IsKind(Expr::Kind::kVariable) &&
          &base_expr.GetVariable() == &variable && unit.GetSourceText(expr.extent) == target_text) {
        edit.splices.push_back({expr.extent, FormatValueExpr(unit, value)});
      }
    });
    return edit;
  };
  for (const clc::Variable& variable : unit.variables) {
    if (!variable.initializer) continue;
    Edit edit = propagate_value(variable, variable.name, variable.extent, *variable.initializer);
    if (edit.splices.empty()) continue;
    // Remove the declaration too, so that the initializer's side effects are not duplicated.
    edit.splices.push_back({variable.extent, ""});
    edits.push_back(std::move(edit));
  }
  ForEachUnitStmt(unit, [&](const Stmt& stmt) {
    if (!stmt.IsKind(Stmt::Kind::kExpression) || !stmt.expr->IsKind(Expr::Kind::kAssign)) return;
    const Expr& target = stmt.expr->operands[0];
    const Expr& base_expr = clc::GetBaseObject(target);
    if (!base_expr.IsKind(Expr::Kind::kVariable)) return;
    Edit edit = propagate_value(base_expr.GetVariable(), unit.GetSourceText(target.extent),
                                stmt.extent, stmt.expr->operands[1]);
    if (edit.splices.empty()) return;
    edit.splices.push_back({stmt.extent, ";"});
    edits.push_back(std::move(edit));
  });
  return edits;
}

// Replaces a struct of which one member is used by that member, and an array by one element.
Edits ScalarizeAggregates(const clc::TranslationUnit& unit) {
  Edits edits;
  UseMap uses = CollectUses(unit);
  absl::flat_hash_map<const clc::Variable*, std::vector<const Expr*>> accesses_by_variable;
  ForEachUnitExpr(unit, [&](const Expr& expr) {
    if ((expr.IsKind(Expr::Kind::kMember) || expr.IsKind(Expr::Kind::kIndex)) &&
        expr.operands[0].IsKind(Expr::Kind::kVariable) && expr.operands[0].type.IsAggregate()) {
      accesses_by_variable[&expr.operands[0].GetVariable()].push_back(&expr);
    }
  });
  for (const clc::Variable& variable : unit.variables) {
    const std::vector<const Expr*>& accesses = accesses_by_variable[&variable];
    if (accesses.empty() || accesses.size() < uses[&variable].size()) continue;
    const Expr& first_access = *accesses[0];
    const clc::Record* record = variable.type.record;
    const clc::Type type =
        clc::AddQualifiers(record ? first_access.GetMember().type : *variable.type.inner_type,
                           variable.type.qualifiers);
    std::string declaration = clc::FormatType(type, variable.name);
    if (const std::optional<Expr>& initializer = variable.initializer) {
      const size_t index = record ? &first_access.GetMember() - record->members.data()
                                  : clc::FoldInteger(first_access.operands[1]).value_or(0);
      const bool has_element =
          initializer->IsKind(Expr::Kind::kInitializerList) && index < initializer->operands.size();
      const absl::string_view zero_initializer = type.IsAggregate() ? "{0}" : "0";
      absl::StrAppend(
          &declaration, " = ",
          has_element ? unit.GetSourceText(initializer->operands[index].extent) : zero_initializer);
    }
    Edit& edit = edits.emplace_back(MakeReplacementEdit(variable.extent, declaration));
    for (const Expr* access : accesses)
      edit.splices.push_back({access->extent, std::string(variable.name)});
  }
  return edits;
}

Edits RemoveInitializerElements(const clc::TranslationUnit& unit) {
  Edits edits;
  ForEachUnitExpr(unit, [&](const Expr& initializer) {
    const std::vector<Expr>& items = initializer.operands;
    if (!initializer.IsKind(Expr::Kind::kInitializerList) || items.size() < 2) return;
    const size_t half_count = items.size() / 2;
    edits.push_back(
        MakeReplacementEdit({items[half_count - 1].extent.end, items.back().extent.end}, ""));
    edits.push_back(
        MakeReplacementEdit({items[0].extent.begin, items[half_count].extent.begin}, ""));
  });
  return edits;
}

Edits RemoveUnusedParameters(const clc::TranslationUnit& unit) {
  Edits edits;
  UseMap uses = CollectUses(unit);
  for (const clc::Function& function : unit.functions) {
    const std::vector<Extent> parameters =
        CollectExtents(function.parameters, &clc::Variable::extent);
    for (size_t i = parameters.size(); i-- > 0;) {
      if (!uses[function.parameters[i]].empty()) continue;
      Edit& edit = edits.emplace_back(Edit{{MakeItemRemovalSplice(parameters, i)}});
      for (const Expr* call : uses[&function]) {
        edit.splices.push_back(
            MakeItemRemovalSplice(CollectExtents(call->operands, &Expr::extent), i));
      }
    }
  }
  return edits;
}

Edits RemoveUnusedMembers(const clc::TranslationUnit& unit) {
  Edits edits;
  UseMap uses = CollectUses(unit);
  for (const clc::Record& record : unit.records) {
    for (size_t i = record.members.size(); i-- > 0;) {
      if (!uses[&record.members[i]].empty()) continue;
      const Extent extent = record.members[i].extent;  // excludes the semicolon
      Edit& edit = edits.emplace_back(MakeReplacementEdit({extent.begin, extent.end + 1}, ""));
      ForEachUnitExpr(unit, [&](const Expr& initializer) {
        if (!initializer.IsKind(Expr::Kind::kInitializerList) ||
            initializer.type.record != &record || i >= initializer.operands.size())
          return;
        edit.splices.push_back(
            MakeItemRemovalSplice(CollectExtents(initializer.operands, &Expr::extent), i));
        if (initializer.operands.size() == 1) edit.splices.back().text = "0";
      });
    }
  }
  return edits;
}

}  // namespace clobber::source_rules
