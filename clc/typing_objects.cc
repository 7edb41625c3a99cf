// Type checking of objects, subobjects, vector literals and calls.
#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "clc/conversions.h"
#include "clc/typing.h"

namespace clobber::clc {
namespace {

// [Vector Components]
std::optional<SwizzleLanes> ParseSwizzle(absl::string_view name, int width) {
  SwizzleLanes lanes;
  const bool is_upper_half = name == "hi" || name == "odd";
  if (is_upper_half || name == "lo" || name == "even") {
    if (is_upper_half && width == 3) return std::nullopt;  // its last lane would be undefined
    lanes.lane_count = (width + 1) / 2;
    for (int i = 0; i < lanes.lane_count; ++i) {
      lanes.indices[i] =
          name.size() == 2 ? i + is_upper_half * lanes.lane_count : 2 * i + is_upper_half;
    }
    return lanes;
  }
  const bool is_numeric = name[0] == 's' || name[0] == 'S';
  if (is_numeric) name.remove_prefix(1);
  const size_t lane_count = name.size();
  if ((!is_numeric && width > 4) || lane_count == 0 ||
      (lane_count > 4 && lane_count != 8 && lane_count != 16)) {
    return std::nullopt;
  }
  const absl::string_view lane_letters = is_numeric ? "0123456789abcdef" : "xyzw";
  for (const char letter : name) {
    const size_t lane = lane_letters.find(is_numeric ? absl::ascii_tolower(letter) : letter);
    if (lane >= static_cast<size_t>(width)) return std::nullopt;
    lanes.indices[lanes.lane_count++] = lane;
  }
  return lanes;
}

bool HasDuplicateLane(const SwizzleLanes& lanes) {
  uint32_t lane_mask = 0;
  for (int i = 0; i < lanes.lane_count; ++i) lane_mask |= 1u << lanes.indices[i];
  return std::popcount(lane_mask) != lanes.lane_count;
}

Expr MakeSubobject(Expr::Kind kind, const Type& type, Expr base_object) {
  const bool is_lvalue = base_object.is_lvalue;
  Type qualified_type = AddQualifiers(type, base_object.type.qualifiers);
  Expr subobject = MakeNode(kind, std::move(qualified_type), std::move(base_object));
  subobject.is_lvalue = is_lvalue;
  return subobject;
}

absl::Status ConvertArguments(absl::string_view name, absl::Span<const Type> parameters,
                              std::vector<Expr>& arguments) {
  if (parameters.size() != arguments.size()) {
    return MakeTypeError("call to ", name, " has ", arguments.size(), " arguments; expected ",
                         parameters.size());
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    absl::StatusOr<Expr> converted_argument = ConvertToType(std::move(arguments[i]), parameters[i]);
    if (!converted_argument.ok()) {
      return MakeTypeError("argument ", i + 1, " of ", name, ": ",
                           converted_argument.status().message());
    }
    arguments[i] = *std::move(converted_argument);
  }
  return absl::OkStatus();
}

absl::StatusOr<Expr> MakePureCall(absl::string_view name, std::vector<Expr> arguments) {
  std::vector<ValueType> types;
  types.reserve(arguments.size());
  for (const Expr& argument : arguments) types.push_back(argument.type.value);
  std::optional<absl::StatusOr<PureCall>> resolved_call = ResolvePureCall(name, types);
  if (!resolved_call) return MakeTypeError("undeclared function '", name, "'");
  for (const Expr& argument : arguments) {
    if (!argument.type.IsKind(Type::Kind::kNumber)) {
      return MakeTypeError("argument of ", name, " has type ",
                           FormatType(RemoveQualifiers(argument.type)),
                           "; expected a numeric scalar or vector");
    }
  }
  ASSIGN_OR_RETURN(PureCall call, *std::move(resolved_call));
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (types[i] == call.parameters[i]) continue;
    ASSIGN_OR_RETURN(arguments[i],
                     ConvertToType(std::move(arguments[i]), MakeNumberType(call.parameters[i])));
  }
  Expr node = MakeNodeFromOperands(Expr::Kind::kPureCall, MakeNumberType(call.result),
                                   std::move(arguments));
  node.text = name;
  node.detail = std::move(call);
  return node;
}

}  // namespace

absl::StatusOr<Expr> MakeVariable(const Variable& variable) {
  if (variable.type.IsKind(Type::Kind::kArray) && variable.type.element_count == 0) {
    return MakeTypeError("array '", variable.name, "' is used before its size is determined");
  }
  return Expr{.kind = Expr::Kind::kVariable,
              .is_lvalue = true,
              .type = AddQualifiers(variable.type, {variable.GetAddressSpace()}),
              .detail = &variable};
}

absl::StatusOr<Expr> MakeSelection(Expr base_object, absl::string_view name) {
  if (base_object.type.record) {
    for (const Member& member : base_object.type.record->members) {
      if (member.name != name) continue;
      Expr node = MakeSubobject(Expr::Kind::kMember, member.type, std::move(base_object));
      node.detail = &member;
      return node;
    }
  } else if (base_object.type.IsVector()) {
    if (const std::optional<SwizzleLanes> lanes =
            ParseSwizzle(name, base_object.type.value.width)) {
      const Type type = MakeNumberType(base_object.type.value.scalar, lanes->lane_count);
      Expr node = MakeSubobject(Expr::Kind::kSwizzle, type, std::move(base_object));
      node.is_lvalue &= !HasDuplicateLane(*lanes);
      node.text = name;
      node.detail = *lanes;
      return node;
    }
  }
  return MakeTypeError(FormatType(RemoveQualifiers(base_object.type)),
                       " has no member or swizzle '", name, "'");
}

