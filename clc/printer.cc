#include "clc/printer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "clc/constants.h"
#include "clc/typing.h"

namespace clobber::clc {
namespace {

constexpr size_t kLineWidth = 96;

// Expression precedence levels. Binary operators are between kConditionalPrecedence and
// kPrefixPrecedence.
enum Precedence : int {
  kCommaPrecedence = -2,
  kAssignmentPrecedence = -1,
  kConditionalPrecedence = 0,
  kPrefixPrecedence = 11,
  kPostfixPrecedence = 12
};

int GetExpressionPrecedence(const Expr& expr) {
  using enum Expr::Kind;
  switch (expr.kind) {
    case kComma:
      return kCommaPrecedence;
    case kAssign:
      return kAssignmentPrecedence;
    case kUpdate: {
      constexpr int kPrecedenceByForm[] = {kAssignmentPrecedence, kPrefixPrecedence,
                                           kPostfixPrecedence};
      return kPrecedenceByForm[static_cast<size_t>(expr.GetDetail<Update>().form)];
    }
    case kConditional:
      return kConditionalPrecedence;
    case kBinary:
      return GetPrecedence(expr.GetDetail<BinaryOperator>());
    case kUnary:
    case kDereference:
    case kAddress:
    case kCast:
    case kVector:
    case kSizeof:
      return kPrefixPrecedence;
    default:
      return kPostfixPrecedence;
  }
}

// Returns true if `operand` needs parentheses for readability or to avoid a compiler warning,
// although precedence does not require them.
bool NeedsClarifyingParentheses(BinaryOperator outer_operator, const Expr& operand) {
  using enum BinaryOperator;
  const bool is_bitwise = outer_operator >= kAnd && outer_operator <= kShiftRight;
  if (operand.IsKind(Expr::Kind::kUnary)) {
    return operand.GetDetail<UnaryOperator>() == UnaryOperator::kNot &&
           (is_bitwise || IsComparison(outer_operator));
  }
  if (!operand.IsKind(Expr::Kind::kBinary)) return false;
  const BinaryOperator inner_operator = operand.GetDetail<BinaryOperator>();
  if (IsComparison(outer_operator)) return IsComparison(inner_operator) || IsShift(inner_operator);
  return inner_operator != outer_operator &&
         (is_bitwise || (IsLogicalOperator(outer_operator) && !IsComparison(inner_operator)));
}

std::string PrintExpr(const Expr& expr, int min_precedence = kCommaPrecedence);

std::vector<std::string> PrintOperands(const std::vector<Expr>& operands) {
  std::vector<std::string> texts;
  texts.reserve(operands.size());
  for (const Expr& operand : operands) texts.push_back(PrintExpr(operand, kAssignmentPrecedence));
  return texts;
}

std::string PrintCall(absl::string_view header, const Expr& expr) {
  return absl::StrCat(header, "(", absl::StrJoin(PrintOperands(expr.operands), ", "), ")");
}

std::string PrintPrefixExpression(absl::string_view symbol, const Expr& operand) {
  const std::string text = PrintExpr(operand, kPrefixPrecedence);
  const bool needs_parentheses = text[0] == symbol.back() && absl::StrContains("+-&", text[0]);
  return needs_parentheses ? absl::StrCat(symbol, "(", text, ")") : absl::StrCat(symbol, text);
}

std::string PrintBinaryExpression(const Expr& expr) {
  const BinaryOperator op = expr.GetDetail<BinaryOperator>();
  const auto print_operand = [&](int index) {
    const Expr& operand = SkipImplicitConversions(expr.operands[index]);
    return PrintExpr(operand, NeedsClarifyingParentheses(op, operand) ? kPostfixPrecedence
                                                                      : GetPrecedence(op) + index);
  };
  return absl::StrCat(print_operand(0), " ", GetEnumName(op), " ", print_operand(1));
}

std::string PrintUpdate(const Expr& expr) {
  const Update& update = expr.GetDetail<Update>();
  const absl::string_view op = GetEnumName(update.op);
  const Expr& target = expr.operands[0];
  if (update.form == Update::Form::kPrefix)
    return PrintPrefixExpression(absl::StrCat(op, op), target);
  if (update.form == Update::Form::kPostfix)
    return absl::StrCat(PrintExpr(target, kPostfixPrecedence), op, op);
  return absl::StrCat(PrintExpr(target), " ", op, "= ",
                      PrintExpr(expr.operands[1], kAssignmentPrecedence));
}

std::string PrintConditionalExpression(const Expr& expr) {
  const int condition_precedence =
      GetExpressionPrecedence(SkipImplicitConversions(expr.operands[0]));
  const bool is_comparison = condition_precedence == GetPrecedence(BinaryOperator::kEqual) ||
                             condition_precedence == GetPrecedence(BinaryOperator::kLess);
  return absl::StrCat(
      PrintExpr(expr.operands[0], is_comparison ? condition_precedence : kPrefixPrecedence), " ? ",
      PrintExpr(expr.operands[1], kConditionalPrecedence + 1), " : ",
      PrintExpr(expr.operands[2], kConditionalPrecedence));
}

std::string PrintUnparenthesizedExpr(const Expr& expr) {
  using enum Expr::Kind;
  const std::vector<Expr>& operands = expr.operands;
  switch (expr.kind) {
    case kLiteral:
      if (!expr.text.empty()) return std::string(expr.text);
      return FormatFlags(expr.type.IsOpaque() ? FlagSet::kSampler : FlagSet::kFence,
                         expr.GetDetail<Literal>().bits);
    case kSizeof:
      return absl::StrCat("sizeof(", FormatType(RemoveQualifiers(expr.GetDetail<Type>())), ")");
    case kVariable:
      return std::string(expr.GetVariable().name);
    case kMember: {
      const bool use_arrow = operands[0].IsKind(kDereference);
      return absl::StrCat(
          PrintExpr(use_arrow ? operands[0].operands[0] : operands[0], kPostfixPrecedence),
          use_arrow ? "->" : ".", expr.GetMember().name);
    }
    case kSwizzle:
      return absl::StrCat(PrintExpr(operands[0], kPostfixPrecedence), ".", expr.text);
    case kIndex:
      return absl::StrCat(PrintExpr(operands[0], kPostfixPrecedence), "[", PrintExpr(operands[1]),
                          "]");
    case kDereference:
      return PrintPrefixExpression("*", operands[0]);
    case kAddress:
      return PrintPrefixExpression("&", operands[0]);
    case kDecay:
    case kConvert:
      return PrintUnparenthesizedExpr(operands[0]);
    case kCast:
      return PrintPrefixExpression(absl::StrCat("(", FormatType(expr.type), ")"), operands[0]);
    case kVector:
      return PrintCall(absl::StrCat("(", FormatType(expr.type), ")"), expr);
    case kUnary:
      return PrintPrefixExpression(GetEnumName(expr.GetDetail<UnaryOperator>()), operands[0]);
    case kBinary:
      return PrintBinaryExpression(expr);
    case kConditional:
      return PrintConditionalExpression(expr);
    case kComma:
      return absl::StrCat(PrintExpr(operands[0]), ", ",
                          PrintExpr(operands[1], kAssignmentPrecedence));
    case kAssign:
      return absl::StrCat(PrintExpr(operands[0]), " = ",
                          PrintExpr(operands[1], kAssignmentPrecedence));
    case kUpdate:
      return PrintUpdate(expr);
    case kCall:
      return PrintCall(expr.GetCallee().name, expr);
    case kPureCall:
    case kBuiltinCall:
      return PrintCall(expr.text, expr);
    case kInitializerList:
      return operands.empty()
                 ? "{0}"
                 : absl::StrCat("{", absl::StrJoin(PrintOperands(operands), ", "), "}");
  }
  return "";
}

// Parenthesizes `expr` if its precedence is below `min_precedence`.
std::string PrintExpr(const Expr& expr, int min_precedence) {
  const Expr& explicit_expr = SkipImplicitConversions(expr);
  std::string text = PrintUnparenthesizedExpr(explicit_expr);
  return GetExpressionPrecedence(explicit_expr) < min_precedence ? absl::StrCat("(", text, ")")
                                                                 : text;
}

// Compilers warn about an assignment used as a condition unless it is parenthesized.
std::string PrintCondition(const Expr& expr) { return PrintExpr(expr, kConditionalPrecedence); }

// Each attribute is preceded by a space.
std::string PrintAttributes(LayoutAttributes attributes) {
  std::string text = attributes.is_packed ? " __attribute__((packed))" : "";
  if (attributes.explicit_alignment)
    absl::StrAppend(&text, " __attribute__((aligned(", attributes.explicit_alignment, ")))");
  return text;
}

class UnitPrinter {
 public:
  std::string PrintSource(const TranslationUnit& unit) && {
    for (const Name extension : unit.requirements.extensions) {
      // Embedded devices that support long need no pragma for it, and other devices do not
      // recognize the extension name.
      if (extension.GetText() == "cles_khr_int64") continue;
      AppendLine("#pragma OPENCL EXTENSION ", extension.GetText(), " : enable");
    }
    for (const Definition& definition : unit.definitions) {
      std::visit([&](const auto* node) { AppendDefinition(*node); }, definition.node);
    }
    return std::move(text_);
  }

