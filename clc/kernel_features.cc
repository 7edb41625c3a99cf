// Collects the features of a kernel. A title lists the features that remain after reduction, so
// constructs that nearly every kernel needs to produce a result have no feature: get_global_id(0),
// loads and stores through parameters, index arithmetic, variables and integer casts.
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "clc/analysis.h"
#include "clc/constants.h"
#include "clc/function_names.h"
#include "clc/typing.h"

namespace clobber::clc {
namespace {

// Returns a description such as "int" or "float vector". Returns "" for scalar uint, which is the
// type that the reducer simplifies toward.
std::string DescribeValueType(ValueType type) {
  if (type == ValueType{}) return "";
  return absl::StrCat(GetEnumName(type.scalar), type.width == 1   ? ""
                                                : type.width == 3 ? "3"
                                                                  : " vector");
}

std::string DescribeConstantType(const Type& type) {
  const Type& element = GetElementType(type);
  const absl::string_view category = element.IsPointer()        ? "pointer"
                                     : element.IsVector()       ? "vector"
                                     : !element.record          ? "scalar"
                                     : element.record->is_union ? "union"
                                                                : "struct";
  return &element == &type ? std::string(category) : absl::StrCat("array of ", category, "s");
}

class KernelFeatureCollector {
 public:
  FeatureSet features;

  void AddFunction(const Function& function) {
    if (!function.is_kernel) AddFeature("helper function");
    if (function.required_local_size) AddFeature("reqd_work_group_size");
    for (const Variable* parameter : function.parameters) AddParameter(*parameter);
    ForEachStmt(function.body, [&](const Stmt& stmt) { AddStmt(stmt, function); });
  }

  void AddStaticVariable(const Variable& variable) {
    if (variable.type.IsOpaque()) return AddFeature("sampler", "in source");
    if (variable.GetAddressSpace() == AddressSpace::kLocal) {
      AddFeature("local variable");
    } else {
      AddFeature("constant", DescribeConstantType(variable.type));
    }
    AddLayout(variable.type);
    if (!variable.initializer) return;
    ForEachExpr(*variable.initializer, [&](const Expr& expr) {
      if (expr.text == "NAN") AddFeature("NAN in a constant");
    });
  }

 private:
  void AddFeature(absl::string_view key, absl::string_view value = "") {
    features.AddFeature(Name(key), Name(value));
  }

  void AddLayout(const Type& type) {
    if (type.qualifiers.is_volatile) AddFeature("volatile");
    if (type.qualifiers.is_restrict) AddFeature("restrict");
    if (type.inner_type) return AddLayout(*type.inner_type);
    if (!type.record) return;
    if (type.record->is_union) AddFeature("union");
    if (type.record->attributes.is_packed) AddFeature("packed");
    if (type.record->attributes.explicit_alignment) AddFeature("aligned");
    for (const Member& member : type.record->members) {
      if (member.attributes.is_packed) AddFeature("packed");
      if (member.attributes.explicit_alignment) AddFeature("aligned");
    }
  }

  void AddParameter(const Variable& parameter) {
    const Type& type = parameter.type;
    AddLayout(type);
    if (!parameter.owner->is_kernel) return;
    if (type.record) AddFeature("struct argument");
    if (type.IsVector()) AddFeature("vector argument", DescribeValueType(type.value));
    if (type.IsPointer() && type.inner_type->qualifiers.space != AddressSpace::kGlobal) {
      AddFeature(absl::StrCat(GetEnumName(type.inner_type->qualifiers.space), " argument"));
    }
  }

