// Built-ins that transfer values to and from memory: vload, vstore and image functions.
#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "clc/constants.h"
#include "generate/kernel/objects.h"
#include "generate/kernel/rules.h"

namespace clobber::kernels {
namespace {

// The name suffix of a vload or vstore function and the memory that it accesses.
struct VectorAccess {
  std::string suffix;
  InputSpec input;
  std::string address_format;  // $0 is the pointer
};

std::optional<VectorAccess> DrawVectorAccess(KernelWriter& writer, ValueType type, bool is_half) {
  if (!writer.function_state.IsKernel() || writer.function_state.needs_uniform_values ||
      (type.width == 1 && !is_half))
    return std::nullopt;
  const bool is_aligned = is_half && type.width > 1 && writer.random.DrawOneIn(2);
  // The other variants require only element alignment.
  const int element_offset = is_aligned ? 0 : writer.random.DrawBelow(3);
  return VectorAccess{absl::StrCat(is_aligned ? "a" : "", is_half ? "_half" : "",
                                   type.width > 1 ? absl::StrCat(type.width) : ""),
                      {.scalar = is_half ? Scalar::kHalf : type.scalar,
                       .elements_per_work_item = type.width + 1,
                       .extra_element_count = element_offset},
                      element_offset ? absl::StrCat("$0 + ", element_offset) : "$0"};
}

// Returns a scalar array, in any address space, that holds at least one vector of `type` and
// satisfies `predicate`.
Object* FindVectorArray(KernelWriter& writer, ValueType type,
                        absl::FunctionRef<bool(const Object&)> predicate) {
  return writer.PickObject([&](const Object& candidate) {
    return candidate.type.IsKind(clc::Type::Kind::kArray) &&
           candidate.last_use_statement != writer.function_state.statement_index &&
           clc::IsSameType(*candidate.type.inner_type, clc::MakeNumberType(type.scalar)) &&
           type.width > 1 && candidate.type.element_count >= static_cast<size_t>(type.width) &&
           predicate(candidate);
  });
}

std::string GenerateVectorOffset(KernelWriter& writer, const Object& array, ValueType type) {
  return writer.GenerateSmallInteger({0, array.type.element_count / type.width - 1});
}

struct ImageParameter {
  std::string name;
  ImageType type;
  ValueType color_type;
  std::string suffix;  // of the read_image and write_image function names
  int GetCoordinateWidth() const { return GetAxisCount(type) == 3 ? 4 : GetAxisCount(type); }
};

std::optional<ImageParameter> CreateImageParameter(KernelWriter& writer, Access access,
                                                   SamplerSettings sampling) {
  const std::vector<FormatUsage>& formats = writer.dialect.capabilities->formats;
  if (!writer.function_state.IsKernel() || writer.function_state.needs_uniform_values ||
      formats.empty())
    return std::nullopt;
  const FormatUsage format_usage = writer.random.PickElement(formats);
  const Scalar color_type = GetColorType(format_usage.format.type);
  if (writer.dialect.c_version < 120 || format_usage.type == ImageType::k1dBuffer ||
      (sampling.filter == FilterMode::kLinear && color_type != Scalar::kFloat)) {
    return std::nullopt;
  }
  const clc::Type type{.kind = clc::Type::Kind::kImage, .image = {format_usage.type, access}};
  const InputSpec input{.scalar = color_type, .is_output = access == Access::kWriteOnly};
  return ImageParameter{writer.AddParameter(clc::FormatType(type), "image", input),
                        format_usage.type,
                        {color_type, 4},
                        IsFloat(color_type)          ? "f"
                        : color_type == Scalar::kInt ? "i"
                                                     : "ui"};
}

SamplerSettings DrawSampling(Random& random) {
  using enum AddressingMode;
  if (random.DrawOneIn(2)) return {.addressing = random.PickElement({kNone, kClampToEdge, kClamp})};
  const bool is_normalized = random.DrawOneIn(2);
  return {is_normalized, static_cast<AddressingMode>(random.DrawBetween(1, is_normalized ? 4 : 2)),
          random.DrawOneIn(4) ? FilterMode::kLinear : FilterMode::kNearest};
}

std::string CreateSampler(KernelWriter& writer, SamplerSettings sampling) {
  if (writer.random.DrawOneIn(2))
    return writer.AddParameter("sampler_t", "sampler", {.sampling = sampling});
  std::string name = writer.AllocateProgramName("sampler");
  absl::SubstituteAndAppend(
      writer.random.DrawOneIn(2) ? &writer.prologue : &writer.definitions,
      "const sampler_t $0 = $1;\n", name,
      clc::FormatFlags(clc::FlagSet::kSampler, clc::EncodeSampling(sampling)));
  return name;
}

}  // namespace

OptionalText GenerateVectorLoad(KernelWriter& writer, const ExpressionConstraints& constraints) {
  const ValueType type = constraints.type;
  if (const Object* array = FindVectorArray(writer, type, [&](const Object& candidate) {
        return constraints.AcceptsRange(candidate.range);
      })) {
    return absl::Substitute("vload$0($1, $2)", type.width,
                            GenerateVectorOffset(writer, *array, type), array->text);
  }
  const bool is_half =
      type.scalar == Scalar::kFloat && constraints.IsUnbounded() && writer.random.DrawOneIn(2);
  std::optional<VectorAccess> vector_access = DrawVectorAccess(writer, type, is_half);
  if (!vector_access) return std::nullopt;
  vector_access->input.range = constraints.range;
  const bool use_constant_space = GetSize(type) <= 16 && writer.random.DrawOneIn(4);
  const std::string name =
      writer.AddParameter(absl::StrCat(use_constant_space ? "constant " : "global const ",
                                       GetEnumName(vector_access->input.scalar), "*"),
                          "in", vector_access->input);
  return absl::Substitute("vload$0(i, $1)", vector_access->suffix,
                          absl::Substitute(vector_access->address_format, name));
}

OptionalText GenerateVectorStore(KernelWriter& writer) {
  const ValueType type = writer.DrawPreferredType();
  if (Object* array = FindVectorArray(
          writer, type, [](const Object& candidate) { return candidate.is_writable; })) {
    array->needs_output_store = true;
    const std::string value = writer.GenerateValue(type, array->range);
    return absl::Substitute("vstore$0($1, $2, $3);\n", type.width, value,
                            GenerateVectorOffset(writer, *array, type), array->text);
  }
  const bool is_half = IsFloat(type.scalar) && !writer.random.DrawOneIn(3);
  std::optional<VectorAccess> vector_access = DrawVectorAccess(writer, type, is_half);
  if (!vector_access) return std::nullopt;
  vector_access->input.is_output = true;
  const std::string name =
      writer.AddParameter(absl::StrCat("global ", GetEnumName(vector_access->input.scalar), "*"),
                          "out", vector_access->input);
  const std::string value = writer.GenerateValue(type);
  return absl::Substitute("vstore$0$1($2, i, $3);\n", vector_access->suffix,
                          is_half ? GetEnumName(writer.random.DrawEnumerator<clc::Rounding>()) : "",
                          value, absl::Substitute(vector_access->address_format, name));
}

OptionalText GenerateImageRead(KernelWriter& writer, const ExpressionConstraints& constraints) {
  if (!constraints.IsUnbounded()) return std::nullopt;
  const SamplerSettings sampling = DrawSampling(writer.random);
  const std::optional<ImageParameter> image =
      CreateImageParameter(writer, Access::kReadOnly, sampling);
  if (!image) return std::nullopt;
  if (writer.random.DrawOneIn(8)) {
    const char* query = writer.random.PickElement({"width", "channel_order", "channel_data_type"});
    return writer.ConvertExpression(absl::Substitute("get_image_$0($1)", query, image->name),
                                    {Scalar::kInt}, {}, constraints);
  }
  const bool has_addressing_mode = sampling.addressing != AddressingMode::kNone;
  const bool use_integer_coordinates = !sampling.is_normalized &&
                                       sampling.filter == FilterMode::kNearest &&
                                       !writer.random.DrawOneIn(3);
  const ValueRange range = sampling.is_normalized ? ValueRange{-2, 2}
                           : has_addressing_mode  ? ValueRange{-3, 3 * kMinImageExtent}
                                                  : ValueRange{0, kMinImageExtent - 1};
  const std::string sampler =
      use_integer_coordinates && !has_addressing_mode ? "" : CreateSampler(writer, sampling) + ", ";
  const std::string coordinates = writer.GenerateExpression(
      {{use_integer_coordinates ? Scalar::kInt : Scalar::kFloat, image->GetCoordinateWidth()},
       range,
       1});
  return writer.ConvertExpression(
      absl::Substitute("read_image$0($1, $2$3)", image->suffix, image->name, sampler, coordinates),
      image->color_type, {}, constraints);
}

OptionalText GenerateImageWrite(KernelWriter& writer) {
  const std::optional<ImageParameter> image = CreateImageParameter(writer, Access::kWriteOnly, {});
  if (!image) return std::nullopt;
  constexpr absl::string_view kCoordinateFormats[] = {"(int)i", "(int2)(i % $1, i / $1)",
                                                      "(int4)(i % $0, i / $0 % $0, i / $1, 0)"};
  const ValueRange range = writer.random.DrawOneIn(2) ? ValueRange{} : ValueRange{-1, 1};
  return absl::Substitute("write_image$0($1, $2, $3);\n", image->suffix, image->name,
                          absl::Substitute(kCoordinateFormats[GetAxisCount(image->type) - 1],
                                           kMinImageExtent, kMinImageExtent * kMinImageExtent),
                          writer.GenerateValue(image->color_type, range));
}

}  // namespace clobber::kernels