 private:
  template <class... Parts>
  void AppendLine(const Parts&... parts) {
    text_.append(indent_, ' ');
    absl::StrAppend(&text_, parts..., "\n");
  }

  // Appends `line`, the comma-separated `items` and `suffix`, wrapped at kLineWidth.
  void AppendWrappedList(std::string line, const std::vector<std::string>& items,
                         absl::string_view suffix) {
    for (size_t i = 0; i < items.size(); ++i) {
      if (i > 0 && indent_ + line.size() + items[i].size() + 4 > kLineWidth) {
        AppendLine(std::exchange(line, "    "), ",");
      } else if (i > 0) {
        line += ", ";
      }
      line += items[i];
    }
    AppendLine(line, suffix);
  }

  void AppendRecord(absl::string_view prefix, const Record& record, absl::string_view suffix) {
    AppendLine(prefix, record.is_union ? "union" : "struct", PrintAttributes(record.attributes),
               record.tag.empty() ? "" : " ", record.tag, " {");
    for (const Member& member : record.members) {
      AppendLine("  ", FormatType(member.type, member.name), PrintAttributes(member.attributes),
                 ";");
    }
    AppendLine("}", suffix, ";");
  }

  void AppendDefinition(const Record& record) { AppendRecord("", record, ""); }

  void AppendDefinition(const Typedef& type_definition) {
    if (type_definition.has_record_definition) {
      AppendRecord("typedef ", *type_definition.type.record,
                   absl::StrCat(" ", type_definition.name));
    } else {
      AppendLine("typedef ", FormatType(type_definition.type, type_definition.name), ";");
    }
  }

