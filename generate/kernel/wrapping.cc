// Operations whose result is implementation-defined, but the same on every known device. Another
// result is only a warning, so it is stored at once and decides no address or branch.
#include <string>

#include "absl/strings/substitute.h"
#include "generate/kernel/rules.h"
#include "generate/kernel/writer.h"

namespace clobber::kernels {
namespace {

OptionalText GenerateSignedNarrowing(KernelWriter& writer, ValueType type) {
  const ValueType source_type{writer.DrawAnyScalar(), type.width};
  if (IsFloat(source_type.scalar) ||
      ValueRange::GetTypeRange(type.scalar)
          .ContainsRange(ValueRange::GetTypeRange(source_type.scalar))) {
    return std::nullopt;
  }
  const bool use_cast = type.width == 1 && writer.random.DrawOneIn(2);
  return absl::Substitute(use_cast ? "($0)($1)" : "convert_$0($1)", clc::FormatValueType(type),
                          writer.GenerateValue(source_type));
}

OptionalText GenerateSignedShift(KernelWriter& writer, ValueType type) {
  const std::string value = writer.GenerateValue(type);
  return absl::Substitute("($0 << $1)", value, writer.GenerateValue(type));
}

OptionalText GenerateLaneReinterpretation(KernelWriter& writer, ValueType type) {
  const ValueType source_type{writer.DrawAnyScalar(), writer.DrawAnyWidth()};
  if (GetSize(source_type) != GetSize(type) || source_type.width == type.width) return std::nullopt;
  // The cast undoes the promotion of a narrow scalar, which would change its size.
  return absl::Substitute("as_$0(($1)($2))", clc::FormatValueType(type),
                          clc::FormatValueType(source_type), writer.GenerateValue(source_type));
}

}  // namespace

OptionalText GenerateWrappingStore(KernelWriter& writer) {
  constexpr int kMaxTypeDraws = 32;
  if (!writer.function_state.IsKernel()) return std::nullopt;
  const auto generate_value = writer.random.PickElement(
      {GenerateSignedNarrowing, GenerateSignedShift, GenerateLaneReinterpretation});
  for (int i = 0; i < kMaxTypeDraws; ++i) {
    const ValueType type{writer.DrawAnyScalar(),
                         writer.random.DrawOneIn(2) ? 1 : writer.DrawAnyWidth()};
    if (generate_value != GenerateLaneReinterpretation && !IsSignedInteger(type.scalar)) continue;
    if (const OptionalText value = generate_value(writer, type))
      return writer.GenerateOutputStore(clc::MakeNumberType(type), *value);
  }
  return std::nullopt;
}

}  // namespace clobber::kernels
