// Most reads address one exact texel inside the image. Those are gathered one component at a time;
// the others go through the sampler individually.
#include "reference/image/access.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "reference/image/sampler.h"
#include "reference/image/texel.h"
#include "reference/simd_clones.h"
#include "reference/values/lanes.h"

namespace clobber {
namespace {

// Returns lane `lane` of the float or integer `value` as an interval.
Interval GetLaneInterval(const Value& value, size_t lane) {
  if (IsFloat(value.type.scalar)) return GetInterval(value, lane);
  const auto x = static_cast<double>(static_cast<int64_t>(value.bits[lane]));
  return {x, x, value.definedness[lane] == Definedness::kKnown};
}

void SetLaneInterval(Value& result, size_t lane, Interval x) {
  if (IsFloat(result.type.scalar)) return SetInterval(result, lane, x);
  result.definedness[lane] =
      x.is_specified && x.low == x.high ? Definedness::kKnown : Definedness::kUnspecified;
  result.bits[lane] = static_cast<int64_t>(x.low);
}

void ReportSamplingFault(SamplingFault fault, EvaluationContext& evaluation) {
  evaluation.undefined_message = fault.message;
  evaluation.section = fault.section;
}

std::optional<SamplingFault> FindReadFault(ImageFormat format, SamplerSettings sampling,
                                           Scalar coordinate_type, Scalar color_type) {
  static constexpr char kSection[] = "Built-in Image Read Functions";
  const bool is_repeating = sampling.addressing >= AddressingMode::kRepeat;
  const bool is_linear = sampling.filter == FilterMode::kLinear;
  if (color_type != GetColorType(format.type)) {
    return SamplingFault{
        "a read_image function whose result type does not match the image's channel data type",
        kSection};
  }
  if (is_repeating && !sampling.is_normalized) {
    return SamplingFault{
        "a sampler with repeat or mirrored-repeat addressing and unnormalized coordinates",
        "Samplers"};
  }
  if (!IsFloat(coordinate_type) && (sampling.is_normalized || is_linear)) {
    return SamplingFault{
        "integer coordinates with a sampler that uses normalized coordinates or linear filtering",
        kSection};
  }
  if (!IsFloat(color_type) && is_linear)
    return SamplingFault{"read_imagei or read_imageui with CLK_FILTER_LINEAR", kSection};
  return std::nullopt;
}

constexpr size_t kGatherBatchSize = 256;

// Up to kGatherBatchSize adjacent work-items.
struct GatherBatch {
  size_t first_item;
  size_t item_count;
  // True if the work-item addresses exactly one texel, inside the image. If false, its offset is
  // still that of a valid texel.
  std::array<uint8_t, kGatherBatchSize> is_direct;
  std::array<uint64_t, kGatherBatchSize> offsets;
};

CLOBBER_SIMD_CLONES void ComputeTexelOffsets(const ImageView& __restrict image,
                                             const Value& coordinates,
                                             GatherBatch& __restrict batch) {
  constexpr uint64_t kOutOfBoundsBit = uint64_t{1} << 63;
  const size_t item_count = batch.item_count;
  std::fill_n(batch.is_direct.begin(), item_count, 1);
  std::fill_n(batch.offsets.begin(), item_count, image.offset);
  uint64_t out_of_bounds_flags = 0;
  for (int axis = 0; axis < GetAxisCount(image.type); ++axis) {
    const size_t first_lane = axis * coordinates.item_count + batch.first_item;
    const uint64_t size = image.size[axis];
    // A 32-bit multiplication is faster, and a scenario's memory limit bounds every stride that is
    // used.
    const auto stride = static_cast<uint32_t>(image.strides[axis]);
    const Definedness* const definedness = coordinates.definedness + first_lane;
    for (size_t i = 0; i < item_count; ++i)
      batch.is_direct[i] &= static_cast<int>(definedness[i] == Definedness::kKnown);
    const auto add_axis_offsets = [&](auto get_index) {
      for (size_t i = 0; i < item_count; ++i) {
        const uint64_t index = get_index(first_lane + i);
        const uint64_t out_of_bounds_bit = (index | (size - 1 - index)) & kOutOfBoundsBit;
        batch.offsets[i] =
            (batch.offsets[i] + (out_of_bounds_bit ? 0 : index & 0xffffffff) * stride) |
            out_of_bounds_bit;
        out_of_bounds_flags |= out_of_bounds_bit;
      }
    };
    if (!IsFloat(coordinates.type.scalar)) {
      add_axis_offsets([bits = coordinates.bits](size_t lane) { return bits[lane]; });
      continue;
    }
    const bool is_layer_axis = IsImageArray(image.type) && axis == GetAxisCount(image.type) - 1;
    add_axis_offsets([&](size_t lane) {
      const double x = coordinates.low[lane];
      if (x != coordinates.high[lane] || !(x >= 0 && x < 0x1p31)) return size;
      return static_cast<uint64_t>(is_layer_axis ? std::nearbyint(x) : x);
    });
  }
  for (size_t i = 0; out_of_bounds_flags != 0 && i < item_count; ++i) {
    if ((batch.offsets[i] & kOutOfBoundsBit) == 0) continue;
    batch.is_direct[i] = 0;
    batch.offsets[i] = image.offset;
  }
}

// The lower and the upper bound.
using BoundsPair = double __attribute__((vector_size(16)));
using ChannelLookupTable = std::array<BoundsPair, 256>;

// Returns the interval that each code of a normalized 8-bit channel converts to.
const ChannelLookupTable& GetChannelLookupTable(Channel::Kind kind, bool is_embedded) {
  using enum Channel::Kind;
  static const auto tables = [] {
    std::array<std::array<ChannelLookupTable, 2>, 3> new_tables;
    for (const Channel::Kind channel_kind : {kUnorm, kSnorm, kSrgb}) {
      for (const bool is_embedded_profile : {false, true}) {
        EvaluationContext evaluation{.float_rules = {.is_embedded = is_embedded_profile}};
        for (uint64_t bits = 0; bits < 256; ++bits) {
          const Interval x =
              ReadChannel({channel_kind}, ConvertBitsToCode({channel_kind}, bits), evaluation);
          new_tables[static_cast<int>(channel_kind) - static_cast<int>(kUnorm)][is_embedded_profile]
                    [bits] = BoundsPair{x.low, x.high};
        }
      }
    }
    return new_tables;
  }();
  return tables[static_cast<int>(kind) - static_cast<int>(kUnorm)][is_embedded];
}

// Treats every byte of `data` as exact.
void GatherComponent(const uint8_t* data, const TexelLayout& layout, int component,
                     const GatherBatch& batch, Value& result, EvaluationContext& evaluation) {
  const size_t first_lane = component * result.item_count + batch.first_item;
  const size_t item_count = batch.item_count;
  const std::optional<Channel>& channel = layout.GetSourceChannel(component);
  if (!channel) {
    for (size_t i = 0; i < item_count; ++i)
      SetLaneInterval(result, first_lane + i, TexelLayout::GetDefaultComponent(component));
    return;
  }
  data += channel->bit_offset / 8;
  std::fill_n(result.definedness + first_lane, item_count, Definedness::kKnown);
  if (channel->bit_count == 8 && IsFloat(result.type.scalar)) {
    const ChannelLookupTable& table =
        GetChannelLookupTable(channel->kind, evaluation.float_rules.is_embedded);
    double* __restrict const low = result.low + first_lane;
    double* __restrict const high = result.high + first_lane;
    // Processes two work-items at a time, which halves the stores.
    for (size_t i = 0; i + 1 < item_count; i += 2) {
      const BoundsPair first_bounds = table[data[batch.offsets[i]]];
      const BoundsPair second_bounds = table[data[batch.offsets[i + 1]]];
      const BoundsPair lower_bounds = {first_bounds[0], second_bounds[0]};
      const BoundsPair upper_bounds = {first_bounds[1], second_bounds[1]};
      std::memcpy(low + i, &lower_bounds, sizeof lower_bounds);
      std::memcpy(high + i, &upper_bounds, sizeof upper_bounds);
    }
    const BoundsPair last_bounds = table[data[batch.offsets[item_count - 1]]];
    low[item_count - 1] = last_bounds[0];
    high[item_count - 1] = last_bounds[1];
    return;
  }
  const IntegerWrapper wrap_integer(
      GetIntegerType(channel->bit_count / 8, channel->IsSignedType()));
  for (size_t i = 0; i < item_count; ++i) {
    const uint8_t* const address = data + batch.offsets[i];
    uint32_t bits = *address;
    if (channel->bit_count == 16) std::memcpy(&bits, address, 2);
    if (channel->bit_count == 32) std::memcpy(&bits, address, 4);
    if (IsFloat(result.type.scalar)) {
      SetInterval(result, first_lane + i,
                  ReadChannel(*channel, ConvertBitsToCode(*channel, bits), evaluation));
    } else {
      result.bits[first_lane + i] = wrap_integer(bits);
    }
  }
}

// The next batch usually reads the texels that follow those of `batch`.
void PrefetchNextTexels(const Bytes& bytes, const GatherBatch& batch) {
  constexpr size_t kCacheLineSize = 64;
  const size_t last_offset = batch.offsets[batch.item_count - 1];
  const size_t end = std::min(last_offset + 4 * batch.item_count, bytes.size());
  for (size_t offset = last_offset; offset < end; offset += kCacheLineSize)
    __builtin_prefetch(bytes.data() + offset);
}

void SetColor(Value& result, size_t work_item_index,
              const std::variant<Color, SamplingFault>& sample, EvaluationContext& evaluation) {
  const Color* const color = std::get_if<Color>(&sample);
  if (color == nullptr) ReportSamplingFault(std::get<SamplingFault>(sample), evaluation);
  for (int component = 0; component < result.type.width; ++component) {
    const size_t lane = component * result.item_count + work_item_index;
    if (color == nullptr) result.definedness[lane] = Definedness::kUndefined;
    if (color != nullptr) SetLaneInterval(result, lane, (*color)[component]);
  }
}

}  // namespace

void ReadImageValues(const ImageView& image, std::optional<SamplerSettings> sampling,
                     const Value& coordinates, Value& result, EvaluationContext& evaluation) {
  const SamplerSettings effective_sampling = sampling.value_or(SamplerSettings{});
  if (const std::optional<SamplingFault> fault = FindReadFault(
          image.format, effective_sampling, coordinates.type.scalar, result.type.scalar)) {
    std::fill_n(result.definedness, result.GetElementCount(), Definedness::kUndefined);
    return ReportUndefinedLanes(result, fault->message, fault->section, evaluation);
  }
  const TexelLayout layout(image.format);
  const bool use_gather = !effective_sampling.is_normalized &&
                          effective_sampling.filter == FilterMode::kNearest &&
                          !layout.IsPackedFormat();
  const Bytes& bytes = *image.bytes;
  GatherBatch batch;
  for (batch.first_item = 0; batch.first_item < result.item_count;
       batch.first_item += kGatherBatchSize) {
    batch.item_count = std::min(kGatherBatchSize, result.item_count - batch.first_item);
    if (use_gather) {
      ComputeTexelOffsets(image, coordinates, batch);
      PrefetchNextTexels(bytes, batch);
      for (int component = 0; component < result.type.width; ++component) {
        GatherComponent(bytes.data(), layout, component, batch, result, evaluation);
      }
      if (bytes.HasOnlyExactBytes() &&
          std::memchr(batch.is_direct.data(), 0, batch.item_count) == nullptr)
        continue;
    }
    for (size_t i = 0; i < batch.item_count; ++i) {
      const size_t work_item_index = batch.first_item + i;
      if (!evaluation.active_mask[work_item_index] ||
          (use_gather && batch.is_direct[i] &&
           bytes.IsExactRange(batch.offsets[i], layout.size()))) {
        continue;
      }
      SamplePoint point{.is_float = IsFloat(coordinates.type.scalar)};
      for (int axis = 0; axis < GetAxisCount(image.type); ++axis) {
        point.coordinates[axis] =
            GetLaneInterval(coordinates, axis * result.item_count + work_item_index);
      }
      SetColor(result, work_item_index, SampleImage(image, layout, sampling, point, evaluation),
               evaluation);
    }
  }
}

std::optional<InvalidCoordinateItem> LocateTexels(const ImageView& image, const Value& coordinates,
                                                  const uint8_t* active_mask, uint64_t* offsets) {
  GatherBatch batch;
  for (batch.first_item = 0; batch.first_item < coordinates.item_count;
       batch.first_item += kGatherBatchSize) {
    batch.item_count = std::min(kGatherBatchSize, coordinates.item_count - batch.first_item);
    ComputeTexelOffsets(image, coordinates, batch);
    for (size_t i = 0; i < batch.item_count; ++i) {
      if (active_mask[batch.first_item + i] && !batch.is_direct[i])
        return InvalidCoordinateItem{batch.first_item + i};
      offsets[batch.first_item + i] = batch.offsets[i];
    }
  }
  return std::nullopt;
}

void WriteImageValues(const ImageView& image, const uint64_t* offsets, const Value& color,
                      EvaluationContext& evaluation) {
  const TexelLayout layout(image.format);
  for (size_t work_item_index = 0; work_item_index < color.item_count; ++work_item_index) {
    if (!evaluation.active_mask[work_item_index]) continue;
    if (color.type.scalar != GetColorType(image.format.type)) {
      return ReportSamplingFault(
          {"a write_image function whose color type does not match the image's channel data type",
           "Built-in Image Write Functions"},
          evaluation);
    }
    Color components;
    for (int component = 0; component < color.type.width; ++component) {
      components[component] =
          GetLaneInterval(color, component * color.item_count + work_item_index);
    }
    layout.WriteColor(components, *image.bytes, offsets[work_item_index], evaluation);
  }
}

// The specification defines no conversion for a fill, so that of a write applies. [Filling Image
// Objects]
Bytes ConvertFillColorToTexel(ImageFormat format, const uint8_t* color,
                              EvaluationContext& evaluation) {
  const Scalar type = GetColorType(format.type);
  const Channel source_channel{IsFloat(type)          ? Channel::Kind::kFloat
                               : type == Scalar::kInt ? Channel::Kind::kSigned
                                                      : Channel::Kind::kUnsigned,
                               32};
  Color components;
  for (int component = 0; component < 4; ++component) {
    uint32_t bits = 0;
    std::memcpy(&bits, color + 4 * component, sizeof bits);
    components[component] = ConvertBitsToCode(source_channel, bits);
  }
  const TexelLayout layout(format);
  Bytes texel{std::vector<uint8_t>(layout.size())};
  layout.WriteColor(components, texel, 0, evaluation);
  return texel;
}

}  // namespace clobber
