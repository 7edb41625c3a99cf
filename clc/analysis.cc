#include "clc/analysis.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "clc/constants.h"
#include "clc/function_names.h"
#include "clc/typing.h"

namespace clobber::clc {
namespace {

bool IsPointerConversion(const Expr& expr) {
  return (expr.IsKind(Expr::Kind::kCast) || expr.IsKind(Expr::Kind::kConvert)) &&
         expr.type.IsPointer() && expr.operands[0].type.IsPointer();
}

class ProgramRequirementCollector {
 public:
  ProgramRequirements requirements;

  void AddType(const Type& type) {
    if (type.inner_type) return AddType(*type.inner_type);
    if (type.IsKind(Type::Kind::kImage)) AddImage(type.image);
    if (!type.IsKind(Type::Kind::kNumber) || GetSize(type.value.scalar) < 8 ||
        type.is_address_sized)
      return;
    InsertUniqueElement(requirements.extensions,
                        type.HasIntegers() ? "cles_khr_int64"_name : "cl_khr_fp64"_name);
  }

  void AddExpr(const Expr& expr) {
    using enum Expr::Kind;
    AddType(expr.IsKind(kSizeof) ? expr.GetDetail<Type>() : expr.type);
    if (expr.IsKind(kLiteral)) AddMacro(expr.text);
    if (expr.IsKind(kBuiltinCall)) AddBuiltin(expr);
    if (expr.IsKind(kPureCall)) AddPureCall(expr);
    if (expr.IsKind(kBinary)) AddOperator(expr.GetDetail<BinaryOperator>(), expr);
    if (expr.IsKind(kUpdate)) AddOperator(expr.GetDetail<Update>().op, expr);
    if (expr.IsKind(kUnary) && expr.GetDetail<UnaryOperator>() == UnaryOperator::kNot)
      AddLogicalOperands(expr);
    if (IsPointerConversion(expr)) {
      const auto [min_space, max_space] =
          std::minmax(expr.type.inner_type->qualifiers.space,
                      expr.operands[0].type.inner_type->qualifiers.space);
      if (min_space == AddressSpace::kUnnamed && max_space > AddressSpace::kPrivate)
        AddFeature(Limit::kGenericAddressSpace);
    }
  }

  void AddVersion(int version) {
    requirements.c_version = std::max(requirements.c_version, version);
  }

 private:
  template <class T>
  static void InsertUniqueElement(std::vector<T>& elements, T element) {
    if (std::ranges::count(elements, element) == 0) elements.push_back(element);
  }

  // Requires `feature`, which was introduced in OpenCL C 2.0 and is optional in 3.0.
  void AddFeature(Limit feature) {
    AddVersion(200);
    InsertUniqueElement(requirements.features, feature);
  }

  void AddImage(Type::Image image) {
    InsertUniqueElement(requirements.features, Limit::kImageSupport);
    if (image.is_depth || (image.type != ImageType::k2d && image.type != ImageType::k3d))
      AddVersion(120);
    if (image.is_depth) InsertUniqueElement(requirements.extensions, "cl_khr_depth_images"_name);
    if (image.access == Access::kReadWrite) AddFeature(Limit::kReadWriteImageArgumentCount);
    if (image.type == ImageType::k3d && image.access != Access::kReadOnly) {
      InsertUniqueElement(requirements.extensions, "cl_khr_3d_image_writes"_name);
    }
  }

  void AddMacro(absl::string_view name) {
    if (name == "CLK_ABGR" || absl::StartsWith(name, "CLK_s")) AddVersion(200);
    if (name == "CLK_UNORM_INT_101010_2") AddVersion(300);
    if (name == "CLK_DEPTH") AddImage({.is_depth = true});
  }

  void AddBuiltin(const Expr& expr) {
    const BuiltinCall& call = expr.GetDetail<BuiltinCall>();
    AddVersion(call.c_version);
    if (call.family == BuiltinFamily::kReadImage && expr.operands.size() == 2) AddVersion(120);
    if (call.family == BuiltinFamily::kCollective) AddFeature(Limit::kWorkGroupFunctions);
    if ((call.family == BuiltinFamily::kBarrier || call.family == BuiltinFamily::kFence) &&
        (expr.operands[0].GetDetail<Literal>().bits & kImageFence)) {
      AddFeature(Limit::kReadWriteImageArgumentCount);
    }
    if (call.is_64_bit) {
      InsertUniqueElement(requirements.extensions, IsExtendedAtomic(call.combine_operation)
                                                       ? "cl_khr_int64_extended_atomics"_name
                                                       : "cl_khr_int64_base_atomics"_name);
    }
  }

  void AddPureCall(const Expr& expr) {
    AddVersion(expr.GetDetail<PureCall>().c_version);
    if (absl::StartsWith(expr.text, "convert_")) return;
    // A size_t argument makes overload resolution depend on the address width.
    for (const Expr& argument : expr.operands) {
      requirements.needs_64_bit_addresses |=
          SkipImplicitConversions(argument).type.is_address_sized;
    }
  }

