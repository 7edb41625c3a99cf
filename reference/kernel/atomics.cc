#include "reference/kernel/atomics.h"

#include <algorithm>
#include <optional>

#include "reference/values/lanes.h"

namespace clobber::interpreter {
namespace {

using clc::CombineOperation;

constexpr int kNonCommutative = 0;

int GetCommutativityClass(CombineOperation operation, Scalar type) {
  using enum CombineOperation;
  if (operation == kXchg || operation == kCmpxchg) return kNonCommutative;
  if (operation == kSub || operation == kInc || operation == kDec) operation = kAdd;
  const bool is_min_or_max = operation == kMin || operation == kMax;
  return 1 + 2 * static_cast<int>(operation) + (is_min_or_max && IsSignedInteger(type) ? 1 : 0);
}

// Returns the value that `operation` stores. Addition and subtraction wrap. [OpenCL C 1.x Legacy
// Atomics]
std::optional<WideInteger> ComputeAtomicResult(CombineOperation operation,
                                               std::optional<WideInteger> old_value,
                                               absl::Span<const Value> operands,
                                               size_t item_index) {
  using enum CombineOperation;
  const std::optional<WideInteger> x = operands.empty() ? 1 : GetInteger(operands[0], item_index);
  if (operation == kXchg) return x;
  if (!old_value || !x) return std::nullopt;
  switch (operation) {
    case kAdd:
    case kInc:
      return *old_value + *x;
    case kSub:
    case kDec:
      return *old_value - *x;
    case kMin:
      return std::min(*old_value, *x);
    case kMax:
      return std::max(*old_value, *x);
    case kAnd:
      return *old_value & *x;
    case kOr:
      return *old_value | *x;
    case kXor:
      return *old_value ^ *x;
    default:
      return *old_value == *x ? GetInteger(operands[1], item_index) : old_value;
  }
}

uint32_t GetLocalEpoch(const Batch& batch, size_t item_index) {
  const auto group = std::ranges::upper_bound(batch.groups, item_index, {}, &WorkGroup::end_index);
  return group->barrier_epochs[static_cast<size_t>(MemoryFence::kLocal)];
}

}  // namespace

bool ExecuteAtomic(Batch& batch, Memory& memory, CombineOperation operation,
                   absl::Span<const Value> arguments, Value& output) {
  const Scalar type = output.type.scalar;
  const size_t size = GetSize(type);
  const int commutativity_class = GetCommutativityClass(operation, type);
  bool needs_retry = false;
  memory.AccessMemory(
      arguments[0], size, AccessKind::kAtomic, [&](Storage& storage, const uint64_t* offsets) {
        memory.CheckTypeAndInitialization(storage, offsets, {output.type, size},
                                          AccessKind::kAtomic);
        batch.VisitActiveItems([&](size_t i) {
          const uint64_t offset = offsets[i];
          // A barrier orders atomic operations on local memory. On global memory, an operation of
          // another work-group may execute between them, so the epoch is constant.
          const uint32_t epoch =
              storage.space == clc::AddressSpace::kLocal ? GetLocalEpoch(batch, i) : 1;
          AtomicHistory& atomic_history = storage.atomic_histories[offset];
          if (atomic_history.epoch != epoch) atomic_history = {commutativity_class, epoch};
          if (atomic_history.commutativity_class != commutativity_class)
            atomic_history.commutativity_class = kNonCommutative;
          const bool is_contended = storage.access_history.IsContended(offset);
          if (is_contended && atomic_history.has_returned_exact_value)
            needs_retry |= storage.contended_offsets.insert(offset).second;

          const Element element = storage.bytes->GetElement(offset, size);
          std::optional<WideInteger> old_value;
          if (element.kind == Element::Kind::kExact)
            old_value = WidenInteger(ExtendBits(element.low, type), type);
          const bool returns_exact_value =
              !is_contended && !storage.contended_offsets.contains(offset);
          atomic_history.has_returned_exact_value |= returns_exact_value;
          SetInteger(output, i, returns_exact_value ? old_value : std::nullopt);
          const std::optional<WideInteger> new_value =
              ComputeAtomicResult(operation, old_value, arguments.subspan(1), i);
          if (!new_value ||
              (is_contended && atomic_history.commutativity_class == kNonCommutative)) {
            return storage.bytes->SetUnspecifiedBytes(offset, size);
          }
          const auto bits = static_cast<uint64_t>(*new_value);
          storage.bytes->SetExactBytes(offset, &bits, size);
        });
      });
  return needs_retry;
}

}  // namespace clobber::interpreter
