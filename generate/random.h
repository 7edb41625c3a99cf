// The pseudorandom number generator of the generators. A seed yields the same sequence on every
// platform.
#ifndef CLOBBER_GENERATE_RANDOM_H_
#define CLOBBER_GENERATE_RANDOM_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <utility>

#include "absl/types/span.h"
#include "base/enum_names.h"
#include "scenario/data.h"

namespace clobber {

class Random {
 public:
  explicit Random(uint64_t seed) : seed_(seed) {}

  uint64_t DrawBits() { return MixSeed(seed_, draw_count_++); }
  // Returns a value in [0, `upper_bound`), or 0 if `upper_bound` is 0.
  uint64_t DrawBelow(uint64_t upper_bound) {
    return static_cast<__uint128_t>(DrawBits()) * upper_bound >> 64;
  }
  // `low` and `high` are inclusive, here and in DrawBoundaryBiased().
  uint64_t DrawBetween(uint64_t low, uint64_t high) { return low + DrawBelow(high - low + 1); }
  bool DrawWithPercent(int percent) { return static_cast<int>(DrawBelow(100)) < percent; }
  bool DrawOneIn(uint64_t inverse_probability) { return DrawBelow(inverse_probability) == 0; }

  // Returns an approximately log-uniform value, so small values are frequent. `low`, `high`, powers
  // of two and their neighbors are strongly favored.
  uint64_t DrawBoundaryBiased(uint64_t low, uint64_t high) {
    if (high <= low) return low;
    const uint64_t power_of_two = uint64_t{1} << DrawBelow(std::bit_width(high - low));
    switch (DrawBelow(8)) {
      case 0:
        return low;
      case 1:
        return high;
      case 2:
        return std::clamp(power_of_two + DrawBelow(3) - 1, low, high);
      case 3:
        return std::clamp(power_of_two, low, high);
      default:
        return low + std::min(power_of_two + DrawBelow(power_of_two), high - low);
    }
  }

  // Returns an index with probability proportional to its weight. The sum of `weights` must not be
  // 0.
  size_t DrawWeightedIndex(absl::Span<const int> weights) {
    uint64_t total_weight = 0;
    for (const int weight : weights) total_weight += weight;
    size_t index = 0;
    for (auto remaining_weight = static_cast<int64_t>(DrawBelow(total_weight));
         (remaining_weight -= weights[index]) >= 0;)
      ++index;
    return index;
  }

  template <class T>
  T PickElement(std::initializer_list<T> choices) {
    return choices.begin()[DrawBelow(choices.size())];
  }
  template <class Container>
  const auto& PickElement(const Container& choices) {
    return choices[DrawBelow(std::size(choices))];
  }
  template <NamedEnum EnumType>
  EnumType DrawEnumerator() {
    return static_cast<EnumType>(DrawBelow(kEnumCount<EnumType>));
  }
  template <class Container>
  void ShuffleElements(Container& elements) {
    for (size_t i = std::size(elements); i > 1; --i)
      std::swap(elements[i - 1], elements[DrawBelow(i)]);
  }

 private:
  uint64_t seed_;
  uint64_t draw_count_ = 0;
};

}  // namespace clobber

#endif  // CLOBBER_GENERATE_RANDOM_H_
