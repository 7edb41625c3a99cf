// For each axis, computes the texels that a driver may select. The permitted color interval covers
// the colors of every combination.
#include "reference/image/sampler.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>

namespace clobber {
namespace {

constexpr SamplingFault kOutOfBoundsRead{
    "read_image coordinates outside the image, with CLK_ADDRESS_NONE or no sampler", "Samplers"};
constexpr SamplingFault kNonFiniteCoordinate{"image coordinates that may be infinite or NaN",
                                             "Addressing and Filter Modes"};
constexpr SamplingFault kNonFiniteTexel{"linear filtering of texels that may be infinite or NaN",
                                        "Addressing and Filter Modes"};

// The specification bounds only unnormalized nearest addressing. In other modes a coordinate may be
// off by the conformance suite's tolerance, in texels, plus its own rounding error.
constexpr double kAddressTolerance = 0.1;
// With Leniency::kSampling. A color that no coordinate within this distance explains shows that the
// filter mode is not honored.
constexpr double kLenientAddressTolerance = 0.25;
constexpr double kCoordinateRoundingError = 0x1p-21;
// A point that may select more texels than this on one axis yields an unspecified color.
constexpr int kMaxTaps = 4;
constexpr int64_t kBorderTexel = -1;

struct AxisTaps {
  struct Tap {
    int64_t texel_index = 0;
    double weight = 1;  // in the ideal linear filter
  };
  std::array<Tap, kMaxTaps> taps;
  int tap_count = 1;       // 0 if the texels are indeterminate
  double uncertainty = 0;  // of the position, in texels
  // The permitted coordinates, relative to the center of the first tap.
  Interval position;

  absl::Span<const Tap> GetTaps() const { return {taps.data(), static_cast<size_t>(tap_count)}; }
};

int64_t ApplyAddressingMode(int64_t index, int64_t size, AddressingMode addressing) {
  const auto compute_modulo = [](int64_t x, int64_t modulus) {
    return (x % modulus + modulus) % modulus;
  };
  switch (addressing) {
    case AddressingMode::kClampToEdge:
      return std::clamp<int64_t>(index, 0, size - 1);
    case AddressingMode::kRepeat:
      return compute_modulo(index, size);
    case AddressingMode::kMirroredRepeat:
      return std::min(compute_modulo(index, 2 * size), compute_modulo(-1 - index, 2 * size));
    default:
      return index >= 0 && index < size ? index : kBorderTexel;
  }
}

using Blend = std::array<ExactInterval, 4>;

void AddWeightedColor(const Color& color, double weight, Blend& blend) {
  for (int component = 0; component < 4; ++component) {
    blend[component].low += weight * color[component].low;
    blend[component].high += weight * color[component].high;
  }
}

class Sampler {
 public:
  Sampler(const ImageView& image, const TexelLayout& layout,
          std::optional<SamplerSettings> sampling, EvaluationContext& evaluation)
      : image_(image),
        layout_(layout),
        has_sampler_(sampling.has_value()),
        sampling_(sampling.value_or(SamplerSettings{})),
        evaluation_(evaluation) {}

  std::variant<Color, SamplingFault> SampleAtPoint(const SamplePoint& point) {
    const std::variant<Color, SamplingFault> strict_sample =
        SampleWithTolerance(point, kAddressTolerance);
    const Color* const strict_color = std::get_if<Color>(&strict_sample);
    if (!strict_color || !(sampling_.is_normalized || IsLinearFilter()) ||
        !evaluation_.leniency.UseLeniency(Leniency::kSampling)) {
      return strict_sample;
    }
    is_lenient_ = true;
    const std::variant<Color, SamplingFault> lenient_sample =
        SampleWithTolerance(point, kLenientAddressTolerance);
    const Color* const lenient_color = std::get_if<Color>(&lenient_sample);
    Color color = *strict_color;
    for (int component = 0; component < 4; ++component)
      color[component].IncludeInterval(lenient_color ? (*lenient_color)[component]
                                                     : Interval::MakeUnspecified());
    return color;
  }

 private:
  std::variant<Color, SamplingFault> SampleWithTolerance(const SamplePoint& point,
                                                         double tolerance) {
    std::array<AxisTaps, 3> taps_by_axis;
    for (int axis = 0; axis < GetAxisCount(image_.type); ++axis) {
      Interval x = point.coordinates[axis];
      if (point.is_float && !x.IsFinite()) return kNonFiniteCoordinate;
      if (point.is_float) x = ApplyDeviceLimitations(x, {.flushes_subnormals = true});
      if (!x.is_specified) x = {INT32_MIN, INT32_MAX};
      if (evaluation_.features && x.GetMagnitude() >= 0x1p24)
        evaluation_.features->AddFeature("huge coordinates"_name);
      const auto size = static_cast<int64_t>(image_.size[axis]);
      const bool is_layer_axis = IsImageArray(image_.type) && axis == GetAxisCount(image_.type) - 1;
      taps_by_axis[axis] = is_layer_axis ? ComputeLayerTaps(x, size)
                                         : ComputeSpatialTaps(x, size, point.is_float, tolerance);
    }
    const Color color = fault_ ? Color{} : CombineTaps(taps_by_axis);
    if (fault_) return *fault_;
    return color;
  }

