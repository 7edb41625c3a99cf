// Stack allocator for scratch memory.
#ifndef CLOBBER_REFERENCE_KERNEL_ARENA_H_
#define CLOBBER_REFERENCE_KERNEL_ARENA_H_

#include <algorithm>
#include <cstddef>
#include <vector>

namespace clobber::interpreter {

class Arena {
  struct alignas(64) Block {
    std::byte bytes[64];
  };
  struct Position {
    size_t used_chunk_count = 0;
    Block* next_block = nullptr;
    Block* end_block = nullptr;
  };

 public:
  // On destruction, releases all allocations made since construction.
  class Frame {
   public:
    explicit Frame(Arena& arena) : arena_(arena), saved_top_(arena.top_) {}
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;
    ~Frame() { arena_.top_ = saved_top_; }

   private:
    Arena& arena_;
    Position saved_top_;
  };

  // Returns storage for `element_count` elements. The storage is not cleared.
  template <class T>
  T* AllocateArray(size_t element_count) {
    const size_t block_count = (element_count * sizeof(T) + sizeof(Block) - 1) / sizeof(Block);
    if (static_cast<size_t>(top_.end_block - top_.next_block) < block_count) [[unlikely]]
      AcquireChunk(block_count);
    void* const allocation = top_.next_block;
    top_.next_block += block_count;
    return static_cast<T*>(allocation);
  }

  // Frees the chunks beyond kMaxRetainedChunks. No allocation may be live.
  void TrimChunks() { chunks_.resize(std::min(chunks_.size(), kMaxRetainedChunks)); }

 private:
  static constexpr size_t kBlocksPerChunk = (512 << 10) / sizeof(Block);
  static constexpr size_t kMaxRetainedChunks = 16;

  [[gnu::noinline]] void AcquireChunk(size_t block_count) {
    if (top_.used_chunk_count == chunks_.size()) chunks_.emplace_back();
    std::vector<Block>& chunk = chunks_[top_.used_chunk_count];
    if (chunk.size() < block_count) chunk.resize(std::max(block_count, kBlocksPerChunk));
    top_ = {top_.used_chunk_count + 1, chunk.data(), chunk.data() + chunk.size()};
  }

  std::vector<std::vector<Block>> chunks_;
  Position top_;
};

}  // namespace clobber::interpreter

#endif  // CLOBBER_REFERENCE_KERNEL_ARENA_H_
