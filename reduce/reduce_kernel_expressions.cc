// Reduction rules for expressions.
#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "clc/typing.h"
#include "reduce/reduce_kernel_rules.h"

namespace clobber::source_rules {
namespace {

using clc::Expr;
using enum Expr::Kind;

bool IsImplicitExpr(const Expr& expr) { return &clc::SkipImplicitConversions(expr) != &expr; }

// Returns true for a variable, a literal, or a subscript, get_global_id call or single-operand
// vector whose operands are leaves.
bool IsLeafExpr(const Expr& expr) {
  const Expr& source_expr = clc::SkipImplicitConversions(expr);
  const bool is_selection = source_expr.IsKind(kIndex) || source_expr.text == "get_global_id" ||
                            (source_expr.IsKind(kVector) && source_expr.operands.size() == 1);
  return source_expr.operands.empty() ||
         (is_selection && std::ranges::all_of(source_expr.operands, IsLeafExpr));
}

// Visits each expression that appears in the source, in pre-order. `is_target` is true for the
// target of a write.
void ForEachSourceExpr(const clc::TranslationUnit& unit,
                       absl::FunctionRef<void(const Expr&, bool is_target)> visit) {
  const Expr* assignment_target = nullptr;
  ForEachUnitExpr(unit, [&](const Expr& expr) {
    const bool is_target = &expr == assignment_target;
    if (!IsImplicitExpr(expr) && expr.extent.end > expr.extent.begin) visit(expr, is_target);
    const bool is_write = expr.IsKind(kAssign) || expr.IsKind(kUpdate) || expr.IsKind(kAddress);
    if (is_write || (is_target && !expr.operands.empty())) assignment_target = expr.operands.data();
  });
}

std::string FormatTypedConstant(const clc::Type& type, int value) {
  if (type.IsVector())
    return absl::StrCat("((", clc::FormatValueType(type.value), ")(", value, "))");
  switch (type.value.scalar) {
    case Scalar::kInt:
      return absl::StrCat(value);
    case Scalar::kUint:
      return absl::StrCat(value, "u");
    case Scalar::kFloat:
      return absl::StrCat(value, ".0f");
    default:
      return absl::StrCat("((", clc::FormatValueType(type.value), ")", value, ")");
  }
}

void AddConstantEdit(const Expr& expr, int value, Edits& edits) {
  if (!expr.type.IsArithmetic()) return;
  edits.push_back(MakeReplacementEdit(expr.extent, FormatTypedConstant(expr.type, value)));
}

// Returns source text that converts `source_expr` to `target_type`.
std::string FormatConversion(const clc::TranslationUnit& unit, const Expr& source_expr,
                             ValueType target_type) {
  std::string text = absl::StrCat("(", unit.GetSourceText(source_expr.extent), ")");
  ValueType type = source_expr.type.value;
  if (type.width > 1 && type.width != target_type.width) {
    type.width = target_type.width < type.width ? target_type.width : 1;
    absl::StrAppend(&text, ".s", absl::string_view("0123456789abcdef", type.width));
  }
  if (type == target_type) return text;
  const bool use_reinterpretation =
      GetSize(type) == GetSize(target_type) && type.width == target_type.width;
  if (type.width == 1) return absl::StrCat("((", clc::FormatValueType(target_type), ")", text, ")");
  return absl::StrCat(use_reinterpretation ? "as_" : "convert_", clc::FormatValueType(target_type),
                      text);
}

void AddOperandEdits(const clc::TranslationUnit& unit, const Expr& expr, Edits& edits) {
  for (size_t i = 0; i < expr.operands.size(); ++i) {
    const Expr& operand = clc::SkipImplicitConversions(expr.operands[i]);
    const bool are_both_arithmetic = operand.type.IsArithmetic() && expr.type.IsArithmetic();
    // A subscript is unrelated to the element's value, and literals are covered by other edits.
    if (operand.IsKind(kLiteral) || (expr.IsKind(kIndex) && are_both_arithmetic)) continue;
    const bool are_both_integers = operand.type.IsInteger() && expr.type.IsInteger();
    if (are_both_arithmetic && !are_both_integers &&
        !(expr.IsKind(kCast) && !expr.type.IsVector())) {
      edits.push_back(
          MakeReplacementEdit(expr.extent, FormatConversion(unit, operand, expr.type.value)));
    } else {
      edits.push_back(MakeReplacementEdit(
          expr.extent, absl::StrCat("(", unit.GetSourceText(operand.extent), ")")));
    }
  }
}

// Returns true if `expr` is the only use of a pointer parameter, whose type can therefore change.
bool IsOnlyUseOfPointerParameter(const Expr& expr, UseMap& uses) {
  if (!expr.IsKind(kVariable)) return false;
  const clc::Variable& variable = expr.GetVariable();
  return variable.is_parameter && variable.type.IsPointer() && uses[&variable].size() == 1;
}

Splice MakeParameterTypeSplice(const clc::Variable& parameter, ValueType element_type) {
  return {parameter.extent,
          absl::StrCat("global ", clc::FormatValueType(element_type), "* ", parameter.name)};
}

// Rewrites vstoreN(x, i, out) to out[i] = x, and changes the element type of `out` to the type of
// x.
void AddVectorStoreEdit(const clc::TranslationUnit& unit, UseMap& uses, const Expr& call,
                        Edits& edits) {
  if (call.GetDetail<clc::BuiltinCall>().family != clc::BuiltinFamily::kVectorStore) return;
  const Expr& value = call.operands[0];
  const Expr& pointer = clc::SkipImplicitConversions(call.operands[2]);
  if (!IsOnlyUseOfPointerParameter(pointer, uses)) return;
  const clc::Variable& output_variable = pointer.GetVariable();
  const std::string assignment =
      absl::StrCat(output_variable.name, "[", unit.GetSourceText(call.operands[1].extent), "] = (",
                   unit.GetSourceText(value.extent), ")");
  edits.push_back(
      {{{call.extent, assignment}, MakeParameterTypeSplice(output_variable, value.type.value)}});
}

// Rewrites out[i] = f(x) to out[i] = x, and changes the element type of `out` to the type of x.
void AddOperandStoreEdits(const clc::TranslationUnit& unit, UseMap& uses, const Expr& assignment,
                          Edits& edits) {
  const Expr& target = assignment.operands[0];
  if (!target.IsKind(kIndex) || !IsOnlyUseOfPointerParameter(target.operands[0], uses)) return;
  const clc::Variable& output_variable = target.operands[0].GetVariable();
  const Expr& value = clc::SkipImplicitConversions(assignment.operands[1]);
  for (const Expr& converted_operand : value.operands) {
    const Expr& operand = clc::SkipImplicitConversions(converted_operand);
    if (!operand.type.IsKind(clc::Type::Kind::kNumber) || operand.type.value == target.type.value ||
        operand.IsKind(kLiteral) || value.IsKind(kIndex)) {
      continue;
    }
    edits.push_back({{{value.extent, std::string(unit.GetSourceText(operand.extent))},
                      MakeParameterTypeSplice(output_variable, operand.type.value)}});
  }
}

// Returns the extent of the operator between the two operands of `expr`.
clc::Extent GetOperatorExtent(const Expr& expr) {
  return {expr.operands[0].extent.end, expr.operands[1].extent.begin};
}

void AddSimplerBuiltinEdits(const clc::TranslationUnit& unit, const Expr& call, Edits& edits) {
  const auto name_offset = static_cast<uint32_t>(call.text.data() - unit.source.data());
  const clc::Extent name_extent{name_offset, static_cast<uint32_t>(name_offset + call.text.size())};
  for (const std::string& simpler_name : {
           absl::StrReplaceAll(call.text, {{"_rte", ""}, {"_rtz", ""}, {"_rtp", ""}, {"_rtn", ""}}),
           absl::StrReplaceAll(call.text,
                               {{"_sat", ""}, {"a_half", "_half"}, {"work_group_b", "b"}}),
           absl::StrReplaceAll(call.text, {{"half_", ""}, {"native_", ""}, {"fast_", ""}}),
           absl::StrReplaceAll(call.text, {{"local_linear", "global_linear"},
                                           {"local_id", "global_id"},
                                           {"group_id", "global_id"}}),
       }) {
    if (simpler_name != call.text) edits.push_back(MakeReplacementEdit(name_extent, simpler_name));
  }
  if (absl::StartsWith(call.text, "atom") && call.operands.size() > 1) {
    edits.push_back(MakeReplacementEdit(
        call.extent, absl::StrCat("(*(", unit.GetSourceText(call.operands[0].extent), ") = (",
                                  unit.GetSourceText(call.operands.back().extent), "))")));
  }
  if (absl::StartsWith(call.text, "read_image") && call.operands.size() == 3) {
    const ValueType coordinate_type{Scalar::kInt, call.operands[2].type.value.width};
    edits.push_back(
        MakeReplacementEdit({call.operands[1].extent.begin, call.operands[2].extent.end},
                            absl::StrCat("(", clc::FormatValueType(coordinate_type), ")(0)")));
  }
  if (absl::EndsWith(call.text, "linear_id")) {
    edits.push_back(
        MakeReplacementEdit(call.extent, absl::StrReplaceAll(call.text, {{"linear_id", "id(0)"}})));
  }
}

}  // namespace

Edits SimplifyExpressions(const clc::TranslationUnit& unit) {
  Edits edits;
  UseMap uses = CollectUses(unit);
  ForEachSourceExpr(unit, [&](const Expr& expr, bool is_target) {
    if (expr.IsKind(kInitializerList) && !expr.operands.empty()) {
      const size_t half_count = expr.operands.size() / 2;
      edits.push_back(MakeReplacementEdit(expr.extent, "{0}"));
      if (half_count == 0) return;
      edits.push_back(
          MakeReplacementEdit({expr.operands[half_count - 1].extent.end, expr.extent.end}, "}"));
      return;
    }
    if (expr.IsKind(kAssign)) AddOperandStoreEdits(unit, uses, expr, edits);
    if (expr.IsKind(kBuiltinCall)) AddVectorStoreEdit(unit, uses, expr, edits);
    if (IsLeafExpr(expr)) return;
    if (!is_target && !expr.IsKind(kAssign)) AddConstantEdit(expr, 1, edits);
    AddOperandEdits(unit, expr, edits);
    if (expr.IsKind(kIndex) && !IsLeafExpr(expr.operands[1])) {
      edits.push_back(MakeReplacementEdit(expr.operands[1].extent, "0"));
    }
    if (expr.IsKind(kVector) && expr.operands.size() > 1) {
      for (const Expr& component : expr.operands) {
        if (!clc::SkipImplicitConversions(component).IsKind(kLiteral)) continue;
        edits.push_back(MakeReplacementEdit(
            expr.extent,
            FormatConversion(unit, clc::SkipImplicitConversions(component), expr.type.value)));
      }
    }
  });
  return edits;
}

// Replaces an expression by a load of its recorded values, so that code that only computes inputs
// of the faulty operation can be removed.
Edits RecordExpressions(const clc::TranslationUnit& unit) {
  Edits edits;
  std::string name = "recorded";
  while (absl::StrContains(unit.source, name)) name += "_";
  const std::string element = absl::StrCat(name, "[get_global_id(0)]");
  for (const clc::Function* kernel : unit.kernels) {
    if (kernel->parameters.empty()) continue;
    const uint32_t parameters_end = kernel->parameters.back()->extent.end;
    ForEachSourceExpr(unit, [&](const Expr& expr, bool is_target) {
      if (is_target || expr.IsKind(kAssign) || !expr.type.IsKind(clc::Type::Kind::kNumber) ||
          expr.IsKind(kLiteral) || expr.extent.begin < parameters_end ||
          expr.extent.end > kernel->body_extent.end) {
        return;
      }
      const Splice parameter{
          {parameters_end, parameters_end},
          absl::StrCat(", global ", clc::FormatValueType(expr.type.value), "* ", name)};
      const std::string store =
          absl::StrCat("(", element, " = (", unit.GetSourceText(expr.extent), "))");
      edits.push_back({{{expr.extent, element}, parameter}, {{expr.extent, store}, parameter}});
    });
  }
  return edits;
}

Edits SimplifyOperators(const clc::TranslationUnit& unit) {
  Edits edits;
  ForEachSourceExpr(unit, [&](const Expr& expr, bool) {
    if (expr.IsKind(kBinary)) {
      const bool is_comparison = clc::IsComparison(expr.GetDetail<clc::BinaryOperator>());
      const absl::string_view left_text = unit.GetSourceText(expr.operands[0].extent);
      const absl::string_view right_text = unit.GetSourceText(expr.operands[1].extent);
      edits.push_back(MakeReplacementEdit(
          expr.extent,
          absl::StrCat("((", left_text, is_comparison ? ") < (" : ") + (", right_text, "))")));
    } else if (expr.IsKind(kUpdate) &&
               expr.GetDetail<clc::Update>().form == clc::Update::Form::kCompound) {
      edits.push_back(MakeReplacementEdit(GetOperatorExtent(expr), " = "));
      edits.push_back(MakeReplacementEdit(GetOperatorExtent(expr), " += "));
    } else if (expr.IsKind(kUpdate)) {
      const absl::string_view target_text = unit.GetSourceText(expr.operands[0].extent);
      const bool is_postfix = expr.GetDetail<clc::Update>().form == clc::Update::Form::kPostfix;
      edits.push_back(
          MakeReplacementEdit(expr.extent, is_postfix ? absl::StrCat("((", target_text, ")++)")
                                                      : absl::StrCat("(++(", target_text, "))")));
    } else if (expr.IsKind(kPureCall) || expr.IsKind(kBuiltinCall)) {
      AddSimplerBuiltinEdits(unit, expr, edits);
    }
  });
  return edits;
}

Edits SimplifyLeaves(const clc::TranslationUnit& unit) {
  Edits edits;
  ForEachSourceExpr(unit, [&](const Expr& expr, bool is_target) {
    if (expr.IsKind(kIndex)) edits.push_back(MakeReplacementEdit(expr.operands[1].extent, "0"));
    if (is_target || expr.text == "0") return;
    if (expr.IsKind(kLiteral) && expr.text.empty() && !expr.type.IsOpaque()) {
      return edits.push_back(MakeReplacementEdit(expr.extent, "CLK_LOCAL_MEM_FENCE"));
    }
    if (IsLeafExpr(expr) && !expr.IsKind(kLiteral))
      AddConstantEdit(expr, expr.type.is_address_sized ? 0 : 1, edits);
    if (!IsLeafExpr(expr) && !expr.IsKind(kAssign)) AddConstantEdit(expr, 0, edits);
    // Literals of up to 4 characters are not simplified.
    if (expr.IsKind(kLiteral) && expr.text.size() > 4) AddConstantEdit(expr, 1, edits);
  });
  return edits;
}

}  // namespace clobber::source_rules