  void AddStmt(const Stmt& stmt, const Function& function) {
    if (stmt.IsLoop()) AddFeature("loop");
    if (stmt.IsKind(Stmt::Kind::kIf)) AddFeature("branch");
    if (stmt.IsKind(Stmt::Kind::kSwitch)) AddFeature("switch");
    if (stmt.IsKind(Stmt::Kind::kContinue)) AddFeature("continue");
    if (stmt.IsKind(Stmt::Kind::kReturn) && function.is_kernel) AddFeature("early return");
    if (stmt.variable && stmt.variable->GetAddressSpace() == AddressSpace::kPrivate)
      AddPrivateVariable(*stmt.variable);
    if (!stmt.expr || stmt.IsKind(Stmt::Kind::kCase)) return;
    // The comparison of a branch or loop and the counter of a loop are not separate features.
    const Expr& expr = *stmt.expr;
    const bool has_condition = stmt.IsLoop() || stmt.IsKind(Stmt::Kind::kIf);
    if (has_condition && expr.IsKind(Expr::Kind::kBinary) &&
        IsComparison(expr.GetDetail<BinaryOperator>()) && expr.operands[0].type.IsInteger()) {
      for (const Expr& operand : expr.operands) AddExpr(operand, ExpressionRole::kValue);
    } else {
      AddExpr(expr, ExpressionRole::kValue);
    }
    if (stmt.step) AddExpr(*stmt.step, ExpressionRole::kIndexing);
  }

  void AddPrivateVariable(const Variable& variable) {
    if (variable.type.IsKind(Type::Kind::kSampler)) AddFeature("sampler", "in source");
    if (variable.type.IsKind(Type::Kind::kArray)) AddFeature("private array");
    if (variable.type.record && !variable.type.record->is_union) AddFeature("private struct");
    AddLayout(variable.type);
    if (variable.initializer) AddExpr(*variable.initializer, ExpressionRole::kValue);
  }

  // Integer arithmetic in a loop counter or an index is not a feature.
  enum class ExpressionRole : uint8_t { kValue, kIndexing };

  void AddExpr(const Expr& expr, ExpressionRole role) {
    if (role == ExpressionRole::kValue || !expr.type.HasIntegers() ||
        expr.IsKind(Expr::Kind::kBuiltinCall)) {
      AddOperation(expr);
    }
    for (size_t i = 0; i < expr.operands.size(); ++i) {
      AddExpr(expr.operands[i], IsIndexOperand(expr, i) ? ExpressionRole::kIndexing : role);
    }
  }

  static bool IsIndexOperand(const Expr& expr, size_t operand_index) {
    if (expr.IsKind(Expr::Kind::kIndex)) return operand_index == 1;
    if (!expr.IsKind(Expr::Kind::kBuiltinCall)) return expr.type.IsPointer();
    const BuiltinFamily family = expr.GetDetail<BuiltinCall>().family;
    if (family == BuiltinFamily::kVectorStore) return operand_index > 0;
    if (family == BuiltinFamily::kWriteImage) return operand_index == 1;
    return family == BuiltinFamily::kVectorLoad || family == BuiltinFamily::kReadImage;
  }

  void AddOperation(const Expr& expr) {
    using enum Expr::Kind;
    const std::vector<Expr>& operands = expr.operands;
    switch (expr.kind) {
      case kUnary:
        if (SkipImplicitConversions(operands[0]).IsKind(kLiteral)) return;
        return AddFeature(absl::StrCat("unary ", GetEnumName(expr.GetDetail<UnaryOperator>())),
                          DescribeValueType(operands[0].type.value));
      case kBinary:
        return AddOperator(expr.GetDetail<BinaryOperator>(), operands[0].type);
      case kUpdate:
        AddUpdate(expr.GetDetail<Update>(), operands[0]);
        return AddWrite(operands[0]);
      case kAssign:
        if (expr.type.record) AddFeature("struct copy");
        return AddWrite(operands[0]);
      case kConditional:
        return AddFeature("?:", operands[0].type.IsVector() ? "vector" : "");
      case kSwizzle:
        if (expr.type.IsVector()) AddFeature("swizzle");
        return;
      case kCast:
      case kConvert:
        return AddConversion(operands[0], expr.type);
      case kPureCall:
        // Kernels use as_ functions to output the bits of a value, so these are not features.
        if (absl::StartsWith(expr.text, "as_") &&
            expr.type.value.width == operands[0].type.value.width)
          return;
        return AddFeature(RemoveVectorWidth(expr.text), DescribeValueType(operands[0].type.value));
      case kBuiltinCall:
        return AddBuiltin(expr);
      default:
        return;
    }
  }

  void AddOperator(BinaryOperator op, const Type& type) {
    if (type.IsPointer())
      return AddFeature(IsComparison(op) ? "pointer comparison" : "pointer arithmetic");
    AddFeature(absl::StrCat("operator ", GetEnumName(op)),
               type.is_address_sized ? "" : DescribeValueType(type.value));
  }

