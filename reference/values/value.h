// The value of one expression across a batch of work-items, in a structure-of-arrays layout for
// vectorization.
#ifndef CLOBBER_REFERENCE_VALUES_VALUE_H_
#define CLOBBER_REFERENCE_VALUES_VALUE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "reference/leniency.h"
#include "types/capabilities.h"
#include "types/feature_set.h"
#include "types/scalar.h"

namespace clobber {

// The result of an operation has the maximum Definedness of the operands that it depends on.
enum class Definedness : uint8_t {
  kKnown,
  kUnspecified,  // any value of its type
  kUndefined,    // computing it was undefined behavior
};

// A view of storage that the caller owns. Lane `l` of work-item `i` is element `l * item_count + i`
// of each array. An integer is stored in `bits`, sign- or zero-extended by ExtendBits(). A float is
// the interval from `low` to `high`, whose endpoints are values of its type, with -0 ordered below
// +0; NaN endpoints denote any NaN. A lane that may be either NaN or a number is unspecified.
// Arrays that `type` does not use are null.
struct Value {
  ValueType type;
  size_t item_count = 0;
  Definedness* definedness = nullptr;
  uint64_t* bits = nullptr;
  double* low = nullptr;
  double* high = nullptr;

  size_t GetElementCount() const { return item_count * static_cast<size_t>(type.width); }
};

// The settings for operations on values, and the diagnostics that they report.
struct EvaluationContext {
  FloatRules float_rules;
  LeniencyState leniency;
  // One byte per work-item, non-zero if it executes the operation. Inactive work-items may have
  // arbitrary operands, and their results are ignored.
  const uint8_t* active_mask = nullptr;

  // Only OpenCL C specifies the conversion of NaN and infinity to a normalized channel. [Conversion
  // Rules]
  bool saturates_non_finite = true;
  bool is_fill = false;  // the color is that of clEnqueueFillImage
  // With Leniency::kFusion, a hash set of the magnitudes of the rounded products so far.
  std::vector<bool> inexact_products;

  // Set when an operation yields kUndefined for an active work-item: the error message and the
  // specification section.
  const char* undefined_message = nullptr;
  const char* section = nullptr;
  // Receives the run-time features of active work-items that are not visible in the source, such as
  // {"convert_int_sat", "NaN"} or {"outside", ""}. May be null.
  FeatureSet* features = nullptr;
};

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_VALUES_VALUE_H_
