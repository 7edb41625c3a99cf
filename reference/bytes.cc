#include "reference/bytes.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "reference/simd_clones.h"
#include "reference/stored_type.h"
#include "scenario/layout.h"

namespace clobber {
namespace {

constexpr uint8_t GetFirstMark(BoundsEncoding encoding) {
  return (std::to_underlying(encoding) + 1) * 8;
}
constexpr BoundsEncoding GetMarkEncoding(uint8_t mark) {
  return static_cast<BoundsEncoding>(mark / 8 - 1);
}
constexpr size_t GetMarkByteIndex(uint8_t mark) { return mark < 8 ? 0 : mark % 8; }

bool IsFloatWithinBounds(uint64_t bits, const Element& element, int bit_width, int fraction_bits) {
  const uint64_t sign_bit = uint64_t{1} << (bit_width - 1);
  const uint64_t infinity_bits = (sign_bit - 1) >> fraction_bits << fraction_bits;
  const auto is_nan = [&](uint64_t x) { return (x & ~sign_bit) > infinity_bits; };
  if (is_nan(element.low) || is_nan(bits)) return is_nan(element.low) && is_nan(bits);
  const auto get_rank = [&](uint64_t x) {
    return static_cast<int64_t>(x & sign_bit ? ~(x & ~sign_bit) : x);
  };
  return get_rank(element.low) <= get_rank(bits) && get_rank(bits) <= get_rank(element.high);
}

bool AreFieldsWithinBounds(uint64_t bits, const Element& element,
                           absl::Span<const uint64_t> masks) {
  return std::ranges::all_of(masks, [&](uint64_t mask) {
    return (element.low & mask) <= (bits & mask) && (bits & mask) <= (element.high & mask);
  });
}

constexpr size_t kFloatRunSize = 256;

// Returns true if each 4-byte group of the kFloatRunSize bytes equals its lower bound, or is a
// bounded float that is strictly between its bounds or equals the upper bound. Zeros and NaNs need
// the full check in Element::AllowsValue().
CLOBBER_SIMD_CLONES bool IsFloatRunWithinBounds(const uint8_t* marks, const uint8_t* lower_bounds,
                                                const uint8_t* upper_bounds,
                                                const uint8_t* actual_bytes) {
  constexpr uint32_t kFloatMarks = 0x01010101u * GetFirstMark(BoundsEncoding::kFloat) + 0x03020100u;
  const auto load_word = [](const uint8_t* address) {
    uint32_t bits = 0;
    std::memcpy(&bits, address, sizeof bits);
    return bits;
  };
  uint32_t mismatch_flags = 0;
  for (size_t i = 0; i < kFloatRunSize; i += 4) {
    const auto x = std::bit_cast<float>(load_word(actual_bytes + i));
    const int is_bounded = load_word(marks + i) == kFloatMarks;
    const int is_above_lower_bound = std::bit_cast<float>(load_word(lower_bounds + i)) < x;
    const int is_below_upper_bound = std::bit_cast<float>(load_word(upper_bounds + i)) > x;
    const int is_upper_bound = load_word(upper_bounds + i) == load_word(actual_bytes + i);
    const int is_lower_bound = load_word(lower_bounds + i) == load_word(actual_bytes + i);
    mismatch_flags |=
        (is_lower_bound |
         (is_bounded & ((is_above_lower_bound & is_below_upper_bound) | is_upper_bound))) ^
        1;
  }
  return mismatch_flags == 0;
}

constexpr size_t kByteRunSize = 16;

// Returns true if each of the kByteRunSize bytes equals its lower bound or has `ignored_mark`.
bool IsByteRunEqual(const uint8_t* marks, uint8_t ignored_mark, const uint8_t* lower_bounds,
                    const uint8_t* actual_bytes) {
  uint8_t mismatch_flags = 0;
  for (size_t i = 0; i < kByteRunSize; ++i)
    mismatch_flags |= static_cast<int>(lower_bounds[i] != actual_bytes[i]) &
                      static_cast<int>(marks[i] != ignored_mark);
  return mismatch_flags == 0;
}

}  // namespace

bool Element::AllowsValue(uint64_t bits) const {
  if (kind != Kind::kBounded) return kind == Kind::kUnspecified || bits == low;
  switch (encoding) {
    case BoundsEncoding::kUchar:
    case BoundsEncoding::kUshort:
      return low <= bits && bits <= high;
    case BoundsEncoding::kChar:
    case BoundsEncoding::kShort: {
      const uint64_t sign_bit = encoding == BoundsEncoding::kChar ? 0x80 : 0x8000;
      return (low ^ sign_bit) <= (bits ^ sign_bit) && (bits ^ sign_bit) <= (high ^ sign_bit);
    }
    case BoundsEncoding::kHalf:
      return IsFloatWithinBounds(bits, *this, 16, 10);
    case BoundsEncoding::kFloat:
      return IsFloatWithinBounds(bits, *this, 32, 23);
    case BoundsEncoding::kDouble:
      return IsFloatWithinBounds(bits, *this, 64, 52);
    case BoundsEncoding::k565:
    case BoundsEncoding::k555:
    case BoundsEncoding::k101010:
    case BoundsEncoding::k1010102:
      return AreFieldsWithinBounds(bits, *this, GetPackedFieldMasks(encoding));
    case BoundsEncoding::kPointer:
      break;
  }
  return true;
}

Bytes Bytes::MakeUnspecified(size_t size) {
  Bytes bytes{std::vector<uint8_t>(size)};
  bytes.marks_.assign(size, kUnspecifiedMark);
  return bytes;
}

bool Bytes::IsExactRange(size_t offset, size_t size) const {
  if (HasOnlyExactBytes()) return true;
  uint8_t combined_marks = 0;
  for (size_t i = offset; i < offset + size; ++i) combined_marks |= marks_[i];
  return combined_marks == kExactMark;
}

Element Bytes::GetMarkedElement(size_t offset, size_t size, uint64_t bits) const {
  if (IsExactRange(offset, size)) return {.low = bits, .high = bits};
  const uint8_t mark = marks_[offset];
  if (mark < 8 || GetMarkByteIndex(mark) != 0 || GetSize(GetMarkEncoding(mark)) != size) {
    return {.kind = Element::Kind::kUnspecified};
  }
  Element element{.kind = Element::Kind::kBounded, .encoding = GetMarkEncoding(mark), .low = bits};
  std::memcpy(&element.high, &upper_bounds_[offset], size);
  return element;
}

std::pair<size_t, size_t> Bytes::GetElementExtent(size_t offset) const {
  if (HasOnlyExactBytes() || marks_[offset] < 8) return {offset, 1};
  return {offset - GetMarkByteIndex(marks_[offset]), GetSize(GetMarkEncoding(marks_[offset]))};
}

void Bytes::InvalidateStraddlingElement(size_t offset) {
  if (offset == size() || GetMarkByteIndex(marks_[offset]) == 0) return;
  const auto [start, length] = GetElementExtent(offset);
  std::memset(&marks_[start], kUnspecifiedMark, length);
}

void Bytes::SetMarks(size_t offset, size_t size, uint8_t mark) {
  if (size == 0) return;
  marks_.resize(lower_bounds_.size());
  InvalidateStraddlingElement(offset);
  InvalidateStraddlingElement(offset + size);
  std::memset(&marks_[offset], mark, size);
}

void Bytes::SetUnspecifiedBytes(size_t offset, size_t size) {
  SetMarks(offset, size, kUnspecifiedMark);
}

void Bytes::SetBoundedElements(size_t offset, BoundsEncoding encoding, uint64_t low,
                               uint64_t high) {
  SetBoundedElements(offset, encoding, &low, &high, 1);
}

void Bytes::SetBoundedElements(size_t offset, BoundsEncoding encoding, const void* lower_bounds,
                               const void* upper_bounds, size_t element_count) {
  const size_t size = element_count * GetSize(encoding);
  if (size == 0) return;
  marks_.resize(lower_bounds_.size());
  InvalidateStraddlingElement(offset);
  InvalidateStraddlingElement(offset + size);
  upper_bounds_.resize(lower_bounds_.size());
  uint8_t* const marks = marks_.data() + offset;
  // Every element size divides 8, so the pattern repeats every 8 bytes.
  const uint64_t mark_pattern =
      0x0101010101010101u * GetFirstMark(encoding) +
      (0x0706050403020100u & 0x0101010101010101u * (GetSize(encoding) - 1));
  for (size_t i = 0; i + 8 <= size; i += 8) std::memcpy(marks + i, &mark_pattern, 8);
  std::memcpy(marks + size / 8 * 8, &mark_pattern, size % 8);
  std::memcpy(lower_bounds_.data() + offset, lower_bounds, size);
  std::memcpy(upper_bounds_.data() + offset, upper_bounds, size);
}

void Bytes::CopyBytes(size_t offset, const Bytes& source, size_t source_offset, size_t size) {
  if (size == 0) return;
  if (source.IsExactRange(source_offset, size)) {
    SetExactBytes(offset, &source.lower_bounds_[source_offset], size);
    return;
  }
  // Elements that are only partly inside the range become unspecified.
  const auto [first_start, first_size] = source.GetElementExtent(source_offset);
  const auto [last_start, last_size] = source.GetElementExtent(source_offset + size - 1);
  const size_t begin = first_start == source_offset ? source_offset : first_start + first_size;
  const size_t end =
      last_start + last_size == source_offset + size ? source_offset + size : last_start;
  SetUnspecifiedBytes(offset, size);
  if (begin >= end) return;
  const size_t target_offset = offset + (begin - source_offset);
  std::memcpy(&lower_bounds_[target_offset], &source.lower_bounds_[begin], end - begin);
  std::memcpy(&marks_[target_offset], &source.marks_[begin], end - begin);
  if (source.upper_bounds_.empty()) return;
  upper_bounds_.resize(lower_bounds_.size());
  std::memcpy(&upper_bounds_[target_offset], &source.upper_bounds_[begin], end - begin);
}

void Bytes::CopyBytes(const StridedRegion& target_box, const Bytes& source,
                      const StridedRegion& source_box) {
  const auto has_gaps = [](const StridedRegion& box) {
    return box.GetEndOffset() - box.offset != box.GetByteCount();
  };
  if (!has_gaps(target_box) && !has_gaps(source_box))
    return CopyBytes(target_box.offset, source, source_box.offset, target_box.GetByteCount());
  for (uint64_t row = 0; row < target_box.GetRowCount(); ++row) {
    CopyBytes(target_box.GetRowOffset(row), source, source_box.GetRowOffset(row),
              target_box.extent[0]);
  }
}

Bytes Bytes::CopySlice(size_t offset, size_t size) const {
  Bytes slice{std::vector<uint8_t>(data() + offset, data() + offset + size)};
  if (!HasOnlyExactBytes()) slice.CopyBytes(0, *this, offset, size);
  return slice;
}

std::optional<size_t> Bytes::FindFirstMismatch(size_t offset, const uint8_t* actual_bytes,
                                               size_t size) const {
  if (size == 0 || std::memcmp(data() + offset, actual_bytes, size) == 0) return std::nullopt;
  const size_t end = offset + size;
  for (size_t position = offset; position < end;) {
    if (!upper_bounds_.empty() && position % kFloatRunSize == 0 &&
        position + kFloatRunSize <= end &&
        IsFloatRunWithinBounds(&marks_[position], &lower_bounds_[position],
                               &upper_bounds_[position], actual_bytes + (position - offset))) {
      position += kFloatRunSize;
      continue;
    }
    if (!HasOnlyExactBytes() && position + kByteRunSize <= end &&
        IsByteRunEqual(&marks_[position], kUnspecifiedMark, &lower_bounds_[position],
                       actual_bytes + (position - offset))) {
      position += kByteRunSize - position % kByteRunSize;
      continue;
    }
    if (lower_bounds_[position] == actual_bytes[position - offset] ||
        (!HasOnlyExactBytes() && marks_[position] == kUnspecifiedMark)) {
      ++position;
      continue;
    }
    const auto [start, length] = GetElementExtent(position);
    if (start >= offset && start + length <= end) {
      uint64_t bits = 0;
      std::memcpy(&bits, actual_bytes + (start - offset), length);
      if (!GetElement(start, length).AllowsValue(bits)) return start;
    }
    position = start + length;
  }
  return std::nullopt;
}

}  // namespace clobber
