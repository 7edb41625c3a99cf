// The interface that receives a StatementTranslator's calls. The executor's implementation executes
// them, and the C export's prints them.
#ifndef CLOBBER_DRIVER_CALLS_CALL_BACKEND_H_
#define CLOBBER_DRIVER_CALLS_CALL_BACKEND_H_

#include <cstdint>
#include <optional>

#include "absl/types/span.h"
#include "driver/calls/call.h"

namespace clobber::calls {

class CallBackend {
 public:
  virtual ~CallBackend() = default;

  // Returns true if `call` took effect. Always returns false if `call.expected_error` is set.
  virtual bool IssueCall(const ApiCall& call) = 0;
  // Builds `program` and sets its handle. Returns false if the build fails.
  virtual bool BuildProgram(Object& program) = 0;
  // Sets the handle or address of `object` to `value`.
  virtual void AssignHandle(Object& object, const Operand& value) = 0;
  // Returns true if `kernel` supports `work_item_count` work-items per group on `device`. Otherwise
  // the script is skipped.
  virtual bool CheckWorkGroupSize(const Object& kernel, const Object& device,
                                  uint64_t work_item_count) = 0;

  virtual void CheckQuery(const InfoQuery& query) = 0;
  virtual void CheckProfilingTimes(const Object& event) = 0;
  virtual void CheckEventsBlocked(absl::Span<const Object* const> events) = 0;
  // Checks that no destructor callback of `memory` has been called.
  virtual void CheckNotDestroyed(const Object& memory) = 0;
  // Checks the pitches of a new mapping, and its address if `address` is set.
  virtual void CheckMapping(const Object& mapping, std::optional<MemoryOffset> address) = 0;

  virtual void ReadMapping(const Object& mapping) = 0;
  // Writes `data` to the first `size` bytes of `mapping`, not counting padding.
  virtual void WriteMapping(const Object& mapping, const Data& data, uint64_t size) = 0;
};

constexpr bool HasSlices(ImageType type) { return IsImageArray(type) || type == ImageType::k3d; }

// The slice pitch output is optional for an image without slices. The map mode selects whether it
// is requested, so that both cases are covered.
inline bool ShouldRequestSlicePitch(const Object& mapping) {
  return HasSlices(mapping.image->type) || mapping.mode == MapMode::kReadWrite;
}

// Returns the memory layout of `mapping`, computed from its pitches.
inline StridedRegion GetMappingBox(const Object& mapping) {
  if (!mapping.image) return StridedRegion::MakeContiguousRegion(0, mapping.size);
  return MakeImageRegion(*mapping.image, mapping.region, mapping.row_pitch, mapping.slice_pitch);
}

// The smallest pitches at which the rows and slices of an image mapping do not overlap.
struct MinimumPitches {
  uint64_t row_pitch;
  uint64_t slice_pitch;
};
inline MinimumPitches GetMinimumPitches(const Object& mapping) {
  const auto [row_size, row_count, slice_count] = GetMappingBox(mapping).extent;
  if (mapping.image->type == ImageType::k1dArray) return {0, row_count > 1 ? row_size : 0};
  return {row_count > 1 ? row_size : 0, slice_count > 1 ? row_size * row_count : 0};
}

}  // namespace clobber::calls

#endif  // CLOBBER_DRIVER_CALLS_CALL_BACKEND_H_