  static std::string PrintDeclarationPrefix(absl::string_view declarator,
                                            const Variable& variable) {
    return absl::StrCat(declarator,
                        PrintAttributes({.explicit_alignment = variable.explicit_alignment}),
                        variable.initializer ? " = " : "");
  }

  void AppendDefinition(const Variable& variable) {
    const std::string header =
        PrintDeclarationPrefix(FormatType(variable.type, variable.name), variable);
    const std::optional<Expr>& initializer = variable.initializer;
    if (initializer && initializer->IsKind(Expr::Kind::kInitializerList) &&
        !initializer->operands.empty()) {
      AppendWrappedList(header + "{", PrintOperands(initializer->operands), "};");
    } else {
      AppendLine(header, initializer ? PrintExpr(*initializer, kAssignmentPrecedence) : "", ";");
    }
  }

  void AppendDefinition(const Function& function) {
    if (const auto& size = function.required_local_size) {
      AppendLine("__attribute__((reqd_work_group_size(", absl::StrJoin(*size, ", "), ")))");
    }
    std::vector<std::string> parameters;
    parameters.reserve(function.parameters.size());
    for (const Variable* parameter : function.parameters) {
      parameters.push_back(FormatType(parameter->type, parameter->name));
    }
    const absl::string_view prefix = function.is_kernel ? "kernel" : function.linkage;
    AppendWrappedList(absl::StrCat(prefix, prefix.empty() ? "" : " ",
                                   FormatType(function.result, function.name), "("),
                      parameters, parameters.empty() ? "void) {" : ") {");
    AppendBlock(function.body);
    AppendLine("}");
  }

  void AppendBlock(const std::vector<Stmt>& body) {
    indent_ += 2;
    for (const Stmt& stmt : body) AppendStatement(stmt);
    indent_ -= 2;
  }

