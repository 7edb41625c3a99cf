// The rules whose violation is a warning, not a failure. docs/values.md lists them.
//
// The model computes the strict result, and records each leniency that would have permitted more.
// Only if the driver's result differs does check/warnings.h repeat the model with those enabled.
#ifndef CLOBBER_REFERENCE_LENIENCY_H_
#define CLOBBER_REFERENCE_LENIENCY_H_

#include <cstdint>
#include <initializer_list>
#include <utility>

namespace clobber {

// If several explain a result, the warning names the first.
enum class Leniency : uint8_t {
  kSaturatedNan,
  kImageWriteNan,
  kGammaSign,
  kRemquoQuotient,
  kFillColor,
  kPackedChannel,
  kSampling,
  kSignedNarrowing,
  kSignedShift,
  kLaneReinterpretation,
  kUnboundedFunction,
  kProductSum,
  kMadBound,
  kCommonFunctionBound,
  kFusion,
  kSpirvStructArgument,
  kBlockingWrite,
  kCallbackStatus,
  kRectSlicePitch,
  kImageSlicePitch,
  kOverlappingMap,
};
inline constexpr int kLeniencyCount = std::to_underlying(Leniency::kOverlappingMap) + 1;

class LeniencySet {
 public:
  constexpr LeniencySet() = default;
  constexpr LeniencySet(std::initializer_list<Leniency> leniencies) {
    for (const Leniency leniency : leniencies) AddLeniency(leniency);
  }

  constexpr void AddLeniency(Leniency leniency) { bits_ |= GetBit(leniency); }
  constexpr void RemoveLeniency(Leniency leniency) { bits_ &= ~GetBit(leniency); }
  constexpr bool HasLeniency(Leniency leniency) const { return (bits_ & GetBit(leniency)) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr LeniencySet& operator|=(LeniencySet other) {
    bits_ |= other.bits_;
    return *this;
  }
  friend constexpr LeniencySet operator&(LeniencySet a, LeniencySet b) {
    a.bits_ &= b.bits_;
    return a;
  }

 private:
  static constexpr uint32_t GetBit(Leniency leniency) { return 1u << std::to_underlying(leniency); }

  uint32_t bits_ = 0;
};

struct LeniencyState {
  LeniencySet enabled;
  LeniencySet applicable;

  // Records that the current result depends on `leniency`. Returns true if it is enabled.
  bool UseLeniency(Leniency leniency) {
    applicable.AddLeniency(leniency);
    return enabled.HasLeniency(leniency);
  }
};

struct LeniencySpec {
  // Identifies the warning in titles, so it must not change.
  const char* symptom;
  const char* rule;  // what is expected, and why it is no failure
  // The first OpenCL version whose text makes the violation a failure, or 0 if there is none.
  int strict_version = 0;
};
const LeniencySpec& GetLeniencySpec(Leniency leniency);

// Returns the leniencies of a device that reports `version`, such as 300.
LeniencySet GetLenienciesForVersion(int version);

// These make a value arbitrary, so a generated kernel must not use it for an address or a branch.
inline constexpr LeniencySet kArbitraryValueLeniencies = {
    Leniency::kSaturatedNan,     Leniency::kGammaSign,   Leniency::kRemquoQuotient,
    Leniency::kSignedNarrowing,  Leniency::kSignedShift, Leniency::kLaneReinterpretation,
    Leniency::kUnboundedFunction};

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_LENIENCY_H_
