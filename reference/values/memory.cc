// Transfers values between memory and a batch.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <type_traits>

#include "reference/simd_clones.h"
#include "reference/values/evaluate.h"
#include "reference/values/lanes.h"
#include "scenario/data.h"

namespace clobber {
namespace {

// Calls `visitor` with a zero of the host type that stores a lane of `type`. half maps to uint16_t.
template <class Visitor>
void DispatchOnHostType(Scalar type, Visitor visitor) {
  if (type == Scalar::kFloat) return visitor(float{});
  if (type == Scalar::kDouble) return visitor(double{});
  if (GetSize(type) == 1) return visitor(uint8_t{});
  if (GetSize(type) == 2) return visitor(uint16_t{});
  if (GetSize(type) == 4) return visitor(uint32_t{});
  return visitor(uint64_t{});
}

// Loads `output` from `data`, assuming that every byte is exact.
template <class HostType>
void LoadExactValues(const uint8_t* data, const uint64_t* offsets, const uint8_t* active_mask,
                     Value& output) {
  const Scalar type = output.type.scalar;
  const IntegerWrapper wrap_integer(type);
  const size_t item_count = output.item_count;
  std::fill_n(output.definedness, output.GetElementCount(), Definedness::kKnown);
  for (size_t lane_offset = 0; lane_offset < output.GetElementCount();
       lane_offset += item_count, data += sizeof(HostType)) {
    for (size_t item_index = 0; item_index < item_count; ++item_index) {
      HostType x{};
      if (active_mask[item_index]) std::memcpy(&x, data + offsets[item_index], sizeof x);
      if constexpr (std::is_floating_point_v<HostType>) {
        output.low[lane_offset + item_index] = output.high[lane_offset + item_index] = x;
        if (!std::isnan(x)) continue;
        uint64_t bits = 0;
        std::memcpy(&bits, &x, sizeof x);
        SetEncoding(output, lane_offset + item_index, bits);
      } else if (sizeof x == 2 && type == Scalar::kHalf) {
        SetEncoding(output, lane_offset + item_index, x);
      } else {
        output.bits[lane_offset + item_index] = wrap_integer(x);
      }
    }
  }
}

// Fast check with one query: returns true if the active `offsets` are close together and all bytes
// in their span are exact.
bool IsSpanExact(const Bytes& bytes, const uint64_t* offsets, const uint8_t* active_mask,
                 size_t item_count, size_t size) {
  uint64_t min_offset = ~uint64_t{0};
  uint64_t max_offset = 0;
  for (size_t item_index = 0; item_index < item_count; ++item_index) {
    min_offset = active_mask[item_index] ? std::min(min_offset, offsets[item_index]) : min_offset;
    max_offset = active_mask[item_index] ? std::max(max_offset, offsets[item_index]) : max_offset;
  }
  return min_offset <= max_offset && max_offset - min_offset <= 64 * item_count &&
         bytes.IsExactRange(min_offset, max_offset - min_offset + size);
}

// Work-items are stored in chunks: each is serialized to the memory layout, then copied in
// contiguous runs.
constexpr size_t kItemsPerChunk = 64;
struct StoreChunk {
  // Bit flags that summarize all lanes of one work-item.
  enum State : uint8_t { kExact = 0, kBounded = 1, kPartlyUnspecified = 2 };