  // Returns "" if `stmt` is a declaration or contains other statements.
  static std::string PrintSimpleStatement(const Stmt& stmt) {
    if (stmt.IsKind(Stmt::Kind::kBreak)) return "break;";
    if (stmt.IsKind(Stmt::Kind::kContinue)) return "continue;";
    if (stmt.IsKind(Stmt::Kind::kExpression)) return PrintExpr(*stmt.expr) + ";";
    if (!stmt.IsKind(Stmt::Kind::kReturn)) return "";
    return stmt.expr ? absl::StrCat("return ", PrintExpr(*stmt.expr), ";") : "return;";
  }

  void AppendControlStatement(const std::string& header, const std::vector<Stmt>& body) {
    const std::string inline_body = body.size() == 1 ? PrintSimpleStatement(body[0]) : "";
    if (!inline_body.empty() && indent_ + header.size() + inline_body.size() < kLineWidth) {
      return AppendLine(header, " ", inline_body);
    }
    AppendLine(header, " {");
    AppendBlock(body);
    AppendLine("}");
  }

  void AppendIfStatement(const Stmt& if_stmt) {
    const std::string header = absl::StrCat("if (", PrintCondition(*if_stmt.expr), ")");
    if (if_stmt.else_body.empty()) return AppendControlStatement(header, if_stmt.body);
    AppendLine(header, " {");
    AppendBlock(if_stmt.body);
    const std::vector<Stmt>* else_body = &if_stmt.else_body;
    for (; else_body->size() == 1 && else_body->front().IsKind(Stmt::Kind::kIf);
         else_body = &else_body->front().else_body) {
      AppendLine("} else if (", PrintCondition(*else_body->front().expr), ") {");
      AppendBlock(else_body->front().body);
    }
    if (!else_body->empty()) AppendLine("} else {");
    AppendBlock(*else_body);
    AppendLine("}");
  }

  static std::string PrintForHeader(const Stmt& loop) {
    std::string header = "for (";
    for (const Stmt& init_stmt : loop.init_statements) {
      if (!init_stmt.variable) {
        header += PrintExpr(*init_stmt.expr);
        continue;
      }
      const Variable& variable = *init_stmt.variable;
      const bool is_first = &init_stmt == loop.init_statements.data();
      header += PrintDeclarationPrefix(
          is_first ? FormatType(variable.type, variable.name) : absl::StrCat(", ", variable.name),
          variable);
      if (variable.initializer) header += PrintExpr(*variable.initializer, kAssignmentPrecedence);
    }
    return absl::StrCat(header, ";", loop.expr ? " " + PrintCondition(*loop.expr) : "", ";",
                        loop.step ? " " + PrintExpr(*loop.step) : "", ")");
  }

  void AppendStatement(const Stmt& stmt) {
    using enum Stmt::Kind;
    switch (stmt.kind) {
      case kDeclaration:
        return AppendDefinition(*stmt.variable);
      case kBlock:
        AppendLine("{");
        AppendBlock(stmt.body);
        return AppendLine("}");
      case kIf:
        return AppendIfStatement(stmt);
      case kSwitch:
        AppendLine("switch (", PrintCondition(*stmt.expr), ") {");
        indent_ += 2;
        AppendBlock(stmt.body);
        indent_ -= 2;
        return AppendLine("}");
      case kCase:
        indent_ -= 2;
        AppendLine(stmt.expr ? "case " + PrintCondition(*stmt.expr) : "default", ":");
        indent_ += 2;
        return;
      case kFor:
        return AppendControlStatement(PrintForHeader(stmt), stmt.body);
      case kWhile:
        return AppendControlStatement(absl::StrCat("while (", PrintCondition(*stmt.expr), ")"),
                                      stmt.body);
      case kDo:
        AppendLine("do {");
        AppendBlock(stmt.body);
        return AppendLine("} while (", PrintCondition(*stmt.expr), ");");
      default:
        return AppendLine(PrintSimpleStatement(stmt));
    }
  }

  std::string text_;
  size_t indent_ = 0;
};

}  // namespace

std::string PrintTranslationUnit(const TranslationUnit& unit) {
  return UnitPrinter().PrintSource(unit);
}

}  // namespace clobber::clc
