// Random selection of data streams.
#ifndef CLOBBER_GENERATE_DATA_H_
#define CLOBBER_GENERATE_DATA_H_

#include <cstdint>

#include "generate/random.h"
#include "scenario/data.h"

namespace clobber {

// Returns a seed of at most five digits, which keeps scenario text readable.
inline uint64_t DrawSeed(Random& random) { return random.DrawBelow(100'000); }

// Returns data for memory that is only copied. Uniform random bytes are the fastest to generate and
// the most likely to expose a copy to a wrong offset.
inline Data DrawTransferData(Random& random) {
  if (!random.DrawOneIn(8)) return Data::MakeRandom(DrawSeed(random));
  return Data::MakeEdgeValues(random.PickElement({Scalar::kUint, Scalar::kUshort, Scalar::kUlong}),
                              DrawSeed(random));
}

inline Data DrawFloatRangeData(Scalar type, double low, double high, Random& random) {
  return Data::MakeRange(type, DrawSeed(random), EncodeFloat(type, low), EncodeFloat(type, high));
}

}  // namespace clobber

#endif  // CLOBBER_GENERATE_DATA_H_
