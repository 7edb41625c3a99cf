#include "check/explain.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "reference/image/texel.h"
#include "reference/stored_type.h"
#include "scenario/blame.h"
#include "scenario/text.h"

namespace clobber {
namespace {

// Returns the start offset and type of the widest element that contains the byte at `offset` and
// has one expected value or interval.
std::pair<uint64_t, Scalar> FindEnclosingElement(const Expectation& expectation, uint64_t offset) {
  const Bytes& bytes = expectation.bytes;
  const auto [start, size] = bytes.GetElementExtent(offset);
  if (const Element element = bytes.GetElement(start, size);
      element.kind == Element::Kind::kBounded) {
    return {start, GetStoredType(element.encoding)};
  }
  const Scalar type =
      expectation.format ? GetStoredType(expectation.format->type) : expectation.type;
  const uint64_t offset_in_element = expectation.source_box.GetByteOffset(offset) % GetSize(type);
  const uint64_t row_size = expectation.source_box.extent[0];
  const bool is_whole_element = offset_in_element <= offset % row_size &&
                                offset % row_size - offset_in_element + GetSize(type) <= row_size &&
                                bytes.IsExactRange(offset - offset_in_element, GetSize(type));
  return is_whole_element ? std::pair(offset - offset_in_element, type)
                          : std::pair(offset, Scalar::kUchar);
}

std::string FormatValue(Scalar type, uint64_t bits) {
  const std::string text = FormatElement(type, bits);
  return bits < 10 && !IsFloat(type) ? text : absl::StrCat(text, " (0x", absl::Hex(bits), ")");
}

std::string FormatLocation(const Expectation& expectation, uint64_t offset, Scalar type) {
  const StridedRegion& box = expectation.source_box;
  if (!expectation.format) {
    const uint64_t byte_offset = box.GetByteOffset(offset);
    if (GetSize(type) == 1 || byte_offset % GetSize(type) != 0)
      return absl::StrCat("byte ", byte_offset);
    return absl::StrCat(GetEnumName(type), " ", byte_offset / GetSize(type), " (byte ", byte_offset,
                        ")");
  }
  const uint64_t texel_size = GetTexelSize(*expectation.format), row = offset / box.extent[0];
  const Size3& origin = expectation.origin;
  const Size3 coordinates = {origin[0] + offset % box.extent[0] / texel_size,
                             origin[1] + row % box.extent[1], origin[2] + row / box.extent[1]};
  return absl::StrCat("texel (", absl::StrJoin(coordinates, ", "), "), byte ", offset % texel_size);
}

// Calls `visitor` with the start offset and size of each wrong element.
template <class Visitor>
void VisitWrongElements(const Mismatch& mismatch, Visitor visitor) {
  const Bytes& bytes = mismatch.expectation->bytes;
  uint64_t search_offset = mismatch.offset;
  while (const auto mismatch_offset =
             bytes.FindFirstMismatch(search_offset, mismatch.actual_bytes.data() + search_offset,
                                     bytes.size() - search_offset)) {
    const size_t size = bytes.GetElementExtent(*mismatch_offset).second;
    visitor(*mismatch_offset, size);
    search_offset = *mismatch_offset + size;
  }
}

void AppendColor(const TexelLayout& layout, bool is_integer, const Bytes& bytes, uint64_t offset,
                 std::vector<uint8_t>& pixels) {
  const uint8_t active = 1;
  EvaluationContext evaluation{.active_mask = &active};
  for (const Interval& component : layout.ReadColor(bytes, offset, evaluation)) {
    const double intensity =
        is_integer ? std::fmod(std::abs(component.low), 256) : component.low * 255;
    pixels.push_back(intensity > 0 ? static_cast<uint8_t>(std::min(intensity, 255.0)) : 0);
  }
}

// Renders the 256x256 tile that contains the first wrong texel.
ImageDiff RenderMismatchImages(const Mismatch& mismatch) {
  constexpr uint64_t kTileSize = 256;
  const Expectation& expectation = *mismatch.expectation;
  const TexelLayout layout(*expectation.format);
  const bool is_integer = GetColorType(expectation.format->type) != Scalar::kFloat;
  const uint64_t width = expectation.source_box.extent[0] / layout.size();
  const uint64_t height = expectation.source_box.extent[1];
  const uint64_t first_wrong_texel = mismatch.offset / layout.size();
  const uint64_t tile_left = first_wrong_texel % width / kTileSize * kTileSize,
                 tile_top = first_wrong_texel / width % height / kTileSize * kTileSize;
  const uint64_t slice_start = first_wrong_texel / (width * height) * (width * height);

  std::vector<bool> is_wrong_texel(expectation.bytes.size() / layout.size());
  VisitWrongElements(mismatch,
                     [&](uint64_t start, size_t) { is_wrong_texel[start / layout.size()] = true; });
  const Bytes actual_bytes(mismatch.actual_bytes);
  ImageDiff pictures{static_cast<uint32_t>(std::min(kTileSize, width - tile_left)),
                     static_cast<uint32_t>(std::min(kTileSize, height - tile_top))};
  for (uint64_t y = tile_top; y < tile_top + pictures.height; ++y) {
    for (uint64_t x = tile_left; x < tile_left + pictures.width; ++x) {
      const uint64_t texel_index = slice_start + y * width + x;
      AppendColor(layout, is_integer, expectation.bytes, texel_index * layout.size(),
                  pictures.expected);
      AppendColor(layout, is_integer, actual_bytes, texel_index * layout.size(), pictures.actual);
      pictures.mismatch_mask.push_back(is_wrong_texel[texel_index]);
    }
  }
  return pictures;
}

}  // namespace

Failure ExplainMismatch(const ExecutionPlan& plan, const DeviceModel& device,
                        const Mismatch& mismatch) {
  const Expectation& expectation = *mismatch.expectation;
  Failure failure{.statement_index = expectation.statement_index};
  SetFailingStatement(plan.script.statements[failure.statement_index], failure);
  WrongElement& element = failure.element.emplace();
  element.object = std::string(expectation.object_name.GetText());
  if (mismatch.out_of_region_write) {
    failure.symptom = "host memory outside the region changes";
    failure.category = SymptomCategory::kOutOfRegionWrite;
    failure.rule =
        "A read writes only the specified region of host memory. [Reading, Writing and Copying "
        "Buffer Objects; Reading, Writing and Copying Image Objects]";
    element.location = absl::StrCat("host byte ", mismatch.out_of_region_write->offset);
    element.expected = FormatValue(Scalar::kUchar, kHostPoison);
    element.actual = FormatValue(Scalar::kUchar, mismatch.out_of_region_write->value);
    element.last_writer = failure.command;
    return failure;
  }

  const auto [start, type] = FindEnclosingElement(expectation, mismatch.offset);
  const Element expected = expectation.bytes.GetElement(start, GetSize(type));
  uint64_t actual_bits = 0;
  std::memcpy(&actual_bits, &mismatch.actual_bytes[start], GetSize(type));
  element.location = FormatLocation(expectation, start, type);
  element.offset = start;
  element.expected =
      expected.low == expected.high
          ? FormatValue(type, expected.low)
          : absl::StrCat(FormatValue(type, expected.low), " to ", FormatValue(type, expected.high));
  element.actual = FormatValue(type, actual_bits);
  VisitWrongElements(mismatch,
                     [&element](uint64_t, size_t size) { element.wrong_byte_count += size; });
  Provenance provenance = TraceLastWriter(plan, device, expectation, mismatch.offset);
  SetLastWriter(plan.script.statements[provenance.statement_index], failure);
  failure.rule = std::move(provenance.rule);
  if (expectation.format) failure.image_diff = RenderMismatchImages(mismatch);
  return failure;
}

}  // namespace clobber
