// Rules that write to objects: assignments, ++ and --, as statements and inside expressions.
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "generate/kernel/objects.h"
#include "generate/kernel/operands.h"
#include "generate/kernel/rules.h"

namespace clobber::kernels {
namespace {

// Returns an object that the current statement has not used, so the order of evaluation does not
// matter.
Object* PickObjectToWrite(KernelWriter& writer) {
  const auto is_eligible = [&](const Object& candidate) {
    return candidate.is_writable &&
           candidate.last_use_statement != writer.function_state.statement_index;
  };
  Object* object = writer.PickObject(is_eligible);
  if (writer.function_state.IsKernel() && (!object || writer.random.DrawOneIn(6))) {
    const bool use_record =
        writer.random.DrawWithPercent(writer.weights[TuningParameter::kRecordPercent]);
    object = use_record
                 ? &CreateRecordArgument(writer)
                 : &CreateGlobalElement(writer, clc::MakeNumberType(writer.DrawPreferredType()));
  }
  if (object) object->needs_output_store |= object->space != clc::AddressSpace::kGlobal;
  return object;
}

// Returns true if a number in `object` stays defined, and approximately within its range, after a
// small increment or decrement.
bool CanIncrementObject(const Object& object, Scalar type) {
  const bool has_full_range = object.range.CoversType(type);
  if (!IsSignedInteger(type)) return has_full_range || object.type.IsAggregate();
  return !has_full_range || object.type.IsAggregate();
}

constexpr const char* kIncrementFormats[] = {"(++$0)", "(--$0)", "($0++)", "($0--)"};

std::string FormatAssignment(KernelWriter& writer, const Object& object, const LvalueText& lvalue,
                             int depth) {
  return absl::Substitute("($0 = $1)", lvalue.text,
                          writer.GenerateExpression({lvalue.type.value, object.range, depth}));
}

std::string FormatCompoundAssignment(KernelWriter& writer, const Object& object,
                                     const LvalueText& lvalue, int depth) {
  using enum clc::BinaryOperator;
  const ValueType type = lvalue.type.value;
  const bool is_incrementable = CanIncrementObject(object, type.scalar);
  if (is_incrementable && !IsFloat(type.scalar) && writer.random.DrawOneIn(2)) {
    return absl::Substitute(writer.random.PickElement(kIncrementFormats), lvalue.text);
  }
  const ValueRange value_range = object.range & ValueRange::GetTypeRange(type.scalar);
  const clc::BinaryOperator binary_operator = DrawOperator(type.scalar, writer.random);
  std::optional<OperandRanges> ranges =
      DrawOperandRanges(binary_operator, type.scalar, value_range, writer.random);
  if (!ranges || !ranges->left.ContainsRange(value_range)) {
    if (!is_incrementable || binary_operator > kSubtract)
      return FormatAssignment(writer, object, lvalue, depth);
    ranges = {value_range, {0, 3}};
  }
  // A narrow scalar is promoted to int, where a product or a shift can overflow.
  if (GetSize(type) < 4 && (binary_operator == kMultiply || binary_operator == kShiftLeft)) {
    ranges->right = ranges->right & ValueRange{0, 15};
  }
  return absl::Substitute("($0 $1= $2)", lvalue.text, GetEnumName(binary_operator),
                          writer.GenerateExpression({type, ranges->right, depth}));
}

OptionalText GenerateWriteStatement(KernelWriter& writer,
                                    std::string (*format_write)(KernelWriter&, const Object&,
                                                                const LvalueText&, int)) {
  const Object* object = PickObjectToWrite(writer);
  if (!object) return std::nullopt;
  return format_write(writer, *object, PickAssignmentTarget(writer, *object),
                      writer.weights[TuningParameter::kMaxDepth] - 1) +
         ";\n";
}

// Returns statements that each store the result of one unary operator that is defined on `lvalue`.
std::vector<std::string> GenerateUnaryStores(KernelWriter& writer, const Object& object,
                                             const LvalueText& lvalue) {
  const ValueType type = lvalue.type.value;
  // Operators on a narrow scalar yield int.
  const ValueType result_type =
      type.width == 1 && GetSize(type) < 4 ? ValueType{Scalar::kInt} : type;
  const std::string store_format =
      writer.GenerateOutputStore(clc::MakeNumberType(result_type), "$0");
  const std::string negation =
      type.width == 1 ? "!$0" : "as_" + clc::FormatValueType(type) + "(!$0)";
  std::vector<std::string> values = {"+$0", "~$0", negation};
  if (CanIncrementObject(object, type.scalar)) {
    values.insert(values.end(), std::begin(kIncrementFormats), std::end(kIncrementFormats));
    values.emplace_back("-$0");
  }
  writer.random.ShuffleElements(values);
  values.resize(writer.random.DrawBetween(2, values.size()));
  for (std::string& value : values) {
    value = absl::Substitute(store_format, absl::Substitute(value, lvalue.text));
  }
  return values;
}

}  // namespace

OptionalText GenerateSideEffect(KernelWriter& writer, const ExpressionConstraints& constraints) {
  if (writer.function_state.needs_uniform_values || !constraints.IsUnbounded()) return std::nullopt;
  Object* object = PickObjectToWrite(writer);
  if (!object) return std::nullopt;
  object->last_write_statement = writer.function_state.statement_index;
  const LvalueText lvalue = PickAssignmentTarget(writer, *object);
  std::string text = (writer.random.DrawOneIn(6) ? FormatAssignment : FormatCompoundAssignment)(
      writer, *object, lvalue, constraints.depth - 1);
  if (writer.random.DrawOneIn(8))
    return absl::Substitute(
        "($0, $1)", text,
        writer.GenerateExpression(constraints.MakeOperandConstraints(constraints.type)));
  // An increment or decrement may move the value just outside `object->range`.
  return writer.ConvertExpression(std::move(text), lvalue.type.value, {}, constraints);
}

OptionalText GenerateStore(KernelWriter& writer) {
  if (!writer.function_state.IsKernel()) return std::nullopt;
  const ValueType type = writer.DrawPreferredType();
  return writer.GenerateOutputStore(clc::MakeNumberType(type), writer.GenerateValue(type));
}

OptionalText GenerateAssignment(KernelWriter& writer) {
  return GenerateWriteStatement(writer, FormatAssignment);
}

OptionalText GenerateCompoundAssignment(KernelWriter& writer) {
  return GenerateWriteStatement(writer, FormatCompoundAssignment);
}

// Copies a value and overwrites the original. The compiler must not reload the copy from the
// original, whatever statement is in between.
OptionalText GenerateSaveAndOverwrite(KernelWriter& writer) {
  const Object* object = PickObjectToWrite(writer);
  if (!object) return std::nullopt;
  const LvalueText lvalue = PickAssignmentTarget(writer, *object);
  std::string text = DeclareVariable(writer, lvalue.type, object->range, lvalue.text);
  if (writer.random.DrawOneIn(4)) text += writer.GenerateStatement();
  ++writer.function_state.statement_index;
  return text +
         (writer.random.DrawOneIn(2) ? FormatAssignment : FormatCompoundAssignment)(writer, *object,
                                                                                    lvalue, 0) +
         ";\n";
}

OptionalText GenerateAggregateCopy(KernelWriter& writer) {
  const Object* source_object =
      writer.PickObject([](const Object& candidate) { return candidate.type.record != nullptr; });
  if (!source_object) return std::nullopt;
  Object* target_object = writer.PickObject([&](const Object& candidate) {
    return &candidate != source_object && candidate.is_writable &&
           clc::IsSameType(candidate.type, source_object->type) &&
           candidate.range.ContainsRange(source_object->range);
  });
  if (target_object) {
    target_object->needs_output_store |= target_object->space != clc::AddressSpace::kGlobal;
    return absl::Substitute("$0 = $1;\n", target_object->text, source_object->text);
  }
  std::string declaration =
      DeclareVariable(writer, source_object->type, source_object->range, source_object->text);
  writer.function_state.objects.back().is_writable = !clc::ContainsPointers(source_object->type);
  return declaration;
}

// Input data selects the operator at run time, so the compiler cannot determine which one executes.
OptionalText GenerateUnaryDispatch(KernelWriter& writer) {
  if (!writer.function_state.IsKernel()) return std::nullopt;
  std::string text;
  if (writer.random.DrawOneIn(2)) {
    text =
        *writer.random.PickElement({DeclareNumber, DeclareAggregate, DeclareLocalElement})(writer);
    ++writer.function_state.statement_index;
  }
  Object* object = PickObjectToWrite(writer);
  object->last_write_statement = writer.function_state.statement_index;
  const LvalueText lvalue = PickAssignmentTarget(writer, *object);
  if (IsFloat(lvalue.type.value.scalar))
    return text + FormatCompoundAssignment(writer, *object, lvalue, 0) + ";\n";
  const std::vector<std::string> choices = GenerateUnaryStores(writer, *object, lvalue);
  const InputSpec control_input{Scalar::kUchar, {0, choices.size()}};
  const std::string control_expression =
      writer.AddParameter("global const uchar*", "control", control_input) + "[i]";
  const bool use_switch = writer.random.DrawOneIn(2);
  if (use_switch) absl::StrAppend(&text, "switch (", control_expression, ") {\n");
  for (size_t choice_index = 0; choice_index < choices.size(); ++choice_index) {
    absl::SubstituteAndAppend(&text, use_switch ? "case $1: $2 break;\n" : "if ($0 == $1) $2 else ",
                              control_expression, choice_index, choices[choice_index]);
  }
  return text + (use_switch ? "}\n" : "{}\n");
}

}  // namespace clobber::kernels
