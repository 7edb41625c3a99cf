#include "export/data.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"

namespace clobber::repro {
namespace {

// Arrays up to this length use an initializer list; longer ones are filled by a loop.
constexpr uint64_t kMaxInitializerCount = 16;

struct TypedExpression {
  Scalar type;
  std::string text;
};

// Formats `values` as literals of `type` if C can represent them all, and otherwise as bit
// patterns.
TypedExpression FormatValueList(Scalar type, absl::Span<const uint64_t> values) {
  const bool has_literals =
      std::ranges::all_of(values, [type](uint64_t bits) { return HasCLiteral(type, bits); });
  return {has_literals ? type : GetBitsType(type),
          absl::StrJoin(values, ", ", [&](std::string* text, uint64_t bits) {
            *text += has_literals ? FormatCLiteral(type, bits) : FormatHexLiteral(bits);
          })};
}

// Returns a C expression for element `i` of `data`, as Data::GetElement() defines it.
TypedExpression FormatElementExpression(const Data& data) {
  const Scalar type = data.type;
  const auto format_conversion = [type](const std::string& value) {
    return type == Scalar::kHalf ? absl::StrCat("cl_half_from_double(", value, ", CL_HALF_RTE)")
                                 : value;
  };
  const std::string seed = FormatCLiteral(Scalar::kUlong, data.seed);
  switch (data.kind) {
    case Data::Kind::kLiteral: {
      TypedExpression value_list = FormatValueList(type, data.values);
      if (data.values.size() == 1) return value_list;
      return {value_list.type, absl::Substitute("($0[]){$1}[i % $2]", GetCTypeName(value_list.type),
                                                value_list.text, data.values.size())};
    }
    case Data::Kind::kCounter:
      return {type, format_conversion("i + 1")};
    case Data::Kind::kRandom:
      return {type, absl::StrCat("draw_bits(", seed, ", i)")};
    case Data::Kind::kEdgeValues:
      return {GetBitsType(type),
              absl::Substitute("draw_boundary_biased($0, i, $1, (cl_ulong[]){$2})", seed,
                               GetEdgeValues(type).size(),
                               FormatValueList(GetBitsType(type), GetEdgeValues(type)).text)};
    case Data::Kind::kRange:
      break;
  }
  const Scalar wide_type = IsFloat(type) ? Scalar::kDouble : type;
  const auto format_bound = [&](uint64_t bits) {
    return FormatCLiteral(wide_type,
                          IsFloat(type) ? EncodeFloat(wide_type, DecodeFloat(type, bits)) : bits);
  };
  return {type, format_conversion(absl::Substitute(
                    "draw_$0_in_range($1, i, $2, $3)", IsFloat(type) ? "real" : "integer", seed,
                    format_bound(data.values[0]), format_bound(data.values[1])))};
}

}  // namespace

std::string DeclareDataArray(const std::string& name, const calls::HostMemory& memory,
                             CodeBuffer& code) {
  using Use = calls::HostMemory::Usage;
  const Data& data = *memory.data;
  const uint64_t element_size = GetSize(data.type);
  const uint64_t element_count =
      (memory.size + (memory.is_misaligned ? 1 : 0) + element_size - 1) / element_size;
  const bool is_uniform = data.kind == Data::Kind::kLiteral && data.values.size() == 1;
  if (element_count <= (is_uniform ? 4 : kMaxInitializerCount) &&
      memory.usage != Use::kBackingStore && !memory.is_misaligned) {
    std::vector<uint64_t> values;
    for (uint64_t i = 0; i < element_count; ++i) values.push_back(data.GetElement(i));
    const TypedExpression value_list = FormatValueList(data.type, values);
    code.AppendLine(memory.usage == Use::kSource ? "static const " : "",
                    GetCTypeName(value_list.type), " ", name, "[] = {", value_list.text, "};");
    return name;
  }
  const TypedExpression element_expression = FormatElementExpression(data);
  const std::string type = GetCTypeName(element_expression.type);
  if (memory.usage == Use::kBackingStore) {
    code.AppendLine(type, " *", name, " = memalign(", kHostAlignment, ", ",
                    element_count * element_size, ");");
  } else if (memory.size > kMaxStaticArraySize) {
    code.AppendLine("static ", type, " *", name, ";");
    code.AppendLine("if (!", name, ") ", name, " = malloc(", element_count * element_size, ");");
  } else {
    code.AppendLine("static ", type, " ", name, "[", element_count, "];");
  }
  code.AppendLine("for (size_t i = 0; i < ", element_count, "; i++) ", name,
                  "[i] = ", element_expression.text, ";");
  if (!memory.is_misaligned) return name;
  code.AppendLine("memmove((char *)", name, " + 1, ", name, ", ", memory.size, ");");
  return absl::StrCat("(char *)", name, " + 1");
}

}  // namespace clobber::repro
