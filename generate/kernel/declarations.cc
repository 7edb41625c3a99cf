// Statements that bring an object into scope.
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "generate/kernel/objects.h"
#include "generate/kernel/rules.h"

namespace clobber::kernels {
namespace {

// Some objects have no address, and a pointer cannot refer to one that is declared in the same
// statement.
bool HasAddress(const Object& object) { return object.space != clc::AddressSpace::kUnnamed; }

std::string FormatPointerType(const clc::Type& pointee_type, clc::AddressSpace space) {
  return clc::FormatType(clc::MakePointerType(clc::AddQualifiers(pointee_type, {space})));
}

// Returns the text of an object other than `first_object` that can substitute for `lvalue` as a
// pointee.
OptionalText PickAlternativePointee(KernelWriter& writer, const Object& first_object,
                                    const LvalueText& lvalue, bool use_generic_space) {
  Object* alternative_pointee = writer.PickObject([&](const Object& candidate) {
    const bool is_reachable =
        use_generic_space ? HasAddress(candidate) && candidate.space != clc::AddressSpace::kConstant
                          : candidate.space == lvalue.space;
    return &candidate != &first_object && is_reachable &&
           candidate.is_writable == first_object.is_writable &&
           clc::IsSameType(candidate.type, lvalue.type) &&
           first_object.range.ContainsRange(candidate.range);
  });
  if (!alternative_pointee) return std::nullopt;
  alternative_pointee->needs_output_store |=
      alternative_pointee->is_writable && alternative_pointee->space != clc::AddressSpace::kGlobal;
  return alternative_pointee->text;
}

}  // namespace

OptionalText DeclareNumber(KernelWriter& writer) {
  clc::Type type = clc::MakeNumberType(writer.DrawPreferredType());
  const ValueRange range = DrawVariableRange(writer, type);
  if (writer.random.DrawOneIn(20)) {
    const absl::string_view alias = Name(writer.AllocateProgramName("t")).GetText();
    absl::StrAppend(&writer.definitions, "typedef ", clc::FormatType(type, alias), ";\n");
    type.typedef_name = alias;
  }
  if (!writer.random.DrawOneIn(16))
    return DeclareVariable(writer, type, range, writer.GenerateValue(type.value, range));
  std::string text =
      "volatile " + DeclareVariable(writer, type, range, writer.GenerateValue(type.value, range));
  writer.function_state.objects.back().space = clc::AddressSpace::kUnnamed;
  return text;
}

OptionalText DeclareAggregate(KernelWriter& writer) {
  const clc::Type type = CreateAggregateType(writer);
  const ValueRange range = DrawVariableRange(writer, type);
  const std::string value = GenerateInitializer(writer, type, [&](const clc::Type& leaf_type) {
    const ExpressionConstraints constraints{leaf_type.value, range};
    return writer.random.DrawOneIn(3) ? writer.GenerateExpression(constraints)
                                      : *GenerateLiteral(writer, constraints);
  });
  return DeclareVariable(writer, type, range, value);
}

OptionalText DeclareLargeArray(KernelWriter& writer) {
  if (writer.function_state.loop_kind != FunctionState::LoopKind::kNone ||
      !writer.function_state.IsKernel())
    return std::nullopt;
  const ValueType element_type = writer.DrawPreferredType();
  const size_t element_count =
      writer.random.DrawBoundaryBiased(64, 16384) / GetSize(element_type) + 1;
  writer.geometry.is_expensive |= element_count > 256;
  const std::string name = writer.AllocateLocalName("v");
  const std::string counter = writer.AllocateLocalName("j");
  const clc::Type type = clc::MakeArrayType(clc::MakeNumberType(element_type), element_count);
  const std::string value = writer.ConvertExpression(
      absl::Substitute("($0 * $1u + (uint)i)", counter, writer.random.DrawBelow(9)), {}, {},
      {element_type});
  writer.DeclareObject(
      {.text = name, .type = type, .is_writable = true, .needs_output_store = true});
  return absl::Substitute("$0;\nfor (uint $1 = 0; $1 < $2; ++$1) $3[$1] = $4;\n",
                          clc::FormatType(type, name), counter, element_count, name, value);
}

OptionalText DeclarePointer(KernelWriter& writer) {
  Object* object = writer.PickObject(HasAddress);
  if (!object) return std::nullopt;
  LvalueText lvalue = PickNumberLvalue(writer, *object);
  if (!lvalue.is_addressable) return std::nullopt;
  object->needs_output_store |= object->is_writable && object->space != clc::AddressSpace::kGlobal;
  const bool use_generic_space = writer.dialect.HasFeature(Limit::kGenericAddressSpace) &&
                                 lvalue.space != clc::AddressSpace::kConstant &&
                                 !writer.random.DrawOneIn(3);
  const clc::AddressSpace space = use_generic_space ? clc::AddressSpace::kUnnamed : lvalue.space;
  const std::string type = FormatPointerType(lvalue.type, space);
  std::string address = absl::Substitute("($0)&$1", type, lvalue.text);
  if (const OptionalText alternative_pointee =
          PickAlternativePointee(writer, *object, lvalue, use_generic_space)) {
    address = absl::Substitute("$0 ? $1 : ($2)&$3", writer.GenerateCondition(), address, type,
                               *alternative_pointee);
  }
  const std::string name = writer.AllocateLocalName("q");
  // A character type may alias the bytes of any object. [C99 6.5]
  const ValueType value = lvalue.type.value;
  if (object->range.CoversType(value.scalar) && !IsFloat(value.scalar) &&
      writer.random.DrawOneIn(4)) {
    const clc::Type byte_type = clc::MakeNumberType(Scalar::kUchar);
    writer.DeclareObject({name,
                          clc::MakeArrayType(byte_type, GetSize(value.scalar) * value.width),
                          space,
                          {},
                          object->is_writable,
                          false,
                          true});
    return absl::Substitute("$0 $1 = ($0)($2);\n", FormatPointerType(byte_type, space), name,
                            address);
  }
  writer.DeclareObject(
      {"(*" + name + ")", lvalue.type, space, object->range, object->is_writable, false, true});
  return absl::Substitute("$0 $1 = $2;\n", type, name, address);
}

OptionalText DeclareLocalElement(KernelWriter& writer) {
  if (!writer.function_state.IsKernel()) return std::nullopt;
  const clc::Type type = clc::MakeNumberType(writer.DrawPreferredType());
  const ValueRange range = DrawVariableRange(writer, type);
  const std::string value = writer.GenerateValue(type.value, range);
  const std::string text =
      absl::Substitute("$0[$1]", CreateLocalArray(writer, type), writer.GetLocalIndex());
  writer.DeclareObject({text, type, clc::AddressSpace::kLocal, range, true, false, true});
  return absl::Substitute("$0 = $1;\n", text, value);
}

}  // namespace clobber::kernels
