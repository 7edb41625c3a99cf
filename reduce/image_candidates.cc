// Reduction candidates that change an image's type or format and adjust its users.
#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/match.h"
#include "reduce/candidates.h"
#include "reduce/retarget.h"
#include "reduce/scenario_edits.h"
#include "scenario/layout.h"

namespace clobber {
namespace {

class ImageConversion {
 public:
  ImageConversion(const DeclareImage& original_image, ImageType type, ImageFormat format)
      : original_image_(original_image), type_(type), format_(format) {
    // Remove the shortest axes, which are the least likely to affect the bug.
    Size3 size = ReplaceZerosWithOnes(original_image.size);
    if (IsImageArray(original_image.type) && IsImageArray(type))
      size[GetAxisCount(original_image.type) - 1] = UINT64_MAX;
    if (original_image.type == ImageType::k1dArray && type == ImageType::k2dArray)
      source_axes_ = {0, 2, 1};
    for (int axis_count = 3; axis_count > GetAxisCount(type); --axis_count) {
      const auto shortest_axis =
          std::min_element(source_axes_.rend() - axis_count, source_axes_.rend(),
                           [&](int a, int b) { return size[a] < size[b]; });
      std::rotate(shortest_axis.base() - 1, shortest_axis.base(), source_axes_.end());
    }
  }

  // Converts the image declared at `index`. If `convert_all_matching`, also converts every image
  // with the same type and format, as a copy requires.
  Scenario ConvertScenarioImages(Scenario scenario, size_t index, bool convert_all_matching) const {
    for (size_t i = scenario.statements.size(); i-- > 0;) {
      auto* image = scenario.statements[i].GetCommand<DeclareImage>();
      if (!image || (i != index &&
                     !(convert_all_matching && image->GetFormat() == original_image_.GetFormat())))
        continue;
      const bool is_reshaped = image->type == original_image_.type && type_ != original_image_.type;
      const Name name = image->name;
      for (size_t use_index = i; use_index < scenario.statements.size(); ++use_index) {
        if (use_index == i || UsesImage(scenario.statements[use_index], name))
          AdjustFields(scenario, use_index, is_reshaped);
      }
      image->order = format_.order;
      image->channel_type = format_.type;
      if (is_reshaped) ChangeImageType(scenario, i);
    }
    return scenario;
  }

 private:
  static bool UsesImage(const Statement& statement, Name name) {
    bool is_used = false;
    VisitNames(statement, Field::Role::kReference,
               [&](Name used_name) { is_used |= used_name == name; });
    return is_used && !GetArguments(statement);
  }

  uint64_t ScaleByteCount(uint64_t byte_count) const {
    const uint64_t old_texel_size = GetTexelSize(original_image_.GetFormat());
    return (byte_count + old_texel_size - 1) / old_texel_size * GetTexelSize(format_);
  }

  // Adjusts the byte counts and coordinates of statement `index`, and grows the buffers that store
  // the texels.
  void AdjustFields(Scenario& scenario, size_t index, bool is_reshaped) const {
    Statement& statement = scenario.statements[index];
    for (const Field& field : GetCommandSpec(statement).fields) {
      const FieldRef value = field.GetReference(statement);
      if (Size3* const* size = std::get_if<Size3*>(&value); size && is_reshaped) {
        const Size3 old_size = std::exchange(**size, {});
        for (int axis = 0; axis < GetAxisCount(type_); ++axis)
          (**size)[axis] = old_size[source_axes_[axis]];
      } else if (uint64_t* const* byte_count = std::get_if<uint64_t*>(&value)) {
        const bool is_removed =
            is_reshaped && field.key == "slice_pitch"_name && GetAxisCount(type_) < 3;
        **byte_count = is_removed ? 0 : ScaleByteCount(**byte_count);
      } else if (field.key == "buffer"_name) {
        GrowBuffer(scenario, index, *std::get<Name*>(value));
      }
    }
  }

  void GrowBuffer(Scenario& scenario, size_t use_index, Name buffer_name) const {
    const std::optional<size_t> index = FindDeclaration(scenario, use_index, buffer_name);
    if (!index) return;
    Statement& statement = scenario.statements[*index];
    if (auto* buffer = statement.GetCommand<DeclareBuffer>()) {
      buffer->size = std::max(buffer->size, ScaleByteCount(buffer->size));
    } else if (auto* sub_buffer = statement.GetCommand<DeclareSubBuffer>()) {
      sub_buffer->size = std::max(sub_buffer->size, ScaleByteCount(sub_buffer->size));
      GrowBuffer(scenario, *index, sub_buffer->parent);
    }
  }

