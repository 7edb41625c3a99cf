#include "reduce/retarget.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace clobber {
namespace {

std::string GetImageTypeName(ImageType type) {
  return absl::StrCat("image", GetEnumName(type), "_t");
}

absl::string_view GetColorSuffix(Scalar color_type) {
  return color_type == Scalar::kUint ? "ui" : color_type == Scalar::kInt ? "i" : "f";
}

// Returns the arguments of the call whose opening parenthesis is at `offset`, and advances `offset`
// past the closing parenthesis.
std::vector<std::string> ParseCallArguments(absl::string_view text, size_t& offset) {
  std::vector<std::string> arguments(1);
  int depth = 0;
  for (++offset; depth > 0 || text[offset] != ')'; ++offset) {
    const char character = text[offset];
    depth += (character == '(' || character == '{') - (character == ')' || character == '}');
    if (character == ',' && depth == 0) {
      arguments.emplace_back();
    } else {
      arguments.back() += character;
    }
  }
  ++offset;
  for (std::string& argument : arguments) absl::StripAsciiWhitespace(&argument);
  return arguments;
}

struct ImageCallRewriter {
  ImageKind old_kind;
  ImageKind new_kind;
  std::vector<std::string> image_names;  // names of the parameters to convert
  absl::string_view lane_type;           // scalar type of coordinates used with a sampler

  std::string ConvertCoordinate(const std::string& old_coordinate, absl::string_view type) const {
    const int old_axis_count = GetAxisCount(old_kind.type);
    const int axis_count = GetAxisCount(new_kind.type);
    if (axis_count == old_axis_count) return old_coordinate;
    std::vector<std::string> lanes(axis_count == 3 ? 4 : axis_count, "0");
    for (int axis = 0; axis < std::min(axis_count, old_axis_count); ++axis) {
      const bool is_layer_axis = IsImageArray(old_kind.type) && IsImageArray(new_kind.type) &&
                                 axis == std::min(axis_count, old_axis_count) - 1;
      lanes[is_layer_axis ? axis_count - 1 : axis] =
          old_axis_count == 1
              ? old_coordinate
              : absl::StrCat("(", old_coordinate, ").s", is_layer_axis ? old_axis_count - 1 : axis);
    }
    if (axis_count == 1) return lanes[0];
    return absl::StrCat("(", type, lanes.size(), ")(", absl::StrJoin(lanes, ", "), ")");
  }

  std::string RewriteCalls(absl::string_view text, bool is_write) const {
    const absl::string_view function_prefix = is_write ? "write_image" : "read_image";
    const std::string call_prefix =
        absl::StrCat(function_prefix, GetColorSuffix(old_kind.color_type), "(");
    std::string result;
    size_t copied_length = 0;
    for (size_t start_offset;
         (start_offset = text.find(call_prefix, copied_length)) != absl::string_view::npos;) {
      size_t end_offset = start_offset + call_prefix.size() - 1;
      std::vector<std::string> arguments = ParseCallArguments(text, end_offset);
      const bool is_target_image = std::ranges::contains(image_names, arguments[0]);
      absl::StrAppend(&result,
                      text.substr(copied_length,
                                  (is_target_image ? start_offset : end_offset) - copied_length));
      copied_length = end_offset;
      if (!is_target_image) continue;
      const bool has_sampler = !is_write && arguments.size() == 3;
      std::string& coordinate = arguments[has_sampler ? 2 : 1];
      coordinate = ConvertCoordinate(coordinate, has_sampler ? lane_type : "int");
      const auto cast_color = [this](Scalar color_type, const std::string& value) {
        return old_kind.color_type == new_kind.color_type
                   ? value
                   : absl::StrCat("as_", GetEnumName(color_type), "4(", value, ")");
      };
      if (is_write) arguments[2] = cast_color(new_kind.color_type, arguments[2]);
      const std::string call = absl::StrCat(function_prefix, GetColorSuffix(new_kind.color_type),
                                            "(", absl::StrJoin(arguments, ", "), ")");
      result += is_write ? call : cast_color(old_kind.color_type, call);
    }
    return absl::StrCat(result, text.substr(copied_length));
  }
};

}  // namespace

std::shared_ptr<const clc::Program> RetargetProgram(const clc::Program& program, ImageKind old_kind,
                                                    ImageKind new_kind) {
  ImageCallRewriter rewriter{old_kind, new_kind, {}, "int"};
  for (const clc::Kernel& kernel : program.kernels) {
    if (kernel.features.HasFeature({"float coordinates"_name})) rewriter.lane_type = "float";
    for (const clc::Parameter& parameter : kernel.parameters) {
      if (parameter.kind == clc::Parameter::Kind::kImage && parameter.image_type == old_kind.type) {
        rewriter.image_names.emplace_back(parameter.name.GetText());
      }
    }
  }
  std::string text = rewriter.RewriteCalls(rewriter.RewriteCalls(program.text, false), true);
  absl::StrReplaceAll({{GetImageTypeName(old_kind.type), GetImageTypeName(new_kind.type)}}, &text);
  return clc::ParseProgram(text).value_or(nullptr);
}

std::shared_ptr<const clc::Program> ConvertSamplerToParameter(const clc::Program& program,
                                                              SamplerSettings& sampling) {
  if (program.kernels.size() != 1) return nullptr;
  std::string text = program.text;
  const size_t value_offset = text.find(" = CLK_");
  const size_t start_offset = text.rfind("sampler_t ", value_offset);
  if (value_offset == std::string::npos || start_offset == std::string::npos) return nullptr;
  const size_t end_offset = text.find(';', value_offset) + 1;
  const std::string flags =
      absl::AsciiStrToLower(text.substr(value_offset, end_offset - value_offset));
  sampling = {
      .is_normalized = absl::StrContains(flags, "coords_true"),
      .filter = absl::StrContains(flags, "linear") ? FilterMode::kLinear : FilterMode::kNearest};
  for (const AddressingMode mode : {AddressingMode::kClamp, AddressingMode::kClampToEdge,
                                    AddressingMode::kRepeat, AddressingMode::kMirroredRepeat}) {
    if (absl::StrContains(flags, absl::StrCat("address_", GetEnumName(mode))))
      sampling.addressing = mode;
  }
  const std::string parameter = text.substr(start_offset, value_offset - start_offset);
  const size_t line_offset = text.rfind('\n', start_offset) + 1;
  text.erase(line_offset, end_offset - line_offset);
  const size_t body_offset =
      text.find(") {", text.find(absl::StrCat("void ", program.kernels[0].name.GetText(), "(")));
  if (body_offset == std::string::npos) return nullptr;
  return clc::ParseProgram(text.insert(body_offset, ", " + parameter)).value_or(nullptr);
}

}  // namespace clobber
