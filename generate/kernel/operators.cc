// Operators without side effects.
#include <utility>

#include "absl/strings/substitute.h"
#include "generate/kernel/operands.h"
#include "generate/kernel/rules.h"
#include "generate/kernel/writer.h"

namespace clobber::kernels {
namespace {

bool IsPromotedToInt(ValueType type) { return type.width == 1 && GetSize(type.scalar) < 4; }

// Operators promote a narrow scalar to int; CastToNarrowType() casts the result back.
ExpressionConstraints PromoteConstraints(const ExpressionConstraints& constraints) {
  if (!IsPromotedToInt(constraints.type)) return constraints;
  const bool is_wrapping = constraints.IsUnbounded() && !IsSignedInteger(constraints.type.scalar);
  return {{Scalar::kInt},
          is_wrapping ? ValueRange::GetTypeRange(Scalar::kInt) : constraints.range,
          constraints.depth};
}

std::string CastToNarrowType(const ExpressionConstraints& constraints, const std::string& text) {
  return IsPromotedToInt(constraints.type)
             ? absl::Substitute("(($0)$1)", GetEnumName(constraints.type.scalar), text)
             : text;
}

// Returns an operand that may be converted implicitly to `constraints.type`, which the other
// operand has.
std::string GenerateConvertedOperand(KernelWriter& writer, ExpressionConstraints constraints) {
  const Scalar target_scalar = constraints.type.scalar;
  if (constraints.type.width > 1) {
    if (writer.random.DrawOneIn(4)) constraints.type.width = 1;
    return writer.GenerateExpression(constraints);
  }
  const Scalar source_scalar = writer.DrawPreferredScalar();
  const bool has_lower_rank = IsFloat(source_scalar) == IsFloat(target_scalar)
                                  ? GetSize(source_scalar) < GetSize(target_scalar)
                                  : IsFloat(target_scalar);
  const bool is_sign_converted = GetSize(source_scalar) == GetSize(target_scalar) &&
                                 IsSignedInteger(source_scalar) && !IsFloat(target_scalar);
  if ((has_lower_rank || is_sign_converted) &&
      !(constraints.range & ValueRange::GetTypeRange(source_scalar)).empty()) {
    constraints.type.scalar = source_scalar;
    if (!IsSignedInteger(target_scalar) && !IsFloat(target_scalar) &&
        !constraints.range.CoversType(target_scalar)) {
      constraints.range.low = std::max<WideInteger>(constraints.range.low, 0);
    }
  }
  return writer.GenerateExpression(constraints);
}

// Returns the operand that determines the result type. Narrow operands are promoted to int, so an
// int result needs no int operand.
std::string GenerateDominantOperand(KernelWriter& writer,
                                    const ExpressionConstraints& constraints) {
  return constraints.type == ValueType{Scalar::kInt} ? GenerateConvertedOperand(writer, constraints)
                                                     : writer.GenerateExpression(constraints);
}

std::string GenerateInfixExpression(KernelWriter& writer,
                                    const ExpressionConstraints& left_constraints,
                                    clc::BinaryOperator selected_operator,
                                    const ExpressionConstraints& right_constraints) {
  const bool is_left_dominant = writer.random.DrawOneIn(2);
  const std::string left_operand = is_left_dominant
                                       ? GenerateDominantOperand(writer, left_constraints)
                                       : GenerateConvertedOperand(writer, left_constraints);
  return absl::Substitute("($0 $1 $2)", left_operand, GetEnumName(selected_operator),
                          is_left_dominant ? GenerateConvertedOperand(writer, right_constraints)
                                           : GenerateDominantOperand(writer, right_constraints));
}

ValueRange GetBooleanRange(ValueType type) {
  return type.width == 1 ? ValueRange{0, 1} : ValueRange{-1, 0};
}

// `generate_operation` receives the operand type.
OptionalText GenerateBooleanExpression(
    KernelWriter& writer, const ExpressionConstraints& constraints,
    absl::FunctionRef<std::string(ValueType)> generate_operation) {
  if (!constraints.AcceptsRange(GetBooleanRange(constraints.type))) return std::nullopt;
  const ValueType operand_type{writer.DrawPreferredScalar(), constraints.type.width};
  return writer.ConvertExpression(generate_operation(operand_type),
                                  clc::GetComparisonResultType(operand_type),
                                  GetBooleanRange(constraints.type), constraints);
}

// Compilers reject float operands of !, && and || before OpenCL C 1.2.
bool IsLogicalOperandType(const KernelWriter& writer, ValueType type) {
  return !IsFloat(type.scalar) || writer.dialect.c_version >= 120;
}

std::string GenerateComparisonOfType(KernelWriter& writer, const ExpressionConstraints& constraints,
                                     ValueType type) {
  using enum clc::BinaryOperator;
  // Operands from the same narrow range make both results of the comparison likely.
  const ValueRange range = writer.random.PickElement<ValueRange>(
      {{}, {}, {-4, 4}, {0, kMaxWorkItems}, {-kMaxWorkItems, 4 * kMaxWorkItems}});
  const ExpressionConstraints operand_constraints = constraints.MakeOperandConstraints(type, range);
  const auto selected_operator =
      writer.random.PickElement({kEqual, kNotEqual, kLess, kLessEqual, kGreater, kGreaterEqual});
  if (writer.random.DrawOneIn(2))
    return GenerateInfixExpression(writer, operand_constraints, selected_operator,
                                   operand_constraints);
  // Compilers convert a comparison with a uniform bound into the bounds of their work-item loop.
  const std::string value = writer.GenerateExpression(operand_constraints);
  const ScopedOverride scoped_uniform(writer.function_state.needs_uniform_values, true);
  const std::string bound = writer.GenerateExpression(
      {type, range & ValueRange{-kMaxWorkItems, kMaxWorkItems}, operand_constraints.depth - 1});
  return absl::Substitute(writer.random.DrawOneIn(4) ? "($2 $1 $0)" : "($0 $1 $2)", value,
                          GetEnumName(selected_operator), bound);
}

}  // namespace

OptionalText GenerateUnaryOperation(KernelWriter& writer,
                                    const ExpressionConstraints& constraints) {
  using enum clc::UnaryOperator;
  const ExpressionConstraints promoted_constraints = PromoteConstraints(constraints);
  const auto selected_operator =
      writer.random.PickElement({kMinus, kMinus, kMinus, kComplement, kComplement, kComplement,
                                 kComplement, kNot, kNot, kPlus});
  const std::optional<ValueRange> range = GetUnaryOperandRange(
      selected_operator, promoted_constraints.type, promoted_constraints.range);
  if (!range ||
      (selected_operator == kNot && !IsLogicalOperandType(writer, promoted_constraints.type)))
    return std::nullopt;
  std::string text = absl::Substitute(
      "($0$1)", GetEnumName(selected_operator),
      GenerateDominantOperand(
          writer, promoted_constraints.MakeOperandConstraints(promoted_constraints.type, *range)));
  if (selected_operator != kNot) return CastToNarrowType(constraints, text);
  return writer.ConvertExpression(std::move(text),
                                  clc::GetComparisonResultType(promoted_constraints.type),
                                  GetBooleanRange(promoted_constraints.type), constraints);
}

OptionalText GenerateBinaryOperation(KernelWriter& writer,
                                     const ExpressionConstraints& constraints) {
  const ExpressionConstraints promoted_constraints = PromoteConstraints(constraints);
  const ValueType type = promoted_constraints.type;
  const clc::BinaryOperator selected_operator = DrawOperator(type.scalar, writer.random);
  const std::optional<OperandRanges> ranges =
      DrawOperandRanges(selected_operator, type.scalar, promoted_constraints.range, writer.random);
  if (!ranges) return std::nullopt;
  const ExpressionConstraints left_constraints =
      promoted_constraints.MakeOperandConstraints(type, ranges->left);
  if (selected_operator < clc::BinaryOperator::kShiftLeft) {
    return CastToNarrowType(
        constraints,
        GenerateInfixExpression(writer, left_constraints, selected_operator,
                                promoted_constraints.MakeOperandConstraints(type, ranges->right)));
  }
  const ValueType shift_count_type =
      writer.random.DrawOneIn(2) ? type : ValueType{writer.DrawPreferredInteger()};
  const std::string value = GenerateDominantOperand(writer, left_constraints);
  return CastToNarrowType(
      constraints,
      absl::Substitute("($0 $1 $2)", value, GetEnumName(selected_operator),
                       writer.GenerateExpression(promoted_constraints.MakeOperandConstraints(
                           shift_count_type, ranges->right))));
}

OptionalText GenerateComparison(KernelWriter& writer, const ExpressionConstraints& constraints) {
  return GenerateBooleanExpression(writer, constraints, [&](ValueType type) {
    return GenerateComparisonOfType(writer, constraints, type);
  });
}

OptionalText GenerateLogicalOperation(KernelWriter& writer,
                                      const ExpressionConstraints& constraints) {
  return GenerateBooleanExpression(writer, constraints, [&](ValueType type) {
    const bool use_comparisons = !IsLogicalOperandType(writer, type) || !writer.random.DrawOneIn(3);
    const auto generate_operand = [&] {
      return use_comparisons
                 ? GenerateComparisonOfType(writer, constraints.MakeOperandConstraints(type), type)
                 : writer.GenerateExpression(constraints.MakeOperandConstraints(type));
    };
    const std::string left_operand = generate_operand();
    return absl::Substitute("($0 $1 $2)", left_operand, writer.random.PickElement({"&&", "||"}),
                            generate_operand());
  });
}

OptionalText GenerateConditionalExpression(KernelWriter& writer,
                                           const ExpressionConstraints& constraints) {
  const ExpressionConstraints branch_constraints =
      constraints.MakeOperandConstraints(constraints.type, constraints.range);
  std::string condition;
  if (constraints.type.width == 1 || writer.random.DrawOneIn(3)) {
    condition = GenerateComparisonOfType(writer, constraints, {writer.DrawPreferredScalar()});
  } else if (writer.random.DrawOneIn(2)) {
    condition = GenerateComparisonOfType(writer, constraints, constraints.type);
  } else {
    const Scalar lane_scalar =
        GetIntegerType(GetSize(constraints.type.scalar), writer.random.DrawOneIn(2));
    if (!writer.dialect.HasScalarType(lane_scalar)) return std::nullopt;
    condition = writer.GenerateExpression(
        constraints.MakeOperandConstraints({lane_scalar, constraints.type.width}));
  }
  const std::string true_operand = writer.GenerateExpression(branch_constraints);
  return CastToNarrowType(constraints,
                          absl::Substitute("($0 ? $1 : $2)", condition, true_operand,
                                           writer.GenerateExpression(branch_constraints)));
}

}  // namespace clobber::kernels
