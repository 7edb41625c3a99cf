// The set of work-items that execute in lockstep, and the status of their launch.
#ifndef CLOBBER_REFERENCE_KERNEL_BATCH_H_
#define CLOBBER_REFERENCE_KERNEL_BATCH_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "base/format.h"
#include "clc/syntax.h"
#include "reference/kernel/arena.h"
#include "reference/kernel/interpreter.h"
#include "reference/values/value.h"

namespace clobber::interpreter {

// The memory kinds that a barrier can order, in the bit order of its flags.
enum class MemoryFence : uint8_t { kLocal, kGlobal, kImage };

// If the kernel cannot distinguish work-groups, one WorkGroup covers the whole batch.
struct WorkGroup {
  size_t begin_index = 0;  // the range of its work-items in the batch
  size_t end_index = 0;
  Size3 size{};
  // Indexed by MemoryFence. Increases at every barrier that orders that memory.
  std::array<uint32_t, 3> barrier_epochs{};
};

// How a launch is partitioned into batches.
enum class BatchPartitioning : uint8_t { kAnyItems, kWholeGroups };

class AccessFootprint;

struct Batch {
  // Sets `active_mask` to `mask` until destruction.
  class MaskScope {
   public:
    MaskScope(Batch& batch, uint8_t* mask)
        : batch_(batch), saved_mask_(std::exchange(batch.active_mask, mask)) {}
    MaskScope(const MaskScope&) = delete;
    MaskScope& operator=(const MaskScope&) = delete;
    ~MaskScope() { batch_.active_mask = saved_mask_; }

   private:
    Batch& batch_;
    uint8_t* saved_mask_;
  };

  const KernelLaunch* launch = nullptr;
  LaunchReport* report = nullptr;
  // CountWork() checks the operation limit once `report->operation_count` exceeds this value.
  uint64_t operation_checkpoint = 0;
  Arena arena;

  size_t item_count = 0;
  uint32_t first_item_index = 0;          // the number of work-items in earlier batches
  std::array<uint64_t*, 3> global_ids{};  // without the global offset
  std::vector<WorkGroup> groups;
  uint64_t next_group_index = 0;
  uint8_t* active_mask =
      nullptr;                // 1 for each work-item that executes the current operation, else 0
  uint32_t latest_epoch = 0;  // across all launches on this thread

  clc::Extent source_extent;             // of the current operation
  AccessFootprint* footprint = nullptr;  // records accesses while evaluation order may matter
  absl::Status status;                   // the first failure; all values are invalid after it

  // Selects up to `max_item_count` work-items after those of the previous batch. With kWholeGroups,
  // selects at least one complete work-group.
  void AdvanceToNextBatch(BatchPartitioning partitioning, size_t max_item_count);

  bool HasFailed() const { return !status.ok(); }
  void ReportFailure(size_t item_index, absl::string_view message, absl::string_view section);
  // Like ReportFailure(), but formats the message out of line, and only for the first failure.
  template <class... Args>
  [[gnu::cold, gnu::noinline]] void ReportFormattedFailure(size_t item_index,
                                                           absl::string_view section,
                                                           std::format_string<Args...> format,
                                                           Args... args) {
    if (!HasFailed()) ReportFailure(item_index, std::format(format, std::move(args)...), section);
  }
  // Fails the batch if the launch exceeds, or is certain to exceed, its `max_operation_count`.
  void CountWork(size_t lane_count);

  // Returns `item_count` if no work-item is active.
  size_t FindFirstActiveItem() const {
    const void* match = std::memchr(active_mask, 1, item_count);
    return match ? static_cast<const uint8_t*>(match) - active_mask : item_count;
  }
  bool HasRunnableItem() const { return !HasFailed() && FindFirstActiveItem() < item_count; }
  bool IsFullyActive() const { return std::memchr(active_mask, 0, item_count) == nullptr; }
  // Reports a failure for the first active work-item for which `predicate` is false. Returns false
  // if the batch has failed.
  template <class Predicate>
  bool RequireCondition(Predicate predicate, absl::string_view message, absl::string_view section) {
    uint8_t has_violation = 0;
    for (size_t i = 0, end_index = item_count; i < end_index; ++i)
      has_violation |= active_mask[i] & (predicate(i) ? 0 : 1);
    for (size_t i = 0; has_violation && !HasFailed(); ++i) {
      if (active_mask[i] && !predicate(i)) ReportFailure(i, message, section);
    }
    return !HasFailed();
  }
  // Fails the batch unless the scalar `value`, which determines control flow or an address, is
  // known in every active work-item.
  bool RequireKnownValue(const Value& value);
  template <class Visitor>
  void VisitActiveItems(Visitor visitor) {
    for (size_t i = 0; i < item_count && !HasFailed(); ++i) {
      if (active_mask[i]) visitor(i);
    }
  }

  // Returns the mask of the active work-items for which `predicate` is true.
  template <class Predicate>
  uint8_t* MakeMask(Predicate predicate) {
    uint8_t* __restrict const mask = arena.AllocateArray<uint8_t>(item_count);
    const uint8_t* const current_mask = active_mask;
    for (size_t i = 0, end_index = item_count; i < end_index; ++i)
      mask[i] = current_mask[i] & (predicate(i) ? 1 : 0);
    return mask;
  }
  uint8_t* CopyActiveMask() {
    return MakeMask([](size_t) { return true; });
  }
  uint8_t* MakeEmptyMask() {
    return MakeMask([](size_t) { return false; });
  }

  Value AllocateValue(ValueType type) {
    Value value{type, item_count};
    value.definedness = arena.AllocateArray<Definedness>(value.GetElementCount());
    if (IsFloat(type.scalar)) {
      value.low = arena.AllocateArray<double>(2 * value.GetElementCount());
      value.high = value.low + value.GetElementCount();
    } else {
      value.bits = arena.AllocateArray<uint64_t>(value.GetElementCount());
    }
    return value;
  }
  // Copies the lanes of the active work-items from `source` to `destination`.
  void CopyActiveLanes(const Value& source, const Value& destination) const;
};

// Returns a view of `lane_count` lanes of `value`, starting at `first_lane`.
Value SliceLanes(const Value& value, int first_lane, int lane_count = 1);
// Copies the lanes of all work-items, active or not.
void CopyValue(const Value& source, const Value& destination);
// These set every lane of `output` to the same value.
void FillInteger(const Value& output, uint64_t bits);
void FillFloat(const Value& output, double x);

}  // namespace clobber::interpreter

#endif  // CLOBBER_REFERENCE_KERNEL_BATCH_H_
