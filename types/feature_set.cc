#include "types/feature_set.h"

#include <array>
#include <bit>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace clobber {

Name GetMagnitudeName(uint64_t number) {
  static const auto names = [] {
    std::array<Name, 64> magnitude_names;
    for (size_t i = 0; i < magnitude_names.size(); ++i)
      magnitude_names[i] = Name(absl::StrCat(uint64_t{1} << i, "+"));
    return magnitude_names;
  }();
  return names[std::bit_width(number | 1) - 1];
}

bool IsMagnitudeName(Name value) {
  const absl::string_view text = value.GetText();
  return !text.empty() && text.back() == '+' && absl::ascii_isdigit(text.front());
}

bool MatchesFeatureValue(Name value, Name expected) {
  if (value == expected || expected.empty()) return true;
  const auto get_sort_key = [](Name magnitude) {
    return std::pair(magnitude.GetText().size(), magnitude.GetText());
  };
  return IsMagnitudeName(expected) && IsMagnitudeName(value) &&
         get_sort_key(value) > get_sort_key(expected);
}

}  // namespace clobber
