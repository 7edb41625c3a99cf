#include "campaign/report/image_diff.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"

namespace clobber {
namespace {

using Rgb = std::array<uint8_t, 3>;
using TexelColorFunction = absl::FunctionRef<Rgb(size_t texel_index)>;

// Encodes a BMP file, the simplest format that browsers display. Rows are stored bottom-up, in BGRA
// order.
std::string EncodeBmp(uint32_t width, uint32_t height, TexelColorFunction get_color) {
  constexpr uint32_t kHeaderBytes = 54;
  constexpr uint32_t kPlanesAndBitsPerPixel = 32 << 16 | 1;
  std::string bmp_bytes = "BM";
  for (const uint32_t header_field :
       {kHeaderBytes + 4 * width * height, 0U, kHeaderBytes, 40U, width, height,
        kPlanesAndBitsPerPixel, 0U, 0U, 0U, 0U, 0U, 0U}) {
    for (int shift = 0; shift < 32; shift += 8)
      bmp_bytes += static_cast<char>(header_field >> shift);
  }
  for (size_t y = height; y-- > 0;) {
    for (size_t x = 0; x < width; ++x) {
      const auto [red, green, blue] = get_color(y * width + x);
      for (const uint8_t byte : {blue, green, red, uint8_t{255}})
        bmp_bytes += static_cast<char>(byte);
    }
  }
  return bmp_bytes;
}

}  // namespace

std::string RenderImageDiff(const ImageDiff& images) {
  const size_t texel_count = size_t{images.width} * images.height;
  if (texel_count == 0 || images.mismatch_mask.size() != texel_count ||
      images.expected.size() != 4 * texel_count || images.actual.size() != 4 * texel_count) {
    return "";
  }
  const uint32_t scale_factor = std::clamp(192 / std::max(images.width, images.height), 1U, 48U);
  const auto render_figure = [&](absl::string_view caption, TexelColorFunction get_color) {
    return absl::StrFormat(
        R"(<figure><img alt="%1$s" width="%2$d" height="%3$d" src="data:image/bmp;base64,%4$s">)"
        "<figcaption>%1$s</figcaption></figure>\n",
        caption, std::max(24U, images.width * scale_factor),
        std::max(24U, images.height * scale_factor),
        absl::Base64Escape(EncodeBmp(images.width, images.height, get_color)));
  };
  // Ignores alpha, because an image with low alpha values would be invisible.
  const auto make_color_function = [](const std::vector<uint8_t>& rgba) {
    return [&rgba](size_t i) { return Rgb{rgba[4 * i], rgba[4 * i + 1], rgba[4 * i + 2]}; };
  };
  return render_figure("expected", make_color_function(images.expected)) +
         render_figure("actual", make_color_function(images.actual)) +
         render_figure(absl::StrFormat("difference: %d of %d texels",
                                       texel_count - std::ranges::count(images.mismatch_mask, 0),
                                       texel_count),
                       [&](size_t i) {
                         return images.mismatch_mask[i] ? Rgb{220, 40, 40} : Rgb{225, 225, 225};
                       });
}

}  // namespace clobber
