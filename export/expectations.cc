#include "export/expectations.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "reference/stored_type.h"

namespace clobber::repro {
namespace {

constexpr size_t kMaxCheckLength = 900;      // in characters
constexpr uint64_t kFocusByteCount = 32;     // bytes checked instead when the check is too long
constexpr size_t kMinUniformRunLength = 16;  // this many equal elements get a separate check
// Listing an element takes 16 bytes of memory, so larger data is processed in blocks of this size.
constexpr uint64_t kCheckBlockSize = 1 << 20;
constexpr uint64_t kChecksumOffsetBasis = 0xcbf29ce484222325;  // of FNV-1a

using Range = std::pair<uint64_t, uint64_t>;

// Adjacent elements that one line of C checks.
struct ElementRun {
  uint64_t offset;  // in the host array
  Scalar type;
  std::optional<BoundsEncoding> bound;
  std::vector<Range> ranges;

  uint64_t GetEndOffset() const { return offset + ranges.size() * GetSize(type); }
};

class ElementRunList {
 public:
  void AddElement(uint64_t offset, Scalar type, const Element& element) {
    const Range range(element.low, element.high);
    std::optional<BoundsEncoding> bound;
    if (element.kind == Element::Kind::kBounded) bound = element.encoding;
    if (!bound && !HasCLiteral(type, element.low)) type = GetBitsType(type);
    ElementRun* last_run =
        runs_.empty() || runs_.back().GetEndOffset() != offset ? nullptr : &runs_.back();
    // An exact element is treated as a range of one value.
    const bool can_extend_run =
        last_run && last_run->type == type &&
        (last_run->bound == bound || (!bound && last_run->bound < BoundsEncoding::k565));
    const bool is_same_range = can_extend_run && last_run->ranges.back() == range;
    if (!can_extend_run || (!is_same_range && equal_element_count_ >= kMinUniformRunLength)) {
      runs_.push_back({offset, type, bound, {range}});
      equal_element_count_ = 1;
      return;
    }
    last_run->ranges.push_back(range);
    equal_element_count_ = is_same_range ? equal_element_count_ + 1 : 1;
    if (equal_element_count_ == kMinUniformRunLength &&
        last_run->ranges.size() > kMinUniformRunLength) {
      last_run->ranges.resize(last_run->ranges.size() - kMinUniformRunLength);
      runs_.push_back({last_run->GetEndOffset(), type, last_run->bound,
                       std::vector(kMinUniformRunLength, range)});
    }
  }

  void AddPoisonBytes(uint64_t begin_offset, uint64_t end_offset) {
    for (; begin_offset < end_offset; ++begin_offset)
      AddElement(begin_offset, Scalar::kUchar, {.low = kHostPoison, .high = kHostPoison});
  }

  const std::vector<ElementRun>& GetRuns() const { return runs_; }

