#include "reference/kernel/sequencing.h"

#include <algorithm>
#include <utility>

namespace clobber::interpreter {
namespace {

bool HasOverlap(const AccessFootprint::Entry& a, const AccessFootprint::Entry& b) {
  if (!a.target || !b.target) return a.target != b.target && !a.owner && !b.owner;
  if (a.target != b.target) return false;
  for (size_t i = 0; i < a.spans.size(); ++i) {
    if (a.spans[i].begin_offset < b.spans[i].end_offset &&
        b.spans[i].begin_offset < a.spans[i].end_offset)
      return true;
  }
  return a.spans.empty();
}

}  // namespace

void AccessFootprint::AddEntry(Entry entry) {
  for (Entry& existing_entry : entries_) {
    if (existing_entry.target != entry.target || existing_entry.is_write != entry.is_write)
      continue;
    for (size_t i = 0; i < existing_entry.spans.size(); ++i) {
      existing_entry.spans[i] = {
          std::min(existing_entry.spans[i].begin_offset, entry.spans[i].begin_offset),
          std::max(existing_entry.spans[i].end_offset, entry.spans[i].end_offset)};
    }
    return;
  }
  entries_.push_back(std::move(entry));
}

void AccessFootprint::MergeFootprint(AccessFootprint& other,
                                     const clc::Function* excluded_function) {
  for (Entry& entry : other.entries_) {
    if (!excluded_function || entry.owner != excluded_function) AddEntry(std::move(entry));
  }
  other.entries_.clear();
}

bool AccessFootprint::HasConflictWith(const AccessFootprint& other, bool include_reads) const {
  return std::ranges::any_of(entries_, [&](const Entry& own_entry) {
    return std::ranges::any_of(other.entries_, [&](const Entry& other_entry) {
      const bool has_write = include_reads ? own_entry.is_write || other_entry.is_write
                                           : own_entry.is_write && own_entry.target;
      return has_write && HasOverlap(own_entry, other_entry);
    });
  });
}

void SequencingCheck::CheckConflicts(bool include_reads) {
  if (earlier_footprint_.HasConflictWith(current_footprint_, include_reads)) {
    batch_.source_extent = expr_.extent;
    batch_.ReportFailure(batch_.FindFirstActiveItem(),
                         "unsequenced operands modify and access the same object; expected a "
                         "sequence point between them",
                         "C99 6.5");
  }
  earlier_footprint_.MergeFootprint(current_footprint_);
}

}  // namespace clobber::interpreter
