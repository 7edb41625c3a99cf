// std::format support for absl::string_view, Name and enumerations that have names.
#ifndef CLOBBER_BASE_FORMAT_H_
#define CLOBBER_BASE_FORMAT_H_

#include <format>  // IWYU pragma: export
#include <string_view>
#include <type_traits>

#include "absl/strings/string_view.h"
#include "base/enum_names.h"
#include "base/name.h"

// Where Abseil has its own string_view, the default would format it as a range of characters.
#ifndef ABSL_USES_STD_STRING_VIEW
template <>
struct std::formatter<absl::string_view> : std::formatter<std::string_view> {
  auto format(absl::string_view text, auto& context) const {
    return std::formatter<std::string_view>::format({text.data(), text.size()}, context);
  }
};
#endif

template <>
struct std::formatter<clobber::Name> : std::formatter<absl::string_view> {
  auto format(clobber::Name name, auto& context) const {
    return std::formatter<absl::string_view>::format(name.GetText(), context);
  }
};

// NOLINTBEGIN(bugprone-std-namespace-modification): every NamedEnum is a program-defined type.
template <clobber::NamedEnum Enum>
struct std::formatter<Enum> : std::formatter<absl::string_view> {
  auto format(Enum value, auto& context) const {
    return std::formatter<absl::string_view>::format(clobber::GetEnumName(value), context);
  }
};

// NOLINTEND(bugprone-std-namespace-modification)

#endif  // CLOBBER_BASE_FORMAT_H_
