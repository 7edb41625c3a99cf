#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/format.h"
#include "clc/conversions.h"
#include "clc/parser.h"
#include "clc/typing.h"

namespace clobber::clc {
namespace {

template <class Operator>
std::optional<Operator> FindOperator(absl::string_view text) {
  static constexpr auto kSpellings = GetEnumNames(Operator{});
  for (size_t i = 0; i < kSpellings.size() && !text.empty(); ++i) {
    if (kSpellings[i][0] == text[0] && kSpellings[i] == text) return static_cast<Operator>(i);
  }
  return std::nullopt;
}

std::optional<BinaryOperator> FindIncrementOperator(absl::string_view text) {
  if (text != "++" && text != "--") return std::nullopt;
  return FindOperator<BinaryOperator>(text.substr(1));
}

}  // namespace

void Parser::ReportErrorStatus(const absl::Status& status) {
  if (!status.ok()) tokens_.ReportError(status.message());
}

Expr Parser::ValidateExpression(absl::StatusOr<Expr> result) {
  ReportErrorStatus(result.status());
  if (result.ok() && result->depth + nesting_depth_ > kMaxExpressionDepth) {
    tokens_.ReportError(
        absl::StrCat("expression and call depth exceeds the limit of ", kMaxExpressionDepth));
  }
  if (tokens_.HasError()) return MakeIntegerLiteral("0", MakeNumberType(Scalar::kInt), 0);
  if (current_function_)
    current_function_->depth = std::max(current_function_->depth, result->depth + nesting_depth_);
  return *std::move(result);
}

Expr Parser::FinalizeExpression(absl::StatusOr<Expr> result, uint32_t begin_offset) {
  Expr expr = ValidateExpression(std::move(result));
  expr.extent = {begin_offset, tokens_.GetConsumedEndOffset()};
  if (expr.type.record &&
      (expr.IsKind(Expr::Kind::kCall) || expr.IsKind(Expr::Kind::kConditional))) {
    expr.temporary = &CreateVariable("", expr.type);
  }
  if (expr.IsKind(Expr::Kind::kAddress)) {
    const Expr& base_object = GetBaseObject(expr.operands[0]);
    if (base_object.IsKind(Expr::Kind::kVariable))
      unit_.variables[base_object.GetVariable().index].is_in_memory = true;
  }
  return expr;
}

Expr Parser::ParseExpression() {
  const uint32_t begin_offset = tokens_.GetNextTokenOffset();
  Expr expr = ParseAssignment();
  while (tokens_.AcceptToken(","))
    expr =
        FinalizeExpression(MakeCommaExpression(std::move(expr), ParseAssignment()), begin_offset);
  return expr;
}

Expr Parser::ParseAssignment() {
  const NestingGuard nesting_guard(*this);
  const uint32_t begin_offset = tokens_.GetNextTokenOffset();
  Expr target = ParseConditionalExpression();
  // ParseBinaryExpression() has consumed all comparisons, so a token that ends in "=" is an
  // assignment operator.
  const absl::string_view symbol = tokens_.PeekToken().text;
  if (!absl::EndsWith(symbol, "=")) return target;
  tokens_.ConsumeToken();
  const auto op = FindOperator<BinaryOperator>(symbol.substr(0, symbol.size() - 1));
  Expr value = ParseAssignment();
  return FinalizeExpression(op ? MakeCompoundAssignment(*op, std::move(target), std::move(value))
                               : MakeAssignment(std::move(target), std::move(value)),
                            begin_offset);
}

Expr Parser::ParseConditionalExpression() {
  const uint32_t begin_offset = tokens_.GetNextTokenOffset();
  Expr condition = ParseBinaryExpression(1);
  if (!tokens_.AcceptToken("?")) return condition;
  const NestingGuard nesting_guard(*this);
  Expr true_branch = ParseExpression();
  tokens_.ExpectToken(":");
  return FinalizeExpression(MakeConditionalExpression(std::move(condition), std::move(true_branch),
                                                      ParseConditionalExpression()),
                            begin_offset);
}

Expr Parser::ParseBinaryExpression(int min_precedence) {
  const uint32_t begin_offset = tokens_.GetNextTokenOffset();
  Expr left = ParseUnaryExpression();
  while (const auto op = FindOperator<BinaryOperator>(tokens_.PeekToken().text)) {
    if (GetPrecedence(*op) < min_precedence) break;
    tokens_.ConsumeToken();
    left = FinalizeExpression(
        MakeBinaryExpression(*op, std::move(left), ParseBinaryExpression(GetPrecedence(*op) + 1)),
        begin_offset);
  }
  return left;
}

Expr Parser::ParseUnaryExpression() {
  const uint32_t begin_offset = tokens_.GetNextTokenOffset();
  const absl::string_view symbol = tokens_.PeekToken().text;
  const auto unary_operator = FindOperator<UnaryOperator>(symbol);
  const auto increment_operator = FindIncrementOperator(symbol);
  const bool is_cast = symbol == "(" && IsAtType(1);
  if (!unary_operator && !increment_operator && !is_cast && symbol != "*" && symbol != "&" &&
      symbol != "sizeof") {
    return ParsePostfixExpression();
  }
  const NestingGuard nesting_guard(*this);
  tokens_.ConsumeToken();
  if (is_cast) return ParseCast(begin_offset);
  if (symbol == "sizeof" && tokens_.IsAtToken("(") && IsAtType(1)) {
    tokens_.ConsumeToken();
    return FinalizeExpression(MakeSizeof(ParseTypeName()), begin_offset);
  }
  Expr operand = ParseUnaryExpression();
  if (unary_operator)
    return FinalizeExpression(MakeUnaryExpression(*unary_operator, std::move(operand)),
                              begin_offset);
  if (increment_operator)
    return FinalizeExpression(
        MakeIncrementOrDecrement(*increment_operator, Update::Form::kPrefix, std::move(operand)),
        begin_offset);
  if (symbol == "*") return FinalizeExpression(MakeDereference(std::move(operand)), begin_offset);
  if (symbol == "&") return FinalizeExpression(MakeAddress(std::move(operand)), begin_offset);
  return FinalizeExpression(MakeSizeof(operand.type), begin_offset);
}

// The opening parenthesis is already consumed. A cast of a scalar to a vector type becomes a vector
// literal.
Expr Parser::ParseCast(uint32_t begin_offset) {
  const Type type = ParseTypeName();
  if (!type.IsVector())
    return FinalizeExpression(CastToType(ParseUnaryExpression(), type), begin_offset);
  std::vector<Expr> components;
  if (tokens_.IsAtToken("(") && !IsAtType(1)) {
    components = ParseArguments();
    if (tokens_.IsAtToken(".") || tokens_.IsAtToken("[") ||
        FindIncrementOperator(tokens_.PeekToken().text)) {
      tokens_.ReportError(
          std::format("{} literal must be parenthesized before postfix operator '{}'",
                      FormatType(type), tokens_.PeekToken().text));
    }
  } else {
    components.push_back(ParseUnaryExpression());
  }
  return FinalizeExpression(MakeVectorLiteral(type, std::move(components)), begin_offset);
}

Expr Parser::ParsePostfixExpression() {
  const uint32_t begin_offset = tokens_.GetNextTokenOffset();
  Expr expr = ParsePrimaryExpression();
  while (true) {
    if (tokens_.AcceptToken("[")) {
      Expr index = ParseExpression();
      tokens_.ExpectToken("]");
      expr = FinalizeExpression(MakeIndex(std::move(expr), std::move(index)), begin_offset);
    } else if (tokens_.IsAtToken(".") || tokens_.IsAtToken("->")) {
      if (tokens_.IsAtToken("->")) {
        expr = FinalizeExpression(MakeDereference(std::move(expr)), begin_offset);
        if (!expr.type.record) {
          tokens_.ReportError(std::format("operand of -> points to {}; expected a struct or union",
                                          FormatType(RemoveQualifiers(expr.type))));
        }
      }
      tokens_.ConsumeToken();
      if (tokens_.PeekToken().kind != Token::Kind::kWord) {
        tokens_.ReportUnexpectedToken("a member name or swizzle");
        return expr;
      }
      expr = FinalizeExpression(MakeSelection(std::move(expr), tokens_.ConsumeToken().text),
                                begin_offset);
    } else if (const auto increment_operator = FindIncrementOperator(tokens_.PeekToken().text)) {
      tokens_.ConsumeToken();
      expr = FinalizeExpression(
          MakeIncrementOrDecrement(*increment_operator, Update::Form::kPostfix, std::move(expr)),
          begin_offset);
    } else {
      return expr;
    }
  }
}

Expr Parser::ParsePrimaryExpression() {
  const uint32_t begin_offset = tokens_.GetNextTokenOffset();
  if (tokens_.AcceptToken("(")) {
    Expr inner_expression = ParseExpression();
    tokens_.ExpectToken(")");
    inner_expression.extent = {begin_offset, tokens_.GetConsumedEndOffset()};
    return inner_expression;
  }
  if (tokens_.PeekToken().kind == Token::Kind::kNumber) {
    return FinalizeExpression(ParseNumberLiteral(tokens_.ConsumeToken().text), begin_offset);
  }
  if (tokens_.PeekToken().kind != Token::Kind::kWord)
    tokens_.ReportUnexpectedToken("an expression");
  const Token name = tokens_.ConsumeToken();
  if (tokens_.IsAtToken("(")) return ParseCall(name);
  if (const Variable* variable = FindSymbol(name.text).variable) {
    return FinalizeExpression(MakeVariable(*variable), begin_offset);
  }
  if (const Expr* macro = FindMacro(name.text)) return FinalizeExpression(*macro, begin_offset);
  return ValidateExpression(MakeTypeError("undeclared identifier '", name.text, "'"));
}

Expr Parser::ParseCall(const Token& name) {
  const Symbol symbol = FindSymbol(name.text);
  if (symbol.variable || symbol.type)
    tokens_.ReportError(absl::StrCat("called identifier '", name.text,
                                     "' is a variable or typedef; expected a function"));
  if (symbol.function && symbol.function == current_function_) {
    tokens_.ReportError(
        std::format("recursive call to '{}' is not allowed in OpenCL C", name.text));
  }
  const BuiltinCall* builtin = FindBuiltin(name.text);
  std::vector<Expr> arguments;
  if (builtin &&
      (builtin->family == BuiltinFamily::kBarrier || builtin->family == BuiltinFamily::kFence)) {
    tokens_.ExpectToken("(");
    arguments.push_back(ParseFlags(FlagSet::kFence, MakeNumberType(Scalar::kUint)));
    if (builtin->family == BuiltinFamily::kFence && arguments[0].GetDetail<Literal>().bits == 0) {
      tokens_.ReportError(
          std::format("{}: flags=0; expected at least one CLK_*_MEM_FENCE flag", name.text));
    }
    tokens_.ExpectToken(")");
  } else {
    arguments = ParseArguments();
  }
  Expr call = FinalizeExpression(symbol.function ? MakeCall(*symbol.function, std::move(arguments))
                                                 : MakeBuiltinCall(name.text, std::move(arguments)),
                                 name.begin);
  synchronizing_call_count_ += call.is_synchronizing;
  return call;
}

std::vector<Expr> Parser::ParseArguments() {
  std::vector<Expr> arguments;
  tokens_.ExpectToken("(");
  if (tokens_.AcceptToken(")")) return arguments;
  do {
    arguments.push_back(ParseAssignment());
  } while (tokens_.AcceptToken(","));
  tokens_.ExpectToken(")");
  return arguments;
}

// Returns a literal with empty `text`.
Expr Parser::ParseFlags(FlagSet flag_set, Type type) {
  const uint32_t begin_offset = tokens_.GetNextTokenOffset();
  uint64_t bits = 0;
  if (!tokens_.AcceptToken("0")) {
    do {
      const std::optional<uint64_t> updated_bits =
          AddFlag(flag_set, bits, tokens_.PeekToken().text);
      if (!updated_bits)
        tokens_.ReportUnexpectedToken(flag_set == FlagSet::kFence ? "a fence flag"
                                                                  : "a sampler flag");
      tokens_.ConsumeToken();
      bits = updated_bits.value_or(0);
    } while (tokens_.AcceptToken("|"));
  }
  return FinalizeExpression(MakeIntegerLiteral("", std::move(type), bits), begin_offset);
}

}  // namespace clobber::clc
