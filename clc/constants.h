// Compile-time values: literals, predefined macros and constant expressions.
#ifndef CLOBBER_CLC_CONSTANTS_H_
#define CLOBBER_CLC_CONSTANTS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "clc/syntax.h"
#include "types/image.h"

namespace clobber::clc {

// The returned literal references `text`, which must outlive it.
absl::StatusOr<Expr> ParseNumberLiteral(absl::string_view text);
Expr MakeIntegerLiteral(absl::string_view text, Type type, uint64_t bits);
// Returns the predefined macro `name`, such as INT_MAX, NAN, true or CLK_RGBA, or null.
const Expr* FindMacro(absl::string_view name);

// Returns the value of the integer constant expression `expr`, extended to 64 bits. Returns nullopt
// if it overflows a signed type.
std::optional<uint64_t> FoldInteger(const Expr& expr);
// Returns true if every compiler accepts `expr` as the initializer of a __constant variable.
bool IsConstantInitializer(const Expr& expr);

// The values of flags such as CLK_ADDRESS_CLAMP and CLK_LOCAL_MEM_FENCE are implementation-defined,
// so they may only be combined with |, in a sampler initializer or a fence argument.
enum class FlagSet : uint8_t { kSampler, kFence };
// Returns `bits` with `flag` added, or nullopt if `flag` is unknown or its field is already set.
std::optional<uint64_t> AddFlag(FlagSet flag_set, uint64_t bits, absl::string_view flag);
// Returns a string such as "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE", or "0" if no flag is set.
std::string FormatFlags(FlagSet flag_set, uint64_t bits);

inline constexpr uint64_t kLocalFence = 1;
inline constexpr uint64_t kGlobalFence = 2;
inline constexpr uint64_t kImageFence = 4;

// Decodes the interpreter's representation of a sampler. Returns nullopt unless `bits` contains all
// three settings.
std::optional<SamplerSettings> DecodeSampling(uint64_t bits);
uint64_t EncodeSampling(SamplerSettings sampling);

}  // namespace clobber::clc

#endif  // CLOBBER_CLC_CONSTANTS_H_
