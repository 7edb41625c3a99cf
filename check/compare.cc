#include "check/compare.h"

#include <algorithm>

namespace clobber {
namespace {

// Returns the first byte in [begin, end) that differs from kHostPoison, or null.
const uint8_t* FindFirstNonPoisonByte(const uint8_t* begin, const uint8_t* end) {
  uint8_t changed_bits = 0;
  for (const uint8_t* cursor = begin; cursor < end; ++cursor) changed_bits |= *cursor ^ kHostPoison;
  return changed_bits ? std::find_if(begin, end, [](uint8_t byte) { return byte != kHostPoison; })
                      : nullptr;
}

std::optional<Mismatch> CompareExpectation(const Expectation& expectation,
                                           absl::Span<const uint8_t> block,
                                           const uint8_t* host_pointer) {
  const StridedRegion& host_box = expectation.host_box;
  const bool has_gaps = host_box.GetEndOffset() - host_box.offset != host_box.GetByteCount();
  const uint64_t row_count = has_gaps ? host_box.GetRowCount() : 1;
  const uint64_t row_size = has_gaps ? host_box.extent[0] : host_box.GetByteCount();
  std::optional<size_t> mismatch_offset;
  const uint8_t* overwritten_byte = nullptr;
  const uint8_t* checked_end = block.begin();
  for (uint64_t row = 0; row < row_count && !mismatch_offset; ++row) {
    const uint8_t* const row_start = host_pointer + host_box.GetRowOffset(row);
    if (!overwritten_byte) overwritten_byte = FindFirstNonPoisonByte(checked_end, row_start);
    mismatch_offset = expectation.bytes.FindFirstMismatch(row * row_size, row_start, row_size);
    checked_end = row_start + row_size;
  }
  if (!overwritten_byte) overwritten_byte = FindFirstNonPoisonByte(checked_end, block.end());
  if (!mismatch_offset && !overwritten_byte) return std::nullopt;

  Mismatch mismatch{&expectation, {}, mismatch_offset.value_or(0)};
  if (!mismatch_offset)
    mismatch.out_of_region_write = {overwritten_byte - host_pointer, *overwritten_byte};
  for (uint64_t row = 0; row < row_count; ++row) {
    const uint8_t* const row_start = host_pointer + host_box.GetRowOffset(row);
    mismatch.actual_bytes.insert(mismatch.actual_bytes.end(), row_start, row_start + row_size);
  }
  return mismatch;
}

}  // namespace

std::optional<Mismatch> FindMismatch(const ExecutionPlan& plan,
                                     absl::Span<const ReadResult> read_results) {
  const ReadResult* read_result = read_results.begin();
  for (const Expectation& expectation : plan.expectations) {
    while (read_result->statement_index != expectation.statement_index) ++read_result;
    const uint64_t guard_size =
        plan.script.statements[read_result->statement_index].IsCommand<Unmap>() ? 0 : kGuardBytes;
    if (auto mismatch = CompareExpectation(expectation, read_result->bytes,
                                           read_result->bytes.data() + guard_size)) {
      return mismatch;
    }
  }
  return std::nullopt;
}

}  // namespace clobber
