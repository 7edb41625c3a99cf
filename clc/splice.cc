#include "clc/splice.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace clobber::clc {

std::string ApplySplices(absl::string_view source, Extent range, std::vector<Splice> splices) {
  std::ranges::sort(splices, {}, [](const Splice& splice) {
    return std::pair(splice.extent.begin, ~splice.extent.end);
  });
  std::string text;
  uint32_t copied_offset = range.begin;
  for (const Splice& splice : splices) {
    if (splice.extent.begin < copied_offset || splice.extent.end > range.end) continue;
    absl::StrAppend(&text, source.substr(copied_offset, splice.extent.begin - copied_offset),
                    splice.text);
    copied_offset = splice.extent.end;
  }
  return absl::StrCat(text, source.substr(copied_offset, range.end - copied_offset));
}

}  // namespace clobber::clc
