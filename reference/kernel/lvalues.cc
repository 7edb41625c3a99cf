// Variables and other lvalues.
#include <algorithm>
#include <memory>

#include "reference/kernel/sequencing.h"
#include "reference/kernel/simt_interpreter.h"

namespace clobber::interpreter {

using clc::Expr;

Interpreter::Lvalue Interpreter::CreateVariable(const clc::Variable& variable) {
  if (!variable.is_in_memory) {
    const Value value = batch_.AllocateValue(GetValueType(variable.type));
    std::fill_n(value.definedness, value.GetElementCount(), Definedness::kUndefined);
    registers_[variable.index] = {value, batch_.AllocateValue(value.type)};
    return GetVariableLvalue(variable);
  }
  batch_.CountWork(batch_.item_count * (clc::GetSize(variable.type) / 64));
  live_objects_.push_back(&bindings_.CreatePrivateObject(variable, private_stack_top_));
  private_stack_top_ += live_objects_.back()->size * batch_.item_count;
  return GetVariableLvalue(variable);
}

void Interpreter::FinishInitialization(const clc::Variable& variable) {
  if (!variable.is_in_memory) {
    registers_[variable.index].is_fully_initialized = true;
  } else if (variable.type.qualifiers.is_const) {
    memory_.objects.GetVariableObject(variable).access = Access::kReadOnly;
  }
}

void Interpreter::DefineVariable(const clc::Variable& variable, const Value& value) {
  StoreLvalue(CreateVariable(variable), value);
  FinishInitialization(variable);
}

void Interpreter::InitializeObject(const Lvalue& lvalue, const Expr& initializer) {
  const LifetimeScope scope(*this);
  if (initializer.IsKind(Expr::Kind::kInitializerList)) {
    memory_.FillAggregate(lvalue.value, *lvalue.type, nullptr);
    return InitializeSubobjects(lvalue, initializer);
  }
  StoreLvalue(lvalue, EvaluateExpression(initializer));
}

void Interpreter::InitializeSubobjects(const Lvalue& lvalue, const Expr& initializer_list) {
  const clc::Type& type = *lvalue.type;
  const size_t size = clc::GetSize(type);
  SequencingCheck sequencing_check(batch_, initializer_list);
  for (size_t i = 0; i < initializer_list.operands.size(); ++i) {
    const LifetimeScope scope(*this);
    const clc::Member* member = type.record ? &type.record->members[i] : nullptr;
    const Lvalue subobject{.is_in_memory = true,
                           .value = batch_.AllocateValue(kPointerValueType),
                           .type = member ? &member->type : type.inner_type.get(),
                           .is_in_union = lvalue.is_in_union || (member && type.record->is_union)};
    const size_t subobject_size = clc::GetSize(*subobject.type);
    memory_.objects.NarrowPointer(lvalue.value, size,
                                  {member ? member->offset : i * subobject_size, subobject_size},
                                  subobject.value);
    const Expr& initializer = initializer_list.operands[i];
    if (initializer.IsKind(Expr::Kind::kInitializerList)) {
      InitializeSubobjects(subobject, initializer);
    } else {
      StoreLvalue(subobject, EvaluateExpression(initializer));
    }
    sequencing_check.EndOperand();
  }
}

Interpreter::Lvalue Interpreter::GetVariableLvalue(const clc::Variable& variable) {
  if (!variable.is_in_memory) {
    return {
        .value = registers_[variable.index].value, .type = &variable.type, .variable = &variable};
  }
  const Lvalue lvalue{true, batch_.AllocateValue(kPointerValueType), &variable.type};
  memory_.objects.MakePointer(memory_.objects.GetVariableObject(variable), lvalue.value);
  return lvalue;
}

Interpreter::Lvalue Interpreter::GetMemberLvalue(const Lvalue& parent, const clc::Member& member) {
  const clc::Record& record = *parent.type->record;
  const Lvalue subobject{
      .is_in_memory = true,
      .value = batch_.AllocateValue(kPointerValueType),
      .type = &member.type,
      .enclosing_record = std::construct_at(
          batch_.arena.AllocateArray<EnclosingRecord>(1),
          EnclosingRecord{&record, &member, parent.value, parent.enclosing_record}),
      .is_in_union = parent.is_in_union || record.is_union};
  memory_.objects.NarrowPointer(parent.value, record.size,
                                {member.offset, clc::GetSize(member.type)}, subobject.value);
  return subobject;
}

Interpreter::Lvalue Interpreter::EvaluateLvalue(const Expr& expr, ValueRole role) {
  switch (expr.kind) {
    case Expr::Kind::kVariable: {
      const clc::Variable& variable = expr.GetVariable();
      if (!variable.type.IsKind(clc::Type::Kind::kSampler) || !variable.initializer) {
        return GetVariableLvalue(variable);
      }
      return {.value = EvaluateExpression(*variable.initializer), .type = &expr.type};
    }
    case Expr::Kind::kMember: {
      const Lvalue parent = EvaluateLvalue(expr.operands[0]);
      batch_.source_extent = expr.extent;
      return GetMemberLvalue(parent, expr.GetMember());
    }
    case Expr::Kind::kSwizzle: {
      Lvalue lvalue = EvaluateLvalue(expr.operands[0], role);
      clc::SwizzleLanes lanes = expr.GetDetail<clc::SwizzleLanes>();
      for (int i = 0; lvalue.lanes && i < lanes.lane_count; ++i) {
        lanes.indices[i] = lvalue.lanes->indices[lanes.indices[i]];
      }
      lvalue.lanes = lanes;
      return lvalue;
    }
    case Expr::Kind::kIndex: {
      const Expr& base_expr = expr.operands[0];
      SequencingCheck sequencing_check(batch_, expr);
      Lvalue lvalue = base_expr.type.IsPointer() ? Lvalue{true, EvaluateExpression(base_expr)}
                                                 : EvaluateLvalue(base_expr);
      sequencing_check.EndOperand();
      const Value index = EvaluateExpression(expr.operands[1]);
      sequencing_check.EndOperand();
      batch_.source_extent = expr.extent;
      const Value element_pointer = batch_.AllocateValue(kPointerValueType);
      if (!base_expr.type.IsPointer()) {
        const size_t size = clc::GetSize(base_expr.type);
        memory_.objects.NarrowPointer(lvalue.value, size, {0, size}, element_pointer);
        lvalue.value = element_pointer;
      }
      memory_.objects.AdvancePointer(lvalue.value, index, clc::GetSize(expr.type), element_pointer);
      lvalue.value = element_pointer;
      lvalue.type = &expr.type;
      return lvalue;
    }
    case Expr::Kind::kDereference:
      return {true, EvaluateExpression(expr.operands[0]), &expr.type};
    default:
      return {expr.type.IsAggregate(), EvaluateExpression(expr, role), &expr.type};
  }
}

Value Interpreter::EvaluateAddress(const Expr& expr) {
  const Lvalue lvalue = EvaluateLvalue(expr.operands[0]);
  batch_.source_extent = expr.extent;
  // A member of a packed struct may be misaligned.
  if (lvalue.enclosing_record) {
    memory_.objects.RequireSpaceAndAlignment(lvalue.value, clc::AddressSpace::kUnnamed,
                                             clc::GetAlignment(*lvalue.type));
  }
  if (expr.IsKind(Expr::Kind::kAddress)) return lvalue.value;
  const Value first_element_pointer = batch_.AllocateValue(kPointerValueType);
  const size_t size = clc::GetSize(*lvalue.type);
  memory_.objects.NarrowPointer(lvalue.value, size, {0, size}, first_element_pointer);
  return first_element_pointer;
}

namespace {

AccessDescriptor MakeAccessDescriptor(const clc::Type& type, bool is_in_union,
                                      const std::optional<clc::SwizzleLanes>& lanes) {
  return {type.value, clc::GetSize(type), type.IsPointer(), is_in_union, lanes ? &*lanes : nullptr};
}

}  // namespace

Value Interpreter::LoadLvalue(const Lvalue& lvalue) {
  const clc::Type& type = *lvalue.type;
  if (type.IsAggregate()) {
    // The aggregate is copied later, but the sequencing check counts the read here.
    if (batch_.footprint) {
      memory_.AccessMemory(lvalue.value, clc::GetSize(type), AccessKind::kRead,
                           [](Storage&, const uint64_t*) {});
    }
    return lvalue.value;
  }
  const ValueType result_type =
      lvalue.lanes ? ValueType{type.value.scalar, lvalue.lanes->lane_count} : GetValueType(type);
  if (lvalue.is_in_memory) {
    const Value value = batch_.AllocateValue(result_type);
    batch_.CountWork(value.GetElementCount());
    memory_.LoadValue(lvalue.value, MakeAccessDescriptor(type, lvalue.is_in_union, lvalue.lanes),
                      value);
    if (type.IsKind(clc::Type::Kind::kBool) && lvalue.is_in_union &&
        batch_.RequireKnownValue(value)) {
      batch_.RequireCondition([&](size_t i) { return value.bits[i] <= 1; },
                              "bool member of a union has a value above 1; expected 0 or 1",
                              "C99 6.2.6.1");
    }
    return value;
  }
  Value value = lvalue.value;
  if (lvalue.lanes) {
    value = batch_.AllocateValue(result_type);
    for (int i = 0; i < result_type.width; ++i) {
      CopyValue(SliceLanes(lvalue.value, lvalue.lanes->indices[i]), SliceLanes(value, i));
    }
  }
  if (!lvalue.variable) return value;
  if (batch_.footprint)
    batch_.footprint->AddEntry({lvalue.variable, lvalue.variable->owner, false});
  for (int lane_index = 0;
       !registers_[lvalue.variable->index].is_fully_initialized && lane_index < result_type.width;
       ++lane_index) {
    const Definedness* const definedness = SliceLanes(value, lane_index).definedness;
    batch_.RequireCondition([&](size_t i) { return definedness[i] != Definedness::kUndefined; },
                            "read of an uninitialized variable", "C99 6.7.8");
  }
  return value;
}

void Interpreter::StoreLvalue(const Lvalue& lvalue, const Value& value) {
  batch_.CountWork(value.GetElementCount());
  if (lvalue.is_in_memory) {
    if (lvalue.type->IsAggregate()) {
      memory_.CopyAggregate(lvalue.value, value, *lvalue.type);
    } else {
      memory_.StoreValue(lvalue.value,
                         MakeAccessDescriptor(*lvalue.type, lvalue.is_in_union, lvalue.lanes),
                         value);
    }
    return MarkSurroundingBytesUnspecified(lvalue);
  }
  if (batch_.footprint) batch_.footprint->AddEntry({lvalue.variable, lvalue.variable->owner, true});
  if (!lvalue.lanes) return batch_.CopyActiveLanes(value, lvalue.value);
  // Copies `value` because it may alias the destination, as in v.yx = v.
  const Value value_copy = batch_.AllocateValue(value.type);
  CopyValue(value, value_copy);
  for (int i = 0; i < lvalue.lanes->lane_count; ++i) {
    batch_.CopyActiveLanes(SliceLanes(value_copy, i),
                           SliceLanes(lvalue.value, lvalue.lanes->indices[i]));
  }
}

// A store to a member makes the padding of the enclosing struct, or the remaining bytes of the
// enclosing union, unspecified. [C99 6.2.6.1]
void Interpreter::MarkSurroundingBytesUnspecified(const Lvalue& lvalue) {
  for (const EnclosingRecord* enclosing_record = lvalue.enclosing_record; enclosing_record;
       enclosing_record = enclosing_record->outer_record) {
    const clc::Record& record = *enclosing_record->record;
    const size_t size = clc::GetSize(enclosing_record->member->type);
    const clc::ByteRange union_tail{size, record.size - size};
    const absl::Span<const clc::ByteRange> invalidated_ranges =
        record.is_union ? absl::MakeConstSpan(&union_tail, union_tail.size ? 1 : 0)
                        : record.padding;
    if (invalidated_ranges.empty()) continue;
    const PointerLanes pointer_lanes(enclosing_record->pointer);
    batch_.VisitActiveItems([&](size_t i) {
      const AllocatedObject* object = memory_.objects.ResolveTag(pointer_lanes.GetTag(i), i);
      if (object)
        object->storage->MarkRangesUnspecified(pointer_lanes.GetOffset(i), invalidated_ranges);
    });
  }
}

void Interpreter::StoreResult(const Value& value, const clc::Type& type, const Value& output) {
  if (type.IsAggregate()) return memory_.CopyAggregate(output, value, type);
  batch_.CopyActiveLanes(value, output);
}

}  // namespace clobber::interpreter
