// Conversions, lane operations, pure built-ins and helper functions.
#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "clc/builtins.h"
#include "generate/kernel/focus.h"
#include "generate/kernel/objects.h"
#include "generate/kernel/rules.h"

namespace clobber::kernels {
namespace {

// The argument ranges for which the result of a function is specified, if they are restricted.
struct FunctionDomain {
  absl::string_view function_name;
  std::array<ValueRange, 3> argument_ranges;
};
constexpr ValueRange kShortRange{-(1 << 15), (1 << 15) - 1};
constexpr ValueRange k24BitRange{-(1 << 23), (1 << 23) - 1};
constexpr FunctionDomain kDomains[] = {
    {"mul24", {k24BitRange, {-255, 255}}},
    {"mad24", {kShortRange, kShortRange, k24BitRange}},
    {"clamp", {ValueRange{}, {-100, 20}, {20, 1 << 20}}},
    {"mix", {kShortRange, kShortRange, {0, 1}}},
    {"smoothstep", {ValueRange{-4, 1}, {2, 8}, {-8, 8}}},
};

ValueRange GetArgumentDomain(const clc::PureFunction& function, size_t argument_index) {
  const FunctionDomain* domain =
      std::ranges::find(kDomains, function.name, &FunctionDomain::function_name);
  return domain == std::end(kDomains) ? ValueRange{} : domain->argument_ranges[argument_index];
}

// Weights compensate for family size: with a uniform draw, small families would be rare.
int GetFunctionWeight(const clc::PureFunction& function) {
  if (absl::StartsWith(function.name, "native_")) return 1;  // any result is valid
  if (function.family == clc::FunctionFamily::kRelational && function.gentype != clc::Gentype::kAny)
    return 2;
  if (function.family == clc::FunctionFamily::kGeometric) return 30;  // defined for few types
  return function.family == clc::FunctionFamily::kMath ? 6 : 12;
}

struct Callee {
  const clc::PureFunction* function = nullptr;
  const clc::Overload* overload = nullptr;
};

Callee DrawOverload(KernelWriter& writer, const ExpressionConstraints& constraints) {
  Callee selected_callee;
  uint64_t total_weight = 0;
  for (const clc::PureFunction& function : clc::GetPureFunctions()) {
    const bool is_range_preserving = function.name == "min" || function.name == "max";
    if (function.c_version > writer.dialect.c_version ||
        !(constraints.IsUnbounded() || is_range_preserving))
      continue;
    const clc::Overload* selected_overload = nullptr;
    uint64_t match_count = 0;
    for (const clc::Overload& overload : clc::GetOverloads(function)) {
      const auto is_supported = [&](ValueType type) {
        return writer.dialect.HasScalarType(type.scalar);
      };
      if (overload.result == constraints.type &&
          std::ranges::all_of(overload.arguments, is_supported) &&
          writer.random.DrawOneIn(++match_count)) {
        selected_overload = &overload;
      }
    }
    if (!selected_overload) continue;
    // A focused function is about as likely as all others together.
    const uint64_t weight =
        function.name == writer.dialect.focus_word ? 400 : GetFunctionWeight(function);
    total_weight += weight;
    if (writer.random.DrawBelow(total_weight) < weight)
      selected_callee = {&function, selected_overload};
  }
  return selected_callee;
}

std::string FormatBuiltinCall(KernelWriter& writer, const Callee& callee,
                              const ExpressionConstraints& constraints) {
  std::vector<std::string> arguments;
  for (const ValueType type : callee.overload->arguments) {
    const ValueRange range = constraints.IsUnbounded()
                                 ? GetArgumentDomain(*callee.function, arguments.size())
                                 : constraints.range;
    arguments.push_back(writer.GenerateExpression(constraints.MakeOperandConstraints(type, range)));
  }
  return absl::StrCat(callee.function->name, "(", absl::StrJoin(arguments, ", "), ")");
}

// A parameter of a helper function and the caller's argument for it.
struct HelperParameter {
  Object callee_object;
  std::string declaration;
  std::string argument;
};

HelperParameter DrawHelperParameter(KernelWriter& writer,
                                    const ExpressionConstraints& constraints) {
  const std::string name = writer.AllocateLocalName("x");
  Object* object =
      writer.random.DrawOneIn(2) ? nullptr : writer.PickObject([&](const Object& candidate) {
        return candidate.space != clc::AddressSpace::kUnnamed &&
               candidate.last_use_statement != writer.function_state.statement_index &&
               !candidate.type.IsKind(clc::Type::Kind::kArray) && !candidate.type.IsPointer();
      });
  if (!object) {
    const clc::Type type = clc::MakeNumberType(writer.DrawPreferredType());
    const ValueRange range = DrawVariableRange(writer, type);
    return {{.text = name, .type = type, .range = range, .is_writable = true},
            clc::FormatType(type, name),
            writer.GenerateExpression(constraints.MakeOperandConstraints(type.value, range))};
  }
  if (writer.random.DrawOneIn(3)) {
    const bool is_writable = !clc::ContainsPointers(object->type);
    return {
        {.text = name, .type = object->type, .range = object->range, .is_writable = is_writable},
        clc::FormatType(object->type, name),
        object->text};
  }
  object->last_write_statement = writer.function_state.statement_index;
  object->needs_output_store |= object->is_writable && object->space != clc::AddressSpace::kGlobal;
  const bool use_generic_space = writer.dialect.HasFeature(Limit::kGenericAddressSpace) &&
                                 object->space != clc::AddressSpace::kConstant &&
                                 writer.random.DrawOneIn(2);
  const clc::Qualifiers qualifiers{use_generic_space ? clc::AddressSpace::kUnnamed : object->space};
  return {{"(*" + name + ")", object->type,
           use_generic_space ? clc::AddressSpace::kUnnamed : object->space, object->range,
           object->is_writable},
          clc::FormatType(clc::MakePointerType(clc::AddQualifiers(object->type, qualifiers)), name),
          "&" + object->text};
}

}  // namespace

OptionalText GenerateConversion(KernelWriter& writer, const ExpressionConstraints& constraints) {
  const Scalar source_scalar =
      writer.random.DrawOneIn(2) ? writer.DrawAnyScalar() : writer.DrawPreferredScalar();
  ValueRange range =
      constraints.IsUnbounded() && !writer.random.DrawOneIn(4) ? ValueRange{} : constraints.range;
  // Rounding to a float can move the bounds of a large range outside that range.
  if (IsFloat(source_scalar) && !range.CoversType(source_scalar)) {
    const ValueRange narrowed_range{range.low - range.low / (1 << 20),
                                    range.high - range.high / (1 << 20)};
    range = narrowed_range;
  }
  if (source_scalar == constraints.type.scalar ||
      (range & ValueRange::GetTypeRange(source_scalar)).empty())
    return std::nullopt;
  const ValueType type{source_scalar, constraints.type.width};
  return writer.ConvertExpression(
      writer.GenerateExpression(constraints.MakeOperandConstraints(type, range)), type, range,
      constraints);
}

OptionalText GenerateReinterpretation(KernelWriter& writer,
                                      const ExpressionConstraints& constraints) {
  const size_t size = GetSize(constraints.type.scalar);
  const Scalar float_scalar = size == 8 ? Scalar::kDouble : Scalar::kFloat;
  const Scalar source_scalar = size >= 4 && writer.random.DrawOneIn(2)
                                   ? float_scalar
                                   : GetIntegerType(size, writer.random.DrawOneIn(2));
  if (!constraints.IsUnbounded() || !writer.dialect.HasScalarType(source_scalar))
    return std::nullopt;
  const int width =
      constraints.type.width == 3 && writer.random.DrawOneIn(2) ? 4 : constraints.type.width;
  return absl::Substitute(
      "as_$0($1)", clc::FormatValueType(constraints.type),
      writer.GenerateExpression(constraints.MakeOperandConstraints({source_scalar, width})));
}

OptionalText GenerateLaneOperation(KernelWriter& writer, const ExpressionConstraints& constraints) {
  const auto generate_operand = [&](int width) {
    return writer.GenerateExpression(
        constraints.MakeOperandConstraints({constraints.type.scalar, width}, constraints.range));
  };
  if (constraints.type.width == 1 || writer.random.DrawOneIn(2)) {
    const int width = writer.random.PickElement({2, 3, 4, 8, 16});
    const std::string vector_text = generate_operand(width);
    return absl::StrCat("(", vector_text, ")",
                        writer.GenerateSwizzle(width, constraints.type.width));
  }
  std::vector<std::string> parts;
  for (int remaining_lane_count = constraints.type.width; remaining_lane_count > 0;) {
    const int width = remaining_lane_count >= 8 ? writer.random.PickElement({3, 4, 4, 8})
                                                : writer.random.PickElement({1, 1, 2, 3, 4});
    if (width > remaining_lane_count || width == constraints.type.width) continue;
    parts.push_back(generate_operand(width));
    remaining_lane_count -= width;
  }
  return absl::Substitute("(($0)($1))", clc::FormatValueType(constraints.type),
                          absl::StrJoin(parts, ", "));
}

OptionalText GeneratePureCall(KernelWriter& writer, const ExpressionConstraints& constraints) {
  const Callee callee = DrawOverload(writer, constraints);
  return callee.function ? OptionalText(FormatBuiltinCall(writer, callee, constraints))
                         : std::nullopt;
}

// Draws the function before the type, so that all functions are called equally often.
OptionalText GenerateBuiltinCalls(KernelWriter& writer) {
  if (!writer.function_state.IsKernel() || writer.function_state.block_depth > 0)
    return std::nullopt;
  std::string text;
  for (uint64_t remaining_count = writer.random.DrawBetween(3, 6); remaining_count > 0;
       --remaining_count) {
    const clc::PureFunction& function = writer.random.PickElement(clc::GetPureFunctions());
    if (clc::GetOverloads(function).empty()) continue;  // a conversion
    const clc::Overload& overload = writer.random.PickElement(clc::GetOverloads(function));
    const auto is_supported = [&](ValueType type) {
      return writer.dialect.HasScalarType(type.scalar);
    };
    if (function.c_version > writer.dialect.c_version || !is_supported(overload.result) ||
        !std::ranges::all_of(overload.arguments, is_supported) ||
        (GetFunctionWeight(function) == 1 && !writer.random.DrawOneIn(4))) {
      continue;
    }
    ++writer.function_state.statement_index;
    text += writer.GenerateOutputStore(
        clc::MakeNumberType(overload.result),
        FormatBuiltinCall(writer, {&function, &overload}, {overload.result, {}, 1}));
  }
  return text;
}

OptionalText GenerateNamedCall(KernelWriter& writer, absl::string_view name) {
  const auto is_supported = [&](ValueType type) {
    return writer.dialect.HasScalarType(type.scalar);
  };
  std::vector<Callee> callees;
  for (const clc::PureFunction& function : clc::GetPureFunctions()) {
    if (function.name != name || function.c_version > writer.dialect.c_version) continue;
    for (const clc::Overload& overload : clc::GetOverloads(function)) {
      if (is_supported(overload.result) && std::ranges::all_of(overload.arguments, is_supported))
        callees.push_back({&function, &overload});
    }
  }
  if (!callees.empty()) {
    const Callee callee = writer.random.PickElement(callees);
    const ValueType type = callee.overload->result;
    return DeclareVariable(writer, clc::MakeNumberType(type), ValueRange::GetTypeRange(type.scalar),
                           FormatBuiltinCall(writer, callee, {type, {}, 2}));
  }
  // The name of a conversion or reinterpretation determines its result type.
  std::vector<clc::PureCall> calls;
  for (const ValueType type : clc::GetArithmeticTypes()) {
    const auto call = clc::ResolvePureCall(name, {type});
    if (call && call->ok() && (*call)->function->signature.empty() && is_supported(type) &&
        is_supported((*call)->result))
      calls.push_back(**call);
  }
  if (calls.empty()) return std::nullopt;
  const clc::PureCall& call = writer.random.PickElement(calls);
  const bool is_always_defined = call.is_saturating || IsFloat(call.result.scalar) ||
                                 call.function->family == clc::FunctionFamily::kReinterpret;
  const std::string argument = writer.GenerateValue(
      call.parameters[0], is_always_defined
                              ? ValueRange{}
                              : ValueRange{IsSignedInteger(call.result.scalar) ? -127 : 0, 127});
  return DeclareVariable(writer, clc::MakeNumberType(call.result),
                         ValueRange::GetTypeRange(call.result.scalar),
                         absl::StrCat(name, "(", argument, ")"));
}

OptionalText GenerateHelperCall(KernelWriter& writer, const ExpressionConstraints& constraints) {
  if (writer.function_state.needs_uniform_values || !constraints.IsUnbounded() ||
      (!writer.function_state.IsKernel() && !writer.random.DrawOneIn(4))) {
    return std::nullopt;
  }
  std::vector<std::string> declarations;
  std::vector<std::string> arguments;
  FunctionState helper_state{
      .return_type = constraints.type,
      .block_depth = 1,
      .is_convergent = writer.function_state.CanSynchronizeGroup() && writer.random.DrawOneIn(2)};
  for (uint64_t remaining_count = writer.random.DrawBetween(1, 3); remaining_count > 0;
       --remaining_count) {
    HelperParameter parameter = DrawHelperParameter(writer, constraints);
    helper_state.objects.push_back(std::move(parameter.callee_object));
    declarations.push_back(std::move(parameter.declaration));
    arguments.push_back(std::move(parameter.argument));
  }
  const ScopedOverride scoped_frame(writer.function_state, helper_state);
  std::string body;
  for (uint64_t remaining_count = writer.random.DrawBelow(3); remaining_count > 0;
       --remaining_count)
    body += writer.GenerateStatement();
  ++writer.function_state.statement_index;
  absl::StrAppend(&body, "return ", writer.GenerateValue(constraints.type), ";\n");
  const std::string name = writer.AllocateProgramName("f");
  const char* linkage = writer.dialect.c_version < 120
                            ? ""
                            : writer.random.PickElement({"", "static", "static inline"});
  absl::SubstituteAndAppend(&writer.definitions, "$0 $1 $2($3) {\n$4}\n", linkage,
                            clc::FormatValueType(constraints.type), name,
                            absl::StrJoin(declarations, ", "), body);
  return absl::StrCat(name, "(", absl::StrJoin(arguments, ", "), ")");
}

OptionalText GenerateOutputPointerCall(KernelWriter& writer) {
  const auto output_pointer_function = writer.random.DrawEnumerator<clc::DualResultFunction>();
  const bool use_double =
      writer.dialect.HasScalarType(Scalar::kDouble) && writer.random.DrawOneIn(3);
  const ValueType type{use_double ? Scalar::kDouble : Scalar::kFloat, writer.DrawAnyWidth()};
  const clc::Type output_type = clc::MakeNumberType(
      output_pointer_function >= clc::DualResultFunction::kFrexp ? Scalar::kInt : type.scalar,
      type.width);
  std::string arguments = writer.GenerateValue(type);
  if (output_pointer_function == clc::DualResultFunction::kRemquo)
    absl::StrAppend(&arguments, ", ", writer.GenerateValue(type));
  std::string text;
  if (writer.function_state.IsKernel() && writer.random.DrawOneIn(2)) {
    CreateGlobalElement(writer, output_type).range = {};
  } else {
    text = DeclareVariable(writer, output_type, {}, "0");
  }
  const std::string call = absl::Substitute("$0($1, &$2)", GetEnumName(output_pointer_function),
                                            arguments, writer.function_state.objects.back().text);
  return text + DeclareVariable(writer, clc::MakeNumberType(type), {}, call);
}

}  // namespace clobber::kernels
