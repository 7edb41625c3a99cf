// Generates C that checks the model's expectations.
#ifndef CLOBBER_EXPORT_EXPECTATIONS_H_
#define CLOBBER_EXPORT_EXPECTATIONS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "export/code.h"
#include "reference/plan.h"

namespace clobber::repro {

// Describes the host array that holds the bytes read.
struct HostView {
  std::string array_name;
  uint64_t start_offset = 0;  // of the host pointer in the array
  // If nonzero, the size of the array. Bytes that the read does not cover are then checked to be
  // poison.
  uint64_t poisoned_size = 0;
};

// A long check is replaced by a check of a few elements from `focus_offset` on, and a checksum of
// all bytes. If some bytes are inexact there is no checksum, and the check is shortened only if
// `focus_offset` is set.
CodeBuffer GenerateExpectationCheck(const Expectation& expectation, const HostView& view,
                                    std::optional<uint64_t> focus_offset);

}  // namespace clobber::repro

#endif  // CLOBBER_EXPORT_EXPECTATIONS_H_
