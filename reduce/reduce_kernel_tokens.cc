// Token-level reduction rules for qualifiers, types and identifiers.
#include <algorithm>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "reduce/reduce_kernel_rules.h"

namespace clobber::source_rules {
namespace {

using clc::Expr;
using clc::Token;

// An occurrence of a type name, alone or inside a built-in's name such as convert_int4_sat.
struct TypeReference {
  clc::Extent extent;
  ValueType type;
};

std::vector<TypeReference> FindTypeReferences(const clc::TranslationUnit& unit) {
  std::vector<TypeReference> references;
  for (Token token : clc::TokenizeSource(unit.source)) {
    for (const absl::string_view prefix : {"convert_", "as_"}) {
      if (!absl::ConsumePrefix(&token.text, prefix)) continue;
      token.begin += prefix.size();
      token.text = token.text.substr(0, token.text.find('_'));
    }
    const std::optional<clc::Type> type = clc::FindBuiltinType(token.text);
    if (type && type->IsKind(clc::Type::Kind::kNumber) && !type->IsHalf()) {
      references.push_back({GetTokenExtent(token), type->value});
    }
  }
  return references;
}

// Changes vectors of `width` lanes to `new_width`, which is smaller or else widens 3 to 4. Each
// swizzle and literal keeps its first lanes.
Edit MakeVectorWidthEdit(const clc::TranslationUnit& unit, int width, int new_width) {
  Edit edit;
  for (const auto& [extent, type] : FindTypeReferences(unit)) {
    if (type.width == width)
      edit.splices.push_back({extent, clc::FormatValueType({type.scalar, new_width})});
  }
  ForEachUnitExpr(unit, [&](const Expr& expr) {
    const std::vector<Expr>& operands = expr.operands;
    if (expr.IsKind(Expr::Kind::kSwizzle) && operands[0].type.value.width == width) {
      const int lane_count = expr.type.value.width == width ? new_width : expr.type.value.width;
      const auto end_offset = static_cast<uint32_t>(expr.text.end() - unit.source.data());
      std::string swizzle_text = new_width == 1 ? "" : ".s";
      for (int i = 0; new_width > 1 && i < lane_count; ++i) {
        absl::StrAppend(&swizzle_text, expr.GetDetail<clc::SwizzleLanes>().indices[i] % new_width);
      }
      edit.splices.push_back({{operands[0].extent.end, end_offset}, swizzle_text});
    }
    if (expr.IsKind(Expr::Kind::kVector) && expr.type.value.width == width && operands.size() > 1) {
      const int kept_operand_count = std::ssize(operands) == width ? std::min(new_width, width) : 1;
      edit.splices.push_back(
          {{operands[kept_operand_count - 1].extent.end, operands.back().extent.end},
           kept_operand_count == width ? ", 0" : ""});
    }
  });
  return edit;
}

Edit MakeScalarTypeEdit(const clc::TranslationUnit& unit, Scalar old_scalar, Scalar new_scalar) {
  Edit edit;
  for (const auto& [extent, type] : FindTypeReferences(unit)) {
    if (type.scalar == old_scalar)
      edit.splices.push_back({extent, clc::FormatValueType({new_scalar, type.width})});
  }
  ForEachUnitExpr(unit, [&](const Expr& expr) {
    if (!expr.IsKind(Expr::Kind::kLiteral) || expr.type.value.scalar != old_scalar ||
        expr.text.empty() || !absl::ascii_isdigit(expr.text[0])) {
      return;
    }
    const clc::Literal& value = expr.GetDetail<clc::Literal>();
    const absl::string_view suffix = new_scalar == Scalar::kUint ? "u" : "";
    if (new_scalar == Scalar::kFloat) {
      edit.splices.push_back({expr.extent, absl::StrCat(expr.text, "f")});
    } else if (GetSize(old_scalar) == 8 && !IsFloat(old_scalar) && !expr.type.is_address_sized) {
      edit.splices.push_back(
          {expr.extent, absl::StrCat(value.bits & GetMaxValue(new_scalar), suffix)});
    }
  });
  return edit;
}

// Returns a name stem that describes the role of `variable`.
absl::string_view GetNameStem(const clc::TranslationUnit& unit, const clc::Variable& variable,
                              bool is_written) {
  const clc::Type& type = variable.type;
  const absl::string_view initializer_text =
      variable.initializer ? unit.GetSourceText(variable.initializer->extent) : "";
  if (type.IsKind(clc::Type::Kind::kImage)) return "image";
  if (type.IsKind(clc::Type::Kind::kSampler)) return "sampler";
  if (type.IsKind(clc::Type::Kind::kEvent)) return "event";
  if (absl::StartsWith(initializer_text, "get_global_id")) return "i";
  if (absl::StartsWith(initializer_text, "get_local_id")) return "l";
  const bool is_kernel_argument = variable.is_parameter && variable.owner->is_kernel;
  const clc::AddressSpace space = is_kernel_argument && type.IsPointer()
                                      ? type.inner_type->qualifiers.space
                                      : variable.GetAddressSpace();
  if (space == clc::AddressSpace::kLocal) return "shared";
  if (is_kernel_argument) return !type.IsPointer() ? "arg" : is_written ? "out" : "in";
  if (space == clc::AddressSpace::kConstant) return "table";
  return type.IsPointer()  ? "p"
         : type.record     ? "s"
         : type.inner_type ? "a"
         : type.IsVector() ? "v"
                           : "x";
}

// Returns the variables that appear in the target of an assignment or of a built-in with side
// effects.
absl::flat_hash_set<const clc::Variable*> FindWrittenVariables(const clc::TranslationUnit& unit) {
  absl::flat_hash_set<const clc::Variable*> written_variables;
  ForEachUnitExpr(unit, [&](const Expr& expr) {
    const bool is_assignment = expr.IsKind(Expr::Kind::kAssign) || expr.IsKind(Expr::Kind::kUpdate);
    const auto* call = std::get_if<clc::BuiltinCall>(&expr.detail);
    if (!is_assignment && !(call && call->HasSideEffects())) return;
    const bool is_vector_store = call && call->family == clc::BuiltinFamily::kVectorStore;
    clc::ForEachExpr(is_vector_store ? expr.operands.back() : expr.operands[0],
                     [&](const Expr& subexpression) {
                       if (subexpression.IsKind(Expr::Kind::kVariable))
                         written_variables.insert(&subexpression.GetVariable());
                     });
  });
  return written_variables;
}

}  // namespace

Edits RemoveQualifiers(const clc::TranslationUnit& unit) {
  Edits edits;
  const std::vector<Token> tokens = clc::TokenizeSource(unit.source);
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    constexpr absl::string_view kQualifiers[] = {"volatile", "restrict"};
    if (std::ranges::contains(kQualifiers, token->text))
      edits.push_back(MakeReplacementEdit(GetTokenExtent(*token), ""));
    if (token->text == "static") {
      edits.push_back(
          MakeReplacementEdit({token->begin, token[token[1].text == "inline" ? 2 : 1].begin}, ""));
    }
    if (token->text == "__attribute__") {
      auto end = token + 2;
      for (int depth = 1; depth > 0; ++end) depth += (end->text == "(") - (end->text == ")");
      edits.push_back(MakeReplacementEdit({token->begin, end->begin}, ""));
    }
  }
  return edits;
}

