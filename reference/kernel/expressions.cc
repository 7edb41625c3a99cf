// Operators and conversions.
#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "clc/typing.h"
#include "reference/kernel/sequencing.h"
#include "reference/kernel/simt_interpreter.h"
#include "reference/values/evaluate.h"

namespace clobber::interpreter {

using clc::BinaryOperator;
using clc::Expr;

namespace {

// Returns true if a conversion from `source_type` to `target_type` leaves the Value unchanged.
bool IsIdentityConversion(const clc::Type& source_type, const clc::Type& target_type) {
  return target_type.IsKind(clc::Type::Kind::kNumber) && source_type.value == target_type.value &&
         (source_type.is_address_sized || !target_type.is_address_sized);
}

bool IsZeroLiteral(const Expr& expr) {
  return expr.IsKind(Expr::Kind::kLiteral) && expr.type.IsInteger() &&
         !expr.GetDetail<clc::Literal>().bits;
}

void BroadcastScalar(const Value& scalar, const Value& output) {
  for (int lane_index = 0; lane_index < output.type.width; ++lane_index)
    CopyValue(scalar, SliceLanes(output, lane_index));
}

}  // namespace

Value Interpreter::EvaluateExpression(const Expr& expr, ValueRole role) {
  using enum Expr::Kind;
  switch (expr.kind) {
    case kVariable:
    case kMember:
    case kSwizzle:
    case kIndex:
    case kDereference: {
      const Lvalue lvalue =
          EvaluateLvalue(expr, role == ValueRole::kAddend ? role : ValueRole::kAny);
      batch_.source_extent = expr.extent;
      return LoadLvalue(lvalue);
    }
    case kAddress:
    case kDecay:
      return EvaluateAddress(expr);
    case kAssign:
    case kUpdate:
      return EvaluateAssignment(expr);
    case kComma:
      EvaluateDiscardedExpression(expr.operands[0]);
      return EvaluateExpression(expr.operands[1], role);
    case kConvert:
    case kCast:
      if (IsIdentityConversion(expr.operands[0].type, expr.type))
        return EvaluateExpression(expr.operands[0], role);
      break;
    default:
      break;
  }
  Value output = batch_.AllocateValue(GetValueType(expr.type));
  batch_.CountWork(output.GetElementCount());
  if (batch_.HasFailed()) return output;
  const Arena::Frame frame(batch_.arena);
  ComputeRvalue(expr, role, output);
  if (expr.type.is_address_sized) RecordAddressWidth(output);
  return output;
}

Interpreter::OperandValues Interpreter::EvaluateOperands(const Expr& expr, ValueRole role) {
  OperandValues values;
  SequencingCheck sequencing_check(batch_, expr);
  for (const Expr& operand : expr.operands) {
    values.push_back(EvaluateExpression(operand, role));
    sequencing_check.EndOperand();
  }
  batch_.source_extent = expr.extent;
  return values;
}

void Interpreter::ComputeRvalue(const Expr& expr, ValueRole role, Value& output) {
  using enum Expr::Kind;
  // A product may still be fused if the operations between it and the sum only forward its value.
  const ValueRole forwarded_role = role == ValueRole::kAddend ? role : ValueRole::kAny;
  switch (expr.kind) {
    case kLiteral:
      if (output.bits) return FillInteger(output, expr.GetDetail<clc::Literal>().bits);
      return FillFloat(output, expr.GetDetail<clc::Literal>().real_value);
    case kSizeof:
      return FillInteger(output, clc::GetSize(expr.GetDetail<clc::Type>()));
    case kConvert:
    case kCast: {
      const ValueRole operand_role =
          expr.type.IsKind(clc::Type::Kind::kBool) ? ValueRole::kCondition : forwarded_role;
      return ConvertValue(EvaluateOperands(expr, operand_role)[0], expr.operands[0].type, expr.type,
                          output);
    }
    case kVector: {
      const OperandValues components = EvaluateOperands(expr, forwarded_role);
      if (components.size() == 1 && components[0].type.width == 1)
        return BroadcastScalar(components[0], output);
      int lane_index = 0;
      for (const Value& component : components) {
        CopyValue(component, SliceLanes(output, lane_index, component.type.width));
        lane_index += component.type.width;
      }
      return;
    }
    case kUnary: {
      const auto op = expr.GetDetail<clc::UnaryOperator>();
      const ValueRole operand_role =
          op == clc::UnaryOperator::kNot ? ValueRole::kCondition : forwarded_role;
      const Value operand = EvaluateOperands(expr, operand_role)[0];
      return ApplyOperation(output, [&](EvaluationContext& evaluation) {
        EvaluateUnaryOperator(op, operand, output, evaluation);
      });
    }
    case kBinary:
      return EvaluateBinaryExpression(expr, role, output);
    case kConditional:
      return EvaluateConditionalExpression(expr, forwarded_role, output);
    case kCall:
      return CallFunction(expr, output);
    case kPureCall: {
      // A conversion to the same type is an identity operator, which does not prevent fusion. [C99
      // 6.5]
      const bool is_identity =
          (absl::StartsWith(expr.text, "as_") || absl::StartsWith(expr.text, "convert_")) &&
          expr.operands[0].type.value.scalar == expr.type.value.scalar;
      const OperandValues arguments =
          EvaluateOperands(expr, is_identity ? forwarded_role : ValueRole::kAny);
      return ApplyOperation(output, [&](EvaluationContext& evaluation) {
        EvaluateCall(expr.GetDetail<clc::PureCall>(), arguments, output, evaluation);
      });
    }
    default:
      return CallBuiltin(expr, role, output);
  }
}

void Interpreter::ApplyOperation(const Value& output,
                                 absl::FunctionRef<void(EvaluationContext&)> operation) {
  if (batch_.HasFailed()) return;
  evaluation_.active_mask = batch_.active_mask;
  operation(evaluation_);
  if (!evaluation_.undefined_message) return;
  for (int lane_index = 0; lane_index < output.type.width; ++lane_index) {
    const Definedness* const definedness = SliceLanes(output, lane_index).definedness;
    batch_.RequireCondition([&](size_t i) { return definedness[i] != Definedness::kUndefined; },
                            evaluation_.undefined_message, evaluation_.section);
  }
  batch_.ReportFailure(batch_.FindFirstActiveItem(), evaluation_.undefined_message,
                       evaluation_.section);
}

// Sets `needs_64_bit_addresses_` if `value` exceeds the range of int. Within that range, a size_t
// has the same value on a device with 32-bit addresses.
void Interpreter::RecordAddressWidth(const Value& value) {
  const uint64_t sign_bias = IsSignedInteger(value.type.scalar) ? uint64_t{1} << 31 : 0;
  const uint8_t* const active_mask = batch_.active_mask;
  uint64_t combined_bits = 0;
  for (size_t i = 0; i < value.item_count; ++i)
    combined_bits |= (value.bits[i] + sign_bias) & -uint64_t{active_mask[i]};
  needs_64_bit_addresses_ |= combined_bits >> (sign_bias ? 32 : 31) != 0;
}

const Interpreter::TruthValue* Interpreter::EvaluateCondition(const Expr& expr) {
  return ConvertToTruthValues(EvaluateExpression(expr, ValueRole::kCondition), expr.type);
}

const Interpreter::TruthValue* Interpreter::ConvertToTruthValues(const Value& value,
                                                                 const clc::Type& type) {
  Value integer_value = value;
  const bool is_inverted = IsFloat(type.value.scalar);
  if (is_inverted) {
    integer_value = batch_.AllocateValue({Scalar::kInt});
    ApplyOperation(integer_value, [&](EvaluationContext& evaluation) {
      EvaluateUnaryOperator(clc::UnaryOperator::kNot, value, integer_value, evaluation);
    });
  }
  TruthValue* __restrict const truth_values =
      batch_.arena.AllocateArray<TruthValue>(batch_.item_count);
  for (size_t i = 0; i < integer_value.item_count; ++i) {
    const TruthValue known_truth = (integer_value.bits[i] != 0) != is_inverted ? kTrue : kFalse;
    truth_values[i] = integer_value.definedness[i] == Definedness::kKnown ? known_truth : kUnknown;
  }
  return truth_values;
}

void Interpreter::ConvertValue(const Value& value, const clc::Type& source_type,
                               const clc::Type& target_type, Value& output) {
  if (target_type.IsKind(clc::Type::Kind::kVoid)) return;
  if (target_type.IsPointer()) {
    if (!source_type.IsPointer()) return FillInteger(output, 0);
    const clc::AddressSpace space = target_type.inner_type->qualifiers.space;
    if (space != source_type.inner_type->qualifiers.space ||
        !clc::IsSameType(*source_type.inner_type, *target_type.inner_type)) {
      memory_.objects.RequireSpaceAndAlignment(value, space,
                                               clc::GetAlignment(*target_type.inner_type));
    }
    return CopyValue(value, output);
  }
  if (target_type.IsKind(clc::Type::Kind::kBool)) {
    const TruthValue* const truth_values = ConvertToTruthValues(value, source_type);
    for (size_t i = 0; i < output.item_count; ++i) {
      output.definedness[i] =
          truth_values[i] == kUnknown ? Definedness::kUnspecified : Definedness::kKnown;
      output.bits[i] = truth_values[i] == kTrue;
    }
    return;
  }
  Value converted_lanes = SliceLanes(output, 0, value.type.width);
  if (value.type == converted_lanes.type) {
    CopyValue(value, converted_lanes);
  } else {
    ApplyOperation(converted_lanes, [&](EvaluationContext& evaluation) {
      EvaluateCast(value, clc::Rounding::kDefault, converted_lanes, evaluation);
    });
  }
  if (converted_lanes.type != output.type) BroadcastScalar(converted_lanes, output);
}

Value Interpreter::ConvertValueIfNeeded(const Value& value, const clc::Type& source_type,
                                        const clc::Type& target_type) {
  if (IsIdentityConversion(source_type, target_type)) return value;
  Value output = batch_.AllocateValue(target_type.value);
  ConvertValue(value, source_type, target_type, output);
  return output;
}

void Interpreter::EvaluateBinaryExpression(const Expr& expr, ValueRole role, Value& output) {
  using enum BinaryOperator;
  const auto op = expr.GetDetail<BinaryOperator>();
  if (clc::IsLogicalOperator(op) && !expr.type.IsVector())
    return EvaluateLogicalExpression(expr, output);
  const bool is_zero_test = (op == kEqual || op == kNotEqual) && IsZeroLiteral(expr.operands[1]);
  const OperandValues values = EvaluateOperands(expr, op <= kSubtract ? ValueRole::kAddend
                                                      : is_zero_test  ? ValueRole::kCondition
                                                                      : ValueRole::kAny);
  const clc::Type& left_type = expr.operands[0].type;
  if (expr.type.IsPointer()) {
    const auto element_size = static_cast<int64_t>(clc::GetSize(*expr.type.inner_type));
    const size_t pointer_index = left_type.IsPointer() ? 0 : 1;
    memory_.objects.AdvancePointer(values[pointer_index], values[1 - pointer_index],
                                   op == kAdd ? element_size : -element_size, output);
  } else if (left_type.IsPointer()) {
    memory_.objects.CompareOrSubtractPointers(op, values[0], values[1],
                                              clc::GetSize(*left_type.inner_type), output);
  } else {
    ApplyOperation(output, [&](EvaluationContext& evaluation) {
      EvaluateBinaryOperator(op, values[0], values[1], role == ValueRole::kAddend, output,
                             evaluation);
    });
  }
}

// If the left operand is unspecified, both outcomes are considered. That is a failure if the right
// operand has side effects.
void Interpreter::EvaluateLogicalExpression(const Expr& expr, Value& output) {
  const TruthValue short_circuit_value =
      expr.GetDetail<BinaryOperator>() == BinaryOperator::kLogicalOr ? kTrue : kFalse;
  const TruthValue* const left_truths = EvaluateCondition(expr.operands[0]);
  if (expr.operands[1].has_side_effects) {
    batch_.source_extent = expr.extent;
    batch_.RequireCondition([&](size_t i) { return left_truths[i] != kUnknown; },
                            "left operand of && or || depends on an unspecified value; expected a "
                            "known value, as the right operand has side effects",
                            "C99 3.4.4");
  }
  const Batch::MaskScope right_operand_mask(
      batch_, batch_.MakeMask([&](size_t i) { return left_truths[i] != short_circuit_value; }));
  const TruthValue* const right_truths =
      batch_.HasRunnableItem() ? EvaluateCondition(expr.operands[1]) : left_truths;
  for (size_t i = 0; i < output.item_count; ++i) {
    const TruthValue truth_value =
        left_truths[i] == short_circuit_value ||
                (left_truths[i] == kUnknown && right_truths[i] != short_circuit_value)
            ? left_truths[i]
            : right_truths[i];
    output.definedness[i] =
        truth_value == kUnknown ? Definedness::kUnspecified : Definedness::kKnown;
    output.bits[i] = truth_value == kTrue;
  }
}

void Interpreter::EvaluateConditionalExpression(const Expr& expr, ValueRole role, Value& output) {
  if (expr.operands[0].type.IsVector()) {
    const OperandValues values = EvaluateOperands(expr, role);
    return EvaluateSelect(values[0], values[1], values[2], output);
  }
  if (expr.temporary) CopyValue(CreateVariable(*expr.temporary).value, output);
  const TruthValue* const truth_values = EvaluateCondition(expr.operands[0]);
  if (!expr.type.IsArithmetic() || expr.operands[1].has_side_effects ||
      expr.operands[2].has_side_effects) {
    batch_.source_extent = expr.extent;
    batch_.RequireCondition([&](size_t i) { return truth_values[i] != kUnknown; },
                            "condition of ?: depends on an unspecified value; expected a known "
                            "value, as a branch has side effects or is not arithmetic",
                            "C99 3.4.4");
  }
  for (const TruthValue excluded_truth : {kFalse, kTrue}) {
    const Batch::MaskScope branch_mask(
        batch_, batch_.MakeMask([&](size_t i) { return truth_values[i] != excluded_truth; }));
    if (batch_.HasRunnableItem())
      StoreResult(EvaluateExpression(expr.operands[1 + excluded_truth], role), expr.type, output);
  }
  for (size_t lane_offset = 0; expr.type.IsArithmetic() && lane_offset < output.GetElementCount();
       lane_offset += output.item_count) {
    for (size_t i = 0; i < output.item_count; ++i) {
      if (truth_values[i] == kUnknown)
        output.definedness[lane_offset + i] = Definedness::kUnspecified;
    }
  }
}

Value Interpreter::EvaluateAssignment(const Expr& expr) {
  const clc::Update* const update = std::get_if<clc::Update>(&expr.detail);
  SequencingCheck sequencing_check(batch_, expr);
  Lvalue lvalue = EvaluateLvalue(expr.operands[0]);
  sequencing_check.EndOperand();
  const bool is_additive = update && update->op <= BinaryOperator::kSubtract;
  Value value =
      EvaluateExpression(expr.operands[1], is_additive ? ValueRole::kAddend : ValueRole::kAny);
  sequencing_check.EndOperand();
  batch_.source_extent = expr.extent;
  Value result = value;
  if (update) {
    const Value old_value = LoadLvalue(lvalue);
    if (lvalue.variable && !lvalue.lanes && expr.type.IsKind(clc::Type::Kind::kNumber) &&
        update->operation_type.value == expr.type.value && batch_.IsFullyActive()) {
      // The common case avoids a copy: the result is computed into `spare_value`, which is then
      // swapped with `value`.
      Register& variable_register = registers_[lvalue.variable->index];
      value = ComputeUpdatedValue(expr, old_value, value, variable_register.spare_value);
      std::swap(variable_register.value, variable_register.spare_value);
      lvalue.value = value;
    } else {
      value = ComputeUpdatedValue(expr, old_value, value,
                                  batch_.AllocateValue(GetValueType(update->operation_type)));
    }
    result = value;
    if (update->form == clc::Update::Form::kPostfix) {
      result = batch_.AllocateValue(old_value.type);
      CopyValue(old_value, result);
    }
  }
  StoreLvalue(lvalue, value);
  sequencing_check.EndStore();
  return expr.type.IsAggregate() ? lvalue.value : result;
}

Value Interpreter::ComputeUpdatedValue(const Expr& expr, const Value& old_value,
                                       const Value& operand, Value output) {
  const clc::Update& update = expr.GetDetail<clc::Update>();
  batch_.CountWork(output.GetElementCount());
  if (expr.type.IsPointer()) {
    const auto element_size = static_cast<int64_t>(clc::GetSize(*expr.type.inner_type));
    memory_.objects.AdvancePointer(old_value, operand,
                                   update.op == BinaryOperator::kAdd ? element_size : -element_size,
                                   output);
    return output;
  }
  const Value left_operand = ConvertValueIfNeeded(old_value, expr.type, update.operation_type);
  ApplyOperation(output, [&](EvaluationContext& evaluation) {
    EvaluateBinaryOperator(update.op, left_operand, operand, false, output, evaluation);
  });
  if (update.operation_type.is_address_sized) RecordAddressWidth(output);
  return ConvertValueIfNeeded(output, update.operation_type, expr.type);
}

}  // namespace clobber::interpreter
