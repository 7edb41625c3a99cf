// __constant data: variables at program and kernel scope, and arguments.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "generate/kernel/objects.h"
#include "generate/kernel/rules.h"

namespace clobber::kernels {
namespace {

constexpr clc::Qualifiers kConstantQualifiers{clc::AddressSpace::kConstant};
// Every constant counts against CL_DEVICE_MAX_CONSTANT_ARGS, which may be as low as 8.
constexpr int kMaxConstants = 3;

class ConstantDefiner {
 public:
  ConstantDefiner(KernelWriter& writer, ValueRange range) : writer_(writer), range_(range) {}

  // Appends the definition of a constant to `output`, and those of its pointees to program scope.
  // Returns its name.
  std::string DefineConstant(const clc::Type& type, std::string& output) {
    const std::string value = GenerateInitializer(
        writer_, type, [this](const clc::Type& leaf_type) { return GenerateLeafValue(leaf_type); });
    std::string name = writer_.AllocateProgramName("c");
    absl::StrAppend(&output, clc::FormatType(clc::AddQualifiers(type, kConstantQualifiers), name),
                    " = ", value, ";\n");
    return name;
  }

 private:
  struct PointerTarget {
    clc::Type type;
    std::string name;
    size_t element_count;  // 0 if not an array
  };

  std::string GenerateLeafValue(const clc::Type& leaf_type) {
    if (!leaf_type.IsPointer()) {
      const bool has_overlap = !(range_ & ValueRange::GetTypeRange(leaf_type.value.scalar)).empty();
      return *GenerateLiteral(writer_, {leaf_type.value, has_overlap ? range_ : ValueRange{}});
    }
    const PointerTarget target = FindOrDefineTarget(clc::RemoveQualifiers(*leaf_type.inner_type));
    if (target.element_count == 0) return "&" + target.name;
    return absl::Substitute(writer_.random.PickElement({"&$0[$1]", "$0 + $1", "$0"}), target.name,
                            writer_.random.DrawBelow(target.element_count));
  }

  PointerTarget FindOrDefineTarget(const clc::Type& type) {
    const auto existing_target = std::ranges::find_if(
        targets_, [&](const PointerTarget& target) { return clc::IsSameType(target.type, type); });
    if (existing_target != targets_.end() && (targets_.size() > 1 || writer_.random.DrawOneIn(2)))
      return *existing_target;
    const size_t element_count = writer_.random.PickElement({0, 0, 2, 3});
    const std::string name = DefineConstant(
        element_count ? clc::MakeArrayType(type, element_count) : type, writer_.definitions);
    return *targets_.insert(targets_.begin(), {type, name, element_count});
  }

  KernelWriter& writer_;
  ValueRange range_;
  std::vector<PointerTarget> targets_;
};

clc::Type DrawConstantType(KernelWriter& writer, const ExpressionConstraints& constraints) {
  const clc::Type number_type = clc::MakeNumberType(constraints.type);
  const clc::Type pointer_type =
      clc::MakePointerType(clc::AddQualifiers(number_type, kConstantQualifiers));
  const clc::Type array_type = clc::MakeArrayType(
      number_type, writer.random.DrawBoundaryBiased(1, 64 / constraints.type.width));
  if (!constraints.IsUnbounded())
    return writer.random.PickElement({number_type, array_type, array_type, pointer_type});
  if (writer.random.DrawOneIn(2))
    return writer.random.PickElement({number_type, array_type, array_type, pointer_type});
  return CreateAggregateType(
      writer, writer.random.DrawOneIn(2) ? PointerPolicy::kToConstant : PointerPolicy::kNone);
}

Object CreateConstantArgument(KernelWriter& writer, const ExpressionConstraints& constraints) {
  const bool use_record = constraints.IsUnbounded() && writer.random.DrawOneIn(3);
  const clc::Type element_type =
      use_record ? CreateRecordType(writer) : clc::MakeNumberType(constraints.type);
  const InputSpec input{
      .scalar = use_record ? Scalar::kUlong : constraints.type.scalar,
      .range = use_record ? ValueRange{} : constraints.range,
      .elements_per_work_item = 0,
      .extra_element_count = static_cast<int>(writer.random.DrawBoundaryBiased(1, 32))};
  const std::string name =
      writer.AddPointerParameter(element_type, kConstantQualifiers, "c", input);
  return {name, clc::MakeArrayType(element_type, input.extra_element_count),
          clc::AddressSpace::kConstant, input.range};
}

Object CreateConstantVariable(KernelWriter& writer, const ExpressionConstraints& constraints) {
  const clc::Type type = DrawConstantType(writer, constraints);
  const ValueRange range = constraints.IsUnbounded() ? ValueRange{} : constraints.range;
  std::string& scope_text = writer.function_state.IsKernel() && writer.random.DrawOneIn(5)
                                ? writer.prologue
                                : writer.definitions;
  return {ConstantDefiner(writer, range).DefineConstant(type, scope_text), type,
          clc::AddressSpace::kConstant, range};
}

}  // namespace

OptionalText GenerateConstantRead(KernelWriter& writer, const ExpressionConstraints& constraints) {
  if (std::ranges::count(writer.function_state.objects, clc::AddressSpace::kConstant,
                         &Object::space) >= kMaxConstants) {
    return std::nullopt;
  }
  Object object = writer.function_state.IsKernel() && writer.random.DrawOneIn(4)
                      ? CreateConstantArgument(writer, constraints)
                      : CreateConstantVariable(writer, constraints);
  object.is_uniform = true;
  return GenerateReadExpression(writer, writer.DeclareOutermostObject(std::move(object)),
                                constraints);
}

}  // namespace clobber::kernels