  bool IsLinearFilter() const { return sampling_.filter == FilterMode::kLinear; }

  // [Selecting an Image From an Image Array]
  AxisTaps ComputeLayerTaps(Interval x, int64_t layer_count) {
    const auto last_layer = static_cast<double>(layer_count - 1);
    if (x.low < 0 || x.high > last_layer) {
      if (!has_sampler_) fault_ = kOutOfBoundsRead;
      if (evaluation_.features) evaluation_.features->AddFeature("outside"_name);
    }
    const double low = std::clamp(std::nearbyint(x.low), 0.0, last_layer);
    const double high = std::clamp(std::nearbyint(x.high), 0.0, last_layer);
    return {.taps = {{{static_cast<int64_t>(low)}}}, .tap_count = low == high ? 1 : 0};
  }

  AxisTaps ComputeSpatialTaps(Interval x, int64_t size, bool is_float, double tolerance) {
    const auto extent = static_cast<double>(size);
    const double scale = sampling_.is_normalized ? extent : 1;
    const Interval u{x.low * scale, x.high * scale};
    if (u.low < 0 || u.high >= extent) {
      if (sampling_.addressing == AddressingMode::kNone) fault_ = kOutOfBoundsRead;
      if (evaluation_.features) evaluation_.features->AddFeature("outside"_name);
    }
    // The specification's formulas convert to int, which is implementation-defined out of range.
    if (is_float && u.GetMagnitude() > 0x1.fffp30) return {.tap_count = 0};
    const double rounding_error = (u.GetMagnitude() + extent) * kCoordinateRoundingError;
    const double address_tolerance =
        sampling_.is_normalized || IsLinearFilter() ? tolerance + rounding_error : 0;
    const double radius = address_tolerance + (IsLinearFilter() ? 0.5 : 0);
    const auto first_index = static_cast<int64_t>(std::floor(u.low - radius));
    const auto last_index = static_cast<int64_t>(std::floor(u.high + radius));
    if (last_index - first_index >= kMaxTaps) return {.tap_count = 0};
    AxisTaps taps{.tap_count = 0,
                  .uncertainty = u.high - u.low +
                                 (sampling_.is_normalized ? address_tolerance : rounding_error)};
    const double first_center = static_cast<double>(first_index) + 0.5;
    taps.position = {u.low - address_tolerance - first_center,
                     u.high + address_tolerance - first_center};
    for (int64_t index = first_index; index <= last_index; ++index) {
      const int64_t texel_index = ApplyAddressingMode(index, size, sampling_.addressing);
      if (texel_index == kBorderTexel && sampling_.addressing == AddressingMode::kNone)
        return {.tap_count = 0};
      const double distance = std::fabs(u.low - 0.5 - static_cast<double>(index));
      taps.taps[taps.tap_count++] = {texel_index, std::max(1 - distance, 0.0)};
    }
    return taps;
  }

  Color ReadTexel(int64_t x, int64_t y, int64_t z) {
    if (x == kBorderTexel || y == kBorderTexel || z == kBorderTexel)
      return layout_.GetBorderColor();
    const Size3 coordinates{static_cast<uint64_t>(x), static_cast<uint64_t>(y),
                            static_cast<uint64_t>(z)};
    return layout_.ReadColor(*image_.bytes, image_.GetTexelOffset(coordinates), evaluation_);
  }

  template <class Visitor>
  void VisitTaps(const std::array<AxisTaps, 3>& taps_by_axis, Visitor visitor) {
    for (const AxisTaps::Tap z : taps_by_axis[2].GetTaps()) {
      for (const AxisTaps::Tap y : taps_by_axis[1].GetTaps()) {
        for (const AxisTaps::Tap x : taps_by_axis[0].GetTaps())
          visitor(ReadTexel(x.texel_index, y.texel_index, z.texel_index),
                  x.weight * y.weight * z.weight);
      }
    }
  }

