#include "reference/image/channel.h"

#include <algorithm>
#include <cmath>

#include "scenario/data.h"

namespace clobber {
namespace {

Scalar GetStoredFloatType(const Channel& channel) {
  return channel.kind == Channel::Kind::kHalf ? Scalar::kHalf : Scalar::kFloat;
}

// [Conversion Rules for sRGBA and sBGRA Images]
double ConvertSrgbToLinear(double x) {
  return x <= 0.04045 ? x / 12.92 : std::pow((x + 0.055) / 1.055, 2.4);
}
double ConvertLinearToSrgb(double x) {
  return x < 0.0031308 ? 12.92 * x : 1.055 * std::pow(x, 1 / 2.4) - 0.055;
}

bool AllowsOneCodeError(const Channel& channel, EvaluationContext& evaluation) {
  return !channel.has_specified_precision &&
         evaluation.leniency.UseLeniency(Leniency::kPackedChannel);
}

// Returns true if a fill color that the channel cannot represent may be converted in another way.
bool AllowsOtherFillConversion(bool is_representable, EvaluationContext& evaluation) {
  return evaluation.is_fill && !is_representable &&
         evaluation.leniency.UseLeniency(Leniency::kFillColor);
}

Interval ReadNormalizedChannel(const Channel& channel, Interval code,
                               EvaluationContext& evaluation) {
  const Precision precision = GetImagePrecision(evaluation.float_rules);
  const Real scale = channel.GetMaxCode();
  const ExactInterval exact_range{std::max<Real>(code.low / scale, -1),
                                  std::max<Real>(code.high / scale, -1)};
  if (AllowsOneCodeError(channel, evaluation))
    return ApplyAbsoluteErrorBound(exact_range, 1 / scale, precision);
  Interval color =
      ApplyUlpBound(exact_range, evaluation.float_rules.is_embedded ? 2 : 1.5, precision);
  // -1, 0 and 1 are exact.
  if (exact_range.low == std::trunc(exact_range.low))
    color.low = static_cast<double>(exact_range.low);
  if (exact_range.high == std::trunc(exact_range.high))
    color.high = static_cast<double>(exact_range.high);
  return color;
}

// The specification states the bound in ULPs, but the conformance suite interprets it as half a
// code.
Interval ReadSrgbChannel(Interval code, const FloatRules& rules) {
  const ExactInterval exact_range{ConvertSrgbToLinear(std::max(code.low - 0.5, 0.0) / 255),
                                  ConvertSrgbToLinear(std::min(code.high + 0.5, 255.0) / 255)};
  return RoundIntervalOutward(exact_range, GetImagePrecision(rules));
}

Interval WriteNormalizedChannel(const Channel& channel, Interval color,
                                EvaluationContext& evaluation) {
  if (!color.IsFinite() && !evaluation.saturates_non_finite) return Interval::MakeUnspecified();
  const double scale = channel.GetMaxCode();
  const double min_color = channel.IsSignedType() ? -1 : 0;
  if (AllowsOtherFillConversion(color.low >= min_color && color.high <= 1, evaluation))
    return Interval::MakeUnspecified();
  if (color.IsNan()) {
    return !evaluation.is_fill && evaluation.leniency.UseLeniency(Leniency::kImageWriteNan)
               ? Interval::MakeUnspecified()
               : Interval::MakePoint(0);
  }
  const auto scale_color = [&](double x) {
    x = std::clamp(x, min_color, 1.0);
    return (channel.kind == Channel::Kind::kSrgb ? ConvertLinearToSrgb(x) : x) * scale;
  };
  // A color that was read from a code differs from it by its rounding error.
  const auto is_near_code = [&](double x) {
    return std::fabs(x - std::nearbyint(x)) <= scale * 0x1p-22;
  };
  const bool may_use_either_code =
      AllowsOneCodeError(channel, evaluation) ||
      (evaluation.is_fill &&
       AllowsOtherFillConversion(is_near_code(scale_color(color.low)), evaluation));
  // The second term allows for a driver that scales in single precision.
  const double max_error = (may_use_either_code ? 1 : 0.6) + scale * 0x1p-24;
  Interval code{std::max(std::ceil(scale_color(color.low) - max_error), min_color * scale),
                std::min(std::floor(scale_color(color.high) + max_error), scale)};
  if (code.low == -scale) code.low -= 1;  // -1 has two codes
  return code;
}

// Adds the features that make `color` harder to convert than 0 or 1.
void AddColorFeatures(const Channel& channel, double color, FeatureSet& features) {
  if (color == 0 || color == 1) return;
  if (!std::isfinite(color)) return features.AddFeature("non-finite color"_name);
  if (color < 0) features.AddFeature("negative color"_name);
  const bool is_integer = channel.kind <= Channel::Kind::kSigned;
  const double max_color = is_integer ? channel.GetMaxCode() : channel.IsFloatType() ? 65504 : 1;
  if (std::fabs(color) > max_color && channel.kind != Channel::Kind::kFloat) {
    features.AddFeature("saturating color"_name);
  } else if (!is_integer && color != std::trunc(color)) {
    features.AddFeature("fractional color"_name);
  }
}

// Rounds to nearest or toward zero; subnormals may be flushed.
Interval WriteHalfChannel(Interval color, EvaluationContext& evaluation) {
  const ExactInterval exact_range{color.low, color.high};
  const Precision precision{.type = Scalar::kHalf, .flushes_subnormals = true};
  Interval code = RoundInterval(exact_range, precision, clc::Rounding::kNearest);
  code.IncludeInterval(RoundInterval(exact_range, precision, clc::Rounding::kZero));
  if (AllowsOtherFillConversion(color.IsNan() || RoundToType(color.low, Scalar::kHalf) == color.low,
                                evaluation))
    code.IncludeInterval(RoundIntervalOutward(exact_range, precision));
  return code;
}

Interval WriteIntegerChannel(const Channel& channel, double color, EvaluationContext& evaluation) {
  const double code = std::clamp(color, -channel.GetMaxCode() - 1, channel.GetMaxCode());
  return AllowsOtherFillConversion(code == color, evaluation) ? Interval::MakeUnspecified()
                                                              : Interval::MakePoint(code);
}

}  // namespace

Precision GetImagePrecision(const FloatRules& rules) {
  Precision precision = Precision::MakeFormatForType(Scalar::kFloat, rules);
  precision.flushes_subnormals = true;
  return precision;
}

Interval ConvertBitsToCode(const Channel& channel, uint64_t bits) {
  if (channel.IsFloatType()) return DecodeInterval(bits, GetStoredFloatType(channel));
  const uint64_t sign_bit = channel.IsSignedType() ? uint64_t{1} << (channel.bit_count - 1) : 0;
  return Interval::MakePoint(
      static_cast<double>(static_cast<int64_t>((bits ^ sign_bit) - sign_bit)));
}

uint64_t ConvertCodeToBits(const Channel& channel, double code) {
  if (channel.IsFloatType()) return EncodeFloat(GetStoredFloatType(channel), code);
  return static_cast<uint64_t>(static_cast<int64_t>(code)) & channel.GetMask();
}

Interval ReadChannel(const Channel& channel, Interval code, EvaluationContext& evaluation) {
  if (!code.is_specified) return code;
  switch (channel.kind) {
    case Channel::Kind::kUnorm:
    case Channel::Kind::kSnorm:
      return ReadNormalizedChannel(channel, code, evaluation);
    case Channel::Kind::kSrgb:
      return ReadSrgbChannel(code, evaluation.float_rules);
    case Channel::Kind::kHalf:
      return ApplyDeviceLimitations(
          code, Precision::MakeFormatForType(Scalar::kHalf, evaluation.float_rules));
    case Channel::Kind::kFloat:
      return ApplyDeviceLimitations(code, GetImagePrecision(evaluation.float_rules));
    default:
      return code;
  }
}

Interval WriteChannel(const Channel& channel, Interval color, EvaluationContext& evaluation) {
  if (channel.kind > Channel::Kind::kSigned)
    color = ApplyDeviceLimitations(color, GetImagePrecision(evaluation.float_rules));
  if (!color.is_specified) return color;
  if (evaluation.features) AddColorFeatures(channel, color.low, *evaluation.features);
  switch (channel.kind) {
    case Channel::Kind::kUnsigned:
    case Channel::Kind::kSigned:
      return WriteIntegerChannel(channel, color.low, evaluation);
    case Channel::Kind::kHalf:
      return WriteHalfChannel(color, evaluation);
    case Channel::Kind::kFloat:
      return color;
    default:
      return WriteNormalizedChannel(channel, color, evaluation);
  }
}

}  // namespace clobber
