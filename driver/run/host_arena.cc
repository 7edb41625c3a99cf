#include "driver/run/host_arena.h"

#include <algorithm>

namespace clobber::calls {

absl::Span<uint8_t> HostArena::AllocateBytes(size_t size, bool is_misaligned) {
  const size_t padded_size = size + kAlignment;
  uint8_t* base_address = nullptr;
  if (padded_size > kChunkSize) {
    base_address =
        large_allocations_.emplace_back(std::make_unique_for_overwrite<uint8_t[]>(padded_size))
            .get();
  } else {
    if (used_byte_count_ + padded_size > kChunkSize) {
      ++current_chunk_index_;
      used_byte_count_ = 0;
    }
    if (current_chunk_index_ == chunks_.size())
      chunks_.push_back(std::make_unique_for_overwrite<uint8_t[]>(kChunkSize));
    base_address = &chunks_[current_chunk_index_][used_byte_count_];
    used_byte_count_ += padded_size;
  }
  return {base_address + -reinterpret_cast<uintptr_t>(base_address) % kAlignment +
              (is_misaligned ? 1 : 0),
          size};
}

void HostArena::ResetAllocations() {
  large_allocations_.clear();
  chunks_.resize(std::min(chunks_.size(), kMaxRetainedChunks));
  current_chunk_index_ = used_byte_count_ = 0;
}

}  // namespace clobber::calls
