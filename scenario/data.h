// The bytes that a scenario writes to memory: literals or seeded streams.
#ifndef CLOBBER_SCENARIO_DATA_H_
#define CLOBBER_SCENARIO_DATA_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "types/scalar.h"

namespace clobber {

// The initial value of memory for which a scenario specifies no data, so that a missing write is
// detectable.
inline constexpr uint8_t kPoisonByte = 0xcd;

// An infinite stream of little-endian elements, from which a command consumes a prefix. Stored
// scenarios depend on these streams, so they must never change. docs/scenarios.md defines them.
struct Data {
  enum class Kind : uint8_t {
    kLiteral,     // int(1, 2, 3): `values`, repeated
    kCounter,     // count(int): 1, 2, 3, ...
    kRandom,      // random(7): uniform bytes
    kEdgeValues,  // edges(int, 7): 50% from GetEdgeValues(type), 50% uniform bits
    kRange,       // between(int, 7, -5, 5): in [values[0], values[1]]; 25% equal a bound
  };
  Kind kind = Kind::kLiteral;
  Scalar type = Scalar::kUchar;
  uint64_t seed = 0;
  absl::InlinedVector<uint64_t, 4> values{kPoisonByte};  // bit patterns, zero-extended

  static Data MakeLiteral(Scalar type, absl::Span<const uint64_t> values);
  static Data MakeCounter(Scalar type) { return {Kind::kCounter, type, 0, {}}; }
  static Data MakeRandom(uint64_t seed) { return {Kind::kRandom, Scalar::kUlong, seed, {}}; }
  static Data MakeEdgeValues(Scalar type, uint64_t seed) {
    return {Kind::kEdgeValues, type, seed, {}};
  }
  // For a float type, `low` and `high` must be finite.
  static Data MakeRange(Scalar type, uint64_t seed, uint64_t low, uint64_t high);

  // Returns the element type that messages use to display this data.
  Scalar GetDisplayType() const { return kind == Kind::kRandom ? Scalar::kUchar : type; }
  uint64_t GetElement(uint64_t index) const;
  void FillBytes(absl::Span<uint8_t> bytes) const;
  std::vector<uint8_t> GenerateBytes(size_t size) const;

  friend bool operator==(const Data&, const Data&) = default;
};

// Returns SplitMix64's output at the zero-based `index`, for the initial state `seed`.
constexpr uint64_t MixSeed(uint64_t seed, uint64_t index) {
  uint64_t z = seed + (index + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

// Returns the bit patterns of the boundary values of `type`: zeros, ones, the range limits and
// their neighbors, and for floats the infinities, a NaN, subnormals and rounding ties.
absl::Span<const uint64_t> GetEdgeValues(Scalar type);

// Convert between the bit patterns and the values of a float `type`. EncodeFloat() rounds to
// nearest.
double DecodeFloat(Scalar type, uint64_t bits);
uint64_t EncodeFloat(Scalar type, double value);

// Formats `bits` in scenario syntax, such as -3, 0.5, -inf or nan. ParseElement() restores the same
// bits.
std::string FormatElement(Scalar type, uint64_t bits);
bool ParseElement(Scalar type, absl::string_view text, uint64_t& bits);

}  // namespace clobber

#endif  // CLOBBER_SCENARIO_DATA_H_
