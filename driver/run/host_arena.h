// An arena allocator for the host memory of transfers, reused across scripts.
#ifndef CLOBBER_DRIVER_RUN_HOST_ARENA_H_
#define CLOBBER_DRIVER_RUN_HOST_ARENA_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/types/span.h"

namespace clobber::calls {

class HostArena {
 public:
  // Returns `size` bytes aligned for every OpenCL type, or at an odd address if `is_misaligned`.
  // They remain valid until ResetAllocations().
  absl::Span<uint8_t> AllocateBytes(size_t size, bool is_misaligned = false);
  void ResetAllocations();

 private:
  static constexpr size_t kAlignment = 128;
  static constexpr size_t kChunkSize = size_t{1} << 20;
  static constexpr size_t kMaxRetainedChunks = 16;
  using Chunk = std::unique_ptr<uint8_t[]>;

  std::vector<Chunk> chunks_;
  std::vector<Chunk> large_allocations_;
  size_t current_chunk_index_ = 0;
  size_t used_byte_count_ = 0;  // in the current chunk
};

}  // namespace clobber::calls

#endif  // CLOBBER_DRIVER_RUN_HOST_ARENA_H_