 private:
  std::vector<ElementRun> runs_;
  size_t equal_element_count_ = 0;  // at the end of the last run
};

// Adds the elements that start in [begin_offset, end_offset). Offsets exclude padding.
void AddElements(const Expectation& expectation, uint64_t start_offset, uint64_t begin_offset,
                 uint64_t end_offset, ElementRunList& run_list) {
  const Bytes& bytes = expectation.bytes;
  const Scalar default_type =
      expectation.format ? GetStoredType(expectation.format->type) : expectation.type;
  const uint64_t row_size = expectation.host_box.extent[0];
  for (uint64_t offset = bytes.GetElementExtent(begin_offset).first; offset < end_offset;) {
    const uint64_t remaining_row_size = row_size - offset % row_size;
    const size_t size = bytes.GetElementExtent(offset).second;
    Element element = bytes.GetElement(offset, size);
    Scalar type =
        element.kind == Element::Kind::kBounded ? GetStoredType(element.encoding) : Scalar::kUchar;
    if (GetSize(default_type) <= remaining_row_size &&
        expectation.source_box.GetByteOffset(offset) % GetSize(default_type) == 0 &&
        bytes.IsExactRange(offset, GetSize(default_type))) {
      type = default_type;
      element = bytes.GetElement(offset, GetSize(default_type));
    }
    const bool is_checkable =
        element.kind == Element::Kind::kExact ||
        (element.kind == Element::Kind::kBounded && element.encoding != BoundsEncoding::kPointer &&
         size <= remaining_row_size);
    if (is_checkable)
      run_list.AddElement(start_offset + expectation.host_box.GetByteOffset(offset), type, element);
    offset += GetSize(type);
  }
}

// Returns the shortest prefix whose repetition yields `ranges`, using the Knuth-Morris-Pratt
// failure function.
absl::Span<const Range> FindShortestPeriod(const std::vector<Range>& ranges) {
  std::vector<size_t> border_lengths(ranges.size());
  for (size_t i = 1; i < ranges.size(); ++i) {
    size_t length = border_lengths[i - 1];
    while (length > 0 && ranges[i] != ranges[length]) length = border_lengths[length - 1];
    border_lengths[i] = length + (ranges[i] == ranges[length] ? 1 : 0);
  }
  const size_t period_length = ranges.size() - border_lengths.back();
  return {ranges.data(), 2 * period_length <= ranges.size() ? period_length : ranges.size()};
}

// Returns the masks of the bit fields that have separate bounds.
std::vector<uint64_t> GetFieldMasks(BoundsEncoding bound) {
  if (bound < BoundsEncoding::k565) return {~uint64_t{0}};
  const absl::Span<const uint64_t> fields = GetPackedFieldMasks(bound);
  return {fields.begin(), fields.end()};
}

const char* GetPrintfFormat(Scalar type) {
  constexpr const char* kFormats[kEnumCount<Scalar>] = {"%u",  "%d",  "%u",   "%d",    "%u", "%d",
                                                        "%lu", "%ld", "%.9g", "%.17g", "%#x"};
  return kFormats[static_cast<size_t>(type)];
}

void AppendRunCheck(const ElementRun& run, const std::string& array_name, CodeBuffer& code) {
  const std::string location_arguments =
      absl::StrCat(FormatAddition(array_name, run.offset), ", ", run.ranges.size(), ", ");
  const absl::Span<const Range> period = FindShortestPeriod(run.ranges);
  if (!run.bound) {
    code.AppendLine("EXPECT_ELEMENTS(", GetCTypeName(run.type), ", \"", GetPrintfFormat(run.type),
                    "\", ", location_arguments,
                    absl::StrJoin(period, ", ",
                                  [&](std::string* text, Range range) {
                                    *text += FormatCLiteral(run.type, range.first);
                                  }),
                    ");");
    return;
  }
  for (const uint64_t field_mask : GetFieldMasks(*run.bound)) {
    const auto append_range = [&](std::string* text, Range range) {
      absl::StrAppend(text, "{", FormatCLiteral(run.type, range.first & field_mask), ", ",
                      FormatCLiteral(run.type, range.second & field_mask), "}");
    };
    const std::string value = run.type == Scalar::kHalf ? "cl_half_to_float(x)"
                              : *run.bound < BoundsEncoding::k565
                                  ? "x"
                                  : absl::StrCat("x & ", FormatHexLiteral(field_mask));
    code.AppendLine("EXPECT_IN_RANGE(", GetCTypeName(run.type), ", ", value, ", ",
                    location_arguments, absl::StrJoin(period, ", ", append_range), ");");
  }
}

CodeBuffer GenerateRunChecks(const ElementRunList& run_list, const std::string& array_name) {
  CodeBuffer code;
  for (const ElementRun& run : run_list.GetRuns()) AppendRunCheck(run, array_name, code);
  return code;
}

uint64_t AddToChecksum(uint64_t checksum, uint8_t byte) {
  return (checksum ^ byte) * 0x100000001b3;
}

uint64_t AddToChecksum(uint64_t checksum, absl::Span<const uint8_t> bytes) {
  for (const uint8_t byte : bytes) checksum = AddToChecksum(checksum, byte);
  return checksum;
}

void AppendChecksumLine(const std::string& address, uint64_t size, uint64_t checksum,
                        CodeBuffer& code) {
  code.AppendLine("EXPECT_CHECKSUM(", address, ", ", size, ", ", FormatHexLiteral(checksum), ");");
}

// Lists every checkable element, except that an exact block within one row gets a checksum.
CodeBuffer GenerateFullCheck(const Expectation& expectation, const HostView& view) {
  const StridedRegion& host_box = expectation.host_box;
  const Bytes& bytes = expectation.bytes;
  CodeBuffer code;
  ElementRunList run_list;
  uint64_t checked_size = 0, listed_size = 0;
  for (uint64_t row_index = 0; row_index < host_box.GetRowCount(); ++row_index) {
    const uint64_t begin_offset = view.start_offset + host_box.GetRowOffset(row_index);
    if (view.poisoned_size != 0) run_list.AddPoisonBytes(checked_size, begin_offset);
    const uint64_t row_begin = row_index * host_box.extent[0],
                   row_end = row_begin + host_box.extent[0];
    for (uint64_t offset = row_begin; offset < row_end; offset += kCheckBlockSize) {
      const uint64_t block_size = std::min(kCheckBlockSize, row_end - offset);
      if (block_size == kCheckBlockSize && bytes.IsExactRange(offset, block_size)) {
        AppendChecksumLine(
            FormatAddition(view.array_name, begin_offset + offset - row_begin), block_size,
            AddToChecksum(kChecksumOffsetBasis, {bytes.data() + offset, block_size}), code);
        continue;
      }
      AddElements(expectation, view.start_offset, offset, offset + block_size, run_list);
      listed_size += block_size;
      if (listed_size < kCheckBlockSize) continue;
      code.AppendCode(GenerateRunChecks(std::exchange(run_list, {}), view.array_name));
      listed_size = 0;
    }
    checked_size = begin_offset + host_box.extent[0];
  }
  run_list.AddPoisonBytes(checked_size, view.poisoned_size);
  code.AppendCode(GenerateRunChecks(run_list, view.array_name));
  return code;
}

// Appends a check of the FNV-1a hash of a read's host block or of a mapping's bytes.
void AppendChecksumCheck(const Expectation& expectation, const HostView& view, CodeBuffer& code) {
  const StridedRegion& host_box = expectation.host_box;
  uint64_t checksum = kChecksumOffsetBasis, hashed_size = 0;
  const auto add_poison_until = [&](uint64_t end_offset) {
    for (; hashed_size < end_offset; ++hashed_size) checksum = AddToChecksum(checksum, kHostPoison);
  };
  for (uint64_t row_index = 0; row_index < host_box.GetRowCount(); ++row_index) {
    add_poison_until(view.start_offset + host_box.GetRowOffset(row_index));
    checksum = AddToChecksum(
        checksum, {expectation.bytes.data() + row_index * host_box.extent[0], host_box.extent[0]});
    hashed_size += host_box.extent[0];
  }
  add_poison_until(view.poisoned_size);
  AppendChecksumLine(view.array_name, hashed_size, checksum, code);
}

}  // namespace

CodeBuffer GenerateExpectationCheck(const Expectation& expectation, const HostView& view,
                                    std::optional<uint64_t> focus_offset) {
  const uint64_t size = expectation.bytes.size();
  const bool is_exact = expectation.bytes.IsExactRange(0, size);
  if (!is_exact && !focus_offset) return GenerateFullCheck(expectation, view);
  if (std::max(size, view.poisoned_size) <= kCheckBlockSize) {
    CodeBuffer full_check = GenerateFullCheck(expectation, view);
    if (full_check.GetText().size() <= kMaxCheckLength) return full_check;
  }
  ElementRunList run_list;
  AddElements(expectation, view.start_offset, focus_offset.value_or(0),
              std::min(size, focus_offset.value_or(0) + kFocusByteCount), run_list);
  CodeBuffer code = GenerateRunChecks(run_list, view.array_name);
  if (is_exact) AppendChecksumCheck(expectation, view, code);
  return code;
}

}  // namespace clobber::repro
