// Reduction candidates for one statement or field. Each Enumerate function passes complete
// scenarios to `try_candidate`, simplest first, until it returns true, and returns whether it did.
// No candidate reverses another, so reduction terminates.
#ifndef CLOBBER_REDUCE_CANDIDATES_H_
#define CLOBBER_REDUCE_CANDIDATES_H_

#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "scenario/fields.h"
#include "scenario/scenario.h"
#include "types/capabilities.h"

namespace clobber {

using CandidateCallback = absl::FunctionRef<bool(const Scenario&)>;

// Replaces statement `index` with a simpler object or command, or a write with initial data.
bool EnumerateReplacementCandidates(const Scenario& scenario, size_t index,
                                    const DeviceModel& device, CandidateCallback try_candidate);

// Converts the inline sampler of the program declared at `index` into a kernel argument.
bool EnumerateSamplerArgumentCandidates(const Scenario& scenario, size_t index,
                                        CandidateCallback try_candidate);

// Returns the number of independently reducible components of `field`: axes, arguments or names.
size_t CountFieldComponents(const Statement& statement, const Field& field);
bool EnumerateValueCandidates(const Scenario& scenario, size_t statement_index, const Field& field,
                              size_t component_index, CandidateCallback try_candidate);

// Sets the enum `field` to `value` and adjusts the statements that depend on it.
bool EnumerateEnumValueCandidates(const Scenario& scenario, size_t statement_index,
                                  const Field& field, uint8_t value,
                                  CandidateCallback try_candidate);

// Converts the image declared at `index` to `type` and `format`.
bool EnumerateImageCandidates(const Scenario& scenario, size_t index, ImageType type,
                              ImageFormat format, CandidateCallback try_candidate);

}  // namespace clobber

#endif  // CLOBBER_REDUCE_CANDIDATES_H_
