#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/format.h"
#include "clc/conversions.h"
#include "clc/parser.h"
#include "clc/typing.h"

namespace clobber::clc {

void Parser::ParseStatement(std::vector<Stmt>& statements) {
  const NestingGuard nesting_guard(*this);
  if (tokens_.AcceptToken(";")) return;
  if (IsAtType()) return ParseDeclaration(statements);
  const uint32_t begin_offset = tokens_.GetNextTokenOffset();
  const int previous_call_count = synchronizing_call_count_;
  Stmt& stmt = statements.emplace_back(ParseNonDeclarationStatement());
  stmt.extent = {begin_offset, tokens_.GetConsumedEndOffset()};
  stmt.is_synchronizing = synchronizing_call_count_ != previous_call_count;
}

// Appends one statement per declared variable to `statements`.
void Parser::ParseDeclaration(std::vector<Stmt>& statements) {
  const uint32_t begin_offset = tokens_.GetNextTokenOffset();
  const Type base_type = ParseSpecifiers();
  do {
    const Variable& variable =
        ParseVariable(ParseDeclarator(base_type, DeclaratorKind::kNamed), begin_offset);
    statements.push_back(
        {.kind = Stmt::Kind::kDeclaration, .extent = variable.extent, .variable = &variable});
  } while (tokens_.AcceptToken(","));
  tokens_.ExpectToken(";");
  statements.back().extent.end = tokens_.GetConsumedEndOffset();
}

// Parses a block without opening a new scope.
std::vector<Stmt> Parser::ParseBlock() {
  std::vector<Stmt> block;
  tokens_.ExpectToken("{");
  while (!tokens_.IsAtToken("}") && !tokens_.IsAtEnd()) ParseStatement(block);
  tokens_.ExpectToken("}");
  return block;
}

// Parses a block or a single statement.
std::vector<Stmt> Parser::ParseBody() {
  std::vector<Stmt> body;
  if (IsAtType()) tokens_.ReportUnexpectedToken("a statement");
  OpenScope();
  if (tokens_.IsAtToken("{")) {
    body = ParseBlock();
  } else {
    ParseStatement(body);
  }
  CloseScope();
  return body;
}

std::vector<Stmt> Parser::ParseLoopBody() {
  ++loop_depth_;
  std::vector<Stmt> body = ParseBody();
  --loop_depth_;
  return body;
}

// Parses any statement except a declaration.
Stmt Parser::ParseNonDeclarationStatement() {
  using enum Stmt::Kind;
  if (tokens_.IsAtToken("{")) return {.kind = kBlock, .body = ParseBody()};
  if (tokens_.AcceptToken("if")) {
    Stmt stmt{.kind = kIf, .expr = ParseCondition(), .body = ParseBody()};
    if (tokens_.AcceptToken("else")) stmt.else_body = ParseBody();
    return stmt;
  }
  if (tokens_.AcceptToken("while")) {
    return {.kind = kWhile, .expr = ParseCondition(), .body = ParseLoopBody()};
  }
  if (tokens_.AcceptToken("do")) {
    Stmt stmt{.kind = kDo, .body = ParseLoopBody()};
    tokens_.ExpectToken("while");
    stmt.expr = ParseCondition();
    tokens_.ExpectToken(";");
    return stmt;
  }
  if (tokens_.AcceptToken("for")) return ParseForStatement();
  if (tokens_.AcceptToken("switch")) return ParseSwitchStatement();
  if (tokens_.AcceptToken("return")) return ParseReturnStatement();
  if (tokens_.IsAtToken("break") || tokens_.IsAtToken("continue")) {
    const bool is_break = tokens_.ConsumeToken().text == "break";
    if (loop_depth_ + (is_break ? switch_depth_ : 0) == 0) {
      tokens_.ReportError(is_break ? "'break' is not inside a loop or switch"
                                   : "'continue' is not inside a loop");
    }
    tokens_.ExpectToken(";");
    return {.kind = is_break ? kBreak : kContinue};
  }
  return ParseExpressionStatement();
}

Stmt Parser::ParseExpressionStatement() {
  const uint32_t begin_offset = tokens_.GetNextTokenOffset();
  Stmt stmt{.kind = Stmt::Kind::kExpression, .expr = ParseDiscardedExpression()};
  tokens_.ExpectToken(";");
  stmt.extent = {begin_offset, tokens_.GetConsumedEndOffset()};
  return stmt;
}

Stmt Parser::ParseForStatement() {
  Stmt stmt{.kind = Stmt::Kind::kFor};
  tokens_.ExpectToken("(");
  OpenScope();
  if (IsAtType()) {
    ParseDeclaration(stmt.init_statements);
    for (const Stmt& declaration : stmt.init_statements) {
      if (FormatType(declaration.variable->type) !=
          FormatType(stmt.init_statements[0].variable->type)) {
        tokens_.ReportError(std::format(
            "loop variable '{}' has type {}; expected {}, the type of the first variable",
            declaration.variable->name, FormatType(declaration.variable->type),
            FormatType(stmt.init_statements[0].variable->type)));
      }
    }
    const Type& type = stmt.init_statements[0].variable->type;
    if (stmt.init_statements.size() > 1 && type.inner_type) {
      tokens_.ReportError(std::format(
          "for loop declares {} variables of type {}; expected at most one pointer or array",
          stmt.init_statements.size(), FormatType(type)));
    }
  } else if (!tokens_.AcceptToken(";")) {
    stmt.init_statements.push_back(ParseExpressionStatement());
  }
  if (!tokens_.IsAtToken(";")) stmt.expr = ValidateExpression(MakeCondition(ParseExpression()));
  tokens_.ExpectToken(";");
  if (!tokens_.IsAtToken(")")) stmt.step = ParseDiscardedExpression();
  tokens_.ExpectToken(")");
  stmt.body = ParseLoopBody();
  CloseScope();
  return stmt;
}

Stmt Parser::ParseSwitchStatement() {
  Stmt stmt{.kind = Stmt::Kind::kSwitch, .expr = ParseCondition()};
  if (!stmt.expr->type.IsInteger()) {
    tokens_.ReportError(std::format("switch condition has type {}; expected an integer",
                                    FormatType(RemoveQualifiers(stmt.expr->type))));
  }
  const Type type = PromoteType(stmt.expr->type);
  stmt.expr = ValidateExpression(ConvertToType(*std::move(stmt.expr), type));
  tokens_.ExpectToken("{");
  OpenScope();
  ++switch_depth_;
  absl::flat_hash_set<std::optional<uint64_t>> labels;
  while (!tokens_.IsAtToken("}") && !tokens_.IsAtEnd()) {
    if (tokens_.IsAtToken("case") || tokens_.IsAtToken("default")) {
      const Stmt& label = stmt.body.emplace_back(ParseLabel(type));
      if (!labels.insert(label.expr ? std::optional(label.label) : std::nullopt).second) {
        tokens_.ReportError(label.expr
                                ? std::format("duplicate case label with value {}",
                                              IsSignedInteger(type.value.scalar)
                                                  ? absl::StrCat(static_cast<int64_t>(label.label))
                                                  : absl::StrCat(label.label))
                                : "duplicate default label");
      }
      continue;
    }
    if (labels.empty()) tokens_.ReportUnexpectedToken("'case' or 'default'");
    if (IsAtType()) tokens_.ReportUnexpectedToken("a statement, or braces around a declaration");
    ParseStatement(stmt.body);
  }
  --switch_depth_;
  CloseScope();
  tokens_.ExpectToken("}");
  // C99 requires a statement after a label.
  if (!stmt.body.empty() && stmt.body.back().IsKind(Stmt::Kind::kCase)) {
    stmt.body.push_back({.kind = Stmt::Kind::kBreak});
  }
  return stmt;
}

Stmt Parser::ParseLabel(const Type& type) {
  Stmt stmt{.kind = Stmt::Kind::kCase, .extent = {tokens_.GetNextTokenOffset()}};
  if (tokens_.ConsumeToken().text == "case") {
    stmt.expr = ValidateExpression(ConvertToType(ParseConditionalExpression(), type));
    const std::optional<uint64_t> value = FoldInteger(*stmt.expr);
    if (!value)
      tokens_.ReportError(absl::StrCat("case label must be an integer constant representable in ",
                                       FormatType(type)));
    stmt.label = value.value_or(0);
  }
  tokens_.ExpectToken(":");
  stmt.extent.end = tokens_.GetConsumedEndOffset();
  return stmt;
}

Stmt Parser::ParseReturnStatement() {
  Stmt stmt{.kind = Stmt::Kind::kReturn};
  if (!current_function_->result.IsKind(Type::Kind::kVoid)) {
    stmt.expr = ValidateExpression(ConvertToType(ParseExpression(), current_function_->result));
  }
  tokens_.ExpectToken(";");
  return stmt;
}

Expr Parser::ParseCondition() {
  tokens_.ExpectToken("(");
  Expr condition = ValidateExpression(MakeCondition(ParseExpression()));
  tokens_.ExpectToken(")");
  return condition;
}

Expr Parser::ParseDiscardedExpression() {
  Expr expr = ParseExpression();
  return expr.type.IsKind(Type::Kind::kVoid)
             ? std::move(expr)
             : ValidateExpression(ConvertToOperand(std::move(expr)));
}

}  // namespace clobber::clc
