// Translates by editing the OpenCL C text. Adds an explicit conversion wherever the two languages
// give an expression different types: in C++ a comparison has type bool, and ?: does not promote
// both operands.
#include "clc/cxx.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "clc/lexer.h"
#include "clc/splice.h"
#include "clc/typing.h"

namespace clobber::clc {
namespace {

// The implicit copy operations of a struct accept only non-volatile private or generic objects.
constexpr char kCxxPrelude[] = R"(namespace cxx_support {
template <class Value>
class Cell {
 public:
  void set(Value value) { value_ = value; }
  template <class Target>
  Value copy_to(Target& target) const {
    target = value_;
    return value_;
  }

 private:
  Value value_;
};
template <class Value, class Target>
Value assign(Target& target, Value value) {
  Cell<Value> cell;
  cell.set(value);
  return cell.copy_to(target);
}
template <class Record, class Bytes>
Record store(Bytes* to, Record value) {
  __builtin_memcpy(to, &value, sizeof value);
  return value;
}
}
)";

// How the enclosing expression uses an operand.
enum class OperandUse : uint8_t { kValue, kCondition, kObject };

OperandUse GetOperandUse(const Expr& expr, size_t operand_index) {
  using enum Expr::Kind;
  if (operand_index == 0 && (expr.IsKind(kMember) || expr.IsKind(kAddress) || expr.IsKind(kAssign)))
    return OperandUse::kObject;
  const bool is_condition =
      (expr.IsKind(kConditional) && operand_index == 0) ||
      (expr.IsKind(kBinary) && IsLogicalOperator(expr.GetDetail<BinaryOperator>()));
  return is_condition ? OperandUse::kCondition : OperandUse::kValue;
}

bool IsBoolInCxx(const Expr& expr) {
  if (expr.type.IsVector()) return false;
  if (expr.IsKind(Expr::Kind::kUnary))
    return expr.GetDetail<UnaryOperator>() == UnaryOperator::kNot;
  if (expr.IsKind(Expr::Kind::kBinary))
    return expr.GetDetail<BinaryOperator>() >= BinaryOperator::kEqual;
  return expr.IsKind(Expr::Kind::kLiteral) && (expr.text == "true" || expr.text == "false");
}

bool CanUseImplicitCopy(const Type& record) {
  return record.qualifiers.space <= AddressSpace::kPrivate && !record.qualifiers.is_volatile;
}

// Returns the parameter of `function` whose type becomes the template parameter, or null.
const Variable* FindTemplatedParameter(const Function& function) {
  for (const Variable* parameter : function.parameters) {
    if (!function.is_kernel && parameter->type.IsArithmetic() &&
        parameter->type.qualifiers == Qualifiers{}) {
      return parameter;
    }
  }
  return nullptr;
}

class CxxPrinter {
 public:
  explicit CxxPrinter(const TranslationUnit& unit) : unit_(unit) {}

  std::string PrintSource() && {
    for (const Token& token : TokenizeSource(unit_.source)) {
      if (token.text == "restrict") splices_.push_back({GetTokenExtent(token), "__restrict"});
    }
    for (const Definition& definition : unit_.definitions) {
      if (const auto* function = std::get_if<const Function*>(&definition.node)) {
        AddFunction(**function, definition.extent);
      }
    }
    for (const Variable& variable : unit_.variables) {
      if (variable.initializer) AddExpression(*variable.initializer, OperandUse::kValue);
    }
    const Extent source_extent{0, static_cast<uint32_t>(unit_.source.size())};
    return kCxxPrelude + ApplySplices(unit_.source, source_extent, std::move(splices_));
  }

 private:
  void AddExpression(const Expr& expr, OperandUse use) {
    splices_.push_back({expr.extent, TranslateExpression(expr, use)});
  }

  void AddFunction(const Function& function, Extent extent) {
    if (const Variable* parameter = FindTemplatedParameter(function)) {
      const Extent first_character{extent.begin, extent.begin + 1};
      splices_.push_back({first_character, absl::StrCat("template <class cxx_type>\n",
                                                        unit_.GetSourceText(first_character))});
      splices_.push_back({parameter->extent, absl::StrCat("cxx_type ", parameter->name)});
    }
    ForEachStmt(function.body, [&](const Stmt& stmt) {
      const bool is_condition = stmt.IsLoop() || stmt.IsKind(Stmt::Kind::kIf);
      if (stmt.expr)
        AddExpression(*stmt.expr, is_condition ? OperandUse::kCondition : OperandUse::kValue);
      if (stmt.step) AddExpression(*stmt.step, OperandUse::kValue);
    });
  }

  std::string TranslateExpression(const Expr& expr, OperandUse use) const {
    using enum Expr::Kind;
    const std::string type_name = FormatType(RemoveQualifiers(expr.type));
    std::vector<Splice> operand_splices;
    for (size_t i = 0; i < expr.operands.size(); ++i) {
      const Expr& operand = expr.operands[i];
      if (operand.extent.end > 0)
        operand_splices.push_back(
            {operand.extent, TranslateExpression(operand, GetOperandUse(expr, i))});
    }
    if (expr.IsKind(kInitializerList) && operand_splices.empty()) return "{}";
    if (expr.IsKind(kAssign)) {
      const Expr& target = expr.operands[0];
      if (expr.type.record && !CanUseImplicitCopy(target.type)) {
        return absl::StrCat("cxx_support::store<", type_name, ">((",
                            GetEnumName(target.type.qualifiers.space), " void*)&",
                            operand_splices[0].text, ", ", operand_splices[1].text, ")");
      }
      // A reference cannot bind to vector lanes, or safely to a member of a packed struct.
      if (expr.type.IsArithmetic() && &GetBaseObject(target) == &target) {
        return absl::StrCat("cxx_support::assign<", type_name, ">(", operand_splices[0].text, ", ",
                            operand_splices[1].text, ")");
      }
    }
    if (const Variable* templated_parameter =
            expr.IsKind(kCall) ? FindTemplatedParameter(expr.GetCallee()) : nullptr) {
      const auto parenthesis_offset = static_cast<uint32_t>(
          unit_.source.find('(', unit_.source.find_first_not_of('(', expr.extent.begin)));
      operand_splices.push_back({{parenthesis_offset, parenthesis_offset + 1},
                                 absl::StrCat("<", FormatType(templated_parameter->type), ">(")});
    }
    std::string text = ApplySplices(unit_.source, expr.extent, std::move(operand_splices));
    if (expr.type.record && expr.is_lvalue && use == OperandUse::kValue &&
        !CanUseImplicitCopy(expr.type)) {
      return absl::StrCat("__builtin_bit_cast(", type_name, ", ", text, ")");
    }
    const bool needs_conversion =
        expr.IsKind(kConvert) || (IsBoolInCxx(expr) && use != OperandUse::kCondition);
    if (!needs_conversion || expr.type.IsOpaque()) return text;
    return expr.type.IsScalar() ? absl::StrCat("static_cast<", type_name, ">(", text, ")")
                                : absl::StrCat("((", type_name, ")(", text, "))");
  }

  const TranslationUnit& unit_;
  std::vector<Splice> splices_;
};

}  // namespace

std::string PrintCxxSource(const Program& program) {
  return CxxPrinter(*program.unit).PrintSource();
}

}  // namespace clobber::clc
