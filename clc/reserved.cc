#include "clc/reserved.h"

#include <algorithm>
#include <initializer_list>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "clc/builtins.h"
#include "clc/constants.h"

namespace clobber::clc {
namespace {

// [Keywords; Reserved Data Types]
constexpr absl::string_view kReservedWords =
    "asm auto break case complex const constant continue default defined do else enum extern for "
    "generic global goto if imaginary inline kernel kernel_exec local pipe private read_only "
    "read_write register restrict return signed sizeof static struct switch typedef typeof uniform "
    "union unsigned vec_step volatile while write_only "
    // Keywords of C++ for OpenCL, to which any program may be translated.
    "addrspace_cast alignas alignof and and_eq bitand bitor catch class compl const_cast constexpr "
    "decltype delete dynamic_cast explicit export friend mutable namespace new noexcept not not_eq "
    "nullptr operator or or_eq protected public reinterpret_cast static_assert static_cast "
    "template "
    "this thread_local throw try typeid typename using virtual xor xor_eq";
// Reserved with or without a vector width suffix.
constexpr absl::string_view kReservedTypeStems =
    "bool char double float half int long quad short uchar uint ulong ulonglong ushort";
constexpr absl::string_view kReservedFunctions =
    "acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi bit_reverse cbrt cos cosh "
    "cospi ctz erf erfc exp exp10 exp2 expm1 fract frexp hypot ilogb ldexp lgamma lgamma_r log "
    "log10 log1p log2 logb main modf nan nextafter pow pown powr printf remainder remquo rootn sin "
    "sincos sinh sinpi tan tanh tanpi tgamma to_global to_local to_private";

using WordSet = absl::flat_hash_set<absl::string_view>;

const WordSet& CreateWordSet(absl::string_view words) {
  const WordSet word_set = absl::StrSplit(words, ' ');
  return *new WordSet(word_set);
}

bool HasAnyPrefix(absl::string_view name, std::initializer_list<absl::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return absl::StartsWith(name, prefix); });
}

}  // namespace

bool IsReservedWord(absl::string_view name) {
  static const WordSet& words = CreateWordSet(kReservedWords);
  static const WordSet& type_stems = CreateWordSet(kReservedTypeStems);
  // Implementations define additional macros, with uppercase names that contain underscores.
  const bool is_macro_name =
      absl::StrContains(name, '_') && std::ranges::none_of(name, absl::ascii_islower);
  return words.contains(name) ||
         type_stems.contains(name.substr(0, name.find_first_of("123468"))) || is_macro_name ||
         FindMacro(name) || absl::EndsWith(name, "_t") ||
         HasAnyPrefix(name, {"_", "cl_", "cles_", "cxx_", "CLK_", "atomic_", "memory_", "as_"});
}

bool IsReservedFunction(absl::string_view name) {
  static const WordSet& functions = CreateWordSet(kReservedFunctions);
  return functions.contains(name) || FindBuiltin(name) || ResolvePureCall(name, {}) ||
         HasAnyPrefix(name, {"get_", "convert_", "native_", "half_", "fast_", "work_group_",
                             "sub_group_", "read_image", "write_image", "read_pipe", "write_pipe",
                             "vload", "vstore", "bitfield_", "enqueue_", "ndrange_"});
}

}  // namespace clobber::clc