absl::StatusOr<Expr> MakeIndex(Expr base, Expr index) {
  if (!base.type.inner_type || GetSize(*base.type.inner_type) == 0 ||
      (!base.type.IsPointer() && !base.is_lvalue)) {
    return MakeTypeError("operand of [] has type ", FormatType(RemoveQualifiers(base.type)),
                         "; expected an array lvalue or a pointer to a complete type");
  }
  if (!index.type.IsInteger())
    return MakeTypeError("index has type ", FormatType(RemoveQualifiers(index.type)),
                         "; expected an integer");
  Type element = *base.type.inner_type;
  Expr node = MakeNode(Expr::Kind::kIndex, std::move(element), std::move(base), std::move(index));
  node.is_lvalue = true;
  return node;
}

absl::StatusOr<Expr> MakeDereference(Expr pointer) {
  ASSIGN_OR_RETURN(pointer, ConvertToOperand(std::move(pointer)));
  if (!pointer.type.IsPointer() || GetSize(*pointer.type.inner_type) == 0) {
    return MakeTypeError("operand of * has type ", FormatType(RemoveQualifiers(pointer.type)),
                         "; expected a pointer to a complete type");
  }
  Type target = *pointer.type.inner_type;
  Expr node = MakeNode(Expr::Kind::kDereference, std::move(target), std::move(pointer));
  node.is_lvalue = true;
  return node;
}

absl::StatusOr<Expr> MakeAddress(Expr object) {
  if (!object.is_lvalue || object.IsKind(Expr::Kind::kSwizzle) || GetSize(object.type) == 0) {
    return MakeTypeError("operand of & (type ", FormatType(RemoveQualifiers(object.type)),
                         ") is not an addressable variable, member or array element");
  }
  Type pointer = MakePointerType(object.type);
  return MakeNode(Expr::Kind::kAddress, std::move(pointer), std::move(object));
}

absl::StatusOr<Expr> MakeSizeof(const Type& type) {
  if (!IsPortable(type) || GetSize(type) == 0) {
    return MakeTypeError("operand of sizeof has type ", FormatType(type),
                         "; expected a complete type with a device-independent size");
  }
  return Expr{.kind = Expr::Kind::kSizeof, .type = MakeSizeType(), .detail = type};
}

// [Vector Literals]
absl::StatusOr<Expr> MakeVectorLiteral(const Type& type, std::vector<Expr> components) {
  if (type.qualifiers != Qualifiers{})
    return MakeTypeError("vector literal has type ", FormatType(type),
                         "; expected an unqualified type");
  int lane_count = 0;
  for (Expr& component : components) {
    if (component.type.IsKind(Type::Kind::kBool))
      return MakeTypeError("component of ", FormatType(type),
                           " literal has type bool, which requires an explicit cast");
    const int width = component.type.value.width;
    ASSIGN_OR_RETURN(component,
                     ConvertToType(std::move(component), MakeNumberType(type.value.scalar, width)));
    lane_count += width;
  }
  if (lane_count != 1 && lane_count != type.value.width) {
    return MakeTypeError(FormatType(type), " literal has ", lane_count, " lanes; expected 1 or ",
                         type.value.width);
  }
  return MakeNodeFromOperands(Expr::Kind::kVector, type, std::move(components));
}

absl::StatusOr<Expr> MakeCall(const Function& callee, std::vector<Expr> arguments) {
  if (callee.is_kernel)
    return MakeTypeError("callee '", callee.name, "' is a kernel; expected a non-kernel function");
  std::vector<Type> parameters;
  bool has_side_effects = callee.is_synchronizing;
  for (const Variable* parameter : callee.parameters) {
    parameters.push_back(parameter->type);
    has_side_effects |=
        ContainsPointers(parameter->type) || parameter->type.IsKind(Type::Kind::kImage);
  }
  RETURN_IF_ERROR(ConvertArguments(callee.name, parameters, arguments));
  Expr node = MakeNodeFromOperands(Expr::Kind::kCall, callee.result, std::move(arguments));
  node.detail = &callee;
  node.has_side_effects |= has_side_effects;
  node.is_synchronizing |= callee.is_synchronizing;
  node.depth = std::max(node.depth, callee.depth + 1);
  return node;
}

absl::StatusOr<Expr> MakeBuiltinCall(absl::string_view name, std::vector<Expr> arguments) {
  std::vector<Type> types;
  for (Expr& argument : arguments) {
    ASSIGN_OR_RETURN(argument, ConvertToOperand(std::move(argument)));
    types.push_back(RemoveQualifiers(argument.type));
  }
  const BuiltinCall* call = FindBuiltin(name);
  if (!call) return MakePureCall(name, std::move(arguments));
  absl::StatusOr<Signature> signature = ResolveSignature(*call, types);
  if (!signature.ok()) return MakeTypeError(name, " ", signature.status().message());
  RETURN_IF_ERROR(ConvertArguments(name, signature->parameters, arguments));
  Expr node =
      MakeNodeFromOperands(Expr::Kind::kBuiltinCall, signature->result, std::move(arguments));
  node.text = name;
  node.detail = *call;
  node.has_side_effects |= call->HasSideEffects();
  node.is_synchronizing |= call->IsSynchronizing();
  return node;
}

}  // namespace clobber::clc
