// The model's memory representation: each byte is exact, unspecified, or part of a bounded element.
#ifndef CLOBBER_REFERENCE_BYTES_H_
#define CLOBBER_REFERENCE_BYTES_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

namespace clobber {

struct StridedRegion;

// How the lower and upper bounds of an element are interpreted. Floats are ordered with -0 below
// +0, and NaN bounds match any NaN. A packed texel is bounded per field; its unused bits may have
// any value.
enum class BoundsEncoding : uint8_t {
  kUchar,
  kChar,
  kUshort,
  kShort,
  kHalf,
  kFloat,
  kDouble,
  k565,
  k555,
  k101010,
  k1010102,
  kPointer,  // both bounds hold the interpreter's encoding; a driver's bits may have any value
};

constexpr size_t GetSize(BoundsEncoding encoding) {
  constexpr size_t kSizes[] = {1, 1, 2, 2, 2, 4, 8, 2, 2, 4, 4, 8};
  return kSizes[static_cast<size_t>(encoding)];
}

// The permitted values of 1, 2, 4 or 8 adjacent bytes. `low` and `high` are zero-extended bit
// patterns.
struct Element {
  enum class Kind : uint8_t { kExact, kBounded, kUnspecified };
  Kind kind = Kind::kExact;
  BoundsEncoding encoding = BoundsEncoding::kUchar;  // if kBounded
  uint64_t low = 0;
  uint64_t high = 0;

  bool AllowsValue(uint64_t bits) const;
};

// Fully exact memory stores one byte array; marks and upper bounds are allocated on first use.
// Copies preserve bounds. Overwriting or copying part of a bounded element leaves the partial
// element unspecified. Offsets and sizes must be within the memory.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::vector<uint8_t> exact_bytes) : lower_bounds_(std::move(exact_bytes)) {}
  static Bytes MakeUnspecified(size_t size);

  size_t size() const { return lower_bounds_.size(); }
  // Returns true if every byte has always been exact. If so, data() may be read and written
  // directly.
  bool HasOnlyExactBytes() const { return marks_.empty(); }
  bool IsExactRange(size_t offset, size_t size) const;
  // Returns the exact bytes and the lower bounds of bounded elements.
  const uint8_t* data() const { return lower_bounds_.data(); }
  uint8_t* data() { return lower_bounds_.data(); }

  // Returns an unspecified element unless the range is fully exact or is exactly one bounded
  // element.
  Element GetElement(size_t offset, size_t size) const {
    uint64_t bits = 0;
    std::memcpy(&bits, &lower_bounds_[offset], size);
    if (HasOnlyExactBytes()) return {.low = bits, .high = bits};
    return GetMarkedElement(offset, size, bits);
  }
  // Returns the start offset and size of the bounded element that contains the byte at `offset`, or
  // {offset, 1} if there is none.
  std::pair<size_t, size_t> GetElementExtent(size_t offset) const;

  void SetExactBytes(size_t offset, const void* bytes, size_t size) {
    if (!HasOnlyExactBytes()) SetMarks(offset, size, kExactMark);
    std::memcpy(data() + offset, bytes, size);
  }
  void SetUnspecifiedBytes(size_t offset, size_t size);
  void SetBoundedElements(size_t offset, BoundsEncoding encoding, uint64_t low, uint64_t high);
  // Sets `element_count` adjacent elements. `lower_bounds` and `upper_bounds` have the same layout
  // as the elements.
  void SetBoundedElements(size_t offset, BoundsEncoding encoding, const void* lower_bounds,
                          const void* upper_bounds, size_t element_count);
  // `source` may be `*this` if the ranges are disjoint.
  void CopyBytes(size_t offset, const Bytes& source, size_t source_offset, size_t size);
  // `target_box` and `source_box` must have the same extent.
  void CopyBytes(const StridedRegion& target_box, const Bytes& source,
                 const StridedRegion& source_box);
  Bytes CopySlice(size_t offset, size_t size) const;

  // Returns the start offset of the first element in [offset, offset + size) that does not allow
  // its value in `actual_bytes`. `actual_bytes[0]` corresponds to `offset`.
  std::optional<size_t> FindFirstMismatch(size_t offset, const uint8_t* actual_bytes,
                                          size_t size) const;

 private:
  // Any other mark is (BoundsEncoding + 1) * 8 + the byte's index in its element.
  static constexpr uint8_t kExactMark = 0;
  static constexpr uint8_t kUnspecifiedMark = 1;

  Element GetMarkedElement(size_t offset, size_t size, uint64_t bits) const;
  void SetMarks(size_t offset, size_t size, uint8_t mark);
  // Marks as unspecified an element that contains both byte `offset - 1` and byte `offset`.
  void InvalidateStraddlingElement(size_t offset);

  std::vector<uint8_t> lower_bounds_;
  std::vector<uint8_t> marks_;
  std::vector<uint8_t> upper_bounds_;
};

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_BYTES_H_