  // Returns the range of the ideal filter over all permitted positions. The filter is linear
  // between texel centers, so its extrema on an axis are at those centers or at the bounds of the
  // position.
  Blend ComputeBlendRange(std::array<AxisTaps, 3> taps_by_axis, int axis = 0) {
    Blend blend_range;
    if (axis == 3) {
      VisitTaps(taps_by_axis, [&](const Color& texel_color, double weight) {
        AddWeightedColor(texel_color, weight, blend_range);
      });
      return blend_range;
    }
    AxisTaps& taps = taps_by_axis[axis];
    for (int center_index = 0; center_index < taps.tap_count; ++center_index) {
      const double position =
          std::clamp<double>(center_index, taps.position.low, taps.position.high);
      for (int i = 0; i < taps.tap_count; ++i)
        taps.taps[i].weight = std::max(1 - std::fabs(position - i), 0.0);
      const Blend blend = ComputeBlendRange(taps_by_axis, axis + 1);
      if (center_index == 0) blend_range = blend;
      for (int component = 0; component < 4; ++component)
        blend_range[component].IncludeInterval(blend[component]);
    }
    return blend_range;
  }

  Color CombineTaps(const std::array<AxisTaps, 3>& taps_by_axis) {
    std::optional<Color> texel_range;
    Blend ideal_blend;
    VisitTaps(taps_by_axis, [&](const Color& texel_color, double weight) {
      if (!texel_range) texel_range = texel_color;
      for (int component = 0; component < 4; ++component)
        (*texel_range)[component].IncludeInterval(texel_color[component]);
      if (IsLinearFilter()) AddWeightedColor(texel_color, weight, ideal_blend);
    });
    if (!texel_range) texel_range.emplace().fill(Interval::MakeUnspecified());
    if (!IsLinearFilter()) return *texel_range;
    if (is_lenient_) ideal_blend = ComputeBlendRange(taps_by_axis);
    const double uncertainty = is_lenient_
                                   ? 0
                                   : taps_by_axis[0].uncertainty + taps_by_axis[1].uncertainty +
                                         taps_by_axis[2].uncertainty;
    for (int component = 0; component < 4; ++component)
      (*texel_range)[component] = ComputeFilteredInterval(component, (*texel_range)[component],
                                                          ideal_blend[component], uncertainty);
    return *texel_range;
  }

  // Any filter result is within `texel_range`, except for rounding, which hardware performs at the
  // channel's precision. The conformance suite also requires it to be near `ideal_blend`.
  Interval ComputeFilteredInterval(int component, Interval texel_range,
                                   const ExactInterval& ideal_blend, double uncertainty) {
    const Channel channel = layout_.GetSourceChannel(component).value_or(Channel{.bit_count = 32});
    if (channel.IsFloatType() && !texel_range.IsFinite()) fault_ = kNonFiniteTexel;
    // Before OpenCL 2.0, the embedded profile does not define linear filtering of float channels.
    if (!texel_range.IsFinite() ||
        (is_lenient_ && channel.IsFloatType() && evaluation_.float_rules.is_embedded)) {
      return Interval::MakeUnspecified();
    }
    const Precision precision = GetImagePrecision(evaluation_.float_rules);
    const double quantization_step =
        channel.kind == Channel::Kind::kHalf    ? 0x1p-10 * texel_range.GetMagnitude() + 0x1p-14
        : channel.kind == Channel::Kind::kFloat ? 8 * FLT_MIN
                                                : 1 / channel.GetMaxCode();
    const double rounding_error = quantization_step + 16 * FLT_EPSILON * texel_range.GetMagnitude();
    const Interval specification_bounds =
        ApplyAbsoluteErrorBound({texel_range.low, texel_range.high}, rounding_error, precision);
    const double max_error = rounding_error + 0x1p-7 * texel_range.GetMagnitude() +
                             uncertainty * (texel_range.high - texel_range.low);
    const Interval conformance_bounds = ApplyAbsoluteErrorBound(ideal_blend, max_error, precision);
    return {std::max(specification_bounds.low, conformance_bounds.low),
            std::min(specification_bounds.high, conformance_bounds.high)};
  }

  const ImageView& image_;
  const TexelLayout& layout_;
  const bool has_sampler_;
  const SamplerSettings sampling_;
  EvaluationContext& evaluation_;
  std::optional<SamplingFault> fault_;
  bool is_lenient_ = false;
};

}  // namespace

std::variant<Color, SamplingFault> SampleImage(const ImageView& image, const TexelLayout& layout,
                                               std::optional<SamplerSettings> sampling,
                                               const SamplePoint& point,
                                               EvaluationContext& evaluation) {
  // A sampler declared in the kernel source has the same features as a sampler argument.
  if (sampling && evaluation.features) {
    if (sampling->is_normalized) evaluation.features->AddFeature("normalized"_name);
    evaluation.features->AddFeature("addressing"_name, GetInternedName(sampling->addressing));
    evaluation.features->AddFeature("filter"_name, GetInternedName(sampling->filter));
  }
  return Sampler(image, layout, sampling, evaluation).SampleAtPoint(point);
}

}  // namespace clobber
