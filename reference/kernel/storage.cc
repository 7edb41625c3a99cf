#include "reference/kernel/storage.h"

#include <algorithm>
#include <cstring>

#include "clc/analysis.h"

namespace clobber::interpreter {
namespace {

// [C99 6.2.6.1; Alignment of Types]
void AppendPaddingRanges(const clc::Type& type, size_t offset, PaddingKind padding_kind,
                         std::vector<clc::ByteRange>& padding_ranges) {
  size_t covered_end = offset;
  const auto append_padding = [&](size_t next_offset) {
    if (next_offset <= covered_end) return;
    padding_ranges.reserve(8);
    padding_ranges.push_back({covered_end, next_offset - covered_end});
  };
  clc::ForEachLeaf(type, offset, [&](const clc::Type& leaf_type, size_t leaf_offset) {
    append_padding(leaf_offset);
    covered_end = leaf_offset + clc::GetSize(leaf_type);
    if (leaf_type.IsVector())
      covered_end = leaf_offset + leaf_type.value.width * GetSize(leaf_type.value.scalar);
    if (!leaf_type.record || padding_kind == PaddingKind::kCopy) return;
    const clc::Type& first_member_type = leaf_type.record->members[0].type;
    AppendPaddingRanges(first_member_type, leaf_offset, padding_kind, padding_ranges);
    covered_end = leaf_offset + clc::GetSize(first_member_type);
  });
  append_padding(offset + clc::GetSize(type));
}

}  // namespace

std::vector<clc::ByteRange> GetPaddingRanges(const clc::Type& type, PaddingKind padding_kind) {
  std::vector<clc::ByteRange> padding_ranges;
  const clc::Type& element_type = clc::GetElementType(type);
  if (element_type.record || element_type.value.width == 3)
    AppendPaddingRanges(type, 0, padding_kind, padding_ranges);
  return padding_ranges;
}

void Storage::ResetStorage(Bytes& new_bytes, clc::AddressSpace new_space) {
  bytes = &new_bytes;
  space = new_space;
  is_shared = false;
  alias_classes.clear();
  if (!atomic_histories.empty()) atomic_histories.clear();
  uses_normalized_coordinates.reset();
}

void Storage::MarkBytesInitialized(size_t offset, size_t size, bool is_initialized) {
  if (!initialized_mask.empty())
    std::memset(initialized_mask.data() + offset, is_initialized, size);
}

bool Storage::IsInitialized(size_t offset, size_t size) const {
  return initialized_mask.empty() || !std::memchr(initialized_mask.data() + offset, 0, size);
}

void Storage::SetEffectiveType(size_t offset, size_t size, Scalar type) {
  std::fill_n(alias_classes.data() + offset, size, clc::GetAliasClass(type));
}

void Storage::SetEffectiveTypes(size_t offset, const clc::Type& type) {
  SetEffectiveType(offset, clc::GetSize(type), Scalar::kUchar);
  TryAccessAsType(offset, type);
}

bool Storage::TryAccessAsType(size_t offset, size_t size, Scalar type) {
  const uint8_t expected_class = clc::GetAliasClass(type);
  if (expected_class == 0) return true;
  const auto is_compatible_class = [&](uint8_t actual_class) {
    return actual_class == 0 || actual_class == expected_class;
  };
  const uint8_t* const byte_classes = alias_classes.data() + offset;
  if (!std::all_of(byte_classes, byte_classes + size, is_compatible_class)) return false;
  SetEffectiveType(offset, size, type);
  return true;
}

bool Storage::TryAccessAsType(size_t offset, const clc::Type& type) {
  bool is_compatible = true;
  clc::ForEachLeaf(type, offset, [&](const clc::Type& leaf_type, size_t leaf_offset) {
    if (!leaf_type.record)
      is_compatible &=
          TryAccessAsType(leaf_offset, clc::GetSize(leaf_type), leaf_type.value.scalar);
  });
  return is_compatible;
}

void Storage::MarkRangesUnspecified(size_t offset,
                                    absl::Span<const clc::ByteRange> byte_ranges) const {
  for (const clc::ByteRange& byte_range : byte_ranges)
    bytes->SetUnspecifiedBytes(offset + byte_range.offset, byte_range.size);
}

void Storage::CopyBytes(size_t offset, const Storage& source, size_t source_offset, size_t size) {
  bytes->CopyBytes(offset, *source.bytes, source_offset, size);
  MarkBytesInitialized(offset, size);
  if (source.IsInitialized(source_offset, size)) return;
  for (size_t i = 0; i < size; ++i) {
    if (source.initialized_mask[source_offset + i]) continue;
    MarkBytesInitialized(offset + i, 1, false);
    bytes->SetUnspecifiedBytes(offset + i, 1);
  }
}

}  // namespace clobber::interpreter