Edits SimplifyTypes(const clc::TranslationUnit& unit) {
  Edits edits;
  const std::vector<Token> tokens = clc::TokenizeSource(unit.source);
  for (const clc::Typedef& type_alias : unit.typedefs) {
    if (type_alias.has_record_definition) continue;
    Edit& edit = edits.emplace_back();
    for (const Token& token : tokens) {
      if (token.text == type_alias.name && token.text.data() != type_alias.name.data()) {
        edit.splices.push_back({GetTokenExtent(token), clc::FormatType(type_alias.type)});
      }
    }
  }
  for (const int new_width : {1, 2, 4}) {
    for (const int width : {16, 8, 4, 3, 2}) {
      if (width > new_width || (width == 3 && new_width == 4)) {
        edits.push_back(MakeVectorWidthEdit(unit, width, new_width));
      }
    }
  }
  for (const Scalar old_scalar : GetEnumValues<Scalar>()) {
    if (old_scalar == Scalar::kDouble)
      edits.push_back(MakeScalarTypeEdit(unit, old_scalar, Scalar::kFloat));
    edits.push_back(MakeScalarTypeEdit(unit, old_scalar, Scalar::kUint));
    if (IsSignedInteger(old_scalar))
      edits.push_back(MakeScalarTypeEdit(unit, old_scalar, Scalar::kInt));
  }
  for (const Token& token : tokens) {
    if (token.text == "union")
      edits.push_back(MakeReplacementEdit(GetTokenExtent(token), "struct"));
    if (token.text != "constant" && token.text != "local") continue;
    edits.push_back(
        MakeReplacementEdit(GetTokenExtent(token), token.text == "local" ? "" : "global const"));
  }
  std::erase_if(edits, [](const Edit& edit) { return edit.splices.empty(); });
  return edits;
}

Edit RenameIdentifiers(const clc::TranslationUnit& unit) {
  const absl::flat_hash_set<const clc::Variable*> written_variables = FindWrittenVariables(unit);
  // Each old name maps to one new name regardless of scope, which prevents collisions.
  absl::flat_hash_map<absl::string_view, std::string> new_names;
  absl::flat_hash_map<absl::string_view, int> stem_counts;
  const auto assign_name = [&](absl::string_view name, absl::string_view stem) {
    if (name.empty() || new_names.contains(name)) return;
    const int stem_count = ++stem_counts[stem];
    new_names[name] = stem_count == 1 ? std::string(stem) : absl::StrCat(stem, stem_count);
  };
  for (const clc::Function* kernel : unit.kernels)
    new_names[kernel->name] = std::string(kernel->name);
  for (const clc::Function& function : unit.functions) assign_name(function.name, "f");
  for (const clc::Typedef& type_alias : unit.typedefs) assign_name(type_alias.name, "T");
  for (const clc::Variable& variable : unit.variables) {
    assign_name(variable.name, GetNameStem(unit, variable, written_variables.contains(&variable)));
  }
  for (const clc::Record& record : unit.records) {
    assign_name(record.tag, "S");
    for (const clc::Member& member : record.members) assign_name(member.name, "m");
  }
  absl::flat_hash_set<const char*> expression_text_pointers;
  ForEachUnitExpr(unit,
                  [&](const Expr& expr) { expression_text_pointers.insert(expr.text.data()); });
  Edit edit;
  for (const Token& token : clc::TokenizeSource(unit.source)) {
    const auto entry = new_names.find(token.text);
    if (entry == new_names.end() || expression_text_pointers.contains(token.text.data())) continue;
    edit.splices.push_back({GetTokenExtent(token), entry->second});
  }
  return edit;
}

}  // namespace clobber::source_rules
