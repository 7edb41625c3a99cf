#include "campaign/worker/shared_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "base/format.h"

namespace clobber {

void RecentScenarios::AddScenario(absl::string_view text) {
  if (write_offset_ > kMaxHistoryBytes) write_offset_ = 0;
  const size_t copied_size = text.copy(&ring_buffer_[write_offset_], kMaxScenarioBytes);
  spans_[added_count_ % kMaxScenarioCount] = {write_offset_, copied_size};
  write_offset_ += copied_size;
  ++added_count_;
}

absl::string_view RecentScenarios::GetScenarioText(uint64_t sequence_number) const {
  const BufferSpan span = spans_[sequence_number % kMaxScenarioCount];
  return absl::ClippedSubstr({ring_buffer_.data(), ring_buffer_.size()}, span.offset, span.size);
}

absl::string_view RecentScenarios::GetNewestScenario() const {
  return added_count_ == 0 ? "" : GetScenarioText(added_count_ - 1);
}

std::vector<std::string> RecentScenarios::GetHistory() const {
  std::vector<std::string> history;
  // A scenario is overwritten only when its size plus that of all later ones exceeds
  // `kMaxHistoryBytes`.
  size_t total_bytes = GetNewestScenario().size();
  for (uint64_t age = 2; age <= std::min<uint64_t>(added_count_, kMaxScenarioCount); ++age) {
    const absl::string_view text = GetScenarioText(added_count_ - age);
    total_bytes += text.size();
    if (total_bytes > kMaxHistoryBytes) break;
    history.emplace_back(text);
  }
  std::reverse(history.begin(), history.end());
  return history;
}

void SharedMemoryUnmapper::operator()(WorkerSharedMemory* shared_memory) const {
  munmap(shared_memory, sizeof(WorkerSharedMemory));
}

absl::StatusOr<SharedMemoryMapping> MapSharedMemory(const FileDescriptor& file) {
  if (ftruncate(file.GetFd(), sizeof(WorkerSharedMemory)) != 0)
    return MakeErrnoError(std::format("cannot resize shared memory file (fd={}) to {} bytes",
                                      file.GetFd(), sizeof(WorkerSharedMemory)));
  void* mapped_address = mmap(nullptr, sizeof(WorkerSharedMemory), PROT_READ | PROT_WRITE,
                              MAP_SHARED, file.GetFd(), 0);
  if (mapped_address == MAP_FAILED)
    return MakeErrnoError(std::format("cannot map {} bytes of shared memory file (fd={})",
                                      sizeof(WorkerSharedMemory), file.GetFd()));
  return SharedMemoryMapping(static_cast<WorkerSharedMemory*>(mapped_address));
}

}  // namespace clobber
