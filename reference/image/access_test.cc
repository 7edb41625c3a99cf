#include "reference/image/access.h"

#include <gtest/gtest.h>

#include "absl/strings/escaping.h"
#include "reference/values/testing.h"

namespace clobber {
namespace {

ImageFormat ParseFormat(absl::string_view name) {
  const std::vector<absl::string_view> parts = absl::StrSplit(name, '/');
  return {ParseEnum<ChannelOrder>(parts[0]).value(), ParseEnum<ChannelType>(parts[1]).value()};
}

Bytes ParseHexBytes(absl::string_view hex) {
  const std::string bytes = absl::HexStringToBytes(hex);
  return Bytes(std::vector<uint8_t>(bytes.begin(), bytes.end()));
}

ImageView MakeImageView(Bytes& bytes, ImageFormat format, ImageType type, Size3 size) {
  const size_t texel_size = GetTexelSize(format);
  return {&bytes, 0,    type,
          format, size, {texel_size, texel_size * size[0], texel_size * size[0] * size[1]}};
}

Value ReadColor(const ImageView& image, std::optional<SamplerSettings> sampling,
                absl::string_view coordinates, TestValueFactory& values,
                LeniencySet leniencies = {}) {
  Value result = values.MakeValue({GetColorType(image.format.type), 4});
  EvaluationContext evaluation{.leniency = {.enabled = leniencies},
                               .active_mask = GetAllActiveMask()};
  ReadImageValues(image, sampling, values.ParseValue(coordinates), result, evaluation);
  EXPECT_EQ(evaluation.undefined_message != nullptr,
            result.definedness[0] == Definedness::kUndefined);
  return result;
}

TEST(ImageAccess, ReadsTexelsAndBorders) {
  const std::array<absl::string_view, 4> test_cases[] = {
      // format, texel, expected color, expected border color
      {"R/UNSIGNED_INT16", "3412", "4660,0,0,1", "0,0,0,1"},
      {"RA/SIGNED_INT8", "ff02", "-1,0,0,2", "0,0,0,0"},
      {"A/UNSIGNED_INT32", "ffffffff", "0,0,0,4294967295", "0,0,0,0"},
      {"BGRA/UNSIGNED_INT8", "01020304", "3,2,1,4", "0,0,0,0"},
      {"ARGB/UNSIGNED_INT8", "01020304", "2,3,4,1", "0,0,0,0"},
      {"ABGR/UNSIGNED_INT8", "01020304", "4,3,2,1", "0,0,0,0"},
      {"RG/UNORM_INT8", "ff33", "1,0x1.999998p-3..0x1.99999cp-3,0,1", "0,0,0,1"},
      {"RGBA/SNORM_INT8", "80817f00", "-1,-1,1,0", "0,0,0,0"},
      {"INTENSITY/UNORM_INT16", "ffff", "1,1,1,1", "0,0,0,0"},
      {"LUMINANCE/HALF_FLOAT", "00c0", "-2,-2,-2,1", "0,0,0,1"},
      {"RG/FLOAT", "010000000000c07f", "-0..0x1p-149,nan,0,1", "0,0,0,1"},
      {"RGBx/UNORM_INT_101010", "0000f0ff", "1,0,0,1", "0,0,0,0..1"},
  };
  for (const auto& [format, texel, color, border] : test_cases) {
    TestValueFactory values;
    Bytes bytes = ParseHexBytes(texel);
    const ImageView image = MakeImageView(bytes, ParseFormat(format), ImageType::k1d, {1, 1, 1});
    const SamplerSettings clamp_sampling{.addressing = AddressingMode::kClamp};
    EXPECT_EQ(FormatLanes(ReadColor(image, std::nullopt, "int:0", values)), color) << format;
    const SamplerSettings normalized_sampling{.is_normalized = true};
    EXPECT_EQ(FormatLanes(ReadColor(image, normalized_sampling, "float:0.5", values)), color)
        << format;
    EXPECT_EQ(FormatLanes(ReadColor(image, clamp_sampling, "int:1", values)), border) << format;
  }
}

TEST(ImageAccess, AppliesAddressingModes) {
  using enum AddressingMode;
  using enum ImageType;
  const struct {
    ImageType type;
    std::optional<SamplerSettings> sampling;
    absl::string_view coordinates;
    absl::string_view expected_red;
  } test_cases[] = {
      {k3d, std::nullopt, "int4:1,1,1,?", "14"},
      {k2d, std::nullopt, "int2:4,0", "undefined"},
      {k2d, SamplerSettings{false, kNone}, "float2:-0.5,0", "undefined"},
      {k2d, SamplerSettings{false, kClampToEdge}, "int2:-0x80000000,0x7fffffff", "5"},
      {k2d, SamplerSettings{false, kClampToEdge}, "int2:?,0", "?"},
      {k2d, SamplerSettings{false, kClampToEdge}, "float2:nan,0", "undefined"},
      {k2d, SamplerSettings{false, kClampToEdge}, "float2:1e30,0", "?"},
      {k2d, SamplerSettings{false, kClamp}, "float2:2,0.99", "3"},
      {k2d, SamplerSettings{false, kClamp}, "float2:-0.01,0", "0"},
      {k2d, SamplerSettings{false, kRepeat}, "float2:0,0", "undefined"},
      {k2d, SamplerSettings{true, kClamp}, "int2:0,0", "undefined"},
      {k2d, SamplerSettings{false, kClamp, FilterMode::kLinear}, "float2:1,1", "undefined"},
      {k1d, SamplerSettings{true, kClamp}, "float:0.6", "3"},
      {k1d, SamplerSettings{true, kClamp}, "float:0.5", "?"},
      {k1d, SamplerSettings{true, kRepeat}, "float:-0.1", "4"},
      {k1d, SamplerSettings{true, kMirroredRepeat}, "float:-0.1", "1"},
      {k1d, SamplerSettings{true, kMirroredRepeat}, "float:3.4", "3"},
      {k1dArray, SamplerSettings{true, kRepeat}, "float2:0.1,0.5", "1"},
      {k1dArray, SamplerSettings{true, kRepeat}, "float2:0.1,0.6", "5"},
      {k2dArray, SamplerSettings{false, kClamp}, "int4:0,0,9,0", "9"},
      {k2dArray, std::nullopt, "int4:0,0,2,0", "undefined"},
  };
  Bytes bytes = ParseHexBytes("0102030405060708090a0b0c0d0e0f10");
  for (const auto& test_case : test_cases) {
    TestValueFactory values;
    const Size3 size{4, GetAxisCount(test_case.type) > 1 ? 2U : 1U,
                     GetAxisCount(test_case.type) > 2 ? 2U : 1U};
    const ImageView image =
        MakeImageView(bytes, ParseFormat("R/UNSIGNED_INT8"), test_case.type, size);
    Value red = ReadColor(image, test_case.sampling, test_case.coordinates, values);
    red.type.width = 1;
    EXPECT_EQ(FormatLanes(red), test_case.expected_red) << test_case.coordinates;
  }
}

TEST(ImageAccess, BoundsLinearFilterPerTolerance) {
  TestValueFactory values;
  Bytes bytes = ParseHexBytes("0000803f000040400000807f");  // 1, 3, infinity
  const ImageView image = MakeImageView(bytes, ParseFormat("R/FLOAT"), ImageType::k1d, {3, 1, 1});
  const SamplerSettings linear_sampling{false, AddressingMode::kClampToEdge, FilterMode::kLinear};
  // Within a quarter of a texel, the filter gives 1 to 2.
  const Value lenient_result =
      ReadColor(image, linear_sampling, "float:0.75", values, {Leniency::kSampling});
  EXPECT_NEAR(lenient_result.low[0], 1, 1e-4);
  EXPECT_NEAR(lenient_result.high[0], 2 + 3.0 / 128, 1e-4);
  const Value conformance_result = ReadColor(image, linear_sampling, "float:0.75", values);
  EXPECT_NEAR(conformance_result.low[0], 1.5 - 3.0 / 128, 1e-4);
  EXPECT_NEAR(conformance_result.high[0], 1.5 + 3.0 / 128, 1e-4);
  EXPECT_EQ(ReadColor(image, linear_sampling, "float:2", values).definedness[0],
            Definedness::kUndefined);
}

TEST(ImageAccess, ConvertsWrittenColors) {
  const std::array<absl::string_view, 4> test_cases[] = {
      // format, color, allowed texels, forbidden texels
      {"R/UNORM_INT8", "float4:0.5,0,0,0", "7f 80", "7e 81"},
      {"RG/UNORM_INT8", "float4:nan,7,0,0", "00ff", "01ff 00fe"},
      {"R/UNORM_INT8", "float4:?,0,0,0", "00 ff", ""},
      {"RG/SNORM_INT8", "float4:-2,0.25,0,0", "8020 8120", "8220 811f"},
      {"BGRA/SIGNED_INT8", "int4:-200,200,3,4", "037f8004", "807f0304"},
      {"A/UNSIGNED_INT16", "uint4:1,2,3,0xffffffff", "ffff", "0100"},
      {"LUMINANCE/FLOAT", "float4:1,2,3,4", "0000803f", "00004040"},
      {"R/HALF_FLOAT", "float4:1e9,0,0,0", "007c ff7b", "fe7b"},
      {"R/HALF_FLOAT", "float4:0x1p-24,0,0,0", "0100 0000 0080", "0200"},
      {"RGB/UNORM_SHORT_555", "float4:1,0,0,0", "007c 00fc", "1f00"},
      {"RGB/UNORM_SHORT_565", "float4:0,1,0,0", "e007", "e003"},
      {"RGBA/UNORM_INT_101010_2", "float4:0,0,1,1", "ff0f0000", "0000f0ff"},
      {"sRGBA/UNORM_INT8", "float4:0.2158605,0,1,0.2", "8000ff33", "3700ff33 8000ff7c"},
  };
  for (const auto& [format, color, allowed_texels, forbidden_texels] : test_cases) {
    TestValueFactory values;
    Bytes bytes = Bytes::MakeUnspecified(GetTexelSize(ParseFormat(format)));
    EvaluationContext evaluation{.active_mask = GetAllActiveMask()};
    const uint64_t offset = 0;
    WriteImageValues(MakeImageView(bytes, ParseFormat(format), ImageType::k1d, {1, 1, 1}), &offset,
                     values.ParseValue(color), evaluation);
    for (const absl::string_view texels : {allowed_texels, forbidden_texels}) {
      for (const absl::string_view hex : absl::StrSplit(texels, ' ', absl::SkipEmpty())) {
        const bool is_allowed =
            !bytes.FindFirstMismatch(0, ParseHexBytes(hex).data(), bytes.size());
        EXPECT_EQ(is_allowed, texels == allowed_texels) << format << " " << hex;
      }
    }
  }
}

TEST(ImageAccess, ReadsBoundsOfFilledTexel) {
  const float color[] = {0.5, 0, 0, 0};
  EvaluationContext evaluation;
  const ImageFormat format = ParseFormat("R/UNORM_INT8");
  Bytes bytes =
      ConvertFillColorToTexel(format, reinterpret_cast<const uint8_t*>(color), evaluation);
  TestValueFactory values;
  const Value read_color = ReadColor(MakeImageView(bytes, format, ImageType::k1d, {1, 1, 1}),
                                     std::nullopt, "int:0", values);
  EXPECT_NEAR(read_color.low[0], 127.0 / 255, 1e-7);
  EXPECT_NEAR(read_color.high[0], 128.0 / 255, 1e-7);
}

TEST(ImageAccess, ReportsFirstActiveOutOfBoundsWorkItem) {
  TestValueFactory values;
  Bytes bytes = ParseHexBytes("0000");
  const ImageView image =
      MakeImageView(bytes, ParseFormat("R/UNORM_INT8"), ImageType::k1d, {2, 1, 1});
  Value coordinates = values.MakeValue({Scalar::kInt}, 3);
  std::ranges::copy(std::array{1, -1, 2}, coordinates.bits);
  const uint8_t active_mask[] = {1, 0, 1};
  uint64_t offsets[3] = {};
  EXPECT_EQ(LocateTexels(image, coordinates, active_mask, offsets).value().work_item_index, 2U);
  EXPECT_EQ(offsets[0], 1U);
}

}  // namespace
}  // namespace clobber