  void ChangeImageType(Scenario& scenario, size_t index) const {
    DeclareImage& image = *scenario.statements[index].GetCommand<DeclareImage>();
    image.type = type_;
    if (type_ != ImageType::k1dBuffer) {
      if (!image.buffer.empty()) image.data = Data::MakeRandom(1);
      image.buffer = Name();
    } else if (image.buffer.empty()) {
      image.row_pitch = 0;
      image.buffer = Name(absl::StrCat(image.name.GetText(), "_storage"));
      DeclareBuffer buffer{
          {}, image.buffer, MakeStorageRegion(image).GetByteCount(), image.backing, image.data};
      scenario.statements.insert(scenario.statements.begin() + static_cast<ptrdiff_t>(index),
                                 {std::move(buffer)});
      AssignLineNumbers(scenario);
    }
  }

  const DeclareImage original_image_;
  const ImageType type_;
  const ImageFormat format_;
  std::array<int, 3> source_axes_{0, 1, 2};  // for each new axis, the original axis
};

// Rewrites every kernel that takes the image to use `type` and `format`. Returns nullopt if no
// program changes.
std::optional<Scenario> RetargetKernels(Scenario scenario, const DeclareImage& original_image,
                                        ImageType type, ImageFormat format) {
  bool is_changed = false;
  for (Statement& statement : scenario.statements) {
    auto* program = statement.GetCommand<DeclareProgram>();
    if (!program) continue;
    ProgramSource source = RetargetProgram(
        *program->source, {original_image.type, GetColorType(original_image.channel_type)},
        {type, GetColorType(format.type)});
    if (!source || source->text == program->source->text) continue;
    program->source = std::move(source);
    is_changed = true;
  }
  return is_changed ? std::optional(std::move(scenario)) : std::nullopt;
}

}  // namespace

bool EnumerateSamplerArgumentCandidates(const Scenario& scenario, size_t index,
                                        CandidateCallback try_candidate) {
  Scenario candidate = scenario;
  ProgramSource& source = candidate.statements[index].GetCommand<DeclareProgram>()->source;
  SamplerSettings sampling;
  source = ConvertSamplerToParameter(*source, sampling);
  if (!source) return false;
  const Name name(absl::StrCat("sampler_of_", candidate.statements[index].line_number));
  const auto parameter_index = static_cast<uint32_t>(source->kernels[0].parameters.size() - 1);
  for (Statement& statement : candidate.statements) {
    if (auto* launch = statement.GetCommand<Launch>())
      launch->arguments.push_back({parameter_index, name});
  }
  candidate.statements.insert(
      candidate.statements.begin() + static_cast<ptrdiff_t>(index) + 1,
      {DeclareSampler{name, sampling.is_normalized, sampling.addressing, sampling.filter}});
  AssignLineNumbers(candidate);
  return try_candidate(candidate);
}

bool EnumerateImageCandidates(const Scenario& scenario, size_t index, ImageType type,
                              ImageFormat format, CandidateCallback try_candidate) {
  const DeclareImage& original_image = *scenario.statements[index].GetCommand<DeclareImage>();
  if (GetTexelSize(format) == 0) return false;
  const ImageConversion conversion(original_image, type, format);
  const Scenario single_conversion = conversion.ConvertScenarioImages(scenario, index, false);
  const Scenario full_conversion = conversion.ConvertScenarioImages(scenario, index, true);
  // Data that was reduced for the old layout may make the relevant texels equal in the new one.
  const auto try_with_data_variants = [&](Scenario candidate) {
    if (try_candidate(candidate)) return true;
    auto* image = candidate.statements[index].GetCommand<DeclareImage>();
    if (!image || !image->buffer.empty() || image->data.kind != Data::Kind::kLiteral ||
        image->data == Data())
      return false;
    image->data = Data::MakeRandom(1);
    return try_candidate(candidate);
  };
  if (try_with_data_variants(single_conversion) ||
      (full_conversion != single_conversion && try_candidate(full_conversion)))
    return true;
  const std::optional<Scenario> retargeted_scenario =
      RetargetKernels(full_conversion, original_image, type, format);
  return retargeted_scenario && try_with_data_variants(*retargeted_scenario);
}

}  // namespace clobber
