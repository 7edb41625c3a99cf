// A single-pass recursive-descent parser from kernel source to a typed syntax tree. Other modules
// use ParseProgram() in program.h.
#ifndef CLOBBER_CLC_PARSER_H_
#define CLOBBER_CLC_PARSER_H_

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "clc/constants.h"
#include "clc/lexer.h"
#include "clc/syntax.h"

namespace clobber::clc {

// After the first error, which `tokens_` records, each method returns a valid placeholder.
class Parser {
 public:
  // The parser populates `unit` from `unit.source`.
  Parser(TranslationUnit& unit, int first_line) : unit_(unit), tokens_(unit.source, first_line) {}
  absl::Status ParseTranslationUnit();

 private:
  // The declaration that an identifier refers to. At most one of the pointers is set.
  struct Symbol {
    const Variable* variable = nullptr;
    const Function* function = nullptr;
    const Typedef* type = nullptr;
    size_t scope_depth = 0;
  };
  struct Declarator {
    absl::string_view name;
    Type type;
    LayoutAttributes attributes;
  };
  struct Attributes {
    LayoutAttributes layout;
    std::optional<Size3> required_local_size;
  };
  enum class DeclaratorKind : uint8_t { kNamed, kAbstract };

  // Increments `nesting_depth_` for the lifetime of the guard.
  class NestingGuard {
   public:
    explicit NestingGuard(Parser& parser);
    ~NestingGuard() { --parser_.nesting_depth_; }

   private:
    Parser& parser_;
  };

  // parse_definitions.cc
  void ParseDefinition();
  void ParseTypedef(uint32_t begin_offset);
  void ParseFunction(Function prototype, uint32_t begin_offset);
  void ParseParameters(Function& function);
  const Variable& ParseVariable(Declarator declarator, uint32_t begin_offset);
  Expr ParseInitializer(const Type& type);
  Expr ParseInitializerList(const Type& type);
  Variable& CreateVariable(absl::string_view name, Type type);
  void DeclareSymbol(absl::string_view name, Symbol symbol);
  Symbol FindSymbol(absl::string_view name) const;
  void OpenScope() { scopes_.emplace_back(); }
  void CloseScope();

  // parse_types.cc
  bool IsAtType(size_t lookahead = 0) const;
  bool IsAtRecordDefinition() const;
  Type ParseSpecifiers();
  Type ParseTypeSpecifier();
  Type ParseTypeName();
  bool ParseQualifier(Qualifiers& qualifiers);
  Type ParsePointers(Type type);
  Type ParseDimensions(Type type);
  Declarator ParseDeclarator(const Type& base_type, DeclaratorKind declarator_kind);
  const Record& ParseRecord();
  void ParseMembers(Record& record);
  void ParseAttributes(Attributes& attributes);
  LayoutAttributes ParseLayoutAttributes(LayoutAttributes layout = {});
  uint64_t ParseCount(uint64_t max_value);
  absl::string_view ParseIdentifier();

  // parse_statements.cc
  void ParseStatement(std::vector<Stmt>& statements);
  void ParseDeclaration(std::vector<Stmt>& statements);
  std::vector<Stmt> ParseBlock();
  std::vector<Stmt> ParseBody();
  std::vector<Stmt> ParseLoopBody();
  Stmt ParseNonDeclarationStatement();
  Stmt ParseExpressionStatement();
  Stmt ParseForStatement();
  Stmt ParseSwitchStatement();
  Stmt ParseLabel(const Type& type);
  Stmt ParseReturnStatement();
  Expr ParseCondition();
  Expr ParseDiscardedExpression();

  // parse_expressions.cc
  Expr ParseExpression();
  Expr ParseAssignment();
  Expr ParseConditionalExpression();
  Expr ParseBinaryExpression(int min_precedence);
  Expr ParseUnaryExpression();
  Expr ParseCast(uint32_t begin_offset);
  Expr ParsePostfixExpression();
  Expr ParsePrimaryExpression();
  Expr ParseCall(const Token& name);
  std::vector<Expr> ParseArguments();
  Expr ParseFlags(FlagSet flag_set, Type type);
  // Validates `result` and sets its extent from `begin_offset` to the end of the last consumed
  // token.
  Expr FinalizeExpression(absl::StatusOr<Expr> result, uint32_t begin_offset);
  Expr ValidateExpression(absl::StatusOr<Expr> result);
  void ReportErrorStatus(const absl::Status& status);

  TranslationUnit& unit_;
  TokenStream tokens_;
  absl::flat_hash_map<absl::string_view, std::vector<Symbol>> symbols_;  // innermost last
  std::vector<std::vector<absl::string_view>> scopes_;
  absl::flat_hash_map<absl::string_view, const Record*> tags_;
  Function* current_function_ = nullptr;
  int nesting_depth_ = 0;
  int loop_depth_ = 0;
  int switch_depth_ = 0;
  int synchronizing_call_count_ = 0;
};

}  // namespace clobber::clc

#endif  // CLOBBER_CLC_PARSER_H_