  void AddOperator(BinaryOperator op, const Expr& expr) {
    if (IsLogicalOperator(op)) AddLogicalOperands(expr);
    if (IsShift(op) && expr.type.is_address_sized) {
      requirements.needs_64_bit_addresses |= FoldInteger(expr.operands[1]).value_or(32) >= 32;
    }
  }

  // Compilers reject floating-point operands of !, && and || before OpenCL C 1.2.
  void AddLogicalOperands(const Expr& expr) {
    for (const Expr& operand : expr.operands) {
      if (IsFloat(operand.type.value.scalar)) AddVersion(120);
    }
  }
};

// Returns true if the object that `expr` designates is inside a union.
bool IsInsideUnion(const Expr& expr) {
  if (&GetBaseObject(expr) == &expr) return false;
  const Expr& parent = expr.operands[0];
  return (parent.type.record && parent.type.record->is_union) || IsInsideUnion(parent);
}

bool CanReinterpretMemory(const Expr& expr) {
  if (expr.IsKind(Expr::Kind::kAddress) || expr.IsKind(Expr::Kind::kDecay)) {
    return IsInsideUnion(expr.operands[0]);
  }
  return IsPointerConversion(expr) &&
         !IsSameType(*expr.type.inner_type, *expr.operands[0].type.inner_type);
}

bool IsAtomicCall(const Expr& expr) {
  return expr.IsKind(Expr::Kind::kBuiltinCall) &&
         expr.GetDetail<BuiltinCall>().family == BuiltinFamily::kAtomic;
}

class ReachabilityCollector {
 public:
  Reachability reachability;

  void AddFunction(const Function& function) {
    if (!visited_.insert(&function).second) return;
    reachability.functions.push_back(&function);
    for (const Variable* parameter : function.parameters) AddVariable(*parameter);
    int atomic_result_count = 0;
    ForEachStmt(function.body, [&](const Stmt& stmt) {
      if (stmt.variable) AddVariable(*stmt.variable);
      atomic_result_count -= stmt.IsKind(Stmt::Kind::kExpression) && IsAtomicCall(*stmt.expr);
    });
    ForEachExpr(function.body, [&](const Expr& expr) {
      AddExpr(expr);
      atomic_result_count += IsAtomicCall(expr);
    });
    reachability.has_atomic_result_use |= atomic_result_count > 0;
  }

  // Iterates because constants can point to other constants in a chain too long for recursion.
  void AddInitializers() {
    for (size_t i = 0; i < reachability.static_variables.size();
         ++i) {  // NOLINT(modernize-loop-convert): it grows
      if (const std::optional<Expr>& initializer = reachability.static_variables[i]->initializer) {
        ForEachExpr(*initializer, [&](const Expr& expr) { AddExpr(expr); });
      }
    }
  }

 private:
  void AddVariable(const Variable& variable) {
    const bool is_static = !variable.owner || variable.GetAddressSpace() != AddressSpace::kPrivate;
    if ((!is_static && !variable.is_in_memory) || !visited_.insert(&variable).second) return;
    if (is_static) {
      reachability.static_variables.push_back(&variable);
    } else {
      reachability.private_size += GetSize(variable.type);
    }
  }

  void AddExpr(const Expr& expr) {
    if (expr.IsKind(Expr::Kind::kVariable)) AddVariable(expr.GetVariable());
    if (expr.IsKind(Expr::Kind::kCall)) AddFunction(expr.GetCallee());
    if (expr.temporary) AddVariable(*expr.temporary);
    reachability.has_type_punning |= CanReinterpretMemory(expr);
  }

  absl::flat_hash_set<const void*> visited_;
};

}  // namespace

ProgramRequirements CollectRequirements(const TranslationUnit& unit) {
  ProgramRequirementCollector collector;
  const auto add_expr = [&](const Expr& expr) { collector.AddExpr(expr); };
  for (const Record& record : unit.records) {
    for (const Member& member : record.members) collector.AddType(member.type);
  }
  for (const Typedef& type_definition : unit.typedefs) collector.AddType(type_definition.type);
  for (const Variable& variable : unit.variables) {
    collector.AddType(variable.type);
    if (variable.type.IsKind(Type::Kind::kSampler)) collector.AddType({.kind = Type::Kind::kImage});
    if (!variable.owner && variable.initializer) ForEachExpr(*variable.initializer, add_expr);
  }
  for (const Function& function : unit.functions) {
    collector.AddType(function.result);
    if (!function.linkage.empty()) collector.AddVersion(120);
    ForEachExpr(function.body, add_expr);
  }
  std::ranges::sort(collector.requirements.extensions, std::less<>());
  return collector.requirements;
}

Reachability ComputeReachability(const Function& kernel) {
  ReachabilityCollector collector;
  collector.AddFunction(kernel);
  collector.AddInitializers();
  std::ranges::sort(collector.reachability.static_variables, {}, &Variable::index);
  return collector.reachability;
}

}  // namespace clobber::clc
