// The typed syntax tree of a program. Every implicit conversion is a separate node, and all string
// views in the tree point into TranslationUnit::source.
#ifndef CLOBBER_CLC_SYNTAX_H_
#define CLOBBER_CLC_SYNTAX_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "base/name.h"
#include "clc/builtins.h"
#include "clc/operations.h"
#include "clc/type.h"
#include "types/capabilities.h"

namespace clobber::clc {

// Documented limits, listed in docs/kernels.md.
inline constexpr size_t kMaxSourceSize = 1 << 20;
inline constexpr size_t kMaxObjectSize = 1 << 20;
inline constexpr size_t kMaxDefinitions = 2048;
inline constexpr size_t kMaxMembers = 256;
inline constexpr int kMaxNestingDepth = 100;     // of brackets and statements
inline constexpr int kMaxExpressionDepth = 400;  // including the expressions in called functions
inline constexpr int kMaxTypeDepth = 12;

struct Function;
struct Variable;

struct Literal {
  uint64_t bits = 0;  // an integer, sign- or zero-extended to 64 bits
  double real_value = 0;
};

// The lanes that a swizzle selects.
struct SwizzleLanes {
  std::array<uint8_t, 16> indices{};
  int lane_count = 0;
};

// Reads the first operand, converts it to `operation_type`, applies `op` with the second operand,
// and stores the result. The second operand of ++ and -- is a literal 1.
struct Update {
  enum class Form : uint8_t { kCompound, kPrefix, kPostfix };
  BinaryOperator op = BinaryOperator::kAdd;
  Form form = Form::kCompound;
  Type operation_type;
};

struct Expr {
  // The comment on each kind lists its operands and the type stored in `detail`.
  enum class Kind : uint8_t {
    kLiteral,          // Literal
    kSizeof,           // Type
    kVariable,         // const Variable*
    kMember,           // record; const Member*
    kSwizzle,          // vector; Lanes
    kIndex,            // array or pointer, integer
    kDereference,      // pointer
    kAddress,          // lvalue
    kDecay,            // array
    kConvert,          // operand, converted implicitly
    kCast,             // operand
    kVector,           // components, or one scalar for all lanes
    kUnary,            // operand; UnaryOperator
    kBinary,           // left, right; BinaryOperator
    kConditional,      // condition, then, else
    kComma,            // left, right
    kAssign,           // lvalue, value
    kUpdate,           // lvalue, value; Update
    kCall,             // arguments; const Function*
    kPureCall,         // arguments; PureCall
    kBuiltinCall,      // arguments; BuiltinCall
    kInitializerList,  // leading elements or members; the remainder are zero-initialized
  };

  Kind kind = Kind::kLiteral;
  bool is_lvalue = false;
  bool has_side_effects = false;            // may write memory or a variable, including in operands
  bool operands_have_side_effects = false;  // the order of evaluation may matter
  bool is_synchronizing = false;            // contains a call that the whole work-group must reach
  int depth = 1;
  Type type;
  Extent extent;
  absl::string_view text;  // of a literal, a swizzle's lanes, or a built-in's name
  std::vector<Expr> operands;
  std::variant<std::monostate, Literal, Type, const Variable*, const Member*, SwizzleLanes,
               UnaryOperator, BinaryOperator, Update, const Function*, PureCall, BuiltinCall>
      detail;
  // Storage for the struct result of a call or a conditional expression.
  const Variable* temporary = nullptr;

  bool IsKind(Kind expected_kind) const { return kind == expected_kind; }
  template <class T>
  const T& GetDetail() const {
    return *std::get_if<T>(&detail);
  }
  const Variable& GetVariable() const { return *GetDetail<const Variable*>(); }
  const Member& GetMember() const { return *GetDetail<const Member*>(); }
  const Function& GetCallee() const { return *GetDetail<const Function*>(); }
};

struct Variable {
  absl::string_view name;         // empty for a temporary
  Type type;                      // as declared
  size_t explicit_alignment = 0;  // from the aligned attribute, or 0
  std::optional<Expr> initializer;
  Extent extent;                    // of its declaration
  size_t index = 0;                 // in TranslationUnit::variables
  const Function* owner = nullptr;  // null at program scope
  bool is_parameter = false;
  // True if the variable is an aggregate, is not private, or has its address taken.
  bool is_in_memory = false;

