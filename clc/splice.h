// Edits to a program's text.
#ifndef CLOBBER_CLC_SPLICE_H_
#define CLOBBER_CLC_SPLICE_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "clc/type.h"

namespace clobber::clc {

struct Splice {
  Extent extent;
  std::string text;
};

// Returns `range` of `source` with the `splices` inside it applied. If splices overlap, only the
// one that starts first is applied.
std::string ApplySplices(absl::string_view source, Extent range, std::vector<Splice> splices);

}  // namespace clobber::clc

#endif  // CLOBBER_CLC_SPLICE_H_