  void AddUpdate(const Update& update, const Expr& target) {
    if (update.form == Update::Form::kCompound)
      return AddOperator(update.op, update.operation_type);
    const AddressSpace space = target.type.qualifiers.space;
    AddFeature(absl::StrCat(update.form == Update::Form::kPrefix ? "prefix " : "postfix ",
                            GetEnumName(update.op), GetEnumName(update.op)),
               space == AddressSpace::kPrivate ? DescribeValueType(target.type.value)
                                               : GetEnumName(space));
  }

  void AddWrite(const Expr& target) {
    if (target.IsKind(Expr::Kind::kSwizzle)) AddFeature("lane store");
    const Expr& base_object = GetBaseObject(target);
    if (base_object.IsKind(Expr::Kind::kVariable) && base_object.type.record &&
        base_object.GetVariable().is_parameter && base_object.GetVariable().owner->is_kernel) {
      AddFeature("struct argument", "written");
    }
  }

  void AddConversion(const Expr& operand, const Type& target_type) {
    const Type& source_type = operand.type;
    if (source_type.IsPointer() && target_type.IsPointer() &&
        !IsSameType(*source_type.inner_type, *target_type.inner_type))
      AddFeature("pointer cast");
    if (!source_type.IsArithmetic() || !target_type.IsArithmetic() ||
        operand.IsKind(Expr::Kind::kLiteral))
      return;
    if (source_type.value.scalar != target_type.value.scalar &&
        !(source_type.HasIntegers() && target_type.HasIntegers())) {
      AddFeature("cast", absl::StrCat(GetEnumName(source_type.value.scalar), " to ",
                                      GetEnumName(target_type.value.scalar)));
    }
  }

  void AddBuiltin(const Expr& expr) {
    const BuiltinCall& call = expr.GetDetail<BuiltinCall>();
    if (call.family == BuiltinFamily::kWorkItem && !expr.operands.empty()) {
      const std::optional<uint64_t> dimension = FoldInteger(expr.operands[0]);
      if (!dimension) AddFeature("computed dimension");
      if (dimension > 2) AddFeature("dimension past 2");
      if (call.work_item_query == WorkItemQuery::kGlobalId) return;
    }
    if (call.family == BuiltinFamily::kDualResult)
      return AddFeature(expr.text, DescribeValueType(expr.type.value));
    const bool is_samplerless =
        call.family == BuiltinFamily::kReadImage && expr.operands.size() == 2;
    if (call.family == BuiltinFamily::kReadImage && !is_samplerless &&
        !expr.operands[2].type.HasIntegers()) {
      AddFeature("float coordinates");
    }
    // The image's channel type determines the function's suffix, so the feature omits it.
    if (call.family == BuiltinFamily::kReadImage) return AddFeature("image read");
    if (call.family == BuiltinFamily::kWriteImage) return AddFeature("image write");
    AddFeature(RemoveVectorWidth(expr.text), call.width == 3 ? "3 lanes" : "");
  }
};

}  // namespace

FeatureSet CollectFeatures(const TranslationUnit& unit) {
  KernelFeatureCollector collector;
  for (const Function& function : unit.functions) collector.AddFunction(function);
  for (const Variable& variable : unit.variables) {
    if (variable.is_parameter) continue;
    if (variable.GetAddressSpace() != AddressSpace::kPrivate ||
        variable.type.IsKind(Type::Kind::kSampler))
      collector.AddStaticVariable(variable);
  }
  if (unit.kernels.size() > 1) collector.features.AddFeature("several kernels"_name);
  return collector.features;
}

FeatureSet CollectFeatures(const Function& kernel) {
  KernelFeatureCollector collector;
  for (const Function* function : kernel.reachability.functions) collector.AddFunction(*function);
  for (const Variable* variable : kernel.reachability.static_variables)
    collector.AddStaticVariable(*variable);
  // Above this count, a driver runs out of registers or fixed slots for parameters.
  constexpr size_t kParameterCountThreshold = 8;
  if (kernel.parameters.size() > kParameterCountThreshold)
    collector.features.AddFeature("many parameters"_name);
  return collector.features;
}

}  // namespace clobber::clc