  AddressSpace GetAddressSpace() const {
    return type.qualifiers.space == AddressSpace::kUnnamed ? AddressSpace::kPrivate
                                                           : type.qualifiers.space;
  }
};

struct Stmt {
  enum class Kind : uint8_t {
    kExpression,
    kDeclaration,
    kBlock,
    kIf,
    kSwitch,
    kCase,  // directly in a switch's body; without `expr`, the default
    kFor,
    kWhile,
    kDo,
    kBreak,
    kContinue,
    kReturn,
  };

  Kind kind = Kind::kBlock;
  Extent extent;
  bool is_synchronizing = false;  // as in Expr
  std::optional<Expr> expr;       // the value, the condition or the label
  std::optional<Expr> step;
  std::vector<Stmt> init_statements;  // a for loop's first clause
  std::vector<Stmt> body;
  std::vector<Stmt> else_body;
  const Variable* variable = nullptr;
  uint64_t label = 0;  // a case's value, in the type of its switch

  bool IsKind(Kind expected_kind) const { return kind == expected_kind; }
  bool IsLoop() const { return IsKind(Kind::kFor) || IsKind(Kind::kWhile) || IsKind(Kind::kDo); }
};

// The functions and variables reachable from a kernel.
struct Reachability {
  std::vector<const Function*> functions;  // the kernel first
  std::vector<const Variable*>
      static_variables;           // program-scope, __constant and __local; in source order
  size_t private_size = 0;        // total size of the private variables stored in memory
  bool has_type_punning = false;  // pointers may access the same bytes as different numeric types
  bool has_atomic_result_use = false;
};

struct Function {
  absl::string_view name;
  Type result;
  bool is_kernel = false;
  absl::string_view linkage;  // "", "static" or "static inline"
  std::optional<Size3> required_local_size;
  std::vector<const Variable*> parameters;
  std::vector<Stmt> body;
  Extent body_extent;  // with the braces
  bool is_synchronizing = false;
  int depth = 0;
  Reachability reachability;  // set only for kernels
};

struct Typedef {
  absl::string_view name;
  Type type;
  bool has_record_definition = false;  // typedef struct {...} name;
};

struct Definition {
  std::variant<const Record*, const Typedef*, const Variable*, const Function*> node;
  Extent extent;
};

// The device capabilities required to build a program.
struct ProgramRequirements {
  int c_version = 110;
  std::vector<Name> extensions;
  std::vector<Limit> features;  // each must be at least 1
  bool needs_64_bit_addresses = false;
};

// Not copyable or movable, because its members point to one another.
struct TranslationUnit {
  TranslationUnit() = default;
  TranslationUnit(const TranslationUnit&) = delete;
  TranslationUnit& operator=(const TranslationUnit&) = delete;

  std::string source;
  std::vector<Definition> definitions;  // in order
  std::vector<const Function*> kernels;
  ProgramRequirements requirements;

  std::deque<Record> records;
  std::deque<Typedef> typedefs;
  std::deque<Variable> variables;
  std::deque<Function> functions;

  absl::string_view GetSourceText(Extent extent) const {
    return absl::string_view(source).substr(extent.begin, extent.end - extent.begin);
  }
};

// Pre-order traversals. They visit initializers, but not the bodies of called functions.
void ForEachStmt(const std::vector<Stmt>& body, absl::FunctionRef<void(const Stmt&)> visitor);
void ForEachExpr(const Expr& expr, absl::FunctionRef<void(const Expr&)> visitor);
void ForEachExpr(const std::vector<Stmt>& body, absl::FunctionRef<void(const Expr&)> visitor);

// Returns `expr` without its enclosing implicit conversions.
const Expr& SkipImplicitConversions(const Expr& expr);
// Returns the variable or pointer access of which `expr` is a lane, member or element.
const Expr& GetBaseObject(const Expr& expr);

// Returns the 1-based line number of `offset` in `source`.
int GetLineNumber(absl::string_view source, size_t offset);

}  // namespace clobber::clc

#endif  // CLOBBER_CLC_SYNTAX_H_
