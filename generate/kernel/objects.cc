#include "generate/kernel/objects.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"

namespace clobber::kernels {
namespace {

// A device may limit kernel arguments to 256 bytes in total.
constexpr size_t kMaxByValueSize = 192;

clc::Type CreateSubobjectType(KernelWriter& writer, PointerPolicy pointer_policy, int depth) {
  if (pointer_policy == PointerPolicy::kToConstant && writer.random.DrawOneIn(3)) {
    const clc::Type pointee_type = depth > 0 && writer.random.DrawOneIn(3)
                                       ? CreateRecordType(writer, pointer_policy, depth - 1)
                                       : clc::MakeNumberType(writer.DrawPreferredType());
    return clc::MakePointerType(clc::AddQualifiers(pointee_type, {clc::AddressSpace::kConstant}));
  }
  if (depth > 0 && writer.random.DrawOneIn(2))
    return CreateAggregateType(writer, pointer_policy, depth);
  return clc::MakeNumberType(writer.random.DrawOneIn(2) ? writer.DrawPreferredType()
                                                        : ValueType{writer.DrawAnyScalar()});
}

// Every member has the size of the union, so a store leaves no bytes unspecified.
clc::Type CreateUnionMemberType(KernelWriter& writer, size_t size) {
  const Scalar scalar = writer.DrawAnyScalar();
  const size_t element_count = size / GetSize(scalar);
  if (element_count == 1 || writer.random.DrawOneIn(2))
    return clc::MakeNumberType(scalar, element_count);
  return clc::MakeArrayType(clc::MakeNumberType(scalar), element_count);
}

std::string FormatLayoutAttributes(clc::LayoutAttributes attributes) {
  if (attributes.is_packed) return " __attribute__((packed))";
  return attributes.explicit_alignment
             ? absl::Substitute(" __attribute__((aligned($0)))", attributes.explicit_alignment)
             : "";
}

clc::LayoutAttributes DrawAttributes(Random& random, int inverse_probability) {
  if (!random.DrawOneIn(inverse_probability)) return {};
  if (random.DrawOneIn(2)) return {.is_packed = true};
  return {.explicit_alignment = size_t{8} << random.DrawBelow(4)};
}

bool ContainsUnion(const clc::Type& type) {
  bool has_union = false;
  clc::ForEachLeaf(type, 0, [&](const clc::Type& leaf_type, size_t) {
    has_union |= leaf_type.record != nullptr;
  });
  return has_union;
}

std::string GenerateArrayIndex(KernelWriter& writer, size_t element_count) {
  if (writer.random.DrawOneIn(3)) return absl::StrCat(writer.random.DrawBelow(element_count));
  if (writer.function_state.IsKernel() && !writer.function_state.needs_uniform_values &&
      writer.random.DrawOneIn(3)) {
    return absl::StrCat(writer.random.DrawOneIn(3) ? writer.GetLocalIndex() : "i", " % ",
                        element_count);
  }
  return writer.GenerateSmallInteger({0, element_count - 1});
}

}  // namespace

LvalueText PickNumberLvalue(KernelWriter& writer, const Object& object) {
  LvalueText lvalue{object.text, object.type, object.space};
  while (!lvalue.type.IsKind(clc::Type::Kind::kNumber)) {
    const clc::Type parent_type = lvalue.type;
    if (parent_type.record) {
      const clc::Member& member = writer.random.PickElement(parent_type.record->members);
      absl::StrAppend(&lvalue.text, ".", member.name);
      lvalue.is_addressable &=
          !parent_type.record->attributes.is_packed && !member.attributes.is_packed;
      lvalue.type = member.type;
      continue;
    }
    lvalue.type = clc::RemoveQualifiers(*parent_type.inner_type);
    if (parent_type.IsPointer()) {
      lvalue = {absl::StrCat("(*", lvalue.text, ")"), lvalue.type,
                parent_type.inner_type->qualifiers.space};
    } else {
      absl::StrAppend(&lvalue.text, "[", GenerateArrayIndex(writer, parent_type.element_count),
                      "]");
    }
  }
  lvalue.type = clc::MakeNumberType(lvalue.type.value);
  return lvalue;
}

LvalueText PickAssignmentTarget(KernelWriter& writer, const Object& object) {
  LvalueText lvalue = PickNumberLvalue(writer, object);
  int& width = lvalue.type.value.width;
  if (width == 1 || !writer.random.DrawOneIn(3)) return lvalue;
  const int lane_count = std::min(width, writer.random.PickElement({1, 1, 2, 3, 4, 8}));
  lvalue.text += writer.GenerateSwizzle(width, lane_count, true);
  width = lane_count;
  lvalue.is_addressable = false;
  return lvalue;
}

std::string GenerateReadExpression(KernelWriter& writer, const Object& object,
                                   const ExpressionConstraints& constraints) {
  const LvalueText lvalue = PickNumberLvalue(writer, object);
  return writer.ConvertExpression(lvalue.text, lvalue.type.value, object.range, constraints);
}

clc::Type CreateAggregateType(KernelWriter& writer, PointerPolicy pointer_policy, int depth) {
  if (writer.random.DrawOneIn(2)) return CreateRecordType(writer, pointer_policy, depth);
  const clc::Type element_type = CreateSubobjectType(writer, pointer_policy, depth - 1);
  return clc::MakeArrayType(element_type,
                            writer.random.DrawBetween(2, clc::GetSize(element_type) > 8 ? 4 : 8));
}

clc::Type CreateRecordType(KernelWriter& writer, PointerPolicy pointer_policy, int depth) {
  clc::Record record{.is_union = writer.random.DrawOneIn(7),
                     .attributes = DrawAttributes(writer.random, 6)};
  const size_t union_size = writer.random.PickElement({8, 16});
  if (record.is_union) record.attributes = {};
  std::string members;
  for (uint64_t member_index = 0, member_count = writer.random.DrawBetween(1 + record.is_union, 3);
       member_index < member_count; ++member_index) {
    clc::Member member{.name = Name::MakeNumberedName('m', member_index).GetText()};
    member.type = record.is_union ? CreateUnionMemberType(writer, union_size)
                                  : CreateSubobjectType(writer, pointer_policy, depth - 1);
    if (!record.is_union) member.attributes = DrawAttributes(writer.random, 16);
    absl::StrAppend(&members, clc::FormatType(member.type, member.name),
                    FormatLayoutAttributes(member.attributes), ";\n");
    record.members.push_back(std::move(member));
  }
  const absl::string_view name = Name(writer.AllocateProgramName("s")).GetText();
  const bool has_tag = writer.random.DrawOneIn(3);
  if (has_tag) record.tag = name;
  absl::SubstituteAndAppend(&writer.definitions,
                            has_tag ? "$0 $1 {\n$2}$3;\n" : "typedef $0 {\n$2}$3 $1;\n",
                            record.is_union ? "union" : "struct", name, members,
                            FormatLayoutAttributes(record.attributes));
  clc::ComputeRecordLayout(record);
  return {.kind = clc::Type::Kind::kRecord,
          .record = &writer.records.emplace_back(std::move(record)),
          .typedef_name = has_tag ? "" : name};
}

ValueRange DrawVariableRange(KernelWriter& writer, const clc::Type& type) {
  if (type.IsAggregate())
    return ContainsUnion(type) || writer.random.DrawOneIn(2) ? ValueRange{} : ValueRange{-100, 100};
  const ValueRange full_range = ValueRange::GetTypeRange(type.value.scalar);
  if (!IsSignedInteger(type.value.scalar))
    return writer.random.DrawOneIn(8) ? ValueRange{0, 100} : full_range;
  return writer.random.PickElement<ValueRange>({full_range,
                                                {full_range.low + 1, full_range.high - 1},
                                                {full_range.low / 4, full_range.high / 4},
                                                {-100, 100}});
}

std::string GenerateInitializer(KernelWriter& writer, const clc::Type& type,
                                absl::FunctionRef<std::string(const clc::Type&)> generate_leaf) {
  if (!type.IsAggregate()) return generate_leaf(type);
  size_t element_count = !type.record            ? type.element_count
                         : type.record->is_union ? 1
                                                 : type.record->members.size();
  // Elements omitted from an initializer list are zero.
  if (!clc::ContainsPointers(type) && writer.random.DrawOneIn(6))
    element_count = writer.random.DrawBelow(element_count);
  std::vector<std::string> parts;
  parts.reserve(element_count);
  for (size_t element_index = 0; element_index < element_count; ++element_index) {
    parts.push_back(GenerateInitializer(
        writer, type.record ? type.record->members[element_index].type : *type.inner_type,
        generate_leaf));
  }
  return absl::StrCat("{", parts.empty() ? "0" : absl::StrJoin(parts, ", "), "}");
}

Object& CreateGlobalElement(KernelWriter& writer, const clc::Type& type) {
  const InputSpec input{type.record ? Scalar::kUlong : type.value.scalar,
                        type.record ? ValueRange{} : DrawVariableRange(writer, type)};
  const std::string name =
      writer.AddPointerParameter(type, {clc::AddressSpace::kGlobal}, "p", input);
  return writer.DeclareOutermostObject(
      {name + "[i]", type, clc::AddressSpace::kGlobal, input.range, true});
}

Object& CreateRecordArgument(KernelWriter& writer) {
  const clc::Type type = CreateRecordType(writer);
  if (clc::GetSize(type) > kMaxByValueSize || writer.random.DrawOneIn(3))
    return CreateGlobalElement(writer, type);
  const std::string name = writer.AddParameter(clc::FormatType(type), "s", {Scalar::kUlong});
  return writer.DeclareOutermostObject({.text = name, .type = type, .is_writable = true});
}

std::string CreateLocalArray(KernelWriter& writer, const clc::Type& element_type) {
  writer.geometry.needs_local_size = true;
  const clc::Type local_type = clc::AddQualifiers(element_type, {clc::AddressSpace::kLocal});
  if (writer.random.DrawOneIn(3)) {
    return writer.AddParameter(
        clc::FormatType(clc::MakePointerType(local_type)), "tile",
        {.elements_per_work_item = 0, .extra_element_count = kMaxWorkGroupSize});
  }
  std::string name = writer.AllocateLocalName("tile");
  absl::StrAppend(&writer.prologue,
                  clc::FormatType(clc::MakeArrayType(local_type, kMaxWorkGroupSize), name), ";\n");
  return name;
}

std::string DeclareVariable(KernelWriter& writer, const clc::Type& type, ValueRange range,
                            absl::string_view value) {
  const std::string name = writer.AllocateLocalName("v");
  writer.DeclareObject({.text = name,
                        .type = type,
                        .range = range,
                        .is_writable = true,
                        .needs_output_store = true});
  return absl::Substitute("$0 = $1;\n", clc::FormatType(type, name), value);
}

}  // namespace clobber::kernels