  std::array<uint8_t, kItemsPerChunk> states;
  std::array<uint8_t, kItemsPerChunk * 128> lower_bounds;
  std::array<uint8_t, kItemsPerChunk * 128> upper_bounds;
};

CLOBBER_SIMD_CLONES void MarkBoundedItems(const double* lower_bounds, const double* upper_bounds,
                                          size_t item_count, uint8_t* __restrict states) {
  for (size_t i = 0; i < item_count; ++i) {
    const int bounds_differ =
        std::bit_cast<uint64_t>(lower_bounds[i]) != std::bit_cast<uint64_t>(upper_bounds[i]);
    states[i] |=
        (bounds_differ | static_cast<int>(std::isnan(lower_bounds[i]))) * StoreChunk::kBounded;
  }
}

template <class HostType>
void SerializeChunk(const Value& value, size_t first_item_index, size_t item_count,
                    StoreChunk& __restrict chunk) {
  const size_t width = value.type.width;
  const bool is_half = value.type.scalar == Scalar::kHalf;
  chunk.states.fill(StoreChunk::kExact);
  for (size_t lane_index = 0; lane_index < width; ++lane_index) {
    const size_t lane_offset = lane_index * value.item_count + first_item_index;
    for (size_t item_index = 0; item_index < item_count; ++item_index) {
      chunk.states[item_index] |= value.definedness[lane_offset + item_index] == Definedness::kKnown
                                      ? 0
                                      : StoreChunk::kPartlyUnspecified;
    }
    for (size_t item_index = 0; item_index < item_count; ++item_index) {
      const size_t byte_offset = (item_index * width + lane_index) * sizeof(HostType);
      if (!std::is_floating_point_v<HostType> && !is_half) {
        std::memcpy(&chunk.lower_bounds[byte_offset], &value.bits[lane_offset + item_index],
                    sizeof(HostType));
        continue;
      }
      const Interval x{value.low[lane_offset + item_index], value.high[lane_offset + item_index]};
      const auto encode_endpoint = [](double endpoint) -> HostType {
        if constexpr (std::is_floating_point_v<HostType>) return static_cast<HostType>(endpoint);
        return static_cast<HostType>(EncodeFloat(Scalar::kHalf, endpoint));
      };
      const HostType low = encode_endpoint(x.low);
      const HostType high = encode_endpoint(x.high);
      std::memcpy(&chunk.lower_bounds[byte_offset], &low, sizeof low);
      std::memcpy(&chunk.upper_bounds[byte_offset], &high, sizeof high);
    }
    if (value.low)
      MarkBoundedItems(value.low + lane_offset, value.high + lane_offset, item_count,
                       chunk.states.data());
  }
}

}  // namespace

void LoadValues(const Bytes& bytes, const uint64_t* offsets, const uint8_t* active_mask,
                Value& output) {
  const Scalar type = output.type.scalar;
  const size_t size = GetSize(type);
  const size_t vector_size = size * output.type.width;
  DispatchOnHostType(type, [&]<class HostType>(HostType) {
    LoadExactValues<HostType>(bytes.data(), offsets, active_mask, output);
  });
  if (bytes.HasOnlyExactBytes() ||
      IsSpanExact(bytes, offsets, active_mask, output.item_count, vector_size))
    return;
  for (size_t item_index = 0; item_index < output.item_count; ++item_index) {
    if (!active_mask[item_index] || bytes.IsExactRange(offsets[item_index], vector_size)) continue;
    for (int lane_index = 0; lane_index < output.type.width; ++lane_index) {
      const Element element = bytes.GetElement(offsets[item_index] + lane_index * size, size);
      if (element.kind == Element::Kind::kExact) continue;
      const size_t i = lane_index * output.item_count + item_index;
      output.definedness[i] = Definedness::kUnspecified;
      if (IsFloat(type)) SetInterval(output, i, ConvertElementToInterval(element, type));
    }
  }
}

void StoreValues(const Value& value, const uint64_t* offsets, const uint8_t* active_mask,
                 Bytes& bytes) {
  const Scalar type = value.type.scalar;
  const size_t width = value.type.width;
  const size_t size = GetSize(type);
  const size_t vector_size = size * width;
  StoreChunk chunk;
  for (size_t first_item_index = 0; first_item_index < value.item_count;
       first_item_index += kItemsPerChunk) {
    const size_t item_count = std::min(kItemsPerChunk, value.item_count - first_item_index);
    DispatchOnHostType(type, [&]<class HostType>(HostType) {
      SerializeChunk<HostType>(value, first_item_index, item_count, chunk);
    });
    for (size_t run_begin = 0, run_end = 1; run_begin < item_count; run_begin = run_end++) {
      if (!active_mask[first_item_index + run_begin]) continue;
      const uint64_t offset = offsets[first_item_index + run_begin];
      const uint8_t state = chunk.states[run_begin];
      while (run_end < item_count && active_mask[first_item_index + run_end] &&
             chunk.states[run_end] == state &&
             offsets[first_item_index + run_end] == offset + (run_end - run_begin) * vector_size) {
        ++run_end;
      }
      const uint8_t* const lower_bounds = &chunk.lower_bounds[run_begin * vector_size];
      if ((state & StoreChunk::kBounded) != 0) {
        bytes.SetBoundedElements(offset, GetBoundKind(type), lower_bounds,
                                 &chunk.upper_bounds[run_begin * vector_size],
                                 (run_end - run_begin) * width);
      } else {
        bytes.SetExactBytes(offset, lower_bounds, (run_end - run_begin) * vector_size);
      }
      if ((state & StoreChunk::kPartlyUnspecified) == 0) continue;
      for (size_t i = 0; i < (run_end - run_begin) * width; ++i) {
        const Definedness definedness = value.definedness[i % width * value.item_count +
                                                          first_item_index + run_begin + i / width];
        if (definedness != Definedness::kKnown) bytes.SetUnspecifiedBytes(offset + i * size, size);
      }
    }
  }
}

}  // namespace clobber
