#include "generate/kernel/writer.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "generate/kernel/focus.h"
#include "generate/kernel/objects.h"
#include "generate/kernel/rules.h"

namespace clobber::kernels {
namespace {

// A rule may be inapplicable; after this many draws, a rule that always applies is used.
constexpr int kMaxRuleDraws = 12;

// Returns the linear index of a work-item, with dimension 0 varying fastest. In `id_format`, $0 is
// the dimension.
std::string FormatLinearIndex(int dimension_count, absl::string_view id_format,
                              absl::string_view size_function) {
  std::string index = absl::Substitute(id_format, dimension_count - 1);
  for (int axis = dimension_count - 2; axis >= 0; --axis) {
    index = absl::Substitute("($0) * $1($2) + $3", index, size_function, axis,
                             absl::Substitute(id_format, axis));
  }
  return index;
}

}  // namespace

Size3 DrawLocalSize(int dimension_count, uint64_t max_group_size, const Capabilities& capabilities,
                    Random& random) {
  // Sizes of 16 or more exercise vectorizers, and odd sizes exercise their remainder loops.
  uint64_t remaining_size = std::min(max_group_size, capabilities[Limit::kWorkGroupSize]);
  Size3 local_size{};
  for (int axis = 0; axis < dimension_count; ++axis) {
    const uint64_t default_size = dimension_count == 1 ? max_group_size >> random.DrawBelow(2)
                                                       : random.PickElement({2, 4, 8, 16});
    const uint64_t size = random.DrawOneIn(4) ? random.DrawBetween(1, default_size) : default_size;
    local_size[axis] = std::min({size, remaining_size, capabilities.work_item_sizes[axis]});
    remaining_size /= local_size[axis];
  }
  return local_size;
}

KernelSource GenerateKernel(int kernel_index, const Dialect& dialect, const GrammarWeights& weights,
                            Random& random) {
  return KernelWriter(kernel_index, dialect, weights, random).FinishKernel();
}

KernelWriter::KernelWriter(int kernel_index, const Dialect& dialect, const GrammarWeights& weights,
                           Random& random)
    : dialect(dialect), weights(weights), random(random), kernel_index_(kernel_index) {
  for (uint64_t remaining_count = random.DrawBetween(1, 2); remaining_count > 0;
       --remaining_count) {
    preferred_scalars_.push_back(DrawAnyScalar());
    preferred_widths_.push_back(DrawAnyWidth());
  }
  if (random.DrawWithPercent(weights[TuningParameter::kGeometryPercent]))
    geometry.dimension_count = random.DrawBetween(2, 3);
  if (random.DrawWithPercent(weights[TuningParameter::kGeometryPercent])) {
    const bool has_64_bit_addresses = (*dialect.capabilities)[Limit::kAddressBits] >= 64;
    geometry.offset_kind =
        has_64_bit_addresses && random.DrawOneIn(2) ? OffsetKind::kHuge : OffsetKind::kSmall;
  }
  geometry.local_size =
      DrawLocalSize(geometry.dimension_count, kDefaultMaxGroupSize, *dialect.capabilities, random);
  index_type = random.PickElement({Scalar::kUint, Scalar::kUint, Scalar::kInt, Scalar::kUlong});
}

KernelSource KernelWriter::FinishKernel() {
  std::string body;
  for (uint64_t remaining_count = random.DrawBetween(1, weights[TuningParameter::kMaxStatements]);
       remaining_count > 0; --remaining_count) {
    body += GenerateStatement();
  }
  body += GeneratePendingOutputStores();
  const auto is_writable_object = [](const Object& object) { return object.is_writable; };
  if (std::ranges::none_of(inputs_, &InputSpec::is_output) && !PickObject(is_writable_object))
    body += *GenerateStore(*this);

  const absl::string_view id_format = geometry.offset_kind == OffsetKind::kNone
                                          ? "get_global_id($0)"
                                          : "(get_global_id($0) - get_global_offset($0))";
  for (uint64_t& size : geometry.local_size)
    size = geometry.is_expensive ? std::min<uint64_t>(size, 4) : size;
  std::string attribute;
  if (random.DrawOneIn(12)) {
    geometry.needs_local_size = true;
    attribute =
        absl::Substitute("__attribute__((reqd_work_group_size($0, $1, $2)))",
                         geometry.local_size[0], std::max<uint64_t>(geometry.local_size[1], 1),
                         std::max<uint64_t>(geometry.local_size[2], 1));
  }
  return {
      absl::Substitute("$0kernel $1 void k$2($3) {\n$4 i = $5;\n$6$7}\n", definitions, attribute,
                       kernel_index_, absl::StrJoin(parameters_, ", "),
                       index_type == Scalar::kUlong ? "size_t" : GetEnumName(index_type),
                       FormatLinearIndex(geometry.dimension_count, id_format, "get_global_size"),
                       prologue, body),
      std::move(inputs_), geometry};
}

Scalar KernelWriter::DrawAnyScalar() {
  Scalar scalar = random.PickElement({Scalar::kFloat, Scalar::kFloat, Scalar::kDouble});
  if (!random.DrawWithPercent(weights[TuningParameter::kFloatPercent])) {
    const bool is_non_32_bit = random.DrawWithPercent(weights[TuningParameter::kNon32BitPercent]);
    scalar = GetIntegerType(is_non_32_bit ? random.PickElement({1, 2, 8}) : 4, random.DrawOneIn(2));
  }
  return dialect.HasScalarType(scalar) ? scalar : IsFloat(scalar) ? Scalar::kFloat : Scalar::kUint;
}

Scalar KernelWriter::DrawPreferredScalar() {
  return random.DrawOneIn(8) ? DrawAnyScalar() : random.PickElement(preferred_scalars_);
}

Scalar KernelWriter::DrawPreferredInteger() {
  const Scalar scalar = DrawPreferredScalar();
  return IsFloat(scalar) ? random.PickElement({Scalar::kInt, Scalar::kUint}) : scalar;
}

int KernelWriter::DrawAnyWidth() {
  return random.DrawWithPercent(weights[TuningParameter::kVectorPercent])
             ? random.PickElement({2, 3, 4, 8, 16})
             : 1;
}

ValueType KernelWriter::DrawPreferredType() {
  return {DrawPreferredScalar(), random.PickElement(preferred_widths_)};
}

void KernelWriter::SetPreferredType(ValueType type) {
  preferred_scalars_ = {type.scalar};
  preferred_widths_ = {type.width};
}

std::string KernelWriter::GenerateExpression(ExpressionConstraints constraints) {
  constraints.range = constraints.range & ValueRange::GetTypeRange(constraints.type.scalar);
  const bool is_leaf = constraints.depth <= 0 ||
                       operation_count_ >= weights[TuningParameter::kMaxOperations] ||
                       random.DrawWithPercent(weights[TuningParameter::kLeafPercent]);
  operation_count_ += !is_leaf;
  for (int draw_index = 0; draw_index < kMaxRuleDraws; ++draw_index) {
    const ExpressionRule rule = is_leaf || draw_index >= kMaxRuleDraws / 2
                                    ? weights.DrawLeaf(random)
                                    : weights.DrawOperation(random);
    if (OptionalText text = rule(*this, constraints)) return *std::move(text);
  }
  return *GenerateLiteral(*this, constraints);
}

std::string KernelWriter::GenerateValue(ValueType type, ValueRange range) {
  return GenerateExpression(
      {type, range, static_cast<int>(random.DrawBetween(1, weights[TuningParameter::kMaxDepth]))});
}

std::string KernelWriter::GenerateSmallInteger(ValueRange range, int depth) {
  Scalar type = random.DrawOneIn(3) ? DrawPreferredInteger()
                                    : random.PickElement({Scalar::kInt, Scalar::kUint});
  if (!ValueRange::GetTypeRange(type).ContainsRange(range)) type = Scalar::kInt;
  return GenerateExpression({{type}, range, random.DrawOneIn(2) ? depth : 0});
}

std::string KernelWriter::GenerateCondition() {
  ++function_state.statement_index;
  const ExpressionConstraints constraints{
      {Scalar::kInt}, {}, static_cast<int>(random.DrawBetween(1, 2))};
  if (random.DrawOneIn(5)) return GenerateSmallInteger({0, 1}, 2);
  return *(random.DrawOneIn(5) ? GenerateLogicalOperation(*this, constraints)
                               : GenerateComparison(*this, constraints));
}

std::string KernelWriter::ConvertExpression(std::string text, ValueType type, ValueRange range,
                                            const ExpressionConstraints& constraints) {
  if (type.width > 1 && type.width != constraints.type.width) {
    text = absl::StrCat("(", text, ")", GenerateSwizzle(type.width, constraints.type.width));
    type.width = constraints.type.width;
  }
  const Scalar target_scalar = constraints.type.scalar;
  if (type.scalar != target_scalar) {
    const std::string name = clc::FormatValueType({target_scalar, type.width});
    const bool is_wrapping = !IsFloat(type.scalar) && !IsSignedInteger(target_scalar);
    const bool is_cast_defined = IsFloat(target_scalar) || is_wrapping ||
                                 ValueRange::GetTypeRange(target_scalar)
                                     .ContainsRange(range & ValueRange::GetTypeRange(type.scalar));
    const bool use_saturation =
        !IsFloat(target_scalar) && (!is_cast_defined || random.DrawOneIn(8));
    if (is_cast_defined && type.width == 1 && !random.DrawOneIn(4)) {
      text = absl::Substitute("(($0)$1)", name, text);
    } else if (!IsFloat(target_scalar) && !IsFloat(type.scalar) &&
               GetSize(target_scalar) == GetSize(type.scalar) && random.DrawOneIn(2)) {
      text = absl::Substitute("as_$0($1)", name, text);
    } else {
      const bool use_rounding_mode =
          random.DrawOneIn(IsFloat(target_scalar) || IsFloat(type.scalar) ? 2 : 16);
      text = absl::Substitute(
          "convert_$0$1$2($3)", name, use_saturation ? "_sat" : "",
          use_rounding_mode ? GetEnumName(random.DrawEnumerator<clc::Rounding>()) : "", text);
    }
  }
  if (type.width == constraints.type.width) return text;
  return absl::Substitute("(($0)($1))", clc::FormatValueType(constraints.type), text);
}

std::string KernelWriter::GenerateSwizzle(int width, int lane_count, bool needs_distinct_lanes) {
  if (width == 2 * lane_count && random.DrawOneIn(2))
    return random.PickElement({".lo", ".hi", ".even", ".odd"});
  std::vector<int> lanes(width);
  std::iota(lanes.begin(), lanes.end(), 0);
  random.ShuffleElements(lanes);
  const bool use_letters = width <= 4 && lane_count <= 4 && random.DrawOneIn(2);
  std::string text = use_letters ? "." : ".s";
  for (int i = 0; i < lane_count; ++i) {
    text += (use_letters
                 ? "xyzw"
                 : "0123456789abcdef")[needs_distinct_lanes ? lanes[i] : random.PickElement(lanes)];
  }
  return text;
}

std::string KernelWriter::GenerateStatement() {
  for (int draw_index = 0; draw_index < kMaxRuleDraws; ++draw_index) {
    ++function_state.statement_index;
    const bool is_focused = !dialect.focus_word.empty() && random.DrawOneIn(3);
    const StatementRule rule = is_focused ? GenerateFocusStatement : weights.DrawStatement(random);
    if (OptionalText text = rule(*this)) return *std::move(text);
  }
  return *DeclareNumber(*this);
}

std::string KernelWriter::GenerateBlock(absl::FunctionRef<std::string()> generate_start) {
  ++function_state.block_depth;
  ++function_state.statement_index;
  std::string text = absl::StrCat("{\n", generate_start());
  if (random.DrawOneIn(2)) text += GenerateStatement();
  absl::StrAppend(&text, GeneratePendingOutputStores(), "}\n");
  for (Object& object : function_state.objects) {
    if (object.block_depth == function_state.block_depth) object.block_depth = -1;
  }
  --function_state.block_depth;
  return text;
}

std::string KernelWriter::GenerateBlock() {
  return GenerateBlock([this] { return GenerateStatement(); });
}

std::string KernelWriter::GenerateOutputStore(const clc::Type& type, absl::string_view value) {
  const InputSpec output{.scalar = type.value.scalar, .is_output = true};
  return absl::Substitute("$0[i] = $1;\n",
                          AddPointerParameter(type, {clc::AddressSpace::kGlobal}, "out", output),
                          value);
}

std::string KernelWriter::GeneratePendingOutputStores() {
  std::string text;
  // Generating a store may declare more objects, so iterate by index.
  for (size_t i = 0; function_state.IsKernel() && i < function_state.objects.size(); ++i) {
    Object& object = function_state.objects[i];
    if (object.block_depth != function_state.block_depth ||
        !std::exchange(object.needs_output_store, false))
      continue;
    if (object.type.record && clc::IsPortable(object.type) && random.DrawOneIn(3)) {
      text += GenerateOutputStore(object.type, object.text);
      continue;
    }
    std::string previous_text;
    for (int part_index = 0; part_index < (object.type.IsAggregate() ? 2 : 1); ++part_index) {
      object.last_use_statement = ++function_state.statement_index;
      const LvalueText lvalue = PickNumberLvalue(*this, object);
      if (std::exchange(previous_text, lvalue.text) != lvalue.text)
        text += GenerateOutputStore(lvalue.type, lvalue.text);
    }
  }
  return text;
}

std::string KernelWriter::AllocateLocalName(absl::string_view prefix) {
  return absl::StrCat(prefix, name_count_++);
}

std::string KernelWriter::AllocateProgramName(absl::string_view prefix) {
  return absl::StrCat(prefix, kernel_index_, "_", name_count_++);
}

std::string KernelWriter::AddParameter(absl::string_view type, absl::string_view prefix,
                                       const InputSpec& input) {
  std::string name = AllocateLocalName(prefix);
  parameters_.push_back(absl::StrCat(type, " ", name));
  inputs_.push_back(input);
  return name;
}

std::string KernelWriter::AddPointerParameter(const clc::Type& pointee_type,
                                              clc::Qualifiers qualifiers, absl::string_view prefix,
                                              const InputSpec& input) {
  // A read-write object is never volatile, because its address may be assigned to another pointer.
  qualifiers.is_volatile = (qualifiers.is_const || input.is_output) && random.DrawOneIn(40);
  const std::string type =
      clc::FormatType(clc::MakePointerType(clc::AddQualifiers(pointee_type, qualifiers)));
  return AddParameter(absl::StrCat(type, random.DrawOneIn(12) ? " restrict" : ""), prefix, input);
}

Object& KernelWriter::DeclareObject(Object object) {
  object.block_depth = function_state.block_depth;
  object.last_use_statement = function_state.statement_index;
  return function_state.objects.emplace_back(std::move(object));
}

Object& KernelWriter::DeclareOutermostObject(Object object) {
  const ScopedOverride scoped_block_depth(function_state.block_depth, 0);
  return DeclareObject(std::move(object));
}

Object* KernelWriter::PickObject(absl::FunctionRef<bool(const Object&)> predicate) {
  Object* selected_object = nullptr;
  uint64_t match_count = 0;
  for (Object& object : function_state.objects) {
    const bool is_usable = object.block_depth >= 0 &&
                           object.last_write_statement != function_state.statement_index &&
                           (object.is_uniform || !function_state.needs_uniform_values);
    if (is_usable && predicate(object) && random.DrawOneIn(++match_count))
      selected_object = &object;
  }
  if (selected_object) selected_object->last_use_statement = function_state.statement_index;
  return selected_object;
}

std::string KernelWriter::GetLocalIndex() {
  geometry.needs_local_size = true;
  if (!std::exchange(has_local_index_, true)) {
    absl::StrAppend(
        &prologue, "uint l = ",
        FormatLinearIndex(geometry.dimension_count, "get_local_id($0)", "get_local_size"), ";\n");
  }
  return "l";
}

std::string KernelWriter::GetGroupSize() {
  geometry.needs_local_size = true;
  std::string size = "get_local_size(0)";
  for (int axis = 1; axis < geometry.dimension_count; ++axis) {
    absl::StrAppend(&size, " * get_local_size(", axis, ")");
  }
  return absl::StrCat("((uint)(", size, "))");
}

}  // namespace clobber::kernels
