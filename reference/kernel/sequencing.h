// Detects expressions whose result depends on the unspecified evaluation order of their operands,
// such as i++ + i or f(&x) + x. [C99 6.5]
#ifndef CLOBBER_REFERENCE_KERNEL_SEQUENCING_H_
#define CLOBBER_REFERENCE_KERNEL_SEQUENCING_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "reference/kernel/batch.h"

namespace clobber::interpreter {

// The accesses that an evaluation has performed.
class AccessFootprint {
 public:
  struct ByteSpan {
    uint32_t begin_offset = ~uint32_t{0};
    uint32_t end_offset = 0;
  };
  struct Entry {
    const void* target = nullptr;          // null for a barrier, which affects all shared memory
    const clc::Function* owner = nullptr;  // set for a private variable
    bool is_write = false;
    std::vector<ByteSpan> spans;  // one enclosing range per work-item; empty for the whole target
  };

  void AddEntry(Entry entry);
  // Moves the entries of `other` here, dropping those for variables of `excluded_function`.
  void MergeFootprint(AccessFootprint& other, const clc::Function* excluded_function = nullptr);
  // Returns true if both footprints access the same bytes and this one writes them. With
  // `include_reads`, a write in `other` is also a conflict.
  bool HasConflictWith(const AccessFootprint& other, bool include_reads) const;

 private:
  std::vector<Entry> entries_;
};

// Checks the operands of one expression for unsequenced accesses during their evaluation.
class SequencingCheck {
 public:
  SequencingCheck(Batch& batch, const clc::Expr& expr)
      : batch_(batch),
        expr_(expr),
        outer_footprint_(batch.footprint),
        is_enabled_(expr.operands_have_side_effects && expr.operands.size() > 1) {
    if (is_enabled_) batch.footprint = &current_footprint_;
  }
  SequencingCheck(const SequencingCheck&) = delete;
  SequencingCheck& operator=(const SequencingCheck&) = delete;
  ~SequencingCheck() {
    batch_.footprint = outer_footprint_;
    if (is_enabled_ && outer_footprint_) outer_footprint_->MergeFootprint(earlier_footprint_);
  }

  void EndOperand() {
    if (is_enabled_) CheckConflicts(true);
  }
  // The store of an assignment is sequenced after the reads of its operands.
  void EndStore() {
    if (is_enabled_) CheckConflicts(false);
  }

 private:
  void CheckConflicts(bool include_reads);

  Batch& batch_;
  const clc::Expr& expr_;
  AccessFootprint* outer_footprint_;
  bool is_enabled_;
  AccessFootprint earlier_footprint_;
  AccessFootprint current_footprint_;
};

}  // namespace clobber::interpreter

#endif  // CLOBBER_REFERENCE_KERNEL_SEQUENCING_H_
