// Expressions without operands: literals, which the optimizer folds; input data, which it cannot
// fold; and work-item IDs.
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "clc/builtins.h"
#include "generate/kernel/objects.h"
#include "generate/kernel/rules.h"

namespace clobber::kernels {
namespace {

using clc::WorkItemQuery;

// Declares `text` as an object and returns it. Most inputs of a kernel have one of a few ranges, so
// later expressions can reuse them.
std::string RegisterInput(KernelWriter& writer, std::string text,
                          const ExpressionConstraints& constraints, bool is_uniform) {
  writer.DeclareOutermostObject({.text = text,
                                 .type = clc::MakeNumberType(constraints.type),
                                 .space = clc::AddressSpace::kUnnamed,
                                 .range = constraints.range,
                                 .is_uniform = is_uniform});
  return text;
}

WorkItemQuery DrawQuery(KernelWriter& writer) {
  using enum WorkItemQuery;
  if (writer.function_state.needs_uniform_values) {
    return writer.random.PickElement(
        {kGroupId, kGroupId, kGlobalSize, kLocalSize, kNumGroups, kGlobalOffset});
  }
  if (writer.random.DrawOneIn(4)) return writer.random.DrawEnumerator<WorkItemQuery>();
  return writer.random.PickElement({kGlobalId, kGlobalId, kLocalId, kLocalId, kGroupId});
}

ValueRange GetQueryRange(WorkItemQuery query, OffsetKind offset_kind) {
  if (query == WorkItemQuery::kWorkDim) return {1, 3};
  if (query == WorkItemQuery::kLocalId) return {0, kMaxWorkGroupSize - 1};
  const bool is_offset_dependent =
      query == WorkItemQuery::kGlobalId || query == WorkItemQuery::kGlobalOffset;
  if (!is_offset_dependent || offset_kind == OffsetKind::kNone) return {0, kMaxWorkItems};
  return offset_kind == OffsetKind::kSmall ? ValueRange{0, kMaxSmallOffset + kMaxWorkItems}
                                           : ValueRange::GetTypeRange(Scalar::kUlong);
}

std::string DrawDimension(KernelWriter& writer) {
  if (writer.random.DrawOneIn(16)) return writer.GenerateSmallInteger({0, 4}, 0);
  return absl::StrCat(
      writer.random.DrawBelow(writer.random.DrawOneIn(12) ? 5 : writer.geometry.dimension_count));
}

}  // namespace

OptionalText GenerateLiteral(KernelWriter& writer, const ExpressionConstraints& constraints) {
  const Scalar scalar = constraints.type.scalar;
  std::vector<std::string> lanes(writer.random.DrawOneIn(3) ? 1 : constraints.type.width);
  for (std::string& lane : lanes)
    lane = FormatNumberLiteral(scalar, DrawNumber(scalar, constraints.range, writer.random));
  if (constraints.type.width == 1) return lanes[0];
  return absl::Substitute("(($0)($1))", clc::FormatValueType(constraints.type),
                          absl::StrJoin(lanes, ", "));
}

OptionalText GenerateLoad(KernelWriter& writer, const ExpressionConstraints& constraints) {
  if (!writer.function_state.IsKernel()) return std::nullopt;
  InputSpec input{constraints.type.scalar, constraints.range};
  std::string index = "i";
  if (writer.function_state.needs_uniform_values) {
    writer.geometry.needs_local_size = true;
    index = writer.random.PickElement({"0", "get_group_id(0)"});
  } else if (writer.random.DrawOneIn(6)) {
    // Strided and gather loads take different vectorizer paths than consecutive loads.
    input.elements_per_work_item = writer.random.DrawBetween(1, 3);
    input.extra_element_count = kMaxWorkItems + 1;
    index = writer.random.DrawOneIn(2)
                ? absl::Substitute("$0 * i + $1", input.elements_per_work_item,
                                   writer.random.DrawBelow(4))
                : writer.GenerateSmallInteger({0, kMaxWorkItems});
  }
  const std::string name = writer.AddPointerParameter(
      clc::MakeNumberType(constraints.type),
      {clc::AddressSpace::kGlobal, !writer.random.DrawOneIn(4)}, "in", input);
  std::string text = absl::Substitute("$0[$1]", name, index);
  return index == "i" ? RegisterInput(writer, std::move(text), constraints, false) : text;
}

OptionalText GenerateValueArgument(KernelWriter& writer, const ExpressionConstraints& constraints) {
  if (!writer.function_state.IsKernel()) return std::nullopt;
  return RegisterInput(writer,
                       writer.AddParameter(clc::FormatValueType(constraints.type), "a",
                                           {constraints.type.scalar, constraints.range}),
                       constraints, true);
}

OptionalText GenerateWorkItemQuery(KernelWriter& writer, const ExpressionConstraints& constraints) {
  using enum WorkItemQuery;
  const WorkItemQuery query = DrawQuery(writer);
  const std::string name = absl::StrCat("get_", GetEnumName(query));
  const ValueRange range = GetQueryRange(query, writer.geometry.offset_kind);
  if (clc::FindBuiltin(name)->c_version > writer.dialect.c_version) return std::nullopt;
  // Real kernels reduce an ID to a range with a remainder or a mask.
  const bool needs_reduction = !constraints.AcceptsRange(range);
  if (needs_reduction && !(constraints.range.ContainsRange({0, 1}) && writer.random.DrawOneIn(2)))
    return std::nullopt;

  const bool use_index_variable =
      writer.function_state.IsKernel() && query <= kLocalId && writer.random.DrawOneIn(2);
  std::string text =
      !use_index_variable
          ? absl::StrCat(name, "(", query >= kGlobalLinearId ? "" : DrawDimension(writer), ")")
      : query == kGlobalId ? "i"
                           : writer.GetLocalIndex();
  writer.geometry.needs_local_size |=
      query != kGlobalId && query != kGlobalSize && query != kGlobalOffset;
  const Scalar expected_scalar = constraints.type.scalar;
  const bool is_representable = !needs_reduction && !IsFloat(expected_scalar) &&
                                ValueRange::GetTypeRange(expected_scalar).ContainsRange(range);
  const Scalar type = is_representable ? expected_scalar : Scalar::kUint;
  const bool has_expected_type = use_index_variable && type != Scalar::kUlong &&
                                 type == (query == kGlobalId ? writer.index_type : Scalar::kUint);
  if (!has_expected_type) text = absl::Substitute("(($0)$1)", GetEnumName(type), text);
  if (!needs_reduction)
    return writer.ConvertExpression(std::move(text), {type}, range, constraints);
  const uint64_t modulus =
      writer.random.DrawBoundaryBiased(2, std::min<WideInteger>(constraints.range.high + 1, 64));
  return writer.ConvertExpression(absl::Substitute("($0 % $1u)", text, modulus), {},
                                  {0, modulus - 1}, constraints);
}

OptionalText GenerateObjectRead(KernelWriter& writer, const ExpressionConstraints& constraints) {
  const bool needs_same_type = writer.random.DrawOneIn(2);
  const Object* object = writer.PickObject([&](const Object& candidate) {
    // Reading an aggregate generates an index expression, so exclude aggregates that this statement
    // already uses to bound the recursion.
    return constraints.AcceptsRange(candidate.range) &&
           (!needs_same_type || candidate.type.value == constraints.type) &&
           (!candidate.type.IsAggregate() ||
            candidate.last_use_statement != writer.function_state.statement_index);
  });
  return object ? OptionalText(GenerateReadExpression(writer, *object, constraints)) : std::nullopt;
}

OptionalText GenerateRecordArgumentRead(KernelWriter& writer,
                                        const ExpressionConstraints& constraints) {
  if (!writer.function_state.IsKernel() || writer.function_state.needs_uniform_values ||
      !constraints.IsUnbounded())
    return std::nullopt;
  return GenerateReadExpression(writer, CreateRecordArgument(writer), constraints);
}

}  // namespace clobber::kernels
